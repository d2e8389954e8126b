/*
 * FILE.trnav: the summaries of a recording's blocks, and a section of the model's, so that they need not be made
 * again. It is a cache. One is used only if this very program made it from this very file, and each part of it has a
 * checksum; a part that fails is worked out from the recording instead, with a note.
 *
 * The file is a signature, zstd frames, and the offset of the last of those, which is the table of contents. That has
 * the version, the identities, a table of strings, and where the other frames are. A frame of summaries is loaded by
 * whichever thread first wants one of them.
 */
#pragma once

#include "loader/recording.h"

#define SAVED_INDEX_SUFFIX ".trnav"

/* For scandir(): may it be part of a recording that is a directory? Hidden files and saved indexes are not. */
struct dirent;
int folder_entry_is_part(const struct dirent *entry);

/* Sets recording->saved_index if there is one that fits. */
void saved_index_open(struct recording *recording);
void saved_index_close(struct saved_index *index);

/* Gives the block, and some of its neighbours, a summary if it can. Any thread may call it. */
void saved_index_summarise(struct saved_index *index, struct block *block);

/* False, after a note, if it is damaged. */
bool saved_index_model(struct saved_index *index, struct text *out);
void saved_index_reject(struct saved_index *index);

/* The recording must have one source, be indexed, and have been opened with INDEX_TO_BE_SAVED. */
void saved_index_path(const struct source *source, struct text *out);
bool saved_index_write(struct recording *recording, struct slice model,
		       bool (*write)(void *context, struct slice bytes), void *context);
