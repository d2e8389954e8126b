/*
 * This module follows a folder that a tracer is still writing. The receiver only waits for changes, as the files are
 * read in place. The taker then *looks*: it finds the new files, takes in the metadata that has grown, and lists the
 * packets that have become whole.
 *
 * Only the taker reads the files of struct ctf. Each block has a copy of its file's description, and that points to the
 * trace as it was then, so no block decodes otherwise for what comes later.
 */
#pragma once

#include "loader/ctf/ctf.h"

/* This replaces the rest of open(). It waits while the first metadata is being written. */
bool ctf_growth_open(struct ctf *ctf, struct error *err);

/* Accepts NULL. */
void ctf_growth_free(struct ctf_growth *growth);
