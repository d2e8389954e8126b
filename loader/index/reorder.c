#include "loader/index/reorder.h"

struct stream_end {
	struct stream *stream;
	int64_t latest;
};

static void merge_runs(const struct timed_item *from, size_t start, size_t middle, size_t end, struct timed_item *to)
{
	size_t left = start, right = middle;

	for (to += start; left < middle && right < end; to++) {
		bool takes_right = from[right].moment < from[left].moment;

		*to = from[takes_right ? right : left];
		right += takes_right;
		left += !takes_right;
	}
	memcpy(to, from + left, (middle - left) * sizeof(*to));
	memcpy(to + (middle - left), from + right, (end - right) * sizeof(*to));
}

const struct timed_item *sorter_sort(struct sorter *sorter)
{
	size_t count = sorter->items.count;

	vec_reserve(sorter->spare, count);
	struct timed_item *from = sorter->items.at, *to = sorter->spare.at;

	sorter->run_ends.count = 0;
	for (size_t i = 1; i <= count; i++)
		if (i == count || from[i].moment < from[i - 1].moment)
			vec_push(sorter->run_ends, (uint32_t)i);
	/* Each round merges neighbouring runs in pairs, from one array into the other. */
	for (uint32_t *ends = sorter->run_ends.at; sorter->run_ends.count > 1;
	     sorter->run_ends.count = (sorter->run_ends.count + 1) / 2) {
		for (size_t run = 0, start = 0; run < sorter->run_ends.count; run += 2) {
			uint32_t end = ends[MIN(run + 1, sorter->run_ends.count - 1)];

			merge_runs(from, start, ends[run], end, to);
			start = ends[run / 2] = end;
		}
		struct timed_item *sorted = to;

		to = from;
		from = sorted;
	}
	return from;
}

void sorter_free(struct sorter *sorter)
{
	vec_free(sorter->items);
	vec_free(sorter->spare);
	vec_free(sorter->run_ends);
}

/* Of the streams that end before the block begins, this picks the one that ends latest, to keep their number low. */
struct stream *stream_set_choose(struct stream_set *stream_set, const struct stream *like, int64_t earliest,
				 int64_t latest, struct error *err)
{
	struct stream_end *best = NULL;

	vec_each(stream_end, stream_set->all)
		if (stream_end->latest <= earliest && (!best || stream_end->latest > best->latest) &&
		    stream_end->stream->buffer == like->buffer &&
		    stream_end->stream->is_side_band == like->is_side_band)
			best = stream_end;
	if (best) {
		best->latest = latest;
		return best->stream;
	}
	struct stream *stream = source_add_stream(like->buffer->source, like);

	if (stream)
		vec_push(stream_set->all, (struct stream_end){ stream, latest });
	else
		error_set(err, like->offset, "the events are too far out of order: they need over %d streams",
			  MAX_STREAMS);
	return stream;
}

void stream_set_free(struct stream_set *stream_set)
{
	vec_free(stream_set->all);
}
