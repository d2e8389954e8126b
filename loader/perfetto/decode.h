/* Makes the rows of a block of bundles: it merges each bundle's three lists, and restores who was running. */
#pragma once

#include "loader/recording.h"

void bundle_block_decode(const struct block *block, struct events *out);
