/* When a frame may go out, on links that are long, narrow or silent. Times here are in milliseconds. */
#include "base/clock.h"
#include "tests/support/check.h"
#include "tui/term/flow_control.h"

static bool frame(struct receipts *receipts, int at)
{
	return receipts_note_frame(receipts, at * MILLISECOND);
}

static bool answer(struct receipts *receipts, int at)
{
	return receipts_note_answer(receipts, at * MILLISECOND);
}

static bool is_behind(const struct receipts *receipts, int at)
{
	return receipts_are_behind(receipts, at * MILLISECOND);
}

static struct receipts with_round_trip(int milliseconds)
{
	struct receipts receipts = { 0 };

	assert_true(frame(&receipts, 0));
	assert_false(answer(&receipts, milliseconds));
	return receipts;
}

TEST(a_long_link_carries_many_frames_at_once)
{
	struct receipts receipts = with_round_trip(300);

	assert_true(frame(&receipts, 1000));
	for (int at = 1030; at < 1300; at += 30) {
		assert_false(is_behind(&receipts, at));
		assert_false(frame(&receipts, at));
	}
	assert_true(answer(&receipts, 1300));
	assert_false(is_behind(&receipts, 1330));
	assert_true(is_behind(&receipts, 1700));
}

TEST(a_narrow_link_carries_one_until_it_has_long_been_prompt)
{
	struct receipts receipts = with_round_trip(100);
	int at = 1000;

	frame(&receipts, at);
	answer(&receipts, at += 2000);
	for (int i = 0; i < 64; i++) {
		frame(&receipts, at);
		assert_true(is_behind(&receipts, at + 1));
		answer(&receipts, at += 100);
		assert_false(is_behind(&receipts, at));
	}
	frame(&receipts, at);
	assert_false(is_behind(&receipts, at + 1));
}

TEST(a_lost_answer_is_given_up_and_the_next_is_awaited_longer)
{
	struct receipts receipts = with_round_trip(1);

	frame(&receipts, 1000);
	assert_true(is_behind(&receipts, 5900));
	assert_false(is_behind(&receipts, 6000));
	assert_true(frame(&receipts, 6000));
	assert_true(is_behind(&receipts, 15900));
}

TEST(a_silent_terminal_is_never_behind_and_is_asked_again)
{
	struct receipts receipts = { 0 };

	assert_true(frame(&receipts, 0));
	assert_false(is_behind(&receipts, 400));
	assert_false(frame(&receipts, 400));
	assert_true(frame(&receipts, 600));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_link_carries_many_frames_at_once),
		cmocka_unit_test(a_narrow_link_carries_one_until_it_has_long_been_prompt),
		cmocka_unit_test(a_lost_answer_is_given_up_and_the_next_is_awaited_longer),
		cmocka_unit_test(a_silent_terminal_is_never_behind_and_is_asked_again),
	};

	return cmocka_run_group_tests_name("receipt", tests, NULL, NULL);
}
