/* The Diff view's pictures: two histograms back to back on one axis, and a flame graph that is coloured by change. */
#include "report/diff_words.h"
#include "report/outlines.h"
#include "tui/views/diff_parts.h"
#include "tui/views/list.h"
#include "tui/widgets/branch_name.h"

enum { AXIS_WIDTH = 10, COUNT_WIDTH = 10, WIDEST_BAR = 60, NARROWEST_NAME = 12 };

int diff_histograms_height(const struct diff_item *item)
{
	struct paired_histogram histogram = item ? paired_histogram_of(item) : (struct paired_histogram){ 0 };

	return histogram.end ? (int)(histogram.end - histogram.first) + 1 : 0;
}

static int bar_width(const struct diff_view *self)
{
	return CLAMP((self->shown.view.area.width - AXIS_WIDTH) / 2 - COUNT_WIDTH - 2, 1, WIDEST_BAR);
}

void diff_histograms_format_heading(const struct diff_view *self, struct line *out)
{
	line_clear(out);
	line_printf(out, ROLE_HEADING, "%*s", AXIS_WIDTH, "FROM");
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		int end = out->width + COUNT_WIDTH + bar_width(self) + 2;

		line_printf(out, ROLE_HEADING, " %*s", COUNT_WIDTH, side == BEFORE ? "BEFORE" : "AFTER");
		if (!isnan(self->item->figures[FIGURE_MEDIAN].values[side]) && self->item->topic != TOPIC_PREEMPTIONS)
			line_printf(out, ROLE_QUIET, " median %s",
				    diff_value_text(diff_of(self), self->item, FIGURE_MEDIAN, side).text);
		line_cut(out, end);
		line_pad(out, end);
	}
}

void diff_histograms_format_row(const struct diff_view *self, size_t row, struct line *out)
{
	struct paired_histogram histogram = paired_histogram_of(self->item);
	unsigned bucket = histogram.first + (unsigned)row;

	line_printf(out, ROLE_TEXT, "%*s", AXIS_WIDTH,
		    brief_duration_text(log2_bucket_floor(bucket), diff_is_in_ticks(diff_of(self))).text);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		uint64_t count = histogram.counts[side][bucket];
		int end = out->width + COUNT_WIDTH + bar_width(self) + 2;

		line_printf(out, count ? ROLE_TEXT : ROLE_QUIET, " %*s ", COUNT_WIDTH, grouped(count).text);
		line_bar(out, paired_histogram_bar(&histogram, side, bucket), bar_width(self));
		line_pad(out, end);
	}
}

static struct outline *outline_shown(struct diff_view *self)
{
	return &self->outlines.sides[self->side];
}

static const struct branch *branch_of(struct diff_view *self, uint32_t number)
{
	return &outline_shown(self)->branches.at[number];
}

void diff_flame_choose_profile(struct diff_view *self, size_t number)
{
	self->profile = diff_common_profile(diff_of(self), number) ? number : 0;
	const char *name = diff_common_profile(diff_of(self), self->profile);

	paired_outlines_free(&self->outlines);
	if (name)
		self->outlines = paired_outlines_of(diff_of(self), name);
	self->flame = (struct flame){ 0 };
	self->branch = OUTLINE_ROOT;
}

void diff_flame_go_to_item(struct diff_view *self)
{
	const struct diff_item *item = self->item;
	size_t number = 0;

	if (!item || item == self->flame_item || (item->topic != TOPIC_CALL && item->topic != TOPIC_PROFILE))
		return;
	while (diff_common_profile(diff_of(self), number) &&
	       strcmp(diff_common_profile(diff_of(self), number),
		      item->topic == TOPIC_CALL ? PROFILE_OF_GRAPH : item->within) != 0)
		number++;
	diff_flame_choose_profile(self, number);
	self->flame_item = item;
	if (!item_is_in(item, self->side))
		self->side = other_side(self->side);
	if (self->outlines.diff)
		self->branch = paired_outlines_find(&self->outlines, self->side, item->name);
}

static uint32_t nearest_counterpart(struct diff_view *self, uint32_t branch)
{
	while (paired_outlines_counterpart(&self->outlines, self->side, branch) == NO_COUNTERPART)
		branch = branch_of(self, branch)->parent;
	return paired_outlines_counterpart(&self->outlines, self->side, branch);
}

void diff_flame_change_sides(struct diff_view *self)
{
	if (!self->outlines.diff)
		return;
	self->branch = nearest_counterpart(self, self->branch);
	self->flame.zoomed = nearest_counterpart(self, self->flame.zoomed);
}

static int direction_of(void *context, uint32_t branch)
{
	struct diff_view *self = context;

	return paired_outlines_direction(&self->outlines, self->side, branch);
}

static void describe_branch(struct diff_view *self, struct line *out)
{
	int direction = direction_of(self, self->branch);
	uint32_t numbers[SIDE_COUNT];
	SCOPED(line) figures = { 0 };

	numbers[self->side] = self->branch;
	numbers[other_side(self->side)] = paired_outlines_counterpart(&self->outlines, self->side, self->branch);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct outline *outline = &self->outlines.sides[side];

		line_printf(&figures, ROLE_TEXT, "%s%s %s", side == BEFORE ? "  " : ", ", side_name(side),
			    numbers[side] == NO_COUNTERPART
				    ? "none"
				    : outline_weight_text(outline, outline->branches.at[numbers[side]].total).text);
	}
	line_string(&figures, ROLE_TEXT, " ");
	/* The cursor hides the colour of its branch. */
	if (direction) {
		line_string(&figures, flame_role_of_change(direction), direction > 0 ? "+grew" : "-shrank");
		line_string(&figures, ROLE_TEXT, " ");
	}
	line_printf(out, ROLE_QUIET, "%s ", glyph(GLYPH_RULE));
	line_add_branch(out, ROLE_ACCENT, branch_of(self, self->branch),
			MAX(self->shown.view.area.width - out->width - figures.width, NARROWEST_NAME));
	line_append(out, &figures);
	line_fill(out, ROLE_QUIET, glyph(GLYPH_RULE), self->shown.view.area.width);
}

static void describe_colours(const struct diff_view *self, struct line *out)
{
	static const char *const words[] = { "-shrank or gone", "no clear change", "+grew or new" };

	for (int direction = 1; direction >= -1; direction--) {
		line_string(out, ROLE_TEXT, " ");
		line_string(out, flame_role_of_change(direction), words[direction + 1]);
	}
	line_printf(out, ROLE_TEXT, "  widths are of the run %s", side_name(self->side));
	if (self->flame.zoomed != OUTLINE_ROOT)
		line_printf(out, ROLE_TEXT, "; %s shows all", key_of(ACT_FIRST).text);
}

void diff_flame_draw(struct view *view, enum emphasis cursor)
{
	struct diff_view *self = (struct diff_view *)view;
	struct rect area = view->area, heading = rect_take_rows(&area, 1);
	struct rect graph = rect_take_rows(&area, MAX(area.height - 1, 1));
	SCOPED(line) line = { 0 };

	if (!self->outlines.diff) {
		list_draw(view, cursor);
		return;
	}
	describe_branch(self, &line);
	canvas_line(&heading, 0, &line, EMPHASIS_NONE);
	self->flame.direction_of = direction_of;
	self->flame.context = self;
	flame_draw(&self->flame, outline_shown(self), self->branch, view->pattern, &graph);
	line_clear(&line);
	describe_colours(self, &line);
	canvas_line(&area, 0, &line, EMPHASIS_NONE);
}

void diff_flame_step(struct view *view, int64_t steps, bool scrolls)
{
	struct diff_view *self = (struct diff_view *)view;

	(void)scrolls;
	if (self->outlines.diff)
		self->branch = flame_step(outline_shown(self), self->branch, steps);
}

void diff_flame_click(struct view *view, int x, int row)
{
	struct diff_view *self = (struct diff_view *)view;

	if (self->outlines.diff && row >= 0)
		self->branch = flame_branch_at(&self->flame, outline_shown(self), row, x - view->area.x,
					       view->area.width, OUTLINE_ROOT);
}

struct match_list {
	const struct pattern *pattern;
	VEC(uint32_t) branches;
};

static bool list_match(void *context, const struct outline *outline, const struct branch *branch,
		       const struct slice *path)
{
	struct match_list *matches = context;

	(void)path;
	if (branch_matches(branch, matches->pattern))
		vec_push(matches->branches, (uint32_t)(branch - outline->branches.at));
	return true;
}

void diff_flame_find(struct view *view, int direction)
{
	struct diff_view *self = (struct diff_view *)view;
	struct match_list matches = { .pattern = view->pattern };

	if (self->outlines.diff && view->pattern)
		outline_walk(outline_shown(self), (struct pruning){ .deepest = UINT32_MAX }, list_match, &matches);
	size_t count = matches.branches.count, next = 0;

	for (size_t i = 0; i < count; i++)
		if (matches.branches.at[i] == self->branch)
			next = (i + (direction == FORWARD ? 1 : count - 1)) % count;
	if (count)
		self->branch = matches.branches.at[next];
	else
		notify(view->document, ROLE_TROUBLE, "no match in the run %s", side_name(self->side));
	vec_free(matches.branches);
}

bool diff_flame_perform(struct diff_view *self, enum action action)
{
	struct view *view = &self->shown.view;
	bool scrolls;
	int64_t steps = view_steps(view, action, &scrolls);

	if (!self->outlines.diff)
		return false;
	if (action == ACT_DIFF_PROFILE) {
		diff_flame_choose_profile(self, self->profile + 1);
	} else if (action == ACT_FIRST) {
		self->branch = self->flame.zoomed = OUTLINE_ROOT;
	} else if (steps || action == ACT_LAST) {
		diff_flame_step(view, steps ?: INT32_MAX, false);
	} else {
		return flame_perform(&self->flame, outline_shown(self), &self->branch, action, view->area.width);
	}
	return true;
}
