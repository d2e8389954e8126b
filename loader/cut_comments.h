/*
 * A cut is an export of part of a recording. In ftrace text and CTF, comments carry its filter and its record (the
 * coverage, and the state at its start), and any notes. This module reads them back.
 */
#pragma once

#include "loader/recording.h"

#define CUT_LABEL "trnav cut"
#define CUT_FILTER_LABEL CUT_LABEL ", with only the events of: "
#define CUT_RECORD_LABEL CUT_LABEL ": "	     /* before a line of base64 */
#define CUT_NOTES_LABEL CUT_LABEL " notes: " /* likewise */

/* Takes the filter, the record and the notes from those @lines that begin with @prefix. Call it only while opening. */
void source_read_cut_comments(struct source *source, struct slice lines, const char *prefix);

/* Takes those three from a format that stores them in another way. Any may be empty, and all are copied. */
void source_take_cut(struct source *source, struct slice filter, struct slice record, struct slice notes);

/* Takes the faults that an export lists, one on each line. @lines must last as long as the recording. */
void source_take_earlier_damage(struct source *source, struct slice lines);
