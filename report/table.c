#include "report/table.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text/escape.h"
#include "loader/kernel/scheduler.h"
#include "model/times.h"

void table_free(struct table *table)
{
	vec_free(table->columns);
	free(table->order);
	table->order = NULL;
	table->row_count = 0;
}

static struct cell cell_of_row(const struct table *table, size_t row, size_t column, struct text *scratch)
{
	scratch->len = 0;
	return table->cell(table, row, &table->columns.at[column], scratch);
}

struct cell table_cell(const struct table *table, size_t line, size_t column, struct text *scratch)
{
	return cell_of_row(table, table_row_at(table, line), column, scratch);
}

void table_print_title(const struct table *table, size_t column, struct text *out)
{
	const struct table_column *titled = &table->columns.at[column];
	size_t start = out->len;

	escape_for_display(out, slice_of(titled->title ?: titled->name));
	for (size_t i = start; i < out->len; i++)
		out->at[i] = (char)toupper((unsigned char)out->at[i]);
}

/* Groups the digits of the number that begins at @start, which may have a sign and a fraction. */
static void add_commas(struct text *out, size_t start)
{
	size_t first_digit = start + (out->at[start] == '-'), end = first_digit;

	while (end < out->len && isdigit((unsigned char)out->at[end]))
		end++;
	while (end > first_digit + 3) {
		end -= 3;
		text_insert_fill(out, end, ',', 1);
	}
}

static void print_grouped(enum cell_type type, const struct cell *cell, struct text *out)
{
	size_t start = out->len;

	if (type == CELL_SUM)
		distribution_print_sum(cell->values, out);
	else if (type == CELL_MEAN)
		text_printf(out, "%.1f", distribution_mean(cell->values));
	else
		text_signed(out, cell->number);
	add_commas(out, start);
}

static void print_key(struct label key, struct text *out)
{
	if (key.kind == LABEL_UNKNOWN)
		text_char(out, '?');
	else if (key.kind == LABEL_TEXT && !key.text.len)
		text_string(out, "\"\"");
	else
		label_print(key, out);
}

struct short_text billionths_text(int64_t number)
{
	/* A time in seconds is such a number too, but keeps its last zeros. */
	struct short_text text = time_text(number, false);
	size_t len = strlen(text.text);

	while (text.text[len - 1] == '0')
		len--;
	text.text[len - (text.text[len - 1] == '.')] = '\0';
	return text;
}

static void print_task(const struct table *table, const struct task_cell *task, struct text *out)
{
	SCOPED(text) label = { 0 };

	names_label(table->trace->names, task->source, task->id, task->naming, &label);
	escape_for_display(out, text_slice(&label));
}

static void print_priority(int64_t priority, struct text *out)
{
	struct short_text shown = priority_text((int)priority);

	if (shown.text[0])
		text_string(out, shown.text);
	else
		text_signed(out, priority);
}

void cell_print(const struct table *table, enum cell_type type, const struct cell *cell, struct text *out)
{
	bool is_brief = table->is_brief || cell->accuracy == ACCURACY_ROUGH;

	if (cell->is_unknown) {
		text_char(out, '-');
		return;
	}
	if (cell->accuracy == ACCURACY_ROUGH)
		text_char(out, '~');
	if (cell->accuracy == ACCURACY_AT_LEAST)
		text_string(out, table->at_least_sign ?: ">");
	switch (type) {
	case CELL_TEXT:
	case CELL_WORDED:
		escape_for_display(out, cell->text);
		break;
	case CELL_TASK:
		print_task(table, &cell->task, out);
		break;
	case CELL_KEY:
		print_key(cell->key, out);
		break;
	case CELL_DURATION:
		text_string(out,
			    (is_brief ? brief_duration_text : duration_text)(cell->number, table->is_in_ticks).text);
		break;
	case CELL_BILLIONTHS:
		text_string(out, billionths_text(cell->number).text);
		break;
	case CELL_TIME:
		text_string(out, time_text(cell->number, table->is_in_ticks).text);
		break;
	case CELL_PRIORITY:
		print_priority(cell->number, out);
		break;
	case CELL_PERCENT:
		text_printf(out, "%" PRId64 ".%02" PRId64 "%%", cell->number / 100, cell->number % 100);
		break;
	default:
		print_grouped(type, cell, out);
	}
}

void table_print_row_cell(const struct table *table, size_t row, size_t column, struct text *out)
{
	SCOPED(text) scratch = { 0 };

	if (row == table->row_count && column_is_text(&table->columns.at[column])) {
		text_string(out, column ? "" : "(all)");
		return;
	}
	struct cell cell = cell_of_row(table, row, column, &scratch);

	cell_print(table, table->columns.at[column].type, &cell, out);
}

void table_print_cell(const struct table *table, size_t line, size_t column, struct text *out)
{
	table_print_row_cell(table, table_row_at(table, line), column, out);
}

/* The column must have numbers, which need no scratch space. */
static long double value_of(const struct table *table, size_t row, size_t column)
{
	enum cell_type type = table->columns.at[column].type;
	struct cell cell = cell_of_row(table, row, column, &(struct text){ 0 });

	if (type == CELL_MEAN)
		return distribution_mean(cell.values);
	if (type == CELL_PRIORITY)
		return cell.is_unknown ? INT64_MIN : -cell.number;
	if (type != CELL_SUM)
		return cell.number;
	int64_t sum = distribution_sum(cell.values);
	bool has_overflowed = sum == INT64_MIN || sum == INT64_MAX;

	return has_overflowed ? (long double)distribution_mean(cell.values) * cell.values->count : sum;
}

/* What a row is compared by is taken from its cells once, and not in each comparison. */
struct sort_entry {
	union {
		long double value;
		const char *text;
	};
	struct label first_key;
	uint32_t row;
};

static int compare_keys(const struct table *table, const struct sort_entry *a, const struct sort_entry *b,
			size_t column)
{
	struct text unused = { 0 };

	if (column == 0)
		return label_order(a->first_key, b->first_key);
	return label_order(cell_of_row(table, a->row, column, &unused).key,
			   cell_of_row(table, b->row, column, &unused).key);
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct sort_entry *a = left, *b = right;
	const struct table *table = context;
	const struct table_column *sorted = &table->columns.at[table->sorting.column];
	int order;

	if (sorted->type == CELL_KEY)
		order = compare_keys(table, a, b, table->sorting.column);
	else if (column_is_text(sorted))
		order = strverscmp(a->text, b->text);
	else
		order = COMPARE(b->value, a->value);
	if (table->sorting.is_reversed)
		order = -order;
	for (size_t column = 0; !order && column < table->columns.count; column++)
		if (table->columns.at[column].type == CELL_KEY)
			order = compare_keys(table, a, b, column);
	return order ? order : COMPARE(a->row, b->row);
}

static void fill_entry(const struct table *table, size_t row, struct arena *texts, struct sort_entry *entry)
{
	size_t column = table->sorting.column;
	const struct table_column *sorted = &table->columns.at[column];
	SCOPED(text) scratch = { 0 };
	SCOPED(text) printed = { 0 };

	entry->row = (uint32_t)row;
	if (table->columns.at[0].type == CELL_KEY)
		entry->first_key = cell_of_row(table, row, 0, &scratch).key;
	if (!column_is_text(sorted)) {
		entry->value = value_of(table, row, column);
	} else if (sorted->type != CELL_KEY) {
		struct cell cell = cell_of_row(table, row, column, &scratch);

		cell_print(table, sorted->type, &cell, &printed);
		entry->text = arena_string(texts, text_slice(&printed));
	}
}

void table_sort(struct table *table, struct table_sorting sorting)
{
	struct sort_entry *entries = NEW_ARRAY(struct sort_entry, table->row_count);
	SCOPED(arena) texts = { 0 };

	table->sorting = sorting;
	for (size_t row = 0; row < table->row_count; row++)
		fill_entry(table, row, &texts, &entries[row]);
	qsort_r(entries, table->row_count, sizeof(*entries), compare_entries, table);
	if (!table->order)
		table->order = NEW_ARRAY(uint32_t, table->row_count);
	for (size_t line = 0; line < table->row_count; line++)
		table->order[line] = entries[line].row;
	free(entries);
	table_scale_bars(table);
}

/* Returns the number of binary digits, interpolated in a straight line from one power of two to the next. */
static double rough_logarithm(int64_t count)
{
	unsigned bucket = log2_bucket_of(count);

	return bucket ? bucket - 1 + (double)count / (double)log2_bucket_floor(bucket) : 0;
}

static long double unscaled_bar(const struct table *table, size_t row)
{
	if (table->bars == BARS_LOGARITHMIC)
		return rough_logarithm((int64_t)value_of(table, row, table->bar_column));
	bool is_sorted_by_text = column_is_text(&table->columns.at[table->sorting.column]);
	long double value = value_of(table, row, is_sorted_by_text ? table->bar_column : table->sorting.column);

	return value < 0 ? -value : value;
}

void table_scale_bars(struct table *table)
{
	table->longest_bar = 0;
	for (size_t row = 0; table->bars != BARS_NONE && row < table->row_count; row++)
		table->longest_bar = MAX(table->longest_bar, unscaled_bar(table, row));
}

double table_bar(const struct table *table, size_t line)
{
	if (table->longest_bar <= 0 || line >= table->row_count)
		return 0;
	return (double)(unscaled_bar(table, table_row_at(table, line)) / table->longest_bar);
}
