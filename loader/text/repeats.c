#include "loader/text/repeats.h"

#include "loader/text/line_reader.h"

/* An unsorted text may match this many of its own lines by chance, but no more. */
enum { LONGEST_CHANCE_RUN = 8 };

struct repeat_finder {
	struct mangling *mangling;
	struct idmap hashes; /* of the lines so far, which it numbers in the order of their first appearance */
	int64_t previous_time;
	uint64_t previous_hash;

	/* These describe the run of known lines since the last step back. It has ended if @length is 0. */
	struct offset_range run;
	uint64_t length, hash_before;
	int64_t first_time;
	bool has_two_times, reaches_its_start;
};

static void end_run(struct repeat_finder *finder)
{
	if (finder->length && finder->has_two_times &&
	    (finder->reaches_its_start || finder->length > LONGEST_CHANCE_RUN))
		vec_push(finder->mangling->repeats, finder->run);
	finder->length = 0;
}

static void take_line(struct repeat_finder *finder, uint64_t hash, int64_t time, uint64_t offset)
{
	size_t known = finder->hashes.count;

	if (idmap_add(&finder->hashes, hash) == known) {
		end_run(finder);
	} else if (finder->length) {
		finder->length++;
		finder->run.last = offset;
		finder->has_two_times |= time != finder->first_time;
		finder->reaches_its_start |= hash == finder->hash_before;
	} else if (time < finder->previous_time) {
		finder->length = 1;
		finder->run = (struct offset_range){ offset, offset };
		finder->hash_before = finder->previous_hash;
		finder->first_time = time;
		finder->has_two_times = finder->reaches_its_start = false;
	}
	finder->previous_time = time;
	finder->previous_hash = hash;
}

struct time_span {
	int64_t earliest, latest;
};

static struct time_span span_of_chunk(const struct chunk *chunk)
{
	struct time_span span = { INT64_MAX, NO_TIME };

	vec_each(text_block, chunk->blocks) {
		span.earliest = MIN(span.earliest, text_block->earliest);
		span.latest = MAX(span.latest, text_block->latest);
	}
	return span;
}

/* Returns false if the batch is in order, and later than all before it. */
static bool find_span_if_out_of_order(const struct text_trace *text_trace, struct time_span *batch)
{
	int64_t latest = NO_TIME;
	bool steps_back = false;

	*batch = (struct time_span){ INT64_MAX, NO_TIME };
	for (size_t i = 0; i < text_trace->chunks.count; i++) {
		const struct chunk *chunk = text_trace->chunks.at[i];
		struct time_span span = span_of_chunk(chunk);

		if (i >= text_trace->batch_start) {
			steps_back |= chunk->steps_back || span.earliest < latest;
			batch->earliest = MIN(batch->earliest, span.earliest);
			batch->latest = MAX(batch->latest, span.latest);
		}
		latest = MAX(latest, span.latest);
	}
	return steps_back;
}

bool repeats_find(const struct text_trace *text_trace, struct mangling *mangling, struct error *err)
{
	struct repeat_finder finder = { .mangling = mangling, .previous_time = NO_TIME };
	SCOPED(line_reader) reader = { 0 };
	SCOPED(call_memory) memory = { 0 };
	SCOPED(text) bytes = { 0 };
	struct time_span batch;

	if (text_trace->times != TIMES_NEEDED || !find_span_if_out_of_order(text_trace, &batch))
		return true;
	for (size_t i = 0; i < text_trace->chunks.count; i++) {
		const struct chunk *chunk = text_trace->chunks.at[i];
		struct time_span span = span_of_chunk(chunk);

		/* An earlier batch matters only where it has the times of this one. */
		if (span.latest < batch.earliest || span.earliest > batch.latest)
			continue;
		if (!source_goes_on(text_trace->source, "looking for repeats", chunk->start, text_trace->size, err) ||
		    !chunk_read(text_trace, chunk, &bytes, err))
			break;
		line_reader_start(&reader, text_trace, chunk, text_slice(&bytes), &memory);
		while (line_reader_next(&reader))
			if (reader.line.kind == LINE_EVENT && !reader.has_pending_exit)
				take_line(&finder, slice_hash(reader.line.text), reader.line.time,
					  line_reader_offset(&reader));
	}
	end_run(&finder);
	idmap_free(&finder.hashes);
	return !err->is_set;
}
