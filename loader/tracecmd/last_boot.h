/* The LAST_BOOT_INFO option, which tells where the kernel and its modules lay when a persistent buffer was written. */
#pragma once

#include "loader/tracecmd/dat.h"

/* @bases has a line for each: an address, and "[kernel]" or a module's name. NULL if the buffer is of this boot. */
const struct relocation *last_boot_relocation(struct dat *dat, struct slice bases);
