/* Statistics as a table, for the view and the subcommand alike. Its columns are the keys, and then the figures. */
#pragma once

#include "model/stats/statistics.h"

enum figure {
	FIGURE_COUNT,
	/* Of the measure. */
	FIGURE_SUM,
	FIGURE_MIN,
	FIGURE_MEAN,
	FIGURE_P50,
	FIGURE_P90,
	FIGURE_P99,
	FIGURE_MAX,
	FIGURE_NONE
};

size_t stats_column_count(const struct stats_query *query);
const char *stats_column_name(const struct stats_query *query, size_t column);

/* FIGURE_NONE for a key. */
static inline enum figure stats_figure_in(const struct stats_query *query, size_t column)
{
	return column < query->keys.count ? FIGURE_NONE : (enum figure)(column - query->keys.count);
}

/* The sum, or else the count. */
size_t stats_usual_order(const struct stats_query *query);

/* Keys go upward and figures downward, unless it @is_reversed. Ties go by the keys. */
void statistics_sort(struct statistics *statistics, size_t column, bool is_reversed);

/* With every digit and nothing else. */
void figure_print(const struct group *group, enum figure figure, struct text *out);

/* For people: with commas, and with a ~ if it is only within 1%. Safe to display. */
void stats_print_cell(const struct statistics *statistics, const struct group *group, size_t column, struct text *out);

/* A bar shows the figure that the table is sorted by, or else the count, against the largest of its kind. */
struct stats_bars {
	enum figure figure;
	long double largest;
};

struct stats_bars stats_bars_for(const struct statistics *statistics, size_t sorted_by);

/* From 0 to 1. */
double stats_bar_length(const struct stats_bars *bars, const struct group *group);

/* "left out: 3 events with no call_site". False, with nothing written, if none were. */
bool statistics_describe_omissions(const struct statistics *statistics, struct text *out);

/* Likewise, if a key means the row's own though every event that was counted has a field of that name. */
bool statistics_describe_ambiguity(const struct statistics *statistics, struct text *out);

/* A filter that picks the group's events from those that were counted. */
void stats_phrase_group(const struct statistics *statistics, const struct group *group, struct formatter *formatter,
			struct text *out);
