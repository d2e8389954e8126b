/* From a block of records to rows in time order. */
#pragma once

#include "loader/reader.h"

void perf_decode(const struct block *block, struct events *out);
