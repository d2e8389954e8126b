#include "loader/text/repeats.h"

#include "loader/text/line_reader.h"

void step_watch_start(struct step_watch *watch)
{
	*watch = (struct step_watch){ .steps = { .first = NO_TIME, .second = NO_TIME, .back_to = INT64_MAX } };
	for (size_t i = 0; i < LONGEST_CHANCE_RUN; i++)
		watch->recent[i] = NO_TIME;
}

void step_watch_add_unusual(struct step_watch *watch, int64_t moment)
{
	if (watch->count == 0)
		watch->steps.first = moment;
	if (watch->count == 1)
		watch->steps.second = moment;
	if (watch->length && moment <= watch->from) {
		watch->length++;
		watch->to = MIN(watch->to, moment);
		if (watch->is_to_recent || watch->length > LONGEST_CHANCE_RUN)
			watch->steps.back_to = MIN(watch->steps.back_to, watch->to);
	} else {
		watch->from = step_watch_previous(watch);
		watch->to = moment;
		watch->length = moment < watch->from;
		watch->is_to_recent = moment >= watch->recent[watch->count % LONGEST_CHANCE_RUN];
	}
}

/* A run may go on in the next chunk. */
struct time_steps step_watch_end(struct step_watch *watch)
{
	if (watch->length)
		watch->steps.back_to = MIN(watch->steps.back_to, watch->to);
	return watch->steps;
}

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

/* A copy may have been spaced anew on its way. */
static uint64_t hash_of_words(struct slice text)
{
	uint64_t hash = 0;

	for (eat_padding(&text); text.len; eat_padding(&text))
		hash = hash_mixed(hash, slice_hash(take_word(&text)));
	return hash;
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

/* Returns for each chunk whether it has times that the batch goes over again. The caller frees that. */
static bool *find_suspects(const struct text_trace *text_trace)
{
	size_t count = text_trace->chunks.count;
	int64_t *steps_back_to = NEW_ARRAY(int64_t, count), latest = NO_TIME, latest_of_batch = NO_TIME,
		from = INT64_MAX;
	bool *is_suspect = NEW_ARRAY(bool, count);

	for (size_t i = 0; i < count; i++) {
		const struct chunk *chunk = text_trace->chunks.at[i];
		struct time_span span = span_of_chunk(chunk);

		steps_back_to[i] = chunk->steps.back_to;
		if (chunk->steps.first < latest && chunk->steps.second <= latest)
			steps_back_to[i] = MIN(steps_back_to[i], span.earliest);
		latest = MAX(latest, span.latest);
		if (i >= text_trace->batch_start)
			latest_of_batch = MAX(latest_of_batch, span.latest);
	}
	for (size_t i = count; i-- > 0;) {
		struct time_span span = span_of_chunk(text_trace->chunks.at[i]);

		if (i >= text_trace->batch_start)
			from = MIN(from, steps_back_to[i]);
		is_suspect[i] = span.latest >= from && span.earliest <= latest_of_batch;
	}
	free(steps_back_to);
	return is_suspect;
}

bool repeats_find(const struct text_trace *text_trace, struct mangling *mangling, struct error *err)
{
	if (text_trace->times != TIMES_NEEDED)
		return true;
	struct repeat_finder finder = { .mangling = mangling, .previous_time = NO_TIME };
	SCOPED(line_reader) reader = { 0 };
	SCOPED(call_memory) memory = { 0 };
	SCOPED(text) bytes = { 0 };
	bool *is_suspect = find_suspects(text_trace);

	for (size_t i = 0; i < text_trace->chunks.count; i++) {
		const struct chunk *chunk = text_trace->chunks.at[i];

		if (!is_suspect[i])
			continue;
		if (!source_goes_on(text_trace->source, "looking for repeats", chunk->start, text_trace->size, err) ||
		    !chunk_read(text_trace, chunk, &bytes, err))
			break;
		line_reader_start(&reader, text_trace, chunk, text_slice(&bytes), &memory);
		while (line_reader_next(&reader))
			if (reader.line.kind == LINE_EVENT && !reader.has_pending_exit)
				take_line(&finder, hash_of_words(reader.line.text), reader.line.time,
					  line_reader_offset(&reader));
	}
	end_run(&finder);
	idmap_free(&finder.hashes);
	free(is_suspect);
	return !err->is_set;
}
