#include "model/spans/missing_events.h"

#include "model/spans/edge_reader.h"

/* These are the event types of which the recording has any events. */
struct recorded_types {
	VEC(const struct event_type *) all;
};

static void recorded_types_free(struct recorded_types *types)
{
	vec_free(types->all);
}

static struct recorded_types find_recorded_types(struct trace *trace)
{
	struct event_counts *counts = event_counts_gather(trace, NULL, NULL);
	struct recorded_types types = { 0 };

	vec_each(entry, counts->entries[DIMENSION_EVENT])
		vec_push(types.all, recording_type(trace->recording, (uint16_t)entry->value));
	event_counts_free(counts);
	return types;
}

/* @pattern may have a *, which stands for @stem. */
static bool has_event(const struct recorded_types *types, const char *pattern, struct slice stem)
{
	vec_each(type, types->all)
		if (rule_spells(pattern, stem, (*type)->plain_name))
			return true;
	return false;
}

static void add_event(struct text *out, const char *pattern, struct slice stem)
{
	struct slice rest = slice_of(pattern);

	if (out->len)
		text_string(out, " and ");
	text_add(out, slice_cut(&rest, '*'));
	if (strchr(pattern, '*'))
		text_printf(out, "%.*s%.*s", SLICE_ARGS(stem), SLICE_ARGS(rest));
}

/* Each of the next four returns false if the recording has none of the events, and has then no more to tell. */
static bool find_missing_edges(const struct edge_format *format, const struct recorded_types *types, struct text *out)
{
	bool has_any = false, has_two_roles = false;

	for (size_t i = 0; i < MOST_EDGE_EVENTS && format->events[i].name; i++) {
		if (has_event(types, format->events[i].name, slice_of("")))
			has_any = true;
		else
			add_event(out, format->events[i].name, slice_of(""));
		has_two_roles |= format->events[i].role != format->events[0].role;
	}
	/* If its events have one role, only their contents tell a beginning from an end. */
	return has_any && has_two_roles;
}

static bool find_missing_scheduler_events(const struct recorded_types *types, struct text *out)
{
	bool has_switches = false, has_wakeups = false;

	vec_each(type, types->all) {
		const struct field *fields[SLOT_COUNT];
		struct slice stem;
		const struct event_rule *rule = rule_of(*type, fields, &stem);

		has_switches |= rule && rule->kind == STATE_SWITCH;
		has_wakeups |= rule && rule->kind == STATE_WAKEUP && (!rule->has_no_rival || rule->is_of_tracer);
	}
	if (!has_wakeups)
		text_string(out, "sched_wakeup");
	else if (!has_switches)
		text_string(out, "sched_switch");
	return has_switches || has_wakeups;
}

static bool find_missing_timer_events(const struct recorded_types *types, struct text *out)
{
	static const char *const names[] = { "hrtimer_start", "hrtimer_expire_entry", "hrtimer_expire_exit" };
	bool has_any = find_missing_scheduler_events(types, out);

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!has_event(types, names[i], slice_of("")))
			add_event(out, names[i], slice_of(""));
	return has_any;
}

/* The most frequent event that lacks its partner stands for them all, as there may be one for each system call. */
static bool find_missing_partner(unsigned contexts, const struct recorded_types *types, struct text *out)
{
	bool has_any = false;

	vec_each(type, types->all) {
		const struct field *fields[SLOT_COUNT];
		struct slice stem = slice_of("");
		const struct event_rule *rule = rule_of(*type, fields, &stem);

		if (!rule || !rule->partner || !(contexts >> rule->exec_context & 1))
			continue;
		has_any = true;
		if (!out->len && !has_event(types, rule->partner, stem))
			add_event(out, rule->partner, stem);
	}
	return has_any;
}

void span_kind_missing_events(const struct span_kind *kind, struct trace *trace, struct text *out)
{
	if (!kind->events)
		return;
	SCOPED(recorded_types) types = find_recorded_types(trace);
	SCOPED(text) missing = { 0 };
	bool has_some;

	if (kind->is_timer)
		has_some = find_missing_timer_events(&types, &missing);
	else if (kind->edges)
		has_some = find_missing_edges(kind->edges, &types, &missing);
	else if (kind->contexts)
		has_some = find_missing_partner(kind->contexts, &types, &missing);
	else
		has_some = find_missing_scheduler_events(&types, &missing);
	text_string(out, has_some ? text_terminated(&missing) : kind->events);
}

/* This is what the types of event in a recording can tell. */
struct evidence {
	struct state_evidence state;
	uint64_t kinds_with_edges;
};

static void add_evidence(struct evidence *evidence, const struct event_type *type)
{
	const struct field *fields[SLOT_COUNT], *clue_fields[CLUE_FIELD_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	for (size_t i = 0; i < span_kind_count(); i++)
		if (span_kinds[i].edges && edge_format_has_type(span_kinds[i].edges, type))
			evidence->kinds_with_edges |= 1ULL << i;
	evidence->state.has_timers |= clue_kind_of(type, clue_fields) == CLUE_TIMER_START;
	if (!rule)
		return;
	evidence->state.has_switches |= rule->kind == STATE_SWITCH;
	evidence->state.has_wakeups |= rule->kind == STATE_WAKEUP;
	/* An end may be enough, as a cut carries the beginning, and a function's exit tells its duration. */
	if (rule->kind == STATE_LEAVE || rule->kind == STATE_RETURN)
		evidence->state.contexts |= 1U << rule->exec_context;
}

uint64_t span_kinds_possible(const struct recording *recording, const struct event_counts *counts)
{
	struct evidence evidence = { 0 };

	vec_each(entry, counts->entries[DIMENSION_EVENT])
		add_evidence(&evidence, recording_type(recording, (uint16_t)entry->value));
	/* A hidden side band is not counted, but serves the state all the same. */
	vec_each(type, recording->catalog.types)
		if ((*type)->is_side_band && !recording->catalog.shows_side_band)
			add_evidence(&evidence, *type);
	uint64_t possible = evidence.kinds_with_edges;

	for (size_t i = 0; i < span_kind_count(); i++)
		if (!span_kinds[i].edges && span_kind_has_evidence(&span_kinds[i], &evidence.state))
			possible |= 1ULL << i;
	return possible;
}
