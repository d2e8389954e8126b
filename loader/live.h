/*
 * A source *grows* if it gets blocks after its index is whole: a pipe, a file or folder that is followed, or a large
 * text that is opened in parts. Its reader's open() then sets source->growth, and adds what is there already, if any.
 *
 * Two threads serve it. One only receives, so that the writer is never held up. The other takes what was received in
 * rounds. The streams, blocks and saved names that a round adds are *staged*: nobody else sees them until the model
 * publishes them, all at once. Whatever else other threads read, such as event types, buffers, symbols, the count of
 * CPUs and the header, may change only in a *declaration*, for which all other work stops.
 */
#pragma once

#include "loader/recording.h"

enum reception {
	RECEPTION_GOES_ON,
	RECEPTION_ENDED,   /* by itself, and all of it has come */
	RECEPTION_STOPPED, /* as it was asked to, or else for a cause */
};

/* One round of taking. */
struct intake {
	struct source *source;
	enum reception reception; /* unless it goes on, all has been received */

	/* The reader sets these. */
	bool has_more;	     /* some of what was received is left for the next round */
	bool changes_blocks; /* a declaration has changed how published blocks decode, so they are indexed again */
	struct error fault;  /* nothing more can be taken */

	/* Runs @change as a declaration. Returns false without doing so if the program is ending. */
	bool (*declare)(struct intake *intake, void (*change)(struct intake *intake));
};

struct growth_ops {
	/*
	 * Waits until more has come, and keeps that. It also returns when @stop_fd is readable, after keeping what is
	 * on its way. If the reception stops by itself, @cause tells why.
	 */
	enum reception (*receive)(struct source *source, int stop_fd, struct error *cause);

	/* Stages a few milliseconds' work of blocks. The last round has its reception over, and leaves nothing. */
	void (*take)(struct intake *intake);
};

/* Returns the intake for a first round within open(), where a declaration is just a call. */
struct intake intake_for_opening(struct source *source);

/* Replaces any name that the task was saved with. */
void source_stage_saved_name(struct source *source, int32_t task, struct task_name name);

/*
 * Returns how many more bytes the source's spool may take, which has @size now. At 0, @cause tells which limit that is:
 * the user's, that on the size of files, or half of the disk's free space.
 */
uint64_t source_room_in_spool(const struct source *source, int spool_fd, uint64_t size, struct error *cause);
