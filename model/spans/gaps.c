#include "model/spans/gaps.h"

void gaps_free(struct gaps *gaps)
{
	vec_free(gaps->stretches);
}

void gaps_add(struct gaps *gaps, uint16_t source, int64_t from, int64_t to)
{
	gaps->earliest_news = gaps->has_news ? MIN(gaps->earliest_news, from) : from;
	gaps->has_news = true;
	/* Nearly every switch of a filtered recording makes one, and most of them overlap. */
	for (; gaps->stretches.count; gaps->stretches.count--) {
		const struct stretch *last = vec_last(gaps->stretches);

		if (last->source != source || last->to < from || last->from > to)
			break;
		from = MIN(from, last->from);
		to = MAX(to, last->to);
	}
	vec_push(gaps->stretches, (struct stretch){ source, from, to });
}

static int64_t time_of_event_before(struct trace *trace, struct position position, uint16_t cpu)
{
	for (;;) {
		if (!trace_step_in_stream(trace, &position, BACKWARD))
			return INT64_MIN;
		const struct key *key = trace_key(trace, &position);

		if (!type_number_is_mark(key->type) && (cpu == CPU_UNKNOWN || key->cpu == cpu))
			break;
	}
	SCOPED(held_row) held = trace_row(trace, &position);

	return held.row.position.time;
}

void gaps_add_mark(struct gaps *gaps, struct trace *trace, const struct position *mark, uint16_t cpu)
{
	gaps_add(gaps, (uint16_t)trace_block(trace, mark)->stream->source->number,
		 time_of_event_before(trace, *mark, cpu), trace_ends_stream(trace, *mark) ? INT64_MAX : mark->time);
}

static int by_start(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return a->source != b->source ? a->source - b->source : (a->from > b->from) - (a->from < b->from);
}

int64_t gaps_settle(struct gaps *gaps)
{
	if (!gaps->has_news)
		return INT64_MAX;
	SCOPED(gaps) unsorted = *gaps;

	*gaps = (struct gaps){ 0 };
	if (unsorted.stretches.at)
		qsort(unsorted.stretches.at, unsorted.stretches.count, sizeof(struct stretch), by_start);
	vec_each(stretch, unsorted.stretches)
		gaps_add(gaps, stretch->source, stretch->from, stretch->to);
	gaps->has_news = false;
	return unsorted.earliest_news;
}

bool gaps_cross(const struct gaps *gaps, uint16_t source, int64_t from, int64_t to)
{
	const struct stretch *stretches = gaps->stretches.at;
	size_t low =
		vec_count_leading(one, gaps->stretches, one->source != source ? one->source < source : one->to <= from);

	return low < gaps->stretches.count && stretches[low].source == source && stretches[low].from < to;
}
