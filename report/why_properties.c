/* Puts the explanation of a wait into words. */
#include "report/why.h"

#include "model/spans/latencies.h"
#include "report/caveats.h"

struct describer {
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

static void say_task(struct describer *describer, int32_t task, const struct position *position)
{
	names_label(describer->event_map->trace->names, describer->why->source, task, position, &describer->text);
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
	event_links_add(describer->links, property_list_toned(row, tone), event);
}

static void note(struct describer *describer, enum tone tone, const char *text)
{
	say(describer, "%s", text);
	end_row(describer, 0, "Note", tone, NULL);
}

static void tell_span(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct span *span = &why->span;

	say_task(describer, why->task, &span->begin);
	say(describer, ": %s %s took %s",
	    span_kind_has_several_contexts(why->span_kind) ? exec_context_names[span->exec_context]
							   : why->span_kind->name,
	    why->span_name, length(describer, span_duration(span)).text);
	end_row(describer, 0, "", TONE_HEADING, &span->begin);
	for (enum status status = STATUS_RUNNING; status <= STATUS_COUNT; status++) {
		if (!why->span_times[status % STATUS_COUNT])
			continue;
		say(describer, "%10s", length(describer, why->span_times[status % STATUS_COUNT]).text);
		end_row(describer, 1, status_names[status % STATUS_COUNT], TONE_PLAIN, NULL);
	}
	say(describer, why_has_wait(why) ? "The task's longest wait in that time:"
					 : "The task was not seen to wait in that time.");
	end_row(describer, 0, "", TONE_QUIET, NULL);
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
	say_task(describer, describer->why->task, &describer->why->asked);
	say(describer, "%s", lack_of_wait(describer));
	end_row(describer, 0, "", TONE_HEADING, NULL);
}

static void tell_headline(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct moment *first = why->runnable.is_known ? &why->runnable : &why->left;

	say_task(describer, why->task, &first->position);
	if (why->priority != NO_PRIORITY)
		say(describer, ", prio %d,", why->priority);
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

static void tell_waking(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct waker *waker = &why->waker;

	say_time(describer, &why->woken.position);
	if (!waker->at.is_known) {
		say(describer, "  by whom is not known");
		end_row(describer, 1, "woken", TONE_PLAIN, &why->woken.position);
		return;
	}
	say(describer, "  by ");
	if (waker->kind == WAKER_TASK)
		say_task(describer, waker->task, &waker->at.position);
	else if (waker->kind != WAKER_INTERRUPT)
		say(describer, "a %s, outside any recorded handler",
		    waker->kind == WAKER_UNNAMED_HARDIRQ ? "hardirq" : "softirq");
	say_place(describer, waker->kind == WAKER_TASK ? " in " : "", &waker->place);
	if (waker->cpu != CPU_UNKNOWN)
		say(describer, ", on CPU %u", waker->cpu);
	end_row(describer, 1, "woken", TONE_PLAIN, &waker->at.position);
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

static void say_share(struct describer *describer, int64_t time)
{
	say(describer, "%10s %5.1f%%  ", length(describer, time).text,
	    100 * (double)time / (double)describer->why->wait);
}

/* @part is the longest of its holder's parts. */
static void tell_holder(struct describer *describer, const struct wait_part *part)
{
	const struct holder *holder = &part->holder;
	bool is_task = holder->task != TASK_UNKNOWN;

	say_share(describer, part->holder_time);
	if (is_task)
		say_task(describer, holder->task, &part->longest);
	else if (!holder->place.label)
		say(describer, "not known");
	if (holder->priority != NO_PRIORITY)
		say(describer, ", prio %d", holder->priority);
	if (part->time < part->holder_time && (holder->place.label || holder->place.is_in_user))
		say(describer, ", %d%%", (int)(100 * (double)part->time / (double)part->holder_time));
	else if (is_task && (holder->place.label || holder->place.is_in_user))
		say(describer, ",");
	say_place(describer, is_task ? " in " : "", &holder->place);
	if (holder->cpu != describer->why->cpu && holder->cpu != CPU_UNKNOWN)
		say(describer, ", on CPU %u", holder->cpu);
	end_row(describer, 1, "", TONE_PLAIN, &part->longest);
}

static void tell_holders(struct describer *describer, size_t most)
{
	const struct why *why = describer->why;
	size_t holders = 0;
	int64_t rest = 0;

	say(describer, "Who held the CPU");
	end_row(describer, 0, "", TONE_HEADING, NULL);
	vec_each(part, why->parts) {
		if (part > why->parts.at && !holder_compare(&part[-1].holder, &part->holder))
			continue;
		if (holders++ < most)
			tell_holder(describer, part);
		else
			rest += part->holder_time;
	}
	if (holders <= most)
		return;
	say_share(describer, rest);
	say(describer, "%zu other%s", holders - most, plural(holders - most));
	end_row(describer, 1, "", TONE_QUIET, NULL);
}

static void tell_notes(struct describer *describer)
{
	const struct why *why = describer->why;
	const struct coverage *coverage = &describer->event_map->sources[why->source->number];

	if (why->has_moved_unseen)
		note(describer, TONE_QUIET,
		     "It changed CPUs as it waited. To see who held them, record sched:sched_migrate_task.");
	if (why->waker.may_be_relayed && !event_map_has_wakings(describer->event_map, why->source))
		note(describer, TONE_QUIET, "Another CPU may have asked for this wakeup: record sched:sched_waking.");
	if (!coverage->has_wakeups && !why->runnable.is_known)
		note(describer, TONE_QUIET, "To tell its sleep from its wait, record sched:sched_wakeup.");
	if (why->parts.count && !coverage->has_context[EXEC_HARDIRQ] && !coverage->has_context[EXEC_SOFTIRQ])
		note(describer, TONE_QUIET, "Interrupts count as the tasks that they interrupted: record irq.");
}

void why_describe(const struct why *why, size_t most_holders, struct event_links *links,
		  struct property_list *properties)
{
	struct event_map *event_map = why->history->event_map;
	struct describer describer = { .why = why,
				       .event_map = event_map,
				       .links = links,
				       .properties = properties,
				       .is_in_ticks = trace_is_in_ticks(event_map->trace) };

	if (recording_has_several(why->source->recording))
		property_list_toned(property_list_add(properties, 0, "", "%s", why->source->name), TONE_QUIET);
	if (why->has_span)
		tell_span(&describer);
	else if (!why_has_wait(why))
		tell_no_wait(&describer);
	if (why_has_wait(why) && why->status == STATUS_RUNNING) {
		say_task(&describer, why->task, &why->asked);
		say(&describer, " was running. Its last %s before that:", why->skips_preemptions ? "wakeup" : "wait");
		end_row(&describer, 0, "", TONE_QUIET, NULL);
	}
	if (why_has_wait(why)) {
		tell_headline(&describer);
		tell_course(&describer);
		if (why->parts.count)
			tell_holders(&describer, most_holders);
		tell_notes(&describer);
	}
	text_free(&describer.text);
}
