#include "loader/text/graph.h"

#include "loader/text/scanning.h"

enum { INDENT = 2, MICROSECOND_DIGITS = 3, MICROSECOND = 1000 };

/* "+ 15.986 us   |", which may be blank or left out. */
static void eat_duration(struct span *text, struct graph_line *line)
{
	struct span rest = *text;
	uint64_t duration;
	uint32_t step;

	eat_padding(&rest);
	if (span_eat(&rest, "=======") || span_eat(&rest, "<======")) {
		line->step = GRAPH_ARROW;
		return;
	}
	if (rest.len && strchr("+!#*@$", peek(rest)))
		take(&rest, 1);
	eat_padding(&rest);
	bool has_duration = eat_fraction(&rest, MICROSECOND_DIGITS, &duration, &step) && span_eat(&rest, " us") &&
			    (step || duration < INT64_MAX / MICROSECOND);

	eat_padding(&rest);
	if (!eat(&rest, '|'))
		return;
	*text = rest;
	if (has_duration)
		line->duration = (int64_t)(step ? duration : duration * MICROSECOND);
}

static struct span cut_remark(struct span *text)
{
	struct span rest = *text;
	const char *start = eat_last(&rest, "*/") ? memmem(rest.at, rest.len, "/*", 2) : NULL;

	if (!start)
		return span_of("");
	*text = without_last_spaces(take(&rest, (size_t)(start - rest.at)));
	return span_trim(span_from(rest, 2));
}

/* With the name of its module, if it has one. */
static struct span take_function(struct span *text)
{
	struct span name = take_run(text, symbol_bytes);

	if (span_eat(text, " ["))
		span_cut(text, ']');
	return name;
}

struct graph_line graph_parse(struct span text)
{
	struct graph_line line = { .duration = -1, .function = { "" }, .arguments = { "" } };

	eat_duration(&text, &line);
	if (line.step)
		return line;
	size_t spaces = text.len;

	eat_padding(&text);
	spaces -= text.len;

	line.depth = (uint32_t)(MAX(spaces, INDENT) / INDENT - 1);
	/* A message's own newline can leave a remark open. */
	if (span_eat(&text, "/*")) {
		eat_last(&text, "*/");
		line.remark = span_trim(text);
		line.step = GRAPH_REMARK;
		return line;
	}
	line.remark = cut_remark(&text);
	const char *result = peek_last(text) == ')' ? memmem(text.at, text.len, " (ret=", strlen(" (ret=")) : NULL;

	if (result) {
		line.remark = span_from(text, (size_t)(result + 1 - text.at));
		text.len = (size_t)(result - text.at);
	}
	if (span_is(text, "}")) {
		struct span rest = line.remark, name = take_function(&rest);

		if (!rest.len || is_space(peek(rest))) {
			line.function = name;
			line.remark = span_trim(rest);
		}
		line.step = GRAPH_CLOSES;
		return line;
	}
	line.function = take_function(&text);
	if (line.function.len && eat(&text, '('))
		line.step = eat_last(&text, ") {") ? GRAPH_OPENS : eat_last(&text, ");") ? GRAPH_LEAF : GRAPH_NONE;
	line.arguments = text;
	return line;
}
