#include "loader/text/graph.h"

#include "loader/text/tokens.h"

enum { INDENT = 2, MICROSECOND_DIGITS = 3, MICROSECOND = 1000 };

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

static struct slice cut_remark(struct slice *text)
{
	struct slice rest = *text;
	const char *start = eat_last(&rest, "*/") ? memmem(rest.at, rest.len, "/*", 2) : NULL;

	if (!start)
		return slice_of("");
	*text = without_last_spaces(take(&rest, (size_t)(start - rest.at)));
	return slice_trim(slice_from(rest, 2));
}

/* Returns the function's name, and skips that of its module if it has one. */
static struct slice take_function(struct slice *text)
{
	struct slice name = take_run(text, symbol_bytes);

	if (slice_eat(text, " ["))
		slice_cut(text, ']');
	return name;
}

static enum graph_step eat_call_suffix(struct slice *text)
{
	if (eat_last(text, ") {"))
		return GRAPH_OPENS;
	return eat_last(text, ");") ? GRAPH_LEAF : GRAPH_NONE;
}

struct graph_line graph_parse(struct slice text)
{
	struct graph_line line = { .duration = -1, .function = { .at = "" }, .arguments = { .at = "" } };

	eat_duration(&text, &line);
	if (line.step)
		return line;
	size_t spaces = text.len;

	eat_padding(&text);
	spaces -= text.len;

	line.depth = (uint32_t)(MAX(spaces, INDENT) / INDENT - 1);
	/* A message's own newline can leave a remark open. */
	if (slice_eat(&text, "/*")) {
		eat_last(&text, "*/");
		line.remark = slice_trim(text);
		line.step = GRAPH_REMARK;
		return line;
	}
	line.remark = cut_remark(&text);
	const char *result = peek_last(text) == ')' ? memmem(text.at, text.len, " (ret=", strlen(" (ret=")) : NULL;

	if (result) {
		line.remark = slice_from(text, (size_t)(result + 1 - text.at));
		text.len = (size_t)(result - text.at);
	}
	if (slice_is(text, "}")) {
		struct slice rest = line.remark, name = take_function(&rest);

		if (!rest.len || is_space(peek(rest))) {
			line.function = name;
			line.remark = slice_trim(rest);
		}
		line.step = GRAPH_CLOSES;
		return line;
	}
	line.function = take_function(&text);
	if (line.function.len && eat(&text, '('))
		line.step = eat_call_suffix(&text);
	line.arguments = text;
	return line;
}
