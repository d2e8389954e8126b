/*
 * What trnav adds to a perf.data that it exports, in two places that perf ignores: a feature section, and the end of
 * each LOST record. docs/export.md has their layouts. Users keep such files, so every later release must read them.
 *
 * Besides what any cut carries, the section holds all that decided whether the original's programs could be trusted for
 * their symbols. The cut's own date and records would decide that differently.
 */
#pragma once

#include "base/containers/string_table.h"
#include "base/io/cursor.h"
#include "loader/binaries/binary.h"

struct perf;
struct perf_gap_row;
struct perf_record;

/* Records of mappings may have been lost after the moment @from and up to @to. */
struct mapping_doubt {
	int64_t from, to;
};

/* This is what a section that has been read leaves for the scan. */
struct cut_section {
	bool is_read, has_date;
	struct recording_date date;
	VEC(struct mapping_doubt) doubts;
	struct string_table binaries; /* each is an inode, a generation and a path */
	VEC(int64_t) first_mapped;    /* by their numbers */
};

void cut_section_read(struct perf *perf, struct cursor *cursor);
void cut_section_free(struct cut_section *section);

/* Gives the binaries the times at which the original first mapped them. */
void cut_section_date_binaries(struct perf *perf);

/* This is what the exporter puts into a section. Any part may be empty. */
struct cut_contents {
	struct slice filter, record, notes, damage;
	const struct mapping_doubt *doubts; /* in the export's moments */
	size_t doubt_count;
	const struct string_table *paths; /* of the files that the export maps */
};

/* Appends the section for an export of @perf. The caller holds the locks of its mappings. */
void cut_section_write(const struct perf *perf, const struct cut_contents *contents, struct text *out);

/* Appends a LOST record that stands for the gap row. Damage becomes a loss of unknown size. */
void cut_write_gap_row(const struct perf *perf, const struct perf_gap_row *gap_row, struct text *out);

/* Returns false unless the record is such a one, in a file whose section has been read. */
bool cut_read_gap_row(const struct perf *perf, const struct perf_record *record, struct perf_gap_row *gap_row);
