/*
 * This module takes off what other programs put before a trace's lines: dmesg, the journal, a mail's quotation, grep or
 * diff. They may be stacked in any order.
 *
 * A *sure* prefix is like nothing that a tracer writes. A *doubtful* one, such as "file:" or "-", could also begin the
 * name of a task or of a buffer. So it is taken off only if the line makes no sense with it, and does without it.
 */
#pragma once

#include "base/text/slice.h"

struct slice without_sure_prefixes(struct slice line);

/* Takes off one prefix after another until @makes_sense. If it never does, this returns false and leaves the @line. */
bool eat_doubtful_prefixes(struct slice *line, bool (*makes_sense)(struct slice rest, void *context), void *context);
