/* The parts that give events their meaning: page layout, formats, symbols, strings and task names. */
#pragma once

#include "loader/tracecmd/dat.h"

/* In version 6 they follow one another from the cursor; in version 7 each has a section. */
bool dat_read_inline_metadata(struct dat *dat, struct cursor *cursor);
bool dat_read_metadata_sections(struct dat *dat, struct error *err);
