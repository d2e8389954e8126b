/* A block's packets as rows: events with their times and tasks, and gap rows for what was lost or cannot be read. */
#pragma once

#include "loader/ctf/ctf.h"

void ctf_decode(const struct block *block, struct events *out);
