#include "tui/widgets/lane.h"

#include "tui/widgets/identity.h"

enum {
	LEVELS = GLYPH_LEVEL_8 - GLYPH_LEVEL_1 + 1,
	SHORTEST_NAMED_RUN = 5,
	NOTABLE_SHARE = BIN_FULL / 4,
	HALF = BIN_FULL / 2,
	WIDTH_FOR_LONG_LEGEND = 112,
};

#define UNKNOWN_SIGN "?"
#define INTERRUPT_SIGN "^"
#define IDLE_QUEUE_SIGN "Q"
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

/* When zoomed out, nearly every bin has some interrupt in it. Then only those that fill much of one get a sign. */
static unsigned least_marked_share(const struct bin *bins, size_t count)
{
	size_t marked = 0;

	for (size_t i = 0; i < count; i++)
		marked += bins[i].marked > 0 && bins[i].marked < NOTABLE_SHARE;
	return marked <= count / 8 ? 1 : NOTABLE_SHARE;
}

/* Returns the sign of a column in which the CPU runs a task. */
static const char *busy_sign(const struct lane_picture *picture, size_t column)
{
	const struct bin *queue = &picture->queue[column];

	return !queue->has_gap && queue->busy > HALF ? glyph(GLYPH_QUEUE) : level_of(&picture->bins[column]);
}

static struct sign sign_of_cpu(const struct lane_picture *picture, size_t column, unsigned least_marked)
{
	const struct bin *bin = &picture->bins[column], *queue = &picture->queue[column];

	if (column == picture->waker)
		return (struct sign){ glyph(GLYPH_WAKER), ROLE_ACCENT };
	if (bin->has_gap)
		return (struct sign){ glyph(GLYPH_GAP), ROLE_TROUBLE };
	if (bin->known <= HALF)
		return (struct sign){ UNKNOWN_SIGN, ROLE_QUIET };
	if (bin->marked > HALF)
		return (struct sign){ INTERRUPT_SIGN, ROLE_HEADING };
	if (!queue->has_gap && queue->marked >= NOTABLE_SHARE)
		return (struct sign){ IDLE_QUEUE_SIGN, ROLE_TROUBLE };
	/* A shorter interrupt is shown only where it hides no task. */
	if (bin->busy)
		return (struct sign){ NULL, role_of_task(bin->who) };
	if (bin->marked >= least_marked)
		return (struct sign){ INTERRUPT_SIGN, ROLE_HEADING };
	return (struct sign){ glyph(GLYPH_IDLE), ROLE_QUIET };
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

void lane_add_task_label(struct slice label, enum role role, int width, struct line *out)
{
	size_t offset = task_id_offset(label);
	struct slice id = slice_from(label, offset);
	int start = out->width, name_width = width - text_width(id);

	if (name_width < 1) {
		line_add(out, role, label);
		line_cut(out, start + width);
		return;
	}
	line_add(out, role, (struct slice){ label.at, offset });
	line_cut(out, start + name_width);
	line_add(out, role, id);
}

/* Returns the number of bins in a row, from @first on, that are mostly taken by the same task. */
static size_t run_length(const struct lane_picture *picture, size_t first, unsigned least_marked)
{
	const struct bin *bins = picture->bins;
	size_t end = first;

	while (end < picture->scale->count && bins[end].who == bins[first].who && bins[end].busy > HALF &&
	       !sign_of_cpu(picture, end, least_marked).text)
		end++;
	return end - first;
}

static void name_run(const struct lane_picture *picture, size_t first, size_t run, struct line *out)
{
	struct position middle = position_at_time(scale_time(picture->scale, first + run / 2));
	int32_t task = picture->bins[first].who;
	SCOPED(text) label = { 0 };

	names_label(picture->trace->names, picture->trace->recording->sources.at[picture->lane->source], task, &middle,
		    &label);
	line_string(out, role_of_task(task), glyph(GLYPH_HANDOVER));
	/* A name must not hide all of a queue, so the last column is left for that. */
	bool ends_in_queue = picture->queue[first + run - 1].busy > HALF;

	lane_add_task_label(text_slice(&label), role_of_task(task), (int)run - 1 - ends_in_queue, out);
}

static void format_cpu(const struct lane_picture *picture, struct line *out)
{
	const struct bin *bins = picture->bins;
	unsigned least_marked = least_marked_share(bins, picture->scale->count);
	int32_t named = 0;

	for (size_t i = 0; (i = (size_t)out->width) < picture->scale->count;) {
		struct sign sign = sign_of_cpu(picture, i, least_marked);

		if (i && bins[i - 1].who != bins[i].who)
			named = 0;
		if (sign.text) {
			line_string(out, sign.role, sign.text);
			continue;
		}
		size_t run = run_length(picture, i, least_marked);
		bool is_handover = i && bins[i - 1].who != bins[i].who && bins[i].busy == BIN_FULL &&
				   bins[i - 1].busy == BIN_FULL && run > 1;

		if (run >= SHORTEST_NAMED_RUN && named != bins[i].who) {
			named = bins[i].who;
			name_run(picture, i, run, out);
		} else {
			line_string(out, sign.role, is_handover ? glyph(GLYPH_HANDOVER) : busy_sign(picture, i));
		}
	}
}

static void format_task(const struct lane_picture *picture, struct line *out)
{
	const struct scale *scale = picture->scale;
	int32_t task = picture->lane->task;

	for (size_t i = 0; i < scale->count; i++) {
		struct sign sign = sign_of_task(&picture->bins[i], task);

		if (picture->trail)
			sign = sign_on_path(
				path_trail_step(picture->trail, scale_time(scale, i), scale_time(scale, i + 1)), task,
				sign);
		if (i == picture->waker)
			sign = (struct sign){ glyph(GLYPH_WAKER), ROLE_ACCENT };
		line_string(out, sign.role, sign.text);
	}
}

void lane_format(const struct lane_picture *picture, struct line *out)
{
	SCOPED(line) signs = { 0 };

	if (lane_is_of_task(picture->lane))
		format_task(picture, &signs);
	else
		format_cpu(picture, &signs);
	/* The cursor is not shown in reverse, which would make a busy bin look idle. */
	if (picture->here < picture->scale->count)
		line_recolour(&signs, (int)picture->here, ROLE_HEADING);
	line_append(out, &signs);
}

void legend_add(struct line *out, enum role role, const char *sign, const char *meaning)
{
	line_printf(out, role, "  %s", sign);
	line_printf(out, ROLE_QUIET, " %s", meaning);
}

static void explain_levels(struct line *out, const char *meaning)
{
	line_printf(out, ROLE_TEXT, " %s%s%s", glyph(GLYPH_LEVEL_1), glyph(GLYPH_LEVEL_1 + 3), glyph(GLYPH_LEVEL_8));
	line_printf(out, ROLE_QUIET, " %s", meaning);
}

void lane_format_task_legend(struct line *out)
{
	explain_levels(out, "runs");
	legend_add(out, ROLE_ACCENT, glyph(GLYPH_WAITING), "waits");
	legend_add(out, ROLE_HEADING, BLOCKED_SIGN, "uninterruptible");
	legend_add(out, ROLE_QUIET, glyph(GLYPH_IDLE), "sleeps");
	legend_add(out, ROLE_TROUBLE, glyph(GLYPH_GAP), "events missing");
	legend_add(out, ROLE_QUIET, UNKNOWN_SIGN, "unknown");
}

void lane_format_cpu_legend(int width, struct line *out)
{
	bool is_wide = width >= WIDTH_FOR_LONG_LEGEND;

	explain_levels(out, "busy");
	legend_add(out, ROLE_TEXT, glyph(GLYPH_QUEUE), is_wide ? "others wait" : "queue");
	legend_add(out, ROLE_TROUBLE, IDLE_QUEUE_SIGN, is_wide ? "idle while tasks wait" : "queue while idle");
	legend_add(out, ROLE_TEXT, glyph(GLYPH_HANDOVER), is_wide ? "next task" : "task");
	legend_add(out, ROLE_HEADING, INTERRUPT_SIGN, is_wide ? "interrupt" : "irq");
	legend_add(out, ROLE_QUIET, glyph(GLYPH_IDLE), "idle");
	legend_add(out, ROLE_TROUBLE, glyph(GLYPH_GAP), is_wide ? "events missing" : "gap");
	legend_add(out, ROLE_QUIET, UNKNOWN_SIGN, "unknown");
}

void lane_format_path_legend(struct line *out)
{
	line_string(out, ROLE_QUIET, " On the path:");
	legend_add(out, ROLE_ACCENT, PATH_RUNS_SIGN, "runs");
	legend_add(out, ROLE_ACCENT, PATH_WAITS_SIGN, "waits");
	legend_add(out, ROLE_TROUBLE, CULPRIT_SIGN, "is in the way");
	line_printf(out, ROLE_QUIET, "   Off it: %s runs  %s waits", glyph(GLYPH_LEVEL_8), glyph(GLYPH_WAITING));
}
