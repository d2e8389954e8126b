#include "tui/term/flow_control.h"

#include "base/clock.h"
#include "base/memory.h"

#define JITTER (40 * MILLISECOND)
#define WAIT_FOR_FIRST_ANSWER (500 * MILLISECOND)
/* Enough for 80x24 at 9600 baud. It doubles whenever it runs out, as larger frames take longer. */
#define FIRST_PATIENCE (5000 * MILLISECOND)

enum { MOST_DOUBLINGS = 3 };

int64_t flow_control_wait_left(const struct flow_control *flow_control, int64_t now)
{
	return flow_control->is_open ? MAX(flow_control->awaited_until - now, 0) : 0;
}

bool flow_control_note_frame(struct flow_control *flow_control, int64_t now)
{
	flow_control->has_more = flow_control_wait_left(flow_control, now);
	if (flow_control->has_more)
		return false;
	if (flow_control->is_open && flow_control->round_trip)
		flow_control->missed = MIN(flow_control->missed + 1, MOST_DOUBLINGS);
	flow_control->is_open = true;
	flow_control->asked_at = now;
	flow_control->awaited_until =
		now + (flow_control->round_trip ? FIRST_PATIENCE << flow_control->missed : WAIT_FOR_FIRST_ANSWER);
	return true;
}

static bool is_late(const struct flow_control *flow_control, int64_t now)
{
	return now - flow_control->asked_at > flow_control->round_trip + JITTER;
}

bool flow_control_note_answer(struct flow_control *flow_control, int64_t now)
{
	int64_t taken = MAX(now - flow_control->asked_at, 1);

	if (!flow_control->is_open)
		return false;
	flow_control->is_open = false;
	flow_control->round_trip = MIN(flow_control->round_trip ?: taken, taken);
	flow_control->late = flow_control->late << 1 | is_late(flow_control, now);
	return flow_control->has_more && flow_control_note_frame(flow_control, now);
}

/* A link that is only long carries many frames at once. One that has lately been narrow gets one at a time. */
bool flow_control_is_behind(const struct flow_control *flow_control, int64_t now)
{
	return flow_control->round_trip && flow_control_wait_left(flow_control, now) &&
	       (flow_control->late || is_late(flow_control, now));
}
