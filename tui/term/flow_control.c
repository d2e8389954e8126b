#include "tui/term/flow_control.h"

#include "base/clock.h"
#include "base/memory.h"

#define JITTER (40 * MILLISECOND)
#define PATIENCE_WITH_STRANGER (500 * MILLISECOND)
/* Enough for 80x24 at 9600 baud. It doubles whenever it runs out, as larger frames take longer. */
#define FIRST_PATIENCE (5000 * MILLISECOND)

enum { MOST_DOUBLINGS = 3 };

int64_t receipts_wait_left(const struct receipts *receipts, int64_t now)
{
	return receipts->is_open ? MAX(receipts->awaited_until - now, 0) : 0;
}

bool receipts_note_frame(struct receipts *receipts, int64_t now)
{
	receipts->has_more = receipts_wait_left(receipts, now);
	if (receipts->has_more)
		return false;
	if (receipts->is_open && receipts->round_trip)
		receipts->missed = MIN(receipts->missed + 1, MOST_DOUBLINGS);
	receipts->is_open = true;
	receipts->asked_at = now;
	receipts->awaited_until =
		now + (receipts->round_trip ? FIRST_PATIENCE << receipts->missed : PATIENCE_WITH_STRANGER);
	return true;
}

static bool is_late(const struct receipts *receipts, int64_t now)
{
	return now - receipts->asked_at > receipts->round_trip + JITTER;
}

bool receipts_note_answer(struct receipts *receipts, int64_t now)
{
	int64_t taken = MAX(now - receipts->asked_at, 1);

	if (!receipts->is_open)
		return false;
	receipts->is_open = false;
	receipts->round_trip = MIN(receipts->round_trip ?: taken, taken);
	receipts->late = receipts->late << 1 | is_late(receipts, now);
	return receipts->has_more && receipts_note_frame(receipts, now);
}

/* A link that is only long carries many frames at once. One that has lately been narrow gets one at a time. */
bool receipts_are_behind(const struct receipts *receipts, int64_t now)
{
	return receipts->round_trip && receipts_wait_left(receipts, now) && (receipts->late || is_late(receipts, now));
}
