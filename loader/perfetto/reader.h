/* The reader of Perfetto's traces. perfetto.h says how it works. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops perfetto_reader;
