/*
 * What is done with one input. Doing everything with each would leave time for few, so a hash of the input chooses.
 * That keeps a finding a plain recording, which trnav itself can be given.
 */
#pragma once

#include "tests/support/workout.h"

struct trial {
	struct trace_options options;
	unsigned parts; /* for work_out_parts() */
};

struct trial trial_for(struct slice input);
