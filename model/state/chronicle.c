#include "model/state/chronicle.h"

#include "model/state/saved_state.h"
#include "model/times.h"

enum {
	USUAL_INTERVAL = 50000, /* at least; a checkpoint waits for the end of a slice */
	MOST_STRETCH = 4,	/* of an interval in which many tasks change */
	EVENTS_PER_CHANGED_TASK = 96,
	EVENTS_PER_CELL = 32,
	LEAST_CELLS = 1024,
	MOST_CELLS = 1 << 17,
	NO_LIFE = UINT32_MAX,
	LEAD_SHARE = 16, /* how far the anchor lies before a position, of the way back to its checkpoint */
};

/* One source's part of the pass. */
struct scribbler {
	struct chronicle *chronicle;
	struct machine_state *machine;
	uint16_t source;
	struct painter *painters; /* by CPU */
	VEC(uint32_t) lives;	  /* by slot */
	uint32_t epoch;
};

struct pass {
	struct chronicle *chronicle;
	struct replay replay;
	struct scribbler *scribblers;
	const struct progress *progress;
	double events, interval, checkpointed;
	size_t whole_size, changes_size;
};

static size_t source_count(const struct chronicle *chronicle)
{
	return chronicle->vocabulary->trace->recording->sources.count;
}

static struct source_record *record_of(const struct scribbler *scribbler)
{
	return &scribbler->chronicle->sources[scribbler->source];
}

static struct life *life_of(struct scribbler *scribbler, const struct task_state *task, const struct position *position)
{
	struct chronicle *chronicle = scribbler->chronicle;
	size_t slot = (size_t)(task - scribbler->machine->tasks.at);
	/* A cut's state knows of it from before the first event. */
	int64_t known_since =
		task->status == STATUS_UNKNOWN || task->status == STATUS_DEAD ? INT64_MAX : task->since.time;

	while (scribbler->lives.count <= slot)
		vec_push(scribbler->lives, NO_LIFE);
	if (scribbler->lives.at[slot] == NO_LIFE) {
		scribbler->lives.at[slot] = (uint32_t)chronicle->lives.count;
		vec_push(chronicle->lives, (struct life){ .id = task->id,
							  .source = scribbler->source,
							  .last_cpu = CPU_UNKNOWN,
							  .first_time = MIN(position->time, known_since),
							  .last = *position });
	}
	return &chronicle->lives.at[scribbler->lives.at[slot]];
}

static void add_time(const struct source_record *record, struct life *life, const struct task_state *task,
		     int64_t until)
{
	int64_t length = time_difference(until, MAX(task->since.time, record->first_time));

	if (task->status == STATUS_RUNNING)
		life->run_time += length;
	if (task->status == STATUS_RUNNABLE) {
		life->wait_time += length;
		life->longest_wait = MAX(life->longest_wait, length);
	}
}

static void status_ended(void *context, const struct task_state *task, const struct fact *by)
{
	struct scribbler *scribbler = context;

	if (task_is_idle(task) || (!by && task->status == STATUS_UNKNOWN && !task->doubtful_sleep))
		return;
	struct life *life = life_of(scribbler, task, by ? &by->position : &task->since);

	life->is_partial |= !by || (task->status == STATUS_UNKNOWN && by->kind == FACT_SWITCH);
	if (!by)
		return;
	struct position after = position_after(task->since);

	if (task->status == STATUS_RUNNABLE &&
	    coverage_has_gap(scribbler->machine->coverage, GAPS_IN_SCHEDULING, CPU_UNKNOWN, &after, &by->position))
		life->is_partial = true;
	else
		add_time(record_of(scribbler), life, task, by->position.time);
	life->last = by->position;
	if (by->kind != FACT_SWITCH)
		return;
	if (by->other == task->id) {
		/* Its wakeup is missing, and so is its wait. */
		life->is_partial |= task->status > STATUS_RUNNABLE && scribbler->machine->coverage->has_wakeups;
		life->switches++;
		life->migrations += life->last_cpu != CPU_UNKNOWN && life->last_cpu != by->cpu;
	}
	life->last_cpu = by->cpu;
}

static void task_born(void *context, const struct task_state *task, const struct fact *fork)
{
	struct scribbler *scribbler = context;
	size_t slot = (size_t)(task - scribbler->machine->tasks.at);

	if (slot < scribbler->lives.count && scribbler->lives.at[slot] != NO_LIFE) {
		scribbler->chronicle->lives.at[scribbler->lives.at[slot]].has_died = task->status == STATUS_DEAD;
		scribbler->lives.at[slot] = NO_LIFE;
	}
	if (fork)
		life_of(scribbler, task, &fork->position)->was_born = true;
}

static void status_revised(void *context, const struct revision *revision)
{
	struct coverage *coverage = ((struct scribbler *)context)->machine->learning;

	vec_push(coverage->revisions, *revision);
}

static void paint_all(struct scribbler *scribbler, int64_t time)
{
	for (size_t cpu = 0; cpu < scribbler->machine->cpus.count; cpu++)
		painter_use(&scribbler->painters[cpu], time, brush_of_cpu(scribbler->machine, cpu));
	scribbler->epoch = scribbler->machine->epoch;
}

static void paint(void *context, struct machine_state *machine, const struct fact *fact)
{
	struct scribbler *scribbler = &((struct pass *)context)->scribblers[fact->source];

	if (UNLIKELY(scribbler->epoch != machine->epoch || fact->kind == FACT_HOLE))
		paint_all(scribbler, fact->position.time);
	else if (fact_may_change_brush(fact) && LIKELY(fact->cpu < machine->cpus.count))
		painter_use(&scribbler->painters[fact->cpu], fact->position.time, brush_of_cpu(machine, fact->cpu));
}

static void add_checkpoint(struct pass *pass)
{
	struct chronicle *chronicle = pass->chronicle;
	struct checkpoint checkpoint = { pass->replay.position, chronicle->checkpoint_bytes.len,
					 pass->changes_size >= pass->whole_size };
	SCOPED(text) bytes = { 0 };

	for (size_t i = 0; i < source_count(chronicle); i++, bytes.len = 0) {
		machine_checkpoint(&pass->replay.machines[i], !checkpoint.is_whole, &bytes);
		text_counted(&chronicle->checkpoint_bytes, text_span(&bytes));
	}
	size_t size = chronicle->checkpoint_bytes.len - checkpoint.offset;

	pass->changes_size = checkpoint.is_whole ? 0 : pass->changes_size + size;
	pass->whole_size = checkpoint.is_whole ? size : pass->whole_size;
	vec_push(chronicle->checkpoints, checkpoint);
}

static bool after_slice(void *context, double progress)
{
	struct pass *pass = context;
	double events = (progress - pass->checkpointed) * pass->events, changed = 0;

	for (size_t i = 0; i < source_count(pass->chronicle); i++)
		changed += (double)pass->replay.machines[i].changed.count;
	if (events >= CLAMP(changed * EVENTS_PER_CHANGED_TASK, pass->interval, MOST_STRETCH * pass->interval) &&
	    position_before(&vec_last(pass->chronicle->checkpoints)->position, &pass->replay.position)) {
		add_checkpoint(pass);
		pass->checkpointed = progress;
	}
	return !pass->progress->report || pass->progress->report(pass->progress->context, progress);
}

static void start_scribbler(struct pass *pass, uint16_t source)
{
	struct chronicle *chronicle = pass->chronicle;
	struct machine_state *machine = &pass->replay.machines[source];
	struct scribbler *scribbler = &pass->scribblers[source];
	bool is_filtered = chronicle->vocabulary->trace->recording->sources.at[source]->cut_filter;

	*scribbler = (struct scribbler){ .chronicle = chronicle,
					 .machine = machine,
					 .source = source,
					 .painters = NEW_ARRAY(struct painter, machine->cpus.count) };
	machine->observer = (struct observer){ .status_ended = status_ended,
					       .task_born = task_born,
					       .status_revised = status_revised,
					       .context = scribbler };
	for (size_t cpu = 0; cpu < machine->cpus.count; cpu++) {
		/* A cut by time may be too short for a switch on each CPU; a filter may have ruled the CPU out. */
		bool has_lane = coverage_has_switches(machine->coverage, cpu) ||
				(machine->cpus.at[cpu].is_recorded && !is_filtered);
		struct cell *cells = has_lane ? NEW_ARRAY(struct cell, chronicle->scale.count) : NULL;

		vec_push(chronicle->sources[source].cells, cells);
		scribbler->painters[cpu] =
			(struct painter){ cells ? chronicle->scale : (struct scale){ 0, 1, 0 }, cells };
	}
	paint_all(scribbler, record_of(scribbler)->first_time);
}

static void finish_scribbler(struct scribbler *scribbler)
{
	const struct source_record *record = record_of(scribbler);
	struct machine_state *machine = scribbler->machine;

	for (size_t cpu = 0; cpu < machine->cpus.count; cpu++)
		painter_finish(&scribbler->painters[cpu], record->last_time);
	vec_each(task, machine->tasks) {
		if (task_is_idle(task) || (task->status == STATUS_UNKNOWN && !task->doubtful_sleep))
			continue;
		struct life *life = life_of(scribbler, task, &task->since);

		life->has_died = task->status == STATUS_DEAD;
		life->is_partial |= task->doubtful_sleep;
		add_time(record, life, task, MAX(record->last_time, task->since.time));
		if (!life->has_died)
			life->last = position_max(life->last, position_of_absent_event(record->last_time));
	}
	coverage_sort(machine->learning);
	free(scribbler->painters);
	vec_free(scribbler->lives);
}

struct chronicle *chronicle_new(struct trace *trace)
{
	struct chronicle *chronicle = NEW(struct chronicle);
	struct stream_totals totals = trace_totals(trace);
	uint64_t cpus = 1;

	chronicle->vocabulary = vocabulary_new(trace, (struct vocabulary_scope){ .modes = ALL_MODES });
	chronicle->sources = NEW_ARRAY(struct source_record, source_count(chronicle));
	chronicle->first_time = totals.first_time == NO_TIME ? 0 : totals.first_time;
	chronicle->last_time = totals.last_time == NO_TIME ? 0 : totals.last_time;
	for (size_t i = 0; i < source_count(chronicle); i++) {
		struct stream_totals own = trace_source_totals(trace, trace->recording->sources.at[i]);

		chronicle->sources[i].first_time = own.first_time == NO_TIME ? 0 : own.first_time;
		chronicle->sources[i].last_time = own.last_time == NO_TIME ? 0 : own.last_time;
		cpus += chronicle_coverage(chronicle, i)->cpus.count;
	}
	chronicle->scale =
		scale_over(chronicle->first_time, chronicle->last_time,
			   CLAMP(trace->indexer.events_done / EVENTS_PER_CELL / cpus, LEAST_CELLS, MOST_CELLS));
	return chronicle;
}

struct chronicle *chronicle_make(struct trace *trace, uint64_t interval, const struct progress *progress)
{
	struct chronicle *chronicle = chronicle_new(trace);
	struct pass pass = {
		chronicle, replay_new(chronicle->vocabulary),  NEW_ARRAY(struct scribbler, source_count(chronicle)),
		progress,  (double)trace->indexer.events_done, (double)(interval ? interval : USUAL_INTERVAL)
	};

	replay_start_learning(&pass.replay);
	pass.replay.listener = paint;
	pass.replay.context = &pass;
	for (size_t i = 0; i < source_count(chronicle); i++)
		start_scribbler(&pass, (uint16_t)i);
	add_checkpoint(&pass);
	bool is_done = replay_pass(&pass.replay, &(struct progress){ after_slice, &pass, progress->is_background });

	replay_finish(&pass.replay);
	for (size_t i = 0; i < source_count(chronicle); i++)
		finish_scribbler(&pass.scribblers[i]);
	free(pass.scribblers);
	replay_free(&pass.replay);
	if (!is_done)
		chronicle_free(chronicle);
	return is_done ? chronicle : NULL;
}

void chronicle_free(struct chronicle *chronicle)
{
	if (!chronicle)
		return;
	for (size_t i = 0; i < source_count(chronicle); i++) {
		vec_each(cells, chronicle->sources[i].cells)
			free(*cells);
		vec_free(chronicle->sources[i].cells);
	}
	free(chronicle->sources);
	vec_free(chronicle->lives);
	vec_free(chronicle->checkpoints);
	text_free(&chronicle->checkpoint_bytes);
	vocabulary_free(chronicle->vocabulary);
	free(chronicle);
}

size_t chronicle_checkpoint_before(const struct chronicle *chronicle, const struct position *position)
{
	size_t low = vec_count_leading(one, chronicle->checkpoints, !position_before(position, &one->position));

	return low ? low - 1 : 0;
}

static void restore(const struct chronicle *chronicle, struct replay *replay, const struct checkpoint *last)
{
	const struct checkpoint *checkpoint = last;

	while (!checkpoint->is_whole)
		checkpoint--;
	if (!replay->machines)
		replay->machines = NEW_ARRAY(struct machine_state, source_count(chronicle));
	replay->vocabulary = chronicle->vocabulary;
	replay->position = last->position;
	for (size_t i = 0; i < source_count(chronicle); i++)
		machine_reset(&replay->machines[i], &chronicle->vocabulary->sources[i]);
	for (; checkpoint <= last; checkpoint++) {
		struct varints in = { span_from(text_span(&chronicle->checkpoint_bytes), checkpoint->offset) };

		for (size_t i = 0; i < source_count(chronicle); i++)
			machine_restore(&replay->machines[i], varint_take_counted(&in));
	}
	replay_resume(replay);
}

static bool lies_between(const struct replay *replay, const struct position *from, const struct position *to)
{
	return replay->machines && !position_before(&replay->position, from) && !position_before(to, &replay->position);
}

/* One step back is mostly followed by more, which are then a copy and a very short replay. */
static void step_back(const struct chronicle *chronicle, struct replay *replay, const struct checkpoint *checkpoint,
		      const struct position *position)
{
	int64_t start = MIN(MAX(checkpoint->position.time, chronicle->first_time), position->time);
	struct position lead =
		position_at_time(position->time - (int64_t)(((uint64_t)position->time - (uint64_t)start) / LEAD_SHARE));

	if (!replay->anchor)
		replay->anchor = NEW(struct replay);
	if (!lies_between(replay->anchor, &checkpoint->position, position))
		restore(chronicle, replay->anchor, checkpoint);
	if (position_before(&replay->anchor->position, &lead))
		replay_advance(replay->anchor, &lead);
	for (size_t i = 0; i < source_count(chronicle); i++)
		machine_copy(&replay->machines[i], &replay->anchor->machines[i]);
	replay->position = replay->anchor->position;
	replay->next_hole = replay->anchor->next_hole;
}

void chronicle_seek(const struct chronicle *chronicle, struct replay *replay, const struct position *position)
{
	size_t number = chronicle_checkpoint_before(chronicle, position);
	const struct checkpoint *checkpoint = &chronicle->checkpoints.at[number];
	fact_listener *listener = replay->listener;

	if (!replay->machines || chronicle_checkpoint_before(chronicle, &replay->position) != number)
		restore(chronicle, replay, checkpoint);
	else if (position_before(position, &replay->position))
		step_back(chronicle, replay, checkpoint, position);
	replay->listener = NULL;
	replay_advance(replay, position);
	replay->listener = listener;
}
