/* A state history that is made along with the index, in rounds, against one that is made after it. */
#include <inttypes.h>

#include "model/state/history_maker.h"
#include "report/states.h"
#include "tests/support/check.h"
#include "tests/support/fake.h"
#include "tests/support/world.h"

enum {
	CPUS = 4,
	TASKS = 24,
	FIRST_TASK = 100,
	PRIORITY = 120,
	SLEEPING = 1,
	STEPS = 160000,
	LATE_STEP = 140000, /* far beyond the sample from which the event map is guessed */
	SILENT_STEPS = 40000,
	STEPS_BETWEEN_LOSSES = 2000,
	BLOCKS_OF_A_STEP = 4, /* of the indexer */
	SHORTEST_BLOCK = 100,
	LONGEST_BLOCK = 400,
	LONGEST_ROUND = 30000,
	INTERVAL = 5000,
	STATES_COMPARED = 40,
};

/* What happens late in a recording, and which its beginning gives no hint of. */
enum surprise { NO_SURPRISE, LATE_WAKEUPS, LATE_CPU, LATE_LOSS };

static const struct history_options options = { .interval = INTERVAL,
						.period = { .first = INT64_MIN, .last = INT64_MAX },
						.wants_bins = true };

struct simulation {
	struct fake *fake;
	struct random random;
	enum surprise surprise;
	unsigned step;
	int64_t time;
	int32_t running[CPUS];
	unsigned rows_left[CPUS]; /* in the CPU's block */
	enum status status[TASKS];
};

static void add(struct simulation *sim, uint32_t cpu, enum kernel_event event, struct data data)
{
	sim->time += random_below(&sim->random, 1000);
	fake_add(sim->fake, cpu, sim->time, event, sim->running[cpu], data);
	if (sim->rows_left[cpu]--)
		return;
	fake_end_block(sim->fake, cpu);
	sim->rows_left[cpu] = SHORTEST_BLOCK + random_below(&sim->random, LONGEST_BLOCK - SHORTEST_BLOCK);
}

static void switch_to(struct simulation *sim, uint32_t cpu, int32_t next)
{
	int32_t previous = sim->running[cpu];
	bool sleeps = previous && !random_one_in(&sim->random, 3);

	/* A few switches are not recorded, so that the pass finds contradictions. */
	if (!random_one_in(&sim->random, 2000))
		add(sim, cpu, EV_SWITCH,
		    DATA(STR("task"), NUM(previous), NUM(PRIORITY), NUM(sleeps ? SLEEPING : 0), STR("task"), NUM(next),
			 NUM(PRIORITY)));
	if (previous)
		sim->status[previous - FIRST_TASK] = sleeps ? STATUS_SLEEPING : STATUS_RUNNABLE;
	if (next)
		sim->status[next - FIRST_TASK] = STATUS_RUNNING;
	sim->running[cpu] = next;
}

static void take_step(struct simulation *sim)
{
	bool is_early = sim->step < LATE_STEP;
	uint32_t cpu = random_below(&sim->random, CPUS), number = random_below(&sim->random, TASKS);
	int32_t task = FIRST_TASK + (int32_t)number;
	bool is_silent = sim->surprise == LATE_LOSS && is_early && sim->step > LATE_STEP - SILENT_STEPS;

	/* Each of these losses reaches back past the others, to the CPU's last event. */
	if (is_silent && sim->step % STEPS_BETWEEN_LOSSES == 0) {
		fake_add_loss(sim->fake, CPUS - 1, sim->time);
		fake_end_block(sim->fake, CPUS - 1);
	}
	if (is_silent && cpu == CPUS - 1)
		return;
	if (sim->surprise == LATE_CPU && cpu == CPUS - 1 && is_early) {
		add(sim, cpu, EV_KMALLOC, DATA(NUM(AT_VFS_READ), NUM(64), NUM(0)));
	} else if (sim->status[number] == STATUS_RUNNABLE) {
		switch_to(sim, cpu, task);
	} else if (sim->status[number] != STATUS_RUNNING) {
		if (sim->surprise != LATE_WAKEUPS || !is_early)
			add(sim, cpu, EV_WAKEUP, DATA(STR("task"), NUM(task), NUM(PRIORITY), NUM(cpu)));
		sim->status[number] = STATUS_RUNNABLE;
	} else if (sim->running[cpu]) {
		switch_to(sim, cpu, 0);
	} else {
		add(sim, cpu, EV_IDLE, DATA(NUM(1), NUM(cpu)));
	}
}

static void simulate(struct fake *fake, uint64_t seed, enum surprise surprise)
{
	struct simulation sim = { .fake = fake, .random = { seed }, .surprise = surprise, .time = 1000000 };

	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		sim.rows_left[cpu] = SHORTEST_BLOCK;
		fake->streams[cpu].carries_tasks = seed % 2;
	}
	for (; sim.step < STEPS; sim.step++)
		take_step(&sim);
}

static void describe_position(const struct position *position, struct text *out)
{
	text_printf(out, " %" PRId64 "/%u/%u/%u", position->time, position->stream, position->block, position->row);
}

static void describe_gaps(const struct gap_sets *sets, struct text *out)
{
	for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++) {
		vec_each(gap, sets->by_kind[kind].gaps) {
			text_printf(out, "\ngap of kind %u", kind);
			describe_position(&gap->from, out);
			describe_position(&gap->to, out);
		}
	}
}

static void describe_coverage(const struct coverage *coverage, struct text *out)
{
	text_printf(out, "\nflags %d %d %d", coverage->has_wakeups, coverage->has_unrecorded_cpus,
		    coverage->seems_filtered);
	describe_gaps(&coverage->any_cpu, out);
	vec_each(cpu, coverage->cpus) {
		text_printf(out, "\nCPU with switches %d", cpu->has_switches);
		describe_gaps(&cpu->gaps, out);
	}
	vec_each(revision, coverage->revisions) {
		text_printf(out, "\nrevision of %d to %u", revision->task, revision->status);
		describe_position(&revision->since, out);
	}
}

static void describe_totals(const struct state_history *history, struct text *out)
{
	vec_each(task, history->task_stats) {
		text_printf(out, "\ntask %d: %d %u %u %u %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, task->id,
			    task->is_partial, task->last_cpu, task->switches, task->migrations, task->run_time,
			    task->wait_time, task->longest_wait, task->first_time);
		describe_position(&task->last, out);
	}
	vec_each(lane, history->sources[0].bins)
		for (size_t i = 0; *lane && i < history->scale.count; i++)
			text_printf(out, "\nbin %zu: %d %u %u", i, (*lane)[i].who, (*lane)[i].known, (*lane)[i].busy);
}

/* Returns all that the history can tell, as lines of text. */
static struct text describe(const struct state_history *history)
{
	SCOPED(replay) replay = { 0 };
	struct text out = { 0 };

	text_printf(&out, "%" PRIu64 " rows, step %" PRIu64, history->rows, history->scale.step);
	describe_coverage(state_history_coverage(history, 0), &out);
	describe_totals(history, &out);
	vec_each(checkpoint, history->checkpoints) {
		text_string(&out, "\ncheckpoint");
		describe_position(&checkpoint->position, &out);
	}
	for (int64_t i = STATES_COMPARED; i >= 0; i--) {
		int64_t time = history->first_time + (history->last_time - history->first_time) * i / STATES_COMPARED;
		struct position position = position_after_time(time);

		state_history_seek(history, &replay, &position);
		states_add(FORMAT_TEXT, history, &replay, time, 0, &out);
	}
	return out;
}

static struct text describe_after_index(struct fake *fake)
{
	struct trace *trace = fake_open(fake, 1);

	trace_wait_indexed(trace);
	struct state_history *history = state_history_make_with(trace, options, NULL);
	struct text text = describe(history);

	state_history_free(history);
	trace_close(trace);
	return text;
}

/* Takes a history after each round, as the browser does, and returns the last. */
static struct state_history *make_in_rounds(struct history_maker *maker, struct random *random)
{
	uint64_t rows_before = 0;

	for (;;) {
		assert_true(history_maker_advance(maker, 1 + random_below(random, LONGEST_ROUND), NULL));
		struct state_history *history = history_maker_take(maker);

		if (state_history_is_whole(history))
			return history;
		assert_true(history->rows >= rows_before);
		rows_before = history->rows;
		state_history_free(history);
	}
}

static void check_same(struct text *made, struct text *expected, uint64_t seed)
{
	const char *one = text_terminated(made), *other = text_terminated(expected);
	size_t at = 0, line = 0;

	for (; one[at] && one[at] == other[at]; at++)
		if (one[at] == '\n')
			line = at + 1;
	check(one[at] == other[at], "seed %" PRIu64 " gives\n%.150s\nand not\n%.150s", seed, one + line, other + line);
}

/* The pool must not run ahead before the maker has begun to lead it, so the test leads too. */
static struct trace *open_led(struct fake *fake, unsigned threads)
{
	fake->blocks_decoded = 0;
	fake->held_block = 1;
	struct trace *trace = fake_open(fake, threads);

	indexer_lead(&trace->indexer);
	fake_release(fake);
	return trace;
}

/* Returns how often the guess was refuted. */
static unsigned check_seed(uint64_t seed, enum surprise surprise)
{
	SCOPED(fake) fake = { 0 };
	struct random random = { seed };
	unsigned threads = 1 + (unsigned)(seed % 3);

	simulate(&fake, seed, surprise);
	SCOPED(text) expected = describe_after_index(&fake);
	struct trace *trace = open_led(&fake, threads);
	struct history_maker maker = { .trace = trace, .options = options };
	struct state_history *history = make_in_rounds(&maker, &random);
	unsigned refutations = maker.refutations;
	SCOPED(text) made = describe(history);

	check_same(&made, &expected, seed);
	history_maker_free(&maker);
	state_history_free(history);
	trace_close(trace);
	return refutations;
}

TEST(a_right_guess_gives_the_same_history)
{
	for (uint64_t seed = 0; seed < seed_count(6); seed++)
		assert_int_equal(check_seed(seed, NO_SURPRISE), 0);
}

TEST(a_type_that_first_occurs_late_gives_the_same_history)
{
	for (uint64_t seed = 0; seed < seed_count(6); seed++)
		assert_true(check_seed(seed, LATE_WAKEUPS) > 0);
}

TEST(a_cpu_that_first_switches_late_gives_the_same_history)
{
	for (uint64_t seed = 0; seed < seed_count(6); seed++)
		assert_true(check_seed(seed, LATE_CPU) > 0);
}

TEST(a_loss_that_reaches_back_gives_the_same_history)
{
	for (uint64_t seed = 0; seed < seed_count(6); seed++)
		assert_true(check_seed(seed, LATE_LOSS) > 0);
}

/* This is in one round, as after a pause the blocks that were being read are read again. */
TEST(only_the_sample_is_decoded_twice)
{
	for (uint64_t seed = 0; seed < seed_count(6); seed++) {
		SCOPED(fake) fake = { 0 };
		unsigned threads = 1 + (unsigned)(seed % 3);

		simulate(&fake, seed, NO_SURPRISE);
		struct trace *trace = open_led(&fake, threads);

		assert_true(indexer_await_sample(&trace->indexer, NULL));
		uint32_t sample = fake.blocks_decoded + threads * BLOCKS_OF_A_STEP;

		state_history_free(state_history_make_with(trace, options, NULL));
		/* Among several threads, the sample grows for as long as one of them is kept off its CPU. */
		if (threads == 1)
			assert_true(sample < trace->recording->block_count / 2);
		assert_in_range(fake.blocks_decoded, 1, trace->recording->block_count + sample);
		trace_close(trace);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_right_guess_gives_the_same_history),
		cmocka_unit_test(a_type_that_first_occurs_late_gives_the_same_history),
		cmocka_unit_test(a_cpu_that_first_switches_late_gives_the_same_history),
		cmocka_unit_test(a_loss_that_reaches_back_gives_the_same_history),
		cmocka_unit_test(only_the_sample_is_decoded_twice),
	};

	return cmocka_run_group_tests_name("history maker", tests, NULL, NULL);
}
