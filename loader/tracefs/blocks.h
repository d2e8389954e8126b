/*
 * A block is pages of one CPU that were read together. The kernel pads each to its full size, even if it has a single
 * event, so the spool keeps them *trimmed*: one after another, without the padding.
 */
#pragma once

#include "loader/tracefs/tracefs.h"

/* Trims the whole pages in @pages in place, and drops those that tell nothing. Returns how many are left. */
uint32_t tracefs_trim_pages(const struct dat *dat, struct text *pages);

void tracefs_decode(const struct block *block, struct events *out);
bool tracefs_read_pages(const struct block *block, struct text *out, struct error *err);
