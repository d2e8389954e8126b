/*
 * The drain moves pages from each CPU's trace_pipe_raw to the spool, which is the source's file. It works in *sweeps*,
 * each of which catches up with every CPU. The taker gets only whole sweeps, so that few rows come late.
 */
#pragma once

#include "loader/tracefs/tracefs.h"

/* Pages of one CPU in the spool, which become a block. */
struct page_run {
	uint64_t offset;
	uint32_t size, page_count;
	uint16_t cpu;
	bool ends_sweep;
};

struct page_runs {
	VEC(struct page_run) all;
};

/*
 * Opens the pipes and the spool, and reads no page yet. @add_cpu is called for each CPU that has a buffer; one that has
 * never been online may get one later.
 */
bool drain_open(struct tracefs *tracefs, void (*add_cpu)(struct tracefs *tracefs, uint16_t cpu), struct error *err);

/* Accepts NULL. */
void drain_free(struct drain *drain);

enum reception drain_receive(struct source *source, int stop_fd, struct error *cause);

/* Moves the oldest sweeps to @out, until those have @enough bytes. Returns true if more are left. */
bool drain_collect(struct drain *drain, uint64_t enough, struct page_runs *out);

static inline void page_runs_free(struct page_runs *runs)
{
	vec_free(runs->all);
}
