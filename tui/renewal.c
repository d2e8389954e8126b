#include "tui/renewal.h"

#include "base/clock.h"
#include "base/memory.h"

#define SHORTEST_REST (100 * MILLISECOND)

bool renewal_is_due(struct renewal *renewal, uint64_t version)
{
	if (version <= renewal->version)
		return false;
	if (version == FINAL_VERSION)
		renewal_stop(renewal);
	return !renewal_is_under_way(renewal) && (version == FINAL_VERSION || clock_now() >= renewal->rested);
}

void renewal_begin(struct renewal *renewal, uint64_t version)
{
	renewal->version = version;
	renewal->began = clock_now();
	background_task_poll(&renewal->task);
}

static void discard(const struct renewal *renewal, void *result)
{
	if (result)
		renewal->discard(renewal->task.context, result);
}

bool renewal_poll(struct renewal *renewal)
{
	if (!renewal_is_under_way(renewal) || !background_task_poll(&renewal->task))
		return false;
	int64_t now = clock_now();

	discard(renewal, renewal->result);
	renewal->result = background_task_reset(&renewal->task);
	if (!renewal->is_restless)
		renewal->rested = now + MAX(REST_PER_WORK * (now - renewal->began), SHORTEST_REST);
	return true;
}

bool renewal_keep_up(struct renewal *renewal, uint64_t version)
{
	bool has_ended = renewal_poll(renewal);

	if (renewal_is_due(renewal, version))
		renewal_begin(renewal, version);
	return has_ended;
}

enum pace renewal_pace(const struct renewal *renewal, uint64_t version)
{
	if (renewal->version && renewal->version >= version && !renewal_is_under_way(renewal))
		return PACE_DONE;
	return renewal->result && version != FINAL_VERSION ? PACE_RENEWING : PACE_WAITING;
}

void renewal_stop(struct renewal *renewal)
{
	if (!renewal_is_under_way(renewal))
		return;
	discard(renewal, background_task_reset(&renewal->task));
	renewal->version = 0;
}

void renewal_forget(struct renewal *renewal)
{
	renewal_stop(renewal);
	discard(renewal, renewal->result);
	renewal->result = NULL;
	renewal->version = 0;
	renewal->rested = 0;
}
