/* The tracers print their events with code of their own, and without a name. This module tells which event a line is.
 */
#pragma once

#include "loader/text/line.h"
#include "loader/text/parsed_event.h"

/* Identifies the event by the form of its text. It is KNOWN_UNNAMED if no tracer writes such a line. */
void tracers_begin_event(struct parsed_event *parsed, struct slice body);

/* Reads the layout of blk_classic and blkparse, "8,16  1  90.000120000  2750  D  R 7000 + 8 [loader]". */
bool tracers_parse_classic_blk(struct slice text, struct text_line *line);
