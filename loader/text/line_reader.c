#include "loader/text/line_reader.h"

#include "loader/text/frame_lines.h"
#include "loader/text/perf_script.h"
#include "loader/text/prefixes.h"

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

/* A run of zeros has replaced some text, so the line joins the start of one line to the end of another. */
static inline bool has_hole(const struct line_reader *reader, struct slice line)
{
	return UNLIKELY(reader->chunk->has_zeros) && memchr(line.at, 0, line.len);
}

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

/* Consumes the lines of frames that come next, with any blank lines among and after them. Returns the first frame. */
static struct slice take_frames(struct line_reader *reader)
{
	bool is_of_perf = line_is_of_perf(&reader->line);
	struct slice first = { .at = "" };

	reader->frames = (struct slice){ reader->rest.at, 0 };
	reader->has_frame_with_object = reader->has_frame_without = false;
	for (struct slice rest = reader->rest; rest.len; reader->lines++) {
		struct slice whole = slice_cut(&rest, reader->text_trace->line_end), text = line_trimmed(whole);

		if (has_hole(reader, whole))
			break;
		if (text.len && frame_line_find(&text, is_of_perf, has_prefix(reader))) {
			first = first.len ? first : text;
			reader->frames.len = (size_t)(whole.at + whole.len - reader->frames.at);
			reader->has_frame_with_object |= peek_last(text) == ')';
			reader->has_frame_without |= peek_last(text) != ')';
		} else if (text.len && !(has_prefix(reader) && is_blank_behind_prefixes(text))) {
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
		/* With no prefixes, each of these lines is known to be a frame or blank. */
		is_found = has_prefix(reader) ? frame_line_find(&text, is_of_perf, true) : text.len > 0;
	}
	*frame = frame_line_parse(text, is_of_perf, &reader->frame_name);
	return true;
}

static void begin_event(struct line_reader *reader, struct slice body)
{
	parsed_event_begin(&reader->parsed, body);
	if (UNLIKELY(reader->parsed.known->syntax == SYNTAX_STACK)) {
		reader->own_frame = reader->parsed.text;
		take_frames(reader);
	}
}

/* An excerpt may end anywhere, and no span reaches across its end. */
static bool is_at_end(const struct line_reader *reader)
{
	return !reader->rest.len && reader->chunk->ends_batch;
}

/* perf ends every frame with its object, or none. Where a frame was wrapped, its object is on the line after it. */
static bool has_broken_frame(const struct line_reader *reader)
{
	if (!reader->has_frame_without || is_at_end(reader))
		return false;
	struct slice rest = reader->rest, next = line_trimmed(slice_cut(&rest, reader->text_trace->line_end));

	return reader->has_frame_with_object || (peek_last(next) == ')' && !slice_contains(next, ": "));
}

/*
 * A sample with no chain has its place on its own line, and that is then a chain of one frame. Returns false if the
 * chain is not whole.
 */
__attribute__((noinline)) static bool take_chain(struct line_reader *reader)
{
	struct text_line *line = &reader->line;
	struct slice first = { .at = "" }, start = line->text;

	/* perf pads a task's name only if no chain follows, which spares most lines a look at the next. */
	if (!slice_eat(&start, "  ") || peek(reader->rest) != ' ' || line->task == TASK_UNKNOWN) {
		first = take_frames(reader);
		if (has_broken_frame(reader))
			return false;
	} else {
		reader->frames.len = 0;
	}
	reader->own_frame.len = 0;
	if (line->is_sample) {
		struct slice place = line->body, name = take_word(&place);

		if (!first.len && perf_script_is_frame(place))
			first = reader->own_frame = place;
		reader->rewritten.len = 0;
		perf_script_write_sample(name, line->period, first, &reader->rewritten);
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

/* Puts a synthetic event's lines together as "pid=7 stack=f+0x1/0x9 <- g+0x2/0x9 who=sh", as its recording is shown. */
__attribute__((noinline)) static void take_stack_fields(struct line_reader *reader)
{
	struct text *out = &reader->rewritten;
	struct text_line next;

	out->len = 0;
	text_add(out, reader->line.body);
	while (has_stack_field(text_slice(out))) {
		const char *separator = "";

		out->len -= strlen("STACK:");
		take_frames(reader);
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
		if (next.kind != LINE_STRAY || has_hole(reader, whole) ||
		    !(begins_with_field(next.text, NULL) || eat_doubtful_prefixes(&next.text, begins_with_field, NULL)))
			break;
		text_char(out, ' ');
		text_add(out, slice_trim(next.text));
		reader->rest = rest;
		reader->lines++;
	}
	reader->line.body = (struct slice){ out->at, MIN(out->len, LONGEST_LINE) };
}

/* Returns the next line if it is no event and could be the rest of one, and else an empty slice. */
static struct slice next_fragment(const struct line_reader *reader)
{
	struct slice rest = reader->rest, whole = slice_cut(&rest, reader->text_trace->line_end);
	struct text_line next;

	line_parse(line_trimmed(whole), &next);
	if (next.kind >= LINE_EVENT || has_hole(reader, whole) || stray_looks_like_event(whole) ||
	    peek(next.text) == '\t')
		return slice_of("");
	return (struct slice){ whole.at, line_width(whole) };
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
		if (mangling->margin_kind != MARGIN_WRAPPED_ANYWHERE && peek_last(text_slice(out)) != ' ') {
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
	if (mangling->margin_kind == MARGIN_WRAPPED_ANYWHERE)
		return is_certain;
	/* A fragment that is left over had room on the line. It may be a message's second line, or the rest of this. */
	struct text_line next;

	line_parse(line_trimmed(next_fragment(reader)), &next);
	return is_certain && next.kind != LINE_STRAY;
}

static bool has_stack_heading(struct slice body)
{
	return slice_contains(body, "stack trace") || has_stack_field(body);
}

/* Mends a line of a mangled batch if that can be done for certain, and otherwise returns its flaw. */
__attribute__((noinline)) static enum flaw mend(struct line_reader *reader)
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

/* A flawed line's values cannot be believed, and it may be of any CPU's business, as a wakeup is. */
__attribute__((noinline)) static void make_damage(struct line_reader *reader)
{
	struct text_line *line = &reader->line;
	struct slice buffer = line->buffer, text = line->text;

	take_frames(reader);
	line_damage(slice_of(flaw_cause(reader->flaw)), line);
	line->buffer = buffer;
	line->text = text;
}

static inline void take_line(struct line_reader *reader)
{
	struct text_line *line = &reader->line;

	reader->whole = slice_cut(&reader->rest, reader->text_trace->line_end);
	reader->lines++;
	reader->flaw = FLAW_NONE;
	reader->is_joined = false;
	if (has_hole(reader, reader->whole)) {
		line_damage(slice_of("there are zero bytes in the text"), line);
		return;
	}
	line_parse(line_trimmed(reader->whole), line);
	if (UNLIKELY(reader->chunk->mangling))
		reader->flaw = mend(reader);
	if (line->kind == LINE_EVENT && !reader->flaw &&
	    ((UNLIKELY(event_is_incomplete(line->body)) && !is_at_end(reader)) ||
	     (UNLIKELY(line_is_of_perf(line)) && !take_chain(reader))))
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
			take_stack_fields(reader);
		begin_event(reader, line->body);
		if (UNLIKELY(parsed->known == &known_events[KNOWN_GRAPH_ENTRY] ||
			     parsed->known == &known_events[KNOWN_GRAPH_EXIT]))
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
