/* The path through a sleep: from the waker back to a task, a lock's holders, a timer or a device. */
#include <inttypes.h>

#include "loader/kernel/scheduler.h"
#include "model/schedule/wakers.h"
#include "model/times.h"
#include "model/why/walk.h"

/* A relay of wakeups can be as long as the recording. Beyond this many, a sleep is left unexplained. */
enum { MOST_SLEEPERS = 48, MOST_LOCK_HOLDERS = 1024, MINOR_BITS = 20 };

#define LONGEST_WAY_TO_SOFTIRQ (MILLISECOND / 5)

/* A sleep, in so far as it is on the path. */
struct sleep {
	const struct stretch *stretch;
	enum cause cause; /* CAUSE_LOCK or CAUSE_SLEEP */
	struct activity name;
	struct position blocked; /* the event that tells most of what it sleeps on */
	int32_t waker;		 /* 0 unless a task is known to have woken it */
};

static void follow_waker(struct walk *walk, const struct sleep *sleep, const struct clue *waker, struct window window);

static uint32_t add_sleeper(struct walk *walk, const struct sleep *sleep, struct window window)
{
	const struct stretch *stretch = sleep->stretch;
	struct sleeper sleeper = { .via = window.via,
				   .task = stretch->task,
				   .cause = sleep->cause,
				   .name = sleep->name,
				   .left = stretch->since,
				   .inside = stretch->inside,
				   .priority = stretch->priority,
				   .waker = sleep->waker };

	return path_sums_add_sleep(&walk->sums, sleeper, length_of(window));
}

/* Nothing more is known than that the task slept. */
static void add_plain_sleep(struct walk *walk, const struct sleep *sleep, struct window window)
{
	struct path_piece piece = piece_of(sleep->stretch, sleep->cause);

	piece.name = sleep->name;
	piece.evidence = sleep->blocked;
	add_piece(walk, piece, window);
}

/* Does the task sleep further up the path already, so that following it would go round in a circle? */
static bool is_above(const struct walk *walk, int32_t task, uint32_t via)
{
	for (; via != NO_SLEEPER; via = walk->sums.path->sleepers.at[via].via)
		if (walk->sums.path->sleepers.at[via].task == task)
			return true;
	return false;
}

/* The sleeper waits for @task, which has a part in the @waker's event, all through the window. */
static void wait_for_task(struct walk *walk, const struct sleep *sleep, const struct clue *waker, struct window window)
{
	int32_t task = waker->actor.task;

	if (is_empty(window))
		return;
	if (task <= 0 || task == sleep->stretch->task || walk->depth == MOST_SLEEPERS ||
	    is_above(walk, task, window.via)) {
		add_plain_sleep(walk, sleep, window);
		return;
	}
	window.via = add_sleeper(walk, sleep, window);
	walk->depth++;
	follow_task(walk, task, window);
	walk->depth--;
}

/* Who kept the CPU from taking the timer's interrupt is a task only if it held the CPU for most of that time. */
static void add_late_timer(struct walk *walk, struct path_piece piece, struct window window)
{
	if (is_empty(window))
		return;
	struct turn turn = schedule_turn(walk->schedule, piece.cpu, piece.evidence.time - 1);

	piece.cause = CAUSE_LATE_TIMER;
	if (turn.task > 0 && turn.task != piece.task && turn.since.time <= window.from + length_of(window) / 2) {
		piece.culprit = turn.task;
		piece.culprit_priority = turn.priority;
	}
	add_piece(walk, piece, window);
}

static void add_timer(struct walk *walk, const struct sleep *sleep, const struct clue *waker, struct path_piece piece,
		      struct window window)
{
	struct timer_times times;

	piece.cause = CAUSE_TIMER;
	if (!find_timer_times(walk->schedule, waker, sleep->stretch->since.time, &times)) {
		add_piece(walk, piece, window);
		return;
	}
	piece.evidence = times.fired;
	add_piece(walk, piece, within(window, INT64_MIN, times.slack_end));
	/* A timer that fires within its slack is on time, up to the waking. */
	if (times.slack_end == times.fired.time)
		add_piece(walk, piece, within(window, times.slack_end, INT64_MAX));
	else
		add_late_timer(walk, piece, within(window, times.slack_end, INT64_MAX));
}

static struct activity name_device(struct walk *walk, const struct clue *request)
{
	uint64_t device = request->values[0];
	const struct known_label *known = labels_recall(walk->subject->labels, request->type, device);
	SCOPED(text) name = { 0 };

	if (!known) {
		text_printf(&name, "%" PRIu64 ",%" PRIu64, device >> MINOR_BITS, device & ((1 << MINOR_BITS) - 1));
		known = labels_remember(walk->subject->labels, request->type, device, text_slice(&name));
	}
	return (struct activity){ .label = known->label, .exec_context = NO_CONTEXT };
}

static enum interrupt_origin origin_of(const struct walk *walk, const struct sleep *sleep, const struct actor *actor)
{
	if (actor->timer)
		return ORIGIN_TIMER;
	if (actor->handler)
		return (actor->level == ACTOR_HARDIRQ ? origin_of_hardirq
						      : origin_of_softirq)(text_of(walk, actor->handler));
	/* A call that only sleeps is ended by its timer, or else by a signal, which no interrupt sends. */
	return syscall_only_sleeps(text_of(walk, sleep->stretch->inside.label)) ? ORIGIN_TIMER : ORIGIN_KERNEL;
}

static bool serves_device(const struct walk *walk, int32_t task, const struct clue *at)
{
	return thread_serves_device(schedule_task_name(walk->schedule, task, at->position.time).text);
}

/* The path ends here, at whatever raised the interrupt that woke the sleeper. */
static void wait_for_interrupt(struct walk *walk, const struct sleep *sleep, const struct clue *waker,
			       struct window window)
{
	static const enum cause causes[] = { [ORIGIN_DEVICE] = CAUSE_IO,
					     [ORIGIN_BLOCK] = CAUSE_IO,
					     [ORIGIN_NETWORK] = CAUSE_NETWORK,
					     [ORIGIN_TIMER] = CAUSE_TIMER,
					     [ORIGIN_KERNEL] = CAUSE_SLEEP };
	const struct actor *actor = &waker->actor;
	struct clue request;

	if (is_empty(window))
		return;
	if (sleep->cause == CAUSE_LOCK) {
		add_plain_sleep(walk, sleep, window);
		return;
	}
	struct path_piece piece = piece_of(sleep->stretch, causes[origin_of(walk, sleep, actor)]);

	piece.evidence = waker->position;
	piece.cpu = actor->cpu;
	piece.name = (struct activity){ .label = actor->handler,
					.exec_context = actor->level == ACTOR_HARDIRQ ? EXEC_HARDIRQ : EXEC_SOFTIRQ };
	if (actor->timer)
		piece.name = (struct activity){ .label = actor->timer, .exec_context = EXEC_TIMER };
	if (find_completed_request(walk->schedule, waker, &request)) {
		piece.cause = CAUSE_IO;
		piece.name = name_device(walk, &request);
		piece.evidence = request.position;
		add_piece(walk, piece, window);
	} else if (piece.cause == CAUSE_TIMER) {
		add_timer(walk, sleep, waker, piece, window);
	} else if (piece.name.label) {
		add_piece(walk, piece, window);
	} else if (actor->level == ACTOR_HARDIRQ && serves_device(walk, sleep->stretch->task, waker)) {
		piece.cause = CAUSE_IO;
		piece.name.label = actor->last_handler;
		add_piece(walk, piece, window);
	} else {
		add_plain_sleep(walk, sleep, window);
	}
}

/* Returns when a thread that does the work of interrupts was last woken before the @waker's event, but no earlier than
 * @from. */
static int64_t start_of_interrupt_thread(struct walk *walk, const struct clue *waker, int64_t from)
{
	int32_t thread = waker->actor.task;
	int64_t time = waker->position.time;

	while (time > from) {
		struct stretch stretch = schedule_stretch(walk->schedule, thread, time - 1);

		if (stretch.status != STATUS_RUNNING && stretch.status != STATUS_RUNNABLE)
			break;
		time = stretch.since.time;
	}
	return time;
}

/*
 * Where a thread runs the softirq, as always on a real-time kernel, the last of the sleep is spent waiting for that
 * thread. Any time before a timer was due is still the timer's.
 */
static void wait_for_interrupt_thread(struct walk *walk, const struct sleep *sleep, const struct clue *waker,
				      struct window window)
{
	int64_t start = start_of_interrupt_thread(walk, waker, window.from);
	struct timer_times times;

	if (find_timer_times(walk->schedule, waker, sleep->stretch->since.time, &times))
		start = MAX(start, times.slack_end);
	else if (origin_of(walk, sleep, &waker->actor) == ORIGIN_TIMER)
		start = MAX(start, waker->actor.interrupt_since);
	wait_for_interrupt(walk, sleep, waker, within(window, INT64_MIN, start));
	wait_for_task(walk, sleep, waker, within(window, start, INT64_MAX));
}

static bool is_network_softirq(const struct walk *walk, const struct actor *actor)
{
	return actor->level == ACTOR_SOFTIRQ && origin_of_softirq(text_of(walk, actor->handler)) == ORIGIN_NETWORK;
}

/* Did the task that the softirq is on top of get a request from the sleeper, just before that began to wait? */
static bool was_asked_by(const struct walk *walk, const struct actor *actor, const struct stretch *sleep)
{
	struct stretch before = schedule_stretch(walk->schedule, sleep->task, sleep->since.time - 1);
	struct clue waking;

	return before.status == STATUS_RUNNING &&
	       schedule_clue(walk->schedule, CLUE_WAKING, (uint64_t)actor->task, before.since.time, sleep->since.time,
			     &waking) &&
	       waking.actor.task == sleep->task && is_network_softirq(walk, &waking.actor);
}

/* A device's packet is received just after its interrupt. */
static bool follows_other_interrupt(const struct walk *walk, const struct actor *actor)
{
	struct interrupt interrupt;

	for (int64_t time = time_difference(actor->interrupt_since, LONGEST_WAY_TO_SOFTIRQ);
	     schedule_interrupt(walk->schedule, actor->cpu, time, actor->interrupt_since, &interrupt) &&
	     interrupt.began.time < actor->interrupt_since;
	     time = interrupt.end)
		if (interrupt.mostly_in.exec_context != EXEC_SOFTIRQ)
			return true;
	return false;
}

/*
 * Over the loopback device, a packet is received in a softirq at the end of the call that sent it. If system calls were
 * not recorded, the softirq's task may be a bystander, unless the sleeper had just sent it a packet in the same way.
 */
static bool is_loopback(const struct walk *walk, const struct sleep *sleep, const struct actor *actor)
{
	const struct coverage *coverage = walk->subject->coverage;

	if (!coverage->has_context[EXEC_HARDIRQ] || !is_network_softirq(walk, actor))
		return false;
	if (!coverage->has_context[EXEC_SYSCALL])
		return !follows_other_interrupt(walk, actor) && was_asked_by(walk, actor, sleep->stretch);
	return !actor->follows_hardirq && actor->inside.label && syscall_may_send(text_of(walk, actor->inside.label));
}

/* Before a task was born, or a work item queued, the sleeper waited for whoever did that. */
static void wait_for_task_and_its_origin(struct walk *walk, const struct sleep *sleep, const struct clue *waker,
					 struct window window)
{
	int32_t task = waker->actor.task;
	int64_t birth = schedule_birth(walk->schedule, task, waker->position.time);
	struct clue origin;
	bool has_origin = find_queueing(walk->schedule, waker, window.from, &origin);

	if (!has_origin && birth > window.from) {
		struct stretch first = schedule_stretch(walk->schedule, task, birth);
		int64_t woken = first.status == STATUS_UNKNOWN ? first.end : birth;

		has_origin = woken <= waker->position.time && find_waking(walk->schedule, task, woken, woken, &origin);
	}
	if (has_origin && walk->depth < MOST_SLEEPERS && position_before(&origin.position, &waker->position)) {
		walk->depth++;
		follow_waker(walk, sleep, &origin, within(window, INT64_MIN, origin.position.time));
		walk->depth--;
		window = within(window, origin.position.time, INT64_MAX);
	}
	wait_for_task(walk, sleep, waker, window);
}

/* On a real-time kernel an interrupt's thread completes the request, and until it is woken the time is the device's. */
static bool is_completion_in_thread(const struct walk *walk, const struct clue *waker)
{
	struct clue request;

	return find_completed_request(walk->schedule, waker, &request) && serves_device(walk, waker->actor.task, waker);
}

static void follow_waker(struct walk *walk, const struct sleep *sleep, const struct clue *waker, struct window window)
{
	const struct actor *actor = &waker->actor;
	bool is_softirq_of_task = actor->level == ACTOR_SOFTIRQ && actor->task > 0;

	if (is_empty(window))
		return;
	if (actor->level == ACTOR_TASK || (is_softirq_of_task && is_loopback(walk, sleep, actor))) {
		if (is_completion_in_thread(walk, waker))
			wait_for_interrupt_thread(walk, sleep, waker, window);
		else
			wait_for_task_and_its_origin(walk, sleep, waker, window);
	} else if (is_softirq_of_task &&
		   thread_runs_softirqs(schedule_task_name(walk->schedule, actor->task, waker->position.time).text)) {
		wait_for_interrupt_thread(walk, sleep, waker, window);
	} else {
		wait_for_interrupt(walk, sleep, waker, window);
	}
}

/*
 * The task that has released a lock had to wait for it itself, until @since; @from is what woke it then, if it slept.
 */
struct acquisition {
	int64_t since;
	bool has_slept;
	struct clue from;
};

/* Returns false if the releaser has held the lock since before @earliest, for all that is known. */
static bool find_acquisition(struct walk *walk, uint64_t lock, const struct clue *release, int64_t earliest,
			     struct acquisition *found)
{
	int32_t holder = release->actor.task;
	struct clue end, wait;

	for (int64_t time = release->position.time;; time = end.position.time - 1) {
		if (!schedule_clue(walk->schedule, CLUE_LOCK_WAIT_END, (uint64_t)holder, earliest, time, &end))
			return false;
		if (end.values[0] == lock)
			break;
	}
	*found = (struct acquisition){ .since = end.position.time };
	for (int64_t time = found->since; time > earliest;) {
		struct stretch stretch = schedule_stretch(walk->schedule, holder, time - 1);

		if (status_is_asleep(stretch.status))
			found->has_slept =
				stretch.ending == STRETCH_ENDS && find_awaited_lock(walk->schedule, &stretch, &wait) &&
				wait.values[0] == lock &&
				find_waking(walk->schedule, holder, stretch.since.time, stretch.end, &found->from) &&
				found->from.actor.level == ACTOR_TASK;
		if (stretch.status != STATUS_RUNNING && stretch.status != STATUS_RUNNABLE)
			break;
		time = stretch.since.time;
	}
	if (found->has_slept)
		found->since = found->from.position.time;
	return true;
}

/*
 * The task that wakes a waiter is only the lock's last holder. If it had to wait for the lock too, then the one that
 * woke it held it before, and so on back. The holders are found from the last to the first, and then followed in time
 * order.
 */
static void wait_for_lock(struct walk *walk, const struct sleep *sleep, uint64_t lock, const struct clue *waker,
			  struct window window)
{
	VEC(struct clue) releases = { 0 };
	struct acquisition acquisition;
	int64_t known_from = INT64_MIN;

	vec_push(releases, *waker);
	while (find_acquisition(walk, lock, vec_last(releases), window.from, &acquisition) &&
	       acquisition.since > window.from) {
		if (!acquisition.has_slept || releases.count == MOST_LOCK_HOLDERS ||
		    !position_before(&acquisition.from.position, &vec_last(releases)->position)) {
			known_from = acquisition.since;
			break;
		}
		vec_push(releases, acquisition.from);
	}
	add_plain_sleep(walk, sleep, within(window, INT64_MIN, known_from));
	for (size_t i = releases.count; i-- > 0;) {
		wait_for_task(walk, sleep, &releases.at[i], within(window, known_from, releases.at[i].position.time));
		known_from = releases.at[i].position.time;
	}
	vec_free(releases);
}

static void add_waking(struct walk *walk, const struct stretch *stretch, const struct clue *waking,
		       struct window window)
{
	struct path_piece piece = piece_of(stretch, CAUSE_WAKEUP);

	piece.evidence = waking->position;
	add_piece(walk, piece, within(window, waking->position.time, INT64_MAX));
}

/* A task that only sleeps waits for no other. One that wakes it has cut the sleep short with a signal. */
static bool is_cut_short(const struct walk *walk, const struct sleep *sleep, const struct clue *waking)
{
	return waking->actor.level == ACTOR_TASK && sleep->stretch->status == STATUS_SLEEPING &&
	       sleep->cause == CAUSE_SLEEP && syscall_only_sleeps(text_of(walk, sleep->stretch->inside.label));
}

static void add_own_timer(struct walk *walk, const struct sleep *sleep, struct window window)
{
	struct path_piece piece = piece_of(sleep->stretch, CAUSE_TIMER);

	piece.name = sleep->name;
	add_piece(walk, piece, window);
}

void follow_sleep(struct walk *walk, const struct stretch *stretch, struct window window)
{
	struct sleep sleep = {
		.stretch = stretch, .cause = CAUSE_SLEEP, .name = stretch->inside, .blocked = stretch->since
	};
	struct clue lock, reason, waking;

	/* What ended the sleep is among the events that are missing. */
	if (stretch->ending == STRETCH_IS_LOST) {
		add_piece(walk, piece_of(stretch, CAUSE_UNKNOWN), window);
		return;
	}
	if (find_awaited_lock(walk->schedule, stretch, &lock)) {
		sleep.cause = CAUSE_LOCK;
		sleep.name = (struct activity){ .label = (uint32_t)lock.values[1], .exec_context = NO_CONTEXT };
		sleep.blocked = lock.position;
	} else if (find_blocked_function(walk->schedule, stretch, &reason)) {
		sleep.name = (struct activity){ .label = (uint32_t)reason.values[1], .exec_context = EXEC_FUNCTION };
		sleep.blocked = reason.position;
	}
	if (stretch->ending != STRETCH_ENDS ||
	    !find_waking(walk->schedule, stretch->task, stretch->since.time, stretch->end, &waking)) {
		add_plain_sleep(walk, &sleep, window);
		return;
	}
	struct window asleep = within(window, INT64_MIN, waking.position.time);

	sleep.waker = waking.actor.level == ACTOR_TASK ? waking.actor.task : 0;
	if (sleep.cause == CAUSE_LOCK && waking.actor.level == ACTOR_TASK && !is_empty(asleep))
		wait_for_lock(walk, &sleep, lock.values[0], &waking, asleep);
	else if (is_cut_short(walk, &sleep, &waking))
		add_own_timer(walk, &sleep, asleep);
	else
		follow_waker(walk, &sleep, &waking, asleep);
	add_waking(walk, stretch, &waking, window);
}

/* A task that is first seen when it is woken is known to be on its way from the waking on. */
void follow_unknown(struct walk *walk, const struct stretch *stretch, struct window window)
{
	struct clue waking;
	bool has_waking = false;

	if (stretch->end != INT64_MAX) {
		struct stretch next = schedule_stretch(walk->schedule, stretch->task, stretch->end);

		has_waking = next.status == STATUS_RUNNABLE && next.is_woken && next.since.time == stretch->end &&
			     find_waking(walk->schedule, stretch->task, stretch->end, stretch->end, &waking);
	}
	add_piece(walk, piece_of(stretch, CAUSE_UNKNOWN),
		  within(window, INT64_MIN, has_waking ? waking.position.time : INT64_MAX));
	if (has_waking)
		add_waking(walk, stretch, &waking, window);
}
