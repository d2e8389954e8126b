/* Joining halves into spans, in memory that grows only with the number that are open at once. */
#pragma once

#include "model/spans/halves.h"

/* False if it was stopped. */
bool pair_by_key(const struct half_reader *reader, const struct pair_sink *sink, const struct progress *progress);

/* The span that the row at @end closes, by looking back from it. False if there is no sound one, or by @deadline. */
bool pair_by_looking_back(const struct half_reader *reader, const struct position *end, int64_t deadline,
			  struct pair *pair);
