#include "model/pass/survey.h"

#include "base/clock.h"

static void visit_next(struct survey *survey)
{
	struct stream *stream = recording_stream(survey->trace->recording, survey->stream);

	if (survey->block == stream->block_count) {
		survey->stream++;
		survey->block = 0;
		return;
	}
	struct block *block = stream_block(stream, survey->block++);
	const struct row_bitmap *selected = selection_bitmap(survey->selection, block);

	survey->blocks_visited++;
	if (selected != &row_bitmap_none && block_summary(block)->event_count)
		survey->visit(survey->context, block, selected);
}

/* One thread at a time can work here. The rest must go free, so each step asks for the next instead of staying queued.
 */
static bool survey_step(void *context)
{
	struct survey *survey = context;
	uint32_t stream_count = survey->trace->recording->stream_count;
	int64_t deadline = clock_now() + MILLISECOND;

	if (survey->is_stopping || atomic_exchange(&survey->is_in_step, true))
		return false;
	while (survey->stream < stream_count && clock_now() < deadline)
		visit_next(survey);
	if (survey->stream == stream_count && !survey->is_done) {
		if (survey->finish)
			survey->finish(survey->context);
		survey->is_done = true;
	}
	survey->is_in_step = false;
	if (!survey->is_done)
		pool_submit(survey->trace->pool, &survey->job);
	return false;
}

bool survey_poll(struct survey *survey)
{
	if (!survey->is_started && selection_count(survey->trace, survey->selection).is_final) {
		survey->is_started = true;
		survey->job = (struct job){ .step = survey_step,
					    .context = survey,
					    .urgency = survey->is_awaited ? URGENCY_AWAITED : URGENCY_IDLE };
		pool_submit(survey->trace->pool, &survey->job);
	}
	return survey->is_done;
}

double survey_progress(const struct survey *survey)
{
	return survey->blocks_visited / (survey->trace->recording->block_count + 1.0);
}

void survey_stop(struct survey *survey)
{
	survey->is_stopping = true;
	/* The step that the first call waits for may submit one more. */
	pool_cancel(survey->trace->pool, &survey->job);
	pool_cancel(survey->trace->pool, &survey->job);
}
