/*
 * This module groups stream files into the recording's buffers and streams, by the first packet of each file. Take some
 * files, declare their buffers, and add their streams. A folder that is followed does so again for each few new files.
 */
#pragma once

#include "loader/ctf/ctf.h"

struct ctf_grouping *ctf_grouping_new(struct ctf *ctf);
void ctf_grouping_free(struct ctf_grouping *grouping);

/* Is there a valid packet header near the file's start? */
bool ctf_file_has_packet(const struct ctf_file *file);

/* Adds the file to ctf->files. Its trace must have been planned, and it must never move. */
void ctf_take_file(struct ctf *ctf, struct ctf_file *file);

/* Do the files that were taken need a buffer or a CPU that has not been declared? */
bool ctf_buffers_are_behind(const struct ctf *ctf);
void ctf_declare_buffers(struct ctf *ctf);

/* Each file that was taken since the last call continues a stream, or begins one. */
bool ctf_add_streams(struct ctf *ctf, struct error *err);

/* A trace that cannot be read at all gets a row that says why. */
void ctf_add_failure_rows(struct ctf *ctf, const struct error *failures, size_t count);
