/* A trace.dat whose pages are made from the selected rows: a cut, a conversion, or what is sound of a damaged one. */
#pragma once

#include "export/writer.h"

bool dat_rebuild(struct export *export);
