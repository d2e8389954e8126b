/* The state of the system: its rules, and that checkpoints and a saved index never change it. */
#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text/number.h"
#include "export/index_file.h"
#include "loader/index/saved_index.h"
#include "model/order/merge.h"
#include "model/state/saved_history.h"
#include "model/timeline/timeline.h"
#include "report/states.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/world.h"

enum { PROBES = 12, PREEMPTED = 0, SLEEPS = 1, BLOCKS = 2 };

static struct state_history *state_history_of(struct trace *trace)
{
	trace_wait_indexed(trace);
	return state_history_make(trace, 1, NULL);
}

/* @sought uses the checkpoints of @tried; the truth is replayed from the start. Returns how many of those it passed. */
static size_t check_at(const struct state_history *truth, const struct state_history *tried, struct replay *sought,
		       struct position position, const char *name)
{
	SCOPED(replay) replayed = replay_new(truth->event_map);
	SCOPED(text) expected = { 0 };
	SCOPED(text) found = { 0 };

	replay_advance(&replayed, &position);
	state_history_seek(tried, sought, &position);
	states_add(FORMAT_JSONL, truth, &replayed, 0, 0, &expected);
	states_add(FORMAT_JSONL, tried, sought, 0, 0, &found);
	check(slice_equal(text_slice(&expected), text_slice(&found)), "%s at %" PRId64 ":\n%s\nis not\n%s", name,
	      position.time, text_terminated(&found), text_terminated(&expected));
	return state_history_checkpoint_before(tried, &position);
}

TEST(checkpoints_equal_a_replay_in_random_worlds)
{
	size_t passed = 0;

	for (uint64_t seed = 0; seed < seed_count(40); seed++) {
		SCOPED(world) world = { 0 };

		world_open(&world, seed, EVERY_HAZARD);
		struct state_history *history = state_history_of(world.trace);
		struct replay sought = { 0 };

		for (int i = 0; i < PROBES; i++)
			passed +=
				check_at(history, history, &sought, world_random_position(&world), grouped(seed).text);
		replay_free(&sought);
		state_history_free(history);
	}
	assert_true(passed > 0);
}

static size_t check_at_random(const struct state_history *truth, const struct state_history *tried, const char *name)
{
	struct random random = { slice_hash(slice_of(name)) };
	SCOPED(replay) sought = { 0 };
	size_t passed = 0;

	for (int i = 0; i < PROBES; i++) {
		uint64_t offset = random_next(&random) % ((uint64_t)truth->last_time - (uint64_t)truth->first_time + 2);

		/* Then back in small steps, as with the arrow keys. */
		for (int step = 0; step < 3; step++, offset -= offset / 200)
			passed += check_at(truth, tried, &sought, position_at_time(truth->first_time + (int64_t)offset),
					   name);
	}
	return passed;
}

/* Through a link in @folder, so that the index is written there. */
static size_t check_sample(const char *sample, const char *folder)
{
	char *target = realpath(sample, NULL), *path = memory_printf("%s/link", folder),
	     *index = memory_printf("%s" SAVED_INDEX_SUFFIX, path);

	assert_int_equal(symlink(target, path), 0);
	struct opened plain = OPENED_FROM_PATHS(&(struct trace_options){ .open.index_use = INDEX_TO_BE_SAVED }, path);
	struct state_history *made = state_history_of(plain.trace);

	assert_true(index_file_write(made, &(struct error){ 0 }));
	struct opened again = OPENED_FROM_PATHS(&(struct trace_options){ 0 }, path);

	trace_wait_indexed(again.trace);
	struct state_history *loaded = state_history_get(again.trace, NULL);
	size_t passed = check_at_random(made, made, sample) + check_at_random(made, loaded, sample);

	check(again.trace->recording->saved_index && loaded->checkpoints.count == made->checkpoints.count &&
		      again.trace->recording->remarks.count == plain.trace->recording->remarks.count,
	      "the index of %s was not used", sample);
	state_history_free(made);
	state_history_free(loaded);
	opened_free(&plain);
	opened_free(&again);
	unlink(path);
	unlink(index);
	free(target);
	free(path);
	free(index);
	return passed;
}

TEST(checkpoints_equal_a_replay_in_recordings_with_and_without_a_saved_index)
{
	char folder[] = "/tmp/trnav-test-XXXXXX";
	size_t passed = 0;
	glob_t samples;

	assert_non_null(mkdtemp(folder));
	assert_int_equal(glob(getenv("TEST_SAMPLES") ?: "tests/data/*.dat*", 0, NULL, &samples), 0);
	for (size_t i = 0; i < samples.gl_pathc; i++)
		passed += check_sample(samples.gl_pathv[i], folder);
	globfree(&samples);
	assert_int_equal(rmdir(folder), 0);
	assert_true(passed > 0);
}

/* A story told event by event, on two CPUs. */
struct story {
	struct fake fake;
	struct trace *trace;
	struct state_history *history;
	struct replay replay;
	struct text said;
};

static void story_free(struct story *story)
{
	replay_free(&story->replay);
	state_history_free(story->history);
	trace_close(story->trace);
	fake_free(&story->fake);
	text_free(&story->said);
}

static void add_switch(struct story *story, uint32_t cpu, int64_t time, int32_t from, unsigned how, int32_t to)
{
	fake_add(&story->fake, cpu, time, EV_SWITCH, from,
		 DATA(STR("t"), NUM(from), NUM(120), NUM(how), STR("t"), NUM(to), NUM(120)));
}

static void add_wakeup(struct story *story, uint32_t cpu, int64_t time, int32_t by, int32_t task, uint32_t target)
{
	fake_add(&story->fake, cpu, time, EV_WAKEUP, by, DATA(STR("t"), NUM(task), NUM(120), NUM(target)));
}

static void story_tell(struct story *story)
{
	story->history = state_history_of(story->trace = fake_open(&story->fake, 2));
}

/* Who is on each CPU, and after a bar each task with its status and since when. */
static const char *state_at(struct story *story, int64_t time)
{
	struct position position = position_after_time(time);

	state_history_seek(story->history, &story->replay, &position);
	SCOPED(snapshot) snapshot =
		snapshot_take(story->history, &story->replay, story->trace->recording->sources.at[0], true);

	story->said.len = 0;
	for (size_t cpu = 0; cpu < 2; cpu++) {
		const struct task_state *running = snapshot.cpus.at[cpu].running;

		text_printf(&story->said, running ? "%d " : "? ", running ? task_shown_id(running) : 0);
	}
	text_char(&story->said, '|');
	vec_each(task, snapshot.tasks)
		text_printf(&story->said, (*task)->status ? " %d:%s@%" PRId64 : " %d:%s", (*task)->id,
			    status_names[(*task)->status], (*task)->since.time);
	return text_terminated(&story->said);
}

TEST(a_wakeup_of_a_task_that_still_runs_begins_no_wait)
{
	SCOPED(story) story = { 0 };

	add_switch(&story, 0, 10, 0, PREEMPTED, 5);
	add_switch(&story, 1, 20, 0, PREEMPTED, 6);
	add_wakeup(&story, 1, 30, 6, 5, 0);
	add_switch(&story, 0, 40, 5, BLOCKS, 0);
	add_wakeup(&story, 1, 50, 6, 5, 0);
	add_switch(&story, 0, 65, 0, PREEMPTED, 5);
	story_tell(&story);
	assert_string_equal(state_at(&story, 15), "5 ? | 5:running@10");
	assert_string_equal(state_at(&story, 35), "5 6 | 5:running@10 6:running@20");
	assert_string_equal(state_at(&story, 45), "0 6 | 5:uninterruptible@40 6:running@20");
	assert_string_equal(state_at(&story, 55), "0 6 | 5:runnable@50 6:running@20");
	assert_int_equal(story.history->task_stats.at[0].wait_time, 15);
	assert_int_equal(story.history->task_stats.at[0].longest_wait_end, 65);
	assert_int_equal(story.history->task_stats.at[0].run_time, 30);
}

TEST(a_loss_casts_doubt_back_to_the_last_event_before_it)
{
	SCOPED(story) story = { 0 };

	add_switch(&story, 0, 10, 7, SLEEPS, 5);
	add_switch(&story, 1, 5, 0, PREEMPTED, 6);
	fake_add_loss(&story.fake, 0, 100);
	add_switch(&story, 0, 110, 8, SLEEPS, 0);
	add_wakeup(&story, 1, 200, 6, 7, 0);
	story_tell(&story);
	assert_string_equal(state_at(&story, 50), "? 6 | 5:unknown 6:running@5 7:unknown");
	assert_string_equal(state_at(&story, 150), "0 6 | 5:unknown 6:running@5 7:unknown 8:sleeping@110");
	assert_string_equal(state_at(&story, 200), "0 6 | 5:unknown 6:running@5 7:runnable@200 8:sleeping@110");
}

TEST(a_switch_that_was_not_recorded_is_a_gap_and_not_a_long_run)
{
	SCOPED(story) story = { 0 };

	add_switch(&story, 0, 10, 0, PREEMPTED, 5);
	add_switch(&story, 1, 10, 0, PREEMPTED, 6);
	add_switch(&story, 0, 1000, 9, SLEEPS, 0);
	story_tell(&story);
	assert_string_equal(state_at(&story, 500), "? 6 | 5:unknown 6:running@10");
	assert_true(story.history->task_stats.at[0].is_partial);
	assert_int_equal(story.history->task_stats.at[0].run_time, 0);
}

TEST(where_many_switches_are_missing_the_last_is_not_believed_either)
{
	SCOPED(story) story = { 0 };

	add_switch(&story, 1, 5, 0, PREEMPTED, 6);
	for (int64_t time = 10; time <= 50; time += 10)
		add_switch(&story, 0, time, 0, PREEMPTED, 5);
	add_switch(&story, 1, 1000, 6, SLEEPS, 0);
	story_tell(&story);
	assert_string_equal(state_at(&story, 500), "? 6 | 5:unknown 6:running@5");
	assert_true(state_history_coverage(story.history, 0)->seems_filtered);
	vec_each(stats, story.history->task_stats)
		assert_int_equal(stats->run_time, stats->id == 5 ? 0 : 995);
}

TEST(a_wait_whose_wakeup_is_missing_makes_the_totals_partial)
{
	SCOPED(story) story = { 0 };

	add_wakeup(&story, 0, 10, 0, 5, 0);
	add_switch(&story, 0, 20, 0, PREEMPTED, 5);
	add_switch(&story, 0, 30, 5, SLEEPS, 0);
	add_switch(&story, 0, 40, 0, PREEMPTED, 5);
	story_tell(&story);
	assert_true(story.history->task_stats.at[0].is_partial);
}

TEST(without_letters_the_sleep_after_an_exit_is_death)
{
	struct coverage coverage = { .has_kind[STATE_SWITCH] = true,
				     .cpus = { .at = &(struct cpu_coverage){ .has_switches = true }, .count = 1 } };
	const struct state_event events[] = {
		{ .kind = STATE_SWITCH, .other = 5, .status = STATUS_RUNNABLE },
		{ .kind = STATE_EXIT, .actor = TASK_UNKNOWN, .task = 5 },
		{ .kind = STATE_SWITCH, .task = 5, .other = 6, .status = STATUS_RUNNABLE },
		{ .kind = STATE_SWITCH, .task = 6, .other = 5, .status = STATUS_SLEEPING },
		{ .kind = STATE_SWITCH, .task = 5, .status = STATUS_SLEEPING },
	};
	const enum status expected[] = { STATUS_RUNNING, STATUS_RUNNING, STATUS_RUNNABLE, STATUS_RUNNING, STATUS_DEAD };
	struct system_state system;

	system_state_init(&system, &coverage);
	for (size_t i = 0; i < COUNT_OF(events); i++) {
		system_state_apply(&system, &events[i]);
		assert_int_equal(system_state_task(&system, 5)->status, expected[i]);
	}
	assert_int_equal(system_state_task(&system, 6)->status, STATUS_SLEEPING);
	system_state_free(&system);
}

TEST(an_id_that_is_used_again_begins_another_life)
{
	SCOPED(story) story = { 0 };

	add_switch(&story, 0, 10, 0, PREEMPTED, 5);
	add_switch(&story, 1, 15, 0, PREEMPTED, 6);
	add_switch(&story, 0, 20, 5, BLOCKS, 0);
	fake_add(&story.fake, 1, 30, EV_FORK, 6, DATA(STR("t"), NUM(6), STR("t"), NUM(5)));
	add_wakeup(&story, 1, 40, 6, 5, 0);
	add_switch(&story, 0, 43, 0, PREEMPTED, 5);
	story_tell(&story);
	assert_string_equal(state_at(&story, 35), "0 6 | 5:unknown 6:running@15");
	assert_int_equal(story.history->task_stats.count, 3);
	const struct task_stats *second = vec_last(story.history->task_stats);

	assert_true(second->id == 5 && second->was_born && second->run_time == 0 && second->wait_time == 3);
}

TEST(a_task_that_runs_to_the_end_has_lived_as_long)
{
	SCOPED(story) story = { 0 };

	add_switch(&story, 0, 10, 0, PREEMPTED, 5);
	add_switch(&story, 1, 20, 0, PREEMPTED, 6);
	add_switch(&story, 1, 500, 6, SLEEPS, 0);
	story_tell(&story);
	const struct task_stats *stats = story.history->task_stats.at;

	assert_int_equal(stats->run_time, 490);
	assert_int_equal(stats->last.time - stats->first_time, 490);
}

TEST(a_lane_has_each_bin_s_share)
{
	SCOPED(story) story = { 0 };
	struct lane_spec lanes[] = { { .source = 0, .cpu = 0 }, { .source = 0, .cpu = CPU_UNKNOWN, .task = 5 } };
	struct bin bins[2][4];

	add_wakeup(&story, 1, 1000, 0, 9, 1);
	add_switch(&story, 0, 1100, 5, PREEMPTED, 6);
	add_switch(&story, 0, 1220, 6, SLEEPS, 5);
	add_switch(&story, 0, 1320, 5, SLEEPS, 0);
	add_switch(&story, 1, 1400, 0, PREEMPTED, 9);
	story_tell(&story);
	timeline_fill(story.history, &story.replay, &(struct scale){ 1000, 100, 4 }, lanes, 2, bins[0]);
	const struct bin expected[2][4] = {
		{ { 0 },
		  { .who = 6, .known = 255, .busy = 255 },
		  { .who = 5, .known = 255, .busy = 255 },
		  { .who = 5, .known = 255, .busy = 51 } },
		{ { 0 },
		  { .who = -STATUS_RUNNABLE, .known = 255, .busy = 0, .marked = 255 },
		  { .who = -STATUS_RUNNING, .known = 255, .busy = 204, .marked = 51 },
		  { .who = -STATUS_SLEEPING, .known = 255, .busy = 51 } },
	};

	assert_memory_equal(bins, expected, sizeof(bins));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(checkpoints_equal_a_replay_in_random_worlds),
		cmocka_unit_test(checkpoints_equal_a_replay_in_recordings_with_and_without_a_saved_index),
		cmocka_unit_test(a_wakeup_of_a_task_that_still_runs_begins_no_wait),
		cmocka_unit_test(a_loss_casts_doubt_back_to_the_last_event_before_it),
		cmocka_unit_test(a_switch_that_was_not_recorded_is_a_gap_and_not_a_long_run),
		cmocka_unit_test(where_many_switches_are_missing_the_last_is_not_believed_either),
		cmocka_unit_test(a_wait_whose_wakeup_is_missing_makes_the_totals_partial),
		cmocka_unit_test(without_letters_the_sleep_after_an_exit_is_death),
		cmocka_unit_test(an_id_that_is_used_again_begins_another_life),
		cmocka_unit_test(a_task_that_runs_to_the_end_has_lived_as_long),
		cmocka_unit_test(a_lane_has_each_bin_s_share),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
