/*
 * The event formats of a tracefs. All are read at the start. Probes and modules bring more later, and those are found
 * before their first events are taken, by watching the lists of enabled and of dynamic events.
 *
 * The kernel gives the id of a probe that was removed to the next one. A recording has one format for each id, so the
 * newcomer gets an *alias*: an unused id, which is written into its events whenever their block is read.
 */
#pragma once

#include "loader/tracefs/tracefs.h"

bool formats_open(struct tracefs *tracefs, struct error *err);

/* Accepts NULL. */
void formats_free(struct formats *formats);

/* Looks for new formats, and says whether there are any. Call it after the pages that may need them were read. */
bool formats_look(struct tracefs *tracefs);

/*
 * Adds those, in a declaration. Their events begin at @offset in the spool. Returns true if events of theirs have
 * already been decoded as unknown ones.
 */
bool formats_declare(struct tracefs *tracefs, uint64_t offset);

/* Gives the block's freshly decoded rows their aliases, and notes ids that have no format. Any thread may call it. */
void formats_settle_rows(struct tracefs *tracefs, const struct block *block, struct events *events);

bool formats_have_aliases(const struct tracefs *tracefs);
