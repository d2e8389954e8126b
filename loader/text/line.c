#include "loader/text/line.h"

#include "loader/recording.h"
#include "loader/text/graph.h"
#include "loader/text/tokens.h"
#include "loader/text/tracers.h"

enum {
	NAME_COLUMNS = 16,
	LATENCY_NAME_COLUMNS = 8,
	LONGEST_LEAD = 256, /* before the CPU */
	SECOND_DIGITS = 9,
	MICROSECOND = 1000
};

char line_end_of(struct slice head)
{
	return memchr(head.at, '\r', head.len) && !memchr(head.at, '\n', head.len) ? '\r' : '\n';
}

struct slice line_trimmed(struct slice text)
{
	while (text.len && (uint8_t)peek_last(text) <= ' ')
		text.len--;
	/* The oldest systrace stores each line as part of a JavaScript string. */
	eat_last(&text, "\\n\\");
	while (UNLIKELY(eat(&text, '>')))
		eat(&text, ' ');
	return text;
}

bool line_eat_arrow(struct slice *text)
{
	eat_spaces(text);
	return slice_eat(text, "=>");
}

/*
 * Returns the buffer that a prefix such as "host.dat: instance: " names. Any other prefix, such as a log's, names none.
 */
__attribute__((noinline)) static struct slice buffer_in(struct slice lead)
{
	lead = slice_trim(lead);
	for (struct slice rest = lead; rest.len; eat_spaces(&rest))
		if (peek_last(take_word(&rest)) != ':')
			return slice_of("");
	eat_last(&lead, ":");
	return lead;
}

/* A task's name may hold any character, so only its right alignment in @columns tells it from what comes before. */
static inline void take_name(struct slice text, size_t columns, struct text_line *line)
{
	if (UNLIKELY(text.len > columns)) {
		size_t lead = text.len - columns;

		if (is_space(text.at[lead - 1]))
			line->buffer = buffer_in(take(&text, lead));
	}
	eat_padding(&text);
	bool is_placeholder = peek(text) == '<' && (slice_is(text, UNNAMED_TASK) || slice_is(text, RELEASED_TASK));

	line->name = is_placeholder ? slice_of("") : text;
}

static inline bool cut_last_number(struct slice *text, int32_t *number)
{
	size_t start = text->len;
	uint64_t value;

	while (start && is_digit(text->at[start - 1]))
		start--;
	if (!eat_decimal(&(struct slice){ text->at + start, text->len - start }, &value) || value > INT32_MAX)
		return false;
	text->len = start;
	*number = (int32_t)value;
	return true;
}

/* All of @text must be a task, as in "name-123". */
static inline bool take_task(struct slice text, size_t columns, struct text_line *line)
{
	if (!cut_last_number(&text, &line->task) || !eat_last(&text, "-"))
		return false;
	if (UNLIKELY(line->task == 1) && eat_last(&text, "-"))
		line->task = TASK_RELEASED;
	take_name(text, columns, line);
	return true;
}

/* Removes a TGID column, "( 1601)" or "(-----)", from the end. The caller has removed the ")". */
static bool cut_process(struct slice *text, struct text_line *line)
{
	cut_last_number(text, &line->process);
	while (is_space(peek_last(*text)) || peek_last(*text) == '-')
		text->len--;
	bool is_whole = eat_last(text, "(");

	*text = without_last_spaces(*text);
	return is_whole;
}

static inline bool eat_cpu(struct slice *text, struct text_line *line)
{
	uint64_t cpu;

	if (!eat_decimal(text, &cpu))
		return slice_eat(text, "---");
	line->cpu = (uint16_t)cpu;
	return cpu < MAX_CPUS;
}

/* The flags are there unless the time comes next. */
static inline bool eat_flags(struct slice *text, struct text_line *line)
{
	eat_spaces(text);
	return is_digit(peek(*text)) || peek(*text) == '-' || context_flags_parse(take_word(text), &line->context);
}

/* The time is "13.960086:", or "4711:" in ticks, or a latency tracer's "66us+:". */
static inline bool eat_time(struct slice *text, struct text_line *line)
{
	uint64_t value;

	eat_spaces(text);
	bool is_negative = eat(text, '-');

	if (UNLIKELY(is_negative) && eat(text, ':'))
		return true;
	if (!eat_fraction(text, SECOND_DIGITS, &value, &line->time_step))
		return false;
	if (UNLIKELY(!line->time_step) && text->len > strlen("us:") && value < INT64_MAX / MICROSECOND &&
	    slice_eat(text, "us")) {
		take(text, peek(*text) != ':');
		value *= line->time_step = MICROSECOND;
	}
	line->time = is_negative ? -(int64_t)value : (int64_t)value;
	return eat(text, ':');
}

static inline bool take_rest(struct slice text, struct text_line *line)
{
	if (!eat_flags(&text, line) || !eat_time(&text, line))
		return false;
	eat_spaces(&text);
	/* trace-cmd's --ts-diff adds the time since the previous line, which is skipped. */
	if (UNLIKELY(peek(text) == '(') && text.len > 1 && strchr("+-", text.at[1])) {
		take_word(&text);
		eat_spaces(&text);
	}
	line->kind = LINE_EVENT;
	line->body = text;
	return true;
}

/* The usual layout is "  name-123  (  120) [002] d.h2.  13.960086: ". */
static inline bool parse_usual(struct slice text, size_t bracket, struct text_line *line)
{
	struct slice before = without_last_spaces(take(&text, bracket));

	take(&text, 1);
	return eat_cpu(&text, line) && eat(&text, ']') && (!eat_last(&before, ")") || cut_process(&before, line)) &&
	       take_task(before, NAME_COLUMNS, line) && take_rest(text, line);
}

/* The latency layout is "name-123  2d.h2.  66us+: ". */
__attribute__((noinline)) static bool parse_latency(struct slice text, size_t dash, struct text_line *line)
{
	size_t end = dash + 1;

	line->is_name_cut = true;
	while (end < text.len && is_digit(text.at[end]))
		end++;
	return end > dash + 1 && take_task(take(&text, end), LATENCY_NAME_COLUMNS, line) && eat_spaces(&text) &&
	       eat_cpu(&text, line) && take_rest(text, line) && (line->context.is_known || line->time_step);
}

/* Consumes the next of a graph's optional columns, if @read accepts it. */
static void eat_column(struct slice *text, bool (*read)(struct slice column, struct text_line *line),
		       struct text_line *line)
{
	struct slice rest = *text, column = slice_cut(&rest, '|');
	bool has_bar = column.len < text->len;

	eat_padding(&column);
	if (!has_bar || !column.len)
		return;
	struct text_line tried = *line;

	if (read(without_last_spaces(column), &tried)) {
		*text = rest;
		*line = tried;
	}
}

static bool read_graph_time(struct slice column, struct text_line *line)
{
	uint64_t time;
	bool is_time = eat_fraction(&column, SECOND_DIGITS, &time, &line->time_step) && !column.len;

	line->time = is_time ? (int64_t)time : NO_TIME;
	return is_time;
}

/* A latency tracer has this column. A duration differs by its fraction or, if very long, its overhead mark. */
static bool read_graph_time_since_start(struct slice column, struct text_line *line)
{
	uint64_t time;

	if (!eat_decimal(&column, &time) || !slice_is(column, " us") || time >= INT64_MAX / MICROSECOND)
		return false;
	if (line->time == NO_TIME)
		line->time = (int64_t)time * (line->time_step = MICROSECOND);
	return true;
}

static bool read_graph_task(struct slice column, struct text_line *line)
{
	line->is_name_cut = true;
	return take_task(column, NAME_COLUMNS, line);
}

static bool read_graph_flags(struct slice column, struct text_line *line)
{
	return context_flags_parse(column, &line->context);
}

static bool eat_graph_cpu(struct slice *text, struct text_line *line)
{
	struct slice rest = *text;

	eat_spaces(&rest);
	if (!eat_cpu(&rest, line) || !eat(&rest, ')')) {
		line->cpu = CPU_UNKNOWN;
		return false;
	}
	*text = rest;
	return true;
}

/* With every column, a line is "384.905506 |  1)  ping-1556  |  d..2 | + 15.986 us |  finish_task_switch();". */
__attribute__((noinline)) static bool parse_graph(struct slice text, struct text_line *line)
{
	if (!eat_graph_cpu(&text, line)) {
		eat_column(&text, read_graph_time, line);
		eat_column(&text, read_graph_time_since_start, line);
		eat_graph_cpu(&text, line);
	}
	const char *arrow = line->cpu == CPU_UNKNOWN || memchr(text.at, '|', text.len)
				    ? NULL
				    : memmem(text.at, text.len, " => ", strlen(" => "));

	if (arrow && read_graph_task(slice_trim(slice_from(text, (size_t)(arrow - text.at) + strlen(" => "))), line)) {
		line->kind = LINE_TASK_CHANGE;
		return true;
	}
	eat_column(&text, read_graph_task, line);
	eat_column(&text, read_graph_flags, line);
	enum graph_step step = graph_parse(text).step;

	line->body = text;
	line->kind = step == GRAPH_ARROW ? LINE_COMMENT : LINE_GRAPH;
	/* Without a CPU, a time or a bar, the line could as well be C source code. */
	return step && (line->cpu != CPU_UNKNOWN || line->time != NO_TIME || slice_contains(text, " |  "));
}

/* The kernel writes "CPU:2 [LOST 7 EVENTS]", and trace-cmd writes "CPU:2 [7 EVENTS DROPPED]". */
__attribute__((noinline)) static bool parse_loss(struct slice text, struct text_line *line)
{
	const char *start = memmem(text.at, text.len, "CPU:", strlen("CPU:"));
	uint64_t lost = 0;

	if (!start)
		return false;
	line->buffer = buffer_in(take(&text, (size_t)(start - text.at)));
	take(&text, strlen("CPU:"));
	if (!(eat(&text, '?') || eat_cpu(&text, line)) || !slice_eat(&text, " [") || !eat_last(&text, "]"))
		return false;
	line->body = text;
	line->kind = slice_eat(&text, "DAMAGED") ? LINE_DAMAGE : LINE_LOSS;
	slice_eat(&text, "LOST ");
	line->lost = eat_decimal(&text, &lost) && lost <= INT64_MAX ? (int64_t)lost : COUNT_UNKNOWN;
	eat_spaces(&text);
	return line->kind == LINE_DAMAGE || slice_is(text, "EVENTS") || slice_is(text, "EVENTS DROPPED");
}

bool line_take_late_start(struct text_line *line)
{
	struct slice text = line->body;

	line->lost = COUNT_UNKNOWN;
	return slice_eat(&text, "##### CPU ") && eat_cpu(&text, line) && slice_eat(&text, " buffer started");
}

__attribute__((noinline)) static bool is_comment(struct slice text)
{
	static const char *const starts[] = { "#",	"cpus=",      "version = ", "TRACE:", "capturing trace",
					      "------", "(Overruns: " };

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (slice_eat(&text, starts[i]))
			return true;
	return slice_eat(&text, "CPU ") && eat_last(&text, " is empty");
}

/*
 * The members are set one by one, as the compiler would clear the whole struct with an instruction that is slow to
 * start.
 */
static inline struct text_line *cleared(struct text_line *line)
{
	line->buffer = line->name = line->body = slice_of("");
	line->is_name_cut = false;
	line->time = NO_TIME;
	line->time_step = 0;
	line->task = line->process = TASK_UNKNOWN;
	line->cpu = CPU_UNKNOWN;
	line->context = (struct context_flags){ 0 };
	return line;
}

void line_damage(struct slice cause, struct text_line *line)
{
	cleared(line)->kind = LINE_DAMAGE;
	line->body = cause;
}

/* A graph's line with no CPU column can begin with "#" too, as the overhead mark for a millisecond. */
static inline bool is_heading(struct slice text)
{
	return UNLIKELY(eat(&text, '#')) && !(eat(&text, ' ') && is_digit(peek(text)));
}

/* Tries @parse at each @sign, as a task's name may contain that character too. */
static inline bool parse_at_some(struct slice text, char sign, bool (*parse)(struct slice, size_t, struct text_line *),
				 struct text_line *line)
{
	const char *end = text.at + MIN(text.len, LONGEST_LEAD);

	for (const char *at = text.at; (at = memchr(at, sign, (size_t)(end - at))); at++)
		if (parse(text, (size_t)(at - text.at), cleared(line)))
			return true;
	return false;
}

static enum line_kind kind_of_other_line(struct slice text)
{
	if (!text.len)
		return LINE_BLANK;
	return is_comment(text) ? LINE_COMMENT : LINE_STRAY;
}

__attribute__((flatten)) void line_parse(struct slice text, struct text_line *line)
{
	if (LIKELY(text.len <= LONGEST_LINE && !is_heading(text)) &&
	    (LIKELY(parse_at_some(text, '[', parse_usual, line)) || parse_at_some(text, '-', parse_latency, line) ||
	     parse_graph(text, cleared(line)) || parse_loss(text, cleared(line)) ||
	     tracers_parse_classic_blk(text, cleared(line))))
		return;
	eat_spaces(&text);
	cleared(line)->kind = kind_of_other_line(text);
	line->body = text;
}
