/* Which of a recording's events are clues, and who made each. */
#include "loader/kernel/context_flags.h"
#include "loader/kernel/scheduler.h"
#include "model/schedule/page_builder.h"
#include "model/spans/lock_waits.h"

static bool is_about_lock(enum clue_kind kind)
{
	return kind == CLUE_LOCK_WAIT || kind == CLUE_LOCK_WAIT_END;
}

/* Returns, by type, whether the source has events of it. A recording also has the formats of events that were off. */
static bool *find_occurring_types(const struct event_map *event_map, const struct source *source)
{
	struct recording *recording = event_map->trace->recording;
	bool *occurs = NEW_ARRAY(bool, recording->catalog.types.count);

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		if (stream->source != source || !event_map_uses_buffer(event_map, stream->buffer))
			continue;
		for (uint32_t number = 0, count = trace_blocks_until(stream, event_map->until); number < count;
		     number++) {
			const struct summary *summary = block_summary(stream_block(stream, number));

			for (uint32_t key = 0; key < summary->key_count; key++)
				occurs[summary->dictionary[key].type] = true;
		}
	}
	return occurs;
}

/*
 * In a cut that has only some events of a type, the latest clue may not be the true one. Wakings are safe, as the cut
 * has a hole for each that it left out.
 */
static bool is_trustworthy(const struct coverage *coverage, const struct event_type *type, enum clue_kind kind)
{
	const struct cut_type *held = coverage_find_type(coverage, type);

	return !held || held->is_complete || kind == CLUE_WAKING || kind == CLUE_WAKEUP;
}

void page_maker_start(struct page_maker *maker, const struct state_history *history, const struct source *source)
{
	struct event_map *event_map = history->event_map;
	const struct catalog *catalog = &event_map->trace->recording->catalog;
	bool *members = NEW_ARRAY(bool, catalog->types.count);
	bool *occurs = find_occurring_types(event_map, source);

	*maker = (struct page_maker){ .subject = { .history = history,
						   .source = source,
						   .coverage = state_history_coverage(history, source->number),
						   .labels = &event_map->labels,
						   .trace = event_map->trace },
				      .bindings = NEW_ARRAY(struct clue_binding, catalog->types.count) };

	vec_each(type, catalog->types) {
		struct clue_binding *binding = &maker->bindings[(*type)->number];
		enum clue_kind kind = occurs[(*type)->number] ? clue_kind_of(*type, binding->fields) : CLUE_NONE;

		if (kind == CLUE_NONE || !is_trustworthy(maker->subject.coverage, *type, kind))
			continue;
		binding->kind = kind;
		if (is_about_lock(kind))
			lock_event_find_fields(*type, binding->fields);
		members[(*type)->number] = maker->subject.has_clue[kind] = true;
	}
	maker->rows = event_map_select(event_map, members);
	free(members);
	free(occurs);
}

void page_maker_free(struct page_maker *maker)
{
	type_selection_free(&maker->rows);
	free(maker->bindings);
}

/* Takes the frames of the innermost interrupt: a timer, and the softirq or the handlers that run it. */
static void take_interrupt_frames(const struct task_state *task, struct actor *actor)
{
	for (size_t i = task->contexts.count; i-- > 0 && task->contexts.at[i].is_interrupt;) {
		const struct context_frame *frame = &task->contexts.at[i];

		if (actor->level == ACTOR_HARDIRQ && frame->exec_context != EXEC_HARDIRQ)
			return;
		actor->interrupt_since = frame->began.time;
		if (frame->exec_context == EXEC_TIMER && !actor->timer) {
			actor->timer = frame->label;
			actor->timer_since = frame->began.time;
		} else if (frame->exec_context == EXEC_HARDIRQ) {
			actor->level = ACTOR_HARDIRQ;
			actor->handler = actor->handler ?: frame->label;
		} else if (frame->exec_context == EXEC_SOFTIRQ) {
			actor->level = ACTOR_SOFTIRQ;
			actor->handler = frame->label;
			return;
		}
	}
}

static bool began_in_hardirq(struct trace *trace, const struct context_frame *frame)
{
	if (frame->began.stream == NOT_IN_RECORDING)
		return false;
	SCOPED(held_row) entry = trace_row(trace, &frame->began);

	return context_flags_of(entry.row.type, entry.row.payload).flags & CONTEXT_IN_HARDIRQ;
}

/* The softirq that a hardirq has interrupted is no more than a bystander. The innermost timer may be of either. */
static void leave_softirq(struct trace *trace, const struct task_state *task, struct actor *actor)
{
	const struct context_frame *innermost = vec_last(task->contexts);

	actor->handler = NO_LABEL;
	actor->interrupt_since = innermost->began.time;
	if (innermost->exec_context != EXEC_TIMER || !began_in_hardirq(trace, innermost)) {
		actor->timer = NO_LABEL;
		actor->interrupt_since = NO_TIME;
	}
}

/* An event's own flags also tell of interrupts whose entries were not recorded. */
static void take_flags(struct trace *trace, const struct task_state *task, struct context_flags context,
		       struct actor *actor)
{
	if (context.flags & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_NMI)) {
		if (task && actor->level == ACTOR_SOFTIRQ)
			leave_softirq(trace, task, actor);
		actor->level = ACTOR_HARDIRQ;
	} else if ((context.flags & CONTEXT_IN_SOFTIRQ) && actor->level != ACTOR_HARDIRQ) {
		actor->level = ACTOR_SOFTIRQ;
	}
}

static struct actor actor_of(struct page_builder *builder, const struct row *row)
{
	struct system_state *system = builder->system;
	struct context_flags context = context_flags_of(row->type, row->payload);
	struct actor actor = { .task = row->task, .cpu = row->event->cpu, .interrupt_since = NO_TIME };
	uint64_t kernels_id;

	if (actor_field(row->type) && field_integer(actor_field(row->type), row->payload, &kernels_id))
		actor.task = (int32_t)kernels_id;
	if (actor.task < 0 || actor.cpu >= system->cpus.count)
		return actor;
	const struct task_state *task = system_state_find_task(system, task_id_on(actor.cpu, actor.task));
	bool is_in_doubt = task && task->may_be_interrupted;

	if (task && !is_in_doubt) {
		actor.last_handler = builder->cpus[actor.cpu].last_handler;
		actor.inside = activity_of(task, &actor.inside_since);
		actor.follows_hardirq = builder->cpus[actor.cpu].latest_hardirq >= actor.inside_since;
		take_interrupt_frames(task, &actor);
	}
	take_flags(builder->maker->subject.trace, task, context, &actor);
	if (actor.level == ACTOR_UNKNOWN && actor.timer)
		actor.level = ACTOR_HARDIRQ;
	if (actor.level == ACTOR_UNKNOWN && (context.is_known || !is_in_doubt))
		actor.level = ACTOR_TASK;
	return actor;
}

static void add_clue(struct page *page, enum clue_kind kind, uint64_t subject, const struct clue *clue)
{
	uint32_t number = idmap_add(&page->clue_numbers, clue_key(kind, subject));

	if (number == page->clues.count)
		vec_push(page->clues, (struct clue_list){ 0 });
	vec_push(page->clues.at[number].all, *clue);
}

/* The timers that end a throttling are asked for by name. Without symbols, any timer may be one of them. */
static void add_expiry_by_name(struct page_builder *builder, const struct clue *clue)
{
	uint32_t label = clue->actor.timer;
	uint32_t number = idmap_add(&builder->timer_labels, label);

	if (number == builder->timer_subjects.count) {
		const char *name = labels_text(builder->maker->subject.labels, label);
		bool ends_throttling = strcmp(name, DEADLINE_TIMER) == 0 || strcmp(name, CFS_PERIOD_TIMER) == 0 ||
				       strcmp(name, CFS_SLACK_TIMER) == 0;
		uint64_t subject = ends_throttling ? timers_named(label) : 0;

		vec_push(builder->timer_subjects,
			 !name[0] || strncmp(name, "0x", 2) == 0 ? timers_named(NO_LABEL) : subject);
	}
	if (builder->timer_subjects.at[number])
		add_clue(builder->page, CLUE_TIMER_EXPIRY, builder->timer_subjects.at[number], clue);
}

static uint64_t subject_of(const struct clue *clue)
{
	switch (clue->kind) {
	case CLUE_LOCK_WAIT:
	case CLUE_LOCK_WAIT_END:
	case CLUE_WORK_START:
		return (uint64_t)clue->actor.task;
	case CLUE_TIMER_EXPIRY:
	case CLUE_REQUEST_DONE:
		return clue->actor.cpu;
	default:
		return clue->values[0];
	}
}

/* A lock's values are its address and its label. A text has no field for the address. */
static bool read_lock(const struct page_builder *builder, const struct row *row, struct clue *clue)
{
	struct edge_input input = { .row = row,
				    .fields = builder->maker->bindings[clue->type].fields,
				    .formatter = builder->formatter,
				    .labels = builder->maker->subject.labels };
	struct lock_event event;

	if (!lock_event_read(&input, clue->kind == CLUE_LOCK_WAIT, &event))
		return false;
	clue->values[0] = event.address;
	clue->values[1] = event.label;
	return true;
}

/* The function's address is replaced by its label. Without a name it tells nothing. */
static bool label_function(const struct page_builder *builder, const struct row *row, uint64_t *value)
{
	const struct symbol *symbol = printer_symbol(formatter_printer(builder->formatter, row), *value);

	if (!symbol || !(may_be_stand_in(*value) || symbol_is_function(symbol)))
		return false;
	*value = labels_add(builder->maker->subject.labels, symbol->name);
	return true;
}

static bool read_values(const struct page_builder *builder, const struct row *row, struct clue *clue)
{
	const struct clue_binding *binding = &builder->maker->bindings[clue->type];

	if (is_about_lock(clue->kind))
		return read_lock(builder, row, clue);
	for (size_t i = 0; i < CLUE_FIELD_COUNT && binding->fields[i]; i++) {
		if (!field_integer(binding->fields[i], row->payload, &clue->values[i]))
			return false;
		clue->values[i] -= (uint64_t)binding->fields[i]->bias;
	}
	return clue->kind != CLUE_BLOCKED || label_function(builder, row, &clue->values[1]);
}

void page_builder_take_clue(struct page_builder *builder, const struct row *row)
{
	const struct clue_binding *binding = &builder->maker->bindings[row->type->number];
	struct clue clue = { .position = row->position, .type = row->type->number, .kind = binding->kind };

	if (!event_map_uses_buffer(builder->replay.event_map, row->stream->buffer) || !read_values(builder, row, &clue))
		return;
	clue.actor = actor_of(builder, row);
	add_clue(builder->page, clue.kind, subject_of(&clue), &clue);
	if (clue.kind == CLUE_TIMER_EXPIRY)
		add_expiry_by_name(builder, &clue);
}
