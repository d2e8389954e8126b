/*
 * This finds which side-band records must go with the selected samples: the names of the tasks that are alive in its
 * time, and the mappings of the processes that it samples. A task inherits both, so its ancestors' are needed too.
 */
#pragma once

#include "export/cut.h"
#include "export/writer.h"
#include "loader/perf/copying.h"

struct needs {
	bool is_all;
	struct position from, to; /* the cut's extent */
	struct position end;	  /* no side band is needed from here on */
	bool grows;		  /* later rows may yet come, whose needs are not known, so they must be left out */

	/* The members below are private. */
	const struct perf *perf;
	struct idmap processes, tasks;
	VEC(bool) is_task_needed; /* by its number in @tasks */
};

/* @cut is NULL for a whole recording. Returns false if the export was stopped. */
bool needs_find(struct needs *needs, struct export *export, struct perf *perf, const struct cut *cut);
void needs_free(struct needs *needs);

bool needs_include(const struct needs *needs, const struct side_band *side_band, const struct position *position);
