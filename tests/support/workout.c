#include "tests/support/workout.h"

#include "base/clock.h"
#include "model/brief/brief.h"
#include "model/order/merge.h"
#include "model/state/history_maker.h"
#include "model/timeline/timeline.h"
#include "report/buffers.h"
#include "report/detail.h"
#include "report/states.h"
#include "tests/support/check.h"

void check_is_safe_to_show(struct slice text)
{
	for (size_t i = 0; i < text.len; i++)
		check((uint8_t)text.at[i] >= ' ' || text.at[i] == '\n', "byte %d in \"%.*s\"", text.at[i],
		      SLICE_ARGS(text));
}

static void describe_state(struct trace *trace, struct text *out)
{
	enum { COLUMNS = 16 };
	struct state_history *history = state_history_make(trace, 1, NULL);
	struct scale scale = scale_over(history->first_time, history->last_time, COLUMNS);
	struct replay replay = { 0 };
	struct bin bins[COLUMNS];

	timeline_fill(history, &replay, &scale, &(struct lane_spec){ .source = 0, .cpu = CPU_UNKNOWN, .task = 1 }, 1,
		      bins);
	state_history_seek(history, &replay, &POSITION_END);
	states_add(FORMAT_TEXT, history, &replay, history->last_time, 0, out);
	replay_free(&replay);
	state_history_free(history);
}

static void describe_row(struct formatter *formatter, const struct row *row, unsigned parts, struct text *out)
{
	if (parts & WORKOUT_TEXT)
		formatter_text(formatter, row, out);
	if (parts & WORKOUT_BRIEF) {
		size_t start = out->len, first_part = brief_text(formatter, row, out);

		assert_true(first_part <= out->len - start);
	}
}

static void describe_rows(struct trace *trace, unsigned parts, struct text *out)
{
	enum { EVENTS_PER_DETAIL = 7 };
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	struct position next = POSITION_START;
	SCOPED(property_list) details = { 0 };
	uint64_t events = 0;
	struct row row;

	for (; merge_next(&merge, &row) == MERGE_ROW; next = position_after(row.position)) {
		assert_false(position_before(&row.position, &next));
		if (parts & WORKOUT_DETAILS && (row.gap_row || events % EVENTS_PER_DETAIL == 0))
			detail_describe(formatter, &row, 80, &details);
		if (!row.gap_row)
			describe_row(formatter, &row, parts, out);
		events += !row.gap_row;
	}
	formatter_return(formatter);
	assert_int_equal(events, trace_totals(trace).events);
	property_list_print(&details, out);
}

static void describe_facts(struct trace *trace, struct text *out)
{
	SCOPED(property_list) buffers = { 0 };

	buffers_describe(trace, false, &buffers);
	property_list_print(&buffers, out);
	property_list_print(&trace->recording->header, out);
	property_list_print(&trace->recording->settings, out);
}

void work_out_parts(struct opened *opened, unsigned parts)
{
	describe_rows(opened->trace, parts, &opened->said);
	if (parts & WORKOUT_FACTS)
		describe_facts(opened->trace, &opened->said);
	if (parts & WORKOUT_STATE)
		describe_state(opened->trace, &opened->said);
	check_is_safe_to_show(text_slice(&opened->said));
	if (parts & WORKOUT_FACTS)
		check_is_safe_to_show(slice_of(opened_trouble(opened)));
}

void work_out(struct opened *opened)
{
	work_out_parts(opened, ~0U);
}
