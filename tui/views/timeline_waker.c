#include "tui/views/timeline_waker.h"

#include "tui/widgets/identity.h"

static void *answer(void *context, const struct progress *progress)
{
	const struct waker_search *search = context;
	struct inquiry inquiry = { .history = search->history, .progress = progress };
	struct position after = position_after(search->asked.row);
	struct why *why = NEW(struct why);

	*why = why_woken(&inquiry, search->asked.source, search->asked.task, &after);
	return why;
}

void waker_search_free(struct waker_search *search)
{
	struct why *why = background_task_reset(&search->task);

	if (why)
		why_free(why);
	free(why);
}

static bool is_same(const struct waker_question *a, const struct waker_question *b)
{
	return a->source == b->source && a->task == b->task && position_equal(&a->row, &b->row);
}

bool waker_search_poll(struct waker_search *search, struct waker_question question)
{
	search->is_abandoned |= !is_same(&question, &search->asked);
	if (search->is_abandoned) {
		background_task_interrupt(&search->task);
		if (search->task.stage == TASK_UNDER_WAY && !background_task_poll(&search->task))
			return false;
		waker_search_free(search);
		search->asked = question;
		search->is_abandoned = false;
		search->task = (struct background_task){ .run = answer, .context = search };
	}
	return !question.task || background_task_poll(&search->task);
}

const struct why *waker_search_answer(const struct waker_search *search)
{
	return search->is_abandoned ? NULL : search->task.result;
}

static void add_task(const struct why *why, int32_t task, const struct position *naming, struct line *out)
{
	SCOPED(text) label = { 0 };

	names_label(why->history->event_map->trace->names, why->source, task, naming, &label);
	line_add(out, role_of_task(task), text_slice(&label));
}

static void add_waker(const struct why *why, struct line *out)
{
	const struct waker *waker = &why->waker;

	if (waker->kind == WAKER_TASK)
		add_task(why, waker->task, &waker->at.position, out);
	else if (waker->kind == WAKER_INTERRUPT)
		line_printf(out, ROLE_TEXT, "%s %s", exec_context_names[waker->place.exec_context],
			    labels_text(&why->history->event_map->labels, waker->place.label));
	else
		line_string(out, ROLE_TEXT, waker->kind == WAKER_UNNAMED_HARDIRQ ? "a hardirq" : "a softirq");
	if (waker->cpu != CPU_UNKNOWN)
		line_printf(out, ROLE_TEXT, " on CPU %u", waker->cpu);
}

static void add_distance(const struct why *why, int64_t time, struct line *out)
{
	bool is_later = time > why->asked.time;
	int64_t distance = is_later ? time_difference(time, why->asked.time) : time_difference(why->asked.time, time);

	if (distance)
		line_printf(out, ROLE_TEXT, ", %s %s",
			    duration_text(distance, trace_is_in_ticks(why->history->event_map->trace)).text,
			    is_later ? "later" : "earlier");
	else
		line_string(out, ROLE_TEXT, ", here");
}

static const char *lack_of_waker(const struct why *why)
{
	if (why->woken.is_known)
		return "was woken, but by whom is not known";
	if (why->left.is_known && why->left_as == STATUS_RUNNABLE)
		return "was preempted, and not woken";
	if (why->is_in_gap || why->lost_track.is_known)
		return "has no known waker here: events are missing";
	if (!state_history_coverage(why->history, why->source->number)->has_wakeups)
		return "has no known waker: record sched:sched_wakeup";
	return status_is_asleep(why->status) ? "is not woken again in the recording" : "has no known waker here";
}

void waker_describe(const struct why *why, struct line *out)
{
	add_task(why, why->task, &why->asked, out);
	if (!why->waker.at.is_known) {
		line_printf(out, ROLE_TEXT, " %s", lack_of_waker(why));
		return;
	}
	line_string(out, ROLE_TEXT, " woken by ");
	add_waker(why, out);
	add_distance(why, why->waker.at.position.time, out);
}
