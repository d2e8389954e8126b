/* The name of a branch of the call tree, in the room that there is. */
#pragma once

#include "model/calls/outline.h"
#include "tui/term/line.h"

/* Adds the name in at most @width columns. Returns false if it had to be shortened. */
bool line_add_branch(struct line *line, enum role role, const struct branch *branch, int width);
