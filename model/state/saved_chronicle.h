/* The chronicle as the model's section of a saved index. */
#pragma once

#include "model/state/chronicle.h"

void chronicle_save(const struct chronicle *chronicle, struct text *out);

/* From the saved index if that has it, and otherwise as chronicle_make(). */
struct chronicle *chronicle_get(struct trace *trace, const struct progress *progress);
