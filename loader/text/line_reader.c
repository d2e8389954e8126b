#include "loader/text/line_reader.h"

#include "loader/symbols/frames.h"
#include "loader/text/forms.h"
#include "loader/text/tokens.h"

void line_reader_start(struct line_reader *reader, const struct text_trace *text_trace, const struct chunk *chunk,
		       struct slice bytes, struct call_memory *memory)
{
	reader->text_trace = text_trace;
	reader->chunk = chunk;
	reader->memory = memory;
	reader->bytes = reader->rest = bytes;
	reader->lines = 0;
	reader->has_zeros = memchr(bytes.at, 0, bytes.len);
	reader->has_pending_exit = false;
}

/* A run of zeros has replaced some text, so the line joins the start of one line to the end of another. */
static inline bool has_hole(const struct line_reader *reader, struct slice line)
{
	return UNLIKELY(reader->has_zeros) && memchr(line.at, 0, line.len);
}

/* Consumes the lines of a stack trace. The first frame can be on the event's own line. */
static void take_frames(struct line_reader *reader)
{
	/* An empty slice may not point into the line. */
	struct slice first = reader->parsed.text;
	const char *start = first.len ? first.at : reader->text.at + reader->text.len, *end = start + first.len;
	uint32_t lines = 0;

	for (struct slice rest = reader->rest; rest.len;) {
		struct slice whole = slice_cut(&rest, reader->text_trace->line_end), line = line_trimmed(whole);

		if (has_hole(reader, whole))
			break;
		lines++;
		if (!line.len)
			continue;
		if (!line_eat_arrow(&line))
			break;
		end = line.len ? line.at + line.len : end;
		reader->rest = rest;
		reader->lines += lines;
		lines = 0;
	}
	reader->frames = (struct slice){ start, (size_t)(end - start) };
}

bool line_reader_frame(struct line_reader *reader, struct text_value *frame)
{
	while (reader->frames.len) {
		struct slice line = line_trimmed(slice_cut(&reader->frames, reader->text_trace->line_end));

		if (!line_eat_arrow(&line))
			continue;
		eat_spaces(&line);
		if (slice_eat(&line, "[FTRACE TRAMPOLINE]")) {
			*frame = (struct text_value){ .text = { .at = "" }, .number = TRAMPOLINE_MARKER };
			return true;
		}
		struct slice word = take_word(&line), rest = word;

		*frame = (struct text_value){ .text = { .at = "" } };
		if (slice_is(word, "(nil)") || (eat(&rest, '<') && eat_hex(&rest, &frame->number)))
			return true;
		rest = word;
		/* Anything else, such as a file's name, is kept whole as the frame's name. */
		if (!value_eat_function(&rest, frame) || rest.len)
			*frame = (struct text_value){ .text = word };
		return true;
	}
	return false;
}

static void begin_event(struct line_reader *reader, struct slice body)
{
	parsed_event_begin(&reader->parsed, body);
	if (UNLIKELY(reader->parsed.known->syntax == SYNTAX_STACK))
		take_frames(reader);
}

/* For trace_printk() and trace_marker, a graph shows only the message. */
static void take_remark(struct line_reader *reader)
{
	struct slice remark = reader->graph.remark;

	begin_event(reader, remark);
	if (reader->parsed.known == &known_events[KNOWN_UNNAMED] ||
	    reader->parsed.known == &known_events[KNOWN_FUNCTION])
		parsed_event_begin_known(&reader->parsed, KNOWN_PRINT, remark);
}

static void take_graph(struct line_reader *reader, struct slice text)
{
	struct graph_line *graph = &reader->graph;

	*graph = graph_parse(text);
	if (graph->step == GRAPH_NONE || graph->step == GRAPH_ARROW)
		return;
	reader->is_of_graph = true;
	reader->has_pending_exit = graph->step == GRAPH_LEAF;
	if (graph->step == GRAPH_REMARK)
		take_remark(reader);
	else
		calls_make_event(reader->memory, &reader->line, graph, graph->step != GRAPH_CLOSES, &reader->parsed);
}

bool line_reader_next(struct line_reader *reader)
{
	struct text_line *line = &reader->line;
	struct parsed_event *parsed = &reader->parsed;

	if (UNLIKELY(reader->has_pending_exit)) {
		reader->has_pending_exit = false;
		reader->leaf_duration = reader->graph.duration;
		calls_make_event(reader->memory, line, &reader->graph, false, parsed);
		return true;
	}
	if (!reader->rest.len)
		return false;
	struct slice whole = slice_cut(&reader->rest, reader->text_trace->line_end);

	reader->text = line_trimmed(whole);
	reader->lines++;
	reader->is_of_graph = false;
	reader->leaf_duration = -1;
	if (has_hole(reader, whole))
		line_damage(slice_of("there are zero bytes in the text"), line);
	else
		line_parse(reader->text, line);
	if (reader->text_trace->buffer)
		line->buffer.len = 0;
	if (UNLIKELY(reader->text_trace->times == TIMES_IGNORED))
		line->time = NO_TIME;
	else if (UNLIKELY(line->time == NO_TIME) && reader->text_trace->times == TIMES_NEEDED &&
		 (line->kind == LINE_EVENT || line->kind == LINE_GRAPH))
		line->kind = LINE_STRAY;
	if (LIKELY(line->kind == LINE_EVENT)) {
		begin_event(reader, line->body);
		if (UNLIKELY(parsed->known->is_of_graph))
			take_graph(reader, parsed->text);
	} else if (line->kind > LINE_EVENT) {
		calls_follow(reader->memory, line);
		if (line->kind == LINE_GRAPH) {
			line->kind = LINE_EVENT;
			take_graph(reader, line->body);
		}
	}
	return true;
}
