/* What of a recording's headers goes into a trace.dat. */
#pragma once

#include "export/dat/container.h"

/* NULL if the recording is in another format. */
const struct dat *plan_source_dat(const struct source *source);

/* All of them, but no symbols and no CPUs yet. A cut leaves out what describes only the whole. */
struct dat_plan dat_plan_for(struct export *export, bool is_cut);
void dat_plan_free(struct dat_plan *plan);

void plan_add_option(struct dat_plan *plan, unsigned id, struct slice payload);
void plan_add_all_symbols(struct dat_plan *plan, struct export *export, struct text *storage);

/*
 * For pages that are made from rows, whose times are corrected: the options that scale and shift them become ones that
 * change nothing. Returns what the rest still add to each time.
 */
uint64_t plan_take_corrected_times(struct dat_plan *plan);
