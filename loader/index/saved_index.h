/*
 * A saved index (FILE.trnav) caches the summaries of a recording's blocks, and a section that belongs to the model. It
 * is used only if this same build made it from this same file. Each part has a checksum; a part that fails is worked
 * out from the recording instead, with a note.
 *
 * The file is a signature, zstd frames, and the offset of the last frame, which is the table of contents. That has the
 * version, the identities of the program, recording and options, a table of strings, and where the other frames are. A
 * frame of summaries is loaded by whichever thread first needs one of them.
 */
#pragma once

#include "loader/recording.h"

#define SAVED_INDEX_SUFFIX ".trnav"

/* This filter for scandir() leaves out hidden files and saved indexes, which are never part of a recording. */
struct dirent;
int folder_entry_is_part(const struct dirent *entry);

/* Sets recording->saved_index if there is one that fits. */
void saved_index_open(struct recording *recording);
void saved_index_close(struct saved_index *index);

/* Gives the block, and some of its neighbours, a summary if it can. Any thread may call it. */
void saved_index_summarise(struct saved_index *index, struct block *block);

/* Loads the model's section. Returns false, and adds a note, if the index is damaged. */
bool saved_index_model(struct saved_index *index, struct text *out);
void saved_index_reject(struct saved_index *index);

void saved_index_path(const struct source *source, struct text *out);

/* The recording must have one source, be indexed, and have been opened with INDEX_TO_BE_SAVED. */
bool saved_index_write(struct recording *recording, struct slice model,
		       bool (*write)(void *context, struct slice bytes), void *context);
