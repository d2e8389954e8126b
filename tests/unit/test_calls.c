/* The pairing of function graphs where the sample recording is too tame: migration, idle tasks, losses, interrupts. */
#include <inttypes.h>

#include "model/calls/finder.h"
#include "model/calls/outline.h"
#include "tests/support/check.h"
#include "tests/support/fake.h"

#define READ AT_VFS_READ
#define WRITE AT_VFS_WRITE

struct graph {
	struct fake fake;
	struct trace *trace;
	struct text lines;
};

static struct graph graph_new(void)
{
	return (struct graph){ .fake = {
				       .stream_count = 2,
				       .extra = { .system = "ftrace",
						  .name = "funcgraph_entry",
						  .fields = "unsigned long func; int depth;",
						  .print = "\"in\"" },
				       .second_extra = { .system = "ftrace",
							 .name = "funcgraph_exit",
							 .fields = "unsigned long func; int depth; u64 calltime; u64 "
								   "rettime;",
							 .print = "\"out\"" },
			       } };
}

static void graph_free(struct graph *graph)
{
	trace_close(graph->trace);
	fake_free(&graph->fake);
	text_free(&graph->lines);
}

static void enter(struct graph *graph, uint32_t cpu, int32_t task, int64_t time, uint64_t function, int depth)
{
	fake_add(&graph->fake, cpu, time, EV_COUNT, task, DATA(NUM(function), NUM(depth)));
}

static void leave(struct graph *graph, uint32_t cpu, int32_t task, int64_t time, uint64_t function, int depth,
		  int64_t began)
{
	fake_add(&graph->fake, cpu, time, EV_COUNT + 1, task, DATA(NUM(function), NUM(depth), NUM(began), NUM(time)));
	fake_end_block(&graph->fake, cpu);
}

static bool add_line(void *lines, const struct outline *outline, const struct branch *branch, const struct slice *path)
{
	(void)outline, (void)path;
	text_printf(lines, "%*s%.*s %" PRIu64 " %" PRIu64 " x%" PRIu64 "%s\n", (int)branch->depth - 1, "",
		    SLICE_ARGS(branch->function.name), branch->total, branch->sums.self, branch->sums.count,
		    branch->sums.partial ? " partial" : "");
	return true;
}

/* A line for each branch: its name, total, self and count. */
static const char *merged(struct graph *graph)
{
	graph->trace = fake_open(&graph->fake, 2);
	struct event_range event_range = event_range_whole(graph->trace, NULL);
	struct calls *calls = calls_gather(&event_range, WEIGH_EVENTS, NULL);

	assert_int_equal(calls->profiles.count, 1);
	struct outline outline = outline_of(calls, calls->profiles.at, (struct outline_style){ 0 });

	outline_walk(&outline, (struct pruning){ .deepest = UINT32_MAX }, add_line, &graph->lines);
	outline_free(&outline);
	calls_free(calls);
	return text_terminated(&graph->lines);
}

/* From the event at @time: the times of the entry, the longest callee and the exit; or why there are none. */
static const char *found(struct graph *graph, int64_t time, enum call_wanted wanted)
{
	SCOPED(graph_reader) reader = graph_reader_for(&graph->trace->recording->catalog);
	SCOPED(call_finder) finder = { 0 };
	struct position position;

	merge_first(graph->trace, NULL, position_at_time(time), FORWARD, NO_DEADLINE, &position);
	SCOPED(held_row) held = trace_row(graph->trace, &position);

	call_finder_start(&finder, graph->trace, &reader, NULL, &held.row, wanted);
	while (call_finder_work(&finder, 0) != MERGE_END)
		continue;
	graph->lines.len = 0;
	text_printf(&graph->lines, "%" PRId64 " %" PRId64 " %" PRId64, finder.entry.time, finder.longest_callee.time,
		    finder.exit.time);
	return (const char *[]){ text_terminated(&graph->lines), "no entry", "no exit", "loss" }[finder.outcome];
}

TEST(a_task_takes_its_stack_to_another_cpu)
{
	SCOPED(graph) graph = graph_new();

	enter(&graph, 0, 7, 100, READ, 0);
	enter(&graph, 0, 7, 110, AT_SCHEDULE, 1);
	enter(&graph, 0, 8, 120, WRITE, 0);
	leave(&graph, 1, 7, 150, AT_SCHEDULE, 1, 110);
	fake_add(&graph.fake, 1, 155, EV_SOFTIRQ, 7, DATA(NUM(1)));
	enter(&graph, 1, 7, 160, AT_SCHEDULE, 1);
	leave(&graph, 1, 7, 165, AT_SCHEDULE, 1, 160);
	leave(&graph, 0, 8, 170, WRITE, 0, 120);
	leave(&graph, 1, 7, 200, READ, 0, 100);
	assert_string_equal(merged(&graph), "vfs_read 100 55 x1\n schedule 45 45 x2\nvfs_write 50 50 x1\n");
	assert_string_equal(found(&graph, 100, CALL_WHOLE_OF_OWN), "100 110 200");
	assert_string_equal(found(&graph, 155, CALL_WHOLE_OF_OWN), "100 110 200");
	assert_string_equal(found(&graph, 150, CALL_ENTRY_OF_OWN), "110 0 0");
	assert_string_equal(found(&graph, 165, CALL_ENTRY_OF_CALLER), "100 0 0");
	assert_string_equal(found(&graph, 120, CALL_ENTRY_OF_CALLER), "no entry");
}

TEST(each_cpu_has_an_idle_task_of_its_own)
{
	SCOPED(graph) graph = graph_new();

	enter(&graph, 0, 0, 100, READ, 0);
	enter(&graph, 1, 0, 110, WRITE, 0);
	enter(&graph, 0, 0, 120, AT_SCHEDULE, 1);
	leave(&graph, 0, 0, 130, AT_SCHEDULE, 1, 120);
	leave(&graph, 0, 0, 140, READ, 0, 100);
	assert_string_equal(merged(&graph), "vfs_read 40 30 x1\n schedule 10 10 x1\nvfs_write 0 0 x0 partial\n");
	assert_string_equal(found(&graph, 110, CALL_WHOLE_OF_OWN), "no exit");
}

TEST(a_loss_on_any_cpu_makes_the_open_calls_partial)
{
	SCOPED(graph) graph = graph_new();

	enter(&graph, 0, 7, 100, READ, 0);
	fake_add_loss(&graph.fake, 1, 110);
	enter(&graph, 0, 7, 120, AT_SCHEDULE, 1);
	leave(&graph, 0, 7, 130, AT_SCHEDULE, 1, 120);
	leave(&graph, 0, 7, 900, READ, 0, 115);
	enter(&graph, 1, 8, 910, WRITE, 1);
	leave(&graph, 1, 8, 915, WRITE, 1, 910);
	assert_string_equal(merged(&graph),
			    "vfs_read 10 0 x0 partial\n schedule 10 10 x1\n[unknown] 5 0 x0\n vfs_write 5 5 x1\n");
	assert_string_equal(found(&graph, 100, CALL_WHOLE_OF_OWN), "loss");
	assert_string_equal(found(&graph, 900, CALL_ENTRY_OF_OWN), "loss");
}

TEST(an_interrupt_before_an_entry_is_written_counts_once)
{
	/* The kernel has read the clock for vfs_write before the interrupt, or after it. */
	for (int64_t began = 110; began <= 160; began += 50) {
		SCOPED(graph) graph = graph_new();

		enter(&graph, 0, 7, 100, READ, 0);
		enter(&graph, 0, 7, 110, AT_SCHEDULE, 2);
		leave(&graph, 0, 7, 160, AT_SCHEDULE, 2, 110);
		enter(&graph, 0, 7, 160, WRITE, 1);
		leave(&graph, 0, 7, 170, WRITE, 1, began);
		leave(&graph, 0, 7, 200, READ, 0, 100);
		assert_string_equal(merged(&graph), "vfs_read 100 40 x1\n vfs_write 60 10 x1\n  schedule 50 50 x1\n");
	}
}

TEST(an_exit_of_another_function_ends_nothing)
{
	SCOPED(graph) graph = graph_new();

	enter(&graph, 0, 7, 100, READ, 0);
	enter(&graph, 0, 7, 105, READ, -1);
	leave(&graph, 0, 7, 110, WRITE, 0, 100);
	enter(&graph, 0, 7, 120, WRITE, 0);
	leave(&graph, 0, 7, 130, WRITE, 0, 120);
	assert_string_equal(merged(&graph), "vfs_write 10 10 x1\nvfs_read 0 0 x0 partial\n");
	assert_string_equal(found(&graph, 100, CALL_WHOLE_OF_OWN), "no exit");
	assert_string_equal(found(&graph, 110, CALL_ENTRY_OF_OWN), "no entry");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_task_takes_its_stack_to_another_cpu),
		cmocka_unit_test(each_cpu_has_an_idle_task_of_its_own),
		cmocka_unit_test(a_loss_on_any_cpu_makes_the_open_calls_partial),
		cmocka_unit_test(an_interrupt_before_an_entry_is_written_counts_once),
		cmocka_unit_test(an_exit_of_another_function_ends_nothing),
	};

	return cmocka_run_group_tests_name("calls", tests, NULL, NULL);
}
