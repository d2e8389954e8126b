/*
 * An export format is one table, struct writer, which it defines in its own file and lists in export/formats.h. This
 * header also has the calls that all writers share.
 */
#pragma once

#include "export/export.h"
#include "model/pass/ordered_pass.h"

enum writer_trait {
	/* It writes only through export_write(), so it can go to standard output. */
	WRITER_IS_TEXT = 1 << 0,

	/* These say which options apply. */
	WRITER_TAKES_COMPRESSION = 1 << 1, /* --compression and --file-version */
	WRITER_TAKES_NAMES = 1 << 2,	   /* --names and --tod */

	/* Each buffer keeps the name of its own clock, so a reader can still see that two clocks differ. */
	WRITER_KEEPS_CLOCKS = 1 << 3,
	/* The events of all buffers become one sequence, which does not say where each came from. */
	WRITER_MERGES_BUFFERS = 1 << 4,
	/* Each line has its task's name, so a cut need not carry the renames. */
	WRITER_NAMES_TASK_ON_EACH_LINE = 1 << 5,
	/* It holds no single events, so a note would have nothing to be on. */
	WRITER_TAKES_NO_NOTES = 1 << 6,
	/* It holds stacks with weights, so --off-cpu and --wall apply. */
	WRITER_WEIGHS_STACKS = 1 << 7,
	/* It has tracks for a viewer, so --why applies. */
	WRITER_DRAWS_PATHS = 1 << 8,
};

/* How well a format holds a part of a given recording. */
enum writer_fit { FIT_NONE, FIT_FALLBACK, FIT_GOOD, FIT_BEST };

struct writer {
	const char *name;		  /* as --format takes it */
	unsigned traits;		  /* writer_trait bits */
	const struct folder_kind *folder; /* NULL if the output is one file */

	/* Optional. Says whether the events lose their context flags, such as "in a hardirq", under these options. */
	bool (*drops_context_flags)(const struct export_options *options);

	/*
	 * Optional. Says whether a cut has every side-band record of this type within its extent, whatever the filter,
	 * and none outside it. Its reader can then use them for the state.
	 */
	bool (*keeps_side_band)(const struct recording *recording, uint16_t type);

	/* Optional. The browser's :cut takes the format with the best fit. @path is the file to be made. */
	enum writer_fit (*fit_for_cut)(const struct recording *recording, const char *path);

	/*
	 * Optional. Refuses a recording that the format cannot hold, by setting export->fault. It may settle options
	 * that depend on the recording. It runs before the index is ready, and not at all if the output is printed.
	 */
	bool (*check)(struct export *export);

	/*
	 * Writes the selected rows, once the recording is indexed, and counts export->events and export->omissions.
	 * Returns false with export->fault set, or without it if the export was stopped.
	 */
	bool (*write)(struct export *export);
};

#define DECLARE_WRITER(name) extern const struct writer name##_writer;
EXPORT_FORMATS(DECLARE_WRITER, DECLARE_WRITER, DECLARE_WRITER)

static inline bool writer_has(const struct writer *writer, enum writer_trait trait)
{
	return writer->traits & trait;
}

/* Sets export->stage, so that the work that follows takes this @share (0 to 1) of the progress that is left. */
void export_begin_stage(struct export *export, double share);

/* Appends to the output file, or to standard output if a text format is printed. */
bool export_write(struct export *export, struct slice text);

/* A writer that makes many small pieces gathers about this many bytes before it writes them. */
enum { EXPORT_PENDING_BYTES = 256 << 10 };

/* Writes @pending as export_write() does, and empties it. */
bool export_flush(struct export *export, struct text *pending);

bool export_has_several_clocks(const struct export *export);

struct event_range export_range(const struct export *export);

/* Returns a pass over the selected rows, gap rows included. The caller sets how they are formatted and consumed. */
struct ordered_pass export_ordered_pass(const struct export *export);
