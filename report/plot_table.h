/* A plot as records: one for each column of each series. */
#pragma once

#include "model/plot/columns.h"
#include "report/rows.h"

/* Writes one series. CSV has its heading only if that @is_first. With no series, the heading is all. */
void plot_write_records(const struct plot *plot, uint32_t series, enum row_format format, bool is_first,
			struct text *out);
