#include "model/why/path.h"

#include "loader/kernel/scheduler.h"
#include "model/why/wait.h"
#include "model/why/walk.h"

/* Adds @piece for the window, less the interrupts on its CPU, which get pieces of their own. */
static void add_between_interrupts(struct walk *walk, struct path_piece piece, struct window window)
{
	struct interrupt interrupt;

	while (!is_empty(window) && schedule_interrupt(walk->schedule, piece.cpu, window.from, window.to, &interrupt)) {
		struct path_piece interrupted = { .evidence = interrupt.began,
						  .task = piece.task,
						  .priority = piece.priority,
						  .culprit_priority = NO_PRIORITY,
						  .name = interrupt.mostly_in,
						  .cpu = piece.cpu,
						  .cause = CAUSE_INTERRUPTS };

		add_piece(walk, piece, within(window, INT64_MIN, interrupt.began.time));
		add_piece(walk, interrupted, within(window, interrupt.began.time, interrupt.end));
		window.from = interrupt.end;
	}
	add_piece(walk, piece, window);
}

/* Returns the highest priority of a waiting task and of the real-time tasks that sleep for it. */
static int16_t top_priority(const struct walk *walk, const struct stretch *part, uint32_t via)
{
	if (via != NO_SLEEPER && priority_outranks(walk->sums.path->sleepers.at[via].top_priority, part->priority))
		return walk->sums.path->sleepers.at[via].top_priority;
	return part->priority;
}

static enum cause cause_of_waiting(const struct stretch *part, const struct turn *turn, int16_t top)
{
	if (!turn->task)
		return CAUSE_WAKEUP;
	if (turn->priority == NO_PRIORITY)
		return CAUSE_CPU_BUSY;
	if (priority_outranks(part->priority, turn->priority))
		return CAUSE_NOT_PREEMPTED;
	return priority_outranks(top, turn->priority) ? CAUSE_PRIORITY_INVERSION : CAUSE_CPU_BUSY;
}

/* For a task that runs or waits, this goes through the turns of its CPU. @wait is NULL if it runs. */
static void follow_cpu(struct walk *walk, const struct wait *wait, const struct stretch *stretch, struct window window)
{
	int16_t rival = (int16_t)(wait ? top_priority(walk, stretch, window.via) : NO_PRIORITY);

	while (!is_empty(window)) {
		struct turn turn = schedule_turn_against(walk->schedule, stretch->cpu, window.from, rival);
		struct window during = within(window, INT64_MIN, turn.end);
		struct path_piece piece = piece_of(stretch, CAUSE_RUNNING);

		window.from = turn.end;
		if (turn.task == TASK_UNKNOWN) {
			add_piece(walk, piece_of(stretch, CAUSE_UNKNOWN), during);
			continue;
		}
		if (length_of(within(during, turn.longest_begin, turn.longest_end)) > length_of(during) / 2)
			piece.name = turn.longest;
		if (wait)
			piece.cause = cause_of_waiting(stretch, &turn, rival);
		else
			piece.priority = turn.priority;
		if (wait && cause_has_holder(piece.cause)) {
			piece.culprit = turn.task;
			piece.culprit_priority = turn.priority;
			piece.evidence = turn.since;
			piece.is_probable =
				wait->may_be_throttled || turn_may_hide_throttling(walk->schedule, stretch, &turn);
		}
		add_between_interrupts(walk, piece, during);
	}
}

static struct path_piece piece_of_throttling(struct walk *walk, const struct stretch *part,
					     const struct throttling *throttling)
{
	struct path_piece piece = piece_of(part, throttling->cause);

	piece.evidence = throttling->evidence;
	piece.is_probable = throttling->is_probable;
	/* A deadline task yields when its job is done, and so waits for its next period by choice. */
	if (piece.cause == CAUSE_DEADLINE_THROTTLING && strcmp(text_of(walk, part->inside.label), "sched_yield") == 0) {
		piece.cause = CAUSE_TIMER;
		piece.name = part->inside;
	}
	return piece;
}

static void follow_part_of_wait(struct walk *walk, const struct wait *wait, const struct stretch *part,
				struct window window)
{
	if (wait->has_moved_unseen) {
		add_piece(walk, piece_of(part, CAUSE_UNKNOWN), window);
		return;
	}
	vec_each(throttling, wait->throttlings) {
		follow_cpu(walk, wait, part, within(window, INT64_MIN, throttling->from));
		add_piece(walk, piece_of_throttling(walk, part, throttling),
			  within(window, throttling->from, throttling->to));
		window = within(window, throttling->to, INT64_MAX);
	}
	follow_cpu(walk, wait, part, window);
}

/* Returns the end of what it has explained, which is at least that of @part. */
static int64_t follow_wait(struct walk *walk, const struct stretch *part, struct window window)
{
	SCOPED(wait) wait = wait_of(walk->schedule, part);

	vec_each(each, wait.parts) {
		add_piece(walk, piece_of(each, CAUSE_UNKNOWN), within(window, INT64_MIN, each->begin));
		follow_part_of_wait(walk, &wait, each, within(window, each->begin, each->end));
		window = within(window, each->end, INT64_MAX);
	}
	return wait.end;
}

void follow_task(struct walk *walk, int32_t task, struct window window)
{
	while (!is_empty(window)) {
		struct stretch stretch = schedule_stretch(walk->schedule, task, window.from);
		struct window during = within(window, INT64_MIN, stretch.end);
		int64_t explained = stretch.end;

		if (stretch.status == STATUS_RUNNING)
			follow_cpu(walk, NULL, &stretch, during);
		else if (stretch.status == STATUS_RUNNABLE)
			explained = follow_wait(walk, &stretch, window);
		else if (status_is_asleep(stretch.status))
			follow_sleep(walk, &stretch, during);
		else
			follow_unknown(walk, &stretch, during);
		window.from = explained;
	}
}

struct path path_find(struct schedule *schedule, struct path_query query)
{
	struct path path = { .task = query.task, .begin = query.begin, .end = query.end };
	struct walk walk = { .schedule = schedule,
			     .subject = schedule_subject(schedule),
			     .sums = { .path = &path, .visitor = query.visitor } };

	follow_task(&walk, query.task, (struct window){ .from = query.begin, .to = query.end, .via = NO_SLEEPER });
	path_sums_finish(&walk.sums);
	return path;
}

void path_free(struct path *path)
{
	vec_free(path->sleepers);
	vec_free(path->causes);
	vec_free(path->leaves);
}
