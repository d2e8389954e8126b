/* The Diff view's pictures: two histograms back to back on one axis, and a flame graph that is coloured by change. */
#include "report/diff_words.h"
#include "report/outlines.h"
#include "tui/views/diff_parts.h"
#include "tui/views/list.h"

enum { AXIS_WIDTH = 10, COUNT_WIDTH = 10, WIDEST_BAR = 60 };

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

static int direction_of(void *context, uint32_t branch)
{
	struct diff_view *self = context;

	return paired_outlines_direction(&self->outlines, self->side, branch);
}

void diff_flame_choose_profile(struct diff_view *self, size_t number)
{
	self->profile = diff_common_profile(diff_of(self), number) ? number : 0;
	const char *name = diff_common_profile(diff_of(self), self->profile);

	paired_outlines_free(&self->outlines);
	self->graph = (struct flame_page){ 0 };
	if (!name)
		return;
	self->outlines = paired_outlines_of(diff_of(self), name);
	self->graph.flame = (struct flame){ .outline = &self->outlines.sides[self->side],
					    .direction_of = direction_of,
					    .context = self };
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
		diff_change_sides(self);
	if (self->outlines.diff)
		self->graph.flame.cursor = paired_outlines_find(&self->outlines, self->side, item->name);
}

static uint32_t nearest_counterpart(struct diff_view *self, uint32_t branch)
{
	while (paired_outlines_counterpart(&self->outlines, self->side, branch) == NO_COUNTERPART)
		branch = self->graph.flame.outline->branches.at[branch].parent;
	return paired_outlines_counterpart(&self->outlines, self->side, branch);
}

void diff_change_sides(struct diff_view *self)
{
	struct flame *flame = &self->graph.flame;

	if (flame->outline) {
		flame->cursor = nearest_counterpart(self, flame->cursor);
		flame->zoomed = nearest_counterpart(self, flame->zoomed);
		flame->outline = &self->outlines.sides[other_side(self->side)];
	}
	self->graph.matches.text[0] = '\0';
	self->side = other_side(self->side);
}

static void describe_figures(struct diff_view *self, struct line *out)
{
	uint32_t branch = self->graph.flame.cursor, numbers[SIDE_COUNT];
	int direction = direction_of(self, branch);

	numbers[self->side] = branch;
	numbers[other_side(self->side)] = paired_outlines_counterpart(&self->outlines, self->side, branch);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct outline *outline = &self->outlines.sides[side];

		line_printf(out, ROLE_TEXT, "%s%s %s", side == BEFORE ? "  " : ", ", side_name(side),
			    numbers[side] == NO_COUNTERPART
				    ? "none"
				    : outline_weight_text(outline, outline->branches.at[numbers[side]].total).text);
	}
	/* The cursor hides the colour of its branch. */
	if (direction) {
		line_string(out, ROLE_TEXT, " ");
		line_string(out, flame_role_of_change(direction), direction > 0 ? "+grew" : "-shrank");
	}
}

static void describe_colours(const struct diff_view *self, struct line *out)
{
	static const char *const words[] = { "-shrank or gone", "no clear change", "+grew or new" };

	for (int direction = 1; direction >= -1; direction--) {
		line_string(out, ROLE_TEXT, " ");
		line_string(out, flame_role_of_change(direction), words[direction + 1]);
	}
	line_printf(out, ROLE_TEXT, "  widths are of the run %s", side_name(self->side));
}

void diff_flame_draw(struct view *view, enum emphasis cursor)
{
	struct diff_view *self = (struct diff_view *)view;
	struct rect area = view->area;
	SCOPED(line) figures = { 0 };
	SCOPED(line) legend = { 0 };

	if (!self->outlines.diff) {
		list_draw(view, cursor);
		return;
	}
	describe_figures(self, &figures);
	describe_colours(self, &legend);
	flame_page_draw_heading(&self->graph, &figures, &area);
	flame_page_draw_graph(&self->graph, view, &legend, area);
}

void diff_flame_step(struct view *view, int64_t steps, bool scrolls)
{
	(void)scrolls;
	flame_page_step(&((struct diff_view *)view)->graph, steps);
}

void diff_flame_click(struct view *view, int x, int row)
{
	flame_page_click(&((struct diff_view *)view)->graph, view, x, row);
}

void diff_flame_find(struct view *view, int direction)
{
	struct diff_view *self = (struct diff_view *)view;

	if (!flame_page_find(&self->graph, view, direction) && view->pattern)
		notify(view->document, ROLE_TROUBLE, "no match in the run %s", side_name(self->side));
}

bool diff_flame_perform(struct diff_view *self, enum action action)
{
	if (action != ACT_DIFF_PROFILE)
		return flame_page_perform(&self->graph, &self->shown.view, action);
	diff_flame_choose_profile(self, self->profile + 1);
	return true;
}
