#include "loader/text/prescan.h"

#include "base/threads/per_thread.h"
#include "base/threads/pool.h"
#include "loader/cut_comments.h"
#include "loader/text/repeats.h"

enum { CHUNKS_WORTH_THREADS = 4, RECENT_NAMES = 64 };

struct prescan {
	struct text_trace *text_trace;
	size_t chunk_count;
	_Atomic(size_t) next_chunk;

	pthread_mutex_t lock;
	struct prescan_result *idle; /* partial results that no thread is using; they are merged at the end */
	struct error fault;
};

struct recent_name {
	int32_t task;
	struct slice name; /* in the chunk */
};

struct workspace {
	struct text bytes;
	struct call_memory memory;
	struct line_reader reader;
	struct note_taker notes;
	struct step_watch steps;
	struct recent_name names[RECENT_NAMES]; /* by task */
};

static void release_workspace(struct workspace *work)
{
	text_free(&work->bytes);
	call_memory_free(&work->memory);
	line_reader_free(&work->reader);
	note_taker_free(&work->notes);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

/* Returns true if the task had another name before. */
static inline bool note_comm_seen(struct prescan_result *result, const struct comm_seen *comm_seen)
{
	uint32_t number = idmap_add(&result->tasks, (uint32_t)comm_seen->task);

	if (UNLIKELY(number == result->last_comms.count))
		vec_push(result->last_comms, *comm_seen);
	struct comm_seen *last = &result->last_comms.at[number];
	bool is_renamed = !last->is_cut && !comm_seen->is_cut && !task_name_equal(&last->name, &comm_seen->name);

	result->has_renames |= is_renamed;
	/* A whole name beats one that may be truncated. Otherwise the later one wins. */
	if (last->is_cut == comm_seen->is_cut ? comm_seen->offset > last->offset : last->is_cut)
		*last = *comm_seen;
	return is_renamed;
}

/* A task's name is noted once in a chunk, and again wherever it changes. */
static inline void note_name(struct prescan_result *result, struct workspace *work)
{
	const struct line_reader *reader = &work->reader;
	const struct text_line *line = &reader->line;
	struct recent_name *recent = &work->names[line->task % RECENT_NAMES];

	if (LIKELY(recent->task == line->task && slice_equal(recent->name, line->name)))
		return;
	*recent = (struct recent_name){ .task = reader->is_joined || line->is_name_cut ? 0 : line->task,
					.name = line->name };
	struct comm_seen comm_seen = { .task = line->task,
				       .name = task_name_from(line->name),
				       .offset = line_reader_offset(reader),
				       .is_cut = line->is_name_cut };

	if (note_comm_seen(result, &comm_seen))
		note_taker_forget_kinds(&work->notes);
}

static inline struct text_block *text_block_of(struct prescan_result *result, struct chunk *chunk,
					       const struct line_reader *reader)
{
	struct slice buffer = reader->line.buffer;

	vec_each(text_block, chunk->blocks)
		if (slice_equal(text_block->buffer, buffer))
			return text_block;
	uint32_t number = string_table_add(&result->buffers, buffer);

	vec_push(chunk->blocks, (struct text_block){ .text_trace = reader->text_trace,
						     .chunk = chunk,
						     .buffer = result->buffers.all.at[number],
						     .earliest = INT64_MAX,
						     .latest = NO_TIME });
	return vec_last(chunk->blocks);
}

/*
 * A leaf call may end after the block's last line. This returns its end less any rounding, so that the next block's
 * first line is no earlier.
 */
static int64_t surely_within_leaf(const struct line_reader *reader)
{
	enum { MOST_ROUNDING = 1000 };
	const struct text_line *line = &reader->line;
	int64_t duration = MIN(reader->leaf_duration, INT64_MAX - line->time);

	return line->time + duration / line->time_step * line->time_step - MAX(line->time_step, MOST_ROUNDING);
}

static inline void tally(struct line_tally *tally, uint32_t line)
{
	if (!tally->count++)
		tally->first = line;
}

/* @number is that of the event's first line in the chunk. */
static inline void note_event(struct prescan_result *result, struct chunk *chunk, struct workspace *work,
			      uint32_t number)
{
	struct line_reader *reader = &work->reader;
	const struct text_line *line = &reader->line;
	struct text_block *text_block = text_block_of(result, chunk, reader);
	int64_t moment = line_reader_moment(reader);

	step_watch_add(&work->steps, moment);
	text_block->earliest = MIN(text_block->earliest, moment);
	text_block->latest = MAX(text_block->latest, moment);
	if (UNLIKELY(reader->leaf_duration > 0) && line->time_step && line->time >= 0)
		text_block->latest = MAX(text_block->latest, surely_within_leaf(reader));
	text_block->is_in_ticks |= !line->time_step && line->time != NO_TIME;
	chunk->has_graph |= reader->is_of_graph;
	result->events++;
	result->untimed_events += line->time == NO_TIME;
	if (line->cpu != CPU_UNKNOWN)
		result->cpu_count = MAX(result->cpu_count, line->cpu + 1U);
	else
		result->has_ownerless_calls |= reader->is_of_graph && line->task == TASK_UNKNOWN;
	census_add(&result->census, reader->whole, line);
	if (UNLIKELY(reader->is_joined) && reader->lines > number)
		tally(&chunk->joined, number);
	uint32_t shape = shapes_note(result, reader);
	struct noted_kind kind = { .shape_key = result->shapes.at[shape].key,
				   .task = line->task,
				   .cpu = line->cpu,
				   .has_frames = line_reader_has_frames(reader) };

	if (LIKELY(!line->is_name_cut && !reader->is_joined) && line->name.len) {
		kind.name_at = (uint32_t)(line->name.at - reader->bytes.at);
		kind.name_length = (uint8_t)MIN(line->name.len, UINT8_MAX);
	}
	note_taker_add(&work->notes, shape, kind, moment);
	if (UNLIKELY(kind.has_frames)) {
		size_t end = reader->bytes.len - reader->rest.len;

		note_taker_add_frames(&work->notes, end - (size_t)(reader->whole.at - reader->bytes.at),
				      reader->lines - number - 1);
		chunk->has_chains |= line->has_chain;
	}
}

static bool number_after(struct slice text, const char *label, struct slice *rest, uint64_t *number)
{
	const char *found = memmem(text.at, text.len, label, strlen(label));

	*rest = found ? slice_from(text, (size_t)(found - text.at) + strlen(label)) : slice_of("");
	return eat_decimal(rest, number);
}

static void note_comment(struct prescan_result *result, struct chunk *chunk, struct slice text)
{
	uint64_t cpus, kept, written;
	struct slice rest;

	if ((number_after(text, "#P:", &rest, &cpus) || number_after(text, "cpus=", &rest, &cpus)) && cpus <= MAX_CPUS)
		result->heading_cpu_count = MAX(result->heading_cpu_count, (unsigned)cpus);
	if (number_after(text, "entries-written: ", &rest, &kept) && eat(&rest, '/') && eat_decimal(&rest, &written) &&
	    written > kept && written <= INT64_MAX)
		result->overwritten = MAX(result->overwritten, written - kept);
	chunk->has_cut_comments |= slice_eat(&text, "# " CUT_LABEL);
}

static void note_gap_row(struct prescan_result *result, struct chunk *chunk, const struct line_reader *reader)
{
	text_block_of(result, chunk, reader);
	result->has_losses |= !reader->flaw;
	chunk->has_graph = true;
}

static struct slice line_before(const struct line_reader *reader)
{
	struct slice earlier = { reader->bytes.at, (size_t)(reader->whole.at - reader->bytes.at) };

	earlier.len -= earlier.len > 0;
	const char *end = memrchr(earlier.at, reader->text_trace->line_end, earlier.len);

	return end ? slice_from(earlier, (size_t)(end + 1 - earlier.at)) : earlier;
}

static void note_other(struct prescan_result *result, struct chunk *chunk, const struct line_reader *reader,
		       uint32_t number)
{
	enum line_kind kind = reader->line.kind;

	if (kind == LINE_STRAY) {
		tally(&chunk->others[OTHER_STRAYS], number);
		/* An event that is a stray only for lack of a time has been read. */
		if (reader->line.cpu == CPU_UNKNOWN)
			census_add_stray(&result->census, line_before(reader), reader->whole);
	}
	if (reader->flaw) {
		tally(&chunk->flawed[reader->flaw], number);
		if (reader->flaw != FLAW_BRIEF)
			census_add(&result->census, reader->whole, &reader->line);
	}
	if (kind == LINE_COMMENT)
		note_comment(result, chunk, reader->line.text);
	if (kind == LINE_LOSS || kind == LINE_DAMAGE)
		note_gap_row(result, chunk, reader);
	if (kind == LINE_COMMENT || kind == LINE_TASK_CHANGE)
		tally(&chunk->others[OTHER_COMMENTS], number);
	chunk->has_graph |= kind == LINE_TASK_CHANGE;
}

static bool is_within_limits(const struct prescan_result *result, uint64_t offset, struct error *err)
{
	if (result->shapes.count > MOST_SHAPES)
		return error_set(err, offset, "there are more kinds of line than the limit of %d", MOST_SHAPES);
	return result->buffers.all.count <= MOST_TEXT_BUFFERS ||
	       error_set(err, offset, "there are more buffers than the limit of %d", MOST_TEXT_BUFFERS);
}

static void prescan_chunk(struct text_trace *text_trace, size_t number, struct prescan_result *result,
			  struct error *err)
{
	struct workspace *work = thread_workspace();
	struct line_reader *reader = &work->reader;
	struct chunk *chunk = text_trace->chunks.at[text_trace->batch_start + number];
	const struct text_line *line = &reader->line;

	if (!chunk_locate(text_trace, number, &work->bytes, err))
		return;
	line_reader_start(reader, text_trace, chunk, text_slice(&work->bytes), &work->memory);
	step_watch_start(&work->steps);
	memset(work->names, 0, sizeof(work->names));
	for (uint32_t first = 0; line_reader_next(reader) && LIKELY(is_within_limits(result, chunk->start, err));
	     first = reader->lines) {
		if (line->task > 0 && line->name.len)
			note_name(result, work);
		if (LIKELY(line->kind == LINE_EVENT))
			note_event(result, chunk, work, first);
		else
			note_other(result, chunk, reader, first);
	}
	chunk->lines = reader->lines;
	chunk->steps = step_watch_end(&work->steps);
	bool is_plain = !chunk->has_graph && !chunk->mangling && chunk->blocks.count <= 1;

	chunk->notes = note_taker_finish(&work->notes, is_plain ? chunk->lines : 0);
	result->is_cut |= chunk->size && line->kind == LINE_EVENT && chunk->ends_batch &&
			  (uint8_t)work->bytes.at[chunk->size - 1] >= ' ';
}

static bool prescan_step(void *context)
{
	struct prescan *prescan = context;
	size_t number = prescan->next_chunk++;
	struct error fault = { 0 };

	if (number >= prescan->chunk_count)
		return false;
	pthread_mutex_lock(&prescan->lock);
	struct prescan_result *result = prescan->idle ?: NEW(struct prescan_result);

	prescan->idle = result->next;
	pthread_mutex_unlock(&prescan->lock);
	prescan_chunk(prescan->text_trace, number, result, &fault);
	pthread_mutex_lock(&prescan->lock);
	result->next = prescan->idle;
	prescan->idle = result;
	if (fault.is_set) {
		error_set(&prescan->fault, fault.offset, "%s", fault.text);
		prescan->next_chunk = prescan->chunk_count;
	}
	pthread_mutex_unlock(&prescan->lock);
	return true;
}

static void merge_result(struct prescan_result *sum, const struct prescan_result *part)
{
	shapes_merge(sum, part);
	census_merge(&sum->census, &part->census);
	vec_each(comm_seen, part->last_comms)
		note_comm_seen(sum, comm_seen);
	vec_each(function, part->functions.all)
		string_table_add(&sum->functions, *function);
	vec_each(buffer, part->buffers.all)
		string_table_add(&sum->buffers, *buffer);
	sum->has_renames |= part->has_renames;
	sum->has_losses |= part->has_losses;
	sum->has_ownerless_calls |= part->has_ownerless_calls;
	sum->events += part->events;
	sum->untimed_events += part->untimed_events;
	sum->is_cut |= part->is_cut;
	sum->cpu_count = MAX(sum->cpu_count, part->cpu_count);
	sum->heading_cpu_count = MAX(sum->heading_cpu_count, part->heading_cpu_count);
	sum->overwritten = MAX(sum->overwritten, part->overwritten);
}

/* Replaces the @result and the batch's chunks. @mangling may be NULL. */
static bool prescan_once(struct text_trace *text_trace, const struct mangling *mangling, struct prescan_result *result,
			 struct error *err)
{
	const struct open_options *options = &text_trace->source->options;
	size_t count = (size_t)((text_trace->size - text_trace->taken) / CHUNK_SIZE + 1);
	struct prescan prescan = { .text_trace = text_trace, .chunk_count = count, .lock = PTHREAD_MUTEX_INITIALIZER };
	struct job job = { .step = prescan_step, .context = &prescan, .urgency = URGENCY_AWAITED };
	/* The calling thread works too. */
	unsigned helpers = (options->threads ?: pool_default_threads()) - 1;
	struct pool *pool = helpers && count >= CHUNKS_WORTH_THREADS
				    ? pool_new(helpers, text_trace->source->recording->is_staging)
				    : NULL;

	prescan_result_free(result);
	*result = (struct prescan_result){ 0 };
	chunks_drop(text_trace, text_trace->batch_start);
	for (size_t i = 0; i < count; i++) {
		vec_push(text_trace->chunks, NEW(struct chunk));
		(*vec_last(text_trace->chunks))->mangling = mangling;
	}
	if (pool)
		pool_submit(pool, &job);
	while (prescan_step(&prescan) &&
	       source_goes_on(text_trace->source, "reading", (uint64_t)prescan.next_chunk * CHUNK_SIZE,
			      text_trace->size, err))
		continue;
	if (pool)
		pool_free(pool);
	result->next = prescan.idle;
	for (const struct prescan_result *part = prescan.idle; part; part = part->next)
		merge_result(result, part);
	if (prescan.fault.is_set)
		error_set(err, prescan.fault.offset, "%s", prescan.fault.text);
	return !err->is_set;
}

/* The first batch that has events decides whether lines must have times. Returns true if it must be read again for
 * that. */
static bool decide_on_times(struct text_trace *text_trace, const struct prescan_result *batch)
{
	if (text_trace->times != TIMES_UNDECIDED || !batch->events)
		return false;
	text_trace->times = batch->untimed_events > batch->events / 2 ? TIMES_IGNORED : TIMES_NEEDED;
	return batch->untimed_events && batch->untimed_events != batch->events;
}

/* A sound batch is read once. Each thing that is found to be amiss has it read again. */
static void prescan_batch(struct text_trace *text_trace, struct prescan_result *batch, struct error *err)
{
	struct mangling *verdict = NEW(struct mangling);
	const struct mangling *mangling = NULL;

	if (prescan_once(text_trace, NULL, batch, err) && mangling_judge(verdict, &batch->census, batch->events)) {
		mangling = verdict;
		prescan_once(text_trace, mangling, batch, err);
	}
	if (!err->is_set && decide_on_times(text_trace, batch))
		prescan_once(text_trace, mangling, batch, err);
	if (!err->is_set && repeats_find(text_trace, verdict, err) && verdict->repeats.count) {
		mangling = verdict;
		prescan_once(text_trace, mangling, batch, err);
	}
	if (mangling)
		vec_push(text_trace->manglings, verdict);
	else
		mangling_free(verdict);
}

bool prescan_run(struct text_trace *text_trace, struct error *err)
{
	struct prescan_result *seen = text_trace->seen;
	SCOPED(prescan_result) batch = { 0 };

	text_trace->batch_start = text_trace->chunks.count;
	prescan_batch(text_trace, &batch, err);
	if (!err->is_set)
		merge_result(seen, &batch);
	if (err->is_set || !is_within_limits(seen, NO_OFFSET, err)) {
		chunks_drop(text_trace, text_trace->batch_start);
		return false;
	}
	each_chunk_of_batch(chunk, text_trace)
		vec_each(text_block, (*chunk)->blocks)
			text_block->buffer =
				seen->buffers.all.at[string_table_find(&seen->buffers, text_block->buffer)];
	return true;
}

void prescan_result_free(struct prescan_result *result)
{
	if (result->next)
		prescan_result_free(result->next);
	free(result->next);
	idmap_free(&result->tasks);
	shapes_free(result);
	vec_free(result->last_comms);
	string_table_free(&result->functions);
	string_table_free(&result->buffers);
	arena_free(&result->arena);
}
