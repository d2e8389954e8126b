/* The option by which a cut tells what it lacks, and how things stood at its start. Its layout is in layout.h. */
#pragma once

#include "export/dat/usage.h"

/* The filters as one, after any that the recording was itself cut by. A range of time is not one of them. */
void cut_describe_filter(const struct export *export, struct text *out);

/* The tasks of the state are added to @usage. False if the export was stopped. */
bool cut_add_option(struct export *export, struct span filter, struct usage *usage, struct dat_plan *plan);
