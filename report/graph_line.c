#include "report/graph_line.h"

#include "base/text/number.h"

enum { INDENT = 2, DURATION_DIGITS = 7, DURATION_WIDTH = 14 };

void graph_line_heading(bool has_times, struct text *out)
{
	text_string(out, "# tracer: function_graph\n#\n");
	if (has_times)
		text_string(out, "#     TIME        CPU  TASK/PID         DURATION                  FUNCTION CALLS\n"
				 "#      |          |     |    |           |   |                     |   |   |   |\n");
}

static char overhead_mark(int64_t duration)
{
	/* The marks are for over 10 us, over 100 us, and so on up to over a second. */
	const char *mark = " +!#*@$";

	for (int64_t limit = 10000; mark[1] && duration > limit; limit *= 10)
		mark++;
	return *mark;
}

/* Appends "+ 15.986 us". A long duration gives up decimals to keep to the column. */
static void put_duration(int64_t duration, struct text *out)
{
	text_char(out, overhead_mark(duration));
	text_char(out, ' ');
	size_t start = out->len;

	text_unsigned(out, (uint64_t)duration / 1000);
	if (out->len - start < DURATION_DIGITS) {
		text_char(out, '.');
		text_short_decimal(out, (uint32_t)(duration % 1000), 3);
		out->len = MIN(out->len, start + DURATION_DIGITS + strlen("."));
	}
	text_string(out, " us");
}

/* Returns where the duration's column begins. */
static inline size_t begin_line(const struct graph_step *step, int64_t duration, uint32_t depth, struct text *out)
{
	text_add(out, graph_step_columns(step));
	size_t start = out->len;

	if (duration != NO_DURATION)
		put_duration(duration, out);
	text_repeat(out, ' ', DURATION_WIDTH - (ptrdiff_t)(out->len - start));
	text_char(out, '|');
	text_repeat(out, ' ', INDENT * ((ptrdiff_t)depth + 1));
	return start;
}

static void put_remark(struct slice remark, struct text *out)
{
	text_char(out, ' ');
	text_add_padded(out, remark);
	text_string(out, " */");
}

struct entry_line graph_line_entry(const struct graph_step *step, struct text *out)
{
	struct entry_line line = { .duration_at = begin_line(step, NO_DURATION, step->call.depth, out) };

	text_add_padded(out, graph_step_body(step));
	line.brace_at = out->len;
	text_string(out, " {");
	if (step->remark_len) {
		text_string(out, " /*");
		put_remark(graph_step_remark(step), out);
	}
	text_char(out, '\n');
	return line;
}

void graph_line_exit(const struct graph_step *step, int64_t duration, struct text *out)
{
	begin_line(step, duration, step->call.depth, out);
	text_string(out, "} /* ");
	text_add_padded(out, graph_step_body(step));
	if (step->remark_len)
		put_remark(graph_step_remark(step), out);
	else
		text_string(out, " */");
	text_char(out, '\n');
}

void graph_line_comment(const struct graph_step *step, uint32_t depth, struct text *out)
{
	begin_line(step, NO_DURATION, depth, out);
	text_string(out, "/*");
	put_remark(graph_step_body(step), out);
	text_char(out, '\n');
}

/* The duration is written at the end of the text, and then moved into its column, which it may have to widen. */
static void fill_in_duration(size_t column, int64_t duration, struct text *out)
{
	size_t end = out->len;

	put_duration(duration, out);
	size_t len = out->len - end, excess = len - MIN(len, DURATION_WIDTH);

	if (UNLIKELY(excess))
		text_insert_fill(out, column, ' ', (ptrdiff_t)excess);
	out->len -= len;
	memcpy(out->at + column, out->at + out->len, len);
}

void graph_line_fold(struct entry_line line, const struct graph_step *exit, int64_t duration, struct text *out)
{
	char *brace = out->at + line.brace_at;
	const char *remark = brace + strlen(" {"), *newline = out->at + out->len - 1;
	size_t remark_len = (size_t)(newline - remark);

	*brace = ';';
	if (remark_len)
		memmove(brace + 1, remark, remark_len);
	out->len = line.brace_at + strlen(";") + remark_len;
	if (exit->remark_len) {
		/* The result joins the entry's remark, if there is one. */
		if (remark_len)
			out->len -= strlen(" */");
		else
			text_string(out, " /*");
		put_remark(graph_step_remark(exit), out);
	}
	text_char(out, '\n');
	if (duration != NO_DURATION)
		fill_in_duration(line.duration_at, duration, out);
}
