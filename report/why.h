/* The explanation of a wait as text, JSON or CSV. */
#pragma once

#include "model/why/why.h"
#include "report/rows.h"

void why_begin(enum row_format format, const struct recording *recording, struct text *out);

/* CSV has only the parts of the wait. */
void why_write(enum row_format format, const struct why *why, struct text *out);
