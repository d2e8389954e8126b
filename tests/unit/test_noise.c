/* The split of timerlat's and osnoise's samples. The expected times are worked out from the events' text. */
#include <inttypes.h>

#include "report/noise.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"

/* The sample of the first row that matches a filter, in words. */
struct told {
	struct noise_sample sample;
	struct text parts, rows, clause;
};

static void told_free(struct told *told)
{
	noise_sample_free(&told->sample);
	text_free(&told->parts);
	text_free(&told->rows);
	text_free(&told->clause);
}

static struct position first_match(struct trace *trace, const char *source)
{
	struct filter *filter = must_parse(trace, source);
	struct selection_rule rule = { .filter = filter, .gap_rows = GAP_ROWS_DROPPED };
	struct selection *selection = selection_new(trace, NULL, &rule);
	struct position position;

	check(merge_first(trace, selection, POSITION_START, FORWARD, NO_DEADLINE, &position) == MERGE_ROW, "no %s",
	      source);
	selection_free(selection);
	filter_free(filter);
	return position;
}

static struct told tell(struct trace *trace, const char *filter)
{
	static const char *const kinds[] = { "delay", "latency", "timer",  "blocking", "user", "nmi",
					     "irq",   "softirq", "thread", "hardware", "rest" };
	struct position position = first_match(trace, filter);
	SCOPED(event_links) links = { 0 };
	SCOPED(property_list) properties = { 0 };
	struct told told = { 0 };

	assert_true(noise_sample_at(trace, &position, &told.sample));
	vec_each(part, told.sample.parts)
		text_printf(&told.parts, "%s %s %" PRId64 "; ", kinds[part->kind], cause_name(part->cause), part->time);
	noise_describe(&told.sample, &links, &properties);
	property_list_print(&properties, &told.rows);
	noise_say_main_part(&told.sample, &told.clause);
	text_terminated(&told.parts);
	text_terminated(&told.rows);
	text_terminated(&told.clause);
	return told;
}

static struct opened open_text(const char *text)
{
	struct opened opened = opened_from_bytes(slice_of(text), NULL);

	check(opened.trace, "%s", opened.refusal.text);
	return opened;
}

static void check_split(const char *text, const char *filter, const char *parts, unsigned lacks)
{
	SCOPED(opened) opened = open_text(text);
	SCOPED(told) told = tell(opened.trace, filter);

	assert_string_equal(told.parts.at, parts);
	assert_int_equal(told.sample.lacks, lacks);
	assert_int_equal(!!strstr(told.rows.at, "Note"), !!lacks);
}

struct visits {
	size_t count, incomplete;
	int64_t latency;
};

static void count_visit(void *context, const struct noise_sample *sample)
{
	struct visits *visits = context;
	int64_t sum = 0;

	vec_each(part, sample->parts) {
		assert_true(part->time > 0);
		sum += part->time;
	}
	assert_int_equal(sum, sample->latency);
	assert_int_equal(sample->end - sample->begin, sample->latency);
	visits->count++;
	visits->incomplete += !!sample->lacks;
	visits->latency += sample->latency;
}

static struct visits visit(struct trace *trace, int64_t from, int64_t to, int64_t least)
{
	struct visits visits = { 0 };

	assert_true(noise_samples_visit(trace, from, to, least, count_visit, &visits, NULL));
	return visits;
}

TEST(timerlat_on_the_local_clock_is_split_as_rtla_does)
{
	struct trace *trace = must_open("tests/data/timerlat.dat");
	struct told told = tell(trace, "seqnum == 23 && context == 0");
	struct position noise = first_match(trace, "irq_noise");

	/* The timer was due at 70.488154373 less 56143 ns, and its handler began at 70.488148614. */
	assert_string_equal(told.parts.at, "delay late-timer 50384; timer interrupts 50156; blocking wakeup 33340; "
					   "rest unknown 19169; ");
	assert_int_equal(told.sample.kind, NOISE_TIMERLAT_THREAD);
	assert_int_equal(told.sample.task, 226);
	assert_int_equal(told.sample.end, 70488247613);
	assert_true(position_equal(&told.sample.parts.at[1].evidence, &noise));
	assert_string_equal(told.clause.at, "the timer's interrupt came 50.384 us late on CPU 0, which was idle");
	told_free(&told);

	told = tell(trace, "seqnum == 25 && context == 1");
	check_contains(told.rows.at, "84.158 us  60.2%  IRQ handler delay, leaving idle\n");
	check_contains(told.rows.at, "up to 14.652 us of that behind the interrupt call_function_single\n");
	told_free(&told);

	/* The IRQ's flags show that the worker was told to give way. */
	told = tell(trace, "timer_latency == 275700");
	check_contains(told.parts.at, "blocking not-preempted 54762; ");
	told_free(&told);
	assert_false(noise_sample_at(trace, &noise, &told.sample));
	trace_close(trace);
}

TEST(timerlat_on_another_clock_names_the_blocking_thread)
{
	struct trace *trace = must_open("tests/data/noise/timerlat-blocked.dat");
	struct told told = tell(trace, "seqnum == 104 && context == 0");

	/* The handler began at 107.888374273 on the local clock, and took the sample at 107.888401994. */
	assert_string_equal(told.parts.at, "blocking cpu-busy 147447085; irq interrupts 997029; "
					   "timer interrupts 217126; delay late-timer 126219; rest unknown 31064; ");
	assert_int_equal(told.sample.begin, 107864521817);
	assert_int_equal(told.sample.parts.at[0].task, 448);
	check_contains(told.rows.at, "The timerlat sample of 148.819 ms on CPU 1, split as rtla does\n");
	check_contains(told.rows.at, "997.029 us   0.7%  IRQ interference: local_timer, 37 times\n");
	assert_string_equal(told.clause.at, "noise-448 held CPU 1 for 147.447 ms");
	told_free(&told);
	trace_close(trace);
}

TEST(osnoise_samples_and_their_period_are_split)
{
	struct trace *trace = must_open("tests/data/noise/osnoise.dat");
	struct told told = tell(trace, "sample_threshold: interference == 42");

	assert_string_equal(told.parts.at, "thread cpu-busy 149785725; irq interrupts 1520628; thread cpu-busy 261600; "
					   "rest unknown 81441; thread cpu-busy 22001; ");
	assert_int_equal(told.sample.lacks, 0);
	assert_int_equal(told.sample.task, 458);
	assert_string_equal(told.clause.at, "noise-461 held CPU 1 for 149.786 ms");
	told_free(&told);

	told = tell(trace, "sample_threshold: interference == 0");
	assert_string_equal(told.parts.at, "hardware unknown 129042; ");
	told_free(&told);

	told = tell(trace, "max_sample > 0");
	assert_int_equal(told.sample.kind, NOISE_OSNOISE_PERIOD);
	assert_int_equal(told.sample.latency, 156308267);
	assert_int_equal(told.sample.lacks, 0);
	check_contains(told.parts.at, "thread cpu-busy 149785725; ");
	check_contains(told.parts.at, "hardware unknown 129042; ");
	told_free(&told);
	assert_int_equal(visit(trace, INT64_MIN, INT64_MAX, 0).latency, 156308267);
	trace_close(trace);
}

static bool refuse(void *context __attribute__((unused)), double done __attribute__((unused)))
{
	return false;
}

TEST(a_visit_keeps_to_its_range_and_least_latency)
{
	struct trace *trace = must_open("tests/data/timerlat.dat");
	struct visits all = visit(trace, INT64_MIN, INT64_MAX, 0);

	assert_int_equal(all.count, 678);
	assert_int_equal(all.incomplete, 0);
	assert_int_equal(visit(trace, INT64_MIN, INT64_MAX, 324640).count, 4);
	assert_int_equal(visit(trace, 70499851246, 70514902246, 300000).latency, 324640 + 376010);
	assert_false(
		noise_samples_visit(trace, 0, INT64_MAX, 0, count_visit, &all, &(struct progress){ .report = refuse }));
	trace_close(trace);

	trace = must_open("tests/data/cyclictest.dat");
	assert_int_equal(visit(trace, INT64_MIN, INT64_MAX, 0).count, 0);
	trace_close(trace);
}

/* One period, as the kernel prints it, with every kind of interference. The starts are on another clock. */
#define IRQ_SAMPLE "hog-7 [001] d.h1. 5.000020: #9     context    irq timer_latency     20000 ns\n"
#define TIMER_IRQ "hog-7 [001] dNh1. 5.000028: irq_noise: local_timer:236 start 8.000018000 duration 10000 ns\n"
#define INTERFERENCE                                                                              \
	"hog-7 [001] dNZ1. 5.000033: nmi_noise: start 8.000030000 duration 3000 ns\n"             \
	"cat-8 [000] d.h1. 5.000034: irq_noise: other_cpu:30 start 8.000030000 duration 900 ns\n" \
	"hog-7 [001] .Ns1. 5.000045: softirq_noise:   NET_RX:3 start 8.000040000 duration 5000 ns\n"
#define THREADS                                                                                      \
	"hog-7 [001] d..3. 5.000076: thread_noise:  a:b hog:7 start 8.000020000 duration 40000 ns\n" \
	"top-6 [001] d..3. 5.000092: thread_noise:      top:6 start 8.000076000 duration 16000 ns\n"
#define THREAD_SAMPLE "tl-5 [001] ..... 5.000100: #9     context thread timer_latency    100000 ns\n"
#define PERIOD IRQ_SAMPLE TIMER_IRQ INTERFERENCE THREADS THREAD_SAMPLE
#define PERIOD_PARTS                                                                                            \
	"blocking not-preempted 40000; delay late-timer 18000; thread cpu-busy 16000; timer interrupts 10000; " \
	"rest unknown 8000; softirq interrupts 5000; nmi interrupts 3000; "
#define OF_THREAD "timer_latency == 100000"

TEST(a_text_is_split_too)
{
	SCOPED(opened) opened = open_text(PERIOD);
	SCOPED(told) told = tell(opened.trace, OF_THREAD);

	assert_string_equal(told.parts.at, PERIOD_PARTS);
	check_contains(told.rows.at, "softirq interference: NET_RX\n");
	assert_string_equal(told.clause.at, "a:b hog-7 held CPU 1 for 40.000 us");
}

TEST(a_user_sample_adds_the_time_in_user_space)
{
	check_split(PERIOD "tl-5 [001] d.h1. 5.000150: irq_noise: eth0:24 start 8.000149000 duration 1000 ns\n"
			   "tl-5 [001] ..... 5.000300: #9     context user-ret timer_latency    300000 ns\n",
		    "timer_latency == 300000", "user running 199000; " PERIOD_PARTS "irq interrupts 1000; ", 0);
}

TEST(missing_events_are_told_and_make_no_part)
{
	check_split(IRQ_SAMPLE THREAD_SAMPLE, OF_THREAD, "rest unknown 80000; latency late-timer 20000; ",
		    NOISE_LACKS_IRQ_NOISE | NOISE_LACKS_THREAD_NOISE);
	check_split(IRQ_SAMPLE TIMER_IRQ THREAD_SAMPLE, OF_THREAD,
		    "rest unknown 72000; delay late-timer 18000; timer interrupts 10000; ", NOISE_LACKS_THREAD_NOISE);
	check_split(THREADS THREAD_SAMPLE, OF_THREAD, "rest unknown 100000; ", NOISE_LACKS_IRQ_SAMPLE);
	check_split(IRQ_SAMPLE TIMER_IRQ, "timerlat", "latency late-timer 20000; ", NOISE_LACKS_THREAD_SAMPLE);
	check_split("tl-5 [001] ..... 100: #9     context thread timer_latency    100000 ns\n", OF_THREAD,
		    "rest unknown 100000; ", NOISE_LACKS_CLOCK);
}

TEST(another_interrupt_is_not_taken_for_the_timers)
{
#define DISK_IRQ "hog-7 [001] dNh1. 5.000052: irq_noise: disk:11 start 8.000050000 duration 2000 ns\n"
	check_split(IRQ_SAMPLE DISK_IRQ THREADS THREAD_SAMPLE, OF_THREAD,
		    "blocking cpu-busy 40000; rest unknown 22000; latency late-timer 20000; thread cpu-busy 16000; "
		    "irq interrupts 2000; ",
		    NOISE_LACKS_IRQ_NOISE);
	check_split(IRQ_SAMPLE "CPU:1 [LOST 4 EVENTS]\n" DISK_IRQ THREAD_SAMPLE, OF_THREAD,
		    "rest unknown 78000; latency late-timer 20000; irq interrupts 2000; ",
		    NOISE_LACKS_LOST_EVENTS | NOISE_LACKS_IRQ_NOISE | NOISE_LACKS_THREAD_NOISE);
}

TEST(events_that_exceed_the_sample_are_not_believed)
{
	check_split(
		IRQ_SAMPLE TIMER_IRQ
		"hog-7 [001] d..3. 5.000076: thread_noise: hog:7 start 8.000020000 duration 900000 ns\n" THREAD_SAMPLE,
		OF_THREAD, "rest unknown 100000; ", NOISE_LACKS_AGREEMENT);
}

TEST(each_event_counts_once_whichever_buffers_have_it)
{
/* A text tells a buffer from a task's name by the padding. */
#define IN(buffer, line) buffer ":                " line
#define REPORTED_IRQ "hog-7 [001] d.h1. 5.000020: timerlat: seq:9\tcontext:0\ttimer_latency:20000\n"
#define REPORTED_THREAD "tl-5 [001] ..... 5.000100: timerlat: seq:9\tcontext:1\ttimer_latency:100000\n"
	SCOPED(opened) opened = open_text(IN("a", REPORTED_IRQ) IN("b", REPORTED_IRQ) IN("b", TIMER_IRQ)
						  IN("c", TIMER_IRQ) IN("a", REPORTED_THREAD) IN("b", REPORTED_THREAD));
	SCOPED(told) told = tell(opened.trace, OF_THREAD);

	assert_string_equal(trace_block(opened.trace, &told.sample.position)->stream->buffer->name, "a");
	assert_string_equal(told.parts.at, "rest unknown 72000; delay late-timer 18000; timer interrupts 10000; ");
	assert_int_equal(visit(opened.trace, INT64_MIN, INT64_MAX, 0).count, 1);
}

/* A task preempts the tracer between the end of a step and its row, so that task belongs to the next step. */
#define HELD_UP_STEPS                                                                                       \
	"os-5 [001] d.h1. 5.000008: irq_noise: eth0:24 start 8.000001000 duration 7000 ns\n"                \
	"hog-7 [001] d..3. 5.050011: thread_noise: hog:7 start 8.000011000 duration 50000000 ns\n"          \
	"os-5 [001] ..... 5.050012: sample_threshold: start 8.000000000 duration 10000 ns interference 1\n" \
	"os-5 [001] ..... 5.050014: sample_threshold: start 8.000010000 duration 50003000 ns interference 2\n"
#define SUMMARY "os-5 [001] ..... 5.900000: osnoise: noise:50013 max_sample:50003 hw:0 nmi:0 irq:2 softirq:0 thread:1\n"

TEST(osnoise_interference_goes_to_the_step_that_it_began_in)
{
	SCOPED(opened) opened = open_text(HELD_UP_STEPS);
	SCOPED(told) told = tell(opened.trace, "interference == 1");

	assert_string_equal(told.parts.at, "irq interrupts 7000; rest unknown 3000; ");
	assert_int_equal(told.sample.begin, 5000000000);
	check_split(HELD_UP_STEPS, "interference == 2", "thread cpu-busy 50000000; rest unknown 3000; ",
		    NOISE_LACKS_INTERFERENCE);
	check_split(HELD_UP_STEPS SUMMARY, "max_sample > 0",
		    "thread cpu-busy 50000000; irq interrupts 7000; rest unknown 6000; ", NOISE_LACKS_INTERFERENCE);
	check_split(SUMMARY, "max_sample > 0", "rest unknown 50013000; ", NOISE_LACKS_THRESHOLDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timerlat_on_the_local_clock_is_split_as_rtla_does),
		cmocka_unit_test(timerlat_on_another_clock_names_the_blocking_thread),
		cmocka_unit_test(osnoise_samples_and_their_period_are_split),
		cmocka_unit_test(a_visit_keeps_to_its_range_and_least_latency),
		cmocka_unit_test(a_text_is_split_too),
		cmocka_unit_test(a_user_sample_adds_the_time_in_user_space),
		cmocka_unit_test(missing_events_are_told_and_make_no_part),
		cmocka_unit_test(another_interrupt_is_not_taken_for_the_timers),
		cmocka_unit_test(events_that_exceed_the_sample_are_not_believed),
		cmocka_unit_test(each_event_counts_once_whichever_buffers_have_it),
		cmocka_unit_test(osnoise_interference_goes_to_the_step_that_it_began_in),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
