/*
 * What an export needs to copy a perf.data's records into another one. All bytes are in the file's byte order. Any
 * thread may make these calls once the source is scanned.
 */
#pragma once

#include "loader/perf/cut_section.h"
#include "loader/perf/rowless.h"
#include "loader/recording.h"

/* Returns NULL unless the source is a perf.data. The writer only hands the result back to these calls. */
struct perf *perf_of(const struct source *source);

struct perf_facts {
	bool swap, has_time, is_backward, reads_counters, has_deferred_chains;
	bool has_other_kallsyms; /* the kernel's symbols come from a file, which is not part of a perf.data */
	size_t attr_count, feature_count;
	uint64_t skipped_records; /* those that are neither rows nor kept beside them */
};

struct perf_facts perf_facts(struct perf *perf);

struct stored_attr {
	struct slice bytes, ids;
	const char *name;
};

struct stored_attr perf_stored_attr(const struct perf *perf, size_t index);

/* Appends the feature's section as it was recorded. Appends nothing if the file has none. */
bool perf_load_feature(const struct perf *perf, unsigned feature, struct text *out, struct error *err);

/* Appends the build id section for an export that maps these @paths. */
void perf_write_build_ids(struct perf *perf, const struct string_table *paths, struct text *out);

/* Appends trnav's own section. */
void perf_write_cut_section(struct perf *perf, const struct cut_contents *contents, struct text *out);

/* Returns a copy, which the caller frees, of the intervals in which mappings may have been lost. */
struct mapping_doubt *perf_doubts(struct perf *perf, size_t *count);

/* Returns the record of a row that is no gap row. The rows of a group read share one. */
struct slice perf_record_of_row(const struct perf *perf, const struct events *events, uint32_t row);

/* Appends a record that stands for a gap row at @moment. */
void perf_write_gap_row(const struct perf *perf, const struct gap_row *gap_row, int64_t moment, struct text *out);

/* Appends the record which tells perf that it may go on to process those before. */
void perf_write_round(const struct perf *perf, struct text *out);

struct side_band {
	enum {
		SIDE_BAND_PASSING, /* it tells only of its own moment, as a switch does */
		SIDE_BAND_NAME,
		SIDE_BAND_FORK,
		SIDE_BAND_EXIT,
		SIDE_BAND_USER_MAPPING,
		SIDE_BAND_KERNEL, /* a mapping or symbol of the kernel's, which any task may need */
	} kind;
	int32_t process, task, parent_process, parent_task;
	struct slice path; /* of a mapping */
};

struct side_band perf_side_band(const struct perf *perf, struct slice bytes);

/* Says whether the type's records are switches, or tell of a task's name, birth or end. */
bool perf_type_is_switch(const struct perf *perf, uint16_t type);
bool perf_type_is_of_task(const struct perf *perf, uint16_t type);

/* Says whether the type's samples have stacks outside their call chains: copies to be unwound, branches, or deferred.
 */

/* A sample with a deferred call chain, and the later record that has the chain's user half, have the same link. */
struct chain_link {
	uint64_t owner; /* no two of an owner's chains are awaited at once */
	uint64_t cookie;
};

/* Returns false if the record is neither of those. */
bool perf_chain_link(const struct perf *perf, struct slice bytes, struct chain_link *link);

/*
 * A group read stores each counter's total, and its period is the change since the last one. So where samples are left
 * out, the totals must be counted anew.
 */
struct counter_totals {
	struct idmap keys;
	VEC(uint64_t) values;
};

void counter_totals_free(struct counter_totals *totals);

/* Adds @period to the counter whose rows are of @type, and writes all the totals into the sample's @bytes. */
void perf_recount(const struct perf *perf, struct counter_totals *totals, char *bytes, uint16_t type, uint64_t period);
