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

void work_out(struct opened *opened)
{
	SCOPED(merge) merge = merge_start(opened->trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(opened->trace, PRINT_ONE_LINE);
	struct position next = POSITION_START;
	SCOPED(property_list) properties = { 0 };
	uint64_t events = 0;
	struct row row;

	for (; merge_next(&merge, &row) == MERGE_ROW; next = position_after(row.position)) {
		assert_false(position_before(&row.position, &next));
		events += !row.gap_row;
		if (row.gap_row || events % 7 == 0) {
			detail_describe(formatter, &row, 80, &properties);
			continue;
		}
		formatter_text(formatter, &row, &opened->said);
		size_t start = opened->said.len, first_part = brief_text(formatter, &row, &opened->said);

		assert_true(first_part <= opened->said.len - start);
	}
	formatter_return(formatter);
	assert_int_equal(events, trace_totals(opened->trace).events);
	buffers_describe(opened->trace, false, &properties);
	property_list_print(&properties, &opened->said);
	property_list_print(&opened->trace->recording->header, &opened->said);
	property_list_print(&opened->trace->recording->settings, &opened->said);
	describe_state(opened->trace, &opened->said);
	check_is_safe_to_show(text_slice(&opened->said));
	check_is_safe_to_show(slice_of(opened_trouble(opened)));
}
