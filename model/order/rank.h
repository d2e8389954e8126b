/*
 * Converts between positions and event numbers, which count from 0 and leave gap rows out. The selection's count must
 * be final.
 */
#pragma once

#include "model/order/merge.h"

/* Counts the selected events before @position. Returns false if @deadline passes first. */
bool rank_of(struct trace *trace, struct selection *selection, const struct position *position, int64_t deadline,
	     uint64_t *rank);

/* Finds the selected event with that number. Returns MERGE_END if there are not that many. */
enum merge_status rank_find(struct trace *trace, struct selection *selection, uint64_t rank, int64_t deadline,
			    struct position *found);
