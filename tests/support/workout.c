#include "tests/support/workout.h"

#include "base/clock.h"
#include "export/states.h"
#include "model/buffers.h"
#include "model/detail.h"
#include "model/merge.h"
#include "model/state/timeline.h"
#include "tests/support/check.h"

void check_is_safe_to_show(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		check((uint8_t)text.at[i] >= ' ' || text.at[i] == '\n', "byte %d in \"%.*s\"", text.at[i],
		      SPAN_ARGS(text));
}

static void describe_state(struct trace *trace, struct text *out)
{
	enum { COLUMNS = 16 };
	struct chronicle *chronicle = chronicle_make(trace, 1, &(struct progress){ 0 });
	struct scale scale = scale_over(chronicle->first_time, chronicle->last_time, COLUMNS);
	struct replay replay = { 0 };
	struct cell cells[COLUMNS];

	timeline_paint(chronicle, &replay, &scale, &(struct lane_of){ 0, CPU_UNKNOWN, 1 }, 1, cells);
	chronicle_seek(chronicle, &replay, &POSITION_END);
	states_add(FORMAT_TEXT, chronicle, &replay, chronicle->last_time, 0, out);
	replay_free(&replay);
	chronicle_free(chronicle);
}

void work_out(struct opened *opened)
{
	SCOPED(merge) merge = merge_start(opened->trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct scribe *scribe = scribe_borrow(opened->trace, PRINT_ONE_LINE);
	struct position next = POSITION_START;
	SCOPED(sheet) sheet = { 0 };
	uint64_t events = 0;
	struct row row;

	for (; merge_next(&merge, &row) == MERGE_ROW; next = position_after(row.position)) {
		assert_false(position_before(&row.position, &next));
		events += !row.mark;
		if (row.mark || events % 7 == 0)
			detail_describe(scribe, &row, 80, &sheet);
		else
			scribe_text(scribe, &row, &opened->said);
	}
	scribe_return(scribe);
	assert_int_equal(events, trace_totals(opened->trace).events);
	buffers_describe(opened->trace, false, &sheet);
	sheet_print(&sheet, &opened->said);
	sheet_print(&opened->trace->recording->header, &opened->said);
	sheet_print(&opened->trace->recording->settings, &opened->said);
	describe_state(opened->trace, &opened->said);
	check_is_safe_to_show(text_span(&opened->said));
	check_is_safe_to_show(span_of(opened_trouble(opened)));
}
