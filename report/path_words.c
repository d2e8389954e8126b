#include "report/path_words.h"

#include "loader/kernel/scheduler.h"
#include "model/schedule/wakers.h"
#include "model/times.h"

const char *cause_title(enum cause cause)
{
	static const char *const titles[CAUSE_COUNT] = {
		[CAUSE_RUNNING] = "running",
		[CAUSE_INTERRUPTS] = "interrupts",
		[CAUSE_CPU_BUSY] = "CPU busy",
		[CAUSE_NOT_PREEMPTED] = "not preempted",
		[CAUSE_PRIORITY_INVERSION] = "priority inversion",
		[CAUSE_RT_THROTTLING] = "RT throttling",
		[CAUSE_DEADLINE_THROTTLING] = "deadline throttling",
		[CAUSE_CFS_THROTTLING] = "CFS throttling",
		[CAUSE_TIMER] = "timer",
		[CAUSE_LATE_TIMER] = "late timer",
		[CAUSE_WAKEUP] = "wakeup",
		[CAUSE_IO] = "I/O",
		[CAUSE_NETWORK] = "network",
		[CAUSE_LOCK] = "lock",
		[CAUSE_SLEEP] = "sleep",
		[CAUSE_UNKNOWN] = "unknown",
		[CAUSE_IDLE_CPU] = "idle CPU",
	};

	return titles[cause];
}

void say_duration(const struct wording *wording, int64_t duration)
{
	text_string(wording->out,
		    duration_text(duration, trace_is_in_ticks(schedule_subject(wording->schedule)->trace)).text);
}

void say_task(const struct wording *wording, int32_t task, int64_t time)
{
	const struct schedule_subject *subject = schedule_subject(wording->schedule);
	struct position position = position_of_absent_event(time);

	names_label(subject->trace->names, subject->source, task, &position, wording->out);
}

void say_task_and_priority(const struct wording *wording, int32_t task, int64_t time, int16_t priority)
{
	say_task(wording, task, time);
	if (!priority_text(priority).text[0])
		return;
	int16_t own = unboosted_priority(wording->schedule, task, time, priority);

	text_printf(wording->out, " (%s", priority_text(priority).text);
	if (own != priority)
		text_printf(wording->out, ", boosted from %s", priority_text(own).text);
	text_char(wording->out, ')');
}

void say_activity(const struct wording *wording, const char *before, struct activity activity)
{
	bool needs_kind = activity.exec_context != EXEC_SYSCALL && activity.exec_context != NO_CONTEXT;

	if (activity.label)
		text_printf(wording->out, "%s%s%s%s", before,
			    needs_kind ? exec_context_names[activity.exec_context] : "", needs_kind ? " " : "",
			    labels_text(schedule_subject(wording->schedule)->labels, activity.label));
}

/* Its priority is worth the room if it did the work, or was boosted. */
static void say_subject(const struct wording *wording, const struct path_piece *piece)
{
	int64_t time = piece->end - 1;

	if (piece->task == wording->path->task)
		text_string(wording->out, "it");
	else if ((piece->cause == CAUSE_RUNNING && piece->priority != USUAL_PRIORITY) ||
		 unboosted_priority(wording->schedule, piece->task, time, piece->priority) != piece->priority)
		say_task_and_priority(wording, piece->task, time, piece->priority);
	else
		say_task(wording, piece->task, time);
}

static void say_cpu(const struct wording *wording, const struct path_share *share)
{
	if (share->has_several_cpus || share->longest.cpu == CPU_UNKNOWN)
		text_string(wording->out, "a CPU");
	else
		text_printf(wording->out, "CPU %u", share->longest.cpu);
}

/*
 * In a clause, %T is the task on the path, %C the culprit, %P the CPU and %N the name. %I is "in" and the name, %L the
 * length, and %F "for" and the length; these three may be left out.
 */
static const char *clause_of(const struct path_piece *piece)
{
	static const char *const clauses[CAUSE_COUNT] = {
		[CAUSE_RUNNING] = "%T ran%I%F",
		[CAUSE_INTERRUPTS] = "%N kept %T off %P%F",
		[CAUSE_CPU_BUSY] = "%C%I kept %T off %P%F",
		[CAUSE_NOT_PREEMPTED] = "%C%I kept %T off %P%F, despite its lower priority",
		[CAUSE_PRIORITY_INVERSION] = "%C%I kept %T off %P%F",
		[CAUSE_RT_THROTTLING] = "real-time tasks had used up their share of %P, and %T was held back%F",
		[CAUSE_DEADLINE_THROTTLING] = "%T had used up its runtime, and was held back%F",
		[CAUSE_CFS_THROTTLING] = "%T had used up its cgroup's quota, and was held back%F",
		[CAUSE_TIMER] = "%T slept on a timer%F",
		[CAUSE_LATE_TIMER] = "%T slept on%F after its timer was due",
		[CAUSE_WAKEUP] = "%T was on its way to %P%F",
		[CAUSE_IO] = "%T waited%L for %N",
		[CAUSE_NETWORK] = "%T waited%L for a packet",
		[CAUSE_LOCK] = "%T waited%L for lock %N, whose holder is not known",
		[CAUSE_SLEEP] = "%T slept%I%F, for a reason that was not recorded",
		[CAUSE_UNKNOWN] = "the events do not tell what %T did%F",
	};

	if (piece->cause == CAUSE_LATE_TIMER && piece->culprit)
		return "%T slept on%F after its timer was due, while %C had %P";
	if (piece->cause == CAUSE_IO && !piece->name.label)
		return "%T waited%L for its device's interrupt";
	if (piece->cause == CAUSE_IO && piece->name.exec_context == NO_CONTEXT)
		return "%T waited%L for block device %N";
	if (piece->cause == CAUSE_INTERRUPTS && !piece->name.label)
		return "an interrupt kept %T off %P%F";
	return clauses[piece->cause];
}

static void say_part(const struct wording *wording, const struct path_share *share, char letter, bool has_length)
{
	const struct path_piece *piece = &share->longest;

	if (letter == 'T') {
		say_subject(wording, piece);
	} else if (letter == 'C') {
		say_task_and_priority(wording, piece->culprit, piece->end - 1, piece->culprit_priority);
	} else if (letter == 'P') {
		say_cpu(wording, share);
	} else if (letter == 'N' || letter == 'I') {
		say_activity(wording, letter == 'I' ? " in " : "", piece->name);
	} else if (has_length) {
		text_string(wording->out, letter == 'F' ? " for " : " ");
		say_duration(wording, share->time);
	}
}

void say_share(const struct wording *wording, const struct path_share *share, bool has_length)
{
	for (const char *at = clause_of(&share->longest); *at; at++) {
		if (*at == '%')
			say_part(wording, share, *++at, has_length);
		else
			text_char(wording->out, *at);
	}
}

void say_times(const struct wording *wording, const char *before, uint64_t count)
{
	if (count == 2)
		text_printf(wording->out, "%stwice", before);
	else if (count > 2)
		text_printf(wording->out, "%s%s times", before, grouped(count).text);
}

void say_sleep(const struct wording *wording, const struct sleeper *sleeper)
{
	if (sleeper->cause == CAUSE_LOCK)
		say_activity(wording, "waited for lock ", sleeper->name);
	else
		text_string(wording->out, "slept");
	say_activity(wording, " in ", sleeper->inside);
	say_times(wording, " ", sleeper->count);
}
