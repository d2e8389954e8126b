/* Lines that share a skeleton must be read alike, as only the first of them is taken apart. */
#include "loader/message/skeleton.h"
#include "loader/text/parsed_event.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

static uint32_t number_of(struct skeletons *skeletons, uint64_t seed, const char *string)
{
	SCOPED(text) text = { 0 };

	text_string(&text, string);
	return skeletons_add(skeletons, seed, text_slice(&text));
}

TEST(only_digits_that_change_no_spelling_may_differ)
{
	static const struct {
		const char *first, *second;
		bool are_alike;
	} cases[] = {
		{ "a=12 b=0x1f c 0", "a=99 b=0xe3 c 7", true },
		{ "at=ffff888100001230", "at=ffff9abc000045e0", true },
		{ "a=12", "a=02", false },
		{ "a=12", "a=1f", false },
		{ "a=12", "b=12", false },
		{ "info1 5", "info2 5", false },
		{ "f.part.0 <-g", "f.part.1 <-g", false },
		{ "a=0x7fffffffffffffff", "a=0x8fffffffffffffff", false },
		{ "a=9223372036854775807", "a=9223372036854775808", false },
		{ "a=0x7fffffff (1)", "a=0xffffffff (1)", false },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(skeletons) skeletons = { 0 };

		assert_int_equal(number_of(&skeletons, 1, cases[i].first), 0);
		check(number_of(&skeletons, 1, cases[i].second) == !cases[i].are_alike, "%s", cases[i].second);
	}
}

TEST(events_with_no_text_differ_by_their_seeds)
{
	SCOPED(skeletons) skeletons = { 0 };

	for (uint32_t seed = 0; seed < 100; seed++)
		assert_int_equal(number_of(&skeletons, seed, ""), seed);
}

static uint64_t how_it_is_read(struct parsed_event *parsed)
{
	parsed_event_read_values(parsed);
	uint64_t hash = hash_mixed(parsed->shape_key, parsed->phrase_count);

	for (unsigned i = 0; i < parsed->value_count; i++)
		hash = hash_mixed(hash, (uint64_t)parsed->values[i].unit << 8 | parsed->values[i].traits);
	return hash;
}

TEST(lines_with_one_skeleton_have_the_same_keys_and_spellings)
{
	static const char *const starts[] = { "e: a=", "e: pid=", "sys_exit: NR ",
					      "sys_read(fd: ", "sys_enter_read: fd: " };
	static const char *const parts[] = { " b=", " ",  "0x", "-", "ms", " [us]", ", n: ",
					     " = ", " (", ")",	".", "_",  "x" };
	static struct parsed_event parsed;
	SCOPED(skeletons) skeletons = { 0 };
	SCOPED(text) body = { 0 };
	VEC(uint64_t) readings = { 0 };
	struct random random = { .state = 1 };
	uint64_t repeats = 0;

	for (int line = 0; line < 200000; line++) {
		body.len = 0;
		text_string(&body, RANDOM_OF(&random, starts));
		for (uint64_t count = 1 + random_below(&random, 5); count; count--) {
			if (random_below(&random, 3))
				text_char(&body, "0123789af"[random_below(&random, 9)]);
			else
				text_string(&body, RANDOM_OF(&random, parts));
		}
		parsed_event_begin(&parsed, text_slice(&body));
		uint32_t number = skeletons_add(&skeletons, parsed.event_key, parsed.text);

		repeats += number < readings.count;
		if (number == readings.count)
			vec_push(readings, how_it_is_read(&parsed));
		else if (number != IDMAP_ABSENT)
			check(readings.at[number] == how_it_is_read(&parsed), "%s", text_terminated(&body));
	}
	assert_true(repeats > 50000);
	vec_free(readings);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_digits_that_change_no_spelling_may_differ),
		cmocka_unit_test(events_with_no_text_differ_by_their_seeds),
		cmocka_unit_test(lines_with_one_skeleton_have_the_same_keys_and_spellings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
