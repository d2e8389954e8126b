#include "loader/text/graph.h"

#include "base/clock.h"
#include "base/text/tokens.h"

enum { INDENT = 2, MICROSECOND_DIGITS = 3 };

/* Consumes a column such as "+ 15.986 us |", which may be blank or left out. */
static void eat_duration(struct slice *text, struct graph_line *line)
{
	struct slice rest = *text;
	uint64_t duration;
	uint32_t step;

	eat_padding(&rest);
	if (slice_eat(&rest, "=======") || slice_eat(&rest, "<======")) {
		line->step = GRAPH_ARROW;
		return;
	}
	if (rest.len && strchr("+!#*@$", peek(rest)))
		take(&rest, 1);
	eat_padding(&rest);
	bool has_duration = eat_fraction(&rest, MICROSECOND_DIGITS, &duration, &step) && slice_eat(&rest, " us") &&
			    (step || duration < INT64_MAX / MICROSECOND);

	eat_padding(&rest);
	if (!eat(&rest, '|'))
		return;
	*text = rest;
	if (has_duration)
		line->duration = (int64_t)(step ? duration : duration * MICROSECOND);
}

/* Returns the function's name, and skips that of its module if it has one. */
static struct slice take_function(struct slice *text)
{
	struct slice name = take_run(text, symbol_bytes);

	if (slice_eat(text, " ["))
		slice_cut(text, ']');
	return name;
}

/* A remark has the name of a call that closes, "<-caller" and the result, or any of them. Linux 6.5 has "= result". */
static void read_remark(struct slice text, struct graph_line *line)
{
	for (eat_spaces(&text); text.len; eat_spaces(&text)) {
		if (slice_eat(&text, "<-"))
			line->caller = take_word(&text);
		else if (slice_eat(&text, "ret=") || slice_eat(&text, "= "))
			line->result = take_word(&text);
		else if (!line->function.len && (is_word_letter(peek(text)) || peek(text) == '.'))
			line->function = take_function(&text);
		else
			take_word(&text);
	}
}

/* Removes one remark from the end: a comment, or in brackets trace-cmd's depth or result, or old kernels' overruns. */
static bool cut_remark(struct slice *text, struct graph_line *line)
{
	struct slice rest = *text;
	bool is_comment = eat_last(&rest, "*/");

	if (!is_comment && !eat_last(&rest, ")"))
		return false;
	const char *last = memrchr(rest.at, is_comment ? '*' : '(', rest.len);
	struct slice before = take(&rest, last ? (size_t)(last + 1 - rest.at) : 0);

	if (!(is_comment ? eat_last(&before, "/*") : eat_last(&before, " (")))
		return false;
	if (is_comment || slice_contains(rest, "ret="))
		read_remark(rest, line);
	*text = without_last_spaces(before);
	return true;
}

static void cut_remarks(struct slice *text, struct graph_line *line)
{
	while (cut_remark(text, line))
		continue;
}

struct graph_line graph_parse(struct slice text)
{
	struct graph_line line = { .duration = -1, .function = { .at = "" } };

	size_t length = text.len;

	eat_duration(&text, &line);
	if (line.step)
		return line;
	size_t spaces = text.len;

	line.is_squeezed = text.len < length && text.len > 1 && text.at[0] == ' ' && !is_space(text.at[1]);
	eat_padding(&text);
	spaces -= text.len;

	/* The margin is two spaces after the column of durations, and one after any other. */
	line.depth = (uint32_t)((MAX(spaces, 1) - 1) / INDENT);
	/* A message's own newline can leave a remark open. */
	if (slice_eat(&text, "/*")) {
		eat_last(&text, "*/");
		line.remark = slice_trim(text);
		line.step = GRAPH_REMARK;
		return line;
	}
	cut_remarks(&text, &line);
	if (slice_is(text, "}")) {
		line.step = GRAPH_CLOSES;
		return line;
	}
	bool opens = eat_last(&text, " {");

	/* trace-cmd puts the caller before the brace. */
	if (opens && peek_last(text) == '/')
		cut_remark(&text, &line);
	line.function = take_function(&text);
	if (line.function.len && eat(&text, '(') && (opens || eat_last(&text, ";")) && eat_last(&text, ")"))
		line.step = opens ? GRAPH_OPENS : GRAPH_LEAF;
	line.arguments = text;
	return line;
}
