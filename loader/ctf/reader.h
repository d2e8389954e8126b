/* Traces in the Common Trace Format, 1.8 and 2: LTTng's, perf's conversions, trnav's exports and any others. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops ctf_reader;
