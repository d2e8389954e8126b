/* Statistics as a table, for the view and the subcommand alike. Its columns are the keys, and then the figures. */
#pragma once

#include "model/stats/statistics.h"
#include "report/table_writer.h"

enum figure {
	FIGURE_COUNT,
	/* The rest are figures of the measure. */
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

/* Returns FIGURE_NONE for a key. */
static inline enum figure stats_figure_in(const struct stats_query *query, size_t column)
{
	return column < query->keys.count ? FIGURE_NONE : (enum figure)(column - query->keys.count);
}

/* Returns the column of the sum, or else that of the count. */
size_t stats_usual_order(const struct stats_query *query);

struct stats_table {
	struct table table;
	const struct statistics *statistics;
	struct arena names;
};

/* The table borrows from @statistics. */
struct stats_table stats_table_make(const struct statistics *statistics, struct table_sorting sorting);
void stats_table_free(struct stats_table *stats);

static inline const struct group *stats_table_group(const struct stats_table *stats, size_t line)
{
	return &stats->statistics->groups.all.at[table_row_at(&stats->table, line)];
}

/* Writes the first @most groups. Returns false if the table's sink does. */
bool stats_table_write(struct stats_table *stats, enum row_format format, size_t most, struct text *out);

/* Writes "left out: 3 events with no call_site". Returns false, with nothing written, if none were. */
bool statistics_describe_omissions(const struct statistics *statistics, struct text *out);

/*
 * Writes a warning if a key means the row's own column, though every event that was counted has a field of that name.
 * Returns false, with nothing written, if no key does.
 */
bool statistics_describe_ambiguity(const struct statistics *statistics, struct text *out);

/* Writes a filter that selects the group's events from those that were counted. */
void stats_phrase_group(const struct statistics *statistics, const struct group *group, struct formatter *formatter,
			struct text *out);
