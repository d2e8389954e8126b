/* What the index says about the recording as a whole: whether it is sound. */
#pragma once

#include "model/trace.h"

/*
 * If the events of different buffers or files cannot be put in order, this writes why, and returns the reason in two
 * words. Otherwise it writes nothing, and returns NULL.
 */
const char *overview_clock_warning(struct trace *trace, struct text *out);

/* Writes "461 events lost in 2 places". Returns false, with nothing written, if there were no losses. */
bool overview_losses(const struct stream_totals *totals, struct text *out);

/* Visits the damage outside the events, and then the gap rows that are indexed. Each text is safe to display. */
typedef void trouble_visitor(void *context, bool is_damage, const char *description);
void overview_visit_trouble(struct trace *trace, trouble_visitor *visit, void *context);

/* Visits the readers' remarks that are not about damage. */
void overview_visit_notes(struct trace *trace, trouble_visitor *visit, void *context);

uint64_t overview_damage_count(struct trace *trace);

/* Reads the texts that are otherwise loaded on demand, so that any damage in them is noted. */
void overview_verify_texts(struct trace *trace);

/* Writes "cause (at 0x2f1000)", escaped for display. */
void error_describe(const struct error *err, struct text *out);

/* Writes what an open_watcher has been told, as "unpacking 40%". */
void overview_opening(const char *doing, uint64_t done, uint64_t total, struct text *out);
