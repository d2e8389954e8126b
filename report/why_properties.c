#include "report/why_properties.h"

#include "model/spans/latencies.h"

struct narrator {
	const struct why *why;
	struct event_map *event_map;
	struct causes *causes;
	struct property_list *properties;
	bool is_in_ticks;
	struct text text;
};

#define say(narrator, ...) text_printf(&(narrator)->text, __VA_ARGS__)

static struct short_text length(const struct narrator *narrator, int64_t duration)
{
	return duration_text(duration, narrator->is_in_ticks);
}

static struct short_text between(const struct narrator *narrator, const struct moment *from, const struct moment *to)
{
	return length(narrator, time_difference(to->position.time, from->position.time));
}

static const char *label_text(const struct narrator *narrator, uint32_t label)
{
	return labels_text(&narrator->event_map->labels, label);
}

static void say_task(struct narrator *narrator, int32_t task, const struct position *position)
{
	names_label(narrator->event_map->trace->names, narrator->why->source, task, position, &narrator->text);
}

static void say_place(struct narrator *narrator, const char *before, const struct place *place)
{
	if (place->label)
		say(narrator, "%s%s %s%s", before, exec_context_names[place->exec_context],
		    label_text(narrator, place->label), place->is_in_softirq ? " in a softirq" : "");
	else if (place->is_in_user)
		say(narrator, "%suser space", before);
}

static void say_time(struct narrator *narrator, const struct position *position)
{
	say(narrator, "%s", time_text(position->time, narrator->is_in_ticks).text);
}

/* With what has been said. @cause may be NULL. */
static void end_row(struct narrator *narrator, unsigned depth, const char *label, enum tone tone,
		    const struct position *cause)
{
	struct property *row =
		property_list_add(narrator->properties, depth, label, "%s", text_terminated(&narrator->text));

	narrator->text.len = 0;
	causes_link(narrator->causes, property_list_toned(row, tone), cause);
}

static void note(struct narrator *narrator, enum tone tone, const char *text)
{
	say(narrator, "%s", text);
	end_row(narrator, 0, "Note", tone, NULL);
}

static void tell_span(struct narrator *narrator)
{
	const struct why *why = narrator->why;
	const struct span *span = &why->span;

	say_task(narrator, why->task, &span->begin);
	say(narrator, ": %s %s took %s",
	    span_kind_has_several_contexts(why->span_kind) ? exec_context_names[span->exec_context]
							   : why->span_kind->name,
	    why->span_name, length(narrator, span_duration(span)).text);
	end_row(narrator, 0, "", TONE_HEADING, &span->begin);
	for (enum status status = STATUS_RUNNING; status <= STATUS_COUNT; status++) {
		if (!why->span_times[status % STATUS_COUNT])
			continue;
		say(narrator, "%10s", length(narrator, why->span_times[status % STATUS_COUNT]).text);
		end_row(narrator, 1, status_names[status % STATUS_COUNT], TONE_PLAIN, NULL);
	}
	say(narrator, why_has_wait(why) ? "The task's longest wait in that time:"
					: "The task was not seen to wait in that time.");
	end_row(narrator, 0, "", TONE_QUIET, NULL);
}

static const char *lack_of_wait(const struct narrator *narrator)
{
	const struct why *why = narrator->why;

	if (!why->task)
		return " waits for nothing";
	if (!narrator->event_map->sources[why->source->number].has_kind[STATE_SWITCH])
		return " has no known waits: record sched:sched_switch";
	if (why->is_in_gap)
		return ": what it did then is not known, as events are missing";
	if (why->status == STATUS_RUNNING)
		return " was running, and no wait before that is known";
	if (why->status == STATUS_DEAD)
		return " had exited";
	return ": its state is not known; it was not seen yet, or events are missing";
}

static void tell_no_wait(struct narrator *narrator)
{
	say_task(narrator, narrator->why->task, &narrator->why->asked);
	say(narrator, "%s", lack_of_wait(narrator));
	end_row(narrator, 0, "", TONE_HEADING, NULL);
}

static void tell_headline(struct narrator *narrator)
{
	const struct why *why = narrator->why;
	const struct moment *first = why->runnable.is_known ? &why->runnable : &why->left;

	say_task(narrator, why->task, &first->position);
	if (why->priority != NO_PRIORITY)
		say(narrator, ", prio %d,", why->priority);
	if (why->lost_track.is_known)
		say(narrator, " %s for a time that is not known", why->runnable.is_known ? "waited" : "slept");
	else if (why->runnable.is_known)
		say(narrator, " %s %s for %s", why->ran.is_known ? "waited" : "had waited",
		    length(narrator, why->wait).text, why->cpu == CPU_UNKNOWN ? "a CPU" : "CPU ");
	else if (why->ran.is_known)
		say(narrator, " was off the CPU for %s%s", why->left_earlier ? "at least " : "",
		    between(narrator, &why->left, &why->ran).text);
	else
		say(narrator, " was not seen to wake");
	if (why->runnable.is_known && !why->lost_track.is_known && why->cpu != CPU_UNKNOWN)
		say(narrator, "%u", why->cpu);
	if (!why->ran.is_known && !why->lost_track.is_known)
		say(narrator, " by the end");
	end_row(narrator, 0, "", TONE_HEADING, &first->position);
}

static void tell_leaving(struct narrator *narrator)
{
	const struct why *why = narrator->why;

	say_time(narrator, &why->left.position);
	if (why->left_earlier)
		say(narrator, " or earlier");
	if (why->woken.is_known)
		say(narrator, "  for %s%s", why->left_earlier ? "at least " : "",
		    between(narrator, &why->left, &why->woken).text);
	if (why->left_as == STATUS_UNINTERRUPTIBLE)
		say(narrator, "%s uninterruptibly", why->woken.is_known ? "," : " ");
	const char *before = why->woken.is_known || why->left_as == STATUS_UNINTERRUPTIBLE ? ", in " : "  in ";

	say_place(narrator, before, &why->left_in);
	say_place(narrator, why->left_in.label || why->left_in.is_in_user ? ", in " : before, &why->left_calling);
	end_row(narrator, 1, why->left_as == STATUS_RUNNABLE ? "preempted" : "slept", TONE_PLAIN, &why->left.position);
}

static void tell_waking(struct narrator *narrator)
{
	const struct why *why = narrator->why;
	const struct waker *waker = &why->waker;

	say_time(narrator, &why->woken.position);
	if (!waker->at.is_known) {
		say(narrator, "  by whom is not known");
		end_row(narrator, 1, "woken", TONE_PLAIN, &why->woken.position);
		return;
	}
	say(narrator, "  by ");
	if (waker->kind == WAKER_TASK)
		say_task(narrator, waker->task, &waker->at.position);
	else if (waker->kind != WAKER_INTERRUPT)
		say(narrator, "a %s, outside any recorded handler",
		    waker->kind == WAKER_UNNAMED_HARDIRQ ? "hardirq" : "softirq");
	say_place(narrator, waker->kind == WAKER_TASK ? " in " : "", &waker->place);
	if (waker->cpu != CPU_UNKNOWN)
		say(narrator, ", on CPU %u", waker->cpu);
	end_row(narrator, 1, "woken", TONE_PLAIN, &waker->at.position);
}

static void tell_course(struct narrator *narrator)
{
	const struct why *why = narrator->why;

	if (why->left.is_known)
		tell_leaving(narrator);
	if (why->woken.is_known)
		tell_waking(narrator);
	if (why->ran.is_known) {
		say_time(narrator, &why->ran.position);
		end_row(narrator, 1, "ran", TONE_PLAIN, &why->ran.position);
	}
	if (why->lost_track.is_known) {
		say_time(narrator, &why->lost_track.position);
		say(narrator, "  events are missing");
		end_row(narrator, 1, "lost", TONE_TROUBLE, &why->lost_track.position);
	}
}

static void say_share(struct narrator *narrator, int64_t time)
{
	say(narrator, "%10s %5.1f%%  ", length(narrator, time).text, 100 * (double)time / (double)narrator->why->wait);
}

/* @part is the holder's longest. */
static void tell_holder(struct narrator *narrator, const struct wait_part *part)
{
	const struct holder *holder = &part->holder;
	bool is_task = holder->task != TASK_UNKNOWN;

	say_share(narrator, part->holder_time);
	if (is_task)
		say_task(narrator, holder->task, &part->longest);
	else if (!holder->place.label)
		say(narrator, "not known");
	if (holder->priority != NO_PRIORITY)
		say(narrator, ", prio %d", holder->priority);
	if (part->time < part->holder_time && (holder->place.label || holder->place.is_in_user))
		say(narrator, ", %d%%", (int)(100 * (double)part->time / (double)part->holder_time));
	else if (is_task && (holder->place.label || holder->place.is_in_user))
		say(narrator, ",");
	say_place(narrator, is_task ? " in " : "", &holder->place);
	if (holder->cpu != narrator->why->cpu && holder->cpu != CPU_UNKNOWN)
		say(narrator, ", on CPU %u", holder->cpu);
	end_row(narrator, 1, "", TONE_PLAIN, &part->longest);
}

static void tell_holders(struct narrator *narrator, size_t most)
{
	const struct why *why = narrator->why;
	size_t holders = 0;
	int64_t rest = 0;

	say(narrator, "Who held the CPU");
	end_row(narrator, 0, "", TONE_HEADING, NULL);
	vec_each(part, why->parts) {
		if (part > why->parts.at && !holder_compare(&part[-1].holder, &part->holder))
			continue;
		if (holders++ < most)
			tell_holder(narrator, part);
		else
			rest += part->holder_time;
	}
	if (holders <= most)
		return;
	say_share(narrator, rest);
	say(narrator, "%zu other%s", holders - most, plural(holders - most));
	end_row(narrator, 1, "", TONE_QUIET, NULL);
}

static void tell_notes(struct narrator *narrator)
{
	const struct why *why = narrator->why;
	const struct coverage *coverage = &narrator->event_map->sources[why->source->number];

	if (why->has_moved_unseen)
		note(narrator, TONE_QUIET,
		     "It changed CPUs as it waited. To see who held them, record sched:sched_migrate_task.");
	if (why->waker.may_be_relayed && !event_map_has_wakings(narrator->event_map, why->source))
		note(narrator, TONE_QUIET, "Another CPU may have asked for this wakeup: record sched:sched_waking.");
	if (!coverage->has_wakeups && !why->runnable.is_known)
		note(narrator, TONE_QUIET, "To tell its sleep from its wait, record sched:sched_wakeup.");
	if (why->parts.count && !coverage->has_context[EXEC_HARDIRQ] && !coverage->has_context[EXEC_SOFTIRQ])
		note(narrator, TONE_QUIET, "Interrupts count as the tasks that they interrupted: record irq.");
}

void why_describe(const struct why *why, size_t most_holders, struct causes *causes, struct property_list *properties)
{
	struct event_map *event_map = why->history->event_map;
	struct narrator narrator = { .why = why,
				     .event_map = event_map,
				     .causes = causes,
				     .properties = properties,
				     .is_in_ticks = trace_is_in_ticks(event_map->trace) };

	if (recording_has_several(why->source->recording))
		property_list_toned(property_list_add(properties, 0, "", "%s", why->source->name), TONE_QUIET);
	if (why->has_span)
		tell_span(&narrator);
	else if (!why_has_wait(why))
		tell_no_wait(&narrator);
	if (why_has_wait(why) && why->status == STATUS_RUNNING) {
		say_task(&narrator, why->task, &why->asked);
		say(&narrator, " was running. Its last %s before that:", why->skips_preemptions ? "wakeup" : "wait");
		end_row(&narrator, 0, "", TONE_QUIET, NULL);
	}
	if (why_has_wait(why)) {
		tell_headline(&narrator);
		tell_course(&narrator);
		if (why->parts.count)
			tell_holders(&narrator, most_holders);
		tell_notes(&narrator);
	}
	text_free(&narrator.text);
}
