#include "tui/lane.h"

#include "tui/columns.h"

enum {
	LEVELS = GLYPH_LEVEL_8 - GLYPH_LEVEL_1 + 1,
	SHORTEST_NAMED_RUN = 5,
	NOTABLE_SHARE = CELL_FULL / 4,
	HALF = CELL_FULL / 2
};

#define UNKNOWN_SIGN "?"
#define INTERRUPT_SIGN "^"
#define BLOCKED_SIGN "D"

struct sign {
	const char *text; /* NULL where a task runs */
	enum role role;
};

static const char *level_of(const struct cell *cell)
{
	return glyph(GLYPH_LEVEL_1 + (cell->busy - 1) * LEVELS / CELL_FULL);
}

/* Seen from far off, every cell has some interrupt in it, and only those that take much of one are worth a mark. */
static unsigned least_marked_share(const struct cell *cells, size_t count)
{
	size_t marked = 0;

	for (size_t i = 0; i < count; i++)
		marked += cells[i].marked > 0 && cells[i].marked < NOTABLE_SHARE;
	return marked <= count / 8 ? 1 : NOTABLE_SHARE;
}

static struct sign sign_of_cpu(const struct cell *cell, unsigned least_marked)
{
	if (cell->has_gap)
		return (struct sign){ glyph(GLYPH_GAP), ROLE_TROUBLE };
	if (cell->known <= HALF)
		return (struct sign){ UNKNOWN_SIGN, ROLE_QUIET };
	if (cell->marked >= least_marked)
		return (struct sign){ INTERRUPT_SIGN, ROLE_HEADING };
	return cell->busy ? (struct sign){ NULL, role_of_task(cell->who) }
			  : (struct sign){ glyph(GLYPH_IDLE), ROLE_QUIET };
}

static struct sign sign_of_task(const struct cell *cell, int32_t task)
{
	if (cell->has_gap)
		return (struct sign){ glyph(GLYPH_GAP), ROLE_TROUBLE };
	if (cell->marked > cell->busy && (cell->marked >= CELL_FULL / LEVELS || !cell->busy))
		return (struct sign){ glyph(GLYPH_WAITING), ROLE_ACCENT };
	if (cell->who == -STATUS_UNINTERRUPTIBLE)
		return (struct sign){ BLOCKED_SIGN, ROLE_HEADING };
	if (cell->busy)
		return (struct sign){ level_of(cell), role_of_task(task) };
	if (cell->known <= HALF)
		return (struct sign){ UNKNOWN_SIGN, ROLE_QUIET };
	return (struct sign){ cell->who == -STATUS_DEAD ? " " : glyph(GLYPH_IDLE), ROLE_QUIET };
}

/* The cells from @first on that one task has most of. */
static size_t run_length(const struct cell *cells, size_t first, size_t count, unsigned least_marked)
{
	size_t end = first;

	while (end < count && cells[end].who == cells[first].who && cells[end].busy > HALF &&
	       !sign_of_cpu(&cells[end], least_marked).text)
		end++;
	return end - first;
}

static void format_cpu(struct trace *trace, const struct lane_of *lane, const struct scale *scale,
		       const struct cell *cells, struct line *out)
{
	unsigned least_marked = least_marked_share(cells, scale->count);
	SCOPED(text) label = { 0 };
	int32_t named = 0;

	for (size_t i = 0; (i = (size_t)out->width) < scale->count;) {
		struct sign sign = sign_of_cpu(&cells[i], least_marked);
		bool is_new = !sign.text && (!i || cells[i - 1].who != cells[i].who);
		size_t run = sign.text ? 0 : run_length(cells, i, scale->count, least_marked);

		named = is_new ? 0 : named;
		if (run < SHORTEST_NAMED_RUN || named == cells[i].who) {
			bool is_handover = is_new && i && cells[i].busy == CELL_FULL &&
					   cells[i - 1].busy == CELL_FULL && (run > 1);

			line_string(out, sign.role,
				    sign.text
					    ?: is_handover ? glyph(GLYPH_HANDOVER)
							   : level_of(&cells[i]));
			continue;
		}
		struct position middle = position_at_time(scale_time(scale, i + run / 2));

		label.len = 0;
		names_label(trace->names, trace->recording->sources.at[lane->source], named = cells[i].who, &middle,
			    &label);
		line_string(out, sign.role, glyph(GLYPH_HANDOVER));
		line_add(out, sign.role, text_span(&label));
		line_cut(out, (int)(i + run));
	}
}

void lane_format(struct trace *trace, const struct lane_of *lane, const struct scale *scale, const struct cell *cells,
		 size_t here, struct line *out)
{
	SCOPED(line) signs = { 0 };

	if (lane->cpu != CPU_UNKNOWN)
		format_cpu(trace, lane, scale, cells, &signs);
	for (size_t i = 0; lane->cpu == CPU_UNKNOWN && i < scale->count; i++) {
		struct sign sign = sign_of_task(&cells[i], lane->task);

		line_string(&signs, sign.role, sign.text);
	}
	/* Not in reverse, which would show a busy cell as an idle one. */
	if (here < scale->count)
		line_recolour(&signs, (int)here, ROLE_HEADING);
	line_append(out, &signs);
}

static void explain(struct line *out, enum role role, const char *sign, const char *meaning)
{
	line_printf(out, role, "  %s", sign);
	line_printf(out, ROLE_QUIET, " %s", meaning);
}

void lane_format_legend(bool is_of_task, struct line *out)
{
	line_printf(out, ROLE_TEXT, " %s%s%s", glyph(GLYPH_LEVEL_1), glyph(GLYPH_LEVEL_1 + 3), glyph(GLYPH_LEVEL_8));
	line_string(out, ROLE_QUIET, is_of_task ? " runs" : " busy");
	if (is_of_task) {
		explain(out, ROLE_ACCENT, glyph(GLYPH_WAITING), "waits");
		explain(out, ROLE_HEADING, BLOCKED_SIGN, "uninterruptible");
	} else {
		explain(out, ROLE_TEXT, glyph(GLYPH_HANDOVER), "next task");
		explain(out, ROLE_HEADING, INTERRUPT_SIGN, "interrupt");
	}
	explain(out, ROLE_QUIET, glyph(GLYPH_IDLE), is_of_task ? "sleeps" : "idle");
	explain(out, ROLE_TROUBLE, glyph(GLYPH_GAP), "events missing");
	explain(out, ROLE_QUIET, UNKNOWN_SIGN, "unknown");
}
