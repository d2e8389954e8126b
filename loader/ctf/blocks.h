/* Finding a stream's packets, from index files or their headers, and making blocks of them. No event is read. */
#pragma once

#include "loader/ctf/ctf.h"

enum { CTF_MOST_PACKETS_IN_BLOCK = 256 };

/* A stream's reader_state, for the files from @first on. */
void *ctf_lister_new(const struct ctf_file *first);
void ctf_lister_release(struct stream *stream);

void ctf_extend(struct stream *stream);
