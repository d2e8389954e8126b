/* Recordings that are too large for the block cache, or have more tasks in a block than a small key can number. */
#include "model/filter/filter_stack.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"

enum { CPUS = 4, EVENTS = 1000000, CROWD = 70000 };

TEST(the_order_holds_when_blocks_leave_the_cache)
{
	SCOPED(dat_file) file = { .version = 7, .codec = CODEC_ZSTD };

	for (uint64_t time = 1; time <= EVENTS; time++)
		ADD_AT(dat_file_ring(&file, "", time * time / 7 % CPUS), time);
	SCOPED(opened) opened = opened_from(&file, NULL);

	for (int direction = BACKWARD; direction <= FORWARD; direction += 2) {
		SCOPED(merge) merge = merge_start(
			opened.trace, NULL, direction == FORWARD ? POSITION_START : POSITION_END, direction, INT64_MAX);
		int64_t time = direction == FORWARD ? 1 : EVENTS;
		struct row row;

		while (merge_next(&merge, &row) == MERGE_ROW && row.event->time == time)
			time += direction;
		assert_int_equal(time, direction == FORWARD ? EVENTS + 1 : 0);
	}
	assert_true(opened.trace->cache.count < opened.trace->recording->block_count / 2);
}

static uint64_t count_of(struct trace *trace, const char *source)
{
	SCOPED(filter_stack) stack = { .trace = trace };

	filter_stack_push(&stack, source, must_parse(trace, source), false);
	selection_wait_counted(trace, filter_stack_top(&stack), NULL);
	return selection_count(trace, filter_stack_top(&stack)).events;
}

TEST(a_block_may_have_more_than_65536_tasks)
{
	SCOPED(dat_file) file = { .version = 7, .codec = CODEC_ZSTD, .pages_per_chunk = 1000 };

	for (int32_t task = 1; task <= CROWD; task++)
		ring_add(dat_file_ring(&file, "", 0), (uint64_t)task, EV_WAKEUP, task,
			 DATA(STR(task % 2 ? "even" : "odd"), NUM(task + 1)));
	SCOPED(opened) opened = opened_from(&file, NULL);

	assert_int_equal(opened.trace->recording->block_count, 1);
	assert_int_equal(count_of(opened.trace, "PID > 65000"), CROWD - 65000);
	assert_int_equal(count_of(opened.trace, "TASK == 69000"), 2);
	assert_int_equal(count_of(opened.trace, "COMM == even"), CROWD / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_order_holds_when_blocks_leave_the_cache),
		cmocka_unit_test(a_block_may_have_more_than_65536_tasks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
