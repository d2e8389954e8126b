/* The stacks of the events that are shown, merged: as a tree that opens and closes, or as a flame graph. */
#include "report/missing_names.h"
#include "report/outlines.h"
#include "tui/views/analysis.h"
#include "tui/views/flame_page.h"
#include "tui/views/host.h"
#include "tui/views/list.h"
#include "tui/widgets/branch_name.h"
#include "tui/widgets/wrap.h"

enum { FIGURE_WIDTH = 11, COUNT_WIDTH = 8, SHARE_BAR_WIDTH = 10, WIDTH_FOR_BARS = 100, NARROWEST_NAME = 24 };

struct calls_view {
	struct view view;
	struct analysis analysis;
	enum weighing weighing;
	struct outline_style style;
	struct text profile_name; /* the one that the user has chosen */
	struct outline outline;	  /* all zeros while there is nothing to show */
	VEC(bool) is_open;	  /* by branch */
	VEC(uint32_t) rows;
	struct flame_page graph;
	uint32_t first_selected; /* when the outline was made */
	struct text why_empty;
};

static const struct view_ops tree_ops, flame_ops;

static bool is_flame(const struct calls_view *self)
{
	return self->view.ops == &flame_ops;
}

static const struct branch *branch_of(const struct calls_view *self, uint32_t number)
{
	return &self->outline.branches.at[number];
}

static bool is_open(const struct calls_view *self, uint32_t number)
{
	return number < self->is_open.count && self->is_open.at[number];
}

static void set_open(struct calls_view *self, uint32_t number, bool opens)
{
	while (self->is_open.count <= number)
		vec_push(self->is_open, false);
	self->is_open.at[number] = opens;
}

static uint32_t selected(const struct calls_view *self)
{
	if (is_flame(self))
		return self->graph.flame.cursor;
	return self->rows.count ? self->rows.at[MIN(self->view.cursor, self->rows.count - 1)] : OUTLINE_ROOT;
}

/* In the tree, this also opens the branches above @wanted, and lists the rows again. */
static void select_branch(struct calls_view *self, uint32_t wanted)
{
	self->graph.flame.cursor = wanted;
	if (is_flame(self))
		return;
	for (uint32_t number = wanted; number != OUTLINE_ROOT;)
		set_open(self, number = branch_of(self, number)->parent, true);
	self->rows.count = self->view.cursor = 0;
	for (uint32_t number = outline_heaviest_child(&self->outline, OUTLINE_ROOT); number;
	     number = outline_next(&self->outline, number, is_open(self, number))) {
		if (number == wanted)
			self->view.cursor = self->rows.count;
		vec_push(self->rows, number);
	}
}

static void drop_outline(struct calls_view *self)
{
	outline_free(&self->outline);
	self->rows.count = self->is_open.count = self->view.cursor = self->view.top = 0;
	self->graph = (struct flame_page){ 0 };
	self->first_selected = OUTLINE_ROOT;
}

/* Does the branch's heaviest callee weigh more than its own time? */
static bool is_hotter_within(struct calls_view *self, uint32_t number)
{
	uint32_t child = outline_heaviest_child(&self->outline, number);

	return child && (number == OUTLINE_ROOT || branch_of(self, child)->total >= branch_of(self, number)->sums.self);
}

static void make_outline(struct calls_view *self)
{
	const struct calls *calls = self->analysis.result;

	drop_outline(self);
	self->why_empty.len = 0;
	if (calls && calls->weighing != WEIGH_EVENTS)
		text_printf(&self->why_empty, "No time off the CPU among these events: %s.",
			    calls_advice_for_time(calls));
	text_terminated(&self->why_empty);
	if (!calls || !calls->profiles.count)
		return;
	const struct profile *chosen = calls->profiles.at;

	vec_each(profile, calls->profiles)
		if (slice_is(text_slice(&self->profile_name), profile->name))
			chosen = profile;
	self->outline = outline_of(calls, chosen, self->style);
	self->graph.flame.outline = &self->outline;
	uint32_t hottest = OUTLINE_ROOT;

	/* Turned over, the first level is the answer in itself. */
	while (!self->style.is_bottom_up && !is_flame(self) && is_hotter_within(self, hottest))
		hottest = outline_heaviest_child(&self->outline, hottest);
	select_branch(self, hottest);
	self->first_selected = selected(self);
}

static void *gather(void *self, const struct event_range *range, const struct progress *progress, struct error *err)
{
	(void)err;
	return calls_gather(range, ((const struct calls_view *)self)->weighing, progress);
}

static void discard(void *self, void *calls)
{
	drop_outline(self);
	calls_free(calls);
}

static enum pace refresh(struct view *view)
{
	struct calls_view *self = (struct calls_view *)view;
	bool is_new;
	enum pace pace = analysis_refresh(&self->analysis, selected(self) != self->first_selected, &is_new);

	if (is_new)
		make_outline(self);
	return pace;
}

static size_t row_count(const struct view *view)
{
	return ((const struct calls_view *)view)->rows.count;
}

static int figure_width(const struct calls_view *self, const struct branch_figure *figure)
{
	/* Where some time is not split, a figure may have a ">" before it. */
	bool has_signs = self->weighing == WEIGH_OFF_CPU && branch_of(self, OUTLINE_ROOT)->times.of[TIME_UNSPLIT];

	return figure->is_count ? COUNT_WIDTH : FIGURE_WIDTH + has_signs;
}

static void format_heading(const struct view *view, struct line *out)
{
	const struct calls_view *self = (const struct calls_view *)view;

	line_clear(out);
	if (!self->outline.profile)
		return;
	struct branch_figures figures = outline_figures(&self->outline, branch_of(self, OUTLINE_ROOT));

	for (size_t i = 0; i < figures.count; i++)
		line_printf(out, ROLE_HEADING, "%*s", figure_width(self, &figures.at[i]), figures.at[i].title);
	line_printf(out, ROLE_HEADING, "%*s  %s ", view->area.width >= WIDTH_FOR_BARS ? SHARE_BAR_WIDTH + 1 : 0, "",
		    outline_name_title(&self->outline));
}

/* The margin follows the cursor down a deep tree, so that the names round it stay on the screen. */
static int indent_of(const struct calls_view *self, const struct branch *branch, int room)
{
	int step = self->view.area.width >= WIDTH_FOR_BARS ? 2 : 1;
	int hidden = MAX(((int)branch_of(self, selected(self))->depth - 1) * step - MAX(room - NARROWEST_NAME, 0), 0);

	return ((int)branch->depth - 1) * step - hidden;
}

/* Returns false if the name had to be shortened. */
static bool add_row(const struct calls_view *self, size_t row, struct line *out)
{
	const struct view *view = &self->view;
	const struct outline *outline = &self->outline;
	const struct branch *branch = branch_of(self, self->rows.at[row]);
	struct branch_figures figures = outline_figures(outline, branch);

	for (size_t i = 0; i < figures.count; i++)
		line_printf(out, ROLE_TEXT, "%s%*s", figures.at[i].is_count ? " " : "",
			    figure_width(self, &figures.at[i]) - figures.at[i].is_count, figures.at[i].value.text);
	line_string(out, ROLE_TEXT, " ");
	if (view->area.width >= WIDTH_FOR_BARS) {
		int end = out->width + SHARE_BAR_WIDTH + 1;

		line_bar(out, outline_percent(outline, outline_weight(outline, branch)) / 100, SHARE_BAR_WIDTH);
		line_pad(out, end);
	}
	int indent = indent_of(self, branch, view->area.width - out->width);

	line_string(out, ROLE_QUIET, indent < 0 ? "<" : " ");
	line_pad(out, out->width + indent);
	if (branch->has_children)
		line_string(out, ROLE_QUIET, is_open(self, self->rows.at[row]) ? "- " : "+ ");
	else
		line_string(out, ROLE_QUIET, "  ");
	/* A row that is indented past the edge still gets a name, which scrolling sideways shows. */
	int room = view->area.width + view->shift - out->width;
	bool is_whole = line_add_branch(out, branch->is_task ? ROLE_HEADING : ROLE_TEXT, branch,
					room > 0 ? room : NARROWEST_NAME);

	if (branch->sums.partial)
		line_printf(out, ROLE_QUIET, "  (+%s partial)", grouped(branch->sums.partial).text);
	return is_whole;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	add_row((const struct calls_view *)view, row, out);
}

/*
 * Draws what the weighing could not tell at the bottom of @area, and under it the selected branch's whole name if it
 * @is_shortened elsewhere. It takes those rows off @area.
 */
static void draw_footer(const struct calls_view *self, bool is_shortened, struct rect *area)
{
	const struct branch *branch = branch_of(self, selected(self));
	SCOPED(text) doubts = { 0 };
	SCOPED(text) name = { 0 };
	SCOPED(text) reason = { 0 };

	calls_describe_doubts(self->outline.calls, "; ", &doubts);
	if (is_shortened)
		branch_print_name(branch, &name);
	missing_names_of_function(self->view.document->trace, &branch->function, &reason);
	draw_wrapped_at_bottom(area, ROLE_QUIET, text_slice(&reason));
	draw_wrapped_at_bottom(area, ROLE_ACCENT, text_slice(&name));
	draw_wrapped_at_bottom(area, ROLE_QUIET, text_slice(&doubts));
}

static void draw_footer_of_tree(struct view *view)
{
	struct calls_view *self = (struct calls_view *)view;
	SCOPED(line) line = { 0 };

	if (self->rows.count)
		draw_footer(self, !add_row(self, MIN(view->cursor, self->rows.count - 1), &line), &view->area);
}

static void format_caption(const struct view *view, int row, struct line *out)
{
	const struct calls_view *self = (const struct calls_view *)view;
	const struct calls *calls = self->analysis.result;
	SCOPED(text) text = { 0 };

	(void)row;
	if (self->outline.profile) {
		outline_describe(&self->outline, &text);
		line_printf(out, ROLE_HEADING, " %s", text_terminated(&text));
		if (calls->profiles.count > 1)
			line_printf(out, ROLE_TEXT, " (%td of %zu; %s for the next)",
				    self->outline.profile - calls->profiles.at + 1, calls->profiles.count,
				    key_of(ACT_NEXT_PROFILE).text);
		line_string(out, ROLE_TEXT, self->style.is_bottom_up ? "  bottom-up" : "  top-down");
	}
	if (!self->outline.profile && self->weighing != WEIGH_EVENTS)
		line_printf(out, ROLE_HEADING, " %s", weighing_name(self->weighing));
	analysis_describe_range(&self->analysis, out);
	if (calls && calls->partial_calls)
		line_printf(out, ROLE_QUIET, "  %s partial call%s left out", grouped(calls->partial_calls).text,
			    plural(calls->partial_calls));
	/* A copy of the tree has no footer. */
	text.len = 0;
	if (calls && view->is_for_mail && !is_flame(self))
		calls_describe_doubts(calls, "; ", &text);
	if (text.len)
		line_printf(out, ROLE_QUIET, "  (%s)", text_terminated(&text));
}

static const char *why_empty(const struct view *view)
{
	const struct calls_view *self = (const struct calls_view *)view;

	if (!self->analysis.result)
		return analysis_status_text(&self->analysis);
	if (self->outline.profile)
		return "These stacks have no frames.";
	if (self->weighing != WEIGH_EVENTS)
		return self->why_empty.at;
	return "No calls among these events: that takes function_graph, perf record -g or -T.";
}

static void describe_figures(const struct outline *outline, const struct branch *branch, struct line *out)
{
	static const char *const part_words[TIME_PART_COUNT] = { [TIME_RUNNING] = "on CPU",
								 [TIME_ASLEEP] = "asleep",
								 [TIME_WAITING] = "waiting",
								 [TIME_UNSPLIT] = "off CPU" };
	uint64_t count = outline_count(outline, branch);

	line_printf(out, ROLE_TEXT, "  %s", outline_weight_text(outline, branch->total).text);
	if (outline_is_of_time(outline))
		line_printf(out, ROLE_TEXT, " (%.1f%%)", outline_percent(outline, branch->total));
	for (size_t i = 0; branch->total && i < TIME_PART_COUNT; i++) {
		double percent = 100.0 * (double)branch->times.of[i] / (double)branch->total;

		if (percent > 0.5)
			line_printf(out, ROLE_TEXT, ", %.0f%% %s", percent, part_words[i]);
	}
	if (outline->calls->weighing != WEIGH_EVENTS)
		return;
	if (branch->sums.count)
		line_printf(out, ROLE_TEXT, ", self %s", outline_weight_text(outline, branch->sums.self).text);
	if (count)
		line_printf(out, ROLE_TEXT, ", %s %s%s", grouped(count).text,
			    outline->profile->kind == PROFILE_GRAPH ? "call" : "stack", plural(count));
}

static void draw_flame(struct view *view, enum emphasis cursor)
{
	struct calls_view *self = (struct calls_view *)view;
	struct rect area = view->area;
	SCOPED(line) figures = { 0 };

	if (!self->outline.profile) {
		list_draw(view, cursor);
		return;
	}
	describe_figures(&self->outline, branch_of(self, selected(self)), &figures);
	bool is_whole = flame_page_draw_heading(&self->graph, &figures, &area);

	draw_footer(self, !is_whole, &area);
	flame_page_draw_graph(&self->graph, view, NULL, area);
}

/* Returns the start of a filter on the function of a call. */
static const char *filter_of_calls(const struct trace *trace)
{
	vec_each(type, trace->recording->catalog.types)
		if (type_is(*type, "ftrace", "funcgraph_entry"))
			return "funcgraph_entry,funcgraph_exit: func == ";
	return "func_entry,func_exit: addr.function == ";
}

static void show_function(struct calls_view *self, const struct branch *branch)
{
	const struct profile *profile = self->outline.profile;
	bool is_graph = profile->kind == PROFILE_GRAPH;
	SCOPED(text) filter = { 0 };
	SCOPED(text) name = { 0 };

	if (!branch->is_task && slice_is(branch->function.name, NO_STACK_FRAME)) {
		notify(self->view.document, ROLE_TEXT, "this time has no stack to look for");
		return;
	}
	if (branch->is_task)
		text_string(&filter, "COMM == ");
	else
		text_string(&filter, is_graph ? filter_of_calls(self->view.document->trace) : "STACK == ");
	/* A function graph does not tell objects. */
	if (is_graph)
		text_add(&name, branch->function.name);
	else
		branch_print_name(branch, &name);
	filter_quote(text_slice(&name), &filter);
	analysis_show_events(&self->analysis, text_terminated(&filter), NULL);
}

static bool perform_on_branch(struct calls_view *self, enum action action)
{
	uint32_t number = selected(self);
	struct branch branch = *branch_of(self, number);

	switch (action) {
	case ACT_OPEN_BRANCH:
		if (is_open(self, number) && branch.has_children)
			number = outline_heaviest_child(&self->outline, number);
		else
			set_open(self, number, true);
		break;
	case ACT_CLOSE_BRANCH:
		if ((is_open(self, number) && branch.has_children) || branch.depth <= 1)
			set_open(self, number, false);
		else
			number = branch.parent;
		break;
	case ACT_HEAVIEST_PATH:
		while (outline_heaviest_child(&self->outline, number))
			number = outline_heaviest_child(&self->outline, number);
		break;
	case ACT_BRANCH_EXAMPLE:
		if (branch.has_example)
			host_show_event(&self->view, &branch.sums.example);
		else
			notify(self->view.document, ROLE_TEXT, "no call here was recorded whole");
		return true;
	case ACT_BRANCH_EVENTS:
		if (branch.depth)
			show_function(self, &branch);
		return true;
	default:
		return is_flame(self) && flame_page_perform(&self->graph, &self->view, action);
	}
	select_branch(self, number);
	return true;
}

static bool perform(struct view *view, enum action action)
{
	struct calls_view *self = (struct calls_view *)view;
	const struct calls *calls = self->analysis.result;
	uint32_t number = selected(self);

	if (action == ACT_TURN_CALLS || action == ACT_CALLS_BY_TASK) {
		*(action == ACT_TURN_CALLS ? &self->style.is_bottom_up : &self->style.shows_tasks) ^= true;
		make_outline(self);
	} else if (action == ACT_NEXT_WEIGHING) {
		analysis_forget(&self->analysis);
		self->weighing = (self->weighing + 1) % WEIGHING_COUNT;
	} else if (action == ACT_FLAME) {
		view->ops = is_flame(self) ? &tree_ops : &flame_ops;
		if (self->outline.profile)
			select_branch(self, number);
	} else if (!self->outline.profile) {
		return false;
	} else if (action == ACT_NEXT_PROFILE) {
		const struct profile *profile = self->outline.profile;

		self->profile_name.len = 0;
		text_string(&self->profile_name,
			    (profile == vec_last(calls->profiles) ? calls->profiles.at : profile + 1)->name);
		make_outline(self);
	} else {
		return perform_on_branch(self, action);
	}
	return true;
}

static void step_in_flame(struct view *view, int64_t steps, bool scrolls)
{
	(void)scrolls;
	flame_page_step(&((struct calls_view *)view)->graph, steps);
}

static void click_in_flame(struct view *view, int x, int row)
{
	flame_page_click(&((struct calls_view *)view)->graph, view, x, row);
}

/* The tree and the flame graph have one cursor and one search. */
static void find(struct view *view, int direction)
{
	struct calls_view *self = (struct calls_view *)view;

	self->graph.flame.cursor = selected(self);
	if (!flame_page_find(&self->graph, view, direction))
		return;
	select_branch(self, self->graph.flame.cursor);
	if (!is_flame(self) && !view->document->notice.width)
		notify(view->document, ROLE_TEXT, "%s", self->graph.matches.text);
}

static void drop_types(struct view *view)
{
	analysis_forget(&((struct calls_view *)view)->analysis);
}

static void drop_selection(struct view *view)
{
	analysis_drop_selection(&((struct calls_view *)view)->analysis);
}

static void release(struct view *view)
{
	struct calls_view *self = (struct calls_view *)view;

	analysis_free(&self->analysis);
	text_free(&self->profile_name);
	text_free(&self->why_empty);
	vec_free(self->is_open);
	vec_free(self->rows);
}

#define CALLS_VIEW_OPS                                                                                          \
	.refresh = refresh, .row_count = row_count, .format_row = format_row, .format_heading = format_heading, \
	.why_empty = why_empty, .format_caption = format_caption, .caption_rows = 1, .perform = perform,        \
	.drop_selection = drop_selection, .drop_types = drop_types, .release = release, .find = find,           \
	.holds_keys = true

static const struct view_ops tree_ops = {
	CALLS_VIEW_OPS,
	.scopes = IN(CALL_TREE) | IN(CALLS) | IN(NARROWING) | IN(MOVING) | IN(GENERAL),
	.draw_footer = draw_footer_of_tree,
};

/* The flame graph draws itself, but falls back on the rows' functions to say why it is empty. */
static const struct view_ops flame_ops = {
	CALLS_VIEW_OPS,		 .scopes = IN(FLAME) | IN(CALLS) | IN(NARROWING) | IN(MOVING) | IN(GENERAL),
	.draw = draw_flame,	 .step = step_in_flame,
	.click = click_in_flame,
};

struct view *calls_view_new(struct browser *browser)
{
	struct calls_view *self = NEW(struct calls_view);

	self->view = view_for(browser, &tree_ops, "Calls");
	self->analysis = (struct analysis){ .view = &self->view, .run = gather, .discard = discard, .context = self };
	return &self->view;
}
