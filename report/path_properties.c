#include "report/path_properties.h"

#include "loader/kernel/scheduler.h"
#include "model/formatter.h"
#include "model/spans/span_keys.h"
#include "model/times.h"
#include "report/path_words.h"

/* Rows beyond these, or under a hundredth of the range, are summed up in one. */
enum { MOST_CAUSES = 6, MOST_BRANCHES = 6, LEAST_SHARE = 100, MOST_FRAMES = 8 };

struct describer {
	const struct path_sheet *sheet;
	struct wording wording;
	struct text text;
};

#define START_DESCRIBER(name, of)                 \
	SCOPED(describer) name = { .sheet = (of), \
				   .wording = { .schedule = (of)->schedule, .path = (of)->path, .out = &name.text } }

static void describer_free(struct describer *describer)
{
	text_free(&describer->text);
}

/* Adds a row whose value is the text gathered so far. */
static struct property *end_row(struct describer *describer, unsigned depth, const char *label, enum tone tone)
{
	struct property *row =
		property_list_add(describer->sheet->properties, depth, label, "%s", text_terminated(&describer->text));

	describer->text.len = 0;
	return property_list_toned(row, tone);
}

static int64_t length_of(const struct path *path)
{
	return time_difference(path->end, path->begin);
}

/* The label is the time and its share of the range. */
static struct property *end_share_row(struct describer *describer, unsigned depth, int64_t time)
{
	const struct path_sheet *sheet = describer->sheet;
	SCOPED(text) label = { 0 };

	text_printf(&label, "%10s %5.1f%%",
		    duration_text(time, trace_is_in_ticks(schedule_subject(sheet->schedule)->trace)).text,
		    100 * (double)time / (double)length_of(sheet->path));
	return end_row(describer, depth, text_terminated(&label), TONE_PLAIN);
}

/* Interrupts cut the time on a CPU, or behind another task, into pieces whose number tells nothing. */
static bool cause_counts_its_pieces(enum cause cause)
{
	return cause != CAUSE_RUNNING && cause != CAUSE_WAKEUP && cause != CAUSE_UNKNOWN && !cause_has_holder(cause);
}

static void add_share(struct describer *describer, unsigned depth, const struct path_share *share)
{
	if (share->longest.cause != CAUSE_RUNNING)
		text_printf(&describer->text, "%s%s: ", share->is_probable ? "probably " : "",
			    cause_title(share->longest.cause));
	say_share(&describer->wording, share, false);
	if (cause_counts_its_pieces(share->longest.cause))
		say_times(&describer->wording, ", ", share->count);
	event_links_add(describer->sheet->links, end_share_row(describer, depth, share->time),
			&share->longest.evidence);
}

static void add_rest(struct describer *describer, unsigned depth, size_t count, int64_t time)
{
	if (!count)
		return;
	text_printf(&describer->text, "%s other%s", grouped(count).text, plural(count));
	property_list_toned(end_share_row(describer, depth, time), TONE_QUIET);
}

/* Of two rows, the second is as quick to read as one that says there is another. */
static bool is_listed(const struct path *path, size_t index, size_t count, size_t most, int64_t time)
{
	return !index || (index < most && time >= length_of(path) / LEAST_SHARE) || count == 2;
}

void path_describe_verdict(const struct path_sheet *sheet)
{
	START_DESCRIBER(describer, sheet);
	const struct path_share *leaf = path_delay(sheet->path).leaf;
	enum tone tone = TONE_HEADING;

	say_verdict(&describer.wording);
	for (struct slice rest = text_slice(&describer.text); rest.len; tone = TONE_PLAIN) {
		struct slice line = slice_cut(&rest, '\n');
		struct property *row = property_list_add(sheet->properties, 0, "", "%.*s", SLICE_ARGS(line));

		row->is_prose = true;
		event_links_add(sheet->links, property_list_toned(row, tone), leaf ? &leaf->longest.evidence : NULL);
	}
}

void path_describe_causes(const struct path_sheet *sheet)
{
	START_DESCRIBER(describer, sheet);
	const struct path *path = sheet->path;
	bool is_in_ticks = trace_is_in_ticks(schedule_subject(sheet->schedule)->trace);
	int64_t rest = length_of(path);
	size_t listed = 0;

	if (!path->causes.count)
		return;
	text_printf(&describer.text, "Causes, from %s to %s", time_text(path->begin, is_in_ticks).text,
		    time_text(path->end, is_in_ticks).text);
	end_row(&describer, 0, "", TONE_HEADING);
	for (; listed < path->causes.count &&
	       is_listed(path, listed, path->causes.count, MOST_CAUSES, path->causes.at[listed].time);
	     listed++) {
		add_share(&describer, 1, &path->causes.at[listed]);
		rest -= path->causes.at[listed].time;
	}
	add_rest(&describer, 1, path->causes.count - listed, rest);
}

/* A branch of the tree is a sleeper or a leaf. */
struct branch {
	uint32_t via;
	int64_t time;
	const struct sleeper *sleeper;
	const struct path_share *leaf;
	size_t order;
};

struct branches {
	VEC(struct branch) all; /* by the sleeper above, and then the longest first */
};

static int by_parent_and_time(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	if (a->via != b->via)
		return a->via < b->via ? -1 : 1;
	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static void say_frames(struct describer *describer, struct formatter *formatter, const struct row *row)
{
	struct frames frames = formatter_frames(formatter, row);
	size_t count = 0;

	for (const struct frame *frame; count < MOST_FRAMES && (frame = frames_next(&frames));) {
		if (!count && function_only_schedules(frame->name))
			continue;
		text_string(&describer->text, count++ ? " < " : "");
		frame_print_name(frame, &describer->text);
	}
}

/* Adds the stack at which a task left its CPU, if one was recorded. */
static void add_stack(struct describer *describer, unsigned depth, const struct position *left)
{
	if (left->stream == NOT_IN_RECORDING)
		return;
	struct trace *trace = schedule_subject(describer->sheet->schedule)->trace;
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	SCOPED(held_row) held = trace_row(trace, left);
	SCOPED(held_row) next = { 0 };
	const struct row *stack = row_with_stack(trace, &held.row, &next);

	if (stack)
		say_frames(describer, formatter, stack);
	formatter_return(formatter);
	if (describer->text.len)
		event_links_add(describer->sheet->links, end_row(describer, depth, "blocked at", TONE_QUIET), left);
}

static void add_request(struct describer *describer, unsigned depth, const struct path_share *leaf)
{
	struct trace *trace = schedule_subject(describer->sheet->schedule)->trace;
	SCOPED(held_row) held = trace_row(trace, &leaf->longest.evidence);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	formatter_text(formatter, &held.row, &describer->text);
	formatter_return(formatter);
	event_links_add(describer->sheet->links,
			end_row(describer, depth, leaf->count > 1 ? "longest request" : "request", TONE_QUIET),
			&leaf->longest.evidence);
}

static void add_leaf(struct describer *describer, unsigned depth, const struct path_share *leaf)
{
	const struct path_piece *piece = &leaf->longest;

	add_share(describer, depth, leaf);
	if (piece->cause == CAUSE_IO && piece->name.exec_context == NO_CONTEXT)
		add_request(describer, depth + 1, leaf);
	if (cause_is_blocking(piece->cause)) {
		struct stretch sleep = schedule_stretch(describer->sheet->schedule, piece->task, piece->begin);

		add_stack(describer, depth + 1, &sleep.since);
	}
}

static void add_branches(struct describer *describer, const struct branches *branches, uint32_t via, unsigned depth);

static void add_sleeper(struct describer *describer, const struct branches *branches, const struct sleeper *sleeper,
			unsigned depth)
{
	say_task_and_priority(&describer->wording, sleeper->task, sleeper->left.time, sleeper->priority);
	text_char(&describer->text, ' ');
	say_sleep(&describer->wording, sleeper);
	text_string(&describer->text, ", while:");
	event_links_add(describer->sheet->links, end_share_row(describer, depth, sleeper->time), &sleeper->left);
	add_stack(describer, depth + 1, &sleeper->left);
	add_branches(describer, branches, (uint32_t)(sleeper - describer->sheet->path->sleepers.at), depth + 1);
}

static void add_branches(struct describer *describer, const struct branches *branches, uint32_t via, unsigned depth)
{
	size_t first = vec_count_leading(branch, branches->all, branch->via < via);
	size_t count = vec_count_leading(branch, branches->all, branch->via <= via) - first;
	size_t listed = 0;
	int64_t rest = 0;

	for (size_t i = 0; i < count; i++) {
		const struct branch *branch = &branches->all.at[first + i];

		if (!is_listed(describer->sheet->path, i, count, MOST_BRANCHES, branch->time)) {
			rest += branch->time;
			continue;
		}
		if (branch->sleeper)
			add_sleeper(describer, branches, branch->sleeper, depth);
		else
			add_leaf(describer, depth, branch->leaf);
		listed++;
	}
	add_rest(describer, depth, count - listed, rest);
}

void path_describe_tree(const struct path_sheet *sheet)
{
	START_DESCRIBER(describer, sheet);
	const struct path *path = sheet->path;
	struct branches branches = { 0 };
	bool tells_more = path->sleepers.count;

	vec_each(sleeper, path->sleepers)
		vec_push(branches.all, (struct branch){ .via = sleeper->via,
							.time = sleeper->time,
							.sleeper = sleeper,
							.order = branches.all.count });
	vec_each(leaf, path->leaves) {
		vec_push(branches.all, (struct branch){ .via = leaf->longest.via,
							.time = leaf->time,
							.leaf = leaf,
							.order = branches.all.count });
		tells_more |= cause_is_blocking(leaf->longest.cause);
	}
	if (tells_more && branches.all.count) {
		qsort(branches.all.at, branches.all.count, sizeof(struct branch), by_parent_and_time);
		text_string(&describer.text, "Path");
		end_row(&describer, 0, "", TONE_HEADING);
		add_branches(&describer, &branches, NO_SLEEPER, 1);
	}
	vec_free(branches.all);
}
