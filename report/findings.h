/* A diagnosis: as sentences for its view and its subcommand, or as a record for each finding. */
#pragma once

#include "model/why/diagnosis.h"
#include "report/rows.h"

/* Describes the first @most findings, and then what to record. A finding's rows have LINK_FINDING and its number. */
void findings_describe(const struct diagnosis *diagnosis, size_t most, struct property_list *properties);

void findings_write(const struct diagnosis *diagnosis, enum row_format format, size_t most, struct text *out);
