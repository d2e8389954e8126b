/* Finding a position within one stream. */
#pragma once

#include "model/trace.h"

/*
 * The number of the first block that has a row at or after @position, or the block count if none has. That takes
 * O(log blocks) summaries, and the list of blocks up to there; false if @deadline passes first.
 */
bool seek_block(struct stream *stream, const struct position *position, int64_t deadline, uint32_t *number);

/* The first row of the block that is at or after @position, or the row count. Decodes it only if that is inside. */
uint32_t seek_row(struct trace *trace, struct block *block, const struct position *position);
