/* A binary's DWARF, from the file itself or from its debug file. Hold the search's lock while you use it. */
#pragma once

#include <elfutils/libdw.h>

#include "loader/binaries/binary.h"

/* Returns NULL if there is none. The first call reads all of it. */
Dwarf *debug_info_of(struct binary *binary);

/* Returns the section .debug_frame, which some compilers write in place of .eh_frame, or NULL. */
Dwarf_CFI *debug_info_frames(struct binary *binary);

void debug_info_free(struct debug_info *info);
