/* A zip archive that holds one file is opened as that file. */
#pragma once

#include "loader/recording.h"

/* Does nothing unless source->head is an archive's. Otherwise it replaces the source's file, and empties the head. */
bool source_unzip(struct source *source, struct error *err);
