/* Statistics as a table with bars, or with one record for each group. */
#pragma once

#include "report/rows.h"
#include "report/stats_table.h"

/* The first @most groups. They have been sorted by the column @sorted_by. */
void statistics_write(enum row_format format, const struct statistics *statistics, size_t sorted_by, size_t most,
		      struct text *out);
