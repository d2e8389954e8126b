/* A profile as an indented tree, or with one record for each branch. */
#pragma once

#include "model/calls/outline.h"
#include "report/rows.h"

void outlines_begin(enum row_format format, struct text *out);

/* @out is handed to @flush and emptied whenever it has grown large. False if @flush was. */
bool outlines_add(enum row_format format, struct outline *outline, struct pruning pruning, struct text *out,
		  bool (*flush)(struct slice text));
