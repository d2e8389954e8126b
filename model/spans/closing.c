#include "model/spans/closing.h"

#include "model/spans/by_key.h"
#include "model/spans/by_state.h"

#define LONGEST_LOOK_BACK (20 * MILLISECOND)

static const enum span_kind keyed_kinds[] = { SPAN_BLOCK, SPAN_MARKER };

void closings_free(struct closings *closings)
{
	replay_free(&closings->replay);
	for (size_t i = 0; i < COUNT_OF(closings->readers); i++)
		half_reader_free(closings->readers[i]);
	*closings = (struct closings){ 0 };
}

bool type_may_close_span(const struct event_type *type)
{
	const struct field *fields[SLOT_COUNT];
	struct span stem;
	const struct term *term = term_of(type, fields, &stem);

	return term ? term->kind == FACT_SWITCH || term->kind == FACT_LEAVE || term->kind == FACT_RETURN
		    : type_may_end_keyed_span(type);
}

static bool ends_at_mark(const struct chronicle *chronicle, const struct gap *gap)
{
	const struct summary *summary = block_summary(trace_block(chronicle->vocabulary->trace, &gap->to));

	return type_number_is_mark(summary->dictionary[summary_key(summary, gap->to.row)].type);
}

bool stretch_is_in_doubt(const struct chronicle *chronicle, const struct machine_state *machine, uint16_t source,
			 const struct position *from, const struct position *to)
{
	for (size_t cpu = 0; cpu < chronicle->sources[source].cpus.count; cpu++) {
		const struct cpu_record *record = &chronicle->sources[source].cpus.at[cpu];
		const struct gap *gap = cpu_record_gap(record, from);
		size_t earlier = gap ? (size_t)(gap - record->gaps.at) : record->gaps.count;
		/* As in a pass: after events have contradicted each other, a CPU is in doubt until its next switch. */
		bool is_still_lost = machine && machine->cpus.at[cpu].running == NO_SLOT && earlier &&
				     !ends_at_mark(chronicle, &record->gaps.at[earlier - 1]);

		if (is_still_lost || (gap && position_before(&gap->from, to)))
			return true;
	}
	return false;
}

struct catcher {
	const struct machine_state *machine;
	int64_t went_idle;
	enum span_kind kind;
	struct pair pair;
	bool is_found, needs_all_cpus;
};

static void status_ended(void *context, const struct task_state *task, const struct fact *by)
{
	struct catcher *catcher = context;

	if (!by || by->kind != FACT_SWITCH)
		return;
	if (task_is_idle(task) && task->status == STATUS_RUNNING)
		catcher->went_idle = task->since.time;
	if (task->status != STATUS_RUNNABLE || !task->is_woken || by->other != task->id)
		return;
	catcher->pair =
		(struct pair){ task->since, by->position, PART_UNKNOWN, .task = task->id, .cpu = by->cpu, by->source };
	catcher->kind = SPAN_WAKEUP;
	catcher->needs_all_cpus = true;
	catcher->is_found =
		!wait_has_strayed(catcher->machine, task->cpu, by->cpu, catcher->went_idle > task->since.time);
}

static void activity_ended(void *context, const struct task_state *task, const struct activity *activity,
			   const struct fact *by)
{
	struct catcher *catcher = context;

	if (!by)
		return;
	catcher->pair = pair_of_activity(task, activity, by);
	for (catcher->kind = 0; !(span_kind_modes(catcher->kind) >> activity->mode & 1);)
		catcher->kind++;
	catcher->needs_all_cpus = task->status == STATUS_RUNNING ? position_before(&activity->began, &task->since)
								 : !mode_is_interrupt(activity->mode);
	catcher->is_found = true;
}

static bool find_by_state(struct closings *closings, const struct position *end, enum span_kind *kind,
			  struct pair *pair)
{
	const struct chronicle *chronicle = closings->chronicle;
	uint16_t source = (uint16_t)trace_block(chronicle->vocabulary->trace, end)->stream->source->number;
	struct position after = position_after(*end);

	chronicle_seek(chronicle, &closings->replay, end);
	struct machine_state *machine = &closings->replay.machines[source];
	struct catcher catcher = { machine, NO_TIME };

	machine->observer = (struct observer){ status_ended, activity_ended, .context = &catcher };
	replay_advance(&closings->replay, &after);
	machine->observer = (struct observer){ 0 };
	*kind = catcher.kind;
	*pair = catcher.pair;
	return catcher.is_found &&
	       !(catcher.needs_all_cpus && stretch_is_in_doubt(chronicle, machine, source, &pair->begin, end));
}

bool closings_find(struct closings *closings, const struct position *end, enum span_kind *kind, struct pair *pair)
{
	struct vocabulary *vocabulary = closings->chronicle->vocabulary;
	SCOPED(held_row) held = trace_row(vocabulary->trace, end);

	if (held.row.mark || !type_may_close_span(held.row.type))
		return false;
	if (!type_may_end_keyed_span(held.row.type))
		return vocabulary_term(vocabulary, held.row.type) && find_by_state(closings, end, kind, pair);
	for (size_t i = 0; i < COUNT_OF(keyed_kinds); i++) {
		*kind = keyed_kinds[i];
		if (!closings->readers[i])
			closings->readers[i] = half_reader_new(vocabulary->trace, *kind, &vocabulary->labels);
		if (pair_by_looking_back(closings->readers[i], end, clock_now() + LONGEST_LOOK_BACK, pair))
			return !stretch_is_in_doubt(closings->chronicle, NULL, pair->source, &pair->begin, end);
	}
	return false;
}
