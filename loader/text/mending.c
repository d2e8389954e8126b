#include "loader/text/mending.h"

#include "loader/message/spelling.h"
#include "loader/text/frame_lines.h"

/* Returns the next line if it is no event and could be the rest of one, and else an empty slice. */
static struct slice next_fragment(const struct line_reader *reader)
{
	struct slice rest = reader->rest, whole = slice_cut(&rest, reader->text_trace->line_end);
	struct text_line next;

	line_parse(line_trimmed(whole), &next);
	if (next.kind >= LINE_EVENT || line_reader_has_hole(reader, whole) || stray_looks_like_event(whole) ||
	    (peek(next.text) == '\t' && frame_line_find(&next.text, line_is_of_perf(&reader->line), false)))
		return slice_of("");
	return (struct slice){ whole.at, line_width(whole) };
}

/* No space stands between a field's name and its value, so a break there was made at a column. */
static bool lacks_space(struct slice start, struct slice next)
{
	return peek_last(start) != ' ' &&
	       !(peek_last(start) == '=' && is_digit(peek(next)) && !key_ends_with(start, " ="));
}

/*
 * Joins the parts of a line that was wrapped, and parses it again. A quotation may have marked each part, or only the
 * first. Returns false if the line may now differ from the original.
 */
static bool join_wrapped(struct line_reader *reader)
{
	const struct mangling *mangling = reader->chunk->mangling;
	struct slice last = { reader->whole.at, line_width(reader->whole) };
	struct slice prefix = { last.at, (size_t)(reader->line.text.at - last.at) }, part;
	struct text *out = &reader->joined;
	bool is_certain = true;

	out->len = 0;
	text_add(out, last);
	while (out->len < LONGEST_LINE && (part = next_fragment(reader)).len && mangling_wraps(mangling, last, part)) {
		is_certain &= mangling_tells_joint(mangling, last, part);
		last = part;
		if (part.len >= prefix.len && slice_equal(prefix, (struct slice){ part.at, prefix.len }))
			take(&part, prefix.len);
		if (mangling->margin_kind != MARGIN_WRAPPED_ANYWHERE && lacks_space(text_slice(out), part)) {
			text_char(out, ' ');
			eat_spaces(&part);
		}
		text_add(out, part);
		line_reader_skip(reader, 0);
		reader->lines++;
		reader->is_joined = true;
	}
	if (reader->is_joined)
		line_parse(line_trimmed(text_slice(out)), &reader->line);
	/* A fragment that is left over had room on the line. It may be a message's second line, or the rest of this. */
	struct text_line next;

	line_parse(line_trimmed(next_fragment(reader)), &next);
	return is_certain && next.kind != LINE_STRAY;
}

static bool has_stack_heading(struct slice body)
{
	return slice_contains(body, "stack trace") || has_stack_field(body);
}

enum flaw mend_line(struct line_reader *reader)
{
	const struct mangling *mangling = reader->chunk->mangling;
	const struct text_line *line = &reader->line;

	if (line->kind < LINE_STRAY)
		return FLAW_NONE;
	bool may_go_on = line->kind == LINE_STRAY ? stray_looks_like_event(line->text) : !has_stack_heading(line->body);

	if (mangling->margin_kind > MARGIN_CUT && may_go_on && !join_wrapped(reader))
		return FLAW_WRAPPED;
	if (reader->is_joined && line->kind == LINE_EVENT && event_is_incomplete(line->body))
		return FLAW_WRAPPED;
	return mangling_flaw(mangling, line, line_width(reader->whole), line_reader_offset(reader));
}
