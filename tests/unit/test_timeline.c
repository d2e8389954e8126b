/* The timeline's lanes, bars and ruler. */
#include <glob.h>
#include <inttypes.h>

#include "base/text/number.h"
#include "model/plot/columns.h"
#include "model/state/history_maker.h"
#include "model/timeline/marker_rows.h"
#include "model/timeline/ranking.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/world.h"
#include "tui/widgets/bars.h"
#include "tui/widgets/lane.h"
#include "tui/widgets/ruler.h"

enum { PROBES = 200, MOST_TASKS = 64, PREEMPTED = 0, SLEEPS = 1, COLUMNS = 40 };

/* Every lane of a recording, with the value that it had when the watch last told of it. */
struct watcher {
	struct lane_watch watch;
	VEC(struct lane_spec) lanes;
	struct bin *values;
};

static struct bin value_of(struct system_state *system, const struct queues *queues, const struct lane_spec *lane)
{
	if (lane->is_queue)
		return bin_value_of_queue(queues, system, lane->cpu);
	return lane_is_of_task(lane) ? bin_value_of_task(system, lane->task) : bin_value_of_cpu(system, lane->cpu);
}

static void take_value(void *context, size_t lane, struct system_state *system, const struct state_event *event)
{
	struct watcher *watcher = context;

	(void)event;
	watcher->values[lane] = value_of(system, &watcher->watch.sources.at[0].queues, &watcher->lanes.at[lane]);
}

static void start_watcher(struct watcher *watcher, const struct state_history *history, struct replay *replay)
{
	const struct task_stats *ranked[MOST_TASKS];
	size_t count = rank_tasks(history, RANK_BY_RUN_TIME, ranked, MOST_TASKS);

	for (size_t i = 0; i < count; i++)
		vec_push(watcher->lanes, (struct lane_spec){ .cpu = CPU_UNKNOWN, .task = ranked[i]->id });
	for (size_t cpu = 0; cpu < replay->systems->cpus.count; cpu++) {
		vec_push(watcher->lanes, (struct lane_spec){ .cpu = (uint16_t)cpu });
		vec_push(watcher->lanes, (struct lane_spec){ .cpu = (uint16_t)cpu, .is_queue = true });
	}
	watcher->values = NEW_ARRAY(struct bin, watcher->lanes.count);
	watcher->watch = (struct lane_watch){
		.lanes = watcher->lanes.at, .count = watcher->lanes.count, .changed = take_value, .context = watcher
	};
	lane_watch_start(&watcher->watch, replay);
	for (size_t i = 0; i < watcher->lanes.count; i++)
		take_value(watcher, i, replay->systems, NULL);
}

/* Returns how often a queue was seen. */
static size_t check_watch(struct trace *trace, const char *name)
{
	trace_wait_indexed(trace);
	struct state_history *history = state_history_make(trace, 0, NULL);
	struct scale scale = scale_over(history->first_time, history->last_time, PROBES);
	struct replay replay = replay_new(history->event_map);
	struct watcher watcher = { 0 };
	struct system_state copy = { 0 };
	size_t queued = 0;

	start_watcher(&watcher, history, &replay);
	for (size_t probe = 0; probe < PROBES; probe++) {
		struct position position = position_at_time(scale_time(&scale, probe));

		replay_advance(&replay, &position);
		system_state_copy(&copy, replay.systems);
		SCOPED(queues) queues = queues_new(&copy);

		for (size_t i = 0; i < watcher.lanes.count; i++) {
			const struct lane_spec *lane = &watcher.lanes.at[i];
			struct bin expected = value_of(&copy, &queues, lane);

			check(memcmp(&expected, &watcher.values[i], sizeof(expected)) == 0,
			      "%s at %" PRId64 ": lane %" PRIx64 " is stale", name, position.time, lane_key(lane));
			queued += lane->is_queue && (expected.busy || expected.marked);
		}
	}
	lane_watch_stop(&watcher.watch);
	vec_free(watcher.lanes);
	free(watcher.values);
	system_state_free(&copy);
	replay_free(&replay);
	state_history_free(history);
	return queued;
}

TEST(the_watch_misses_no_change_in_recordings)
{
	size_t queued = 0;
	glob_t samples;

	assert_int_equal(glob(getenv("TEST_SAMPLES") ?: "tests/data/*.dat", 0, NULL, &samples), 0);
	assert_int_equal(glob("tests/data/causes/*.dat", GLOB_APPEND, NULL, &samples), 0);
	for (size_t i = 0; i < samples.gl_pathc; i++) {
		SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ 0 }, samples.gl_pathv[i]);

		queued += check_watch(opened.trace, samples.gl_pathv[i]);
	}
	globfree(&samples);
	assert_true(queued > 0);
}

TEST(the_watch_misses_no_change_in_random_worlds)
{
	size_t queued = 0;

	for (uint64_t seed = 0; seed < seed_count(40); seed++) {
		SCOPED(world) world = { 0 };

		world_open(&world, seed, EVERY_HAZARD);
		queued += check_watch(world.trace, grouped(seed).text);
	}
	assert_true(queued > 0);
}

static void add_switch(struct fake *fake, uint32_t cpu, int64_t time, int32_t from, unsigned how, int32_t to)
{
	fake_add(fake, cpu, time, EV_SWITCH, from,
		 DATA(STR("t"), NUM(from), NUM(120), NUM(how), STR("t"), NUM(to), NUM(120)));
}

/* Task 5 waits behind 6 from 1100 to 1220, and task 9 for the idle CPU 1 from 1150 to 1400. */
static struct trace *two_queues(struct fake *fake)
{
	add_switch(fake, 1, 1000, 8, SLEEPS, 0);
	add_switch(fake, 0, 1100, 5, PREEMPTED, 6);
	fake_add(fake, 0, 1150, EV_WAKEUP, 6, DATA(STR("t"), NUM(9), NUM(120), NUM(1)));
	add_switch(fake, 0, 1220, 6, SLEEPS, 5);
	add_switch(fake, 0, 1350, 5, SLEEPS, 0);
	add_switch(fake, 1, 1400, 0, PREEMPTED, 9);
	struct trace *trace = fake_open(fake, 2);

	trace_wait_indexed(trace);
	return trace;
}

TEST(queues_are_told_apart_by_whether_the_cpu_is_idle)
{
	SCOPED(fake) fake = { 0 };
	struct trace *trace = two_queues(&fake);
	struct state_history *history = state_history_make(trace, 0, NULL);
	struct lane_spec lanes[] = { { .cpu = 0, .is_queue = true }, { .cpu = 1, .is_queue = true } };
	const struct bin expected[2][4] = {
		{ { 0 }, { .busy = 255 }, { .busy = 51 }, { 0 } },
		{ { 0 }, { .marked = 128 }, { .marked = 255 }, { .marked = 255 } },
	};
	struct replay replay = { 0 };
	struct bin bins[2][4];

	timeline_fill(history, &replay, &(struct scale){ .start = 1000, .step = 100, .count = 4 }, lanes, 2, bins[0]);
	assert_memory_equal(bins, expected, sizeof(bins));

	/* One pass gives both, and here a bin is a nanosecond. */
	struct bin *followed = timeline_follow(history, lanes, 2, NULL);

	for (int64_t time = 1000; time < 1400; time++) {
		assert_int_equal(lanes[0].coarse[time - 1000].busy, time >= 1100 && time < 1220 ? BIN_FULL : 0);
		assert_int_equal(lanes[1].coarse[time - 1000].marked, time >= 1150 ? BIN_FULL : 0);
	}
	free(followed);
	replay_free(&replay);
	state_history_free(history);
	trace_close(trace);
}

TEST(tasks_are_ranked_by_their_longest_wait_or_their_run)
{
	SCOPED(fake) fake = { 0 };
	struct trace *trace = two_queues(&fake);
	struct state_history *history = state_history_make(trace, 0, NULL);
	const struct task_stats *ranked[4];

	assert_int_equal(rank_tasks(history, RANK_BY_LONGEST_WAIT, ranked, 4), 3);
	assert_int_equal(ranked[0]->id, 9);
	assert_int_equal(ranked[1]->id, 5);
	assert_int_equal(ranked[2]->id, 6);
	assert_int_equal(rank_tasks(history, RANK_BY_RUN_TIME, ranked, 1), 1);
	assert_int_equal(ranked[0]->id, 5);
	state_history_free(history);
	trace_close(trace);
}

static void assert_line(struct line *line, const char *expected)
{
	while (line->text.len && line->text.at[line->text.len - 1] == ' ')
		line->text.len--;
	assert_string_equal(text_terminated(&line->text), expected);
	line_clear(line);
}

TEST(the_ruler_has_round_times_with_no_idle_digits)
{
	static const struct {
		int64_t start;
		uint64_t step;
		bool is_in_ticks;
		const char *expected;
	} cases[] = {
		{ 12700000000, 100000000, false, "   \\13       \\14       \\15       \\16" },
		{ 12345678901, 2000000, false, "       \\12.36    \\12.38    \\12.40" },
		{ 12345678901, 1, false, "                   \\12.34567892" },
		{ -1500000000, 100000000, false, "     \\-1       \\0        \\1        \\2" },
		{ 1234, 50, true, "     \\1500     \\2000     \\2500     \\3000" },
	};
	SCOPED(line) line = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct zoom zoom = { .scale = { .start = cases[i].start, .step = cases[i].step, .count = COLUMNS } };

		ruler_format(&(struct ruler){ .zoom = &zoom, .is_in_ticks = cases[i].is_in_ticks, .here = COLUMNS },
			     &line);
		assert_line(&line, cases[i].expected);
	}
}

TEST(notes_go_under_their_marks_where_there_is_room)
{
	struct zoom zoom = { .scale = { .start = 100, .step = 1, .count = COLUMNS } };
	SCOPED(ruler) ruler = { .zoom = &zoom, .is_in_ticks = true, .here = 22 };
	SCOPED(line) line = { 0 };

	vec_push(ruler.marks, (struct ruler_mark){ .time = 138, .letter = 'c', .note = "\x1b" });
	vec_push(ruler.marks, (struct ruler_mark){ .time = 106, .letter = 'a', .note = "slow" });
	vec_push(ruler.marks,
		 (struct ruler_mark){ .time = 116, .letter = 'b', .note = "the lock is held for far too long" });
	vec_push(ruler.marks, (struct ruler_mark){ .time = 99, .letter = 'd', .note = "out of sight" });
	ruler_format(&ruler, &line);
	assert_line(&line, "\\100  a   \\110  b     |       \\130    c");
	ruler_format_notes(&ruler, &line);
	assert_line(&line, "      a: slow b: the lock is h>  c: \\x1b");
}

TEST(a_bar_has_brackets_only_at_the_ends_that_were_seen)
{
	struct labels *labels = NEW(struct labels);
	struct scale scale = { .start = 100, .step = 10, .count = COLUMNS };
	SCOPED(line) line = { 0 };

	labels_init(labels);
	uint32_t call = labels_add(labels, slice_of("read")), handler = labels_add(labels, slice_of("local_timer"));
	struct bar bars[] = {
		{ .begin = 50, .end = 170, .label = call, .has_begin = true, .has_end = true },
		{ .begin = 181, .end = 182, .label = call, .has_begin = true, .has_end = true },
		{ .begin = 221, .end = 222, .label = handler, .has_begin = true, .has_end = true },
		{ .begin = 300, .end = 380, .label = handler, .has_begin = true, .has_end = true },
		{ .begin = 200, .end = 450, .label = call, .has_begin = true },
	};

	bars_format(&(struct bars){ .at = bars, .count = COUNT_OF(bars) }, labels, &scale, &line);
	assert_line(&line, "read--] | [read-----[local>]read---");
	labels_free(labels);
	free(labels);
}

TEST(a_row_of_many_markers_gives_about_one_for_each_column)
{
	struct bars row = { 0 }, picked = { 0 };

	for (int64_t time = 0; time < 100000; time += 2)
		vec_push(row, (struct bar){ .begin = time, .end = time + 1 });
	marker_row_pick(&row, &(struct scale){ .start = 1000, .step = 100, .count = COLUMNS }, &picked);
	assert_int_equal(picked.count, COLUMNS);
	for (size_t i = 0; i < COLUMNS; i++)
		assert_int_equal(picked.at[i].begin, 1000 + 100 * i);
	vec_free(row);
	vec_free(picked);
}

TEST(a_label_keeps_its_id_and_a_legend_fits_80_columns)
{
	SCOPED(line) line = { 0 };

	lane_add_task_label(slice_of("stress-ng-cpu-12345"), ROLE_TEXT, 12, &line);
	assert_line(&line, "stres>-12345");
	lane_format_cpu_legend(80, &line);
	assert_in_range(line.width, 1, 80);
	line_clear(&line);
	lane_format_task_legend(&line);
	assert_in_range(line.width, 1, 80);
}

TEST(a_plot_is_rough_below_four_bins_a_column)
{
	struct plot plot = { .scale = { .step = 100, .count = 16384 } };

	assert_true(plot_serves(&plot, &(struct scale){ .start = 1, .step = 400, .count = COLUMNS }));
	assert_false(plot_serves(&plot, &(struct scale){ .start = 1, .step = 399, .count = COLUMNS }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_watch_misses_no_change_in_recordings),
		cmocka_unit_test(the_watch_misses_no_change_in_random_worlds),
		cmocka_unit_test(queues_are_told_apart_by_whether_the_cpu_is_idle),
		cmocka_unit_test(tasks_are_ranked_by_their_longest_wait_or_their_run),
		cmocka_unit_test(the_ruler_has_round_times_with_no_idle_digits),
		cmocka_unit_test(notes_go_under_their_marks_where_there_is_room),
		cmocka_unit_test(a_bar_has_brackets_only_at_the_ends_that_were_seen),
		cmocka_unit_test(a_row_of_many_markers_gives_about_one_for_each_column),
		cmocka_unit_test(a_label_keeps_its_id_and_a_legend_fits_80_columns),
		cmocka_unit_test(a_plot_is_rough_below_four_bins_a_column),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
