/* What the index says about the recording as a whole: whether it is sound. */
#pragma once

#include "model/trace.h"

/*
 * Why events of different buffers or files cannot be put in order. Returns that in two words; NULL, with nothing
 * written, if they can.
 */
const char *overview_clock_warning(struct trace *trace, struct text *out);

/* "461 events lost in 2 places"; false, with nothing written, if there were no losses. */
bool overview_losses(const struct stream_totals *totals, struct text *out);

/* Damage outside the events, and then the gap rows in the blocks that have been indexed. Each is safe to display. */
typedef void trouble_visitor(void *context, bool is_damage, const char *description);
void overview_visit_trouble(struct trace *trace, trouble_visitor *visit, void *context);

/* What the readers have had to say that is not damage. */
void overview_visit_notes(struct trace *trace, trouble_visitor *visit, void *context);

uint64_t overview_damage_count(struct trace *trace);

/* Read the texts that are otherwise left until someone asks for them, so that any damage in them is noted. */
void overview_verify_texts(struct trace *trace);

/* "cause (at 0x2f1000)", escaped. */
void error_describe(const struct error *err, struct text *out);

/* What an open_watcher is told, as "unpacking 40%". */
void overview_opening(const char *doing, uint64_t done, uint64_t total, struct text *out);
