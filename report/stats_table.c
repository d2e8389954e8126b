#include "report/stats_table.h"

#include "base/text/number.h"
#include "model/messages.h"

static const struct {
	const char *name;
	enum cell_type type;
	int drop_rank;
	double percent;
} figures[FIGURE_NONE] = {
	[FIGURE_COUNT] = { .name = "count", .type = CELL_INTEGER },
	[FIGURE_SUM] = { .name = "sum", .type = CELL_SUM },
	[FIGURE_MIN] = { .name = "min", .type = CELL_INTEGER, .drop_rank = 2 },
	[FIGURE_MEAN] = { .name = "mean", .type = CELL_MEAN },
	[FIGURE_P50] = { .name = "p50", .type = CELL_INTEGER, .drop_rank = 3, .percent = 50 },
	[FIGURE_P90] = { .name = "p90", .type = CELL_INTEGER, .drop_rank = 1, .percent = 90 },
	[FIGURE_P99] = { .name = "p99", .type = CELL_INTEGER, .percent = 99 },
	[FIGURE_MAX] = { .name = "max", .type = CELL_INTEGER },
};

size_t stats_column_count(const struct stats_query *query)
{
	return query->keys.count + (query->measure ? FIGURE_NONE : 1);
}

const char *stats_column_name(const struct stats_query *query, size_t column)
{
	return column < query->keys.count ? query->keys.at[column].name : figures[column - query->keys.count].name;
}

size_t stats_usual_order(const struct stats_query *query)
{
	return query->keys.count + (query->measure ? FIGURE_SUM : FIGURE_COUNT);
}

static struct cell cell_at(const struct table *table, size_t row, const struct table_column *column,
			   struct text *scratch)
{
	const struct statistics *statistics = ((const struct stats_table *)table)->statistics;
	const struct group *group = row < table->row_count ? &statistics->groups.all.at[row] : &statistics->whole;
	enum figure figure = stats_figure_in(statistics->query, column->id);

	(void)scratch;
	if (figure == FIGURE_NONE)
		return (struct cell){ .key = statistics_label(statistics, group, column->id) };
	if (figure == FIGURE_COUNT)
		return (struct cell){ .number = (int64_t)group->count };
	const struct distribution *values = &statistics_values(statistics, group)->distribution;

	switch (figure) {
	case FIGURE_SUM:
	case FIGURE_MEAN:
		return (struct cell){ .values = values };
	case FIGURE_MIN:
		return (struct cell){ .number = values->min };
	case FIGURE_MAX:
		return (struct cell){ .number = values->max };
	default:
		break;
	}
	bool is_rough = values->count > DISTRIBUTION_KEPT && values->min != values->max;

	return (struct cell){ .accuracy = is_rough ? ACCURACY_ROUGH : ACCURACY_EXACT,
			      .number = distribution_percentile(values, figures[figure].percent) };
}

/*
 * A record needs distinct names, but a key may have the name of a figure, as the field "count" of sys_enter_read does.
 */
static const char *member_name(struct stats_table *stats, const char *key)
{
	const struct stats_query *query = stats->statistics->query;
	SCOPED(text) name = { 0 };

	for (size_t column = query->keys.count; column < stats_column_count(query); column++)
		if (strcmp(key, stats_column_name(query, column)) == 0)
			text_string(&name, "fields.");
	text_string(&name, key);
	return arena_string(&stats->names, text_slice(&name));
}

struct stats_table stats_table_make(const struct statistics *statistics, struct table_sorting sorting)
{
	const struct stats_query *query = statistics->query;
	size_t count = statistics->groups.all.count;
	struct stats_table stats = { .table = { .cell = cell_at,
						.trace = statistics->trace,
						.row_count = count,
						.bars = BARS_LINEAR,
						.bar_column = query->keys.count + FIGURE_COUNT },
				     .statistics = statistics };

	for (unsigned id = 0; id < stats_column_count(query); id++) {
		enum figure figure = stats_figure_in(query, id);
		const char *name = stats_column_name(query, id);
		struct table_column column = { .name = name, .title = name, .type = CELL_KEY, .id = id };

		if (figure == FIGURE_NONE) {
			column.name = member_name(&stats, name);
		} else {
			column.type = figures[figure].type;
			column.drop_rank = figures[figure].drop_rank;
		}
		table_add_column(&stats.table, column);
	}
	table_sort(&stats.table, sorting);
	return stats;
}

void stats_table_free(struct stats_table *stats)
{
	table_free(&stats->table);
	arena_free(&stats->names);
	*stats = (struct stats_table){ 0 };
}

bool stats_table_write(struct stats_table *stats, enum row_format format, size_t most, struct text *out)
{
	static const struct table_text_style style = { .spacing = { .gutter = 2, .widest_content = 60 },
						       .bar_width = 20,
						       .before_more = "(",
						       .after_more = " more)" };

	stats->table.has_total = stats->table.row_count > 1;
	if (format == FORMAT_TEXT)
		return table_write_text(&stats->table, &style, most, out);
	return table_write_records(&stats->table, format, most, out);
}

bool statistics_describe_omissions(const struct statistics *statistics, struct text *out)
{
	const struct stats_query *query = statistics->query;
	const char *between = " with no ";

	if (statistics->lacking) {
		text_printf(out, "left out: %s event%s", grouped(statistics->lacking).text,
			    plural(statistics->lacking));
		vec_each(key, query->keys) {
			if (key->kind < BY_CONTEXT)
				continue;
			text_printf(out, "%s%s", between, key->name);
			between = " or no ";
		}
		if (query->measure)
			text_printf(out, "%s%s", between, query->measure_text);
	}
	if (statistics->out_of_range)
		text_printf(out, "%s%s event%s where %s is 2^63 or more",
			    statistics->lacking ? ", and " : "left out: ", grouped(statistics->out_of_range).text,
			    plural(statistics->out_of_range), query->measure_text);
	return statistics->lacking || statistics->out_of_range;
}

bool statistics_describe_ambiguity(const struct statistics *statistics, struct text *out)
{
	vec_each(key, statistics->query->keys) {
		bool is_field = key->kind != BY_EXPRESSION && statistics->whole.count;

		vec_each(type, statistics->trace->recording->catalog.types)
			is_field &= !statistics->counted_types[(*type)->number] ||
				    (!(*type)->call && trace_field(statistics->trace, *type, slice_of(key->name)));
		if (is_field) {
			text_printf(out, "%s is the row's own; the event's field is fields.%s", key->name, key->name);
			return true;
		}
	}
	return false;
}
