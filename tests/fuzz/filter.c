/* Any text as a filter: it is completed and parsed, and its shortcuts must agree with plain evaluation. */
#include "base/clock.h"
#include "model/filter/complete.h"
#include "model/order/merge.h"
#include "tests/fuzz/target.h"
#include "tests/support/check.h"
#include "tests/support/rows.h"

static void check_shortcuts(struct trace *trace, const struct filter *filter)
{
	struct selection *selection = selection_new(trace, NULL, &(struct selection_rule){ .filter = filter });
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	struct row row;

	while (merge_next(&merge, &row) == MERGE_ROW && !filter_gave_up(filter))
		assert_true(row.gap_row ||
			    row_bitmap_has(selection_bitmap(selection, trace_block(trace, &row.position)),
					   row.position.row) == filter_matches(filter, formatter, &row));
	formatter_return(formatter);
	selection_free(selection);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct trace *trace;
	SCOPED(completion) completion = { 0 };
	SCOPED(text) typed = { 0 };

	if (!trace)
		trace_wait_indexed(trace = must_open("tests/data/time-offset.dat"));
	text_add(&typed, (struct slice){ (const char *)data, size });
	struct slice source = slice_of(text_terminated(&typed));
	struct filter *filter = filter_parse(trace, source, &(struct error){ 0 });

	filter_complete(trace, NULL, source, &completion);
	if (filter)
		check_shortcuts(trace, filter);
	filter_free(filter);
	return 0;
}
