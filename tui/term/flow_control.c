#include "tui/term/flow_control.h"

#include "base/clock.h"
#include "base/memory.h"

#define JITTER (40 * MILLISECOND)
#define WAIT_FOR_FIRST_ANSWER (500 * MILLISECOND)
/* This is enough for 80x24 at 9600 baud. It doubles whenever it runs out, as larger frames take longer. */
#define FIRST_TIMEOUT (5000 * MILLISECOND)

enum { MOST_DOUBLINGS = 3 };

int64_t flow_control_wait_left(const struct flow_control *flow, int64_t now)
{
	return flow->is_awaiting ? MAX(flow->awaited_until - now, 0) : 0;
}

bool flow_control_note_frame(struct flow_control *flow, int64_t now)
{
	flow->has_unasked_frame = flow_control_wait_left(flow, now);
	if (flow->has_unasked_frame)
		return false;
	/* The last request has timed out, on a terminal that is known to answer. */
	if (flow->is_awaiting && flow->round_trip)
		flow->timeouts = MIN(flow->timeouts + 1, MOST_DOUBLINGS);
	flow->is_awaiting = true;
	flow->asked_at = now;
	flow->awaited_until = now + (flow->round_trip ? FIRST_TIMEOUT << flow->timeouts : WAIT_FOR_FIRST_ANSWER);
	return true;
}

static bool is_late(const struct flow_control *flow, int64_t now)
{
	return now - flow->asked_at > flow->round_trip + JITTER;
}

bool flow_control_note_answer(struct flow_control *flow, int64_t now)
{
	int64_t taken = MAX(now - flow->asked_at, 1);

	if (!flow->is_awaiting)
		return false;
	flow->is_awaiting = false;
	flow->round_trip = MIN(flow->round_trip ?: taken, taken);
	flow->late_answers = flow->late_answers << 1 | is_late(flow, now);
	return flow->has_unasked_frame && flow_control_note_frame(flow, now);
}

/* A link with only a long delay can carry many frames at once. One that was lately congested gets one at a time. */
bool flow_control_is_behind(const struct flow_control *flow, int64_t now)
{
	return flow->round_trip && flow_control_wait_left(flow, now) && (flow->late_answers || is_late(flow, now));
}
