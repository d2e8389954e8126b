/* A background pass over the picked rows of every block, for pictures of a whole selection. */
#pragma once

#include "model/filter/selection.h"

struct survey {
	struct trace *trace;
	struct selection *selection;
	/* On the pool, never two at once. @finish may be NULL. */
	void (*visit)(void *context, struct block *block, const struct row_bitmap *selected);
	void (*finish)(void *context);
	void *context;
	bool is_awaited; /* it overtakes the counts; set it before the first poll */
	/* The survey's own. */
	struct job job;
	uint32_t stream, block;
	_Atomic(uint32_t) blocks_visited;
	bool is_started;
	atomic_bool is_in_step, is_stopping, is_done;
};

/* Is it done? It begins with the first call that finds the selection's count final. Never waits. */
bool survey_poll(struct survey *survey);

/* From 0 to 1. */
double survey_progress(const struct survey *survey);

/* Call it before freeing the survey or its selection. */
void survey_stop(struct survey *survey);
