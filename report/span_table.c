#include "report/span_table.h"

#include "loader/kernel/syscalls.h"

enum span_column {
	SPAN_NAME,
	SPAN_FULL_NAME,
	SPAN_CONTEXT,
	SPAN_TASK,
	SPAN_FILE,
	SPAN_RESULT,
	SPAN_RETURN_VALUE,
	SPAN_ERRNO,
	SPAN_CPU,
	SPAN_BEGIN,
	SPAN_END,
	SPAN_DURATION,
	SPAN_RUNNING,
	SPAN_BLOCKED,
	SPAN_SELF,
	SPAN_COUNT,
	SPAN_ERRORS,
	SPAN_TOTAL,
	SPAN_MIN,
	SPAN_MEAN,
	SPAN_MEDIAN,
	SPAN_P99,
	SPAN_MAX,
	SPAN_FROM,
	SPAN_UNDER,
	SPAN_SHARE_SO_FAR,
};

static const struct table_column columns[] = {
	[SPAN_NAME] = { .name = "name", .type = CELL_TEXT },
	[SPAN_FULL_NAME] = { .name = "name", .type = CELL_TEXT },
	[SPAN_CONTEXT] = { .name = "mode", .type = CELL_TEXT },
	[SPAN_TASK] = { .name = "task", .type = CELL_TASK },
	[SPAN_FILE] = { .name = "file", .type = CELL_TEXT },
	[SPAN_RESULT] = { .name = "result", .type = CELL_TEXT },
	[SPAN_RETURN_VALUE] = { .name = "ret", .type = CELL_INTEGER },
	[SPAN_ERRNO] = { .name = "errno", .type = CELL_TEXT },
	[SPAN_CPU] = { .name = "cpu", .type = CELL_INTEGER },
	[SPAN_BEGIN] = { .name = "begin", .type = CELL_TIME },
	[SPAN_END] = { .name = "end", .type = CELL_TIME },
	[SPAN_DURATION] = { .name = "duration", .type = CELL_DURATION },
	[SPAN_RUNNING] = { .name = "running", .type = CELL_DURATION },
	[SPAN_BLOCKED] = { .name = "blocked", .type = CELL_DURATION },
	[SPAN_SELF] = { .name = "self", .type = CELL_DURATION },
	[SPAN_COUNT] = { .name = "count", .type = CELL_INTEGER },
	[SPAN_ERRORS] = { .name = "errors", .type = CELL_INTEGER },
	[SPAN_TOTAL] = { .name = "total", .type = CELL_DURATION },
	[SPAN_MIN] = { .name = "min", .type = CELL_DURATION },
	[SPAN_MEAN] = { .name = "mean", .type = CELL_DURATION },
	[SPAN_MEDIAN] = { .name = "median", .type = CELL_DURATION },
	[SPAN_P99] = { .name = "p99", .type = CELL_DURATION },
	[SPAN_MAX] = { .name = "max", .type = CELL_DURATION },
	[SPAN_FROM] = { .name = "from", .type = CELL_DURATION },
	[SPAN_UNDER] = { .name = "under", .type = CELL_DURATION },
	[SPAN_SHARE_SO_FAR] = { .name = "so far", .type = CELL_PERCENT },
};

static struct cell text_cell(const char *text)
{
	return (struct cell){ .is_unknown = !text, .text = slice_of(text ?: "") };
}

static struct cell percentile_cell(const struct distribution *durations, unsigned percent)
{
	bool is_rough = durations->count > DISTRIBUTION_KEPT && percent > 0 && percent < 100;

	return (struct cell){ .accuracy = is_rough ? ACCURACY_ROUGH : ACCURACY_EXACT,
			      .number = distribution_percentile(durations, percent) };
}

static struct cell summary_cell(const struct latency_group *group, enum span_column column)
{
	switch (column) {
	case SPAN_ERRORS:
		return (struct cell){ .number = (int64_t)group->failures };
	case SPAN_TOTAL:
		return (struct cell){ .number = distribution_sum(&group->durations) };
	case SPAN_MEAN:
		return (struct cell){ .number = (int64_t)MIN(distribution_mean(&group->durations) + 0.5, 0x1p62) };
	case SPAN_MIN:
		return percentile_cell(&group->durations, 0);
	case SPAN_MEDIAN:
		return percentile_cell(&group->durations, 50);
	case SPAN_P99:
		return percentile_cell(&group->durations, 99);
	default:
		return percentile_cell(&group->durations, 100);
	}
}

static struct cell histogram_cell(const struct latencies *latencies, const struct span_row *row,
				  enum span_column column)
{
	enum { HUNDREDTHS_OF_A_PERCENT = 10000 };
	unsigned bucket = row->log2_bucket + (column == SPAN_UNDER);

	if (column == SPAN_SHARE_SO_FAR)
		return (struct cell){ .number = (int64_t)(row->count_so_far * HUNDREDTHS_OF_A_PERCENT /
							  latencies->all.durations.count) };
	return (struct cell){ .is_unknown = bucket == LOG2_BUCKET_COUNT,
			      .number = log2_bucket_floor(MIN(bucket, LOG2_BUCKET_COUNT - 1U)) };
}

static struct cell part_cell(const struct span_row *row, enum span_column column)
{
	int64_t part = row->group ? row->group->part : row->span->part;
	int64_t whole = row->group ? distribution_sum(&row->group->durations) : span_duration(row->span);

	return (struct cell){ .is_unknown = part == PART_UNKNOWN,
			      .number = column == SPAN_RUNNING ? time_difference(whole, part) : part };
}

static struct cell result_cell(const struct source *source, int64_t result, struct text *scratch)
{
	const char *error = syscall_error_name(source, result);

	if (error)
		text_printf(scratch, "-%s", error);
	else if (result > INT32_MAX)
		text_prefixed_hex(scratch, (uint64_t)result);
	else
		text_signed(scratch, result);
	return (struct cell){ .text = text_slice(scratch) };
}

/* A span that is paired on a key belongs to the task of its beginning. */
static const struct position *naming_position(const struct latencies *latencies, const struct span_row *row)
{
	if (row->group)
		return &row->group->naming;
	return latencies->reader ? &row->span->begin : &row->span->end;
}

static struct cell span_cell(const struct latencies *latencies, const struct span_row *row, enum span_column column,
			     struct text *scratch)
{
	const struct span *span = row->span;
	const struct source *source = latencies->trace->recording->sources.at[span->source];

	switch (column) {
	case SPAN_NAME:
		return text_cell(labels_text(latencies->labels, span->label));
	case SPAN_FULL_NAME:
		text_printf(scratch, "%s %s", exec_context_names[span->exec_context],
			    labels_text(latencies->labels, span->label));
		return (struct cell){ .text = text_slice(scratch) };
	case SPAN_CONTEXT:
		return text_cell(exec_context_names[span->exec_context]);
	case SPAN_TASK:
		return (struct cell){
			.task = { .source = source, .id = span->task, .naming = naming_position(latencies, row) }
		};
	case SPAN_FILE:
		return text_cell(source->name);
	case SPAN_RESULT:
		return result_cell(source, span->result, scratch);
	case SPAN_RETURN_VALUE:
		return (struct cell){ .number = span->result };
	case SPAN_ERRNO:
		return text_cell(syscall_error_name(source, span->result));
	case SPAN_CPU:
		return (struct cell){ .is_unknown = span->cpu == CPU_UNKNOWN, .number = span->cpu };
	case SPAN_BEGIN:
		return (struct cell){ .number = span->begin.time };
	case SPAN_END:
		return (struct cell){ .number = span->end.time };
	case SPAN_DURATION:
		return (struct cell){ .number = span_duration(span) };
	default:
		return part_cell(row, column);
	}
}

static struct cell cell_at(const struct table *table, size_t number, const struct table_column *column,
			   struct text *scratch)
{
	const struct span_table *spans = (const struct span_table *)table;
	const struct span_row *row = &spans->rows.at[number];

	switch (column->id) {
	case SPAN_COUNT:
		return (struct cell){ .number = (int64_t)row->count };
	case SPAN_ERRORS ... SPAN_MAX:
		return summary_cell(row->group, column->id);
	case SPAN_FROM ... SPAN_SHARE_SO_FAR:
		return histogram_cell(spans->latencies, row, column->id);
	default:
		return span_cell(spans->latencies, row, column->id, scratch);
	}
}

static void add_column_if(struct span_table *spans, enum span_column id, bool is_wanted)
{
	struct table_column column = columns[id];

	column.id = id;
	if (is_wanted)
		table_add_column(&spans->table, column);
}

static void add_column(struct span_table *spans, enum span_column id)
{
	add_column_if(spans, id, true);
}

static void add_name_columns(struct span_table *spans, bool is_for_people)
{
	bool has_context = span_kind_has_several_contexts(spans->latencies->kind);

	add_column(spans, has_context && is_for_people ? SPAN_FULL_NAME : SPAN_NAME);
	add_column_if(spans, SPAN_CONTEXT, has_context && !is_for_people);
}

static void add_part_columns(struct span_table *spans)
{
	enum span_part part = spans->latencies->kind->part;

	add_column_if(spans, SPAN_RUNNING, part == SPAN_PART_BLOCKED);
	add_column_if(spans, SPAN_BLOCKED, part == SPAN_PART_BLOCKED);
	add_column_if(spans, SPAN_SELF, part == SPAN_PART_SELF);
}

static void make_summary(struct span_table *spans, bool is_for_people)
{
	const struct latencies *latencies = spans->latencies;

	if (spans->page == PAGE_BY_NAME)
		add_name_columns(spans, is_for_people);
	else
		add_column(spans, spans->page == PAGE_BY_TASK ? SPAN_TASK : SPAN_CPU);
	add_column(spans, SPAN_COUNT);
	for (enum span_column column = SPAN_TOTAL; column <= SPAN_MAX; column++)
		add_column(spans, column);
	/* The groups come with the longest span first. */
	spans->table.sorting.column = spans->table.columns.count - 1;
	add_part_columns(spans);
	add_column_if(spans, SPAN_ERRORS, latencies->kind->has_result);
	add_column_if(spans, SPAN_FILE,
		      spans->page != PAGE_BY_NAME && recording_has_several(latencies->trace->recording));
	vec_each(group, latencies->groups[spans->page])
		vec_push(spans->rows,
			 (struct span_row){ .span = &group->longest, .group = group, .count = group->durations.count });
}

static void make_histogram(struct span_table *spans, bool is_for_people)
{
	const struct distribution *all = &spans->latencies->all.durations;
	uint64_t counts[LOG2_BUCKET_COUNT], so_far = 0;

	add_column(spans, SPAN_FROM);
	add_column(spans, SPAN_UNDER);
	spans->table.bars = BARS_LOGARITHMIC;
	spans->table.bar_column = spans->table.columns.count;
	add_column(spans, SPAN_COUNT);
	add_column_if(spans, SPAN_SHARE_SO_FAR, is_for_people);
	/* The shortest come first, which for numbers is the reversed order. */
	spans->table.sorting.is_reversed = true;
	distribution_log2_counts(all, counts);
	for (unsigned bucket = log2_bucket_of(all->min); all->count && bucket <= log2_bucket_of(all->max); bucket++) {
		const struct span *longest = &spans->latencies->longest_in_log2_bucket[bucket];

		so_far += counts[bucket];
		vec_push(spans->rows, (struct span_row){ .span = counts[bucket] ? longest : NULL,
							 .log2_bucket = bucket,
							 .count = counts[bucket],
							 .count_so_far = so_far });
	}
}

static void make_list(struct span_table *spans, bool is_for_people)
{
	const struct latencies *latencies = spans->latencies;
	const struct span_kind *kind = latencies->kind;

	add_column_if(spans, SPAN_BEGIN, !is_for_people);
	add_column_if(spans, SPAN_END, !is_for_people);
	add_column(spans, SPAN_DURATION);
	add_column_if(spans, SPAN_BEGIN, is_for_people);
	add_column(spans, SPAN_CPU);
	add_column(spans, SPAN_TASK);
	/* A wakeup is named after its task, which people need not see twice. */
	if (!kind->is_wakeup || !is_for_people)
		add_name_columns(spans, is_for_people);
	add_part_columns(spans);
	add_column_if(spans, SPAN_RESULT, kind->has_result && is_for_people);
	add_column_if(spans, SPAN_RETURN_VALUE, kind->has_result && !is_for_people);
	add_column_if(spans, SPAN_ERRNO, kind->has_result && !is_for_people);
	add_column_if(spans, SPAN_FILE, recording_has_several(latencies->trace->recording));
	vec_each(span, latencies->longest)
		vec_push(spans->rows, (struct span_row){ .span = span });
}

struct span_table span_table_make(const struct latencies *latencies, enum page page, enum row_format format)
{
	struct span_table spans = {
		.table = { .cell = cell_at, .trace = latencies->trace, .is_in_ticks = latencies->is_in_ticks },
		.latencies = latencies,
		.page = page
	};
	bool is_for_people = format == FORMAT_TEXT;

	if (page == PAGE_LONGEST)
		make_list(&spans, is_for_people);
	else if (page == PAGE_HISTOGRAM)
		make_histogram(&spans, is_for_people);
	else
		make_summary(&spans, is_for_people);
	spans.table.row_count = spans.rows.count;
	table_scale_bars(&spans.table);
	return spans;
}

void span_table_free(struct span_table *spans)
{
	table_free(&spans->table);
	vec_free(spans->rows);
}

void span_table_write(const struct latencies *latencies, enum page page, enum row_format format, size_t most,
		      struct text *out)
{
	static const char *const titles[PAGE_COUNT] = { [PAGE_BY_NAME] = "By name",
							[PAGE_BY_TASK] = "By task",
							[PAGE_BY_CPU] = "By CPU",
							[PAGE_HISTOGRAM] = "Histogram, with bars on a log scale",
							[PAGE_LONGEST] = "Longest" };
	static const struct table_text_style style = {
		.spacing = { .margin = 2, .gutter = 2 }, .bar_width = 36, .before_more = "  and ", .after_more = " more"
	};
	SCOPED(span_table) spans = span_table_make(latencies, page, format);

	if (format != FORMAT_TEXT) {
		table_write_records(&spans.table, format, most, out);
	} else if (spans.table.row_count) {
		text_printf(out, "\n%s\n", titles[page]);
		table_write_text(&spans.table, &style, most, out);
	}
}

void span_table_write_one(struct span_table *spans, enum row_format format, const struct span *span, struct text *out)
{
	spans->rows.count = spans->table.row_count = 0;
	vec_push(spans->rows, (struct span_row){ .span = span });
	table_write_record(&spans->table, format, 0, out);
}

void span_table_print_subject(const struct span_table *spans, size_t line, struct text *out)
{
	const struct span_row *row = &spans->rows.at[table_row_at(&spans->table, line)];

	if (row->group) {
		table_print_cell(&spans->table, line, 0, out);
		return;
	}
	SCOPED(text) scratch = { 0 };
	struct cell task = span_cell(spans->latencies, row, SPAN_TASK, &scratch);

	cell_print(&spans->table, CELL_TASK, &task, out);
}

void latencies_describe(const struct latencies *latencies, bool is_narrowed, struct text *out)
{
	static const struct {
		const char *words;
		unsigned percent;
	} figures[] = { { .words = ": median ", .percent = 50 },
			{ .words = ", p99 ", .percent = 99 },
			{ .words = ", longest ", .percent = 100 } };
	const struct span_kind *kind = latencies->kind;
	uint64_t count = latencies->all.durations.count;
	bool has_any = count || latencies->apart[DOUBT_CROSSES_GAP];
	const char *none = has_any ? "No sound" : "No";

	text_printf(out, "%s %s span%s", count ? grouped(count).text : none, kind->name, plural(count));
	for (size_t i = 0; count && i < COUNT_OF(figures); i++) {
		struct cell cell = percentile_cell(&latencies->all.durations, figures[i].percent);

		text_string(out, figures[i].words);
		cell_print(&(struct table){ .is_in_ticks = latencies->is_in_ticks }, CELL_DURATION, &cell, out);
	}
	if (!has_any && !trace_has_time(latencies->trace))
		text_string(out, "; this recording has no times");
	else if (!has_any && is_narrowed)
		text_string(out, " among those selected");
	else if (!has_any && kind->events)
		text_printf(out, "; record %s", kind->events);
}

bool latencies_describe_doubts(const struct latencies *latencies, struct text *out)
{
	static const char *const words[DOUBT_COUNT] = { "across missing events", "with no end", "with no beginning" };
	const char *lead = "Counted apart: ";
	size_t start = out->len;

	for (size_t i = 0; i < DOUBT_COUNT; i++) {
		if (latencies->apart[i]) {
			text_printf(out, "%s%s %s", lead, grouped(latencies->apart[i]).text, words[i]);
			lead = ", ";
		}
	}
	return out->len > start;
}
