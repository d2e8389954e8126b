#include "loader/text/text_trace.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/cut_comments.h"
#include "loader/index/reorder.h"
#include "loader/text/types.h"

enum { LOOK_FOR_LINE_END = 64 << 10, LONGEST_LIST = 64 << 20 };

struct text_trace *text_trace_of_file(struct source *source)
{
	struct text_trace *text_trace = NEW(struct text_trace);

	text_trace->source = source;
	text_trace->size = source->file.size;
	text_trace->target = &source->target;
	return text_trace;
}

struct text_trace *text_trace_of_buffer(struct buffer *buffer, struct text text)
{
	struct text_trace *text_trace = NEW(struct text_trace);

	*text_trace = (struct text_trace){ .source = buffer->source,
					   .buffer = buffer,
					   .memory = text,
					   .size = text.len,
					   .target = &text_trace->own_target };
	target_init(text_trace->target);
	return text_trace;
}

static void free_table(struct type_table *table)
{
	idmap_free(&table->keys);
	vec_free(table->types);
}

void text_trace_free(struct text_trace *text_trace)
{
	chunks_free(text_trace);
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

	if (!text_trace_read(text_trace, 0, LOOK_FOR_LINE_END, &head, err))
		return false;
	text_trace->line_end = line_end_of(text_slice(&head));
	return true;
}

/* This is the serial pass that gives each chunk what its graph needs from earlier ones; see calls.h. */
static bool carry_calls_forward(struct text_trace *text_trace, struct error *err)
{
	SCOPED(call_memory) memory = { .functions = &text_trace->functions };
	SCOPED(text) bytes = { 0 };
	struct line_reader reader;

	vec_each(chunk, text_trace->chunks) {
		if (!chunk->has_graph)
			continue;
		if (!source_goes_on(text_trace->source, "pairing calls", chunk->start, text_trace->size, err) ||
		    !chunk_read(text_trace, chunk, &bytes, err))
			return false;
		memory.current_chunk = chunk;
		line_reader_start(&reader, text_trace, chunk, text_slice(&bytes), &memory);
		while (line_reader_next(&reader))
			continue;
	}
	return true;
}

static struct buffer *buffer_of(struct text_trace *text_trace, size_t first, const struct text_block *text_block)
{
	struct recording *recording = text_trace->source->recording;
	SCOPED(text) name = { 0 };

	if (text_trace->buffer)
		return text_trace->buffer;
	escape_for_display(&name, text_block->buffer);
	for (size_t i = first; i < recording->buffers.count; i++)
		if (slice_is(text_slice(&name), recording->buffers.at[i]->name))
			return recording->buffers.at[i];
	struct buffer *buffer = source_add_buffer(text_trace->source, text_block->buffer);

	buffer->kind = "lines of text";
	buffer->clock = "not told";
	return buffer;
}

static bool add_blocks(struct text_trace *text_trace, uint64_t overwritten, struct error *err)
{
	struct recording *recording = text_trace->source->recording;
	size_t first_buffer = recording->buffers.count;
	const struct text_block *before = NULL;
	SCOPED(stream_set) stream_set = { 0 };

	vec_each(chunk, text_trace->chunks) {
		vec_each(text_block, chunk->blocks) {
			/* A block with only gap rows has no times, so it stands at the end of the previous block. */
			if (text_block->earliest > text_block->latest)
				text_block->earliest = text_block->latest = before ? before->latest : NO_TIME;
			text_block->buffer = arena_slice(&recording->catalog.arena, text_block->buffer);
			text_block->overwritten = before ? 0 : overwritten;
			before = text_block;
			struct buffer *buffer = buffer_of(text_trace, first_buffer, text_block);
			struct stream *stream = stream_set_choose(
				&stream_set,
				&(struct stream){ .buffer = buffer, .cpu = CPU_UNKNOWN, .offset = chunk->start },
				text_block->earliest, text_block->latest, err);

			if (!stream)
				return false;
			buffer->target = text_trace->target;
			buffer->has_no_time = text_trace->times == TIMES_IGNORED;
			buffer->is_in_ticks |= text_block->is_in_ticks;
			stream->is_complete = true;
			stream_add_scanned_block(stream, text_block, chunk->start,
						 chunk->size / (uint32_t)chunk->blocks.count, chunk->size);
		}
	}
	if (!before)
		buffer_of(text_trace, first_buffer, &(struct text_block){ .buffer = { .at = "" } });
	return true;
}

static void describe_others(struct text_trace *text_trace, enum other_lines which, const char *label)
{
	struct source *source = text_trace->source;
	uint64_t count = 0, lines = 0, first = 0;

	vec_each(chunk, text_trace->chunks) {
		first = count ? first : lines + chunk->first_stray + 1;
		count += chunk->others[which];
		lines += chunk->lines;
	}
	if (count && !text_trace->buffer)
		property_list_link(property_list_add(&source->header, 0, label, "%s", grouped(count).text), LINK_TEXT,
				   source_add_text(source, which));
	if (count && which == OTHER_STRAYS)
		source_add_note(source, "%s line%s of the text %s, from line %s on; `dump --all` shows them",
				grouped(count).text, plural(count), count == 1 ? "is no event" : "are no events",
				grouped(first).text);
}

static void describe(struct text_trace *text_trace, const struct prescan_result *result)
{
	struct source *source = text_trace->source;

	source->cpu_count = MAX(source->cpu_count, result->cpu_count);
	source->cpu_count = MAX(source->cpu_count, result->heading_cpu_count);
	source->may_have_more_cpus = !text_trace->buffer && !result->heading_cpu_count;
	vec_each(comm_seen, result->last_comms)
		source_add_saved_name(source, comm_seen->task, comm_seen->name);
	describe_others(text_trace, OTHER_COMMENTS, "Comment lines");
	describe_others(text_trace, OTHER_STRAYS, "Other lines");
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
		if (!chunk->has_cut_comments || text_trace->buffer)
			continue;
		if (!chunk_read(text_trace, chunk, &bytes, err))
			return false;
		for (struct slice rest = text_slice(&bytes); rest.len;) {
			struct slice line = line_trimmed(slice_cut(&rest, text_trace->line_end));

			if (line.len && line.at[0] == '#')
				text_printf(&comments, "%.*s\n", SLICE_ARGS(line));
		}
	}
	source_read_cut_comments(text_trace->source, text_slice(&comments), "# ");
	return true;
}

bool text_trace_open(struct text_trace *text_trace, struct error *err)
{
	SCOPED(prescan_result) result = { 0 };

	if (!find_line_end(text_trace, err) || !prescan_run(text_trace, &result, err) ||
	    !text_types_add(text_trace, &result, err) || !carry_calls_forward(text_trace, err) ||
	    !read_cut_comments(text_trace, err) ||
	    !add_blocks(text_trace, result.has_losses ? 0 : result.overwritten, err))
		return false;
	text_trace->has_overwritten = result.overwritten;
	describe(text_trace, &result);
	return true;
}

bool text_trace_list(const struct text_trace *text_trace, enum other_lines which, struct text *out, struct error *err)
{
	SCOPED(call_memory) memory = { 0 };
	SCOPED(text) bytes = { 0 };
	struct line_reader reader;
	uint64_t lines = 0, left_out = 0;

	for (const struct chunk *chunk = text_trace->chunks.at;
	     chunk < text_trace->chunks.at + text_trace->chunks.count; lines += chunk++->lines) {
		if (!chunk->others[which] || out->len > LONGEST_LIST) {
			left_out += chunk->others[which];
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
			text_add(out, reader.text);
			text_char(out, '\n');
		}
	}
	if (left_out)
		text_printf(out, "and %s more\n", grouped(left_out).text);
	return true;
}
