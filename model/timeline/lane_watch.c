#include "model/timeline/lane_watch.h"

/* One state event, just after it has been applied. */
struct occasion {
	struct lane_watch *watch;
	struct watched_source *source;
	struct system_state *system;
	const struct state_event *event;
};

static inline void tell(const struct occasion *occasion, struct lane_spec lane)
{
	struct lane_watch *watch = occasion->watch;

	lane.source = occasion->event->source;
	uint32_t index = idmap_find(&watch->keys, lane_key(&lane));

	if (index != IDMAP_ABSENT)
		watch->changed(watch->context, index, occasion->system, occasion->event);
}

static void tell_of_task(const struct occasion *occasion, int32_t id)
{
	if (id <= 0)
		return;
	tell(occasion, (struct lane_spec){ .cpu = CPU_UNKNOWN, .task = id });
	if (occasion->source->has_queue_lanes)
		queues_review_task(&occasion->source->queues, occasion->system, id);
}

/* The task that has left need not be named by the event, as when it exits or its CPU goes offline. */
static void tell_of_handover(const struct occasion *occasion, uint16_t cpu)
{
	struct watched_source *source = occasion->source;
	uint32_t left = source->running[cpu];

	source->running[cpu] = occasion->system->cpus.at[cpu].running;
	if (left != NO_SLOT)
		tell_of_task(occasion, occasion->system->tasks.at[left].id);
	if (source->has_queue_lanes)
		queues_review_cpu(&source->queues, occasion->system, cpu);
}

static void tell_of_all(const struct occasion *occasion)
{
	struct lane_watch *watch = occasion->watch;
	struct system_state *system = occasion->system;

	occasion->source->epoch = system->epoch;
	for (size_t cpu = 0; cpu < system->cpus.count; cpu++)
		occasion->source->running[cpu] = system->cpus.at[cpu].running;
	if (occasion->source->has_queue_lanes)
		queues_review_all(&occasion->source->queues, system);
	for (size_t i = 0; i < watch->count; i++)
		if (watch->lanes[i].source == occasion->event->source)
			watch->changed(watch->context, i, system, occasion->event);
}

static void after_event(void *context, struct system_state *system, const struct state_event *event)
{
	struct lane_watch *watch = context;
	struct watched_source *source = &watch->sources.at[event->source];
	struct occasion occasion = { .watch = watch, .source = source, .system = system, .event = event };

	/* With a wakeup tracer, any event may show that another task has the CPU. */
	if (UNLIKELY(source->epoch != system->epoch || event->kind == STATE_HOLE ||
		     system->coverage->is_of_wakeup_tracer))
		tell_of_all(&occasion);
	else if (!watch->wants_all_contexts && !event_may_change_bin_value(event))
		return;
	bool has_cpu = event->cpu < system->cpus.count;
	uint32_t running = has_cpu ? system->cpus.at[event->cpu].running : NO_SLOT;

	if (has_cpu && running != source->running[event->cpu])
		tell_of_handover(&occasion, event->cpu);
	if (has_cpu)
		tell(&occasion, (struct lane_spec){ .cpu = event->cpu });
	if (running == NO_SLOT)
		tell_of_task(&occasion, event->actor);
	else if (watch->wants_all_contexts)
		tell_of_task(&occasion, system->tasks.at[running].id);
	if (state_event_is_of_scheduler(event->kind) || event->kind == STATE_WAKING)
		tell_of_task(&occasion, event->task);
	if (event->kind == STATE_SWITCH || event->kind == STATE_EXEC)
		tell_of_task(&occasion, event->other);
	vec_each(cpu, source->queues.changed)
		tell(&occasion, (struct lane_spec){ .cpu = *cpu, .is_queue = true });
	source->queues.changed.count = 0;
}

void lane_watch_start(struct lane_watch *watch, struct replay *replay)
{
	for (size_t i = 0; i < replay->event_map->trace->recording->sources.count; i++) {
		const struct system_state *system = &replay->systems[i];
		uint32_t *running = NEW_ARRAY(uint32_t, system->cpus.count);

		for (size_t cpu = 0; cpu < system->cpus.count; cpu++)
			running[cpu] = system->cpus.at[cpu].running;
		vec_push(watch->sources, (struct watched_source){ .epoch = system->epoch, .running = running });
	}
	for (const struct lane_spec *lane = watch->lanes; lane < watch->lanes + watch->count; lane++) {
		struct watched_source *source = &watch->sources.at[lane->source];

		idmap_add(&watch->keys, lane_key(lane));
		if (lane->is_queue && !source->has_queue_lanes)
			source->queues = queues_new(&replay->systems[lane->source]);
		source->has_queue_lanes |= lane->is_queue;
	}
	watch->replay = replay;
	replay->listener = after_event;
	replay->context = watch;
}

void lane_watch_stop(struct lane_watch *watch)
{
	watch->replay->listener = NULL;
	watch->replay->context = NULL;
	vec_each(source, watch->sources) {
		free(source->running);
		queues_free(&source->queues);
	}
	vec_free(watch->sources);
	idmap_free(&watch->keys);
}
