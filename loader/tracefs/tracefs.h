/*
 * The parts of the tracefs reader share this state. The kernel gives what a trace.dat stores, so the reader fills in a
 * struct dat, and leaves the formats, the decoding of pages and the exports to that format's code.
 */
#pragma once

#include "loader/live.h"
#include "loader/tracecmd/dat.h"
#include "loader/tracefs/folder.h"

/* A file that the kernel keeps adding to, and that is read again as often as its cost allows. */
struct watched_file {
	struct text text;
	int64_t next_look; /* by the clock */
};

struct tracefs {
	struct dat dat; /* first, as the source's reader_state is taken for either */
	struct tracefs_folder folder;
	struct buffer *buffer;
	struct formats *formats;
	struct drain *drain;

	/* These belong to the taker. */
	struct stream *streams[MAX_CPUS]; /* NULL for a CPU that has never been online */
	unsigned cpu_count;		  /* the source's, from the next declaration on */
	uint64_t taken;			  /* how much of the spool is in blocks */
	struct watched_file saved_names, printk_formats;
};

static inline struct tracefs *tracefs_of(const struct source *source)
{
	return source->reader_state;
}
