/*
 * A result that is made in the background, and made again as more of the recording becomes known. The old one is shown
 * until the new one is ready. A *version* numbers what was known: 0 for nothing yet, and FINAL_VERSION for all.
 */
#pragma once

#include <stdint.h>

#include "base/threads/background_task.h"
#include "tui/pace.h"

#define FINAL_VERSION UINT64_MAX

enum { REST_PER_WORK = 4 };

/* Set the task's first members, and @discard; the rest starts as zeros. */
struct renewal {
	struct background_task task;
	void (*discard)(void *context, void *result); /* it gets the task's context */
	bool is_restless; /* otherwise it rests between results, so as to take only a part of the time */

	void *result;	  /* NULL until the first is ready */
	uint64_t version; /* of the work under way, or else of the last that has ended */

	/* Only renewal.c uses these. */
	int64_t began, rested;
};

/*
 * Returns true if work on @version should begin now. The caller then sets what that reads, and calls renewal_begin().
 */
bool renewal_is_due(struct renewal *renewal, uint64_t version);
void renewal_begin(struct renewal *renewal, uint64_t version);

/* Returns true if the work has just ended. Its result, which may be NULL, has then replaced the old one. */
bool renewal_poll(struct renewal *renewal);

/* Does all three, for work that needs nothing to be set. */
bool renewal_keep_up(struct renewal *renewal, uint64_t version);

static inline bool renewal_is_under_way(const struct renewal *renewal)
{
	return renewal->task.stage != TASK_NOT_BEGUN;
}

enum pace renewal_pace(const struct renewal *renewal, uint64_t version);

/* Both stop the work under way, which is then due again. The second also drops the result. */
void renewal_stop(struct renewal *renewal);
void renewal_forget(struct renewal *renewal);
