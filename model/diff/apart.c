/* What cannot be compared, because the two runs did not record the same events. */
#include "model/diff/diff.h"

static bool has_context_in_one(const struct diff *diff, enum exec_context context)
{
	return run_coverage(&diff->runs[BEFORE])->has_context[context] !=
	       run_coverage(&diff->runs[AFTER])->has_context[context];
}

static bool has_event_in_one(const struct diff *diff, const char *event)
{
	return run_has_recorded(&diff->runs[BEFORE], event) != run_has_recorded(&diff->runs[AFTER], event);
}

/* With other events, the same delay is put down to another cause. */
static bool finds_other_causes(const struct diff *diff)
{
	return has_context_in_one(diff, EXEC_HARDIRQ) || has_context_in_one(diff, EXEC_TIMER) ||
	       has_event_in_one(diff, "hrtimer_start") || has_event_in_one(diff, "contention_begin");
}

static bool is_topic_apart(const struct diff *diff, unsigned topic)
{
	const struct span_kind *kind = topic_span_kind(topic);
	bool has_wakeups_in_one =
		run_coverage(&diff->runs[BEFORE])->has_wakeups != run_coverage(&diff->runs[AFTER])->has_wakeups;

	if (diff->runs[BEFORE].can_tell[topic] != diff->runs[AFTER].can_tell[topic])
		return true;
	if (!diff->runs[BEFORE].can_tell[topic])
		return false;
	if (topic == TOPIC_CAUSE)
		return has_wakeups_in_one || finds_other_causes(diff);
	if (topic == TOPIC_WAIT || (kind && kind->is_runqueue))
		return has_wakeups_in_one;
	/* A sleep is named after its system call or work item, if those were recorded. */
	return kind && kind->is_sleep && (has_context_in_one(diff, EXEC_SYSCALL) || has_context_in_one(diff, EXEC_WORK));
}

/* A recording does not tell which events were enabled, so one that never occurs may not have been. */
static bool would_be_seen(const struct diff *diff, const struct diff_item *item, enum side side)
{
	const struct run *run = &diff->runs[side];
	const struct span_kind *kind = topic_span_kind(item->topic);
	const struct diff_item *all = item_is_by_task(item) ? diff_find(diff, item->topic, item->name_key, "", "") : item;
	const char *event = all->sides[other_side(side)]->event;

	if (item_is_known_by_address(item) && diff->runs[BEFORE].source != diff->runs[AFTER].source)
		return false;
	if (item->topic == TOPIC_PROFILE)
		return diff_profile(diff, side, item->within);
	if (item_is_in(all, side))
		return true;
	if (kind && (kind->is_sleep || (kind->has_result && run_coverage(run)->has_all_syscalls)))
		return true;
	return !event || run_has_recorded(run, event);
}

void diff_set_apart(struct diff *diff)
{
	diff->is_topic_apart = NEW_ARRAY(bool, topic_count());
	for (unsigned topic = 0; topic < topic_count(); topic++)
		diff->is_topic_apart[topic] = is_topic_apart(diff, topic);
	vec_each(item, diff->items) {
		item->is_apart = diff->is_topic_apart[item->topic] || !diff->runs[BEFORE].can_tell[item->topic];
		for (enum side side = 0; side < SIDE_COUNT; side++)
			item->is_apart |= !item_is_in(item, side) && !would_be_seen(diff, item, side);
		diff->compared += !item->is_apart && !item->is_repeat;
	}
}
