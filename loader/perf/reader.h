/* perf's perf.data: as a file, in the pipe format, or as a directory. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops perf_reader;
