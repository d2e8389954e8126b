#include "loader/syscalls.h"
#include "model/coverage/losses.h"
#include "model/state/readings.h"

bool term_is_wanted(const struct term *term, unsigned modes)
{
	if (term->kind == FACT_IDLE || term->kind == FACT_FREQUENCY)
		return modes == ALL_MODES;
	return !term->partner || (modes >> term->mode & 1);
}

static int bias_of(const struct field *field)
{
	return field ? field->bias : 0;
}

static void bind_reading(struct reading *reading, const struct event_type *type)
{
	reading->term = term_of(type, reading->fields, &reading->stem);
	for (enum slot slot = 0; slot < SLOT_NAME; slot++)
		reading->slots |= (unsigned)!!reading->fields[slot] << slot;
	reading->actor = actor_field(type);
	reading->priority_bias = bias_of(reading->fields[SLOT_PRIORITY]);
	reading->other_priority_bias = bias_of(reading->fields[SLOT_OTHER_PRIORITY]);
	reading->is_recorders = type_is_recorders(type);
}

static const struct field *arguments_of(const struct reading *reading, const struct event_type *type)
{
	if (!reading->term || reading->term->wording != WORDING_SYSCALL ||
	    !syscall_table_exists(reading->source, SYSCALLS_COMPAT))
		return NULL;
	const struct field *field = type_plain_field(type, span_of("args"));
	bool holds_longs = field && field->kind == FIELD_ARRAY && field->place == PLACE_FIXED &&
			   field->element_size == sizeof(uint64_t) && field->size % sizeof(uint64_t) == 0;

	return holds_longs ? field : NULL;
}

static void add_losses(struct vocabulary *vocabulary)
{
	SCOPED(loss_list) losses = loss_list_find(vocabulary->trace);

	vec_each(loss, losses.all)
		coverage_add_gap(&vocabulary->sources[loss->buffer->source->number],
				 vocabulary->buffers[loss->buffer->number].losses | LOST_ANY, loss->cpu, loss->stretch);
}

/* With no flags, only an open softirq tells that a work item is run by one. */
static unsigned modes_needed(const struct vocabulary *vocabulary, unsigned modes)
{
	vec_each(type, vocabulary->trace->recording->catalog.types) {
		const struct term *term = vocabulary_term(vocabulary, *type);

		if (term && term->mode == MODE_WORK && (modes >> MODE_WORK & 1) && !(*type)->flags)
			return modes | 1U << MODE_SOFTIRQ;
	}
	return modes;
}

static bool is_in_scope(const struct vocabulary *vocabulary, const struct reading *reading,
			const struct vocabulary_scope *scope)
{
	bool has_unrecorded_cpus = vocabulary->sources[reading->source->number].has_unrecorded_cpus;

	if (reading->term->kind == FACT_WAKING)
		return has_unrecorded_cpus || scope->wants_wakings;
	if (scope->tasks != ALL_TASK_FACTS && !has_unrecorded_cpus)
		return scope->tasks == ONLY_BIRTHS && reading->term->kind == FACT_FORK;
	return term_is_wanted(reading->term, scope->modes);
}

static void narrow(struct vocabulary *vocabulary, struct vocabulary_scope scope)
{
	scope.modes = modes_needed(vocabulary, scope.modes);
	vec_each(type, vocabulary->trace->recording->catalog.types) {
		struct reading *reading = &vocabulary->readings[(*type)->number];

		if (reading->term && !is_in_scope(vocabulary, reading, &scope))
			reading->term = NULL;
		reading->arguments = arguments_of(reading, *type);
		reading->needs_duration =
			reading->term && reading->term->kind == FACT_RETURN &&
			!call_is_covered(&vocabulary->sources[reading->source->number], &POSITION_START, &POSITION_END);
	}
}

struct vocabulary *vocabulary_new(struct trace *trace, struct vocabulary_scope scope)
{
	struct recording *recording = trace->recording;
	struct vocabulary *vocabulary = NEW(struct vocabulary);

	vocabulary->trace = trace;
	vocabulary->sources = NEW_ARRAY(struct coverage, recording->sources.count);
	vocabulary->cut_records = NEW_ARRAY(struct cut_record, recording->sources.count);
	vocabulary->readings = NEW_ARRAY(struct reading, recording->catalog.types.count);
	vocabulary->buffers = NEW_ARRAY(struct buffer_use, recording->buffers.count);
	vocabulary->graph = NEW(struct graph_reader);
	*vocabulary->graph = graph_reader_for(&recording->catalog);
	labels_init(&vocabulary->labels);
	vec_each(source, recording->sources)
		if ((*source)->cpu_count)
			coverage_cpu(&vocabulary->sources[(*source)->number], (*source)->cpu_count - 1);
	vec_each(type, recording->catalog.types)
		bind_reading(&vocabulary->readings[(*type)->number], *type);
	vocabulary_choose(vocabulary, scope.left_out);
	for (size_t i = 0; i < recording->catalog.types.count; i++)
		if (vocabulary->readings[i].is_waking)
			vocabulary->readings[i].term = &waking_term;
	add_losses(vocabulary);
	vec_each(source, recording->sources)
		if (vocabulary_finds_unrecorded_cpus(vocabulary, *source))
			vocabulary->sources[(*source)->number].has_unrecorded_cpus = true;
	narrow(vocabulary, scope);
	vocabulary->rows = vocabulary_select(vocabulary, NULL);
	return vocabulary;
}

struct type_selection vocabulary_select(const struct vocabulary *vocabulary, const bool *other_types)
{
	size_t count = vocabulary->trace->recording->catalog.types.count;
	bool *members = NEW_ARRAY(bool, count);

	for (size_t i = 0; i < count; i++)
		members[i] = vocabulary->readings[i].term || (other_types && other_types[i]);
	struct type_selection rows = type_selection_new(vocabulary->trace, members);

	free(members);
	return rows;
}

void vocabulary_free(struct vocabulary *vocabulary)
{
	if (!vocabulary)
		return;
	type_selection_free(&vocabulary->rows);
	for (size_t i = 0; i < vocabulary->trace->recording->sources.count; i++)
		coverage_free(&vocabulary->sources[i]);
	labels_free(&vocabulary->labels);
	graph_reader_free(vocabulary->graph);
	idmap_free(&vocabulary->claims);
	vec_free(vocabulary->claimants);
	free(vocabulary->graph);
	free(vocabulary->sources);
	free(vocabulary->cut_records);
	free(vocabulary->readings);
	free(vocabulary->buffers);
	free(vocabulary);
}

const struct term *vocabulary_term(const struct vocabulary *vocabulary, const struct event_type *type)
{
	return vocabulary->readings[type->number].term;
}

unsigned vocabulary_losses(const struct vocabulary *vocabulary, const struct buffer *buffer)
{
	return vocabulary->buffers[buffer->number].losses;
}

bool vocabulary_has_wakings(const struct vocabulary *vocabulary, const struct source *source)
{
	for (size_t i = 0; i < vocabulary->trace->recording->catalog.types.count; i++)
		if (vocabulary->readings[i].is_waking && vocabulary->readings[i].source == source)
			return true;
	return false;
}

static void visit_switch_caveats(const struct coverage *coverage, caveat_visitor *visit, void *context)
{
	if (!coverage->has_wakeups)
		visit(context, "A task that is shown asleep may have been woken: record sched:sched_wakeup.");
	if (coverage->lacks_letters)
		visit(context, "A task that is shown asleep may be uninterruptible: record sched:sched_switch.");
	if (!coverage->has_kind[FACT_SWITCH])
		return;
	if (coverage->has_unrecorded_cpus)
		visit(context, "Tasks also ran on CPUs that were not recorded, so much is unknown: record all CPUs.");
	if (coverage->cpus.count > 1 && !coverage->has_kind[FACT_MIGRATION])
		visit(context, "A task may wait for another CPU than is shown: record sched:sched_migrate_task.");
}

const char *vocabulary_lack_of_switches(const struct trace *trace)
{
	return trace_has_time(trace) ? "Who runs is not known: record sched:sched_switch."
				     : "Who runs is not known: this recording has no times.";
}

void vocabulary_visit_caveats(const struct vocabulary *vocabulary, const struct source *source, caveat_visitor *visit,
			      void *context)
{
	const struct coverage *coverage = &vocabulary->sources[source->number];
	const bool *modes = coverage->has_mode;
	SCOPED(text) text = { 0 };

	if (coverage->seems_filtered)
		visit(context, "Many switches are missing, as if by a filter, so much is unknown: record "
			       "sched:sched_switch for all tasks.");
	if (!coverage->has_kind[FACT_SWITCH] && !vocabulary->cut_records[source->number].state.len)
		visit(context, vocabulary_lack_of_switches(vocabulary->trace));
	else
		visit_switch_caveats(coverage, visit, context);
	text_printf(&text, "%s%s%s%s", modes[MODE_SYSCALL] ? "" : ", raw_syscalls",
		    modes[MODE_SOFTIRQ] || modes[MODE_HARDIRQ] ? "" : ", irq", modes[MODE_TIMER] ? "" : ", timer",
		    modes[MODE_WORK] ? "" : ", workqueue");
	if (text.len && trace_has_time(vocabulary->trace)) {
		char *caveat =
			memory_printf("To see more of what tasks are inside, record: %s.", text_terminated(&text) + 2);

		visit(context, caveat);
		free(caveat);
	}
	if (source->cut_filter) {
		text.len = 0;
		text_printf(&text, "This is a cut that holds only the events of: %s", source->cut_filter);
		visit(context, text_terminated(&text));
	}
}
