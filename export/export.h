/*
 * Writing a recording, or a selection of it, in another format (docs/export.md). The output appears whole or not at
 * all, and whatever its format cannot hold is counted.
 */
#pragma once

#include "export/formats.h"
#include "export/omissions.h"
#include "export/staged_file.h"
#include "model/filter/filter_stack.h"

/* Set the members down to @print; the rest starts as zeros. */
struct export
{
	struct export_options options;
	const struct filter_stack *filters; /* with the trace */
	struct position from, to;	    /* @to is left out */
	const struct progress *progress;
	/* If it is set, a text format goes here and not to a file. Returning false stops the export. */
	bool (*print)(struct slice text);

	struct error fault; /* not set if it was stopped */
	uint64_t events;    /* that it has written */
	struct omissions omissions;

	/* The writers'. */
	struct trace *trace;
	struct staged_file output;
	struct progress stage; /* the part of @progress that the work in hand takes */
	double stage_end;
};

/* Quick: it refuses what cannot work, and claims a temporary name beside @path. Free it even after a failure. */
bool export_open(struct export *export, const char *path);

/* Is it all of the recording? */
bool export_is_whole(const struct export *export);

/* Any thread may call it. It works on the pool. */
bool export_run(struct export *export);

/*
 * A line after @prefix for each of the input's first faults. The output carries them, as it would otherwise pass for a
 * sound recording: a CPU that is missing, or whose number is a guess, leaves no gap row among the events.
 */
void export_describe_damage(const struct export *export, const char *prefix, struct text *out);

void export_free(struct export *export);
