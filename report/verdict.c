/* A path in one or two sentences, headed by what took the time. */
#include "model/times.h"
#include "report/path_words.h"

enum { MOST_TASKS_NAMED = 3 };

#define say(wording, ...) text_printf((wording)->out, __VA_ARGS__)

/* These follow "held up by". */
static const char *const culprits[CAUSE_COUNT] = {
	[CAUSE_RUNNING] = "another task's work",
	[CAUSE_INTERRUPTS] = "interrupts",
	[CAUSE_CPU_BUSY] = "a busy CPU",
	[CAUSE_NOT_PREEMPTED] = "a task that was not preempted",
	[CAUSE_PRIORITY_INVERSION] = "priority inversion",
	[CAUSE_RT_THROTTLING] = "RT throttling",
	[CAUSE_DEADLINE_THROTTLING] = "deadline throttling",
	[CAUSE_CFS_THROTTLING] = "CFS throttling",
	[CAUSE_TIMER] = "another task's timer",
	[CAUSE_LATE_TIMER] = "a late timer",
	[CAUSE_WAKEUP] = "a slow wakeup",
	[CAUSE_IO] = "I/O",
	[CAUSE_NETWORK] = "the network",
	[CAUSE_LOCK] = "a kernel lock",
	[CAUSE_SLEEP] = "a sleep",
	[CAUSE_UNKNOWN] = "something that was not recorded",
};

/* A task's name and priority may change, so they are those that it had in the time that heads the verdict. */
static void say_own_task(const struct wording *wording, const struct path_share *leaf)
{
	const struct path *path = wording->path;
	const struct path_piece *piece = &leaf->longest;
	int16_t priority = piece->priority;

	for (uint32_t via = piece->via; via != NO_SLEEPER; via = path->sleepers.at[via].via)
		priority = path->sleepers.at[via].priority;
	say_task_and_priority(wording, path->task, piece->end - 1, priority);
}

/* Returns how many sleepers are above the piece, and puts the outermost of them in @chain, from the top down. */
static size_t find_chain(const struct path *path, const struct path_piece *piece,
			 const struct sleeper *chain[MOST_TASKS_NAMED])
{
	size_t count = 0;

	for (uint32_t via = piece->via; via != NO_SLEEPER; via = path->sleepers.at[via].via)
		count++;
	size_t depth = count;

	for (uint32_t via = piece->via; via != NO_SLEEPER; via = path->sleepers.at[via].via)
		if (--depth < MOST_TASKS_NAMED)
			chain[depth] = &path->sleepers.at[via];
	return count;
}

static void say_link(const struct wording *wording, const struct sleeper *sleeper, int32_t next, int64_t time)
{
	bool is_waker = sleeper->cause != CAUSE_LOCK && sleeper->count == 1 && sleeper->waker == next;

	say_sleep(wording, sleeper);
	if (is_waker)
		say(wording, " until ");
	else
		say(wording, sleeper->cause == CAUSE_LOCK ? ", held by " : ", waiting for ");
	say_task(wording, next, time);
	say(wording, is_waker ? " woke it, " : ", ");
}

/* Writes how the task came to wait for the piece, as in "it slept in futex until low-166 woke it, and ". */
static void say_chain(const struct wording *wording, const struct path_piece *piece)
{
	const struct sleeper *chain[MOST_TASKS_NAMED];
	size_t count = find_chain(wording->path, piece, chain);
	size_t links = count <= MOST_TASKS_NAMED ? count : 1;

	for (size_t i = 0; i < links; i++) {
		if (i)
			say_task(wording, chain[i]->task, piece->end - 1);
		say(wording, i ? " " : "it ");
		say_link(wording, chain[i], i + 1 < count ? chain[i + 1]->task : piece->task, piece->end - 1);
	}
	if (links < count)
		say(wording, "which waited for %zu more tasks in turn, ", count - links);
	if (count)
		say(wording, "and ");
}

static const char *certainty_of(const struct delay *delay)
{
	bool is_probable = delay->leaf->is_probable && delay->cause == delay->leaf->longest.cause;

	if (delay->cause_time >= delay->time - delay->time / 4)
		return is_probable ? ", probably by" : " by";
	if (delay->cause_time > delay->time / 2)
		return is_probable ? ", probably mostly by" : ", mostly by";
	return is_probable ? ", probably most of all by" : ", most of all by";
}

/* Where nothing is known of most of the time, the task cannot be said to have been held up. */
static void say_delay(const struct wording *wording, const struct delay *delay)
{
	const struct path_piece *piece = &delay->leaf->longest;
	bool is_own = piece->via == NO_SLEEPER;

	if (is_own && piece->cause == CAUSE_UNKNOWN) {
		say(wording, " cannot be followed for ");
		say_duration(wording, delay->cause_time);
		say(wording, ":\nevents are missing there, or it had not been seen yet, or had exited.");
		return;
	}
	if (is_own && piece->cause == CAUSE_SLEEP) {
		say(wording, " slept for ");
		say_duration(wording, delay->leaf->time);
		say_activity(wording, " in ", piece->name);
		say(wording, ":\nwhat it waited for was not recorded.");
		return;
	}
	say(wording, " was held up for ");
	say_duration(wording, delay->time);
	say(wording, "%s %s:\n", certainty_of(delay), culprits[delay->cause]);
	say_chain(wording, piece);
	say_share(wording, delay->leaf, true);
	say(wording, ".");
}

/* Writes how the task spent the time that was its own to spend. */
static void say_own_time(const struct wording *wording)
{
	int64_t running = 0, sleeping = 0;

	vec_each(leaf, wording->path->leaves)
		if (!piece_is_delay(&leaf->longest))
			*(leaf->longest.cause == CAUSE_RUNNING ? &running : &sleeping) += leaf->time;
	say(wording, running > sleeping ? " ran for " : " slept on its own timer for ");
	say_duration(wording, MAX(running, sleeping));
	say(wording, " of ");
	say_duration(wording, time_difference(wording->path->end, wording->path->begin));
}

void say_verdict(const struct wording *wording)
{
	const struct path *path = wording->path;
	struct delay delay = path_delay(path);

	if (!path->leaves.count) {
		say_task(wording, path->task, path->end);
		say(wording, " was not held up:\nno time passed.");
		return;
	}
	bool is_mostly_own = delay.time < time_difference(path->end, path->begin) - delay.time;

	say_own_task(wording, delay.leaf && !is_mostly_own ? delay.leaf : path->leaves.at);
	if (is_mostly_own) {
		say_own_time(wording);
		say(wording, delay.leaf ? ". It" : ".\nNothing held it up.");
	}
	if (delay.leaf)
		say_delay(wording, &delay);
}
