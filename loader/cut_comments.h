/* A cut in a format with comments, which is ftrace text or CTF, carries its filter and its record in those. */
#pragma once

#include "loader/recording.h"

#define CUT_LABEL "trnav cut"
#define CUT_FILTER_LABEL CUT_LABEL ", with only the events of: "
#define CUT_RECORD_LABEL CUT_LABEL ": " /* before a line of base64 */

/* Takes them from the @lines that begin with @prefix, if there are any. Only while opening. */
void source_read_cut_comments(struct source *source, struct slice lines, const char *prefix);
