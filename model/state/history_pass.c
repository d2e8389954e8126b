#include "model/state/history_pass.h"

#include "model/state/saved_state.h"
#include "model/timeline/cpu_bins.h"

enum {
	USUAL_INTERVAL = 60000,
	MOST_STRETCH = 4, /* how much longer an interval gets while many tasks change */
	EVENTS_PER_CHANGED_TASK = 96,
};

struct history_pass {
	struct history_options options;
	struct state_history *history; /* unfinished */
	struct replay replay;
	struct task_totals *totals; /* by source */
	struct cpu_bins bins;
	uint64_t checkpointed_rows;
	size_t checkpointed_tasks;
	size_t whole_size, changes_size;

	/* These are set while it runs. */
	const struct progress *progress;
	uint64_t stopping_rows;
};

static size_t source_count(const struct history_pass *pass)
{
	return pass->replay.event_map->trace->recording->sources.count;
}

static void status_ended(void *totals, const struct task_state *task, const struct state_event *by)
{
	task_totals_status_ended(totals, task, by);
}

static void task_born(void *totals, const struct task_state *task, const struct state_event *fork)
{
	task_totals_task_born(totals, task, fork);
}

static void status_revised(void *totals, const struct revision *revision)
{
	struct coverage *coverage = ((struct task_totals *)totals)->system->learning;

	vec_push(coverage->revisions, *revision);
}

static void after_event(void *context, struct system_state *system, const struct state_event *event)
{
	struct history_pass *pass = context;

	if (UNLIKELY(event->kind == STATE_PRIORITY))
		task_totals_take_boost(&pass->totals[event->source], event);
	if (pass->options.wants_bins)
		cpu_bins_take(&pass->bins, system, event, pass->replay.passed.rows);
}

/* Points the parts of the pass at each other, and at the coverage of @event_map. */
static void connect(struct history_pass *pass, struct event_map *event_map)
{
	pass->replay.event_map = event_map;
	pass->replay.listener = after_event;
	pass->replay.context = pass;
	for (size_t i = 0; i < source_count(pass); i++) {
		struct system_state *system = &pass->replay.systems[i];

		system->coverage = &event_map->sources[i];
		system->observer = (struct observer){ .status_ended = status_ended,
						      .task_born = task_born,
						      .status_revised = status_revised,
						      .context = &pass->totals[i] };
		pass->totals[i].list = &pass->history->task_stats;
		pass->totals[i].system = system;
	}
	replay_start_learning(&pass->replay);
}

static size_t task_count(const struct history_pass *pass)
{
	size_t count = 0;

	for (size_t i = 0; i < source_count(pass); i++)
		count += pass->replay.systems[i].tasks.count;
	return count;
}

static void add_checkpoint(struct history_pass *pass)
{
	struct state_history *history = pass->history;
	struct checkpoint checkpoint = { .position = pass->replay.position,
					 .offset = history->checkpoint_bytes.len,
					 .is_whole = pass->changes_size >= pass->whole_size };
	SCOPED(text) bytes = { 0 };

	for (size_t i = 0; i < source_count(pass); i++, bytes.len = 0) {
		system_state_checkpoint(&pass->replay.systems[i], !checkpoint.is_whole, &bytes);
		text_counted(&history->checkpoint_bytes, text_slice(&bytes));
	}
	size_t size = history->checkpoint_bytes.len - checkpoint.offset;

	pass->changes_size = checkpoint.is_whole ? 0 : pass->changes_size + size;
	pass->whole_size = checkpoint.is_whole ? size : pass->whole_size;
	pass->checkpointed_rows = pass->replay.passed.rows;
	pass->checkpointed_tasks = task_count(pass);
	vec_push(history->checkpoints, checkpoint);
}

struct history_pass *history_pass_new(struct event_map *event_map, const struct history_options *options)
{
	struct history_pass *pass = NEW(struct history_pass);

	*pass = (struct history_pass){ .options = *options,
				       .history = state_history_new(event_map),
				       .replay = replay_new(event_map) };
	pass->options.interval = options->interval ?: USUAL_INTERVAL;
	pass->totals = NEW_ARRAY(struct task_totals, source_count(pass));
	for (size_t i = 0; i < source_count(pass); i++)
		pass->totals[i] = (struct task_totals){ .source = (uint16_t)i,
							.recorded.first = pass->history->sources[i].first_time,
							.period = options->period };
	connect(pass, event_map);
	if (options->wants_bins)
		cpu_bins_start(&pass->bins, pass->history, pass->replay.systems);
	add_checkpoint(pass);
	return pass;
}

void history_pass_free(struct history_pass *pass)
{
	if (!pass)
		return;
	for (size_t i = 0; i < source_count(pass); i++)
		task_totals_free(&pass->totals[i]);
	free(pass->totals);
	cpu_bins_free(&pass->bins);
	replay_free(&pass->replay);
	state_history_free(pass->history);
	free(pass);
}

struct replay *history_pass_replay(struct history_pass *pass)
{
	return &pass->replay;
}

static bool is_checkpoint_due(const struct history_pass *pass)
{
	uint64_t changed = 0, least = pass->options.interval;

	for (size_t i = 0; i < source_count(pass); i++)
		changed += pass->replay.systems[i].changed.count;
	/* A new task is stored once however long the interval is, so it is no reason to wait. */
	changed -= MIN(changed, task_count(pass) - pass->checkpointed_tasks);
	return pass->replay.passed.rows - pass->checkpointed_rows >=
		       CLAMP(changed * EVENTS_PER_CHANGED_TASK, least, MOST_STRETCH * least) &&
	       position_before(&vec_last(pass->history->checkpoints)->position, &pass->replay.position);
}

/* The replay reports its progress only where no state event is half applied, so checkpoints are taken here. */
static bool after_batch(void *context, double done)
{
	struct history_pass *pass = context;
	struct event_map *event_map = pass->replay.event_map;

	if (is_checkpoint_due(pass))
		add_checkpoint(pass);
	if (pass->replay.passed.rows >= pass->stopping_rows && pass->replay.passed.time != NO_TIME)
		event_map->until = MIN(event_map->until, pass->replay.passed.time);
	return progress_report(pass->progress, done);
}

bool history_pass_run(struct history_pass *pass, uint64_t rows, const struct progress *progress)
{
	pass->progress = progress;
	pass->stopping_rows = pass->replay.passed.rows + MIN(rows, UINT64_MAX - pass->replay.passed.rows);
	return replay_pass(&pass->replay, &(struct progress){ .report = after_batch,
							      .context = pass,
							      .is_background = progress_is_background(progress) });
}

bool history_pass_has_true_start(const struct history_pass *pass)
{
	struct trace *trace = pass->replay.event_map->trace;

	vec_each(source, trace->recording->sources) {
		int64_t first = trace_source_totals(trace, *source).first_time;

		if (first != NO_TIME && first != pass->totals[(*source)->number].recorded.first)
			return false;
	}
	return true;
}

struct state_history *history_pass_finish(struct history_pass *pass, struct event_map *truth)
{
	struct state_history *history = pass->history;
	struct event_map *guess = pass->replay.event_map, *owned = history->event_map;

	if (truth != guess)
		event_map_copy_learned(truth, guess);
	state_history_set_map(history, truth);
	connect(pass, truth);
	if (owned != truth)
		event_map_free(owned);
	history->rows = pass->replay.passed.rows;
	history->settled_until = truth->until;
	/* In a live trace, a quiet CPU would hold that back for ever. */
	for (size_t i = 0; !state_history_is_whole(history) && !trace_is_live(truth->trace) && i < source_count(pass);
	     i++)
		history->settled_until =
			MIN(history->settled_until, system_state_settled_until(&pass->replay.systems[i], truth->until));
	replay_finish(&pass->replay);
	if (pass->options.wants_bins)
		cpu_bins_finish(&pass->bins, history, history->rows);
	for (size_t i = 0; i < source_count(pass); i++) {
		pass->totals[i].recorded.last = history->sources[i].last_time;
		task_totals_finish(&pass->totals[i]);
		coverage_sort(&truth->sources[i]);
	}
	pass->history = NULL;
	history_pass_free(pass);
	return history;
}

struct state_history *history_pass_snapshot(const struct history_pass *pass, struct event_map *truth)
{
	struct history_pass *copy = memory_copy(pass, 1, sizeof(*pass));
	struct state_history *history = copy->history = state_history_new(truth);

	vec_copy(history->task_stats, pass->history->task_stats);
	vec_copy(history->checkpoints, pass->history->checkpoints);
	text_add(&history->checkpoint_bytes, text_slice(&pass->history->checkpoint_bytes));
	copy->replay.systems = NEW_ARRAY(struct system_state, source_count(pass));
	copy->totals = NEW_ARRAY(struct task_totals, source_count(pass));
	for (size_t i = 0; i < source_count(pass); i++) {
		system_state_copy(&copy->replay.systems[i], &pass->replay.systems[i]);
		task_totals_copy(&copy->totals[i], &pass->totals[i]);
	}
	cpu_bins_copy(&copy->bins, &pass->bins);
	return history_pass_finish(copy, truth);
}
