/* Task names are those of that moment. */
#include <inttypes.h>

#include "model/names.h"
#include "tests/support/check.h"
#include "tests/support/world.h"

enum { TASKS_FOLLOWED = 8 };

/* One task's name, followed through the rows in order. */
struct followed {
	struct task_name name;
	bool has_been_named;
};

static struct task_name name_at(struct trace *trace, int32_t task, struct position position)
{
	struct name_answer answer = names_at(trace->names, trace->recording->sources.at[0], task, &position);

	assert_true(answer.is_final);
	return answer.is_known ? answer.name : task_name_from(slice_of("?"));
}

static void follow_row(struct world *world, const struct true_row *row, bool is_after_row, bool only_first,
		       struct followed *tasks)
{
	const struct event_type *type =
		recording_type(world->trace->recording, (uint16_t)(TYPE_FIRST_EVENT + row->made->event));
	struct task_name name;
	int32_t task;

	for (unsigned i = 0; row->made->kind == FAKE_EVENT && i < type->naming_count; i++) {
		enum naming_kind kind = type->namings[i].kind;

		if (!naming_read(&type->namings[i], row->payload, &task, &name) || task >= TASKS_FOLLOWED ||
		    (kind == NAMING_RENAMED) != is_after_row || (only_first && tasks[task].has_been_named))
			continue;
		tasks[task].has_been_named = true;
		if (!only_first || kind == NAMING_SEEN)
			tasks[task].name = name;
		else if (kind == NAMING_BORN)
			tasks[task].name = task_name_from(slice_of("?"));
	}
}

static void check_names(struct world *world)
{
	struct followed tasks[TASKS_FOLLOWED] = { 0 };

	for (int32_t task = 1; task < TASKS_FOLLOWED; task++) {
		const struct task_name *saved = source_saved_name(world->trace->recording->sources.at[0], task);

		tasks[task].name = saved ? *saved : task_name_from(slice_of("?"));
	}
	/* The first pass finds what each task was called at the start. */
	vec_each(row, world->order)
		follow_row(world, row, false, true, tasks);
	vec_each(row, world->order) {
		follow_row(world, row, false, false, tasks);
		for (int32_t task = 1; task < TASKS_FOLLOWED; task++) {
			struct task_name name = name_at(world->trace, task, row->position);

			check(task_name_equal(&name, &tasks[task].name),
			      "seed %" PRIu64 ", row %td: task %d is %s, not %s", world->seed, row - world->order.at,
			      task, name.text, tasks[task].name.text);
		}
		follow_row(world, row, true, false, tasks);
	}
}

TEST(names_are_those_of_a_replay_of_every_event)
{
	for (uint64_t seed = 0; seed < seed_count(300); seed++) {
		SCOPED(world) world = { 0 };

		world_open(&world, seed, EVERY_HAZARD);
		trace_wait_indexed(world.trace);
		check_names(&world);
	}
}

static void is_called(struct trace *trace, int32_t task, int64_t time, const char *expected)
{
	struct task_name name = name_at(trace, task, position_at_time(time));

	assert_string_equal(name.text, expected);
}

TEST(the_life_of_a_pid)
{
	SCOPED(fake) fake = { .saved_names = "5 last\n6 only saved\n7 last\n" };

	fake_add(&fake, 0, 10, EV_FORK, 4, DATA(STR("bash"), NUM(4), STR("bash"), NUM(5)));
	fake_add(&fake, 1, 20, EV_EXEC, 5, DATA(STR("/usr/lib/systemd/systemd-journald"), NUM(5), NUM(5)));
	fake_add(&fake, 0, 30, EV_RENAME, 5, DATA(NUM(5), STR("systemd-journal"), STR("last")));
	fake_add(&fake, 1, 40, EV_RENAME, 7, DATA(NUM(7), STR("first"), STR("last")));
	struct trace *trace = fake_open(&fake, 2);

	trace_wait_indexed(trace);
	is_called(trace, 5, 5, "?");
	is_called(trace, 5, 15, "bash");
	is_called(trace, 5, 25, "systemd-journal");
	is_called(trace, 5, 35, "last");
	is_called(trace, 4, 5, "bash");
	is_called(trace, 7, 5, "first");
	is_called(trace, 6, 5, "only saved");
	is_called(trace, 8, 5, "?");
	is_called(trace, 0, 5, "<idle>");
	trace_close(trace);
}

TEST(a_name_is_provisional_until_the_index_has_passed)
{
	SCOPED(fake) fake = { .saved_names = "6 saved\n", .held_block = 1 };

	fake_add(&fake, 0, 10, EV_WAKEUP, 0, DATA(STR("early"), NUM(5)));
	fake_add(&fake, 0, 20, EV_SOFTIRQ, 6, DATA(NUM(1)));
	fake_end_block(&fake, 0);
	fake_add(&fake, 0, 30, EV_WAKEUP, 0, DATA(STR("late"), NUM(6)));
	struct trace *trace = fake_open(&fake, 1);

	indexer_wait(&trace->indexer, 15);
	struct name_answer passed =
		names_at(trace->names, trace->recording->sources.at[0], 5, &(struct position){ .time = 15 });
	struct name_answer ahead =
		names_at(trace->names, trace->recording->sources.at[0], 5, &(struct position){ .time = 30 });
	struct name_answer unnamed =
		names_at(trace->names, trace->recording->sources.at[0], 6, &(struct position){ .time = 15 });

	fake_release(&fake);
	trace_wait_indexed(trace);
	assert_true(passed.is_final);
	assert_false(ahead.is_final);
	assert_false(unnamed.is_final);
	assert_string_equal(unnamed.name.text, "saved");
	is_called(trace, 6, 15, "late");
	trace_close(trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_those_of_a_replay_of_every_event),
		cmocka_unit_test(the_life_of_a_pid),
		cmocka_unit_test(a_name_is_provisional_until_the_index_has_passed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
