#include "loader/text/event_frames.h"

#include "loader/text/frame_lines.h"
#include "loader/text/perf_script.h"
#include "loader/text/prefixes.h"

/* A frame can have a prefix only if its event's line has. */
static inline bool has_prefix(const struct line_reader *reader)
{
	return reader->line.text.at != reader->whole.at;
}

static bool is_empty(struct slice text, void *unused)
{
	(void)unused;
	return !text.len;
}

static bool is_blank_behind_prefixes(struct slice text)
{
	return eat_doubtful_prefixes(&text, is_empty, NULL);
}

struct slice frames_take_lines(struct line_reader *reader)
{
	bool is_of_perf = line_is_of_perf(&reader->line);
	struct slice first = { .at = "" };

	reader->frames = (struct slice){ reader->rest.at, 0 };
	reader->has_frame_with_object = reader->has_frame_without = false;
	for (struct slice rest = reader->rest; rest.len; reader->lines++) {
		struct slice whole = slice_cut(&rest, reader->text_trace->line_end), text = line_trimmed(whole);

		if (line_reader_has_hole(reader, whole))
			break;
		if (text.len && frame_line_find(&text, is_of_perf, has_prefix(reader))) {
			first = first.len ? first : text;
			reader->frames.len = (size_t)(whole.at + whole.len - reader->frames.at);
			reader->has_frame_with_object |= peek_last(text) == ')';
			reader->has_frame_without |= peek_last(text) != ')';
		} else if (text.len && !(is_of_perf && first.len && perf_script_is_source_line(text)) &&
			   !(has_prefix(reader) && is_blank_behind_prefixes(text))) {
			break;
		}
		reader->rest = rest;
	}
	return first;
}

bool line_reader_frame(struct line_reader *reader, struct text_value *frame)
{
	bool is_of_perf = line_is_of_perf(&reader->line);
	struct slice text = reader->own_frame;
	bool is_found = text.len && frame_line_find(&text, is_of_perf, false);

	reader->own_frame.len = 0;
	while (!is_found) {
		if (!reader->frames.len)
			return false;
		text = line_trimmed(slice_cut(&reader->frames, reader->text_trace->line_end));
		/* With no prefixes, each of these lines is known to be a frame, a source line or blank. */
		is_found = has_prefix(reader) ? frame_line_find(&text, is_of_perf, true)
					      : text.len && !(is_of_perf && perf_script_is_source_line(text));
	}
	*frame = frame_line_parse(text, is_of_perf, &reader->frame_name);
	return true;
}

/* perf ends every frame with its object, or none. Where a frame was wrapped, its object is on the line after it. */
static bool has_broken_frame(const struct line_reader *reader)
{
	if (!reader->has_frame_without || line_reader_is_at_end(reader))
		return false;
	struct slice rest = reader->rest, next = line_trimmed(slice_cut(&rest, reader->text_trace->line_end));

	return reader->has_frame_with_object || (peek_last(next) == ')' && !slice_contains(next, ": "));
}

/*
 * perf pads a task's name only if no chain follows, which spares most lines a close look at the next. But all the text
 * may have been indented, and then a frame has an address where an event has its task's name.
 */
static inline bool may_have_chain(const struct line_reader *reader)
{
	struct slice start = reader->line.text, next = reader->rest;

	if (!slice_eat(&start, "  ") || peek(next) != ' ' || reader->line.task == TASK_UNKNOWN)
		return true;
	eat_padding(&next);
	return take_run(&next, hex_bytes).len && is_space(peek(next));
}

bool frames_take_chain(struct line_reader *reader)
{
	struct text_line *line = &reader->line;
	struct slice first = { .at = "" };

	if (may_have_chain(reader)) {
		first = frames_take_lines(reader);
		if (has_broken_frame(reader))
			return false;
	} else {
		reader->frames.len = 0;
	}
	reader->own_frame.len = 0;
	if (line->is_sample) {
		struct slice place = line->body, name = take_word(&place);
		struct slice data_address = perf_script_take_data_address(&place, first.len);

		if (!first.len && perf_script_is_frame(place))
			first = reader->own_frame = place;
		reader->rewritten.len = 0;
		perf_script_write_sample(name, line->period, data_address, first, &reader->rewritten);
		/* An event that has some other text, such as a BPF program's output, keeps that. */
		if (first.len || !place.len)
			line->body = text_slice(&reader->rewritten);
	}
	line->has_chain = first.len;
	return true;
}

static bool begins_with_field(struct slice text, void *unused)
{
	(void)unused;
	eat_spaces(&text);
	return take_run(&text, word_bytes).len && eat(&text, '=');
}

void frames_take_stack_fields(struct line_reader *reader)
{
	struct text *out = &reader->rewritten;
	struct text_line next;

	out->len = 0;
	text_add(out, reader->line.body);
	while (has_stack_field(text_slice(out))) {
		const char *separator = "";

		out->len -= strlen("STACK:");
		frames_take_lines(reader);
		while (reader->frames.len) {
			struct slice frame = line_trimmed(slice_cut(&reader->frames, reader->text_trace->line_end));

			if (frame_line_find(&frame, false, has_prefix(reader))) {
				text_string(out, separator);
				text_add(out, slice_trim(slice_from(slice_trim(frame), strlen("=>"))));
				separator = " <- ";
			}
		}
		struct slice rest = reader->rest, whole = slice_cut(&rest, reader->text_trace->line_end);

		line_parse(line_trimmed(whole), &next);
		if (next.kind != LINE_STRAY || line_reader_has_hole(reader, whole) ||
		    !(begins_with_field(next.text, NULL) || eat_doubtful_prefixes(&next.text, begins_with_field, NULL)))
			break;
		text_char(out, ' ');
		text_add(out, slice_trim(next.text));
		reader->rest = rest;
		reader->lines++;
	}
	reader->line.body = (struct slice){ out->at, MIN(out->len, LONGEST_LINE) };
}
