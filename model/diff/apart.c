/* What cannot be compared, because the two runs did not record the same events, or the same names. */
#include "model/diff/diff.h"

/* A run must have this much more of its code without names than the other, for that to hide anything. */
#define LEAST_NAMELESS 0.02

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
	return kind && kind->is_sleep &&
	       (has_context_in_one(diff, EXEC_SYSCALL) || has_context_in_one(diff, EXEC_WORK));
}

/* A recording does not tell which events were enabled, so one that never occurs may not have been. */
static bool would_be_seen(const struct diff *diff, const struct diff_item *item, enum side side)
{
	const struct run *run = &diff->runs[side];
	const struct span_kind *kind = topic_span_kind(item->topic);
	const struct diff_item *all =
		item_is_by_task(item) ? diff_find(diff, item->topic, item->name_key, "", "") : item;
	const char *event = all->sides[other_side(side)]->event;

	if (item->topic == TOPIC_PROFILE)
		return diff_profile(diff, side, item->within);
	if (item_is_in(all, side))
		return true;
	if (kind && (kind->is_sleep || (kind->has_result && run_coverage(run)->has_all_syscalls)))
		return true;
	return !event || run_has_recorded(run, event);
}

/* Is its name an address in no known program or library? */
static bool is_bare_address(const char *name)
{
	return strncmp(name, "0x", 2) == 0 && name[2] != '*';
}

/* Is its name an address, or a number that the recording has no word for? Another run may call it otherwise. */
static bool item_is_known_by_number(const struct diff_item *item)
{
	const char *name = item->topic == TOPIC_CAUSE ? item->within_key : item->name_key;
	const char *space = strrchr(name, ' '), *last_word = space ? space + 1 : name;

	return is_bare_address(name) || strstr(name, "+0x") ||
	       (last_word[0] && strspn(last_word, "0123456789") == strlen(last_word));
}

/* These are the counts of one topic's items, or of one profile's. */
struct naming_sums {
	double all[SIDE_COUNT], nameless[SIDE_COUNT], bare[SIDE_COUNT];
};

struct namings {
	struct idmap numbers;
	VEC(struct naming_sums) sums;
};

static struct naming_sums *sums_for(struct namings *namings, const struct diff_item *item)
{
	const char *within = item->topic == TOPIC_CAUSE ? "" : item->within_key;
	uint32_t number = idmap_add(&namings->numbers, hash_mixed(slice_hash(slice_of(within)), item->topic));

	if (number == namings->sums.count)
		vec_push(namings->sums, (struct naming_sums){ 0 });
	return &namings->sums.at[number];
}

/* Could the run that lacks the item have it under an address, or in a task whose name it does not know? */
static bool may_lack_name(const struct diff *diff, const struct diff_item *item, const struct naming_sums *sums)
{
	enum side with = item_is_in(item, AFTER) ? AFTER : BEFORE, without = other_side(with);

	if (item_is_in_both(item) || diff->runs[BEFORE].source == diff->runs[AFTER].source)
		return false;
	if (item_is_known_by_number(item) || strcmp(item->task_key, NAMELESS_TASK) == 0)
		return true;
	if (item->task[0] && !run_task_group(&diff->runs[without], item->task_key) &&
	    run_task_group(&diff->runs[without], NAMELESS_TASK) && !run_task_group(&diff->runs[with], NAMELESS_TASK))
		return true;
	if (!sums->nameless[without] || !sums->all[with])
		return false;
	double more_nameless = sums->nameless[without] / sums->all[without] - sums->nameless[with] / sums->all[with];
	double more_bare = sums->bare[without] / sums->all[without] - sums->bare[with] / sums->all[with];

	/* A run that does not even know its libraries lacks their names, however few the other run has. */
	return more_nameless > (double)item->sides[with]->count / sums->all[with] / 2 &&
	       fmax(more_nameless, more_bare) > LEAST_NAMELESS;
}

void diff_set_apart(struct diff *diff)
{
	struct namings namings = { 0 };

	diff->is_topic_apart = NEW_ARRAY(bool, topic_count());
	for (unsigned topic = 0; topic < topic_count(); topic++)
		diff->is_topic_apart[topic] = is_topic_apart(diff, topic);
	vec_each(item, diff->items) {
		struct naming_sums *sums = sums_for(&namings, item);

		item->is_apart = diff->is_topic_apart[item->topic] || !diff->runs[BEFORE].can_tell[item->topic];
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			item->is_apart |= !item_is_in(item, side) && !would_be_seen(diff, item, side);
			sums->all[side] += (double)item->sides[side]->count;
			sums->nameless[side] += item_is_known_by_number(item) ? (double)item->sides[side]->count : 0;
			sums->bare[side] += is_bare_address(item->name_key) ? (double)item->sides[side]->count : 0;
		}
	}
	vec_each(item, diff->items) {
		item->lacks_name = !item->is_apart && may_lack_name(diff, item, sums_for(&namings, item));
		item->is_apart |= item->lacks_name;
		diff->compared += !item->is_apart && !item->is_repeat;
	}
	idmap_free(&namings.numbers);
	vec_free(namings.sums);
}
