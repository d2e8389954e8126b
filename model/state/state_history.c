#include "model/state/state_history.h"

#include "model/state/saved_state.h"
#include "model/times.h"

enum {
	USUAL_INTERVAL = 50000, /* the least number of events between checkpoints */
	MOST_STRETCH = 4,	/* how much longer an interval gets while many tasks change */
	EVENTS_PER_CHANGED_TASK = 96,
	EVENTS_PER_BIN = 32,
	LEAST_BINS = 1024,
	MOST_BINS = 1 << 17,
	NO_STATS = UINT32_MAX,
	LEAD_SHARE = 16, /* the anchor lies 1/16 of the way back to the checkpoint */
};

/* One source's part of the pass. */
struct history_builder {
	struct state_history *history;
	struct system_state *system;
	uint16_t source;
	struct bin_builder *bin_builders; /* by CPU */
	VEC(uint32_t) stats_numbers;	  /* indexes the history's task_stats, by the task's slot */
	uint32_t epoch;
};

struct pass {
	struct state_history *history;
	struct replay replay;
	struct history_builder *builders;
	const struct progress *progress;
	double events, interval, checkpointed;
	size_t whole_size, changes_size;
};

static size_t source_count(const struct state_history *history)
{
	return history->event_map->trace->recording->sources.count;
}

static struct source_record *record_of(const struct history_builder *builder)
{
	return &builder->history->sources[builder->source];
}

static struct task_stats *stats_of(struct history_builder *builder, const struct task_state *task,
				   const struct position *position)
{
	struct state_history *history = builder->history;
	size_t slot = (size_t)(task - builder->system->tasks.at);
	/* A cut's state may know of the task from before the first event. */
	int64_t known_since =
		task->status == STATUS_UNKNOWN || task->status == STATUS_DEAD ? INT64_MAX : task->since.time;

	while (builder->stats_numbers.count <= slot)
		vec_push(builder->stats_numbers, NO_STATS);
	if (builder->stats_numbers.at[slot] == NO_STATS) {
		builder->stats_numbers.at[slot] = (uint32_t)history->task_stats.count;
		vec_push(history->task_stats, (struct task_stats){ .id = task->id,
								   .source = builder->source,
								   .last_cpu = CPU_UNKNOWN,
								   .first_time = MIN(position->time, known_since),
								   .last = *position });
	}
	return &history->task_stats.at[builder->stats_numbers.at[slot]];
}

static void add_time(const struct source_record *record, struct task_stats *stats, const struct task_state *task,
		     int64_t until)
{
	int64_t length = time_difference(until, MAX(task->since.time, record->first_time));

	if (task->status == STATUS_RUNNING)
		stats->run_time += length;
	if (task->status == STATUS_RUNNABLE) {
		stats->wait_time += length;
		stats->longest_wait = MAX(stats->longest_wait, length);
	}
}

static void status_ended(void *context, const struct task_state *task, const struct state_event *by)
{
	struct history_builder *builder = context;

	if (task_is_idle(task) || (!by && task->status == STATUS_UNKNOWN && !task->doubtful_sleep))
		return;
	struct task_stats *stats = stats_of(builder, task, by ? &by->position : &task->since);

	stats->is_partial |= !by || (task->status == STATUS_UNKNOWN && by->kind == STATE_SWITCH);
	if (!by)
		return;
	struct position after = position_after(task->since);

	if (task->status == STATUS_RUNNABLE &&
	    coverage_has_gap(builder->system->coverage, GAPS_IN_SCHEDULING, CPU_UNKNOWN, &after, &by->position))
		stats->is_partial = true;
	else
		add_time(record_of(builder), stats, task, by->position.time);
	stats->last = by->position;
	if (by->kind != STATE_SWITCH)
		return;
	if (by->other == task->id) {
		/* If the task was asleep until it ran, its wakeup is missing, and so is its wait. */
		stats->is_partial |= task->status > STATUS_RUNNABLE && builder->system->coverage->has_wakeups;
		stats->switches++;
		stats->migrations += stats->last_cpu != CPU_UNKNOWN && stats->last_cpu != by->cpu;
	}
	stats->last_cpu = by->cpu;
}

static void task_born(void *context, const struct task_state *task, const struct state_event *fork)
{
	struct history_builder *builder = context;
	size_t slot = (size_t)(task - builder->system->tasks.at);

	if (slot < builder->stats_numbers.count && builder->stats_numbers.at[slot] != NO_STATS) {
		builder->history->task_stats.at[builder->stats_numbers.at[slot]].has_died = task->status == STATUS_DEAD;
		builder->stats_numbers.at[slot] = NO_STATS;
	}
	if (fork)
		stats_of(builder, task, &fork->position)->was_born = true;
}

static void status_revised(void *context, const struct revision *revision)
{
	struct coverage *coverage = ((struct history_builder *)context)->system->learning;

	vec_push(coverage->revisions, *revision);
}

static void update_all_bins(struct history_builder *builder, int64_t time)
{
	for (size_t cpu = 0; cpu < builder->system->cpus.count; cpu++)
		bin_builder_use(&builder->bin_builders[cpu], time, bin_value_of_cpu(builder->system, cpu));
	builder->epoch = builder->system->epoch;
}

static void update_bins(void *context, struct system_state *system, const struct state_event *event)
{
	struct history_builder *builder = &((struct pass *)context)->builders[event->source];

	if (UNLIKELY(builder->epoch != system->epoch || event->kind == STATE_HOLE))
		update_all_bins(builder, event->position.time);
	else if (event_may_change_bin_value(event) && LIKELY(event->cpu < system->cpus.count))
		bin_builder_use(&builder->bin_builders[event->cpu], event->position.time,
				bin_value_of_cpu(system, event->cpu));
}

static void add_checkpoint(struct pass *pass)
{
	struct state_history *history = pass->history;
	struct checkpoint checkpoint = { .position = pass->replay.position,
					 .offset = history->checkpoint_bytes.len,
					 .is_whole = pass->changes_size >= pass->whole_size };
	SCOPED(text) bytes = { 0 };

	for (size_t i = 0; i < source_count(history); i++, bytes.len = 0) {
		system_state_checkpoint(&pass->replay.systems[i], !checkpoint.is_whole, &bytes);
		text_counted(&history->checkpoint_bytes, text_slice(&bytes));
	}
	size_t size = history->checkpoint_bytes.len - checkpoint.offset;

	pass->changes_size = checkpoint.is_whole ? 0 : pass->changes_size + size;
	pass->whole_size = checkpoint.is_whole ? size : pass->whole_size;
	vec_push(history->checkpoints, checkpoint);
}

/* The pass reports its progress only where no state event is half applied, so checkpoints are taken here. */
static bool after_interval(void *context, double progress)
{
	struct pass *pass = context;
	double events = (progress - pass->checkpointed) * pass->events, changed = 0;

	for (size_t i = 0; i < source_count(pass->history); i++)
		changed += (double)pass->replay.systems[i].changed.count;
	if (events >= CLAMP(changed * EVENTS_PER_CHANGED_TASK, pass->interval, MOST_STRETCH * pass->interval) &&
	    position_before(&vec_last(pass->history->checkpoints)->position, &pass->replay.position)) {
		add_checkpoint(pass);
		pass->checkpointed = progress;
	}
	return progress_report(pass->progress, progress);
}

static void start_builder(struct pass *pass, uint16_t source)
{
	struct state_history *history = pass->history;
	struct system_state *system = &pass->replay.systems[source];
	struct history_builder *builder = &pass->builders[source];
	bool is_filtered = history->event_map->trace->recording->sources.at[source]->cut_filter;

	*builder = (struct history_builder){ .history = history,
					     .system = system,
					     .source = source,
					     .bin_builders = NEW_ARRAY(struct bin_builder, system->cpus.count) };
	system->observer = (struct observer){ .status_ended = status_ended,
					      .task_born = task_born,
					      .status_revised = status_revised,
					      .context = builder };
	for (size_t cpu = 0; cpu < system->cpus.count; cpu++) {
		/* A cut by time may be too short for a switch on each CPU; a filter may have ruled the CPU out. */
		bool has_lane = coverage_has_switches(system->coverage, cpu) ||
				(system->cpus.at[cpu].is_recorded && !is_filtered);
		struct bin *bins = has_lane ? NEW_ARRAY(struct bin, history->scale.count) : NULL;

		vec_push(history->sources[source].bins, bins);
		builder->bin_builders[cpu] =
			(struct bin_builder){ .scale = bins ? history->scale : (struct scale){ .step = 1 },
					      .bins = bins };
	}
	update_all_bins(builder, record_of(builder)->first_time);
}

static void finish_builder(struct history_builder *builder)
{
	const struct source_record *record = record_of(builder);
	struct system_state *system = builder->system;

	for (size_t cpu = 0; cpu < system->cpus.count; cpu++)
		bin_builder_finish(&builder->bin_builders[cpu], record->last_time);
	vec_each(task, system->tasks) {
		if (task_is_idle(task) || (task->status == STATUS_UNKNOWN && !task->doubtful_sleep))
			continue;
		struct task_stats *stats = stats_of(builder, task, &task->since);

		stats->has_died = task->status == STATUS_DEAD;
		stats->is_partial |= task->doubtful_sleep;
		add_time(record, stats, task, MAX(record->last_time, task->since.time));
		if (!stats->has_died)
			stats->last = position_max(stats->last, position_of_absent_event(record->last_time));
	}
	coverage_sort(system->learning);
	free(builder->bin_builders);
	vec_free(builder->stats_numbers);
}

struct state_history *state_history_new(struct trace *trace)
{
	struct state_history *history = NEW(struct state_history);
	struct stream_totals totals = trace_totals(trace);
	uint64_t cpus = 1;

	history->event_map = event_map_new(trace, (struct event_map_scope){ .contexts = ALL_CONTEXTS });
	history->sources = NEW_ARRAY(struct source_record, source_count(history));
	history->first_time = totals.first_time == NO_TIME ? 0 : totals.first_time;
	history->last_time = totals.last_time == NO_TIME ? 0 : totals.last_time;
	for (size_t i = 0; i < source_count(history); i++) {
		struct stream_totals of_source = trace_source_totals(trace, trace->recording->sources.at[i]);

		history->sources[i].first_time = of_source.first_time == NO_TIME ? 0 : of_source.first_time;
		history->sources[i].last_time = of_source.last_time == NO_TIME ? 0 : of_source.last_time;
		cpus += state_history_coverage(history, i)->cpus.count;
	}
	history->scale = scale_over(history->first_time, history->last_time,
				    CLAMP(trace->indexer.events_done / EVENTS_PER_BIN / cpus, LEAST_BINS, MOST_BINS));
	return history;
}

struct state_history *state_history_make(struct trace *trace, uint64_t interval, const struct progress *progress)
{
	struct state_history *history = state_history_new(trace);
	struct pass pass = { .history = history,
			     .replay = replay_new(history->event_map),
			     .builders = NEW_ARRAY(struct history_builder, source_count(history)),
			     .progress = progress,
			     .events = (double)trace->indexer.events_done,
			     .interval = (double)(interval ? interval : USUAL_INTERVAL) };

	replay_start_learning(&pass.replay);
	pass.replay.listener = update_bins;
	pass.replay.context = &pass;
	for (size_t i = 0; i < source_count(history); i++)
		start_builder(&pass, (uint16_t)i);
	add_checkpoint(&pass);
	bool is_done =
		replay_pass(&pass.replay, &(struct progress){ .report = after_interval,
							      .context = &pass,
							      .is_background = progress_is_background(progress) });

	replay_finish(&pass.replay);
	for (size_t i = 0; i < source_count(history); i++)
		finish_builder(&pass.builders[i]);
	free(pass.builders);
	replay_free(&pass.replay);
	if (!is_done)
		state_history_free(history);
	return is_done ? history : NULL;
}

void state_history_free(struct state_history *history)
{
	if (!history)
		return;
	for (size_t i = 0; i < source_count(history); i++) {
		vec_each(bins, history->sources[i].bins)
			free(*bins);
		vec_free(history->sources[i].bins);
	}
	free(history->sources);
	vec_free(history->task_stats);
	vec_free(history->checkpoints);
	text_free(&history->checkpoint_bytes);
	event_map_free(history->event_map);
	free(history);
}

size_t state_history_checkpoint_before(const struct state_history *history, const struct position *position)
{
	size_t low = vec_count_leading(one, history->checkpoints, !position_before(position, &one->position));

	return low ? low - 1 : 0;
}

/* Restores the nearest whole checkpoint, and then the changes in each one up to @last. */
static void restore(const struct state_history *history, struct replay *replay, const struct checkpoint *last)
{
	const struct checkpoint *checkpoint = last;

	while (!checkpoint->is_whole)
		checkpoint--;
	if (!replay->systems)
		replay->systems = NEW_ARRAY(struct system_state, source_count(history));
	replay->event_map = history->event_map;
	replay->position = last->position;
	for (size_t i = 0; i < source_count(history); i++)
		system_state_reset(&replay->systems[i], &history->event_map->sources[i]);
	for (; checkpoint <= last; checkpoint++) {
		struct varints in = { .rest = slice_from(text_slice(&history->checkpoint_bytes), checkpoint->offset) };

		for (size_t i = 0; i < source_count(history); i++)
			system_state_restore(&replay->systems[i], varint_take_counted(&in));
	}
	replay_resume(replay);
}

static bool lies_between(const struct replay *replay, const struct position *from, const struct position *to)
{
	return replay->systems && !position_before(&replay->position, from) && !position_before(to, &replay->position);
}

/*
 * One step back is mostly followed by more. So this keeps a copy of the state a little earlier, the anchor, from which
 * each of those is a very short replay.
 */
static void step_back(const struct state_history *history, struct replay *replay, const struct checkpoint *checkpoint,
		      const struct position *position)
{
	int64_t start = MIN(MAX(checkpoint->position.time, history->first_time), position->time);
	struct position lead =
		position_at_time(position->time - (int64_t)(((uint64_t)position->time - (uint64_t)start) / LEAD_SHARE));

	if (!replay->anchor)
		replay->anchor = NEW(struct replay);
	if (!lies_between(replay->anchor, &checkpoint->position, position))
		restore(history, replay->anchor, checkpoint);
	if (position_before(&replay->anchor->position, &lead))
		replay_advance(replay->anchor, &lead);
	for (size_t i = 0; i < source_count(history); i++)
		system_state_copy(&replay->systems[i], &replay->anchor->systems[i]);
	replay->position = replay->anchor->position;
	replay->next_hole = replay->anchor->next_hole;
}

void state_history_seek(const struct state_history *history, struct replay *replay, const struct position *position)
{
	size_t number = state_history_checkpoint_before(history, position);
	const struct checkpoint *checkpoint = &history->checkpoints.at[number];
	state_listener *listener = replay->listener;

	if (!replay->systems || state_history_checkpoint_before(history, &replay->position) != number)
		restore(history, replay, checkpoint);
	else if (position_before(position, &replay->position))
		step_back(history, replay, checkpoint, position);
	replay->listener = NULL;
	replay_advance(replay, position);
	replay->listener = listener;
}
