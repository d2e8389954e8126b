#include "report/plot_table.h"

#include <math.h>

#include "report/table_writer.h"

/* The keys' columns have the ids from MEMBER_COUNT on. */
enum member {
	MEMBER_BEGIN,
	MEMBER_END,
	MEMBER_VALUES,
	MEMBER_MIN,
	MEMBER_MEAN,
	MEMBER_MAX,
	MEMBER_GAP,
	MEMBER_LEVEL,
	MEMBER_COUNT
};

static const struct table_column members[MEMBER_COUNT] = {
	{ .name = "begin", .type = CELL_TIME, .id = MEMBER_BEGIN },
	{ .name = "end", .type = CELL_TIME, .id = MEMBER_END },
	{ .name = "count", .type = CELL_INTEGER, .id = MEMBER_VALUES },
	{ .name = "min", .type = CELL_INTEGER, .id = MEMBER_MIN },
	{ .name = "mean", .type = CELL_MEAN, .id = MEMBER_MEAN },
	{ .name = "max", .type = CELL_INTEGER, .id = MEMBER_MAX },
	{ .name = "gap", .type = CELL_DURATION, .id = MEMBER_GAP },
	{ .name = "level", .type = CELL_INTEGER, .id = MEMBER_LEVEL },
};

struct plot_table {
	struct table table;
	const struct plot *plot;
	uint32_t series;
	struct plot_columns columns;
};

/* A double may round the mean of the greatest values to more than any of them. */
static int64_t mean_in_whole_units(const struct distribution *values)
{
	double mean = distribution_mean(values);

	return mean >= (double)values->max ? values->max : MAX(llround(mean), values->min);
}

static struct cell cell_at(const struct table *table, size_t row, const struct table_column *member,
			   struct text *scratch)
{
	const struct plot_table *self = (const struct plot_table *)table;
	const struct plot_column *column = &self->columns.all.at[row];
	const struct distribution *values = &column->bin.values;
	bool has_no_value = !values->count || self->plot->spec->subject == PLOT_RATE;

	(void)scratch;
	switch (member->id) {
	case MEMBER_BEGIN:
		return (struct cell){ .number = column->begin };
	case MEMBER_END:
		return (struct cell){ .number = column->end };
	case MEMBER_VALUES:
		return (struct cell){ .number = (int64_t)values->count };
	case MEMBER_MIN:
		return (struct cell){ .is_unknown = has_no_value, .number = values->min };
	case MEMBER_MEAN:
		if (self->columns.is_real && !has_no_value)
			return (struct cell){ .number = mean_in_whole_units(values) };
		return (struct cell){ .is_unknown = has_no_value, .values = values };
	case MEMBER_MAX:
		return (struct cell){ .is_unknown = has_no_value, .number = values->max };
	case MEMBER_GAP:
		return (struct cell){ .number = (int64_t)column->gap };
	case MEMBER_LEVEL:
		return (struct cell){ .is_unknown = !column->knows_leaving, .number = column->leaving };
	default:
		return (struct cell){ .key = plot_label(self->plot, self->series, member->id - MEMBER_COUNT) };
	}
}

/* A key may have a member's name, as the field "count" of sys_enter_read does. */
static const char *name_of_key(const char *key, struct arena *names)
{
	SCOPED(text) name = { 0 };

	for (size_t i = 0; i < MEMBER_COUNT; i++)
		if (strcmp(key, members[i].name) == 0)
			text_string(&name, "fields.");
	text_string(&name, key);
	return arena_string(names, text_slice(&name));
}

void plot_write_records(const struct plot *plot, uint32_t series, enum row_format format, bool is_first,
			struct text *out)
{
	struct plot_table self = { .table = { .cell = cell_at, .trace = plot->trace }, .plot = plot, .series = series };
	SCOPED(arena) names = { 0 };

	for (unsigned key = 0; key < plot->key_names.count; key++)
		table_add_column(&self.table,
				 (struct table_column){ .name = name_of_key(plot->key_names.at[key], &names),
							.type = CELL_KEY,
							.id = MEMBER_COUNT + key });
	for (size_t i = 0; i < (plot->spec->is_level ? MEMBER_COUNT : MEMBER_LEVEL); i++) {
		struct table_column member = members[i];
		bool is_value = i == MEMBER_MIN || i == MEMBER_MEAN || i == MEMBER_MAX || i == MEMBER_LEVEL;

		if (is_value && series != NO_SERIES && plot->series.at[series].is_real)
			member.type = CELL_BILLIONTHS;
		table_add_column(&self.table, member);
	}
	if (is_first)
		table_write_records(&self.table, format, 0, out);
	if (series != NO_SERIES)
		self.columns = plot_columns_of(plot, series, &plot->scale);
	for (size_t i = 0; i < self.columns.all.count; i++)
		if (self.columns.all.at[i].is_ready)
			table_write_record(&self.table, format, i, out);
	plot_columns_free(&self.columns);
	table_free(&self.table);
}
