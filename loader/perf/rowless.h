/*
 * Some records become no row, but perf needs them to read the others: the index of ids, cgroups' names, or the user
 * half of a deferred call chain. A pipe cannot give them again, so the scan keeps them here for an export. Past a
 * megabyte they go to a temporary file.
 */
#pragma once

#include "loader/io/spool.h"

struct perf;
struct perf_record;

struct rowless_chunk {
	uint64_t offset, size;
	int64_t earliest;
};

/* The lock of the struct perf guards this. */
struct rowless_store {
	uint64_t skipped; /* how many records are of a kind that is not kept */
	bool has_deferred_chains;

	/* The members below are private. */
	struct text latest; /* each record follows its moment */
	int64_t earliest;   /* among those */
	VEC(struct rowless_chunk) chunks;
	struct spool spool; /* it is open if there are chunks */
	struct error fault;
};

/* Takes any record that becomes no row. One that has no time of its own gets @moment. */
void rowless_take(struct perf *perf, const struct perf_record *record, int64_t moment);
void rowless_store_free(struct rowless_store *store);

/* This gives the kept records in the order of their moments. perf's own, which describe the recording, come first. */
struct rowless_reader {
	struct error fault;

	/* The members below are private. */
	const struct perf *perf;
	struct text latest;
	VEC(struct rowless_chunk) unread; /* the earliest is last */
	VEC(struct rowless_item) items;	  /* a heap */
	char *given;
};

struct rowless_reader rowless_reader_start(struct perf *perf);
void rowless_reader_free(struct rowless_reader *reader);

/* Gives the next record, if its moment is before @until. It is valid until the next call. */
bool rowless_next(struct rowless_reader *reader, int64_t until, struct slice *record);
