#include "cli/select.h"

#include "base/text/nearest.h"
#include "cli/task_filter.h"
#include "loader/kernel/context_flags.h"
#include "model/stats/event_counts.h"
#include "model/times.h"
#include "report/overview.h"

/*
 * Pushes a filter that was made from an option. @typed begins at byte @typed_at of @text, so that an error can point
 * into what the user typed.
 */
static bool push_generated(struct filter_stack *stack, struct text *text, const char *option, const char *typed,
			   size_t typed_at)
{
	struct error err = { 0 };
	struct filter *filter = filter_parse_patiently(stack->trace, text_slice(text), &err);

	if (!filter) {
		err.offset -= MIN(err.offset, typed_at);
		return complain_about_input(option, typed, &err);
	}
	filter_stack_push(stack, text_terminated(text), filter, false);
	return true;
}

static bool push_cpus(const struct arguments *arguments, struct filter_stack *stack)
{
	SCOPED(text) list = { 0 };
	SCOPED(text) text = { 0 };

	vec_each(cpus, arguments->cpu_lists)
		text_printf(&list, "%s%s", list.len ? "," : "", *cpus);
	if (strchr(text_terminated(&list), '}'))
		return complain("--cpu: expected a list such as 0,2-4");
	text_printf(&text, "CPU & CPUS{%s}", list.at);
	return !arguments->cpu_lists.count || push_generated(stack, &text, "--cpu", list.at, strlen("CPU & CPUS{"));
}

static bool push_time(const struct arguments *arguments, struct filter_stack *stack, const char *option,
		      const char *typed, const char *comparison)
{
	SCOPED(text) text = { 0 };
	struct error err = { 0 };
	int64_t time;

	if (!typed)
		return true;
	if (!time_parse(stack->trace, slice_of(typed), &time, &err))
		return complain_about_input(option, typed, &err);
	/* A time means what is shown, and aligned times count from the first event. */
	if (arguments->aligns_times && typed[0] != '+' &&
	    __builtin_add_overflow(time, trace_first_time(stack->trace), &time))
		return complain("%s: the time is too large", option);
	text_printf(&text, "TIME %s %s", comparison, time_text(time, trace_is_in_ticks(stack->trace)).text);
	return push_generated(stack, &text, option, typed, text.len);
}

static bool push_context(struct filter_stack *stack, const char *option, unsigned flag)
{
	SCOPED(text) text = { 0 };

	text_printf(&text, "!(common_flags & %#x)", flag);
	return push_generated(stack, &text, option, option, text.len);
}

bool select_visit_filters(const struct arguments *arguments, struct trace *trace, bool is_excluding, filter_taker *take,
			  void *context)
{
	SCOPED(text) tasks = { 0 };
	struct error err = { 0 };

	vec_each(given, arguments->filters) {
		if (given->is_excluding != is_excluding)
			continue;
		struct filter *filter = filter_parse_patiently(trace, slice_of(given->text), &err);

		if (!filter)
			return complain_about_input("-F", given->text, &err);
		if (filter_warning(filter))
			warn_user("-F: %s", filter_warning(filter));
		take(context, given->text, filter);
	}
	if (is_excluding || !task_filter_write(arguments, &trace->recording->catalog, &tasks))
		return true;
	struct filter *filter = filter_parse(trace, text_slice(&tasks), &err);

	if (filter)
		take(context, text_terminated(&tasks), filter);
	return filter || complain("--pid, --comm: %s", err.text);
}

struct alternatives {
	VEC(struct filter *) parts;
	struct text text; /* each part is in parentheses */
};

static void add_alternative(void *context, const char *text, struct filter *filter)
{
	struct alternatives *alternatives = context;

	text_printf(&alternatives->text, "%s(%s)", alternatives->parts.count ? " || " : "", text);
	vec_push(alternatives->parts, filter);
}

/* All the -Fs on one side of -v make one filter, which any of them satisfies. */
static bool push_filters(const struct arguments *arguments, struct filter_stack *stack, bool is_excluding)
{
	struct alternatives all = { 0 };
	bool is_good = select_visit_filters(arguments, stack->trace, is_excluding, add_alternative, &all);
	/* A lone filter is shown to the user as it was typed, without the parentheses. */
	size_t trimmed = all.parts.count == 1;

	all.text.len -= trimmed;
	if (all.parts.count)
		filter_stack_push(stack, text_terminated(&all.text) + trimmed,
				  filter_any(stack->trace, all.parts.at, all.parts.count), is_excluding);
	vec_free(all.parts);
	text_free(&all.text);
	return is_good;
}

bool select_from_arguments(const struct arguments *arguments, struct filter_stack *stack)
{
	/* The cheap filters come first, as each sees only what those before it have left. */
	return push_cpus(arguments, stack) && push_time(arguments, stack, "--since", arguments->since, ">=") &&
	       push_time(arguments, stack, "--until", arguments->until, "<=") &&
	       push_filters(arguments, stack, false) && push_filters(arguments, stack, true) &&
	       (!arguments->hides_hard_interrupts || push_context(stack, "-I", CONTEXT_IN_HARDIRQ)) &&
	       (!arguments->hides_soft_interrupts || push_context(stack, "-S", CONTEXT_IN_SOFTIRQ));
}

bool read_time_range(const struct arguments *arguments, struct trace *trace, int64_t *since, int64_t *until)
{
	*since = INT64_MIN;
	*until = INT64_MAX;
	if (!read_time(trace, "--since", arguments->since, since) ||
	    !read_time(trace, "--until", arguments->until, until))
		return false;
	return *since <= *until || complain("--since is later than --until");
}

bool check_time_range(const struct arguments *arguments, struct trace *trace, int64_t since, int64_t until)
{
	struct stream_totals totals = trace_totals(trace);

	/* Either end may lie beyond the recording, so long as some of the range does not. */
	if (arguments->since && since > totals.last_time)
		return check_within_recording(trace, "--since", since);
	return !arguments->until || until >= totals.first_time || check_within_recording(trace, "--until", until);
}

bool read_stop_condition(const struct arguments *arguments, struct trace *trace, struct stop_condition **condition)
{
	struct error err = { 0 };

	*condition = NULL;
	if (!arguments->stop_on)
		return true;
	if (!trace_grows(trace))
		return complain("--stop-on: %s can be read only whole", trace->recording->name);
	*condition = stop_condition_new(trace, arguments->stop_on, &arguments->tasks, &err);
	return *condition || complain_about_input("--stop-on", arguments->stop_on, &err);
}

bool select_is_empty(const struct arguments *arguments)
{
	return !arguments->cpu_lists.count && !arguments->since && !arguments->until && !arguments->filters.count &&
	       !arguments->pid_lists.count && !arguments->comm_lists.count && !arguments->hides_hard_interrupts &&
	       !arguments->hides_soft_interrupts;
}

static void explain_if_empty(const struct filter_stack *stack)
{
	struct event_counts *counts = NULL;

	vec_each(layer, stack->layers) {
		SCOPED(text) reason = { 0 };

		if (layer->is_inverted || !trace_is_indexed(stack->trace) ||
		    selection_count(stack->trace, layer->selection).events)
			continue;
		counts = counts ?: event_counts_gather(stack->trace, NULL, NULL);
		if (filter_describe_unrecorded_field(layer->filter, counts, &reason))
			warn_user("-F: %s", text_terminated(&reason));
	}
	event_counts_free(counts);
}

enum exit_status conclude_selection(const struct filter_stack *stack)
{
	explain_if_empty(stack);
	if (!filter_stack_gave_up(stack))
		return report_damage(stack->trace);
	complain("-F: a pattern took too many steps on some events, so the result may be wrong; simplify it");
	return EXIT_USAGE;
}

enum exit_status conclude_analysis(const struct filter_stack *stack)
{
	struct stream_totals totals = trace_totals(stack->trace);
	SCOPED(text) losses = { 0 };

	if (overview_losses(&totals, &losses))
		complain("%s: %s", stack->trace->recording->name, text_terminated(&losses));
	return conclude_selection(stack);
}

struct name_search {
	struct task_choice choice;
	int32_t id; /* of the names that are being visited */
	bool is_found;
	struct nearest nearest;
	struct arena names;
};

static void offer_name(void *context, const struct task_name *name)
{
	struct name_search *search = context;

	search->is_found |= task_choice_has(&search->choice, search->id, name->text, NO_PRIORITY);
	nearest_offer(&search->nearest, arena_slice(&search->names, slice_of(name->text)));
}

bool check_task_name(struct trace *trace, const char *typed)
{
	struct name_search search = { .choice = { .name = typed },
				      .id = TASK_UNKNOWN,
				      .nearest = { .wanted = slice_of(typed) } };
	const char *dash = strrchr(typed, '-');
	struct task_choice suffix = { 0 };

	names_visit_all(trace->names, offer_name, &search);
	if (dash && task_choice_parse(&suffix, dash + 1) && suffix.has_id) {
		search.id = suffix.id;
		names_visit(trace->names, suffix.id, offer_name, &search);
	}
	if (!search.is_found && search.nearest.best.len)
		complain("--task: no task is named \"%s\"; did you mean %.*s?", typed, SLICE_ARGS(search.nearest.best));
	else if (!search.is_found)
		complain("--task: no task is named \"%s\"", typed);
	arena_free(&search.names);
	return search.is_found;
}
