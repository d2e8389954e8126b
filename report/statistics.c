#include "report/statistics.h"

#include <ctype.h>

#include "base/text/escape.h"
#include "base/text/number.h"

enum { WIDEST_ALIGNED = 60, BAR_WIDTH = 20, MOST_COLUMNS = MOST_GROUP_KEYS + FIGURE_NONE };

struct layout {
	const struct statistics *statistics;
	size_t column_count;
	int widths[MOST_COLUMNS];
	struct text cell;
};

static void layout_free(struct layout *layout)
{
	text_free(&layout->cell);
}

/* @group is NULL for the heading. */
static int word_cell(struct layout *layout, const struct group *group, size_t column)
{
	const struct statistics *statistics = layout->statistics;
	const struct stats_query *query = statistics->query;
	struct text *cell = &layout->cell;

	cell->len = 0;
	if (!group)
		escape_for_display(cell, slice_of(stats_column_name(query, column)));
	else if (group != &statistics->whole || column >= query->keys.count)
		stats_print_cell(statistics, group, column, cell);
	else if (!column)
		text_string(cell, "(all)");
	for (size_t i = 0; !group && i < cell->len; i++)
		cell->at[i] = (char)toupper((unsigned char)cell->at[i]);
	return (int)utf8_length(text_slice(cell));
}

static void widen(struct layout *layout, const struct group *group)
{
	for (size_t column = 0; column < layout->column_count; column++) {
		int width = word_cell(layout, group, column);

		layout->widths[column] = CLAMP(width, layout->widths[column], WIDEST_ALIGNED);
	}
}

static void add_text_row(struct layout *layout, const struct group *group, double bar, struct text *out)
{
	int gap_rows = (int)(bar * BAR_WIDTH + 0.5);

	for (size_t column = 0; column < layout->column_count; column++) {
		int padding = layout->widths[column] - word_cell(layout, group, column);
		bool is_key = column < layout->statistics->query->keys.count;

		text_repeat(out, ' ', (column ? 2 : 0) + (is_key ? 0 : padding));
		text_add(out, text_slice(&layout->cell));
		text_repeat(out, ' ', is_key ? padding : 0);
	}
	text_repeat(out, ' ', gap_rows ? 2 : 0);
	text_repeat(out, '#', gap_rows);
	text_char(out, '\n');
}

static void write_text(const struct statistics *statistics, size_t sorted_by, size_t count, struct text *out)
{
	const struct group *groups = statistics->groups.all.at;
	SCOPED(layout) layout = { .statistics = statistics, .column_count = stats_column_count(statistics->query) };
	struct stats_bars bars = stats_bars_for(statistics, sorted_by);
	bool has_total = statistics->groups.all.count > 1;

	widen(&layout, NULL);
	if (has_total)
		widen(&layout, &statistics->whole);
	for (size_t i = 0; i < count; i++)
		widen(&layout, &groups[i]);
	add_text_row(&layout, NULL, 0, out);
	for (size_t i = 0; i < count; i++)
		add_text_row(&layout, &groups[i], stats_bar_length(&bars, &groups[i]), out);
	if (count < statistics->groups.all.count)
		text_printf(out, "(%s more)\n", grouped(statistics->groups.all.count - count).text);
	if (has_total)
		add_text_row(&layout, &statistics->whole, 0, out);
}

/* A key may be called as a figure is, as the field "count" of sys_enter_read. */
static void add_name(const struct stats_query *query, size_t column, bool is_json, struct text *out)
{
	const char *name = stats_column_name(query, column);
	SCOPED(text) unique = { 0 };
	size_t start = out->len;

	for (size_t other = query->keys.count; column < query->keys.count && other < stats_column_count(query); other++)
		if (strcmp(name, stats_column_name(query, other)) == 0)
			text_string(&unique, "fields.");
	text_string(&unique, name);
	(is_json ? escape_as_json : escape_for_display)(out, text_slice(&unique));
	if (!is_json)
		escape_csv_cell(out, start);
}

static void add_value(const struct statistics *statistics, const struct group *group, size_t column, bool is_json,
		      struct text *out)
{
	enum figure figure = stats_figure_in(statistics->query, column);
	size_t start = out->len;

	if (figure != FIGURE_NONE) {
		figure_print(group, figure, out);
		return;
	}
	struct label label = statistics_label(statistics, group, column);

	if (label.kind == LABEL_ADDRESS)
		label.kind = LABEL_NUMBER;
	if (is_json && label.kind == LABEL_TEXT)
		escape_as_json(out, label.text);
	else if (is_json && label.kind == LABEL_UNKNOWN)
		text_string(out, "null");
	else
		label_print(label, out);
	if (!is_json && label.kind == LABEL_TEXT)
		escape_csv_cell(out, start);
}

void statistics_write(enum row_format format, const struct statistics *statistics, size_t sorted_by, size_t most,
		      struct text *out)
{
	size_t count = MIN(most, statistics->groups.all.count), columns = stats_column_count(statistics->query);
	bool is_json = format == FORMAT_JSONL;

	if (format == FORMAT_TEXT) {
		write_text(statistics, sorted_by, count, out);
		return;
	}
	for (size_t column = 0; !is_json && column < columns; column++) {
		add_name(statistics->query, column, false, out);
		text_char(out, column + 1 < columns ? ',' : '\n');
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t column = 0; column < columns; column++) {
			const char *opening = is_json ? "{" : "";

			text_string(out, column ? "," : opening);
			if (is_json) {
				add_name(statistics->query, column, true, out);
				text_char(out, ':');
			}
			add_value(statistics, &statistics->groups.all.at[i], column, is_json, out);
		}
		text_string(out, is_json ? "}\n" : "\n");
	}
}
