#include "report/stats_table.h"

#include <ctype.h>

#include "base/text/number.h"
#include "loader/kernel/context_flags.h"
#include "model/filter/phrases.h"

static const struct {
	const char *name;
	double percent;
} figures[FIGURE_NONE] = { { .name = "count" },
			   { .name = "sum" },
			   { .name = "min" },
			   { .name = "mean" },
			   { .name = "p50", .percent = 50 },
			   { .name = "p90", .percent = 90 },
			   { .name = "p99", .percent = 99 },
			   { .name = "max" } };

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

/* Not for the sum or the mean. */
static int64_t whole_figure(const struct group *group, enum figure figure)
{
	if (figure == FIGURE_COUNT)
		return (int64_t)group->count;
	if (figure == FIGURE_MIN)
		return group->values.min;
	return figure == FIGURE_MAX ? group->values.max
				    : distribution_percentile(&group->values, figures[figure].percent);
}

static long double figure_value(const struct group *group, enum figure figure)
{
	if (figure != FIGURE_SUM)
		return figure == FIGURE_MEAN ? distribution_mean(&group->values)
					     : (long double)whole_figure(group, figure);
	int64_t sum = distribution_sum(&group->values);

	return sum > INT64_MIN && sum < INT64_MAX ? sum : (long double)distribution_mean(&group->values) * group->count;
}

struct ranked {
	long double value;
	const struct group *group;
};

struct ordering {
	const struct statistics *statistics;
	size_t column;
	bool is_reversed;
};

static int key_order(const struct statistics *statistics, const struct ranked *a, const struct ranked *b, size_t key)
{
	return label_order(statistics_label(statistics, a->group, key), statistics_label(statistics, b->group, key));
}

static int compare(const void *left, const void *right, void *context)
{
	const struct ranked *a = left, *b = right;
	const struct ordering *ordering = context;
	size_t key_count = ordering->statistics->query->keys.count;
	int order = ordering->column < key_count ? key_order(ordering->statistics, a, b, ordering->column)
						 : (a->value < b->value) - (a->value > b->value);

	if (ordering->is_reversed)
		order = -order;
	for (size_t key = 0; !order && key < key_count; key++)
		order = key_order(ordering->statistics, a, b, key);
	return order;
}

void statistics_sort(struct statistics *statistics, size_t column, bool is_reversed)
{
	size_t count = statistics->groups.all.count;
	enum figure figure = stats_figure_in(statistics->query, column);
	struct group *unsorted = statistics->groups.all.at, *sorted = NEW_ARRAY(struct group, count);
	struct ranked *ranks = NEW_ARRAY(struct ranked, count);

	for (size_t i = 0; i < count; i++)
		ranks[i] =
			(struct ranked){ figure == FIGURE_NONE ? 0 : figure_value(&unsorted[i], figure), &unsorted[i] };
	qsort_r(ranks, count, sizeof(*ranks), compare, &(struct ordering){ statistics, column, is_reversed });
	for (size_t i = 0; i < count; i++)
		sorted[i] = *ranks[i].group;
	statistics->groups.all.at = sorted;
	statistics->groups.all.capacity = count;
	free(unsorted);
	free(ranks);
}

static void print_figure(const struct group *group, enum figure figure, int decimals, struct text *out)
{
	if (figure == FIGURE_SUM)
		distribution_print_sum(&group->values, out);
	else if (figure == FIGURE_MEAN)
		text_printf(out, "%.*f", decimals, distribution_mean(&group->values));
	else
		text_signed(out, whole_figure(group, figure));
}

void figure_print(const struct group *group, enum figure figure, struct text *out)
{
	print_figure(group, figure, 3, out);
}

static void add_commas(struct text *out, size_t start)
{
	size_t end = start += out->at[start] == '-';

	while (end < out->len && isdigit((unsigned char)out->at[end]))
		end++;
	while (end > start + 3)
		text_insert_fill(out, end -= 3, ',', 1);
}

void stats_print_cell(const struct statistics *statistics, const struct group *group, size_t column, struct text *out)
{
	enum figure figure = stats_figure_in(statistics->query, column);

	if (figure == FIGURE_NONE) {
		struct label label = statistics_label(statistics, group, column);

		label_print(label, out);
		if (label.kind >= LABEL_TEXT && !label.text.len)
			text_string(out, label.kind == LABEL_TEXT ? "\"\"" : "?");
		return;
	}
	if (figures[figure].percent && group->count > DISTRIBUTION_KEPT && group->values.min != group->values.max)
		text_char(out, '~');
	size_t start = out->len;

	print_figure(group, figure, 1, out);
	add_commas(out, start);
}

static long double magnitude(const struct group *group, enum figure figure)
{
	long double value = figure_value(group, figure);

	return value < 0 ? -value : value;
}

struct stats_bars stats_bars_for(const struct statistics *statistics, size_t sorted_by)
{
	enum figure figure = stats_figure_in(statistics->query, sorted_by);
	struct stats_bars bars = { .figure = figure == FIGURE_NONE ? FIGURE_COUNT : figure };

	vec_each(group, statistics->groups.all)
		bars.largest = MAX(bars.largest, magnitude(group, bars.figure));
	return bars;
}

double stats_bar_length(const struct stats_bars *bars, const struct group *group)
{
	return bars->largest > 0 ? (double)(magnitude(group, bars->figure) / bars->largest) : 0;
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
			is_field &=
				!statistics->counted_types[(*type)->number] || type_field(*type, slice_of(key->name));
		if (is_field) {
			text_printf(out, "%s is the row's own; the event's field is fields.%s", key->name, key->name);
			return true;
		}
	}
	return false;
}

/* The types that were counted, and that agree with @row in the keys that a type settles. */
static void phrase_types(const struct statistics *statistics, const struct row *row, struct text *out)
{
	const struct recording *recording = statistics->trace->recording;
	bool by_event = false, by_system = false;
	VEC(int32_t) types = { 0 };

	vec_each(key, statistics->query->keys) {
		by_event |= key->kind == BY_EVENT;
		by_system |= key->kind == BY_SYSTEM;
	}
	vec_each(type, recording->catalog.types)
		if (by_event ? *type == row->type
			     : statistics->counted_types[(*type)->number] &&
				       (by_system ? strcmp(type_plain_system(*type), type_plain_system(row->type)) == 0
						  : !!statistics->lacking))
			vec_push(types, (*type)->number);
	phrase_dimension(recording, DIMENSION_EVENT, types.at, types.count, out);
	vec_free(types);
}

static void phrase_expression(const struct statistics *statistics, const struct group_key *key, struct label label,
			      struct text *out)
{
	bool is_plain = !strpbrk(key->source, "!%&*+-/<=>^|~:");

	text_printf(out, is_plain ? "%s == " : "(%s) == ", key->source);
	if (label.kind == LABEL_TEXT) {
		filter_quote(label.text, out);
		return;
	}
	label_print(label, out);
	/* Beside TIME a bare number would be seconds. */
	if (strstr(key->source, "TIME") && !trace_is_in_ticks(statistics->trace))
		text_string(out, "ns");
}

static void phrase_key(const struct statistics *statistics, const struct group_key *key, struct label label,
		       struct formatter *formatter, const struct row *row, struct text *out)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	switch (key->kind) {
	case BY_CPU:
	case BY_PID:
		text_printf(out, label.kind == LABEL_UNKNOWN ? "!(%s >= -1)" : "%s == ",
			    key->kind == BY_CPU ? "CPU" : "PID");
		label_print(label, out);
		break;
	case BY_COMM:
		text_string(out, "COMM == ");
		filter_quote(formatter_row_label(formatter, row)->shown, out);
		break;
	case BY_BUFFER:
		phrase_dimension(row->stream->recording, DIMENSION_BUFFER,
				 &(int32_t){ (int32_t)row->stream->buffer->number }, 1, out);
		break;
	case BY_FILE:
		text_string(out, "FILE == ");
		filter_quote(slice_of(row->stream->source->name), out);
		break;
	case BY_CONTEXT:
		text_printf(out, "common_flags == %u && common_preempt_count == %u", context.flags,
			    context.preempt_count);
		break;
	default:
		phrase_expression(statistics, key, label, out);
	}
}

void stats_phrase_group(const struct statistics *statistics, const struct group *group, struct formatter *formatter,
			struct text *out)
{
	const struct stats_query *query = statistics->query;
	SCOPED(held_row) held = trace_row(statistics->trace, &group->example);
	size_t start = out->len;

	phrase_types(statistics, &held.row, out);
	const char *between = out->len > start ? ": " : "";

	for (size_t i = 0; i < query->keys.count; i++) {
		if (query->keys.at[i].kind <= BY_SYSTEM)
			continue;
		text_string(out, between);
		phrase_key(statistics, &query->keys.at[i], statistics_label(statistics, group, i), formatter, &held.row,
			   out);
		between = " && ";
	}
	/* This also fails where the measure has no value, as after a division by zero. */
	if (statistics->out_of_range || statistics->has_failed_measure)
		text_printf(out, "%s(%s) / 1 <= 0x7fffffffffffffff", between, query->measure_text);
}
