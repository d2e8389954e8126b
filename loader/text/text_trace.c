#include "loader/text/text_trace.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/cut_comments.h"
#include "loader/index/reorder.h"
#include "loader/text/escapes.h"
#include "loader/text/types.h"

enum { LOOK_FOR_LINE_END = 64 << 10, LONGEST_LIST = 64 << 20, FIRST_BATCH = 512 << 10, LONGEST_BATCH = 16 << 20 };

struct text_trace *text_trace_of_file(struct source *source)
{
	struct text_trace *text_trace = NEW(struct text_trace);

	*text_trace = (struct text_trace){ .source = source,
					   .size = source->file.size,
					   .target = &source->target,
					   .seen = NEW(struct prescan_result),
					   .calls = NEW(struct call_memory),
					   .first_buffer = source->recording->buffers.count };
	return text_trace;
}

struct text_trace *text_trace_of_buffer(struct buffer *buffer, struct text text)
{
	struct text_trace *text_trace = text_trace_of_file(buffer->source);

	text_trace->buffer = buffer;
	text_trace->memory = text;
	text_trace->size = text.len;
	text_trace->target = &text_trace->own_target;
	target_init(text_trace->target);
	return text_trace;
}

static void free_table(struct type_table *table)
{
	idmap_free(&table->keys);
	vec_free(table->types);
}

/* Frees what only the next batch would need. */
static void end_batches(struct text_trace *text_trace)
{
	call_memory_free(text_trace->calls);
	*text_trace->calls = (struct call_memory){ 0 };
	idmap_free(&text_trace->seen->tasks);
	text_trace->seen->tasks = (struct idmap){ 0 };
	vec_free(text_trace->seen->last_comms);
}

void text_trace_free(struct text_trace *text_trace)
{
	end_batches(text_trace);
	free(text_trace->calls);
	prescan_result_free(text_trace->seen);
	free(text_trace->seen);
	stream_set_free(&text_trace->stream_set);
	chunks_drop(text_trace, 0);
	vec_free(text_trace->chunks);
	vec_each(mangling, text_trace->manglings)
		mangling_free(*mangling);
	vec_free(text_trace->manglings);
	text_free(&text_trace->memory);
	if (text_trace->buffer)
		target_free(text_trace->target);
	string_table_free(&text_trace->functions);
	free_table(&text_trace->by_shape);
	free_table(&text_trace->by_event);
	free(text_trace);
}

static bool find_line_end(struct text_trace *text_trace, struct error *err)
{
	SCOPED(text) head = { 0 };

	if (!text_trace_read(text_trace, 0, (size_t)MIN(text_trace->size, LOOK_FOR_LINE_END), &head, err))
		return false;
	text_trace->line_end = line_end_of(text_slice(&head));
	return true;
}

/* This is the serial pass that gives each chunk what its graph needs from earlier ones; see calls.h. */
static bool carry_calls_forward(struct text_trace *text_trace, struct error *err)
{
	struct call_memory *memory = text_trace->calls;
	SCOPED(text) bytes = { 0 };
	SCOPED(line_reader) reader = { 0 };

	memory->functions = &text_trace->functions;
	each_chunk_of_batch(entry, text_trace) {
		struct chunk *chunk = *entry;

		if (!chunk->has_graph)
			continue;
		if (!source_goes_on(text_trace->source, "pairing calls", chunk->start, text_trace->size, err) ||
		    !chunk_read(text_trace, chunk, &bytes, err))
			return false;
		memory->current_chunk = chunk;
		line_reader_start(&reader, text_trace, chunk, text_slice(&bytes), memory);
		while (line_reader_next(&reader))
			continue;
	}
	return true;
}

/* Returns NULL if it has not been declared. */
static struct buffer *buffer_of(const struct text_trace *text_trace, const struct text_block *text_block)
{
	struct recording *recording = text_trace->source->recording;
	SCOPED(text) name = { 0 };

	if (text_trace->buffer)
		return text_trace->buffer;
	escape_for_display(&name, text_block->buffer);
	for (size_t i = text_trace->first_buffer; i < recording->buffers.count; i++)
		if (slice_is(text_slice(&name), recording->buffers.at[i]->name))
			return recording->buffers.at[i];
	return NULL;
}

static void declare_buffer(struct text_trace *text_trace, const struct text_block *text_block)
{
	struct buffer *buffer = buffer_of(text_trace, text_block);

	if (!buffer) {
		buffer = source_add_buffer(text_trace->source, text_block->buffer);
		buffer->kind = "lines of text";
		buffer->clock = "not told";
	}
	buffer->target = text_trace->target;
	buffer->has_no_time = text_trace->times == TIMES_IGNORED;
	buffer->is_in_ticks |= text_block->is_in_ticks;
}

/* The heading's count of lost events stands for them only if no line tells where they were lost. */
static bool is_heading_outdone(const struct text_trace *text_trace)
{
	return text_trace->overwritten_block && text_trace->seen->has_losses;
}

static bool needs_declaration(const struct text_trace *text_trace)
{
	const struct prescan_result *seen = text_trace->seen;

	each_chunk_of_batch(chunk, text_trace) {
		vec_each(text_block, (*chunk)->blocks) {
			const struct buffer *buffer = buffer_of(text_trace, text_block);

			if (!buffer || text_block->is_in_ticks > buffer->is_in_ticks)
				return true;
		}
	}
	return !text_trace->source->recording->is_staging || text_types_are_behind(text_trace) ||
	       is_heading_outdone(text_trace) ||
	       MAX(seen->cpu_count, seen->heading_cpu_count) > text_trace->source->cpu_count;
}

/* Returns true if the blocks of earlier batches now decode otherwise. */
static bool declare(struct text_trace *text_trace, struct error *err)
{
	struct source *source = text_trace->source;
	const struct prescan_result *seen = text_trace->seen;
	bool changes_blocks = text_trace->names_by_line != seen->has_renames || is_heading_outdone(text_trace);

	if (is_heading_outdone(text_trace)) {
		text_trace->overwritten_block->overwritten = 0;
		text_trace->overwritten_block = NULL;
	}
	text_types_declare(text_trace, err);
	each_chunk_of_batch(chunk, text_trace)
		vec_each(text_block, (*chunk)->blocks)
			declare_buffer(text_trace, text_block);
	if (!text_trace->buffer && source->recording->buffers.count == text_trace->first_buffer)
		declare_buffer(text_trace, &(struct text_block){ .buffer = { .at = "" } });
	source->cpu_count = MAX(source->cpu_count, seen->cpu_count);
	source->cpu_count = MAX(source->cpu_count, seen->heading_cpu_count);
	source->may_have_more_cpus = !text_trace->buffer && !seen->heading_cpu_count;
	return changes_blocks;
}

static bool add_block(struct text_trace *text_trace, struct text_block *text_block, struct error *err)
{
	const struct text_block *before = text_trace->last_block;
	const struct chunk *chunk = text_block->chunk;

	/* A block with only gap rows has no times, so it stands at the end of the previous block. */
	if (text_block->earliest > text_block->latest)
		text_block->earliest = text_block->latest = before ? before->latest : NO_TIME;
	if (!before && text_trace->seen->overwritten) {
		text_trace->has_overwritten = true;
		text_block->overwritten = text_trace->seen->has_losses ? 0 : text_trace->seen->overwritten;
		text_trace->overwritten_block = text_block->overwritten ? text_block : NULL;
	}
	text_trace->last_block = text_block;
	struct stream *stream = stream_set_choose(&text_trace->stream_set,
						  &(struct stream){ .buffer = buffer_of(text_trace, text_block),
								    .cpu = CPU_UNKNOWN,
								    .offset = chunk->start },
						  text_block->earliest, text_block->latest, err);

	if (!stream)
		return false;
	stream->is_complete = true;
	stream_add_scanned_block(stream, text_block, chunk->start, chunk->size / (uint32_t)chunk->blocks.count,
				 chunk->size);
	return true;
}

/* The batch has been prescanned and declared. */
static bool add_batch(struct text_trace *text_trace, struct error *err)
{
	struct source *source = text_trace->source;

	if (err->is_set || !carry_calls_forward(text_trace, err))
		return false;
	each_chunk_of_batch(chunk, text_trace)
		vec_each(text_block, (*chunk)->blocks)
			if (!add_block(text_trace, text_block, err))
				return false;
	vec_each(comm_seen, text_trace->seen->last_comms) {
		if (!comm_seen->is_saved)
			(text_trace->buffer ? source_add_saved_name : source_stage_saved_name)(source, comm_seen->task,
											       comm_seen->name);
		comm_seen->is_saved = true;
	}
	text_trace->taken = text_trace->size;
	return true;
}

/* This sums up a tally of every chunk. */
struct tally_sum {
	uint64_t count, first_line, lines_before;
	const struct chunk *first_chunk;
};

static void add_tally(struct tally_sum *sum, const struct chunk *chunk, struct line_tally tally)
{
	if (!sum->count) {
		sum->first_line = sum->lines_before + tally.first + 1;
		sum->first_chunk = chunk;
	}
	sum->count += tally.count;
	sum->lines_before += chunk->lines;
}

/* Returns how many there are. */
static uint64_t describe_others(struct text_trace *text_trace, enum other_lines which, const char *label)
{
	struct source *source = text_trace->source;
	struct tally_sum sum = { 0 };

	vec_each(chunk, text_trace->chunks)
		add_tally(&sum, *chunk, (*chunk)->others[which]);
	if (sum.count && !text_trace->buffer)
		property_list_link(property_list_add(&source->header, 0, label, "%s", grouped(sum.count).text),
				   LINK_TEXT, source_add_text(source, which));
	if (sum.count && which == OTHER_STRAYS)
		source_add_note(source, "%s line%s of the text %s, from line %s on; `dump --all` shows them",
				grouped(sum.count).text, plural(sum.count),
				sum.count == 1 ? "is no event" : "are no events", grouped(sum.first_line).text);
	return sum.count;
}

static void describe_joined(struct text_trace *text_trace)
{
	struct tally_sum sum = { 0 };

	vec_each(chunk, text_trace->chunks)
		add_tally(&sum, *chunk, (*chunk)->joined);
	if (sum.count)
		source_add_note(text_trace->source, "%s wrapped line%s joined, from line %s on",
				grouped(sum.count).text, sum.count == 1 ? " was" : "s were",
				grouped(sum.first_line).text);
}

static void describe_flaw(struct text_trace *text_trace, enum flaw flaw)
{
	struct tally_sum sum = { 0 };
	struct error damage = { 0 };
	SCOPED(text) words = { 0 };

	vec_each(chunk, text_trace->chunks)
		add_tally(&sum, *chunk, (*chunk)->flawed[flaw]);
	if (!sum.count)
		return;
	text_printf(&words, "from line %s on, %s line%s %s", grouped(sum.first_line).text, grouped(sum.count).text,
		    sum.count == 1 ? " is" : "s are", flaw_state(flaw));
	if (flaw == FLAW_CUT || flaw == FLAW_WRAPPED)
		text_printf(&words, " at %zu columns", sum.first_chunk->mangling->margin);
	error_set(&damage, NO_OFFSET, "%s; %s", text_terminated(&words), flaw_advice(flaw));
	source_add_damage(text_trace->source, &damage);
}

static void describe(struct text_trace *text_trace)
{
	const struct prescan_result *result = text_trace->seen;
	struct source *source = text_trace->source;

	if (!text_trace->buffer)
		source_describe_size(source);
	uint64_t comments = describe_others(text_trace, OTHER_COMMENTS, "Comment lines");
	uint64_t strays = describe_others(text_trace, OTHER_STRAYS, "Other lines");

	if (!result->events && strays > comments) {
		struct error damage = { 0 };

		error_set(&damage, NO_OFFSET, "the text looks like a trace, but none of its lines is understood");
		source_add_damage(source, &damage);
	}
	describe_joined(text_trace);
	for (enum flaw flaw = FLAW_NONE + 1; flaw < FLAW_COUNT; flaw++)
		describe_flaw(text_trace, flaw);
	if (result->has_ownerless_calls)
		source_add_note(source,
				"the graph tells neither CPU nor task, so the calls of several may be mixed up");
	if (result->is_cut)
		source_add_note(source, "the last line has no end, so it may have been cut short");
}

static bool read_cut_comments(struct text_trace *text_trace, struct error *err)
{
	SCOPED(text) bytes = { 0 };
	SCOPED(text) comments = { 0 };

	vec_each(chunk, text_trace->chunks) {
		if (!(*chunk)->has_cut_comments || text_trace->buffer)
			continue;
		if (!chunk_read(text_trace, *chunk, &bytes, err))
			return false;
		for (struct slice rest = text_slice(&bytes); rest.len;) {
			struct text_line line;

			line_parse(line_trimmed(slice_cut(&rest, text_trace->line_end)), &line);
			if (line.kind == LINE_COMMENT && peek(line.text) == '#')
				text_printf(&comments, "%.*s\n", SLICE_ARGS(line.text));
		}
	}
	source_read_cut_comments(text_trace->source, text_slice(&comments), "# ");
	return true;
}

static bool conclude(struct text_trace *text_trace, struct error *err)
{
	describe(text_trace);
	end_batches(text_trace);
	return read_cut_comments(text_trace, err);
}

bool text_trace_open(struct text_trace *text_trace, struct error *err)
{
	if (!find_line_end(text_trace, err) || !prescan_run(text_trace, err))
		return false;
	declare(text_trace, err);
	return add_batch(text_trace, err) && conclude(text_trace, err);
}

/*
 * Sets where the batch ends. Each is as long as all before it, up to a limit, so that the first rows come at once. A
 * line that is unfinished when the reception is stopped is left out, as its last value would be wrong.
 */
static bool choose_batch(struct text_trace *text_trace, struct intake *intake)
{
	uint64_t received = intake->source->file.size, taken = text_trace->taken;
	uint64_t end = MIN(received, taken + CLAMP(taken, FIRST_BATCH, LONGEST_BATCH));
	uint64_t from = end - MIN(end - taken, LOOK_FOR_LINE_END);
	SCOPED(text) tail = { 0 };

	intake->has_more = end < received;
	text_trace->size = end;
	if ((!taken && !find_line_end(text_trace, &intake->fault)) ||
	    !text_trace_read(text_trace, from, (size_t)(end - from), &tail, &intake->fault))
		return false;
	bool is_last = !intake->has_more && intake->reception != RECEPTION_GOES_ON;
	bool may_be_wrapped = intake->has_more || text_trace->manglings.count;

	escapes_undo(&tail, text_trace->line_end);
	size_t length = is_last ? 0 : settled_length(text_slice(&tail), text_trace->line_end, may_be_wrapped);

	if (is_last && intake->reception == RECEPTION_ENDED)
		return true;
	/* With no plain event for so long, the end of a line has to do. */
	if (!length && (is_last || from > taken)) {
		const char *line_end = tail.len ? memrchr(tail.at, text_trace->line_end, tail.len) : NULL;

		length = line_end ? (size_t)(line_end + 1 - tail.at) : 0;
	}
	text_trace->size = from + length;
	return true;
}

static void declare_batch(struct intake *intake)
{
	intake->changes_blocks = declare(intake->source->reader_state, &intake->fault);
}

static void declare_end(struct intake *intake)
{
	struct error fault = { 0 };

	if (!conclude(intake->source->reader_state, &fault))
		source_add_damage(intake->source, &fault);
	/* A cut's record has the names of tasks. */
	intake->changes_blocks = intake->source->cut_record.len;
}

void text_trace_take(struct intake *intake)
{
	struct text_trace *text_trace = intake->source->reader_state;
	bool is_first = !intake->source->recording->is_staging;

	if (choose_batch(text_trace, intake) && (is_first || text_trace->size > text_trace->taken) &&
	    prescan_run(text_trace, &intake->fault) &&
	    (!needs_declaration(text_trace) || intake->declare(intake, declare_batch)))
		add_batch(text_trace, &intake->fault);
	if (intake->fault.is_set || (!intake->has_more && intake->reception != RECEPTION_GOES_ON))
		intake->declare(intake, declare_end);
}

bool text_trace_list(const struct text_trace *text_trace, enum other_lines which, struct text *out, struct error *err)
{
	SCOPED(call_memory) memory = { 0 };
	SCOPED(text) bytes = { 0 };
	SCOPED(line_reader) reader = { 0 };
	uint64_t lines = 0, left_out = 0;

	for (size_t i = 0; i < text_trace->chunks.count; lines += text_trace->chunks.at[i++]->lines) {
		const struct chunk *chunk = text_trace->chunks.at[i];
		if (!chunk->others[which].count || out->len > LONGEST_LIST) {
			left_out += chunk->others[which].count;
			continue;
		}
		if (!chunk_read(text_trace, chunk, &bytes, err))
			return false;
		for (line_reader_start(&reader, text_trace, chunk, text_slice(&bytes), &memory);
		     line_reader_next(&reader);) {
			enum line_kind kind = reader.line.kind;

			if (which == OTHER_STRAYS ? kind != LINE_STRAY
						  : kind != LINE_COMMENT && kind != LINE_TASK_CHANGE)
				continue;
			text_printf(out, "%6" PRIu64 "  ", lines + reader.lines);
			text_add(out, reader.line.text);
			text_char(out, '\n');
		}
	}
	if (left_out)
		text_printf(out, "and %s more\n", grouped(left_out).text);
	return true;
}
