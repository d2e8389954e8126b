#include "loader/text/line.h"

#include "loader/text/columns.h"
#include "loader/text/graph.h"
#include "loader/text/perf_script.h"
#include "loader/text/prefixes.h"
#include "loader/text/tracers.h"

enum {
	LATENCY_NAME_COLUMNS = 8,
	LONGEST_LEAD = 256, /* before the CPU */
	TICKS_COLUMNS = 12,
	MILLISECOND_DIGITS = 6,
};

char line_end_of(struct slice head)
{
	return memchr(head.at, '\r', head.len) && !memchr(head.at, '\n', head.len) ? '\r' : '\n';
}

void take_lead(struct slice lead, struct text_line *line)
{
	lead = slice_trim(lead);
	for (struct slice rest = lead; rest.len; eat_spaces(&rest)) {
		struct slice word = take_word(&rest);

		slice_cut(&word, ':');
		/* Each word must have one colon, at its end. */
		if (word.len || rest.at[-1] != ':') {
			line->has_odd_lead = true;
			return;
		}
	}
	eat_last(&lead, ":");
	line->buffer = lead;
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

/* trace-cmd's report -R has the flags as "-0x9", and no preempt count. */
__attribute__((noinline)) static bool eat_raw_flags(struct slice *text, struct text_line *line)
{
	uint64_t flags;

	if (!slice_eat(text, "-0x"))
		return true;
	if (!eat_hex(text, &flags) || flags > UINT8_MAX)
		return false;
	line->context = (struct context_flags){ .is_known = true, .flags = (uint8_t)flags };
	line->lacks_preempt_count = true;
	return true;
}

/* The flags are there unless the time comes next. */
static inline bool eat_flags(struct slice *text, struct text_line *line)
{
	eat_spaces(text);
	if (is_digit(peek(*text)))
		return true;
	if (UNLIKELY(peek(*text) == '-'))
		return eat_raw_flags(text, line);
	size_t length = take_word(&(struct slice){ text->at, text->len }).len;

	/* A count of ticks that fills its column touches the flags. */
	if (UNLIKELY(length > CONTEXT_LETTERS + TICKS_COLUMNS))
		length = CONTEXT_LETTERS;
	return context_flags_parse(take(text, length), &line->context);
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

/* The kernel's option verbose has "name  123   2 9 00000001 0000002a [0b2956d2] 0.066ms (+0.003ms): ". */
__attribute__((noinline)) static bool parse_verbose(struct slice text, size_t bracket, struct text_line *line)
{
	struct slice before = take(&text, bracket), words[5];
	uint64_t absolute_time, time, flags, preempt_count;

	take(&text, 1);
	if (!eat_hex(&text, &absolute_time) || !slice_eat(&text, "] ") ||
	    !eat_fraction(&text, MILLISECOND_DIGITS, &time, &line->time_step))
		return false;
	line->time = (int64_t)time;
	if ((line->time_step && !slice_eat(&text, "ms")) || !slice_eat(&text, " (+"))
		return false;
	slice_cut(&text, ')');
	for (size_t i = COUNT_OF(words); i-- > 0;)
		words[i] = take_last_word(&before);
	if (!eat(&text, ':') || !cut_last_number(&words[0], &line->task) || words[0].len || !eat_cpu(&words[1], line) ||
	    !eat_decimal(&words[2], &flags) || !eat_hex(&words[3], &preempt_count))
		return false;
	take_name(without_last_spaces(before), NAME_COLUMNS, line);
	line->context = (struct context_flags){ true, (uint8_t)flags, (uint8_t)preempt_count, false };
	eat_spaces(&text);
	line->kind = LINE_EVENT;
	line->body = text;
	return true;
}

/* The usual layout is "  name-123  (  120) [002] d.h2.  13.960086: ". */
static inline bool parse_usual(struct slice text, size_t bracket, struct text_line *line)
{
	struct slice before = without_last_spaces(take(&text, bracket));

	take(&text, 1);
	if (UNLIKELY(!eat_cpu(&text, line) || !eat(&text, ']') ||
		     (eat_last(&before, ")") && !cut_process(&before, line))))
		return false;
	if (UNLIKELY(perf_script_has_exited_task(before) || !take_task(before, NAME_COLUMNS, line)))
		return perf_script_parse_around_cpu(before, text, line);
	return take_rest(text, line);
}

/* pstore has "CPU:1 ts:7001 ffffffff81520a10  ffffffff81520c44  f <- g+0x24/0x90". Old kernels begin with just "1". */
__attribute__((noinline)) static bool parse_pstore(struct slice text, struct text_line *line)
{
	enum { FEWEST_ADDRESS_DIGITS = 8 };
	uint64_t ticks;

	eat_spaces(&text);
	slice_eat(&text, "CPU:");
	if (!eat_cpu(&text, line))
		return false;
	if (slice_eat(&text, " ts:") && eat_decimal(&text, &ticks) && ticks <= INT64_MAX)
		line->time = (int64_t)ticks;
	for (int address = 0; address < 2; address++)
		if (!eat_spaces(&text) || take_run(&text, hex_bytes).len < FEWEST_ADDRESS_DIGITS)
			return false;
	line->kind = LINE_EVENT;
	eat_spaces(&text);
	line->body = text;
	return slice_contains(text, " <- ");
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
	struct slice lead = take(&text, (size_t)(start - text.at));

	take_lead(lead, line);
	line->has_odd_lead |= lead.len && !is_space(peek_last(lead));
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
	line->system = line->buffer = line->name = line->body = slice_of("");
	line->is_name_cut = line->has_odd_lead = line->lacks_preempt_count = line->is_sample = line->has_chain = false;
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

/* With no flags, "pool-1  141" may also be a name and a task of perf's, which leaves no room for flags after them. */
static bool parse_latency_unless_of_perf(struct slice text, struct text_line *line)
{
	if (!parse_at_some(text, '-', parse_latency, line))
		return false;
	if (line->context.is_known)
		return true;
	struct slice head = slice_trim((struct slice){ text.at, (size_t)(line->body.at - text.at) });
	struct text_line other;

	return slice_contains(head, "       ") || !slice_contains(head, ".") ||
	       !perf_script_parse_without_cpu(text, cleared(&other));
}

__attribute__((noinline)) static bool parse_rarer_layouts(struct slice text, struct text_line *line)
{
	return parse_latency_unless_of_perf(text, line) || perf_script_parse_without_cpu(text, cleared(line)) ||
	       parse_graph(text, cleared(line)) || parse_loss(text, cleared(line)) ||
	       parse_at_some(text, '[', parse_verbose, line) || parse_pstore(text, cleared(line)) ||
	       tracers_parse_classic_blk(text, cleared(line));
}

/* Returns false if the line is a stray, or begins with something that is not understood. */
__attribute__((flatten)) static bool parse_layouts(struct slice text, void *context)
{
	struct text_line *line = context;

	line->text = text;
	if (LIKELY(text.len <= LONGEST_LINE && !is_heading(text)) &&
	    (LIKELY(parse_at_some(text, '[', parse_usual, line)) || parse_rarer_layouts(text, line)))
		return !line->has_odd_lead;
	eat_spaces(&text);
	cleared(line)->kind = kind_of_other_line(text);
	line->body = text;
	return line->kind != LINE_STRAY;
}

void line_parse(struct slice text, struct text_line *line)
{
	/* Nearly every line of a tracer's begins with padding, and hardly any prefix does. */
	if (peek(text) != ' ')
		text = without_sure_prefixes(text);
	/* A line that is just too long would fit if its task's name were taken for a prefix. */
	if (LIKELY(parse_layouts(text, line)) || text.len > LONGEST_LINE)
		return;
	struct text_line other;

	if (eat_doubtful_prefixes(&text, parse_layouts, &other))
		*line = other;
}
