/*
 * What the parts of the trace.dat writer share. plan.c decides what of the recording's headers goes into the file.
 * Its pages are either copied (dat.c) or made anew from the rows (rebuild.c), and container.c lays it all out.
 */
#pragma once

#include "export/dat/container.h"

/*
 * Returns a plan with all of the recording's headers, but with no symbols and no CPUs yet. For a cut, it leaves out
 * what describes only the whole recording.
 */
struct dat_plan dat_plan_for(struct export *export, bool is_cut);
void dat_plan_free(struct dat_plan *plan);

/* The plan keeps a copy of the bytes. */
void plan_add_option(struct dat_plan *plan, unsigned id, struct slice payload);
void plan_add_section(struct dat_plan *plan, unsigned id, struct slice body);

/* Appends one line for the plan's saved names. */
void plan_put_saved_name(struct text *lines, int32_t task, const struct task_name *name);

/* Gives the plan the whole kallsyms of an input that is a trace.dat. @storage holds it, and must outlive its use. */
void plan_add_all_symbols(struct dat_plan *plan, struct export *export, struct text *storage);

/*
 * Pages that are made from rows have corrected times, which a reader must not correct again. So this makes the options
 * that scale times and shift a guest's neutral. Returns the offset that the other options still add to each time.
 */
uint64_t plan_take_corrected_times(struct dat_plan *plan);

/* Writes a file whose pages are made from the selected rows: a cut, a conversion, or what is sound of a damaged one. */
bool dat_rebuild(struct export *export);
