#include "report/diff_findings.h"

#include <math.h>

#include "report/diff_words.h"
#include "report/path_words.h"

/* A CPU is one of a task's own if the task has so much of its run time there. */
#define LEAST_SHARE_OF_CPU 0.1

enum { MOST_CPUS_LISTED = 6 };

/* Each function below appends to @out. */
struct telling {
	const struct diff *diff;
	const struct diff_finding *finding;
	const struct diff_item *item;
	struct text *out;
};

struct cpu_list {
	VEC(size_t) cpus;
};

static void cpu_list_free(struct cpu_list *list)
{
	vec_free(list->cpus);
}

static bool has_grown(const struct telling *telling)
{
	const double *values = telling->item->figures[telling->finding->figure].values;

	return telling->finding->cost ? telling->finding->cost > 0 : values[AFTER] > values[BEFORE];
}

static enum side larger_side(const struct telling *telling)
{
	return has_grown(telling) ? AFTER : BEFORE;
}

static struct short_text duration_of(const struct telling *telling, double duration)
{
	return brief_duration_text(whole_number(duration), diff_is_in_ticks(telling->diff));
}

/* Writes "median 1.2 ms to 3.4 ms", after @before. */
static void say_figure(const struct telling *telling, const char *before, const struct diff_item *item,
		       enum figure figure)
{
	text_printf(telling->out, "%s%s to %s", before, diff_value_text(telling->diff, item, figure, BEFORE).text,
		    diff_value_text(telling->diff, item, figure, AFTER).text);
}

static void say_rates(const struct telling *telling)
{
	double before = diff_rate(telling->diff, telling->item, FIGURE_COUNT, BEFORE);
	double after = diff_rate(telling->diff, telling->item, FIGURE_COUNT, AFTER);

	if (!isnan(before + after))
		text_printf(telling->out, " (%s to %s)", diff_rate_text(before).text, diff_rate_text(after).text);
}

/* Is the CPU one of the own of that group of tasks? */
static bool runs_on(const struct run *run, const char *key, size_t cpu)
{
	const struct task_group *group = run_task_group(run, key);
	double all = 0;

	if (!group || cpu >= group->run_by_cpu.count)
		return false;
	vec_each(time, group->run_by_cpu)
		all += (double)*time;
	return (double)group->run_by_cpu.at[cpu] > all * LEAST_SHARE_OF_CPU / group->tasks;
}

/* Returns the CPUs on which the waiting tasks and their rival mostly ran. */
static struct cpu_list cpus_of_rivals(const struct telling *telling, enum side side)
{
	const struct run *run = &telling->diff->runs[side];
	const struct diff_finding *finding = telling->finding;
	struct cpu_list list = { 0 };

	for (size_t cpu = 0; cpu < run_coverage(run)->cpus.count; cpu++) {
		bool is_used =
			runs_on(run, finding->item->task_key, cpu) || runs_on(run, finding->cause->within_key, cpu);

		for (size_t i = 0; i < finding->sharer_count; i++)
			is_used |= runs_on(run, finding->sharers[i]->task_key, cpu);
		if (is_used)
			vec_push(list.cpus, cpu);
	}
	return list;
}

static void say_cpus(const struct telling *telling, const struct cpu_list *list)
{
	size_t count = list->cpus.count;

	if (count > MOST_CPUS_LISTED) {
		text_printf(telling->out, "%zu CPUs", count);
		return;
	}
	text_printf(telling->out, "CPU%s ", plural(count));
	for (size_t i = 0; i < count; i++)
		text_printf(telling->out, "%s%zu", list_separator(i, count), list->cpus.at[i]);
}

/* Do the task and its rival have fewer CPUs between them in the run in which it waits more? */
static bool shares_fewer_cpus(const struct telling *telling)
{
	const struct diff_item *cause = telling->finding->cause;
	enum side worse = larger_side(telling);

	if (!cause || !telling->finding->is_sure || !cause_has_holder(item_cause(cause)) ||
	    !run_task_group(&telling->diff->runs[other_side(worse)], cause->within_key))
		return false;
	SCOPED(cpu_list) fewer = cpus_of_rivals(telling, worse);
	SCOPED(cpu_list) more = cpus_of_rivals(telling, other_side(worse));

	return fewer.cpus.count && fewer.cpus.count * 3 <= more.cpus.count * 2;
}

/* Writes the tasks that wait, and returns true if they are several. */
static bool say_waiters(const struct telling *telling)
{
	const struct diff_finding *finding = telling->finding;
	const struct task_group *group = run_task_group(&telling->diff->runs[AFTER], finding->item->task_key);
	const char *names[MOST_SHARERS + 1] = { finding->item->task };
	size_t count = finding->sharer_count + 1;

	for (size_t i = 1; i < count; i++) {
		size_t place = i;

		for (; place && strcmp(names[place - 1], finding->sharers[i - 1]->task) > 0; place--)
			names[place] = names[place - 1];
		names[place] = finding->sharers[i - 1]->task;
	}
	if (count == 1 && group && group->tasks > 1)
		text_printf(telling->out, "the %u tasks ", group->tasks);
	for (size_t i = 0; i < count; i++)
		text_printf(telling->out, "%s%s", list_separator(i, count), names[i]);
	return count > 1 || (group && group->tasks > 1);
}

static bool waits_behind_own_kind(const struct diff_finding *finding)
{
	return finding->sharer_count || strcmp(finding->cause->within_key, finding->item->task_key) == 0;
}

static void say_cause(const struct telling *telling)
{
	const struct diff_item *cause = telling->finding->cause;

	if (!cause)
		return;
	text_string(telling->out, has_grown(telling) ? ", " : " ");
	if (item_cause(cause) != CAUSE_CPU_BUSY)
		text_printf(telling->out, "through %s%s%s%s", cause_title(item_cause(cause)),
			    cause->within[0] ? " (" : "", cause->within, cause->within[0] ? ")" : "");
	else if (waits_behind_own_kind(telling->finding))
		text_string(telling->out, "behind each other");
	else
		text_printf(telling->out, "behind %s", cause->within);
	if (has_grown(telling) && cause_has_holder(item_cause(cause)) &&
	    !run_task_group(&telling->diff->runs[BEFORE], cause->within_key))
		text_string(telling->out, ", which is new");
}

static void head_delay(const struct telling *telling)
{
	const struct span_kind *kind = topic_span_kind(telling->item->topic);
	bool are_several = say_waiters(telling);
	const char *ending = are_several ? "" : "s", *change = has_grown(telling) ? "longer" : "less";

	if (shares_fewer_cpus(telling)) {
		SCOPED(cpu_list) shared = cpus_of_rivals(telling, larger_side(telling));
		bool is_mutual = waits_behind_own_kind(telling->finding);

		text_printf(telling->out, " wait%s%s for %s that %s %s share%s%s%s", ending,
			    has_grown(telling) ? "" : " less", shared.cpus.count == 1 ? "a CPU" : "CPUs",
			    are_several ? "they" : "it", has_grown(telling) ? "now" : "no longer", ending,
			    is_mutual ? "" : " with ", is_mutual ? "" : telling->finding->cause->within);
		return;
	}
	if (kind && kind->is_timer)
		text_printf(telling->out, " run%s %s after a timer is due", ending,
			    has_grown(telling) ? "later" : "sooner");
	else
		text_printf(telling->out, " wait%s %s for a CPU%s", ending, change, kind ? " after a wakeup" : "");
	say_cause(telling);
}

/* Returns true, having said so, if the thing is in one run only. */
static bool say_if_in_one(const struct telling *telling)
{
	if (!item_is_in_both(telling->item))
		text_string(telling->out, item_is_in(telling->item, AFTER) ? " is new" : " is gone");
	return !item_is_in_both(telling->item);
}

/* Has the number of occurrences changed by more than the length of each? */
static bool is_by_count(const struct telling *telling)
{
	const struct measure *const *sides = telling->item->sides;
	double counts = (double)sides[AFTER]->count / (double)sides[BEFORE]->count;
	double means = (double)sides[AFTER]->total / (double)sides[BEFORE]->total / counts;

	return telling->finding->figure != FIGURE_P99 &&
	       telling->item->figures[FIGURE_COUNT].verdict != VERDICT_SMALL &&
	       telling->item->figures[FIGURE_COUNT].verdict != VERDICT_EXPLAINED &&
	       (has_grown(telling) ? counts > means : counts < means);
}

static void say_how(const struct telling *telling, const char *happens, const char *lasts)
{
	if (say_if_in_one(telling))
		return;
	if (is_by_count(telling))
		text_printf(telling->out, " %s %s often", happens, has_grown(telling) ? "more" : "less");
	else
		text_printf(telling->out, " %s %s", lasts, has_grown(telling) ? "longer" : "less time");
	if (telling->finding->figure == FIGURE_P99)
		text_string(telling->out, " at worst");
}

static void head_spans(const struct telling *telling)
{
	const struct span_kind *kind = topic_span_kind(telling->item->topic);
	const struct diff_item *item = telling->item;

	if (kind->is_sleep) {
		text_printf(telling->out, "%s %s ", telling->finding->cost ? "the uninterruptible sleep" : "the sleep",
			    strlen(item->name) > 1 ? "in" : "in state");
		text_printf(telling->out, "%s%s%s", item->name, item->task[0] ? " of " : "", item->task);
	} else {
		text_printf(telling->out, "%s%s", item->within[0] ? "" : kind->name, item->within[0] ? "" : " ");
		diff_print_subject(item, telling->out);
	}
	say_how(telling, "happens", "takes");
	if (telling->finding->task)
		text_printf(telling->out, ", %sin %s", telling->finding->task->is_repeat ? "" : "mostly ",
			    telling->finding->task->task);
}

static void head_cause(const struct telling *telling)
{
	const struct diff_item *item = telling->item;

	text_printf(telling->out, "%s is %sheld up %sby %s", item->task,
		    item_is_in(item, BEFORE) ? (item_is_in(item, AFTER) ? "" : "no longer ") : "now ",
		    item_is_in_both(item) ? (has_grown(telling) ? "more " : "less ") : "",
		    cause_title(item_cause(item)));
	if (item->within[0])
		text_printf(telling->out, " (%s)", item->within);
}

static void say_heading(const struct telling *telling)
{
	const struct diff_item *item = telling->item;

	if (item->topic == TOPIC_CAUSE) {
		head_cause(telling);
	} else if (item_is_delay(item)) {
		head_delay(telling);
	} else if (topic_span_kind(item->topic)) {
		head_spans(telling);
	} else if (item->topic == TOPIC_RUN) {
		text_printf(telling->out, "task %s", item->name);
		if (!say_if_in_one(telling))
			text_printf(telling->out, " uses %s CPU time", has_grown(telling) ? "more" : "less");
	} else if (item->topic == TOPIC_CALL) {
		text_string(telling->out, item->name);
		say_how(telling, "is called", "itself takes");
		if (item->caller)
			text_printf(telling->out, ", under %s", item->caller->name);
	} else {
		text_printf(telling->out, "%s%s", item->topic == TOPIC_EVENT ? "event " : "", item->name);
		if (item->topic == TOPIC_PROFILE && !say_if_in_one(telling))
			text_printf(telling->out, " has a %s share of %s", has_grown(telling) ? "larger" : "smaller",
				    item->within);
		else if (item->topic == TOPIC_EVENT && !say_if_in_one(telling))
			text_printf(telling->out, " happens %s often", has_grown(telling) ? "more" : "less");
	}
}

static void tell_wait(const struct telling *telling, const struct diff_item *wait)
{
	const struct diff_item *preemptions =
		diff_find(telling->diff, TOPIC_PREEMPTIONS, wait->name_key, wait->task_key, "");

	text_printf(telling->out, "%s%s: ", telling->out->len ? " " : "", wait->task);
	say_figure(telling, "waits ", wait, FIGURE_TOTAL);
	if (preemptions)
		say_figure(telling, ", preemptions ", preemptions, FIGURE_COUNT);
	text_char(telling->out, '.');
}

static void tell_sharing(const struct telling *telling)
{
	SCOPED(cpu_list) before = cpus_of_rivals(telling, BEFORE);
	SCOPED(cpu_list) after = cpus_of_rivals(telling, AFTER);

	text_string(telling->out, "They ran on ");
	say_cpus(telling, &before);
	text_string(telling->out, ", and now run on ");
	say_cpus(telling, &after);
	text_char(telling->out, '.');
}

static void tell_of_one_run(const struct telling *telling)
{
	const struct diff_item *item = telling->item;
	const struct measure *measure = item->sides[larger_side(telling)];

	if (item->topic == TOPIC_RUN) {
		text_printf(telling->out, "It ran for %s.", duration_of(telling, (double)measure->total).text);
		return;
	}
	if (item->topic == TOPIC_CALL) {
		text_printf(telling->out, "%s call%s, %s in all.", grouped(measure->count).text, plural(measure->count),
			    duration_of(telling, (double)measure->inclusive).text);
		return;
	}
	if (measure->count == 1)
		text_printf(telling->out, "Once, for %s.", duration_of(telling, (double)measure->total).text);
	else
		text_printf(telling->out, "%s times, %s in all; the longest %s.", grouped(measure->count).text,
			    duration_of(telling, (double)measure->total).text,
			    duration_of(telling, (double)measure->samples.durations.max).text);
}

static void tell_of_both_runs(const struct telling *telling)
{
	const struct diff_item *item = telling->item;
	bool is_call = item->topic == TOPIC_CALL, is_task = item->topic == TOPIC_RUN;

	say_figure(telling, is_call ? "Own time " : "In all ", item, is_call ? FIGURE_SELF : FIGURE_TOTAL);
	say_figure(telling, is_task ? "; wakeups " : "; count ", item, FIGURE_COUNT);
	if (is_by_count(telling))
		say_rates(telling);
	if (isnan(item->figures[FIGURE_MEDIAN].values[BEFORE] + item->figures[FIGURE_MEDIAN].values[AFTER])) {
		text_char(telling->out, '.');
		return;
	}
	say_figure(telling, is_task ? "; the median for each " : "; median ", item, FIGURE_MEDIAN);
	if (!is_task && !is_call)
		say_figure(telling, item->topic == TOPIC_CAUSE ? "; max " : "; p99 ", item,
			   item->topic == TOPIC_CAUSE ? FIGURE_MAX : FIGURE_P99);
	text_char(telling->out, '.');
}

static void say_figures(const struct telling *telling)
{
	const struct diff_item *item = telling->item;

	if (item_is_delay(item) && shares_fewer_cpus(telling))
		tell_sharing(telling);
	if (item->topic == TOPIC_WAIT) {
		tell_wait(telling, item);
		for (size_t i = 0; i < telling->finding->sharer_count; i++)
			tell_wait(telling, telling->finding->sharers[i]);
		return;
	}
	text_string(telling->out, telling->out->len ? " " : "");
	if (item->topic == TOPIC_PROFILE) {
		bool has_callees = telling->finding->figure == FIGURE_TOTAL_SHARE;

		if (has_callees)
			say_figure(telling, "With all that it calls, ", item, FIGURE_TOTAL_SHARE);
		say_figure(telling, has_callees ? "; its own share " : "Its own share ", item, FIGURE_SHARE);
		if (!has_callees)
			say_figure(telling, "; samples ", item, FIGURE_COUNT);
		text_char(telling->out, '.');
	} else if (item->topic == TOPIC_EVENT) {
		say_figure(telling, "Count ", item, FIGURE_COUNT);
		say_rates(telling);
		text_char(telling->out, '.');
	} else if (item_is_in_both(item)) {
		tell_of_both_runs(telling);
	} else {
		tell_of_one_run(telling);
	}
}

/* The cost is not always the difference of the two totals, and must not look like a wrong sum. */
static void explain_cost(const struct telling *telling)
{
	const struct diff_item *item = telling->item;
	const double *values = item->figures[item_main_figure(item)].values;
	double plain = values[AFTER] - values[BEFORE];
	double busy = (double)item->sides[AFTER]->busy - (double)item->sides[BEFORE]->busy;

	if (!telling->finding->cost || item->topic == TOPIC_PROFILE || fabs(plain - item->cost) < fabs(plain) / 10)
		return;
	if (item->topic == TOPIC_CALL && item->own_time[AFTER] - item->own_time[BEFORE] == item->cost)
		text_string(telling->out, " The rest is under functions that one run lacks.");
	else if (item->topic != TOPIC_CALL && fabs(busy - item->cost) < fabs(busy) / 10)
		text_string(telling->out, " Idle sleep and waits for a CPU are not in the cost.");
	else
		text_string(telling->out, " The cost allows for the runs' lengths.");
}

static struct property *add_prose(struct property_list *properties, unsigned depth, enum tone tone, const char *text)
{
	struct property *row = property_list_toned(property_list_add(properties, depth, "", "%s", text), tone);

	row->is_prose = true;
	return row;
}

static void describe_finding(const struct diff *diff, size_t number, struct property_list *properties)
{
	const struct diff_finding *finding = &diff->findings.at[number];
	SCOPED(text) text = { 0 };
	struct telling telling = { .diff = diff, .finding = finding, .item = finding->item, .out = &text };
	bool is_guess = finding->item->topic == TOPIC_PROFILE && !profile_is_of_clock(finding->item->within);

	text_printf(&text, "%zu. %s", number + 1, finding->is_sure ? "" : "Perhaps by chance: ");
	say_heading(&telling);
	if (finding->cost && !is_guess)
		text_printf(&text, ": %s", diff_cost_text(diff, finding->cost).text);
	text_char(&text, '.');
	property_list_link(
		add_prose(properties, 0, finding->is_sure ? TONE_HEADING : TONE_PLAIN, text_terminated(&text)),
		LINK_FINDING, number);
	text.len = 0;
	say_figures(&telling);
	explain_cost(&telling);
	property_list_link(add_prose(properties, 1, finding->is_sure ? TONE_PLAIN : TONE_QUIET, text_terminated(&text)),
			   LINK_FINDING, number);
}

static const char *why_no_findings(const struct diff *diff)
{
	if (!diff->compared)
		return "The two runs have nothing in common to compare.";
	if (!diff->changes.count)
		return "No change: every figure is the same.";
	vec_each(change, diff->changes)
		if (item_has_changed(change->item, change->figure))
			return "No change costs enough time to matter.";
	return "No change stands out from chance.";
}

void diff_describe_findings(const struct diff *diff, size_t most, struct property_list *properties)
{
	size_t count = diff->findings.count;

	if (!count || !diff->findings.at[0].is_sure)
		add_prose(properties, 0, TONE_HEADING,
			  count ? "No change that matters stands out from chance." : why_no_findings(diff));
	for (size_t i = 0; i < MIN(count, most); i++)
		describe_finding(diff, i, properties);
	if (count > most)
		property_list_toned(property_list_add(properties, 0, "", "%s more finding%s",
						      grouped(count - most).text, plural(count - most)),
				    TONE_QUIET);
}
