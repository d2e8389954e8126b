#include "loader/text/chunks.h"
#include "loader/text/escapes.h"
#include "loader/text/frame_lines.h"
#include "loader/text/line_reader.h"

enum { FIRST_LOOK = 2 << 10, LAST_LOOK = 64 << 10 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool text_trace_read(const struct text_trace *text_trace, uint64_t offset, size_t size, struct text *out,
		     struct error *err)
{
	out->len = 0;
	if (!text_trace->buffer)
		return file_append(&text_trace->source->file, offset, size, out, err);
	text_add(out, (struct slice){ text_slice(&text_trace->memory).at + offset, size });
	return true;
}

static bool read_within_batch(const struct text_trace *text_trace, uint64_t offset, size_t size, struct text *out,
			      struct error *err)
{
	return text_trace_read(text_trace, offset, (size_t)MIN(size, text_trace->size - offset), out, err);
}

/* A stack's frames follow its line, and a loss takes its time from the next event. So this looks for a plain event. */
size_t settled_length(struct slice bytes, char line_end, bool may_be_wrapped)
{
	struct parsed_event parsed;
	struct text_line line;
	bool is_followed = false;

	for (const char *end = memrchr(bytes.at, line_end, bytes.len), *before; end; end = before) {
		before = memrchr(bytes.at, line_end, (size_t)(end - bytes.at));
		const char *start = before ? before + 1 : bytes.at;

		line_parse(line_trimmed((struct slice){ start, (size_t)(end - start) }), &line);
		if (line.kind != LINE_EVENT && line.kind != LINE_GRAPH) {
			is_followed |= line.kind == LINE_STRAY;
			continue;
		}
		/* perf pads a task's name only if no call chain follows. */
		if ((line_is_of_perf(&line) && (is_followed || peek(line.text) != ' ')) || may_be_wrapped)
			return (size_t)(start - bytes.at);
		if (line.kind == LINE_EVENT)
			parsed_event_begin(&parsed, line.body);
		if (line.kind == LINE_GRAPH || (parsed.known->syntax != SYNTAX_STACK && !has_stack_field(line.body)))
			return (size_t)(end + 1 - bytes.at);
	}
	return 0;
}

/*
 * Returns the start of the first whole line that cannot continue an earlier one, or 0 if there is none. A stray line
 * can, but @takes_stray settles for one that is no frame.
 */
static size_t first_independent_line(struct slice bytes, char line_end, bool takes_stray)
{
	struct slice rest = bytes;
	struct text_line line;

	for (slice_cut(&rest, line_end); rest.len;) {
		struct slice whole = slice_cut(&rest, line_end), text = line_trimmed(whole);

		line_parse(text, &line);
		if (rest.len && (line.kind >= LINE_EVENT ||
				 (takes_stray && line.kind != LINE_BLANK && !frame_line_find(&text, false, true) &&
				  !frame_line_find(&text, true, true))))
			return (size_t)(whole.at - bytes.at);
	}
	return 0;
}

/* Returns where chunk @number begins: at the first suitable line after its nominal offset. */
static uint64_t boundary(const struct text_trace *text_trace, size_t number, struct error *err)
{
	uint64_t offset = text_trace->taken + (uint64_t)number * CHUNK_SIZE;
	SCOPED(text) bytes = { 0 };

	if (!number && offset)
		return offset;
	if (!number) {
		read_within_batch(text_trace, 0, strlen(BYTE_ORDER_MARK), &bytes, err);
		return slice_is(text_slice(&bytes), BYTE_ORDER_MARK) ? bytes.len : 0;
	}
	for (size_t size = FIRST_LOOK; offset < text_trace->size && size <= LAST_LOOK; size *= 2) {
		if (!read_within_batch(text_trace, offset, size, &bytes, err))
			break;
		escapes_undo(&bytes, text_trace->line_end);
		size_t start = first_independent_line(text_slice(&bytes), text_trace->line_end, false);

		if (!start && size == LAST_LOOK && bytes.len == size)
			start = first_independent_line(text_slice(&bytes), text_trace->line_end, true);
		if (start)
			return offset + start;
	}
	/* This is the end of the text, or the middle of a line that is too long to be an event's. */
	return MIN(offset + LAST_LOOK, text_trace->size);
}

bool chunk_locate(struct text_trace *text_trace, size_t number, struct text *bytes, struct error *err)
{
	struct chunk *chunk = text_trace->chunks.at[text_trace->batch_start + number];

	chunk->start = boundary(text_trace, number, err);
	chunk->size = (uint32_t)(boundary(text_trace, number + 1, err) - chunk->start);
	if (err->is_set || !text_trace_read(text_trace, chunk->start, chunk->size, bytes, err))
		return false;
	chunk->has_escapes = escapes_undo(bytes, text_trace->line_end);
	chunk->ends_batch = chunk->start + chunk->size == text_trace->size;
	chunk->has_zeros = memchr(text_slice(bytes).at, 0, bytes->len);
	return true;
}

bool chunk_read(const struct text_trace *text_trace, const struct chunk *chunk, struct text *bytes, struct error *err)
{
	if (!text_trace_read(text_trace, chunk->start, chunk->size, bytes, err))
		return false;
	if (chunk->has_escapes)
		escapes_undo(bytes, text_trace->line_end);
	return true;
}

void chunks_drop(struct text_trace *text_trace, size_t first)
{
	while (text_trace->chunks.count > first) {
		struct chunk *chunk = text_trace->chunks.at[--text_trace->chunks.count];

		line_notes_free(chunk->notes);
		vec_free(chunk->blocks);
		vec_free(chunk->carried_calls);
		free(chunk);
	}
}
