/* A recording that was compressed as a whole, with gzip or zstd. */
#pragma once

#include "loader/recording.h"

/* If it is one, its file becomes an unpacked temporary copy and its head is emptied. Damage costs what follows it. */
bool source_unwrap(struct source *source, struct error *err);
