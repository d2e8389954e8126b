#include "tui/widgets/lane.h"

#include "tui/widgets/identity.h"

enum {
	LEVELS = GLYPH_LEVEL_8 - GLYPH_LEVEL_1 + 1,
	SHORTEST_NAMED_RUN = 5,
	NOTABLE_SHARE = BIN_FULL / 4,
	HALF = BIN_FULL / 2
};

#define UNKNOWN_SIGN "?"
#define INTERRUPT_SIGN "^"
#define BLOCKED_SIGN "D"
#define PATH_RUNS_SIGN "#"
#define PATH_WAITS_SIGN "="
#define CULPRIT_SIGN "X"

struct sign {
	const char *text; /* NULL where a task runs */
	enum role role;
};

static const char *level_of(const struct bin *bin)
{
	return glyph(GLYPH_LEVEL_1 + (bin->busy - 1) * LEVELS / BIN_FULL);
}

/* When zoomed out, nearly every bin has some interrupt in it. Then only those that fill much of a bin get a sign. */
static unsigned least_marked_share(const struct bin *bins, size_t count)
{
	size_t marked = 0;

	for (size_t i = 0; i < count; i++)
		marked += bins[i].marked > 0 && bins[i].marked < NOTABLE_SHARE;
	return marked <= count / 8 ? 1 : NOTABLE_SHARE;
}

static struct sign sign_of_cpu(const struct bin *bin, unsigned least_marked)
{
	if (bin->has_gap)
		return (struct sign){ glyph(GLYPH_GAP), ROLE_TROUBLE };
	if (bin->known <= HALF)
		return (struct sign){ UNKNOWN_SIGN, ROLE_QUIET };
	if (bin->marked >= least_marked)
		return (struct sign){ INTERRUPT_SIGN, ROLE_HEADING };
	return bin->busy ? (struct sign){ NULL, role_of_task(bin->who) }
			 : (struct sign){ glyph(GLYPH_IDLE), ROLE_QUIET };
}

static struct sign sign_of_task(const struct bin *bin, int32_t task)
{
	if (bin->has_gap)
		return (struct sign){ glyph(GLYPH_GAP), ROLE_TROUBLE };
	if (bin->marked > bin->busy && (bin->marked >= BIN_FULL / LEVELS || !bin->busy))
		return (struct sign){ glyph(GLYPH_WAITING), ROLE_ACCENT };
	if (bin->who == -STATUS_UNINTERRUPTIBLE)
		return (struct sign){ BLOCKED_SIGN, ROLE_HEADING };
	if (bin->busy)
		return (struct sign){ level_of(bin), role_of_task(task) };
	if (bin->known <= HALF)
		return (struct sign){ UNKNOWN_SIGN, ROLE_QUIET };
	return (struct sign){ bin->who == -STATUS_DEAD ? " " : glyph(GLYPH_IDLE), ROLE_QUIET };
}

static struct sign sign_on_path(const struct path_step *step, int32_t task, struct sign usual)
{
	if (step && step->culprit == task)
		return (struct sign){ CULPRIT_SIGN, ROLE_TROUBLE };
	if (step && step->task == task)
		return (struct sign){ step->is_running ? PATH_RUNS_SIGN : PATH_WAITS_SIGN, ROLE_ACCENT };
	return (struct sign){ usual.text, ROLE_QUIET };
}

/* Returns the number of bins in a row, from @first on, that are mostly taken by the same task. */
static size_t run_length(const struct bin *bins, size_t first, size_t count, unsigned least_marked)
{
	size_t end = first;

	while (end < count && bins[end].who == bins[first].who && bins[end].busy > HALF &&
	       !sign_of_cpu(&bins[end], least_marked).text)
		end++;
	return end - first;
}

static void format_cpu(struct trace *trace, const struct lane_spec *lane, const struct scale *scale,
		       const struct bin *bins, struct line *out)
{
	unsigned least_marked = least_marked_share(bins, scale->count);
	SCOPED(text) label = { 0 };
	int32_t named = 0;

	for (size_t i = 0; (i = (size_t)out->width) < scale->count;) {
		struct sign sign = sign_of_cpu(&bins[i], least_marked);
		bool is_new = !sign.text && (!i || bins[i - 1].who != bins[i].who);
		size_t run = sign.text ? 0 : run_length(bins, i, scale->count, least_marked);

		named = is_new ? 0 : named;
		if (run < SHORTEST_NAMED_RUN || named == bins[i].who) {
			bool is_handover =
				is_new && i && bins[i].busy == BIN_FULL && bins[i - 1].busy == BIN_FULL && (run > 1);

			line_string(out, sign.role,
				    sign.text
					    ?: is_handover ? glyph(GLYPH_HANDOVER)
							   : level_of(&bins[i]));
			continue;
		}
		struct position middle = position_at_time(scale_time(scale, i + run / 2));

		label.len = 0;
		names_label(trace->names, trace->recording->sources.at[lane->source], named = bins[i].who, &middle,
			    &label);
		line_string(out, sign.role, glyph(GLYPH_HANDOVER));
		line_add(out, sign.role, text_slice(&label));
		line_cut(out, (int)(i + run));
	}
}

void lane_format(struct trace *trace, const struct lane_spec *lane, const struct scale *scale, const struct bin *bins,
		 const struct path_trail *trail, size_t here, struct line *out)
{
	SCOPED(line) signs = { 0 };

	if (lane->cpu != CPU_UNKNOWN)
		format_cpu(trace, lane, scale, bins, &signs);
	for (size_t i = 0; lane->cpu == CPU_UNKNOWN && i < scale->count; i++) {
		struct sign sign = sign_of_task(&bins[i], lane->task);

		if (trail)
			sign = sign_on_path(path_trail_step(trail, scale_time(scale, i), scale_time(scale, i + 1)),
					    lane->task, sign);
		line_string(&signs, sign.role, sign.text);
	}
	/* The cursor is not shown in reverse, which would make a busy bin look idle. */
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

void lane_format_path_legend(struct line *out)
{
	line_string(out, ROLE_QUIET, " On the path:");
	explain(out, ROLE_ACCENT, PATH_RUNS_SIGN, "runs");
	explain(out, ROLE_ACCENT, PATH_WAITS_SIGN, "waits");
	explain(out, ROLE_TROUBLE, CULPRIT_SIGN, "is in the way");
	line_printf(out, ROLE_QUIET, "   Off it: %s runs  %s waits", glyph(GLYPH_LEVEL_8), glyph(GLYPH_WAITING));
}
