/* What cannot be read where it lies is first made a plain temporary file, which takes the place of the source's. */
#pragma once

#include "loader/recording.h"

/* These two do nothing unless the head is of their kind, and else empty it: gzip or zstd; what `atrace -z` writes. */
bool source_unwrap(struct source *source, struct error *err);
bool source_unwrap_capture(struct source *source, struct error *err);

bool source_copy_pipe(struct source *source, struct error *err);
