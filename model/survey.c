#include "model/survey.h"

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
	const struct picks *picks = selection_picks(survey->selection, block);

	if (picks != &picks_none && block_summary(block)->event_count)
		survey->visit(survey->context, block, picks);
}

static bool survey_step(void *context)
{
	struct survey *survey = context;
	uint32_t stream_count = survey->trace->recording->stream_count;
	int64_t deadline = clock_now() + MILLISECOND;

	pthread_mutex_lock(&survey->lock);
	while (survey->stream < stream_count && clock_now() < deadline)
		visit_next(survey);
	if (survey->stream == stream_count && !survey->is_done) {
		if (survey->finish)
			survey->finish(survey->context);
		survey->is_done = true;
	}
	pthread_mutex_unlock(&survey->lock);
	return !survey->is_done;
}

bool survey_poll(struct survey *survey)
{
	if (!survey->is_started && selection_count(survey->trace, survey->selection).is_final) {
		survey->is_started = true;
		survey->job = (struct job){ survey_step, survey, URGENCY_IDLE };
		pthread_mutex_init(&survey->lock, NULL);
		pool_submit(survey->trace->pool, &survey->job);
	}
	return survey->is_done;
}

void survey_stop(struct survey *survey)
{
	if (survey->is_started)
		pool_cancel(survey->trace->pool, &survey->job);
}
