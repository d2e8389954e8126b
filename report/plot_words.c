#include "report/plot_words.h"

#include <math.h>
#include <stdio.h>

#include "base/text/escape.h"
#include "report/span_table.h"
#include "report/table.h"

/* A plain number with more digits than these is shortened on an axis. */
#define LARGEST_IN_FULL 999999999
/* The digits of a label cannot divide an axis that is shorter than this part of its lowest value. */
#define NARROWEST_AXIS 0.002

static void print_span_title(const struct plot_spec *spec, struct text *out)
{
	const struct latency_query *spans = &spec->spans;

	text_printf(out, "%s%s spans", spans->tasks.is_real_time_only ? "real-time " : "", spec->span_kind->name);
	if (spans->name)
		text_printf(out, " named %s", spans->name);
	if (spans->tasks.name)
		text_printf(out, " of %s", spans->tasks.name);
	if (spans->tasks.has_id)
		text_printf(out, " of task %d", spans->tasks.id);
	if (spans->has_cpu)
		text_printf(out, " on CPU %u", spans->cpu);
}

void plot_print_title(const struct plot_spec *spec, struct text *out)
{
	SCOPED(text) title = { 0 };

	if (spec->title)
		text_string(&title, spec->title);
	else if (spec->subject == PLOT_SPANS)
		print_span_title(spec, &title);
	else
		text_string(&title, spec->of ?: "rate");
	for (size_t i = 0; !spec->title && i < spec->filters.count; i++) {
		text_string(&title, i ? "; " : " of ");
		text_printf(&title, spec->filters.at[i].is_inverted ? "!(%s)" : "%s", spec->filters.at[i].text);
	}
	escape_for_display(out, text_slice(&title));
}

void plot_print_series(const struct plot *plot, uint32_t series, struct text *out)
{
	plot_print_title(plot->spec, out);
	for (size_t key = 0; key < plot->key_names.count; key++) {
		struct label label = plot_label(plot, series, key);

		text_string(out, key ? " " : ", ");
		/* A name speaks for itself, and a number does not. */
		if (label.kind != LABEL_TEXT) {
			escape_for_display(out, slice_of(plot->key_names.at[key]));
			text_char(out, '=');
		}
		if (label.kind == LABEL_UNKNOWN)
			text_char(out, '?');
		label_print(label, out);
	}
}

static struct short_text value_text(const struct plot_columns *columns, int64_t value)
{
	struct short_text text;

	if (columns->is_real)
		return billionths_text(value);
	if (columns->spec->unit == PLOT_DURATION)
		return duration_text(value, columns->is_in_ticks);
	snprintf(text.text, sizeof(text.text), "%s%.30s%s", value < 0 ? "-" : "",
		 grouped(value < 0 ? -(uint64_t)value : (uint64_t)value).text,
		 columns->spec->unit == PLOT_KILOHERTZ ? " kHz" : "");
	return text;
}

static struct short_text rate_text(const struct plot_columns *columns, long double rate)
{
	const char *unit = columns->is_in_ticks ? "/tick" : "/s";
	struct short_text text;

	if (rate >= 100 && rate <= LARGEST_IN_FULL)
		snprintf(text.text, sizeof(text.text), "%.30s%s", grouped((uint64_t)(rate + 0.5L)).text, unit);
	else
		snprintf(text.text, sizeof(text.text), "%.3Lg%s", rate, unit);
	return text;
}

static const char *noun_of(const struct plot_spec *spec)
{
	static const char *const nouns[] = {
		[PLOT_RATE] = "event", [PLOT_VALUE] = "value", [PLOT_SPANS] = "span", [PLOT_QUEUES] = "change"
	};

	return nouns[spec->subject];
}

void plot_print_figures(const struct plot_columns *columns, const struct plot_bin *bin, struct text *out)
{
	const struct plot_spec *spec = columns->spec;
	const struct distribution *values = &bin->values;

	text_printf(out, "%s %s%s", values->count ? grouped(values->count).text : "no", noun_of(spec),
		    plural(values->count));
	if (!values->count || spec->subject == PLOT_RATE)
		return;
	text_printf(out, ", %s", value_text(columns, values->min).text);
	if (values->min == values->max)
		return;
	text_printf(out, " to %s", value_text(columns, values->max).text);
	/* The mean of a level's changes would be taken for its mean over time. */
	if (spec->is_level)
		return;
	double mean = distribution_mean(values);

	if (columns->is_real)
		text_printf(out, ", mean %.6g", mean / BILLION);
	else if (spec->unit == PLOT_PLAIN && (mean <= -1000 || mean >= 1000) && mean > -0x1p62 && mean < 0x1p62)
		text_printf(out, ", mean %s", value_text(columns, (int64_t)(mean + (mean < 0 ? -0.5 : 0.5))).text);
	else if (spec->unit == PLOT_DURATION)
		text_printf(out, ", mean %s", value_text(columns, (int64_t)mean).text);
	else
		text_printf(out, ", mean %.1f", mean);
}

void plot_print_column(const struct plot_columns *columns, const struct plot_column *column, struct text *out)
{
	plot_print_figures(columns, &column->bin, out);
	if (columns->spec->subject == PLOT_RATE && column->bin.values.count)
		text_printf(out, ", %s%s", column->gap ? "at least " : "",
			    rate_text(columns, plot_column_rate(columns, column)).text);
	if (columns->spec->is_level && column->knows_leaving)
		text_printf(out, "; %s at %s", column->bin.values.count ? "ends" : "stays",
			    value_text(columns, column->leaving).text);
	else if (columns->spec->is_level)
		text_printf(out, "; %s unknown", column->bin.values.count ? "ends" : "the level is");
	if (column->gap)
		text_string(out, "; events are missing");
}

void plot_print_omissions(const struct plot *plot, struct text *out)
{
	static const char *const reasons[UNPLOTTED_COUNT] = {
		[UNPLOTTED_HUGE_INTEGER] = "of 2^63 or more",
		[UNPLOTTED_HUGE_REAL] = "of over 9.2e9 among real numbers",
		[UNPLOTTED_TEXT] = "that cannot be read as a number",
	};

	if (span_doubts_describe(plot->spans_apart, out))
		text_char(out, '\n');
	for (enum unplotted why = 0; why < UNPLOTTED_COUNT; why++)
		if (plot->unplotted[why])
			text_printf(out, "Left out: %s value%s %s\n", grouped(plot->unplotted[why]).text,
				    plural(plot->unplotted[why]), reasons[why]);
	if (plot->is_thinned)
		text_printf(out, "This is a cut, whose filter left out some of these events%s\n",
			    plot->spec->is_level ? ", so no level is known to hold" : "");
}

void plot_print_why_empty(const struct plot *plot, struct text *out)
{
	if (plot->spec->subject == PLOT_QUEUES)
		text_string(out, "no queue is known; that takes sched_switch and sched_wakeup");
	else
		text_printf(out, "there are no %ss to plot", noun_of(plot->spec));
	if (plot->missing_events.len)
		text_printf(out, "; record %.*s", SLICE_ARGS(text_slice(&plot->missing_events)));
}

static void widen(struct plot_axis *axis, long double low, long double high)
{
	axis->low = axis->has_values ? MIN(axis->low, low) : low;
	axis->high = axis->has_values ? MAX(axis->high, high) : high;
	axis->has_values = true;
}

struct plot_axis plot_axis_of(const struct plot_columns *columns)
{
	struct plot_axis axis = { .columns = columns,
				  .first_bucket = log2_bucket_of(columns->total.values.min),
				  .last_bucket = log2_bucket_of(columns->total.values.max) };
	int64_t low, high;

	vec_each(column, columns->all) {
		if (!plot_column_extent(column, &low, &high))
			continue;
		if (columns->spec->subject == PLOT_RATE)
			widen(&axis, 0, plot_column_rate(columns, column));
		else
			widen(&axis, low, high);
		for (unsigned bucket = axis.first_bucket; bucket <= axis.last_bucket; bucket++)
			axis.hottest = MAX(axis.hottest, column->heat[bucket]);
	}
	/* One value alone has no scale, so it is shown against zero. */
	if (axis.has_values && axis.low == axis.high)
		widen(&axis, 0, axis.low == 0);
	return axis;
}

double plot_axis_share(const struct plot_axis *axis, long double value)
{
	return axis->high > axis->low ? (double)CLAMP((value - axis->low) / (axis->high - axis->low), 0, 1) : 0;
}

long double round_interval(long double least)
{
	long double power = 1;

	while (power > least && least > 0)
		power /= 10;
	while (power * 10 <= least)
		power *= 10;
	if (power >= least)
		return power;
	if (2 * power >= least)
		return 2 * power;
	return 5 * power >= least ? 5 * power : 10 * power;
}

size_t plot_axis_ticks(const struct plot_axis *axis, long double *ticks, size_t most)
{
	if (!most || !axis->has_values)
		return 0;
	long double interval = round_interval((axis->high - axis->low) / most);
	size_t count = 0;

	if (axis->columns->spec->subject != PLOT_RATE)
		interval = MAX(interval, 1);
	/* Where a long double is a double, it cannot tell such large values from their neighbours. */
	if (axis->low / interval < -0x1p62 || axis->high / interval > 0x1p62)
		return 0;
	for (int64_t i = (int64_t)(axis->low / interval); count < most && i * interval <= axis->high; i++)
		if (i * interval >= axis->low)
			ticks[count++] = i * interval;
	return count;
}

static bool is_labelled_in_full(const struct plot_columns *columns, long double value)
{
	return columns->spec->unit == PLOT_PLAIN && !columns->is_real && fabsl(value) <= LARGEST_IN_FULL;
}

static struct short_text label_text(const struct plot_columns *columns, long double value)
{
	bool is_duration = columns->spec->unit == PLOT_DURATION && value < 0x1p63;
	struct short_text text;

	if (is_labelled_in_full(columns, value) || (is_duration && !columns->is_in_ticks))
		return value_text(columns, (int64_t)value);
	if (is_duration && value <= LARGEST_IN_FULL)
		return brief_duration_text((int64_t)value, true);
	if (columns->is_real)
		snprintf(text.text, sizeof(text.text), "%.5Lg", value / BILLION);
	else if (columns->spec->unit == PLOT_KILOHERTZ)
		snprintf(text.text, sizeof(text.text), "%.6Lg MHz", value / 1000);
	else
		snprintf(text.text, sizeof(text.text), "%.4Le", value);
	return text;
}

struct short_text plot_axis_text(const struct plot_axis *axis, long double value)
{
	const struct plot_columns *columns = axis->columns;
	struct short_text text;

	if (columns->spec->subject == PLOT_RATE)
		return rate_text(columns, value);
	if (value == axis->low || is_labelled_in_full(columns, axis->low) ||
	    axis->high - axis->low >= fabsl(axis->low) * NARROWEST_AXIS)
		return label_text(columns, value);
	/* Rounded labels would all be the same, so they tell the distance from the lowest. */
	snprintf(text.text, sizeof(text.text), "+%.30s", label_text(columns, value - axis->low).text);
	return text;
}

struct short_text plot_bucket_text(const struct plot_axis *axis, unsigned bucket)
{
	if (bucket)
		return label_text(axis->columns, log2_bucket_floor(bucket));
	return axis->columns->is_real ? (struct short_text){ "0 or less" } : (struct short_text){ "under 1" };
}

unsigned heat_shade(uint64_t count, uint64_t hottest, unsigned shades)
{
	unsigned bits = log2_bucket_of((int64_t)count), most_bits = log2_bucket_of((int64_t)hottest);

	if (bits <= 1)
		return bits;
	return 1 + ((bits - 1) * (shades - 1) + most_bits - 2) / (most_bits - 1);
}
