/* Filters written for the user, in the same language that they type. */
#pragma once

#include "model/formatter.h"
#include "model/stats/event_counts.h"

/* Appends a filter for the events that have any of the @values, which are numbered as in event_counts.h. */
void phrase_dimension(const struct recording *recording, enum dimension dimension, const int32_t *values, size_t count,
		      struct text *out);

/* Appends a filter for the events whose field has the value that it has in @row. */
void phrase_field(struct formatter *formatter, const struct row *row, const struct field *field, struct text *out);

/* Appends "FILE == ... && ", to put before a term; or nothing if there is only one source. */
void phrase_source(const struct source *source, struct text *out);
