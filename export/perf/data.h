/*
 * The data section of an exported perf.data: the selected samples, the side band that they need and the records that
 * are not shown as rows, all merged in time order. Records are copied whole, except for the totals of a group read.
 */
#pragma once

#include "export/perf/moments.h"
#include "export/perf/needs.h"

/* This is what the rest of the file must say about the data. */
struct written_data {
	uint64_t size;
	int64_t first_sample, last_sample; /* both are 0 if no sample has a time */
	struct string_table paths;	   /* of the files that are mapped */
	struct moments moments;		   /* the caller asks for those that it needs */
};

void written_data_free(struct written_data *data);

/* Appends the section to the output. Returns false on a fault, or if the export was stopped. */
bool data_write(struct export *export, struct perf *perf, const struct needs *needs, struct written_data *data);

/* Returns a row's moment in the input, which --ts-offset does not move. */
static inline int64_t moment_of(const struct export *export, const struct position *position)
{
	return time_difference(position->time, export->trace->recording->sources.at[0]->added_time);
}
