/* A trace as text: the kernel's `trace` file, the output of `trace-cmd report`, and the like. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops text_reader;
