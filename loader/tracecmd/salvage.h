/*
 * Version 7 describes each buffer after its data, so a file that is cut off or unfinished has sections that no option
 * leads to. They are found by walking the file, and each CPU's data by walking its chunks or pages.
 */
#pragma once

#include "loader/tracecmd/dat.h"

/* After the chain of options has been read as far as it goes. A sound file has nothing to find. */
void dat_salvage(struct dat *dat, uint64_t first_section);
