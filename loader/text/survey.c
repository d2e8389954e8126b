#include "loader/text/survey.h"

#include "base/threads/per_thread.h"
#include "base/threads/pool.h"
#include "loader/cut_comments.h"
#include "loader/text/scanning.h"

enum { CHUNKS_WORTH_THREADS = 4 };

struct survey {
	struct text_trace *text_trace;
	_Atomic(size_t) next_chunk;

	pthread_mutex_t lock;
	struct findings *idle; /* partial results that no thread is using; they are merged at the end */
	struct error fault;
};

struct workspace {
	struct text bytes;
	struct call_memory memory;
	struct text_reading reading;
};

static void release_workspace(struct workspace *work)
{
	text_free(&work->bytes);
	call_memory_free(&work->memory);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

static struct shape new_shape(struct findings *findings, const struct text_reading *reading, uint64_t key)
{
	const struct statement *statement = &reading->statement;
	struct slice keys = slice_of(statement->form ? statement->form->keys : "");
	struct arena *arena = &findings->arena;
	SCOPED(text) name = { 0 };

	text_string(&name, statement->known->name);
	text_add(&name, statement->stem);
	struct shape shape = { .key = key,
			       .event_key = key_with_columns(statement->event_key, &reading->line),
			       .name = arena_string(arena, text_slice(&name)),
			       .known = statement->known,
			       .has_flags = reading->line.context.is_known,
			       .has_process = reading->line.process != TASK_UNKNOWN,
			       .value_count = statement->value_count,
			       .keys = arena_alloc(arena, statement->value_count * sizeof(*shape.keys)),
			       .traits = arena_alloc(arena, statement->value_count) };

	for (unsigned i = 0; i < shape.value_count; i++)
		shape.keys[i] = statement->form ? slice_cut(&keys, ' ') : arena_slice(arena, statement->values[i].key);
	return shape;
}

static inline void note_function(struct findings *findings, const struct text_value *value)
{
	if (value->text.len)
		string_table_add(&findings->functions, value->text);
}

static inline void note_statement(struct findings *findings, struct text_reading *reading)
{
	struct statement *statement = &reading->statement;
	struct text_value frame;

	statement_read_values(statement);
	uint64_t key = key_with_columns(statement->shape_key, &reading->line);
	uint32_t number = idmap_add(&findings->shape_keys, key);

	if (UNLIKELY(number == findings->shapes.count))
		vec_push(findings->shapes, new_shape(findings, reading, key));
	struct shape *shape = &findings->shapes.at[number];

	for (unsigned i = 0; i < MIN(shape->value_count, statement->value_count); i++) {
		shape->traits[i] |= statement->values[i].traits;
		if (UNLIKELY(statement->values[i].traits & VALUE_IS_FUNCTION))
			note_function(findings, &statement->values[i]);
	}
	while (UNLIKELY(statement->known->syntax == SYNTAX_STACK) && reading_frame(reading, &frame))
		note_function(findings, &frame);
}

static inline void note_comm_seen(struct findings *findings, const struct comm_seen *comm_seen)
{
	uint32_t number = idmap_add(&findings->tasks, (uint32_t)comm_seen->task);

	if (UNLIKELY(number == findings->last_sightings.count))
		vec_push(findings->last_sightings, *comm_seen);
	struct comm_seen *last = &findings->last_sightings.at[number];

	findings->has_renames |= !last->is_cut && !comm_seen->is_cut && !task_name_equal(&last->name, &comm_seen->name);
	/* A whole name beats one that may be truncated. Otherwise the later one wins. */
	if (last->is_cut == comm_seen->is_cut ? comm_seen->offset > last->offset : last->is_cut)
		*last = *comm_seen;
}

static inline struct share *share_of(struct findings *findings, struct chunk *chunk, const struct text_reading *reading)
{
	struct slice buffer = reading->line.buffer;

	vec_each(share, chunk->shares)
		if (slice_equal(share->buffer, buffer))
			return share;
	uint32_t number = string_table_add(&findings->buffers, buffer);

	vec_push(chunk->shares, (struct share){ .text_trace = reading->text_trace,
						.chunk = chunk,
						.buffer = findings->buffers.all.at[number],
						.earliest = INT64_MAX,
						.latest = NO_TIME });
	return vec_last(chunk->shares);
}

/*
 * A leaf call may end after the block's last line. This returns its end less any rounding, so that the next block's
 * first line is no earlier.
 */
static int64_t surely_within_leaf(const struct text_reading *reading)
{
	enum { MOST_ROUNDING = 1000 };
	const struct text_line *line = &reading->line;
	int64_t duration = MIN(reading->leaf_duration, INT64_MAX - line->time);

	return line->time + duration / line->time_step * line->time_step - MAX(line->time_step, MOST_ROUNDING);
}

static inline void note_event(struct findings *findings, struct chunk *chunk, struct text_reading *reading)
{
	const struct text_line *line = &reading->line;
	struct share *share = share_of(findings, chunk, reading);
	int64_t moment = reading_moment(reading);

	share->earliest = MIN(share->earliest, moment);
	share->latest = MAX(share->latest, moment);
	if (UNLIKELY(reading->leaf_duration > 0) && line->time_step && line->time >= 0)
		share->latest = MAX(share->latest, surely_within_leaf(reading));
	share->is_in_ticks |= !line->time_step && line->time != NO_TIME;
	chunk->has_graph |= reading->is_of_graph;
	findings->events++;
	findings->untimed_events += line->time == NO_TIME;
	if (line->cpu != CPU_UNKNOWN)
		findings->cpu_count = MAX(findings->cpu_count, line->cpu + 1U);
	else
		findings->has_ownerless_calls |= reading->is_of_graph && line->task == TASK_UNKNOWN;
	note_statement(findings, reading);
}

static bool number_after(struct slice text, const char *label, struct slice *rest, uint64_t *number)
{
	const char *found = memmem(text.at, text.len, label, strlen(label));

	*rest = found ? slice_from(text, (size_t)(found - text.at) + strlen(label)) : slice_of("");
	return eat_decimal(rest, number);
}

static void note_comment(struct findings *findings, struct chunk *chunk, struct slice text)
{
	uint64_t cpus, kept, written;
	struct slice rest;

	if ((number_after(text, "#P:", &rest, &cpus) || number_after(text, "cpus=", &rest, &cpus)) && cpus <= MAX_CPUS)
		findings->told_cpu_count = MAX(findings->told_cpu_count, (unsigned)cpus);
	if (number_after(text, "entries-written: ", &rest, &kept) && eat(&rest, '/') && eat_decimal(&rest, &written) &&
	    written > kept && written <= INT64_MAX)
		findings->overwritten = MAX(findings->overwritten, written - kept);
	chunk->has_cut_comments |= slice_eat(&text, "# " CUT_LABEL);
}

static void note_gap_row(struct findings *findings, struct chunk *chunk, const struct text_reading *reading)
{
	share_of(findings, chunk, reading);
	findings->has_losses = true;
	chunk->has_graph = true;
}

static void note_other(struct findings *findings, struct chunk *chunk, const struct text_reading *reading)
{
	enum line_kind kind = reading->line.kind;

	if (kind == LINE_STRAY && !chunk->others[OTHER_STRAYS]++)
		chunk->first_stray = reading->lines - 1;
	if (kind == LINE_COMMENT)
		note_comment(findings, chunk, reading->text);
	if (kind == LINE_LOSS || kind == LINE_DAMAGE)
		note_gap_row(findings, chunk, reading);
	chunk->others[OTHER_COMMENTS] += kind == LINE_COMMENT || kind == LINE_TASK_CHANGE;
	chunk->has_graph |= kind == LINE_TASK_CHANGE;
}

static bool is_within_limits(const struct findings *findings, uint64_t offset, struct error *err)
{
	if (findings->shapes.count > MOST_SHAPES)
		return error_set(err, offset, "there are more kinds of line than the limit of %d", MOST_SHAPES);
	return findings->buffers.all.count <= MOST_TEXT_BUFFERS ||
	       error_set(err, offset, "there are more buffers than the limit of %d", MOST_TEXT_BUFFERS);
}

static void survey_chunk(struct text_trace *text_trace, size_t number, struct findings *findings, struct error *err)
{
	struct workspace *work = thread_workspace();
	struct text_reading *reading = &work->reading;
	struct chunk *chunk = &text_trace->chunks.at[number];
	const struct text_line *line = &reading->line;

	if (!chunk_locate(text_trace, number, err) || !chunk_read(text_trace, chunk, &work->bytes, err))
		return;
	reading_start(reading, text_trace, chunk, text_slice(&work->bytes), &work->memory);
	while (reading_next(reading) && LIKELY(is_within_limits(findings, chunk->start, err))) {
		if (LIKELY(line->kind == LINE_EVENT))
			note_event(findings, chunk, reading);
		else
			note_other(findings, chunk, reading);
		if (line->task > 0 && line->name.len)
			note_comm_seen(findings, &(struct comm_seen){ .task = line->task,
								      .name = task_name_from(line->name),
								      .offset = reading_offset(reading),
								      .is_cut = line->is_name_cut });
	}
	chunk->lines = reading->lines;
	findings->is_cut |= chunk->size && line->kind == LINE_EVENT && chunk->start + chunk->size == text_trace->size &&
			    (uint8_t)work->bytes.at[chunk->size - 1] >= ' ';
}

static bool survey_step(void *context)
{
	struct survey *survey = context;
	size_t number = survey->next_chunk++;
	struct error fault = { 0 };

	if (number >= survey->text_trace->chunks.count)
		return false;
	pthread_mutex_lock(&survey->lock);
	struct findings *findings = survey->idle ?: NEW(struct findings);

	survey->idle = findings->next;
	pthread_mutex_unlock(&survey->lock);
	survey_chunk(survey->text_trace, number, findings, &fault);
	pthread_mutex_lock(&survey->lock);
	findings->next = survey->idle;
	survey->idle = findings;
	if (fault.is_set) {
		error_set(&survey->fault, fault.offset, "%s", fault.text);
		survey->next_chunk = survey->text_trace->chunks.count;
	}
	pthread_mutex_unlock(&survey->lock);
	return true;
}

/* The shapes that are merged stay in the arena of @part, which must outlive @sum. */
static void add_findings(struct findings *sum, const struct findings *part)
{
	vec_each(shape, part->shapes) {
		uint32_t number = idmap_add(&sum->shape_keys, shape->key);

		if (number == sum->shapes.count)
			vec_push(sum->shapes, *shape);
		for (unsigned i = 0; i < MIN(shape->value_count, sum->shapes.at[number].value_count); i++)
			sum->shapes.at[number].traits[i] |= shape->traits[i];
	}
	vec_each(comm_seen, part->last_sightings)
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
	sum->told_cpu_count = MAX(sum->told_cpu_count, part->told_cpu_count);
	sum->overwritten = MAX(sum->overwritten, part->overwritten);
}

static bool survey_once(struct text_trace *text_trace, struct findings *findings, struct error *err)
{
	const struct open_options *options = &text_trace->source->options;
	size_t count = (size_t)(text_trace->size / CHUNK_SIZE + 1);
	struct survey survey = { .text_trace = text_trace, .lock = PTHREAD_MUTEX_INITIALIZER };
	struct job job = { .step = survey_step, .context = &survey, .urgency = URGENCY_AWAITED };
	/* The calling thread works too. */
	unsigned helpers = (options->threads ?: pool_default_threads()) - 1;
	struct pool *pool = helpers && count >= CHUNKS_WORTH_THREADS ? pool_new(helpers, false) : NULL;

	text_trace->chunks.at = NEW_ARRAY(struct chunk, count);
	text_trace->chunks.count = text_trace->chunks.capacity = count;
	if (pool)
		pool_submit(pool, &job);
	while (survey_step(&survey) && source_goes_on(text_trace->source, "reading",
						      (uint64_t)survey.next_chunk * CHUNK_SIZE, text_trace->size, err))
		continue;
	if (pool)
		pool_free(pool);
	findings->next = survey.idle;
	for (const struct findings *part = survey.idle; part; part = part->next)
		add_findings(findings, part);
	if (survey.fault.is_set)
		error_set(err, survey.fault.offset, "%s", survey.fault.text);
	return !err->is_set && is_within_limits(findings, NO_OFFSET, err);
}

bool survey_run(struct text_trace *text_trace, struct findings *findings, struct error *err)
{
	if (!survey_once(text_trace, findings, err))
		return false;
	text_trace->times = findings->untimed_events > findings->events / 2 ? TIMES_IGNORED : TIMES_NEEDED;
	if (!findings->untimed_events || findings->untimed_events == findings->events)
		return true;
	/* Only some lines have times. Now that the majority has decided, the lines must be read again. */
	findings_free(findings);
	*findings = (struct findings){ 0 };
	chunks_free(text_trace);
	return survey_once(text_trace, findings, err);
}

void findings_free(struct findings *findings)
{
	if (findings->next)
		findings_free(findings->next);
	free(findings->next);
	idmap_free(&findings->shape_keys);
	idmap_free(&findings->tasks);
	vec_free(findings->shapes);
	vec_free(findings->last_sightings);
	string_table_free(&findings->functions);
	string_table_free(&findings->buffers);
	arena_free(&findings->arena);
}
