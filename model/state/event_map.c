#include "loader/kernel/syscalls.h"

#include "model/state/event_map_private.h"

bool rule_is_wanted(const struct event_rule *rule, unsigned contexts)
{
	if (rule->kind == STATE_IDLE || rule->kind == STATE_FREQUENCY)
		return contexts == ALL_CONTEXTS;
	return !rule->partner || (contexts >> rule->exec_context & 1);
}

static int bias_of(const struct field *field)
{
	return field ? field->bias : 0;
}

static void bind_rule(struct bound_rule *bound, const struct event_type *type)
{
	bound->rule = rule_of(type, bound->fields, &bound->stem);
	for (enum slot slot = 0; slot < SLOT_NAME; slot++)
		bound->slots |= (unsigned)!!bound->fields[slot] << slot;
	bound->actor = actor_field(type);
	bound->priority_bias = bias_of(bound->fields[SLOT_PRIORITY]);
	bound->other_priority_bias = bias_of(bound->fields[SLOT_OTHER_PRIORITY]);
}

static const struct field *arguments_of(const struct bound_rule *bound, const struct event_type *type)
{
	if (!bound->rule || !bound->rule->arguments || !syscall_tables_may_be_mixed(bound->source))
		return NULL;
	const struct field *field = type_plain_field(type, slice_of(bound->rule->arguments));
	bool holds_longs = field && field->kind == FIELD_ARRAY && field->place == PLACE_FIXED &&
			   field->element_size == sizeof(uint64_t) && field->size % sizeof(uint64_t) == 0;

	return holds_longs ? field : NULL;
}

void event_map_add_loss(struct event_map *event_map, const struct loss *loss)
{
	coverage_add_gap(&event_map->sources[loss->buffer->source->number],
			 event_map->buffers[loss->buffer->number].losses | LOST_ANY, loss->cpu, loss->stretch);
}

static void add_losses(struct event_map *event_map)
{
	SCOPED(loss_list) losses = loss_list_find(event_map->trace, event_map->until);

	vec_each(loss, losses.all)
		event_map_add_loss(event_map, loss);
}

/* Where events have no flags, only an open softirq shows that a work item is run by one, so softirqs are needed too. */
static unsigned contexts_needed(const struct event_map *event_map, unsigned contexts)
{
	vec_each(type, event_map->trace->recording->catalog.types) {
		const struct event_rule *rule = event_map_rule(event_map, *type);

		if (rule && rule->exec_context == EXEC_WORK && (contexts >> EXEC_WORK & 1) && !(*type)->flags)
			return contexts | 1U << EXEC_SOFTIRQ;
	}
	return contexts;
}

static bool is_in_scope(const struct event_map *event_map, const struct bound_rule *bound,
			const struct event_map_scope *scope)
{
	bool has_unrecorded_cpus = event_map->sources[bound->source->number].has_unrecorded_cpus;

	if (bound->rule->kind == STATE_WAKING)
		return has_unrecorded_cpus || scope->wants_wakings;
	if (scope->tasks != ALL_TASK_EVENTS && !has_unrecorded_cpus)
		return false;
	return rule_is_wanted(bound->rule, scope->contexts);
}

/*
 * A function's exit may record how long the call took. That is read where events may be missing, to check the call, and
 * where the entry is missing, to stand in for it.
 */
static bool needs_duration(const struct event_map *event_map, const struct bound_rule *bound,
			   const struct event_type *type)
{
	if (!bound->rule || bound->rule->kind != STATE_RETURN)
		return false;
	const struct coverage *coverage = &event_map->sources[bound->source->number];

	/* A graph that has been drawn has the durations themselves, and may not tell the tasks. */
	return event_map->graph->types[type->number].duration || coverage->lacks_entries ||
	       !call_is_covered(coverage, &POSITION_START, &POSITION_END);
}

/* Drops the rules that the scope does not want. This comes last, so that the coverage is the same for every scope. */
static void narrow(struct event_map *event_map, struct event_map_scope scope)
{
	scope.contexts = contexts_needed(event_map, scope.contexts);
	vec_each(type, event_map->trace->recording->catalog.types) {
		struct bound_rule *bound = &event_map->bound_rules[(*type)->number];

		if (bound->rule && !is_in_scope(event_map, bound, &scope))
			bound->rule = NULL;
		event_map->is_read[(*type)->number] = bound->rule || type_number_is_gap_row((*type)->number);
		bound->arguments = arguments_of(bound, *type);
		bound->needs_duration = needs_duration(event_map, bound, *type);
		bound_rule_find_shortcut(bound);
	}
}

static struct event_map *make(struct trace *trace, struct event_map_scope scope, int64_t until, bool is_guess)
{
	struct recording *recording = trace->recording;
	struct event_map *event_map = NEW(struct event_map);

	event_map->trace = trace;
	event_map->scope = scope;
	event_map->until = until;
	event_map->is_guess = is_guess;
	event_map->is_read = NEW_ARRAY(bool, recording->catalog.types.count);
	event_map->sources = NEW_ARRAY(struct coverage, recording->sources.count);
	event_map->cut_records = NEW_ARRAY(struct cut_record, recording->sources.count);
	event_map->bound_rules = NEW_ARRAY(struct bound_rule, recording->catalog.types.count);
	event_map->buffers = NEW_ARRAY(struct buffer_use, recording->buffers.count);
	event_map->graph = NEW(struct graph_reader);
	*event_map->graph = graph_reader_for(&recording->catalog);
	labels_init(&event_map->labels);
	vec_each(source, recording->sources)
		if ((*source)->cpu_count)
			coverage_cpu(&event_map->sources[(*source)->number], (*source)->cpu_count - 1);
	vec_each(type, recording->catalog.types)
		bind_rule(&event_map->bound_rules[(*type)->number], *type);
	event_map_choose(event_map, scope.left_out);
	for (size_t i = 0; i < recording->catalog.types.count; i++)
		if (event_map->bound_rules[i].is_waking)
			event_map->bound_rules[i].rule = &waking_rule;
	add_losses(event_map);
	vec_each(source, recording->sources)
		if (event_map_finds_unrecorded_cpus(event_map, *source))
			event_map->sources[(*source)->number].has_unrecorded_cpus = true;
	narrow(event_map, scope);
	event_map->rows = event_map_select(event_map, NULL);
	return event_map;
}

struct event_map *event_map_until(struct trace *trace, struct event_map_scope scope, int64_t until)
{
	return make(trace, scope, until, false);
}

struct event_map *event_map_new(struct trace *trace, struct event_map_scope scope)
{
	return event_map_until(trace, scope, trace_known_until(trace));
}

struct event_map *event_map_guess(struct trace *trace, struct event_map_scope scope)
{
	return make(trace, scope, trace->settled_until, true);
}

bool event_map_needs_whole_index(const struct trace *trace)
{
	vec_each(source, trace->recording->sources)
		if ((*source)->cut_record.len || (*source)->cut_filter)
			return true;
	return false;
}

struct stream_totals event_map_totals(const struct event_map *event_map, const struct source *source)
{
	struct stream_totals totals = trace_source_totals(event_map->trace, source);

	totals.last_time = MAX(MIN(totals.last_time, event_map->until), totals.first_time);
	return totals;
}

struct type_selection event_map_select(const struct event_map *event_map, const bool *other_types)
{
	size_t count = event_map->trace->recording->catalog.types.count;
	bool *members = NEW_ARRAY(bool, count);

	for (size_t i = 0; i < count; i++)
		members[i] = event_map->bound_rules[i].rule || (other_types && other_types[i]);
	struct type_selection rows = type_selection_new(event_map->trace, members);

	free(members);
	return rows;
}

void event_map_free(struct event_map *event_map)
{
	if (!event_map)
		return;
	type_selection_free(&event_map->rows);
	for (size_t i = 0; i < event_map->trace->recording->sources.count; i++)
		coverage_free(&event_map->sources[i]);
	labels_free(&event_map->labels);
	graph_reader_free(event_map->graph);
	idmap_free(&event_map->busiest_numbers);
	vec_free(event_map->busiest);
	free(event_map->graph);
	free(event_map->sources);
	free(event_map->cut_records);
	free(event_map->bound_rules);
	free(event_map->is_read);
	free(event_map->buffers);
	free(event_map);
}

const struct event_rule *event_map_rule(const struct event_map *event_map, const struct event_type *type)
{
	return event_map->bound_rules[type->number].rule;
}

unsigned event_map_losses(const struct event_map *event_map, const struct buffer *buffer)
{
	return event_map->buffers[buffer->number].losses;
}

bool event_map_has_wakings(const struct event_map *event_map, const struct source *source)
{
	for (size_t i = 0; i < event_map->trace->recording->catalog.types.count; i++)
		if (event_map->bound_rules[i].is_waking && event_map->bound_rules[i].source == source)
			return true;
	return false;
}

bool event_map_uses_buffer(const struct event_map *event_map, const struct buffer *buffer)
{
	return event_map->buffers[buffer->number].is_used;
}
