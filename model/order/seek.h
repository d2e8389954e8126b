/* Finds a position within one stream. */
#pragma once

#include "model/trace.h"

/*
 * Finds the number of the first block that has a row at or after @position, or the block count if none has. That takes
 * O(log blocks) summaries, and the list of blocks up to there. Returns false if @deadline passes first.
 */
bool seek_block(struct stream *stream, const struct position *position, int64_t deadline, uint32_t *number);

/*
 * Returns the block's first row at or after @position, or its row count. The block is decoded only if @position lies
 * inside it.
 */
uint32_t seek_row(struct trace *trace, struct block *block, const struct position *position);
