/* The kernel's tracefs, or one of its instances, which can only be followed. Nothing is ever written to it. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops tracefs_reader;

/*
 * Call it before a source's path is opened. It refuses, with advice, a part of tracefs that is out of reach, or whose
 * reading would empty the kernel's buffers although the user has not asked to follow it.
 */
bool tracefs_check_path(const struct source *source, struct error *err);
