/* trace-cmd's trace.dat, versions 6 and 7. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops tracecmd_reader;
