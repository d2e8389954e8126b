/* Traces in the Common Trace Format, 1.8 and 2: LTTng's, perf's conversions, trnav's exports and any others. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops ctf_reader;

/* Says whether a file with this @name and these first bytes is the metadata or a stream of a CTF trace. */
bool ctf_is_trace_file(const char *name, struct slice head);
