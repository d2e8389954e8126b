/* The parts of a perf.data around its data section. It is always the plain file format, in the input's byte order. */
#pragma once

#include "export/perf/data.h"

struct container {
	struct export *export;
	struct perf *perf;

	/* The members below are private. */
	bool swap;
	size_t attr_count, attr_size;
	uint64_t attrs_at, data_at;
};

/* Writes all that comes before the data. */
bool container_begin(struct container *container);

/* Writes the features, of which @own is trnav's, and completes the header. */
bool container_end(struct container *container, const struct written_data *data, struct slice own);
