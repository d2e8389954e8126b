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

/* For a folder that is followed: adds the blocks for all that the stream's files have gained. It reads no index. */
void ctf_list_new_packets(struct stream *stream);

/*
 * In a declaration, makes those blocks decode by the latest metadata, and with @is_final by the packets that came after
 * them too. They must then be indexed again.
 */
void ctf_renew_blocks(struct stream *stream, bool is_final);
