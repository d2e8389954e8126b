/* A plot of each CPU's run queue, from a replay of the state. Its values are the lengths after each change. */
#include "model/plot/gather.h"
#include "model/state/saved_history.h"
#include "model/stats/key_values.h"
#include "model/timeline/timeline.h"

enum { LENGTH_UNKNOWN = -1 };

/* A close-up of fewer events is replayed from a checkpoint on one thread, and any other from the start on all. */
enum { MOST_EVENTS_FROM_CHECKPOINT = 2000000 };

struct queue_state {
	uint32_t series, epoch;
	int64_t length;
};

/* Each CPU has two lanes, its own and then its queue's, as a change in either may change what is known. */
struct queue_pass {
	struct plot *plot;
	VEC(struct lane_spec) lanes;
	VEC(struct queue_state) queues;
	struct lane_watch watch;
	state_listener *watch_listener;
	VEC(size_t) touched;
	bool *has_begun; /* by source */
};

static void add_queue(struct queue_pass *pass, const struct source *source, uint16_t cpu)
{
	struct plot *plot = pass->plot;
	uint32_t labels[] = { combinations_add_label(&plot->combinations, label_of_integer(true, cpu)),
			      combinations_add_label(&plot->combinations, label_of_text(slice_of(source->name))) };
	uint32_t series = plot_find_series(plot, labels);
	struct lane_spec lane = { .source = (uint16_t)source->number, .cpu = cpu };

	if (series == NO_SERIES)
		return;
	vec_push(pass->lanes, lane);
	lane.is_queue = true;
	vec_push(pass->lanes, lane);
	vec_push(pass->queues, (struct queue_state){ .series = series, .length = LENGTH_UNKNOWN });
}

static void add_queues(struct queue_pass *pass, const struct state_history *history)
{
	struct plot *plot = pass->plot;

	pthread_mutex_lock(&plot->lock);
	plot_add_key(plot, "cpu");
	if (recording_has_several(plot->trace->recording))
		plot_add_key(plot, "file");
	vec_each(source, plot->trace->recording->sources) {
		const struct coverage *coverage = state_history_coverage(history, (*source)->number);

		/* Without wakeups, only the tasks that were preempted would be seen to wait. */
		for (size_t cpu = 0; coverage->has_wakeups && cpu < coverage->cpus.count; cpu++)
			add_queue(pass, *source, (uint16_t)cpu);
	}
	pthread_mutex_unlock(&plot->lock);
}

static int64_t length_of(const struct queue_pass *pass, size_t number, const struct system_state *system)
{
	const struct lane_spec *lane = &pass->lanes.at[2 * number];

	if (system->cpus.at[lane->cpu].running == NO_SLOT)
		return LENGTH_UNKNOWN;
	return pass->watch.sources.at[lane->source].queues.lengths[lane->cpu];
}

static void note_length(struct queue_pass *pass, size_t number, const struct system_state *system,
			const struct position *position)
{
	struct queue_state *queue = &pass->queues.at[number];
	int64_t length = length_of(pass, number, system);

	/* A new epoch follows a gap, across which the old length does not hold even if the new one is the same. */
	if (length == queue->length && system->epoch == queue->epoch)
		return;
	queue->length = length;
	queue->epoch = system->epoch;
	pthread_mutex_lock(&pass->plot->lock);
	if (length == LENGTH_UNKNOWN)
		plot_interrupt(pass->plot, queue->series, position);
	else
		plot_add(pass->plot, queue->series, length, position);
	pthread_mutex_unlock(&pass->plot->lock);
}

static void touch(void *context, size_t lane, struct system_state *system, const struct state_event *event)
{
	(void)system, (void)event;
	vec_push(((struct queue_pass *)context)->touched, lane / 2);
}

/* Within a switch, one task joins the queue before the other leaves it. So lengths are read only afterwards. */
static void after_event(void *context, struct system_state *system, const struct state_event *event)
{
	struct queue_pass *pass = context;

	pass->watch_listener(&pass->watch, system, event);
	/* A cut knows its state from the start, even of a CPU that no event is about. */
	for (size_t i = 0; UNLIKELY(!pass->has_begun[event->source]) && i < pass->queues.count; i++)
		if (pass->lanes.at[2 * i].source == event->source)
			vec_push(pass->touched, i);
	pass->has_begun[event->source] = true;
	vec_each(number, pass->touched)
		note_length(pass, *number, system, &event->position);
	pass->touched.count = 0;
}

static bool replay_queues(struct queue_pass *pass, const struct state_history *history, const struct progress *progress)
{
	const struct plot *plot = pass->plot;
	SCOPED(replay) replay = replay_new(history->event_map);
	struct position start = position_at_time(plot->reach);
	struct position end = position_at_time(scale_time(&plot->scale, plot->scale.count));
	bool is_near = plot->whole && timeline_events_in(history, &plot->scale) <= MOST_EVENTS_FROM_CHECKPOINT;
	bool is_done = true;

	if (is_near)
		state_history_seek(history, &replay, &start);
	pass->watch = (struct lane_watch){
		.lanes = pass->lanes.at, .count = pass->lanes.count, .changed = touch, .context = pass
	};
	lane_watch_start(&pass->watch, &replay);
	pass->watch_listener = replay.listener;
	replay.listener = after_event;
	replay.context = pass;
	/* The lengths at the start came with the whole plot, so they are no changes. */
	for (size_t i = 0; is_near && i < pass->queues.count; i++) {
		const struct system_state *system = &replay.systems[pass->lanes.at[2 * i].source];

		pass->queues.at[i].epoch = system->epoch;
		pass->queues.at[i].length = length_of(pass, i, system);
	}
	if (is_near)
		replay_advance(&replay, &end);
	else
		is_done = replay_pass_until(&replay, &end, progress);
	lane_watch_stop(&pass->watch);
	return is_done;
}

bool plot_gather_queues(struct plot *plot, const struct plot_input *input)
{
	const struct state_history *history =
		state_history_share(input->history) ?: state_history_get(plot->trace, input->progress);
	struct queue_pass pass = { .plot = plot };

	if (!history)
		return false;
	pass.has_begun = NEW_ARRAY(bool, plot->trace->recording->sources.count);
	add_queues(&pass, history);
	bool is_done = !plot->has_too_many_series && replay_queues(&pass, history, input->progress);

	for (size_t i = 0; i < pass.queues.count; i++) {
		struct position after = position_after_time(history->sources[pass.lanes.at[2 * i].source].last_time);

		pthread_mutex_lock(&plot->lock);
		plot_interrupt(plot, pass.queues.at[i].series, &after);
		pthread_mutex_unlock(&plot->lock);
	}
	for (size_t i = 0; i < plot->trace->recording->sources.count; i++)
		plot_copy_gaps(plot, state_history_coverage(history, i), GAPS_IN_SCHEDULING);
	vec_free(pass.lanes);
	vec_free(pass.queues);
	vec_free(pass.touched);
	free(pass.has_begun);
	state_history_free(history);
	return is_done;
}
