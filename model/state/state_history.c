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
	LEAD_SHARE = 16, /* the anchor lies 1/16 of the way back to the checkpoint */
};

/* One source's part of the pass. */
struct history_builder {
	struct state_history *history;
	struct system_state *system;
	uint16_t source;
	struct bin_builder *bin_builders; /* by CPU */
	struct task_totals totals;
	uint32_t epoch;
};

struct pass {
	struct state_history *history;
	struct replay replay;
	struct history_builder *builders;
	const struct progress *progress;
	struct period period;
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

static void status_ended(void *context, const struct task_state *task, const struct state_event *by)
{
	task_totals_status_ended(&((struct history_builder *)context)->totals, task, by);
}

static void task_born(void *context, const struct task_state *task, const struct state_event *fork)
{
	task_totals_task_born(&((struct history_builder *)context)->totals, task, fork);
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

static void after_event(void *context, struct system_state *system, const struct state_event *event)
{
	struct history_builder *builder = &((struct pass *)context)->builders[event->source];

	if (UNLIKELY(event->kind == STATE_PRIORITY))
		task_totals_take_boost(&builder->totals, event);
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
	builder->totals = (struct task_totals){ .list = &history->task_stats,
						.system = system,
						.source = source,
						.recorded = { .first = record_of(builder)->first_time,
							      .last = record_of(builder)->last_time },
						.period = pass->period };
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
	task_totals_finish(&builder->totals);
	coverage_sort(system->learning);
	free(builder->bin_builders);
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

static struct state_history *run_pass(struct trace *trace, uint64_t interval, struct period period,
				      const struct progress *progress)
{
	struct state_history *history = state_history_new(trace);
	struct pass pass = { .history = history,
			     .replay = replay_new(history->event_map),
			     .builders = NEW_ARRAY(struct history_builder, source_count(history)),
			     .progress = progress,
			     .period = period,
			     .events = (double)trace->indexer.events_done,
			     .interval = (double)(interval ? interval : USUAL_INTERVAL) };

	replay_start_learning(&pass.replay);
	pass.replay.listener = after_event;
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

struct state_history *state_history_make(struct trace *trace, uint64_t interval, const struct progress *progress)
{
	return run_pass(trace, interval, WHOLE_PERIOD, progress);
}

struct state_history *state_history_of_period(struct trace *trace, struct period period,
					      const struct progress *progress)
{
	return run_pass(trace, 0, period, progress);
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
