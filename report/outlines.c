#include "report/outlines.h"

#include <stdio.h>

#include "base/text/number.h"
#include "model/times.h"
#include "report/tree.h"

struct writing {
	enum row_format format;
	struct text *out;
	text_sink *sink;
};

static const char *const time_part_names[TIME_PART_COUNT] = {
	[TIME_RUNNING] = "running", [TIME_ASLEEP] = "asleep", [TIME_WAITING] = "waiting", [TIME_UNSPLIT] = "unsplit"
};

static const struct short_text none = { "-" };

void outlines_begin(enum row_format format, enum weighing weighing, struct text *out)
{
	if (format != FORMAT_CSV)
		return;
	text_string(out, "profile,depth,name,total,self,count,partial,object");
	for (size_t i = 0; weighing != WEIGH_EVENTS && i < TIME_PART_COUNT; i++)
		text_printf(out, ",%s", time_part_names[i]);
	text_char(out, '\n');
}

static struct short_text time_text_or_none(const struct outline *outline, uint64_t time)
{
	return time ? outline_weight_text(outline, time) : none;
}

/* Time that is not split may belong to either part, so each is then only the least that it can be. */
static struct short_text split_text(const struct outline *outline, const struct branch *branch, enum time_part part)
{
	uint64_t time = branch->times.of[part];
	struct short_text text = { "?" };

	if (!branch->times.of[TIME_UNSPLIT])
		return time_text_or_none(outline, time);
	if (time)
		snprintf(text.text, sizeof(text.text), ">%.20s", outline_weight_text(outline, time).text);
	return text;
}

static void add_figure(struct branch_figures *figures, const char *title, struct short_text value)
{
	figures->at[figures->count++] = (struct branch_figure){ .title = title, .value = value };
}

struct branch_figures outline_figures(const struct outline *outline, const struct branch *branch)
{
	enum profile_kind kind = outline->profile->kind;
	uint64_t count = outline_count(outline, branch);
	struct branch_figures figures = { 0 };

	add_figure(&figures, "TOTAL", outline_weight_text(outline, branch->total));
	if (kind == PROFILE_OFF_CPU) {
		add_figure(&figures, "ASLEEP", split_text(outline, branch, TIME_ASLEEP));
		add_figure(&figures, "WAITING", split_text(outline, branch, TIME_WAITING));
	} else {
		add_figure(&figures, "SELF",
			   branch->sums.count ? outline_weight_text(outline, branch->sums.self) : none);
	}
	if (kind == PROFILE_WALL) {
		add_figure(&figures, "ON CPU", time_text_or_none(outline, branch->times.of[TIME_RUNNING]));
		add_figure(&figures, "OFF CPU", time_text_or_none(outline, time_off_cpu(&branch->times)));
	} else {
		add_figure(&figures, kind == PROFILE_GRAPH ? "CALLS" : "COUNT", count ? grouped(count) : none);
		figures.at[figures.count - 1].is_count = true;
	}
	return figures;
}

const char *outline_name_title(const struct outline *outline)
{
	return outline->style.is_bottom_up ? "FUNCTION, AND ITS CALLERS" : "FUNCTION";
}

static void add_line(const struct outline *outline, const struct branch *branch, struct text *out)
{
	struct branch_figures figures = outline_figures(outline, branch);

	for (size_t i = 0; i < figures.count; i++)
		text_printf(out, "%11s ", figures.at[i].value.text);
	text_repeat(out, ' ', 2 * (ptrdiff_t)branch->depth - 1);
	branch_print_name(branch, out);
	if (outline->profile->kind == PROFILE_GRAPH && branch->sums.partial)
		text_printf(out, "  (+%s partial)", grouped(branch->sums.partial).text);
	text_char(out, '\n');
}

static void add_unsigned(struct tree *record, const char *name, uint64_t value)
{
	if (tree_begin_number(record, name, true))
		text_unsigned(record->out, value);
}

static void add_record(enum row_format format, const struct outline *outline, const struct branch *branch,
		       const struct slice *path, struct text *out)
{
	struct tree record = { .format = format, .out = out };

	tree_open(&record, "branch");
	tree_text(&record, "profile", outline->profile->name);
	add_unsigned(&record, "depth", branch->depth - 1);
	tree_slice(&record, "name", branch->function.name);
	tree_texts(&record, "path", path, branch->depth);
	add_unsigned(&record, "total", branch->total);
	add_unsigned(&record, "self", branch->sums.self);
	add_unsigned(&record, "count", outline_count(outline, branch));
	add_unsigned(&record, "partial", branch->sums.partial);
	tree_text(&record, "object", branch->function.object.len ? branch->function.object.at : NULL);
	for (size_t i = 0; outline->calls->weighing != WEIGH_EVENTS && i < TIME_PART_COUNT; i++)
		add_unsigned(&record, time_part_names[i], branch->times.of[i]);
	tree_close(&record);
}

static bool add_branch(void *context, const struct outline *outline, const struct branch *branch,
		       const struct slice *path)
{
	const struct writing *writing = context;
	struct text *out = writing->out;

	if (writing->format == FORMAT_TEXT)
		add_line(outline, branch, out);
	else
		add_record(writing->format, outline, branch, path, out);
	return text_drain(out, writing->sink);
}

bool outlines_add(enum row_format format, struct outline *outline, struct pruning pruning, struct text *out,
		  text_sink *sink)
{
	if (format == FORMAT_TEXT) {
		struct branch_figures figures = outline_figures(outline, &outline->branches.at[OUTLINE_ROOT]);

		outline_describe(outline, out);
		text_char(out, '\n');
		for (size_t i = 0; i < figures.count; i++)
			text_printf(out, "%11s ", figures.at[i].title);
		text_printf(out, " %s\n", outline_name_title(outline));
	}
	struct writing writing = { .format = format, .out = out, .sink = sink };

	return outline_walk_once(outline, pruning, add_branch, &writing);
}

void outline_describe(const struct outline *outline, struct text *out)
{
	static const char *const nouns[] = { [PROFILE_GRAPH] = "call",
					     [PROFILE_SAMPLES] = "sample",
					     [PROFILE_STACKS] = "event",
					     [PROFILE_OFF_CPU] = "stack" };
	const struct profile *profile = outline->profile;
	const struct branch *root = &outline->branches.at[OUTLINE_ROOT];

	text_printf(out, "%s: ", profile->name);
	if (profile->kind == PROFILE_WALL) {
		text_printf(out, "%s, of which %.1f%% on the CPU", outline_weight_text(outline, root->total).text,
			    outline_percent(outline, root->times.of[TIME_RUNNING]));
		return;
	}
	text_printf(out, "%s %s%s", grouped(profile->count).text, nouns[profile->kind], plural(profile->count));
	if (outline_is_of_time(outline))
		text_printf(out, ", %s", outline_weight_text(outline, root->total).text);
}

struct short_text outline_weight_text(const struct outline *outline, uint64_t weight)
{
	struct short_text percent;

	if (outline_is_of_time(outline))
		return duration_text((int64_t)weight, outline->calls->is_in_ticks);
	snprintf(percent.text, sizeof(percent.text), "%.2f%%", outline_percent(outline, weight));
	return percent;
}

static void add_doubt(const struct calls *calls, uint64_t time, const char *words, const char *separator,
		      struct text *out)
{
	if (time)
		text_printf(out, "%s%s %s", out->len ? separator : "",
			    duration_text((int64_t)time, calls->is_in_ticks).text, words);
}

static bool is_in_no_program(const struct calls *calls, uint32_t node)
{
	struct function function = call_tree_function(&calls->tree, calls->tree.nodes.at[node].name);

	return !function.object.len && slice_eat(&function.name, "0x") && !slice_eat(&function.name, "ffff");
}

/* Counts the samples under a node that were taken in some program. */
static uint64_t count_in_programs(const struct calls *calls, uint32_t top)
{
	uint64_t count = 0;

	for (uint32_t node = calls->subtrees[top].first_child; node; node = calls->subtrees[node].next_sibling)
		count += is_in_no_program(calls, node) ? count_in_programs(calls, node)
						       : calls_within(calls, node)->count;
	return count;
}

/* Counts the samples whose outermost caller, below @top, is in no program. A sound chain may end in a null address. */
static uint64_t count_strays(const struct calls *calls, uint32_t top)
{
	uint64_t count = 0;

	for (uint32_t node = calls->subtrees[top].first_child; node; node = calls->subtrees[node].next_sibling) {
		if (slice_is(call_tree_function(&calls->tree, calls->tree.nodes.at[node].name).name, "0x0"))
			count += count_strays(calls, node);
		else if (is_in_no_program(calls, node))
			count += count_in_programs(calls, node);
	}
	return count;
}

/* Without frame pointers, the kernel takes whatever the register leads to for return addresses. */
static void describe_stray_callers(const struct calls *calls, struct text *out)
{
	enum { LEAST_PERCENT = 10 };
	const struct subtree *subtrees = calls->subtrees;
	uint64_t all = 0, stray = 0;

	vec_each(profile, calls->profiles) {
		if (profile->kind != PROFILE_SAMPLES)
			continue;
		all += profile->count;
		for (uint32_t task = subtrees[profile->node].first_child; task; task = subtrees[task].next_sibling)
			stray += count_strays(calls, task);
	}
	if (stray && stray * 100 >= all * LEAST_PERCENT)
		text_printf(out,
			    "%u%% of the stacks begin in no known program, so their callers may be wrong; for code "
			    "without frame pointers, use perf record --call-graph dwarf",
			    (unsigned)(stray * 100 / all));
}

void calls_describe_doubts(const struct calls *calls, const char *separator, struct text *out)
{
	if (calls->weighing == WEIGH_EVENTS) {
		describe_stray_callers(calls, out);
		return;
	}
	const struct time_parts *all = &calls->subtree_times[CALL_ROOT], *stackless = &calls->stackless_time;
	bool lacks_samples = stackless->of[TIME_RUNNING] == all->of[TIME_RUNNING];

	if (calls->unknown_times)
		text_printf(out, "left out: %s time%s off the CPU with no known end",
			    grouped(calls->unknown_times).text, plural(calls->unknown_times));
	if (calls->unsampled_switches)
		text_printf(out, "%sleft out: %s switch%s with no sample; perf record -c 1 samples them all",
			    out->len ? separator : "", grouped(calls->unsampled_switches).text,
			    calls->unsampled_switches == 1 ? "" : "es");
	add_doubt(calls, time_off_cpu(stackless), "off the CPU has no stack", separator, out);
	if (calls->weighing == WEIGH_OFF_CPU)
		add_doubt(calls, all->of[TIME_UNSPLIT], "is not split, as no wakeup was recorded", separator, out);
	add_doubt(calls, stackless->of[TIME_RUNNING],
		  lacks_samples ? "on the CPU has no stack, which takes perf's cpu-clock" : "on the CPU has no sample",
		  separator, out);
	if (calls->weighing == WEIGH_WALL && calls->profiles.count && !all->of[TIME_RUNNING])
		text_printf(out, "%sno time on the CPU is known, which takes perf's cpu-clock",
			    out->len ? separator : "");
}

const char *calls_advice_for_time(const struct calls *calls)
{
	if (calls->unknown_times)
		return "that takes perf record --switch-events, or the switches of all tasks and CPUs (perf record -a, "
		       "or trace-cmd record without -F)";
	return "that takes sched_switch with stacks (perf record -a -g, trace-cmd record -T) or perf record --off-cpu";
}
