#pragma once

#include "loader/reader.h"

extern const struct reader_ops text_reader;
