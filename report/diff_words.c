#include "report/diff_words.h"

#include <math.h>
#include <stdio.h>

void diff_print_subject(const struct diff_item *item, struct text *out)
{
	if (item->topic == TOPIC_CAUSE)
		text_printf(out, "%s: %s%s%s", item->name, item->task, item->within[0] ? " by " : "", item->within);
	else if (item->topic == TOPIC_PROFILE)
		text_string(out, item->name);
	else if (item_is_by_task(item))
		text_printf(out, "%s in %s", item->name, item->task);
	else
		text_printf(out, "%s%s%s", item->within, item->within[0] ? " " : "", item->name);
}

static struct short_text PRINTF_LIKE(1) short_printf(const char *format, ...)
{
	struct short_text text;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text.text, sizeof(text.text), format, arguments);
	va_end(arguments);
	return text;
}

struct short_text diff_value_text(const struct diff *diff, const struct diff_item *item, enum figure figure,
				  enum side side)
{
	double value = item->figures[figure].values[side];

	if (isnan(value))
		return short_printf("-");
	if (figure == FIGURE_COUNT)
		return grouped((uint64_t)value);
	if (!figure_is_time(figure))
		return short_printf("%.2f%%", value);
	if (!value)
		return short_printf("0");
	return short_printf("%s%s", item_is_rough(item, figure, side) ? "~" : "",
			    brief_duration_text(whole_number(value), diff_is_in_ticks(diff)).text);
}

struct short_text diff_growth_text(const struct diff_item *item, enum figure figure)
{
	const double *values = item->figures[figure].values;

	if (!item_is_in_both(item))
		return short_printf("%s", item_is_in(item, AFTER) ? "new" : "gone");
	if (values[BEFORE] == values[AFTER])
		return short_printf("same");
	if (!values[BEFORE])
		return short_printf("from 0");
	double ratio = values[AFTER] / values[BEFORE];

	if (ratio >= 2)
		return short_printf("x%.*f", ratio < 10, ratio);
	/* Neither a small change nor a great fall may be rounded to all or nothing. */
	return short_printf("%+.*f%%", fabs(ratio - 1) < 0.01 || (ratio && ratio < 0.01) ? 2 : 0, 100 * (ratio - 1));
}

struct short_text diff_cost_text(const struct diff *diff, double cost)
{
	return short_printf("%c%s", cost < 0 ? '-' : '+',
			    brief_duration_text(whole_number(fabs(cost)), diff_is_in_ticks(diff)).text);
}

double diff_rate(const struct diff *diff, const struct diff_item *item, enum figure figure, enum side side)
{
	const struct run *run = &diff->runs[side];

	if (figure != FIGURE_COUNT || run->mean_covered <= 0 || diff_is_in_ticks(diff) || !trace_has_time(run->trace))
		return NAN;
	return item->figures[figure].values[side] * SECOND / (double)run->mean_covered;
}

struct short_text diff_rate_text(double rate)
{
	if (rate >= 100 || !rate)
		return short_printf("%s/s", grouped((uint64_t)whole_number(rate)).text);
	return short_printf("%.*f/s", rate < 10 ? 2 : 1, rate);
}

void diff_print_change(const struct diff *diff, const struct diff_change *change, struct text *out)
{
	const struct diff_item *item = change->item;

	text_printf(out, "%s ", topic_name(item->topic));
	diff_print_subject(item, out);
	text_printf(out, ": %s %s to %s (%s)", figure_name(item->topic, change->figure),
		    diff_value_text(diff, item, change->figure, BEFORE).text,
		    diff_value_text(diff, item, change->figure, AFTER).text,
		    diff_growth_text(item, change->figure).text);
}

void diff_print_test(const struct diff *diff, const struct diff_change *change, struct text *out)
{
	const struct comparison_result *result = &change->item->figures[change->figure];
	double before = diff_rate(diff, change->item, change->figure, BEFORE);
	double after = diff_rate(diff, change->item, change->figure, AFTER);

	if (!isnan(before + after))
		text_printf(out, ", %s to %s", diff_rate_text(before).text, diff_rate_text(after).text);
	if (result->verdict == VERDICT_SMALL)
		text_string(out, "; too small to count");
	else if (result->verdict == VERDICT_EXPLAINED)
		text_printf(out, "; %s explain it",
			    change->item->topic == TOPIC_PROFILE ? "the other functions" : "the runs' lengths or gaps");
	else
		text_printf(out, "; %s (p = %.1g)",
			    result->verdict == VERDICT_CHANCE ? "may be chance" : "more than chance", result->chance);
}

void diff_print_run(const struct diff *diff, enum side side, bool names_file, struct text *out)
{
	const struct run *run = &diff->runs[side];
	bool is_in_ticks = diff_is_in_ticks(diff);

	text_string(out, names_file ? run->source->name : "");
	if (run->is_part)
		text_printf(out, "%sfrom %s", names_file ? " " : "", time_text(run->period.first, is_in_ticks).text);
	if (trace_has_time(run->trace))
		text_printf(out, ", %s", brief_duration_text(run->length, is_in_ticks).text);
}
