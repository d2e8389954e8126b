#include "loader/text/line_reader.h"

#include "loader/text/event_frames.h"
#include "loader/text/mending.h"
#include "loader/text/perf_script.h"

void line_reader_start(struct line_reader *reader, const struct text_trace *text_trace, const struct chunk *chunk,
		       struct slice bytes, struct call_memory *memory)
{
	reader->text_trace = text_trace;
	reader->chunk = chunk;
	reader->memory = memory;
	reader->bytes = reader->rest = bytes;
	reader->lines = 0;
	reader->has_pending_exit = false;
}

void line_reader_free(struct line_reader *reader)
{
	text_free(&reader->joined);
	text_free(&reader->rewritten);
	text_free(&reader->frame_name);
}

static void begin_event(struct line_reader *reader, struct slice body)
{
	parsed_event_begin(&reader->parsed, body);
	if (UNLIKELY(reader->parsed.known->syntax == SYNTAX_STACK)) {
		reader->own_frame = reader->parsed.text;
		frames_take_lines(reader);
	}
}

/* A flawed line's values cannot be believed, and it may be of any CPU's business, as a wakeup is. */
__attribute__((noinline)) static void make_damage(struct line_reader *reader)
{
	struct text_line *line = &reader->line;
	struct slice buffer = line->buffer, text = line->text;

	frames_take_lines(reader);
	line_damage(slice_of(flaw_cause(reader->flaw)), line);
	line->buffer = buffer;
	line->text = text;
}

/* A switch or a wakeup lacks its usual end, which need not mean that it was cut. */
__attribute__((noinline)) static enum flaw flaw_of_incomplete(const struct line_reader *reader)
{
	const struct text_line *line = &reader->line;

	if (slice_contains(line->body, " → ") || slice_contains(line->body, " on CPU "))
		return FLAW_BRIEF;
	/* perf writes a space after the name, which a line that was wrapped there has mostly lost. */
	if (line->system.len && perf_script_lacks_fields(line->body) &&
	    (peek_last(line->body) != ':' || line_width(reader->whole) > line_trimmed(reader->whole).len))
		return FLAW_NONE;
	return line_reader_is_at_end(reader) ? FLAW_NONE : FLAW_INCOMPLETE;
}

static inline void take_line(struct line_reader *reader)
{
	struct text_line *line = &reader->line;

	reader->whole = slice_cut(&reader->rest, reader->text_trace->line_end);
	reader->lines++;
	reader->flaw = FLAW_NONE;
	reader->is_joined = false;
	if (line_reader_has_hole(reader, reader->whole)) {
		line_damage(slice_of("there are zero bytes in the text"), line);
		return;
	}
	line_parse(line_trimmed(reader->whole), line);
	if (UNLIKELY(reader->chunk->mangling))
		reader->flaw = mend_line(reader);
	if (line->kind == LINE_EVENT && !reader->flaw && UNLIKELY(event_is_incomplete(line->body)))
		reader->flaw = flaw_of_incomplete(reader);
	if (line->kind == LINE_EVENT && !reader->flaw && UNLIKELY(line_is_of_perf(line)) && !frames_take_chain(reader))
		reader->flaw = FLAW_INCOMPLETE;
	if (UNLIKELY(reader->flaw))
		make_damage(reader);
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
	reader->is_of_graph = false;
	reader->leaf_duration = -1;
	take_line(reader);
	if (reader->text_trace->buffer)
		line->buffer.len = 0;
	if (UNLIKELY(reader->text_trace->times == TIMES_IGNORED))
		line->time = NO_TIME;
	else if (UNLIKELY(line->time == NO_TIME) && reader->text_trace->times == TIMES_NEEDED &&
		 (line->kind == LINE_EVENT || line->kind == LINE_GRAPH))
		line->kind = LINE_STRAY;
	if (LIKELY(line->kind == LINE_EVENT)) {
		if (UNLIKELY(has_stack_field(line->body)))
			frames_take_stack_fields(reader);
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
