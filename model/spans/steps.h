/* An ordered pass over the facts and the halves together. */
#pragma once

#include "model/spans/halves.h"

/* A row gives its fact first, and then its halves. */
struct step {
	const struct half_reader *reader; /* of the half; NULL if it is a fact */
	bool is_picked;			  /* by the pass's selection; never of the side band */
	union {
		struct fact fact;
		struct half half;
	};
};

struct step_pass {
	struct vocabulary *vocabulary;
	const struct half_reader *readers[2]; /* the second may be NULL */
	struct position from, to;
	bool has_picks;
	struct selection *picks; /* if it @has_picks */

	/* On the caller's thread. Returning false ends the pass early, as a success. */
	bool (*take)(void *context, const struct step *steps, size_t count);
	void *context;
};

/* False if @progress stopped it. */
bool step_pass_run(const struct step_pass *pass, const struct progress *progress);
