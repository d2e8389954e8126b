/* A comparison's changes as a table and as records, and one item's durations as two histograms on one axis. */
#pragma once

#include "model/diff/diff.h"
#include "report/table_writer.h"

struct diff_table {
	struct table table;
	const struct diff *diff;
	VEC(const struct diff_change *) rows;
};

/* Has the changes of one @kind, as topic_name() gives it, and of one @name. Either may be NULL, for all. */
struct diff_table diff_table_make(const struct diff *diff, const char *kind, const char *name);
void diff_table_free(struct diff_table *changes);

/* Writes the first @most rows. */
void diff_table_write(struct diff_table *changes, enum row_format format, size_t most, struct text *out);

/* Its rows are the buckets from @first up to @end, which are all that either run has. */
struct paired_histogram {
	uint64_t counts[SIDE_COUNT][LOG2_BUCKET_COUNT];
	uint64_t totals[SIDE_COUNT];
	unsigned first, end;
	double tallest; /* the largest share of its own run that any bucket has */
};

struct paired_histogram paired_histogram_of(const struct diff_item *item);

/* Returns a bar's length, from 0 to 1. It goes by the share of its own run, as the runs' counts may differ. */
double paired_histogram_bar(const struct paired_histogram *histogram, enum side side, unsigned bucket);

/* Writes what the durations are of. */
void paired_histogram_print_title(const struct diff_item *item, struct text *out);

/* Writes nothing if the item has no durations. */
void paired_histogram_write(const struct diff *diff, const struct diff_item *item, struct text *out);
