/*
 * This module finds a stream's packets, from index files or packet headers, and makes blocks of them. It reads no
 * events.
 */
#pragma once

#include "loader/ctf/ctf.h"

enum { CTF_MOST_PACKETS_IN_BLOCK = 256 };

/* Makes a stream's reader_state, for the files from @first on. */
void *ctf_lister_new(const struct ctf_file *first);
void ctf_lister_release(struct stream *stream);

void ctf_extend(struct stream *stream);
