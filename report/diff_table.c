#include "report/diff_table.h"

#include <math.h>

#include "report/diff_words.h"
#include "report/tree.h"

enum diff_column {
	DIFF_KIND,
	DIFF_NAME,
	DIFF_FIGURE,
	DIFF_BEFORE,
	DIFF_AFTER,
	DIFF_GROWTH,
	DIFF_VERDICT,
	DIFF_COST,
	DIFF_RATES
};

static const char *const verdict_names[] = { [VERDICT_SAME] = "same",
					     [VERDICT_CHANCE] = "chance",
					     [VERDICT_SMALL] = "small",
					     [VERDICT_EXPLAINED] = "length",
					     [VERDICT_SIGNIFICANT] = "sure" };

/* The cost is shown once for an item, beside the figure that it is the change of. */
static bool shows_cost(const struct diff_change *change)
{
	return change->item->cost && change->figure == item_main_figure(change->item);
}

static void print_rates(const struct diff *diff, const struct diff_change *change, struct text *out)
{
	double before = diff_rate(diff, change->item, change->figure, BEFORE);
	double after = diff_rate(diff, change->item, change->figure, AFTER);

	if (!isnan(before + after))
		text_printf(out, "%s to %s", diff_rate_text(before).text, diff_rate_text(after).text);
}

static struct cell cell_of_change(const struct table *table, size_t row, const struct table_column *column,
				  struct text *scratch)
{
	const struct diff_table *changes = (const struct diff_table *)table;
	const struct diff_change *change = changes->rows.at[row];
	const struct diff_item *item = change->item;

	scratch->len = 0;
	switch ((enum diff_column)column->id) {
	case DIFF_KIND:
		return (struct cell){ .text = slice_of(topic_name(item->topic)) };
	case DIFF_FIGURE:
		return (struct cell){ .text = slice_of(figure_name(item->topic, change->figure)) };
	case DIFF_VERDICT:
		if (item->topic == TOPIC_PROFILE && item->figures[change->figure].verdict == VERDICT_EXPLAINED)
			return (struct cell){ .text = slice_of("others") };
		return (struct cell){ .text = slice_of(verdict_names[item->figures[change->figure].verdict]) };
	case DIFF_NAME:
		diff_print_subject(item, scratch);
		break;
	case DIFF_BEFORE:
	case DIFF_AFTER:
		text_string(scratch, diff_value_text(changes->diff, item, change->figure,
						     column->id == DIFF_BEFORE ? BEFORE : AFTER)
					     .text);
		break;
	case DIFF_GROWTH:
		text_string(scratch, diff_growth_text(item, change->figure).text);
		break;
	case DIFF_COST:
		text_string(scratch, shows_cost(change) ? diff_cost_text(changes->diff, item->cost).text : "");
		break;
	case DIFF_RATES:
		print_rates(changes->diff, change, scratch);
		break;
	}
	return (struct cell){ .text = text_slice(scratch) };
}

struct diff_table diff_table_make(const struct diff *diff, const char *kind, const char *name)
{
	static const struct table_column columns[] = {
		{ .name = "kind", .type = CELL_TEXT, .id = DIFF_KIND },
		{ .name = "name", .type = CELL_TEXT, .id = DIFF_NAME },
		{ .name = "figure", .type = CELL_TEXT, .id = DIFF_FIGURE },
		{ .name = "before", .type = CELL_WORDED, .id = DIFF_BEFORE },
		{ .name = "after", .type = CELL_WORDED, .id = DIFF_AFTER },
		{ .name = "change", .type = CELL_WORDED, .id = DIFF_GROWTH },
		{ .name = "test", .type = CELL_TEXT, .id = DIFF_VERDICT },
		{ .name = "cost", .type = CELL_WORDED, .id = DIFF_COST, .drop_rank = 2 },
		{ .name = "per second", .type = CELL_WORDED, .id = DIFF_RATES, .drop_rank = 1 },
	};
	struct diff_table changes = { .table = { .cell = cell_of_change, .trace = diff->runs[BEFORE].trace },
				      .diff = diff };

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		table_add_column(&changes.table, columns[i]);
	vec_each(change, diff->changes)
		if ((!kind || strcmp(kind, topic_name(change->item->topic)) == 0) &&
		    (!name || item_has_name(change->item, slice_of(name))))
			vec_push(changes.rows, change);
	changes.table.row_count = changes.rows.count;
	/* The rows are in the order of their costs, and no column is marked as the one that they are sorted by. */
	changes.table.sorting.column = COUNT_OF(columns);
	return changes;
}

void diff_table_free(struct diff_table *changes)
{
	table_free(&changes->table);
	vec_free(changes->rows);
}

static void add_real(struct tree *record, const char *name, const char *format_of_digits, double value)
{
	char digits[32];

	if (!tree_begin_number(record, name, !isnan(value)))
		return;
	strfromd(digits, sizeof(digits), format_of_digits, value);
	text_string(record->out, digits);
}

static void add_value(struct tree *record, const struct diff_change *change, enum side side)
{
	double value = change->item->figures[change->figure].values[side];

	if (figure_is_time(change->figure) || change->figure == FIGURE_COUNT)
		tree_number(record, side_name(side), !isnan(value), isnan(value) ? 0 : whole_number(value));
	else
		add_real(record, side_name(side), "%.2f", value);
}

static const char *presence_of(const struct diff_item *item)
{
	if (item_is_in_both(item))
		return "both";
	return item_is_in(item, AFTER) ? "new" : "gone";
}

static void write_record(const struct diff *diff, const struct diff_change *change, struct tree *record)
{
	const struct diff_item *item = change->item;

	tree_open(record, "change");
	tree_text(record, "kind", topic_name(item->topic));
	tree_text(record, "name", item->name);
	tree_text(record, "figure", figure_name(item->topic, change->figure));
	add_value(record, change, BEFORE);
	add_value(record, change, AFTER);
	tree_flag(record, "significant", item_has_changed(item, change->figure));
	tree_text(record, "comm", item->task[0] ? item->task : NULL);
	tree_text(record, "detail", item->within[0] ? item->within : NULL);
	tree_text(record, "presence", presence_of(item));
	tree_number(record, "cost", shows_cost(change), whole_number(item->cost));
	add_real(record, "p", "%.3g", item->figures[change->figure].chance);
	add_real(record, "before_per_second", "%.6g", diff_rate(diff, item, change->figure, BEFORE));
	add_real(record, "after_per_second", "%.6g", diff_rate(diff, item, change->figure, AFTER));
	tree_number(record, "finding", change->rank != UINT32_MAX, (int64_t)change->rank + 1);
	tree_close(record);
}

void diff_table_write(struct diff_table *changes, enum row_format format, size_t most, struct text *out)
{
	static const struct table_text_style style = { .spacing = { .margin = 2, .gutter = 2, .widest_content = 40 },
						       .before_more = "  and ",
						       .after_more = " more; --top N shows them" };
	struct tree record = { .format = format, .out = out };

	if (format == FORMAT_TEXT) {
		SCOPED(text) lines = { 0 };

		/* The last columns are often empty. */
		table_write_text(&changes->table, &style, most, &lines);
		for (struct slice rest = text_slice(&lines); rest.len; text_char(out, '\n')) {
			text_add(out, slice_cut(&rest, '\n'));
			while (out->len && out->at[out->len - 1] == ' ')
				out->len--;
		}
		return;
	}
	if (format == FORMAT_CSV)
		text_string(out, "kind,name,figure,before,after,significant,comm,detail,presence,cost,p,"
				 "before_per_second,after_per_second,finding\n");
	for (size_t i = 0; i < MIN(most, changes->rows.count); i++)
		write_record(changes->diff, changes->rows.at[i], &record);
}

struct paired_histogram paired_histogram_of(const struct diff_item *item)
{
	struct paired_histogram histogram = { 0 };

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		distribution_log2_counts(&item->sides[side]->samples.durations, histogram.counts[side]);
		histogram.totals[side] = item->sides[side]->samples.durations.count;
	}
	for (unsigned bucket = 0; bucket < LOG2_BUCKET_COUNT; bucket++) {
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			if (!histogram.counts[side][bucket])
				continue;
			histogram.first = histogram.end ? histogram.first : bucket;
			histogram.end = bucket + 1;
			histogram.tallest = fmax(histogram.tallest, (double)histogram.counts[side][bucket] /
									    (double)histogram.totals[side]);
		}
	}
	return histogram;
}

double paired_histogram_bar(const struct paired_histogram *histogram, enum side side, unsigned bucket)
{
	uint64_t count = histogram->counts[side][bucket];

	return count ? (double)count / (double)histogram->totals[side] / histogram->tallest : 0;
}

void paired_histogram_print_title(const struct diff_item *item, struct text *out)
{
	static const char *const openings[TOPIC_FIRST_SPAN] = { [TOPIC_RUN] = "Run time for each wakeup of ",
								[TOPIC_WAIT] = "Time waited for each wakeup of ",
								[TOPIC_PREEMPTIONS] = "Preemptions of ",
								[TOPIC_CAUSE] = "Delays by ",
								[TOPIC_CALL] = "Own time of each call of " };

	if (item->topic >= TOPIC_FIRST_SPAN)
		text_printf(out, "Durations of %s ", topic_name(item->topic));
	else
		text_string(out, openings[item->topic] ?: "");
	diff_print_subject(item, out);
}

void paired_histogram_write(const struct diff *diff, const struct diff_item *item, struct text *out)
{
	enum { BAR_WIDTH = 20, NUMBER_WIDTH = 11 };
	struct paired_histogram histogram = paired_histogram_of(item);

	if (!histogram.end)
		return;
	text_char(out, '\n');
	paired_histogram_print_title(item, out);
	text_printf(out, "\n%*s %*s %*s %*s\n", NUMBER_WIDTH, "FROM", NUMBER_WIDTH, "BEFORE", BAR_WIDTH, "",
		    NUMBER_WIDTH, "AFTER");
	for (unsigned bucket = histogram.first; bucket < histogram.end; bucket++) {
		text_printf(out, "%*s", NUMBER_WIDTH,
			    brief_duration_text(log2_bucket_floor(bucket), diff_is_in_ticks(diff)).text);
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			int bar = (int)ceil(paired_histogram_bar(&histogram, side, bucket) * BAR_WIDTH);

			text_printf(out, " %*s%s", NUMBER_WIDTH, grouped(histogram.counts[side][bucket]).text,
				    bar || side == BEFORE ? " " : "");
			text_repeat(out, '#', bar);
			text_repeat(out, ' ', side == BEFORE ? BAR_WIDTH - bar : 0);
		}
		text_char(out, '\n');
	}
}
