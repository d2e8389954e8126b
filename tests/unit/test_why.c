/* Explanations that skip from checkpoint to checkpoint, against those that replay every state event. */
#include "model/state/history_maker.h"
#include "report/why.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"

enum { MOMENTS = 5, MOST_TASKS = 12 };

static void explain(const struct state_history *history, int32_t task, int64_t time, struct text *out)
{
	struct position position = position_at_time(time);
	struct inquiry inquiry = { .history = history };
	SCOPED(explanation) explanation = explanation_of_wait(
		&inquiry, why_at(&inquiry, history->event_map->trace->recording->sources.at[0], task, &position));
	struct explanation_output output = { .format = FORMAT_TEXT, .text = *out };

	explanation_write(&output, &explanation);
	*out = output.text;
}

TEST(checkpoints_change_no_answer)
{
	SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ 0 }, "tests/data/lost-midstream.dat");
	SCOPED(text) skipped = { 0 };
	SCOPED(text) replayed = { 0 };

	trace_wait_indexed(opened.trace);
	struct state_history *dense = state_history_make(opened.trace, 1, NULL);
	struct state_history *bare = state_history_make(opened.trace, UINT32_MAX, NULL);

	assert_true(dense->checkpoints.count > 3 && bare->checkpoints.count == 1);
	for (size_t i = 0; i < MIN(bare->task_stats.count, MOST_TASKS); i++) {
		for (int64_t moment = 1; moment < MOMENTS; moment++) {
			int64_t time = bare->first_time + (bare->last_time - bare->first_time) * moment / MOMENTS;

			explain(dense, bare->task_stats.at[i].id, time, &skipped);
			explain(bare, bare->task_stats.at[i].id, time, &replayed);
		}
	}
	assert_string_equal(text_terminated(&skipped), text_terminated(&replayed));
	check_contains(skipped.at, "slept");
	state_history_free(dense);
	state_history_free(bare);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(checkpoints_change_no_answer) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
