/* The rows under the views: either the status and the hints, or the prompt. */
#include "model/times.h"
#include "report/overview.h"
#include "tui/browser_parts.h"
#include "tui/title.h"
#include "tui/widgets/wrap.h"

enum { GAP = 2, LEAST_FOR_FILTERS = 24 };

static void separate(struct line *line)
{
	if (line->width)
		line_pad(line, line->width + GAP);
}

static int percent_of(struct count count)
{
	return (int)(100 * count.progress);
}

/* Describes the work that the user is waiting for. */
static void describe_work(struct browser *browser, struct line *out)
{
	const struct jump *jump = &browser->list.navigation.jump;
	bool is_search = jump->kind == JUMP_MATCH || jump->kind == JUMP_RELATED;

	if (browser->saving)
		saving_describe(browser->saving, out);
	else if (is_search)
		line_printf(out, ROLE_ACCENT, "searching %d%%",
			    percent_of(selection_count(browser->document.trace, jump->selection)));
	else if (jump->kind != JUMP_NONE)
		line_string(out, ROLE_ACCENT, "on the way");
	if (out->width)
		line_printf(out, ROLE_TEXT, "; %s stops", key_of(ACT_BACK).text);
}

static void describe_filters(struct browser *browser, struct line *out)
{
	const struct search *search = &browser->list.search;
	const struct layer *emptying = filtering_emptying_layer(&browser->filtering);
	SCOPED(text) text = { 0 };

	if (browser->filtering.is_peeking) {
		line_printf(out, ROLE_ACCENT, "unfiltered; %s returns", key_of(ACT_PEEK).text);
	} else if (emptying) {
		layer_describe(emptying, &text);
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
		struct count found = selection_count(browser->document.trace, search->selection);

		separate(out);
		if (!found.is_final)
			line_printf(out, ROLE_ACCENT,
				    "%s %d%%: ", search->counting == COUNTING_STOPPED ? "stopped at" : "searching",
				    percent_of(found));
		line_printf(out, ROLE_TEXT, "%s found for /%s", grouped(found.events).text, search->text);
	}
}

/* A row may have room for only the start of its note. Returns false if the cursor's row has none. */
static bool describe_note(struct browser *browser, struct line *out)
{
	const struct position *cursor = navigation_cursor(&browser->list.navigation);
	const struct user_mark *mark = cursor ? marks_at(&browser->list.navigation.marks, cursor) : NULL;

	if (!mark || !mark->note || browser->screen.stack.count)
		return false;
	separate(out);
	line_printf(out, ROLE_HEADING, "# %s", mark->note);
	return true;
}

/* These warnings must never be crowded out, as the list cannot be trusted without them. */
static void describe_doubts(struct browser *browser, struct line *out)
{
	const struct filter *searched = browser->list.search.query.filter;
	SCOPED(text) unused = { 0 };
	const char *clock_warning = overview_clock_warning(browser->document.trace, &unused);

	/* Runs that are compared are meant to be apart. */
	if (clock_warning && screen_focus(&browser->screen) != browser->screen.tabs[TAB_DIFF])
		line_printf(out, ROLE_TROUBLE, "  %s", clock_warning);
	if (overview_damage_count(browser->document.trace))
		line_string(out, ROLE_TROUBLE, "  damaged");
	if (reading_cause_of_stop(browser) && !browser->document.notice.width)
		line_string(out, ROLE_TROUBLE, "  stopped early");
	if (filter_stack_gave_up(browser->filtering.stack) || (searched && filter_gave_up(searched)))
		line_string(out, ROLE_TROUBLE, "  pattern too hard: matches may be missing");
}

static void describe_reach(struct browser *browser, struct line *out)
{
	int64_t until = INT64_MAX;

	vec_each(view, browser->screen.visible)
		until = MIN(until, (*view)->known_until);
	if (until != INT64_MAX)
		line_printf(out, ROLE_ACCENT, "  up to %s",
			    time_text(until, trace_is_in_ticks(browser->document.trace)).text);
}

enum part { PART_LOSSES, PART_MARK, PART_OFFSET, PART_NUMBER, PART_PERCENT, PART_COUNT };

/* From a second upward the distance is shown as a time, because a duration would keep only its milliseconds. */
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
	struct trace *trace = browser->document.trace;
	const struct navigation *navigation = &browser->list.navigation;
	const struct user_mark *mark = marks_active(&navigation->marks);
	const struct position *cursor = navigation_cursor(navigation);
	struct stream_totals totals = trace_totals(trace);
	uint64_t count = selection_count(trace, navigation->viewport.selection).events;

	if (totals.losses)
		line_printf(&parts[PART_LOSSES], ROLE_TROUBLE, "%s%s lost",
			    totals.lost ? grouped(totals.lost).text : "some",
			    totals.lost && (totals.uncounted_losses || !browser->document.knows_index) ? "+" : "");
	if (!cursor)
		return;
	SCOPED(held_row) held = trace_row(trace, cursor);
	int64_t time = held.row.event->time, first = document_first_time(&browser->document);
	bool is_in_ticks = held.row.stream->buffer->is_in_ticks;

	if (mark && time != NO_TIME && mark->time != NO_TIME)
		describe_mark(mark->letter, time_difference(time, mark->time), is_in_ticks, &parts[PART_MARK]);
	if (time != NO_TIME)
		line_printf(&parts[PART_OFFSET], ROLE_TEXT, "%s%s", time < first ? "" : "+",
			    duration_text(time_difference(time, first), is_in_ticks).text);
	if (!event_list_has_rank(&browser->list) || !count || navigation_is_following(navigation))
		return;
	if (!held.row.gap_row)
		line_printf(&parts[PART_NUMBER], ROLE_TEXT, "#%s", grouped(browser->list.rank).text);
	line_printf(&parts[PART_PERCENT], ROLE_TEXT, "%3d%%", (int)(browser->list.rank * 100 / count));
}

/* Adds as many of the parts as fit in @room, choosing the most useful first. */
static void add_place(struct browser *browser, int room, struct line *out)
{
	static const enum part by_priority[] = { PART_MARK, PART_LOSSES, PART_PERCENT, PART_OFFSET, PART_NUMBER };
	struct line parts[PART_COUNT] = { 0 };

	describe_place(browser, parts);
	for (size_t i = 0; i < PART_COUNT; i++) {
		struct line *part = &parts[by_priority[i]];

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
	const struct line *notice = &browser->document.notice;
	SCOPED(line) line = { 0 };
	SCOPED(line) middle = { 0 };
	SCOPED(line) place = { 0 };

	reading_describe(browser, &line);
	filtering_describe_count(&browser->filtering, &line);
	describe_reach(browser, &line);
	describe_doubts(browser, &line);
	describe_work(browser, &middle);
	if (!middle.width)
		line_append(&middle, notice);
	int wanted = middle.width;

	if (!middle.width) {
		describe_filters(browser, &middle);
		reading_describe_condition(browser, &middle);
		int most = describe_note(browser, &middle) ? area->width * 2 / 3 : area->width / 3;

		wanted = MIN(middle.width, MAX(LEAST_FOR_FILTERS, most));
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

uint64_t status_signature(struct browser *browser)
{
	SCOPED(line) line = { 0 };

	describe_filters(browser, &line);
	return hash_mixed(slice_hash(text_slice(&line.text)), (uint8_t)browser->list.navigation.marks.active);
}

void status_draw(struct browser *browser)
{
	const struct rect *area = &browser->screen.status;
	SCOPED(line) hints = { 0 };

	title_draw(&browser->screen, browser->document.trace->recording);
	if (browser->prompt.ops) {
		prompt_describe(&browser->prompt, &hints);
		hints_add_for_prompt(browser, area->width, &hints);
		prompt_draw(&browser->prompt, area, &hints);
		return;
	}
	if (browser->document.notice.width >= area->width) {
		SCOPED(line) first = { 0 };

		wrap_message(&browser->document.notice, area->width, &first, &hints);
		canvas_line(area, 0, &first, EMPHASIS_NONE);
		canvas_line(area, 1, &hints, EMPHASIS_NONE);
		return;
	}
	draw_status(browser, area);
	hints_format(browser, area->width, &hints);
	canvas_line(area, 1, &hints, EMPHASIS_NONE);
}
