#include "model/spans/several_kinds.h"

#include "model/spans/by_state.h"

/* A system state has one observer, so this one passes each change on to the watchers that it concerns. */
struct relay {
	VEC(struct observer) of_statuses;
	struct observer of_contexts[EXEC_COUNT]; /* no context belongs to two kinds */
};

static void status_ended(void *context, const struct task_state *task, const struct state_event *by)
{
	const struct relay *relay = context;

	vec_each(observer, relay->of_statuses)
		observer->status_ended(observer->context, task, by);
}

static void context_frame_ended(void *context, const struct task_state *task, const struct context_frame *frame,
				const struct state_event *by)
{
	const struct observer *observer = &((const struct relay *)context)->of_contexts[frame->exec_context];

	if (observer->context)
		observer->context_frame_ended(observer->context, task, frame, by);
}

static void end_unmatched(void *context, const struct state_event *end)
{
	const struct observer *observer = &((const struct relay *)context)->of_contexts[end->exec_context];

	if (observer->context)
		observer->end_unmatched(observer->context, end);
}

static void call_has_no_task(void *context, const struct state_event *event)
{
	const struct observer *observer = &((const struct relay *)context)->of_contexts[EXEC_FUNCTION];

	if (observer->context)
		observer->call_has_no_task(observer->context, event);
}

static void add_watcher(struct relay *relay, struct span_watcher *watcher)
{
	span_watcher_start(watcher);
	if (watcher->system->observer.status_ended)
		vec_push(relay->of_statuses, watcher->system->observer);
	for (enum exec_context context = 0; context < EXEC_COUNT; context++)
		if (watcher->kind->contexts >> context & 1)
			relay->of_contexts[context] = watcher->system->observer;
}

bool find_spans_of_kinds(const struct state_history *history, const struct source *source,
			 const struct wanted_spans *wanted, size_t count, const struct progress *progress)
{
	struct span_watcher *watchers = NEW_ARRAY(struct span_watcher, count);
	SCOPED(replay) replay = replay_new(history->event_map);
	struct system_state *system = &replay.systems[source->number];
	struct relay relay = { 0 };

	for (size_t i = 0; i < count; i++) {
		watchers[i] = (struct span_watcher){ .sink = &wanted[i].sink,
						     .event_map = history->event_map,
						     .source = (uint16_t)source->number,
						     .kind = wanted[i].kind,
						     .system = system };
		add_watcher(&relay, &watchers[i]);
	}
	system->observer = (struct observer){ .status_ended = status_ended,
					      .context_frame_ended = context_frame_ended,
					      .end_unmatched = end_unmatched,
					      .call_has_no_task = call_has_no_task,
					      .context = &relay };
	bool is_done = replay_pass(&replay, progress);

	for (size_t i = 0; i < count; i++)
		vec_free(watchers[i].absences);
	vec_free(relay.of_statuses);
	free(watchers);
	return is_done;
}
