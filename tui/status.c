#include "tui/status.h"

#include "model/order/rank.h"
#include "model/times.h"
#include "report/overview.h"
#include "tui/hints.h"
#include "tui/saving.h"
#include "tui/state.h"

enum { GAP = 2, LEAST_FOR_FILTERS = 24, LEAST_FOR_FILE = 24 };

void notify(struct browser *browser, enum role role, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	line_clear(&browser->status.notice);
	line_add(&browser->status.notice, role, text_slice(&text));
}

static bool has_rank(const struct browser *browser)
{
	const struct position *cursor = viewport_cursor(&browser->viewport);

	return cursor && browser->status.knows_rank && position_same_row(cursor, &browser->status.ranked);
}

enum pace status_work(struct browser *browser, int64_t deadline)
{
	struct status_row *status = &browser->status;
	const struct position *cursor = viewport_cursor(&browser->viewport);

	if (!cursor || has_rank(browser) || !browser->knows_index ||
	    !selection_count(browser->trace, browser->viewport.selection).is_final)
		return PACE_DONE;
	struct position after = position_after(*cursor);

	status->ranked = *cursor;
	status->knows_rank = rank_of(browser->trace, browser->viewport.selection, &after, deadline, &status->rank);
	return status->knows_rank ? PACE_DONE : PACE_WORKING;
}

static void separate(struct line *line)
{
	if (line->width)
		line_pad(line, line->width + GAP);
}

static int percent_of(struct count count)
{
	return (int)(100 * count.progress);
}

/* A stack that goes with its event is counted too, which `report --count` would not do. */
static bool may_count_stacks(const struct browser *browser)
{
	if (!browser->event_counts->survey.is_done)
		return false;
	vec_each(entry, browser->event_counts->entries[DIMENSION_EVENT]) {
		const struct event_type *type = recording_type(browser->trace->recording, (uint16_t)entry->value);

		if (type_is_stack(type) && filtering_admits(&browser->filtering, type) == ADMITS_WITH_OWNER)
			return true;
	}
	return false;
}

void status_describe_count(struct browser *browser, struct line *out)
{
	struct selection *top = filter_stack_top(browser->filtering.stack);
	struct count all = selection_count(browser->trace, NULL), left = selection_count(browser->trace, top);

	if (browser->opening)
		line_printf(out, ROLE_ACCENT, " %s", browser->opening);
	else if (!recording_is_scanned(browser->trace->recording) &&
		 !recording_size_is_known(browser->trace->recording))
		line_printf(out, ROLE_ACCENT, " reading: %s so far", grouped(all.events).text);
	else if (!all.is_final || !browser->knows_index)
		line_printf(out, ROLE_ACCENT, " indexing %d%%", percent_of(all));
	else if (!left.is_final)
		line_printf(out, ROLE_ACCENT, " %s %d%%: %s so far",
			    browser->filtering.counting == COUNTING_STOPPED ? "stopped at" : "filtering",
			    percent_of(left), grouped(left.events).text);
	else
		line_printf(out, ROLE_HEADING, " %s%s%s event%s", top ? grouped(left.events).text : "",
			    top ? " of " : "", grouped(all.events).text, plural(all.events));
	if (top && left.events && may_count_stacks(browser))
		line_string(out, ROLE_QUIET, " incl. stacks");
}

/* Work that the user is waiting for. */
static void describe_work(struct browser *browser, struct line *out)
{
	const struct jump *jump = &browser->jump;
	bool is_search = jump->kind == JUMP_MATCH || jump->kind == JUMP_RELATED;

	if (browser->saving)
		saving_describe(browser->saving, out);
	else if (is_search)
		line_printf(out, ROLE_ACCENT, "searching %d%%",
			    percent_of(selection_count(browser->trace, jump->selection)));
	else if (jump->kind != JUMP_NONE)
		line_string(out, ROLE_ACCENT, "on the way");
	if (out->width)
		line_printf(out, ROLE_TEXT, "; %s stops", key_of(ACT_BACK).text);
}

static void describe_filters(struct browser *browser, struct line *out)
{
	const struct search *search = &browser->search;
	const struct layer *emptier = filtering_emptier(&browser->filtering);
	SCOPED(text) text = { 0 };

	if (browser->filtering.is_peeking) {
		line_printf(out, ROLE_ACCENT, "unfiltered; %s returns", key_of(ACT_PEEK).text);
	} else if (emptier) {
		layer_describe(emptier, &text);
		line_printf(out, ROLE_TROUBLE, "emptied by %s", text_terminated(&text));
	} else {
		vec_each(layer, browser->filtering.stack->layers) {
			if (layer->is_off)
				continue;
			text.len = 0;
			layer_describe(layer, &text);
			line_string(out, ROLE_QUIET, out->width ? "; " : "");
			line_add(out, ROLE_ACCENT, text_slice(&text));
		}
	}
	if (search->selection) {
		struct count found = selection_count(browser->trace, search->selection);

		separate(out);
		if (!found.is_final)
			line_printf(out, ROLE_ACCENT,
				    "%s %d%%: ", search->counting == COUNTING_STOPPED ? "stopped at" : "searching",
				    percent_of(found));
		line_printf(out, ROLE_TEXT, "%s found for /%s", grouped(found.events).text, search->text);
	}
}

/* What must never be crowded out, as the list cannot be trusted without it. */
static void describe_doubts(struct browser *browser, struct line *out)
{
	const struct filter *searched = browser->search.query.filter;
	SCOPED(text) unused = { 0 };

	const char *disorder = overview_clock_warning(browser->trace, &unused);

	if (disorder)
		line_printf(out, ROLE_TROUBLE, "  %s", disorder);
	if (overview_damage_count(browser->trace))
		line_string(out, ROLE_TROUBLE, "  damaged");
	if (filter_stack_gave_up(browser->filtering.stack) || (searched && filter_gave_up(searched)))
		line_string(out, ROLE_TROUBLE, "  pattern too hard: matches may be missing");
}

enum part { PART_LOSSES, PART_MARK, PART_OFFSET, PART_NUMBER, PART_PERCENT, PART_COUNT };

/* A measurement needs more than the milliseconds that a duration in seconds would keep. */
static void describe_mark(char letter, int64_t distance, bool is_in_ticks, struct line *out)
{
	line_printf(out, ROLE_ACCENT, "mark %c %s", letter, distance < 0 ? "" : "+");
	if (is_in_ticks || (distance > -SECOND && distance < SECOND))
		line_string(out, ROLE_ACCENT, duration_text(distance, is_in_ticks).text);
	else
		line_printf(out, ROLE_ACCENT, "%s s", time_text(distance, false).text);
}

static void describe_place(struct browser *browser, struct line parts[PART_COUNT])
{
	const struct user_mark *mark = marks_active(&browser->marks);
	const struct position *cursor = viewport_cursor(&browser->viewport);
	struct stream_totals totals = trace_totals(browser->trace);
	uint64_t count = selection_count(browser->trace, browser->viewport.selection).events;

	if (totals.losses)
		line_printf(&parts[PART_LOSSES], ROLE_TROUBLE, "%s%s lost",
			    totals.lost ? grouped(totals.lost).text : "some",
			    totals.lost && (totals.uncounted_losses || !browser->knows_index) ? "+" : "");
	if (!cursor)
		return;
	SCOPED(held_row) held = trace_row(browser->trace, cursor);
	int64_t time = held.row.event->time, first = columns_first_time(browser);
	bool is_in_ticks = held.row.stream->buffer->is_in_ticks;

	if (mark && time != NO_TIME && mark->time != NO_TIME)
		describe_mark(mark->letter, time_difference(time, mark->time), is_in_ticks, &parts[PART_MARK]);
	if (time != NO_TIME)
		line_printf(&parts[PART_OFFSET], ROLE_TEXT, "%s%s", time < first ? "" : "+",
			    duration_text(time_difference(time, first), is_in_ticks).text);
	if (!has_rank(browser) || !count)
		return;
	if (!held.row.gap_row)
		line_printf(&parts[PART_NUMBER], ROLE_TEXT, "#%s", grouped(browser->status.rank).text);
	line_printf(&parts[PART_PERCENT], ROLE_TEXT, "%3d%%", (int)(browser->status.rank * 100 / count));
}

/* As many of the parts as fit in @room. */
static void add_place(struct browser *browser, int room, struct line *out)
{
	static const enum part by_worth[] = { PART_MARK, PART_LOSSES, PART_PERCENT, PART_OFFSET, PART_NUMBER };
	struct line parts[PART_COUNT] = { 0 };

	describe_place(browser, parts);
	for (size_t i = 0; i < PART_COUNT; i++) {
		struct line *part = &parts[by_worth[i]];

		if (part->width + GAP > room)
			line_clear(part);
		room -= part->width ? part->width + GAP : 0;
	}
	for (enum part part = 0; part < PART_COUNT; part++) {
		if (parts[part].width)
			separate(out);
		line_append(out, &parts[part]);
		line_free(&parts[part]);
	}
}

static void draw_status(struct browser *browser, const struct rect *area)
{
	const struct line *notice = &browser->status.notice;
	SCOPED(line) line = { 0 };
	SCOPED(line) middle = { 0 };
	SCOPED(line) place = { 0 };

	status_describe_count(browser, &line);
	describe_doubts(browser, &line);
	describe_work(browser, &middle);
	if (!middle.width)
		line_append(&middle, notice);
	int wanted = middle.width;

	if (!middle.width) {
		describe_filters(browser, &middle);
		wanted = MIN(middle.width, MAX(LEAST_FOR_FILTERS, area->width / 3));
	} else if (line.width + GAP + wanted > area->width) {
		line_clear(&line);
	}
	line_pad(&line, line.width ? line.width + GAP : 1);
	add_place(browser, area->width - 1 - line.width - wanted, &place);
	line_append(&line, &middle);
	if (place.width) {
		line_cut(&line, area->width - 1 - place.width - GAP);
		line_pad(&line, area->width - 1 - place.width);
		line_append(&line, &place);
	}
	canvas_line(area, 0, &line, EMPHASIS_NONE);
}

void status_draw(struct browser *browser, const struct rect *area)
{
	SCOPED(line) hints = { 0 };

	draw_status(browser, area);
	hints_format(browser, area->width, &hints);
	canvas_line(area, 1, &hints, EMPHASIS_NONE);
}

static void format_tabs(const struct screen *screen, unsigned named, struct line *out)
{
	const struct view *current = screen->stack.count ? screen->stack.at[0] : screen->events;
	bool follows_name = true;

	line_clear(out);
	for (int tab = 0; tab < TAB_COUNT; tab++) {
		const struct view *view = screen->tabs[tab];
		bool has_name = named >> tab & 1 || view == current;

		line_pad(out, out->width + (has_name && !follows_name));
		enum role usual_role = has_name ? ROLE_TEXT : ROLE_QUIET;

		line_printf(out, view == current ? ROLE_CURRENT : usual_role, " %s%s%s%s",
			    key_of(ACT_VIEW_EVENTS + tab).text, has_name ? " " : "", has_name ? view->title : "",
			    has_name ? " " : "");
		follows_name = has_name;
	}
}

/* The current one has its name, and so have those that answer the most, as far as there is @room. False if none fit. */
static bool fit_tabs(const struct screen *screen, int room, struct line *out)
{
	static const enum tab by_worth[TAB_COUNT] = { TAB_EVENTS,
						      TAB_LATENCY,
						      TAB_TIMELINE,
						      TAB_CALLS,
						      TAB_TASKS,
						      TAB_STATISTICS,
						      TAB_STATE,
						      TAB_FIRST_PANE + PANE_HEADER,
						      TAB_FIRST_PANE + PANE_BUFFERS,
						      TAB_FIRST_PANE + PANE_OPTIONS };
	unsigned named = 0;

	for (size_t i = 0; i < TAB_COUNT; i++) {
		format_tabs(screen, named | 1U << by_worth[i], out);
		named |= (unsigned)(out->width <= room) << by_worth[i];
	}
	format_tabs(screen, named, out);
	return out->width <= room;
}

void status_draw_title(struct browser *browser, const struct rect *area)
{
	const struct recording *recording = browser->trace->recording;

	SCOPED(line) line = { 0 };
	SCOPED(line) tabs = { 0 };
	SCOPED(line) format = { 0 };
	SCOPED(line) cpus = { 0 };

	vec_each(source, recording->sources)
		line_printf(&line, ROLE_HEADING, "%s%s", line.width ? " + " : " ", (*source)->name);
	if (!recording_has_several(recording))
		line_printf(&format, ROLE_QUIET, "  %s", recording->sources.at[0]->description);
	if (!recording_has_several(recording) && recording->cpu_count)
		line_printf(&cpus, ROLE_QUIET, "  %u CPU%s", recording->cpu_count, plural(recording->cpu_count));
	bool has_tabs = fit_tabs(&browser->screen, area->width - MIN(line.width + 1, LEAST_FOR_FILE), &tabs);
	int room = has_tabs ? area->width - tabs.width - 1 : area->width;

	if (line.width + format.width + cpus.width <= room)
		line_append(&line, &format);
	if (line.width + cpus.width <= room)
		line_append(&line, &cpus);
	if (has_tabs) {
		line_cut(&line, room);
		line_pad(&line, MIN(line.width + 3, area->width - tabs.width));
		line_append(&line, &tabs);
	}
	canvas_line(area, 0, &line, EMPHASIS_NONE);
}
