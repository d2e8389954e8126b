/* The parts of base/ that have logic of their own. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/containers/heap.h"
#include "base/containers/idmap.h"
#include "base/containers/slots.h"
#include "base/io/cursor.h"
#include "base/text/escape.h"
#include "base/text/nearest.h"
#include "base/text/number.h"
#include "base/text/pattern.h"
#include "base/threads/background_task.h"
#include "base/threads/ordered_queue.h"
#include "base/threads/pool.h"
#include "tests/support/check.h"
#include "tests/support/layout.h"
#include "tests/support/random.h"

TEST(numbers_print_as_with_printf)
{
	struct random random = { 1 };
	SCOPED(text) ours = { 0 };
	char expected[128];

	for (int i = 0; i < 100000; i++) {
		uint64_t value = (random_next(&random) >> random_below(&random, 64)) - (uint64_t)(i % 2);
		unsigned digits = 1 + random_below(&random, 16);

		snprintf(expected, sizeof(expected), "%0*" PRIu64 "%" PRId64 "%0*" PRIx64, digits, value,
			 (int64_t)value, digits, value);
		ours.len = 0;
		text_padded_decimal(&ours, value, digits);
		text_signed(&ours, (int64_t)value);
		text_hex(&ours, value, digits);
		assert_string_equal(text_terminated(&ours), expected);
	}
}

TEST(numbers_for_people)
{
	assert_string_equal(grouped(999).text, "999");
	assert_string_equal(grouped(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(byte_size(999).text, "999 B");
	assert_string_equal(byte_size(999999).text, "1.0 MB");
	assert_string_equal(byte_size(UINT64_MAX).text, "18.4 EB");
}

TEST(a_number_that_overflows_is_not_read)
{
	struct slice text = slice_of("18446744073709551616");
	uint64_t value;

	assert_false(slice_eat_number(&text, 10, &value));
	assert_int_equal(text.len, 20);
	text = slice_of("0xFFffffffffffffffg");
	assert_true(slice_eat_number(&text, 0, &value));
	assert_true(value == UINT64_MAX && slice_is(text, "g"));
}

/* At every place in a run of plain text, as the fast path takes sixteen bytes at a time. */
static void escapes_to(void (*escape)(struct text *, struct slice), struct slice bytes, const char *expected)
{
	const char *quote = escape == escape_as_json ? "\"" : "";

	for (int before = 0; before < 40; before++) {
		SCOPED(text) input = { 0 };
		SCOPED(text) output = { 0 };
		char whole[128];

		text_repeat(&input, ' ', before);
		text_add(&input, bytes);
		text_repeat(&input, ' ', 39 - before);
		escape(&output, text_slice(&input));
		snprintf(whole, sizeof(whole), "%s%*s%s%*s%s", quote, before, "", expected, 39 - before, "", quote);
		assert_string_equal(text_terminated(&output), whole);
	}
}

TEST(what_could_steer_a_terminal_is_escaped)
{
	escapes_to(escape_for_display, RAW("\0\x1b\x7f\n\t\r").bytes, "\\x00\\x1b\\x7f\\n\\t\\r");
	escapes_to(escape_for_display, slice_of("é日🙂\\\""), "é日🙂\\\"");
	escapes_to(escape_for_display, slice_of("\xc2\x9b\xe2\x80\xa8"), "\\u009b\\u2028");
	/* Too long, a surrogate, cut short, and past the last character. */
	escapes_to(escape_for_display, slice_of("\xc0\x80\xed\xa0\x80\xe6\x97"), "\\xc0\\x80\\xed\\xa0\\x80\\xe6\\x97");
	escapes_to(escape_for_display, slice_of("\xf4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");
	escapes_to(escape_lines, slice_of("\n\t\r"), "\n\t\\r");
	escapes_to(escape_as_json, slice_of("\"\\\x1b\n\xffé"), "\\\"\\\\\\u001b\\n\\\\xffé");
}

TEST(a_csv_cell_is_never_a_formula)
{
	static const char *const cases[][2] = {
		{ "plain", "plain" },
		{ "=1+1", "'=1+1" },
		{ " @x", "' @x" },
		{ "a;=b", "\"a;=b\"" },
		{ "-\"a\",", "\"'-\"\"a\"\",\"" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(text) line = { 0 };

		text_printf(&line, "\",%s", cases[i][0]);
		escape_csv_cell(&line, 2);
		assert_string_equal(text_terminated(&line) + 2, cases[i][1]);
	}
}

TEST(base64_is_padded)
{
	SCOPED(text) out = { 0 };

	for (size_t len = 0; len <= 4; len++)
		escape_as_base64(&out, (struct slice){ "\xff\xfe\0a", len });
	assert_string_equal(text_terminated(&out), "/w==//4=//4A//4AYQ==");
}

static bool matches(const char *source, enum pattern_kind kind, const char *text)
{
	struct pattern *pattern = pattern_compile(slice_of(source), kind, &(struct error){ 0 });

	check(pattern, "%s is refused", source);
	bool has_match = pattern_find(pattern, slice_of(text), 0, NULL);

	pattern_free(pattern);
	return has_match;
}

/* A glob over the letters a and b, the slow way. */
static bool glob_matches(const char *glob, const char *text)
{
	if (*glob == '*')
		return glob_matches(glob + 1, text) || (*text && glob_matches(glob, text + 1));
	return *glob ? *text && (*glob == '?' || *glob == *text) && glob_matches(glob + 1, text + 1) : !*text;
}

TEST(globs_match_the_whole_text)
{
	struct random random = { 1 };

	for (int i = 0; i < 3000; i++) {
		char glob[6] = "", text[6] = "";

		for (uint32_t len = random_below(&random, sizeof(glob)); len--;)
			glob[len] = "ab**?"[random_below(&random, 5)];
		for (uint32_t len = random_below(&random, sizeof(text)); len--;)
			text[len] = "ab"[random_below(&random, 2)];
		check(matches(glob, PATTERN_GLOB, text) == glob_matches(glob, text), "%s on %s", glob, text);
	}
	assert_true(matches("a.(+[\\*", PATTERN_GLOB, "a.(+[*"));
	assert_false(matches("a.\\*", PATTERN_GLOB, "a.b"));
	assert_true(matches("[]x][!a-c]", PATTERN_GLOB, "]d"));
	assert_true(matches("[\\]", PATTERN_GLOB, "\\"));
	assert_true(matches("[[:]x[.]", PATTERN_GLOB, ":x."));
	assert_true(matches("日??", PATTERN_GLOB, "日本語"));
	assert_true(matches("???", PATTERN_GLOB, "日本語"));
}

TEST(a_regular_expression_minds_case_only_if_it_has_a_capital)
{
	assert_true(matches("ext4\\S", PATTERN_REGEX, "an EXT4-fs"));
	assert_false(matches("Ext4", PATTERN_REGEX, "an EXT4-fs"));
	assert_true(matches("é", PATTERN_REGEX, "\xff É"));
	assert_false(matches("É", PATTERN_REGEX, "é"));
	assert_false(matches("sched_w.*up", PATTERN_NAME_REGEX, "sched_wakeup_new"));
}

TEST(a_search_that_takes_too_long_says_so)
{
	struct pattern *pattern = pattern_compile(slice_of("^(a|a?)+$"), PATTERN_REGEX, &(struct error){ 0 });

	assert_true(pattern_find(pattern, slice_of("aaa"), 0, NULL));
	assert_false(pattern_gave_up(pattern));
	assert_false(pattern_find(pattern, slice_of("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"), 0, NULL));
	assert_true(pattern_gave_up(pattern));
	pattern_free(pattern);
}

static void nearest_is(const char *wanted, const char *expected)
{
	static const char *const names[] = { "sched_wakeup", "sched_switch", "next_pid", "irq" };
	struct nearest nearest = { .wanted = slice_of(wanted) };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		nearest_offer(&nearest, slice_of(names[i]));
	check(slice_is(nearest.best, expected), "%s gives %.*s", wanted, SLICE_ARGS(nearest.best));
}

TEST(the_nearest_name)
{
	nearest_is("sched_siwtch", "sched_switch");
	nearest_is("NEXT_PID", "next_pid");
	nearest_is("wakeup", "sched_wakeup");
	nearest_is("banana", "");
}

TEST(a_cursor_stays_failed_and_keeps_its_first_error)
{
	struct error err = { 0 };
	struct cursor cursor = cursor_over(RAW("\1\2ab\0\7\7").bytes, 0x100, !HOST_IS_BIG_ENDIAN, &err);

	assert_int_equal(cursor_u16(&cursor, "a number"), 0x102);
	assert_true(slice_is(cursor_string(&cursor, "a name"), "ab"));
	assert_int_equal(cursor_u32(&cursor, "the count"), 0);
	assert_int_equal(cursor_u8(&cursor, "a byte that is there"), 0);
	error_wrap(&err, "CPU %d", 3);
	assert_string_equal(err.text, "CPU 3: the count needs 4 bytes, 2 left");
	assert_int_equal(err.offset, 0x105);
}

TEST(an_idmap_numbers_keys_in_order_again_after_clearing)
{
	SCOPED(idmap) map = { 0 };

	for (uint64_t round = 0; round < 3; round++, idmap_clear(&map)) {
		assert_int_equal(idmap_find(&map, 0), IDMAP_ABSENT);
		for (uint64_t i = 0; i < 10000; i++)
			assert_int_equal(idmap_add(&map, i % 5000 << 16 * round), i % 5000);
	}
}

TEST(slots_never_move_or_overlap)
{
	SCOPED(slots) slots = {};
	uint32_t *first = slots_at(&slots, 0, sizeof(uint32_t));

	for (uint32_t i = 0; i < 10000; i++)
		*(uint32_t *)slots_at(&slots, i, sizeof(uint32_t)) += i + 1;
	for (uint32_t i = 0; i < 10000; i++)
		assert_int_equal(*(uint32_t *)slots_at(&slots, i, sizeof(uint32_t)), i + 1);
	assert_ptr_equal(slots_at(&slots, 0, sizeof(uint32_t)), first);
}

static bool is_less(const uint32_t *a, const uint32_t *b)
{
	return *a < *b;
}

DEFINE_HEAP(numbers, uint32_t, is_less)

TEST(a_heap_gives_its_items_in_order)
{
	uint32_t items[101];
	size_t count = 0;

	while (count < COUNT_OF(items)) {
		items[count] = count * 37 % COUNT_OF(items) / 2;
		numbers_rise(items, ++count);
	}
	for (uint32_t i = 0; count; i++, numbers_pop(items, &count))
		assert_int_equal(items[0], i / 2);
}

struct counter {
	_Atomic(unsigned) steps;
	unsigned limit;
};

static bool count_step(void *context)
{
	struct counter *counter = context;

	return ++counter->steps < counter->limit;
}

static void await_steps(const struct counter *counter, unsigned steps)
{
	while (counter->steps < steps)
		usleep(100);
}

TEST(an_urgent_job_overtakes_an_endless_one_which_can_be_cancelled)
{
	struct counter endless = { .limit = UINT32_MAX }, urgent = { .limit = 100 }, starved = { .limit = 1 };
	struct job jobs[] = { { .step = count_step, .context = &endless, .urgency = URGENCY_INDEX },
			      { .step = count_step, .context = &starved, .urgency = URGENCY_BACKGROUND },
			      { .step = count_step, .context = &urgent, .urgency = URGENCY_AWAITED } };
	struct pool *pool = pool_new(1, false);

	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		pool_submit(pool, &jobs[i]);
	await_steps(&urgent, urgent.limit);
	await_steps(&endless, endless.steps + 10);
	assert_int_equal(starved.steps, 0);
	pool_cancel(pool, &jobs[0]);
	unsigned steps_when_cancelled = endless.steps;

	await_steps(&starved, 1);
	pool_free(pool);
	assert_int_equal(endless.steps, steps_when_cancelled);
	assert_int_equal(urgent.steps, urgent.limit);
}

static bool keep_done(void *latest, double done)
{
	*(double *)latest = done;
	return true;
}

TEST(a_part_of_a_part_reports_its_share_of_the_whole)
{
	double done = -1;
	struct progress whole = { .report = keep_done, .context = &done };
	struct progress second_half = progress_part(&whole, 0.5, 1),
			third_quarter = progress_part(&second_half, 0, 0.5);

	assert_true(progress_report(&third_quarter, 0.5));
	assert_true(done == 0.625);
	assert_true(progress_report(NULL, 0.5));
}

/* Nothing ever signals the condition, as with a pipe that stays silent. */
static void *wait_in_vain(void *context, const struct progress *progress)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t never = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&lock);
	while (progress_wait(progress, 0.5, &never, &lock))
		continue;
	pthread_mutex_unlock(&lock);
	return context;
}

TEST(a_background_task_that_waits_can_be_stopped_and_begun_again)
{
	struct background_task task = { .run = wait_in_vain, .context = &task };

	assert_null(background_task_reset(&task));
	for (int round = 0; round < 2; round++) {
		while (task.percent != 50)
			assert_false(background_task_poll(&task));
		assert_ptr_equal(background_task_reset(&task), &task);
	}
}

static void take_one_letter(void *context, struct ordered_queue_item *item)
{
	const char **rest = item->subject;

	(void)context;
	text_char(&item->output, *(*rest)++);
	item->has_more = **rest;
}

static bool keep_output(void *text, struct ordered_queue_item *item)
{
	text_add(text, text_slice(&item->output));
	return true;
}

TEST(an_item_that_has_more_is_finished_before_the_next)
{
	const char *words[] = { "one ", "two ", "three ", "and ", "four" };
	SCOPED(text) all = { 0 };
	struct ordered_queue queue = { .pool = pool_new(3, false),
				       .context = &all,
				       .work = take_one_letter,
				       .finish = keep_output,
				       .capacity = 2 };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		assert_true(ordered_queue_put(&queue, &words[i], NULL));
	assert_true(ordered_queue_drain(&queue));
	assert_string_equal(text_terminated(&all), "one two three and four");
	ordered_queue_free(&queue);
	pool_free(queue.pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_print_as_with_printf),
		cmocka_unit_test(numbers_for_people),
		cmocka_unit_test(a_part_of_a_part_reports_its_share_of_the_whole),
		cmocka_unit_test(a_background_task_that_waits_can_be_stopped_and_begun_again),
		cmocka_unit_test(an_item_that_has_more_is_finished_before_the_next),
		cmocka_unit_test(a_number_that_overflows_is_not_read),
		cmocka_unit_test(what_could_steer_a_terminal_is_escaped),
		cmocka_unit_test(a_csv_cell_is_never_a_formula),
		cmocka_unit_test(base64_is_padded),
		cmocka_unit_test(globs_match_the_whole_text),
		cmocka_unit_test(a_regular_expression_minds_case_only_if_it_has_a_capital),
		cmocka_unit_test(a_search_that_takes_too_long_says_so),
		cmocka_unit_test(the_nearest_name),
		cmocka_unit_test(a_cursor_stays_failed_and_keeps_its_first_error),
		cmocka_unit_test(an_idmap_numbers_keys_in_order_again_after_clearing),
		cmocka_unit_test(slots_never_move_or_overlap),
		cmocka_unit_test(a_heap_gives_its_items_in_order),
		cmocka_unit_test(an_urgent_job_overtakes_an_endless_one_which_can_be_cancelled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
