/*
 * Values over time, boiled down to a row of bins for each *series*, which is one combination of the keys' values. A bin
 * keeps its extremes and where they are, so no spike is lost, and memory does not grow with the values. Nothing depends
 * on the order in which they are added.
 *
 * A plot may be read while it fills, so whoever adds or reads holds @lock.
 */
#pragma once

#include "model/plot/spec.h"
#include "model/stats/extremes.h"
#include "model/timeline/bin_builder.h"

enum { NO_SERIES = UINT32_MAX, BILLION = 1000000000 };

/* Why a value is not in the plot. */
enum unplotted { UNPLOTTED_HUGE_INTEGER, UNPLOTTED_HUGE_REAL, UNPLOTTED_TEXT, UNPLOTTED_COUNT };

struct plot_bin {
	struct distribution values; /* only its totals */
	struct extremes extremes;
	/* The rest is only for a level. */
	enum { LAST_NONE, LAST_KNOWN, LAST_UNKNOWN } last_kind;
	int64_t last;
	struct position last_at;
};

struct plot_series {
	struct plot_bin *bins;
	uint64_t *heat;		/* LOG2_BUCKET_COUNT counts for each bin; NULL unless the spec has heat */
	struct plot_bin before; /* what came before the first bin */
	uint64_t count;
	bool is_real; /* some of its values are real numbers, so all are kept in billionths */
	uint16_t cpu; /* the only one whose losses matter, or CPU_UNKNOWN */
};

struct plot {
	const struct plot_spec *spec;
	struct trace *trace;
	struct scale scale;
	int64_t first, last; /* nothing is known outside these times */
	bool is_in_ticks;
	size_t most_series;
	bool fills_in; /* it is gathered from left to right, for a reader that does not wait */

	/* A close-up has the series and the gaps of this plot, and takes from it all that is before @reach. */
	const struct plot *whole;
	int64_t reach;

	pthread_mutex_t lock;
	size_t ready_bins;
	VEC(const char *) key_names;
	struct combinations combinations; /* they number the series */
	VEC(struct plot_series) series;
	struct coverage coverage; /* every gap is LOST_ANY here */
	bool has_too_many_series;
	bool is_thinned; /* a cut has left out some of its events, so no level is known to hold */
	uint64_t unplotted[UNPLOTTED_COUNT];
	uint64_t spans_apart[DOUBT_COUNT];
	struct text missing_events; /* what to record, if there are no spans */
	struct arena arena;
};

/* The plot covers both times with @count bins, and has as many series as fit in @most_bytes. @spec must outlive it. */
struct plot *plot_new(const struct plot_spec *spec, struct trace *trace, int64_t first, int64_t last, size_t count,
		      size_t most_bytes);

/* Returns an empty plot of the same things on another scale. @whole must be finished, and must outlive it. */
struct plot *plot_new_close_up(const struct plot *whole, const struct scale *scale);
void plot_free(struct plot *plot);

/* Drops the values, and keeps the series. */
void plot_clear(struct plot *plot);

/* These name the keys of the series. They do nothing to a close-up, which has its keys already. */
void plot_name_keys(struct plot *plot, const struct stats_query *query);
void plot_add_key(struct plot *plot, const char *name);

/* Finds or adds the series whose labels in @plot's combinations are these. Returns NO_SERIES if there are too many. */
uint32_t plot_find_series(struct plot *plot, const uint32_t *labels);

static inline struct label plot_label(const struct plot *plot, uint32_t series, size_t key)
{
	return combinations_label(&plot->combinations, (uint32_t)series, key);
}

/* @number is that of a series. */
void plot_add(struct plot *plot, uint32_t number, int64_t value, const struct position *position);

/* From here on the level is not known. */
void plot_interrupt(struct plot *plot, uint32_t series, const struct position *position);
void plot_add_gap(struct plot *plot, uint16_t cpu, struct gap gap);

void plot_bin_merge(struct plot_bin *into, const struct plot_bin *from);

struct series_list {
	VEC(uint32_t) numbers;
	size_t left_out;
};

/* Lists the @most series that have the most values, in the order of their labels. */
struct series_list plot_list_series(const struct plot *plot, size_t most);
void series_list_free(struct series_list *list);
