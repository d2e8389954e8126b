/* Writes the selected rows as own bundles (loader/perfetto/own_form.h), and what Perfetto needs beside each row. */
#pragma once

#include "export/cut.h"
#include "export/perfetto/plans.h"

/* Adds each task that has a row and a name to cut->tasks, unless it is there. Returns false as a writer does. */
bool bundles_write(struct export *export, const struct plans *plans, struct cut *cut);
