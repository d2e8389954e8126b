/* Who woke the task of the timeline's current lane. That may take a long replay, so it is found in the background. */
#pragma once

#include "base/threads/background_task.h"
#include "model/why/why.h"
#include "tui/term/line.h"

struct waker_question {
	const struct source *source;
	int32_t task; /* 0 if there is none to ask about */
	struct position row;
};

/* Set the first member; the rest starts as zeros. */
struct waker_search {
	const struct state_history *history;

	/* Only timeline_waker.c uses these. */
	struct waker_question asked;
	bool is_abandoned; /* another question waits for @task to stop */
	struct background_task task;
};

void waker_search_free(struct waker_search *search);

/* Call it until it returns true, which it does once this question is answered. It never waits. */
bool waker_search_poll(struct waker_search *search, struct waker_question question);

/* Returns the answer to the last question, or NULL if that is not ready or was about no task. */
const struct why *waker_search_answer(const struct waker_search *search);

/* Says who woke the task, and when that was from the row that was asked about; or why that cannot be told. */
void waker_describe(const struct why *why, struct line *out);
