#include "loader/text/reading.h"

#include "loader/symbols/frames.h"
#include "loader/text/forms.h"
#include "loader/text/scanning.h"

void reading_start(struct text_reading *reading, const struct text_trace *text_trace, const struct chunk *chunk,
		   struct slice bytes, struct call_memory *memory)
{
	reading->text_trace = text_trace;
	reading->chunk = chunk;
	reading->memory = memory;
	reading->bytes = reading->rest = bytes;
	reading->lines = 0;
	reading->has_zeros = memchr(bytes.at, 0, bytes.len);
	reading->owes_exit = false;
}

/* A run of zeros has replaced some text, so the line joins the start of one line to the end of another. */
static inline bool has_hole(const struct text_reading *reading, struct slice line)
{
	return UNLIKELY(reading->has_zeros) && memchr(line.at, 0, line.len);
}

/* Consumes the lines of a stack trace. The first frame can be on the event's own line. */
static void take_frames(struct text_reading *reading)
{
	/* An empty slice may not point into the line. */
	struct slice first = reading->statement.text;
	const char *start = first.len ? first.at : reading->text.at + reading->text.len, *end = start + first.len;
	uint32_t lines = 0;

	for (struct slice rest = reading->rest; rest.len;) {
		struct slice whole = slice_cut(&rest, reading->text_trace->line_end), line = line_trimmed(whole);

		if (has_hole(reading, whole))
			break;
		lines++;
		if (!line.len)
			continue;
		if (!line_eat_arrow(&line))
			break;
		end = line.len ? line.at + line.len : end;
		reading->rest = rest;
		reading->lines += lines;
		lines = 0;
	}
	reading->frames = (struct slice){ start, (size_t)(end - start) };
}

bool reading_frame(struct text_reading *reading, struct text_value *frame)
{
	while (reading->frames.len) {
		struct slice line = line_trimmed(slice_cut(&reading->frames, reading->text_trace->line_end));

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

static void begin_statement(struct text_reading *reading, struct slice body)
{
	statement_begin(&reading->statement, body);
	if (UNLIKELY(reading->statement.known->syntax == SYNTAX_STACK))
		take_frames(reading);
}

/* For trace_printk() and trace_marker, a graph shows only the message. */
static void take_remark(struct text_reading *reading)
{
	struct slice remark = reading->graph.remark;

	begin_statement(reading, remark);
	if (reading->statement.known == &known_events[KNOWN_UNNAMED] ||
	    reading->statement.known == &known_events[KNOWN_FUNCTION])
		statement_begin_known(&reading->statement, KNOWN_PRINT, remark);
}

static void take_graph(struct text_reading *reading, struct slice text)
{
	struct graph_line *graph = &reading->graph;

	*graph = graph_parse(text);
	if (graph->step == GRAPH_NONE || graph->step == GRAPH_ARROW)
		return;
	reading->is_of_graph = true;
	reading->owes_exit = graph->step == GRAPH_LEAF;
	if (graph->step == GRAPH_REMARK)
		take_remark(reading);
	else
		calls_state(reading->memory, &reading->line, graph, graph->step != GRAPH_CLOSES, &reading->statement);
}

bool reading_next(struct text_reading *reading)
{
	struct text_line *line = &reading->line;
	struct statement *statement = &reading->statement;

	if (UNLIKELY(reading->owes_exit)) {
		reading->owes_exit = false;
		reading->leaf_duration = reading->graph.duration;
		calls_state(reading->memory, line, &reading->graph, false, statement);
		return true;
	}
	if (!reading->rest.len)
		return false;
	struct slice whole = slice_cut(&reading->rest, reading->text_trace->line_end);

	reading->text = line_trimmed(whole);
	reading->lines++;
	reading->is_of_graph = false;
	reading->leaf_duration = -1;
	if (has_hole(reading, whole))
		line_damage(slice_of("there are zero bytes in the text"), line);
	else
		line_parse(reading->text, line);
	if (reading->text_trace->buffer)
		line->buffer.len = 0;
	if (UNLIKELY(reading->text_trace->times == TIMES_IGNORED))
		line->time = NO_TIME;
	else if (UNLIKELY(line->time == NO_TIME) && reading->text_trace->times == TIMES_NEEDED &&
		 (line->kind == LINE_EVENT || line->kind == LINE_GRAPH))
		line->kind = LINE_STRAY;
	if (LIKELY(line->kind == LINE_EVENT)) {
		begin_statement(reading, line->body);
		if (UNLIKELY(statement->known == &known_events[KNOWN_GRAPH_ENTRY] ||
			     statement->known == &known_events[KNOWN_GRAPH_EXIT]))
			take_graph(reading, statement->text);
	} else if (line->kind > LINE_EVENT) {
		calls_follow(reading->memory, line);
		if (line->kind == LINE_GRAPH) {
			line->kind = LINE_EVENT;
			take_graph(reading, line->body);
		}
	}
	return true;
}
