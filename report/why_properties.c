/* Puts an explanation into words: its verdict, its causes and its path, and then the moments of its wait. */
#include "report/why.h"

#include "loader/kernel/scheduler.h"
#include "report/advice.h"
#include "report/caveats.h"
#include "report/noise.h"
#include "report/path_properties.h"

struct describer {
	const struct explanation *explanation;
	const struct why *why;
	struct event_map *event_map;
	struct event_links *links;
	struct property_list *properties;
	bool is_in_ticks;
	struct text text;
};

#define say(describer, ...) text_printf(&(describer)->text, __VA_ARGS__)

static struct short_text length(const struct describer *describer, int64_t duration)
{
	return duration_text(duration, describer->is_in_ticks);
}

static struct short_text between(const struct describer *describer, const struct moment *from, const struct moment *to)
{
	return length(describer, time_difference(to->position.time, from->position.time));
}

static const char *label_text(const struct describer *describer, uint32_t label)
{
	return labels_text(&describer->event_map->labels, label);
}

static void say_label(struct describer *describer, int32_t task, const struct position *position)
{
	names_label(describer->event_map->trace->names, describer->explanation->source, task, position,
		    &describer->text);
}

static void say_place(struct describer *describer, const char *before, const struct place *place)
{
	if (place->label)
		say(describer, "%s%s %s%s", before, exec_context_names[place->exec_context],
		    label_text(describer, place->label), place->is_in_softirq ? " in a softirq" : "");
	else if (place->is_in_user)
		say(describer, "%suser space", before);
}

static void say_time(struct describer *describer, const struct position *position)
{
	say(describer, "%s", time_text(position->time, describer->is_in_ticks).text);
}

/* Adds a row whose value is the text gathered so far. It links to @event, which may be NULL. */
static void end_row(struct describer *describer, unsigned depth, const char *label, enum tone tone,
		    const struct position *event)
{
	struct property *row =
		property_list_add(describer->properties, depth, label, "%s", text_terminated(&describer->text));

	describer->text.len = 0;
	row->is_prose = true;
	event_links_add(describer->links, property_list_toned(row, tone), event);
}

static void note(struct describer *describer, enum tone tone, const char *text)
{
	say(describer, "%s", text);
	end_row(describer, 0, "Note", tone, NULL);
}

static void tell_span(struct describer *describer)
{
	const struct explanation *explanation = describer->explanation;
	const struct span *span = &explanation->span;
	const struct span_kind *kind = explanation->span_kind;

	say(describer, "The %s %s lasted %s.",
	    span_kind_has_several_contexts(kind) ? exec_context_names[span->exec_context] : kind->name,
	    explanation->span_name, length(describer, span_duration(span)).text);
	end_row(describer, 0, "", explanation->has_range ? TONE_QUIET : TONE_HEADING, &span->begin);
}

static void tell_broken_span(struct describer *describer)
{
	say(describer, "This %s cannot be explained: its other end is not among the events, or some are missing.",
	    describer->explanation->broken_span->name);
	end_row(describer, 0, "", TONE_TROUBLE, NULL);
}

static void tell_cycle(struct describer *describer)
{
	const struct cycle_start *cycle = &describer->explanation->cycle;

	if (cycle->is_of_timer)
		say(describer, "That is from when its timer was due up to this message.");
	else
		say(describer, "That is from the end of a sleep of %s up to this message.",
		    length(describer, cycle->slept).text);
	end_row(describer, 0, "", TONE_QUIET, NULL);
}

static void tell_no_range(struct describer *describer)
{
	if (describer->explanation->task <= 0)
		say(describer, "No task was waiting in that: it was the idle task's, or its task is not known.");
	else
		say(describer, "%s", caveat_of_no_switches(describer->event_map->trace));
	end_row(describer, 0, "", TONE_PLAIN, NULL);
}

static const char *lack_of_wait(const struct describer *describer)
{
	const struct why *why = describer->why;

	if (!why->task)
		return " waits for nothing";
	if (!describer->event_map->sources[why->source->number].has_kind[STATE_SWITCH])
		return " has no known waits: record sched:sched_switch";
	if (why->is_in_gap)
		return ": what it did then is not known, as events are missing";
	if (why->status == STATUS_RUNNING)
		return " was running, and no wait before that is known";
	if (why->status == STATUS_DEAD)
		return " had exited";
	return ": its state is not known; it was not seen yet, or events are missing";
}

static void tell_no_wait(struct describer *describer)
{
	say_label(describer, describer->why->task, &describer->why->asked);
	say(describer, "%s", lack_of_wait(describer));
	end_row(describer, 0, "", TONE_HEADING, NULL);
}

static void tell_headline(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct moment *first = why->runnable.is_known ? &why->runnable : &why->left;

	say_label(describer, why->task, &first->position);
	if (priority_text(why->priority).text[0])
		say(describer, " (%s)", priority_text(why->priority).text);
	if (why->lost_track.is_known)
		say(describer, " %s for a time that is not known", why->runnable.is_known ? "waited" : "slept");
	else if (why->runnable.is_known)
		say(describer, " %s %s for %s", why->ran.is_known ? "waited" : "had waited",
		    length(describer, why->wait).text, why->cpu == CPU_UNKNOWN ? "a CPU" : "CPU ");
	else if (why->ran.is_known)
		say(describer, " was off the CPU for %s%s", why->left_earlier ? "at least " : "",
		    between(describer, &why->left, &why->ran).text);
	else
		say(describer, " was not seen to wake");
	if (why->runnable.is_known && !why->lost_track.is_known && why->cpu != CPU_UNKNOWN)
		say(describer, "%u", why->cpu);
	if (!why->ran.is_known && !why->lost_track.is_known)
		say(describer, " by the end");
	end_row(describer, 0, "", TONE_HEADING, &first->position);
}

static void tell_leaving(struct describer *describer)
{
	const struct why *why = describer->why;

	say_time(describer, &why->left.position);
	if (why->left_earlier)
		say(describer, " or earlier");
	if (why->woken.is_known)
		say(describer, "  for %s%s", why->left_earlier ? "at least " : "",
		    between(describer, &why->left, &why->woken).text);
	if (why->left_as == STATUS_UNINTERRUPTIBLE)
		say(describer, "%s uninterruptibly", why->woken.is_known ? "," : " ");
	const char *before = why->woken.is_known || why->left_as == STATUS_UNINTERRUPTIBLE ? ", in " : "  in ";

	say_place(describer, before, &why->left_in);
	say_place(describer, why->left_in.label || why->left_in.is_in_user ? ", in " : before, &why->left_calling);
	end_row(describer, 1, why->left_as == STATUS_RUNNABLE ? "preempted" : "slept", TONE_PLAIN, &why->left.position);
}

static void say_waker(struct describer *describer)
{
	const struct waker *waker = &describer->why->waker;

	say(describer, "  by ");
	if (waker->kind == WAKER_TASK)
		say_label(describer, waker->task, &waker->at.position);
	else if (waker->kind != WAKER_INTERRUPT)
		say(describer, "a %s, outside any recorded handler",
		    waker->kind == WAKER_UNNAMED_HARDIRQ ? "hardirq" : "softirq");
	say_place(describer, waker->kind == WAKER_TASK ? " in " : "", &waker->place);
	if (waker->cpu != CPU_UNKNOWN)
		say(describer, ", on CPU %u", waker->cpu);
}

static void tell_waking(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct moment *waking = &why->waker.at;
	bool has_both = waking->is_known && !position_same_row(&waking->position, &why->woken.position);

	if (has_both) {
		say_time(describer, &waking->position);
		say_waker(describer);
		end_row(describer, 1, "waking", TONE_PLAIN, &waking->position);
	}
	say_time(describer, &why->woken.position);
	if (has_both)
		say(describer, "  %s later", between(describer, waking, &why->woken).text);
	else if (waking->is_known)
		say_waker(describer);
	else
		say(describer, "  by whom is not known");
	end_row(describer, 1, "woken", TONE_PLAIN, &why->woken.position);
}

static void tell_course(struct describer *describer)
{
	const struct why *why = describer->why;

	if (why->left.is_known)
		tell_leaving(describer);
	if (why->woken.is_known)
		tell_waking(describer);
	if (why->ran.is_known) {
		say_time(describer, &why->ran.position);
		end_row(describer, 1, "ran", TONE_PLAIN, &why->ran.position);
	}
	if (why->lost_track.is_known) {
		say_time(describer, &why->lost_track.position);
		say(describer, "  events are missing");
		end_row(describer, 1, "lost", TONE_TROUBLE, &why->lost_track.position);
	}
}

static void tell_notes(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct explanation *explanation = describer->explanation;
	const struct coverage *coverage = &describer->event_map->sources[explanation->source->number];
	const char *advice = advice_for_path(explanation->schedule, &explanation->path);

	if (why->has_moved_unseen)
		note(describer, TONE_QUIET,
		     "It changed CPUs as it waited. To see who held them, record sched:sched_migrate_task.");
	if (why->waker.may_be_relayed && !event_map_has_wakings(describer->event_map, explanation->source))
		note(describer, TONE_QUIET, "Another CPU may have asked for this wakeup: record sched:sched_waking.");
	if (!coverage->has_wakeups && !why->runnable.is_known)
		note(describer, TONE_QUIET, "To tell its sleep from its wait, record sched:sched_wakeup.");
	if (!coverage->has_context[EXEC_HARDIRQ] && !coverage->has_context[EXEC_SOFTIRQ])
		note(describer, TONE_QUIET, "Interrupts count as the tasks that they interrupted: record irq.");
	if (advice)
		note(describer, TONE_QUIET, advice);
}

static void tell_path(struct describer *describer)
{
	const struct explanation *explanation = describer->explanation;
	const struct why *why = describer->why;
	struct path_sheet sheet = { .schedule = explanation->schedule,
				    .path = &explanation->path,
				    .links = describer->links,
				    .properties = describer->properties };

	path_describe_verdict(&sheet);
	if (explanation->about == ABOUT_SPAN)
		tell_span(describer);
	if (explanation->about == ABOUT_CYCLE)
		tell_cycle(describer);
	if (explanation->about == ABOUT_WAIT && why->status == STATUS_RUNNING) {
		say(describer, "It was running at that time. This was its last %s before.",
		    why->skips_preemptions ? "wakeup" : "wait");
		end_row(describer, 0, "", TONE_QUIET, NULL);
	}
	if (explanation->about == ABOUT_WAIT && !why->ran.is_known) {
		say(describer, why->lost_track.is_known ? "That is up to where events are missing."
							: "It had not run again when the recording ended.");
		end_row(describer, 0, "", TONE_QUIET, NULL);
	}
	path_describe_causes(&sheet);
	path_describe_tree(&sheet);
}

static void tell_sample(struct describer *describer)
{
	noise_say_main_part(&describer->explanation->sample, &describer->text);
	say(describer, ".");
	end_row(describer, 0, "", TONE_HEADING, &describer->explanation->sample.position);
	noise_describe(&describer->explanation->sample, describer->links, describer->properties);
	if (describer->explanation->has_range) {
		say(describer, "By the scheduler's events:");
		end_row(describer, 0, "", TONE_QUIET, NULL);
	}
}

void explanation_describe(const struct explanation *explanation, struct event_links *links,
			  struct property_list *properties)
{
	struct event_map *event_map = explanation->inquiry.history->event_map;
	struct describer describer = { .explanation = explanation,
				       .why = &explanation->wait,
				       .event_map = event_map,
				       .links = links,
				       .properties = properties,
				       .is_in_ticks = trace_is_in_ticks(event_map->trace) };

	if (recording_has_several(explanation->source->recording))
		property_list_toned(property_list_add(properties, 0, "", "%s", explanation->source->name), TONE_QUIET);
	if (explanation->broken_span)
		tell_broken_span(&describer);
	if (explanation->sample.source)
		tell_sample(&describer);
	if (explanation->has_range) {
		tell_path(&describer);
	} else if (explanation->about == ABOUT_SPAN) {
		tell_span(&describer);
	} else if (explanation->about == ABOUT_RANGE) {
		tell_no_range(&describer);
	} else if (!explanation->sample.source && !why_has_wait(describer.why)) {
		tell_no_wait(&describer);
	}
	if (why_has_wait(describer.why)) {
		tell_headline(&describer);
		tell_course(&describer);
	}
	if (explanation->has_range)
		tell_notes(&describer);
	text_free(&describer.text);
}
