#include "model/why/explanation.h"

#include "model/schedule/wakers.h"
#include "model/spans/span_lookup.h"

void explanation_free(struct explanation *explanation)
{
	why_free(&explanation->wait);
	path_free(&explanation->path);
	noise_sample_free(&explanation->sample);
	schedule_free(explanation->schedule);
	explanation->schedule = NULL;
}

static void set_range(struct explanation *explanation, int64_t begin, int64_t end)
{
	const struct state_history *history = explanation->inquiry.history;

	if (explanation->task <= 0 ||
	    !state_history_coverage(history, explanation->source->number)->has_kind[STATE_SWITCH])
		return;
	explanation->has_range = true;
	explanation->begin = begin;
	explanation->end = MAX(begin, end);
	explanation->schedule = schedule_new(history, explanation->source, explanation->inquiry.progress);
}

static int64_t end_of_wait(const struct why *wait)
{
	if (wait->ran.is_known)
		return wait->ran.position.time;
	return wait->lost_track.is_known ? wait->lost_track.position.time
					 : wait->history->sources[wait->source->number].last_time;
}

struct explanation explanation_of_wait(const struct inquiry *inquiry, struct why wait)
{
	struct explanation explanation = {
		.inquiry = *inquiry, .source = wait.source, .task = wait.task, .about = ABOUT_WAIT, .wait = wait
	};
	bool starts_at_wakeup = wait.woken.is_known && !(status_is_asleep(wait.status) && wait.left.is_known);

	if (!why_has_wait(&wait))
		return explanation;
	set_range(&explanation, (starts_at_wakeup ? wait.woken : wait.left).position.time, end_of_wait(&wait));
	if (explanation.has_range && starts_at_wakeup)
		explanation.begin = start_of_delay(explanation.schedule, wait.task, explanation.begin).due;
	return explanation;
}

struct explanation explanation_of_range(const struct inquiry *inquiry, const struct source *source, int32_t task,
					int64_t begin, int64_t end)
{
	struct explanation explanation = {
		.inquiry = *inquiry, .source = source, .task = task, .about = ABOUT_RANGE, .begin = begin, .end = end
	};

	set_range(&explanation, begin, end);
	return explanation;
}

/* It has a path too, if the sample is of a wakeup and the switches were recorded. */
static struct explanation explanation_of_sample(const struct inquiry *inquiry, struct noise_sample sample)
{
	struct explanation explanation = { .inquiry = *inquiry,
					   .source = sample.source,
					   .task = sample.task,
					   .about = ABOUT_SAMPLE,
					   .sample = sample };

	if (sample.kind == NOISE_TIMERLAT_THREAD || sample.kind == NOISE_TIMERLAT_USER)
		set_range(&explanation, sample.begin, sample.end);
	return explanation;
}

struct explanation explanation_of_span(const struct inquiry *inquiry, const struct span_kind *kind,
				       const struct span *span, const char *name)
{
	const struct source *source = inquiry->history->event_map->trace->recording->sources.at[span->source];
	struct noise_sample sample;

	if (span->is_one_event && noise_sample_at(inquiry->history->event_map->trace, &span->end, &sample))
		return explanation_of_sample(inquiry, sample);
	if (span_kind_is_wait_for_cpu(kind) || kind->is_timer)
		return explanation_of_wait(inquiry, why_at(inquiry, source, span->task, &span->end));
	struct explanation explanation =
		explanation_of_range(inquiry, source, span->task, span->begin.time, span->end.time);

	explanation.about = ABOUT_SPAN;
	explanation.span_kind = kind;
	explanation.span = *span;
	explanation.span_name = name;
	return explanation;
}

struct sample_search {
	const struct source *source;
	int32_t task;
	struct moment found;
};

static void note_sample(void *context, const struct noise_sample *sample)
{
	struct sample_search *search = context;

	if (sample->source == search->source && sample->task == search->task)
		search->found = (struct moment){ .is_known = true, .position = sample->position };
}

bool find_sample_of_task(struct trace *trace, const struct source *source, int32_t task, int64_t time,
			 struct noise_sample *sample)
{
	struct sample_search search = { .source = source, .task = task };
	int64_t margin = MILLISECOND / 1000;

	noise_samples_visit(trace, time_difference(time, margin), time_difference(time, -margin), 0, note_sample,
			    &search, NULL);
	return search.found.is_known && noise_sample_at(trace, &search.found.position, sample);
}

/* The task that an event is about, and where to ask for its wait. */
struct event_subject {
	const struct source *source;
	int32_t task;
	struct position position;
	bool is_scheduled; /* the event wakes or switches it */
};

static struct event_subject subject_of_event(struct event_map *event_map, const struct position *position)
{
	SCOPED(held_row) held = trace_row(event_map->trace, position);
	struct formatter *formatter = formatter_borrow(event_map->trace, PRINT_ONE_LINE);
	struct state_event event;
	bool is_switch = event_map_read(event_map, formatter, &held.row, &event) && event.kind == STATE_SWITCH;
	const struct event_rule *rule;
	int32_t woken = row_woken_task(&held.row, &rule);
	struct event_subject subject = { .source = held.row.stream->source,
					 .task = held.row.task,
					 .position = *position,
					 .is_scheduled = woken || is_switch };

	formatter_return(formatter);
	if (is_switch && event.other) {
		subject.task = event.other;
	} else if (subject.is_scheduled) {
		subject.task = is_switch ? event.task : woken;
		subject.position = position_after(*position);
	}
	return subject;
}

/* A program tells of a missed deadline afterwards, so the cause lies anywhere in the cycle, and not in its last wait.
 */
static bool explain_cycle(const struct inquiry *inquiry, const struct event_subject *subject,
			  struct explanation *explanation)
{
	int64_t time = subject->position.time;

	*explanation = explanation_of_range(inquiry, subject->source, subject->task, time, time);
	if (!explanation->has_range ||
	    !find_cycle_start(explanation->schedule, subject->task, time, &explanation->cycle)) {
		explanation_free(explanation);
		return false;
	}
	explanation->about = ABOUT_CYCLE;
	explanation->begin = explanation->cycle.time;
	return true;
}

static struct explanation explain_own_event(const struct inquiry *inquiry, const struct event_subject *subject)
{
	struct event_map *event_map = inquiry->history->event_map;
	const struct position *position = &subject->position;
	SCOPED(span_lookup) lookup = { .history = inquiry->history, .is_patient = true };
	struct span span;
	const struct span_kind *kind = span_lookup_find(&lookup, position, &span);
	struct span_role role = span_lookup_role(&lookup, position);
	struct explanation explanation;
	struct position end;
	bool awaits_end = false;

	/* The look back from its end applies all the rules that make a span sound. */
	if (!kind && role.is == SPAN_ROLE_BEGINS &&
	    span_lookup_find_end(&lookup, role.kind, position, inquiry->progress, &end)) {
		awaits_end = !state_history_has_settled(inquiry->history, end.time);
		if (!awaits_end && span_lookup_find(&lookup, &end, &span) == role.kind &&
		    !position_before(position, &span.begin))
			kind = role.kind;
	}
	if (kind)
		return explanation_of_span(inquiry, kind, &span, labels_text(&event_map->labels, span.label));
	if (role.is == SPAN_ROLE_MESSAGE && explain_cycle(inquiry, subject, &explanation))
		return explanation;
	explanation = explanation_of_wait(inquiry, why_at(inquiry, subject->source, subject->task, position));
	explanation.broken_span = role.is == SPAN_ROLE_MESSAGE ? NULL : role.kind;
	explanation.awaits_span_end = awaits_end;
	return explanation;
}

struct explanation explanation_of_event(const struct inquiry *inquiry, const struct position *position)
{
	struct event_map *event_map = inquiry->history->event_map;
	struct noise_sample sample;

	if (noise_sample_at(event_map->trace, position, &sample))
		return explanation_of_sample(inquiry, sample);
	struct event_subject subject = subject_of_event(event_map, position);

	if (!subject.is_scheduled)
		return explain_own_event(inquiry, &subject);
	struct why wait = why_at(inquiry, subject.source, subject.task, &subject.position);

	/* After its sched_waking a task is still asleep, but the question is about the wakeup and not the sleep. */
	if (wait.waker.at.is_known && position_equal(&wait.waker.at.position, position))
		wait.status = STATUS_RUNNABLE;
	return explanation_of_wait(inquiry, wait);
}

struct explanation explanation_between(const struct inquiry *inquiry, const struct position *subject,
				       const struct position *other)
{
	struct event_subject about = subject_of_event(inquiry->history->event_map, subject);

	/* A range may well end in an interrupt on an idle CPU. */
	if (about.task <= 0)
		about = subject_of_event(inquiry->history->event_map, other);
	return explanation_of_range(inquiry, about.source, about.task, MIN(subject->time, other->time),
				    MAX(subject->time, other->time));
}

static void find_wait_of_main_delay(struct explanation *explanation)
{
	const struct path_share *leaf = path_delay(&explanation->path).leaf;

	if (!leaf)
		return;
	struct position within = position_after_time(leaf->longest.begin);
	enum status status = schedule_stretch(explanation->schedule, explanation->task, leaf->longest.begin).status;

	if (status == STATUS_RUNNABLE || status_is_asleep(status))
		explanation->wait = why_at(&explanation->inquiry, explanation->source, explanation->task, &within);
}

void explanation_find_path(struct explanation *explanation, struct piece_visitor visitor)
{
	if (!explanation->has_range)
		return;
	schedule_expect(explanation->schedule, explanation->begin, explanation->end);
	explanation->path = path_find(explanation->schedule, (struct path_query){ .task = explanation->task,
										  .begin = explanation->begin,
										  .end = explanation->end,
										  .visitor = visitor });
	if (explanation->about != ABOUT_WAIT)
		find_wait_of_main_delay(explanation);
}

bool explanation_is_settled(const struct explanation *explanation)
{
	return !explanation->awaits_span_end && (!explanation->wait.history || why_is_settled(&explanation->wait)) &&
	       (!explanation->has_range || state_history_has_settled(explanation->inquiry.history, explanation->end));
}
