/* This says why addresses in a program have no names, and what would give them some. */
#pragma once

#include "loader/binaries/binary.h"
#include "model/calls/function.h"
#include "model/trace.h"

/* Appends a sentence about one file. Returns false, and writes nothing, if nothing could give it more names. */
bool missing_names_explain(const struct binary *binary, struct text *out);

/* Appends a sentence if the function has no name, or stands for callers that are not known. */
void missing_names_of_function(struct trace *trace, const struct function *function, struct text *out);

/*
 * Gives @visit a sentence for each reason, with the files in which it has cost a name so far. So call it after the
 * names have been shown.
 */
void missing_names_visit(struct trace *trace, void (*visit)(void *context, const char *sentence), void *context);
