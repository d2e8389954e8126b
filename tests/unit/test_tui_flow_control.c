/* When a frame may go out, on links that are long, narrow or silent. Times here are in milliseconds. */
#include "base/clock.h"
#include "tests/support/check.h"
#include "tui/term/flow_control.h"

static bool frame(struct flow_control *flow_control, int at)
{
	return flow_control_note_frame(flow_control, at * MILLISECOND);
}

static bool answer(struct flow_control *flow_control, int at)
{
	return flow_control_note_answer(flow_control, at * MILLISECOND);
}

static bool is_behind(const struct flow_control *flow_control, int at)
{
	return flow_control_is_behind(flow_control, at * MILLISECOND);
}

static struct flow_control with_round_trip(int milliseconds)
{
	struct flow_control flow_control = { 0 };

	assert_true(frame(&flow_control, 0));
	assert_false(answer(&flow_control, milliseconds));
	return flow_control;
}

TEST(a_long_link_carries_many_frames_at_once)
{
	struct flow_control flow_control = with_round_trip(300);

	assert_true(frame(&flow_control, 1000));
	for (int at = 1030; at < 1300; at += 30) {
		assert_false(is_behind(&flow_control, at));
		assert_false(frame(&flow_control, at));
	}
	assert_true(answer(&flow_control, 1300));
	assert_false(is_behind(&flow_control, 1330));
	assert_true(is_behind(&flow_control, 1700));
}

TEST(a_narrow_link_carries_one_until_it_has_long_been_prompt)
{
	struct flow_control flow_control = with_round_trip(100);
	int at = 1000;

	frame(&flow_control, at);
	answer(&flow_control, at += 2000);
	for (int i = 0; i < 64; i++) {
		frame(&flow_control, at);
		assert_true(is_behind(&flow_control, at + 1));
		answer(&flow_control, at += 100);
		assert_false(is_behind(&flow_control, at));
	}
	frame(&flow_control, at);
	assert_false(is_behind(&flow_control, at + 1));
}

TEST(a_lost_answer_is_given_up_and_the_next_is_awaited_longer)
{
	struct flow_control flow_control = with_round_trip(1);

	frame(&flow_control, 1000);
	assert_true(is_behind(&flow_control, 5900));
	assert_false(is_behind(&flow_control, 6000));
	assert_true(frame(&flow_control, 6000));
	assert_true(is_behind(&flow_control, 15900));
}

TEST(a_silent_terminal_is_never_behind_and_is_asked_again)
{
	struct flow_control flow_control = { 0 };

	assert_true(frame(&flow_control, 0));
	assert_false(is_behind(&flow_control, 400));
	assert_false(frame(&flow_control, 400));
	assert_true(frame(&flow_control, 600));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_link_carries_many_frames_at_once),
		cmocka_unit_test(a_narrow_link_carries_one_until_it_has_long_been_prompt),
		cmocka_unit_test(a_lost_answer_is_given_up_and_the_next_is_awaited_longer),
		cmocka_unit_test(a_silent_terminal_is_never_behind_and_is_asked_again),
	};

	return cmocka_run_group_tests_name("flow control", tests, NULL, NULL);
}
