/* Joining halves into spans, in memory that grows only with the number that are open at once. */
#pragma once

#include "model/spans/halves.h"

/* The facts that a pass needs beside the halves, to know which spans are sound. */
struct vocabulary_scope scope_for_halves(const struct half_reader *reader, bool tells_lives_apart);

/* False if it was stopped. */
bool pair_by_key(const struct half_reader *reader, struct vocabulary *vocabulary, bool is_first_pass,
		 const struct pair_sink *sink, const struct progress *progress);

/* The span that the row at @end closes, by looking back from it. False if there is no sound one, or by @deadline. */
bool pair_by_looking_back(const struct half_reader *reader, const struct vocabulary *vocabulary,
			  const struct position *end, int64_t deadline, struct pair *pair);
