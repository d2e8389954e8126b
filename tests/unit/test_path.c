/* Paths of random tasks over random ranges: they tile the range, they add up, and checkpoints change none of them. */
#include <glob.h>

#include "model/state/history_maker.h"
#include "model/times.h"
#include "model/why/path.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/world.h"

enum { PATHS_PER_RECORDING = 40 };

struct tiling {
	int64_t reached;
	int64_t times[CAUSE_COUNT];
};

static void take_piece(void *context, const struct path *path, const struct path_piece *piece)
{
	struct tiling *tiling = context;
	int32_t outermost = piece->task;

	assert_int_equal(piece->begin, tiling->reached);
	assert_true(piece->end > piece->begin);
	assert_true(piece->culprit != piece->task);
	assert_int_equal(piece->culprit > 0,
			 cause_has_holder(piece->cause) || (piece->cause == CAUSE_LATE_TIMER && piece->culprit));
	for (uint32_t via = piece->via; via != NO_SLEEPER; via = path->sleepers.at[via].via) {
		assert_int_not_equal(path->sleepers.at[via].task, piece->task);
		outermost = path->sleepers.at[via].task;
	}
	assert_int_equal(outermost, path->task);
	tiling->reached = piece->end;
	tiling->times[piece->cause] += time_difference(piece->end, piece->begin);
}

static void check_sums(const struct path_share *shares, size_t count, const struct tiling *tiling)
{
	int64_t times[CAUSE_COUNT] = { 0 };

	for (size_t i = 0; i < count; i++) {
		assert_true(!i || shares[i - 1].time >= shares[i].time);
		times[shares[i].longest.cause] += shares[i].time;
	}
	assert_memory_equal(times, tiling->times, sizeof(times));
}

/* A sleeper's time is that of all the branches under it. */
static void check_tree(const struct path *path)
{
	int64_t *times = NEW_ARRAY(int64_t, path->sleepers.count);

	vec_each(leaf, path->leaves)
		for (uint32_t via = leaf->longest.via; via != NO_SLEEPER; via = path->sleepers.at[via].via)
			times[via] += leaf->time;
	for (size_t i = 0; i < path->sleepers.count; i++)
		assert_int_equal(times[i], path->sleepers.at[i].time);
	free(times);
}

static struct tiling check_path(struct schedule *schedule, struct path_query query)
{
	struct tiling tiling = { .reached = query.begin };

	query.visitor = (struct piece_visitor){ .visit = take_piece, .context = &tiling };
	schedule_expect(schedule, query.begin, query.end);
	SCOPED(path) path = path_find(schedule, query);

	assert_int_equal(tiling.reached, query.end);
	check_sums(path.causes.at, path.causes.count, &tiling);
	check_sums(path.leaves.at, path.leaves.count, &tiling);
	check_tree(&path);
	return tiling;
}

/* The range may reach a little beyond either end of the recording. */
static struct path_query random_query(struct random *random, const struct state_history *history)
{
	uint64_t length = (uint64_t)time_difference(history->last_time, history->first_time) + 2 * MILLISECOND;
	int64_t one = history->first_time - MILLISECOND + (int64_t)(random_next(random) % length);
	uint64_t reach = random_next(random) % length;
	int64_t other = one + (int64_t)(reach >> random_below(random, 8));

	return (struct path_query){ .task = history->task_stats.at[random_below(random, history->task_stats.count)].id,
				    .begin = one,
				    .end = other };
}

/* A turn that lies in a few pages has the same longest call as if it lay in one. */
static void check_turns(const char *file, struct schedule *paged, struct schedule *whole,
			const struct state_history *history)
{
	vec_each(checkpoint, history->checkpoints) {
		int64_t edge = checkpoint->position.time;

		for (uint32_t cpu = 0; cpu < history->event_map->trace->recording->sources.at[0]->cpu_count; cpu++) {
			struct turn expected = schedule_turn(whole, (uint16_t)cpu, edge);
			struct turn found = schedule_turn(paged, (uint16_t)cpu, edge);

			/* A call whose end was never recorded counts only as far as a page has seen it open. */
			if (found.longest_end == edge)
				continue;
			if (found.task > 0 && found.begin == expected.begin && found.end == expected.end)
				check(found.longest_end - found.longest_begin ==
					      expected.longest_end - expected.longest_begin,
				      "%s: a checkpoint changes the longest call on CPU %u at %s", file, cpu,
				      time_text(edge, false).text);
		}
	}
}

static void check_recording(const char *file, struct random *random, int64_t seen[CAUSE_COUNT])
{
	SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ 0 }, file);

	trace_wait_indexed(opened.trace);
	const struct source *source = opened.trace->recording->sources.at[0];
	struct state_history *dense = state_history_make(opened.trace, 1, NULL);
	struct state_history *bare = state_history_make(opened.trace, UINT32_MAX, NULL);
	struct schedule *paged = schedule_new(dense, source, NULL), *whole = schedule_new(bare, source, NULL);

	for (uint64_t i = 0; bare->task_stats.count && i < seed_count(PATHS_PER_RECORDING); i++) {
		struct path_query query = random_query(random, bare);
		struct tiling expected = check_path(whole, query), found = check_path(paged, query);

		for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
			check(found.times[cause] == expected.times[cause],
			      "%s: checkpoints change the %s of task %d from %s to %s", file, cause_name(cause),
			      query.task, time_text(query.begin, false).text, time_text(query.end, false).text);
			seen[cause] += found.times[cause];
		}
	}
	check_turns(file, paged, whole, dense);
	/* Random ranges may miss a rare cause, so the tasks that waited long are followed throughout. */
	vec_each(task, bare->task_stats) {
		struct path_query life = { .task = task->id, .begin = bare->first_time, .end = bare->last_time };
		struct tiling found =
			task->longest_wait > 10 * MILLISECOND ? check_path(paged, life) : (struct tiling){ 0 };

		for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
			seen[cause] += found.times[cause];
	}
	schedule_free(paged);
	schedule_free(whole);
	state_history_free(dense);
	state_history_free(bare);
}

TEST(every_path_tiles_its_range_and_adds_up)
{
	const char *others = getenv("TEST_SAMPLES");
	struct random random = { .state = 1 };
	int64_t seen[CAUSE_COUNT] = { 0 };
	glob_t files;

	assert_int_equal(
		glob(others
			     ?: "tests/data/{causes/"
				"*.dat,disk-work.dat,lost-midstream.dat,hotplug.dat,cut.dat,perf-callchain.data}",
		     GLOB_BRACE, NULL, &files),
		0);
	for (size_t i = 0; i < files.gl_pathc; i++)
		check_recording(files.gl_pathv[i], &random, seen);
	globfree(&files);
	for (enum cause cause = 0; !others && cause <= CAUSE_UNKNOWN; cause++)
		check(seen[cause] || cause == CAUSE_NETWORK || cause == CAUSE_LOCK, "no path had %s",
		      cause_name(cause));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_path_tiles_its_range_and_adds_up) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
