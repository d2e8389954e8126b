/* This module reads LTTng's index files, which list the packets of each stream file. */
#pragma once

#include "loader/ctf/ctf.h"

#define CTF_INDEX_FOLDER "index/"
#define CTF_INDEX_SUFFIX ".idx"

struct ctf_index {
	struct text bytes;
	size_t entry_size, count;
};

struct ctf_index_entry {
	struct ctf_place place;
	uint64_t begin, end; /* on the stream's clock */
	uint64_t stream_class;
	bool has_instance; /* version 1.0 lacks these two */
	uint64_t instance, sequence_number;
};

/* The result has no entries if @file has no valid index. The stream file itself need not exist. */
struct ctf_index ctf_index_load(const struct ctf_file *file);
struct ctf_index_entry ctf_index_entry(const struct ctf_index *index, size_t number);
void ctf_index_free(struct ctf_index *index);
