#include "report/span_table.h"

#include "base/text/escape.h"
#include "loader/kernel/scheduler.h"
#include "loader/kernel/syscalls.h"
#include "model/stats/statistics.h"

enum span_column {
	SPAN_NAME,
	SPAN_FULL_NAME,
	SPAN_CONTEXT,
	SPAN_TASK,
	SPAN_PRIORITY,
	SPAN_STATE,
	SPAN_PREV_STATE,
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
	SPAN_FIRST_KEY, /* each further key has the next number */
};

static const struct table_column columns[] = {
	[SPAN_NAME] = { .name = "name", .type = CELL_TEXT },
	[SPAN_FULL_NAME] = { .name = "name", .type = CELL_TEXT },
	[SPAN_CONTEXT] = { .name = "mode", .type = CELL_TEXT },
	[SPAN_TASK] = { .name = "task", .type = CELL_TASK },
	[SPAN_PRIORITY] = { .name = "prio", .type = CELL_PRIORITY },
	[SPAN_STATE] = { .name = "state", .type = CELL_TEXT },
	[SPAN_PREV_STATE] = { .name = "prev_state", .title = "state", .type = CELL_TEXT },
	[SPAN_FILE] = { .name = "file", .type = CELL_TEXT },
	[SPAN_RESULT] = { .name = "result", .type = CELL_TEXT },
	[SPAN_RETURN_VALUE] = { .name = "ret", .type = CELL_INTEGER },
	[SPAN_ERRNO] = { .name = "errno", .type = CELL_TEXT },
	[SPAN_CPU] = { .name = "cpu", .type = CELL_INTEGER },
	[SPAN_BEGIN] = { .name = "begin", .type = CELL_TIME },
	[SPAN_END] = { .name = "end", .type = CELL_TIME },
	[SPAN_DURATION] = { .name = "duration", .type = CELL_DURATION },
	[SPAN_RUNNING] = { .name = "running", .type = CELL_DURATION, .drop_rank = 2 },
	[SPAN_BLOCKED] = { .name = "blocked", .type = CELL_DURATION },
	[SPAN_SELF] = { .name = "self", .type = CELL_DURATION },
	[SPAN_COUNT] = { .name = "count", .type = CELL_INTEGER },
	[SPAN_ERRORS] = { .name = "errors", .type = CELL_INTEGER },
	[SPAN_TOTAL] = { .name = "total", .type = CELL_DURATION },
	[SPAN_MIN] = { .name = "min", .type = CELL_DURATION, .drop_rank = 1 },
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

static struct cell priority_cell(int priority)
{
	return (struct cell){ .is_unknown = priority == NO_PRIORITY, .number = priority };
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

static const struct position *naming_position(const struct latencies *latencies, const struct span_row *row)
{
	return row->group ? &row->group->naming : span_naming(latencies->kind, row->span);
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
	case SPAN_PRIORITY:
		return priority_cell(row->group ? row->group->priority : span->priority);
	case SPAN_STATE:
		return text_cell(status_names[span->status]);
	case SPAN_PREV_STATE:
		return text_cell(span->prev_state ? labels_text(latencies->labels, span->prev_state) : NULL);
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

/* People see only the start of a stack, so for them it starts where stacks begin to differ. */
static struct slice without_common_frames(struct slice stack)
{
	size_t gap = strlen(FRAME_SEPARATOR);

	for (const char *next; (next = memmem(stack.at, stack.len, FRAME_SEPARATOR, gap));) {
		struct slice frame = { .at = stack.at, .len = (size_t)(next - stack.at) };

		if (!function_only_schedules(frame))
			break;
		stack = slice_from(stack, frame.len + gap);
	}
	return stack;
}

static struct cell key_cell(const struct span_table *spans, const struct latency_group *group, size_t number)
{
	const struct span_keys *keys = spans->latencies->keys;
	const struct group_key *key = &keys->query.keys.at[number];
	struct label label = span_keys_label(keys, group->combination, number);

	if (span_key_is(key, SPAN_KEY_PRIORITY))
		return (struct cell){ .is_unknown = label.kind == LABEL_UNKNOWN, .number = (int64_t)label.number.bits };
	if (span_key_is(key, SPAN_KEY_STACK) && spans->is_for_people && label.kind == LABEL_TEXT)
		label.text = without_common_frames(label.text);
	return (struct cell){ .key = label };
}

static struct cell cell_at(const struct table *table, size_t number, const struct table_column *column,
			   struct text *scratch)
{
	const struct span_table *spans = (const struct span_table *)table;
	const struct span_row *row = &spans->rows.at[number];

	if (column->id >= SPAN_FIRST_KEY)
		return key_cell(spans, row->group, column->id - SPAN_FIRST_KEY);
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

static void add_name_columns(struct span_table *spans)
{
	bool has_context = span_kind_has_several_contexts(spans->latencies->kind);

	add_column(spans, has_context && spans->is_for_people ? SPAN_FULL_NAME : SPAN_NAME);
	add_column_if(spans, SPAN_CONTEXT, has_context && !spans->is_for_people);
}

/* People need no column in which nothing is known. */
static void add_task_columns(struct span_table *spans)
{
	add_column(spans, SPAN_TASK);
	add_column_if(spans, SPAN_PRIORITY, spans->is_for_people && spans->latencies->has_priorities);
}

/* A record needs distinct names, but a key may have that of a figure, as the field "count" of sys_enter_read does. */
static const char *member_name(struct span_table *spans, const char *key)
{
	SCOPED(text) name = { 0 };

	for (enum span_column column = SPAN_RUNNING; column <= SPAN_MAX; column++)
		if (strcmp(key, columns[column].name) == 0)
			text_string(&name, "fields.");
	text_string(&name, key);
	return arena_string(&spans->names, text_slice(&name));
}

static void add_key_column(struct span_table *spans, const struct group_key *key)
{
	unsigned number = (unsigned)(key - spans->latencies->keys->query.keys.at);

	table_add_column(&spans->table,
			 (struct table_column){ .name = member_name(spans, key->name),
						.title = key->name,
						.type = span_key_is(key, SPAN_KEY_PRIORITY) ? CELL_PRIORITY : CELL_KEY,
						.id = SPAN_FIRST_KEY + number });
}

/* A stack would push the figures out of people's sight. Returns its key if it was left out, to be added after them. */
static const struct group_key *add_key_columns(struct span_table *spans)
{
	const struct group_key *stack = NULL;

	vec_each(key, spans->latencies->keys->query.keys) {
		if (spans->is_for_people && span_key_is(key, SPAN_KEY_STACK))
			stack = key;
		else
			add_key_column(spans, key);
	}
	return stack;
}

static void add_part_columns(struct span_table *spans)
{
	enum span_part part = spans->latencies->kind->part;

	add_column_if(spans, SPAN_RUNNING, part == SPAN_PART_BLOCKED);
	add_column_if(spans, SPAN_BLOCKED, part == SPAN_PART_BLOCKED);
	add_column_if(spans, SPAN_SELF, part == SPAN_PART_SELF);
}

/* The groups come with the longest span first, so the table is sorted by the last of these. */
static void add_longest_column(struct span_table *spans)
{
	spans->table.sorting.column = spans->table.columns.count;
	add_column(spans, SPAN_MAX);
}

static void add_figure_columns(struct span_table *spans)
{
	add_column(spans, SPAN_COUNT);
	add_column(spans, SPAN_TOTAL);
	add_column(spans, SPAN_MIN);
	add_column(spans, SPAN_MEAN);
	add_column(spans, SPAN_MEDIAN);
	add_column(spans, SPAN_P99);
	add_longest_column(spans);
	add_part_columns(spans);
	add_column_if(spans, SPAN_ERRORS, spans->latencies->kind->has_result);
}

static void add_stack_columns(struct span_table *spans, const struct group_key *stack)
{
	add_column(spans, SPAN_COUNT);
	add_column(spans, SPAN_TOTAL);
	add_longest_column(spans);
	add_key_column(spans, stack);
	spans->ends_with_stack = true;
}

static void make_summary(struct span_table *spans)
{
	const struct latencies *latencies = spans->latencies;
	const struct group_key *stack = NULL;
	bool is_of_one_file = spans->page == PAGE_BY_TASK || spans->page == PAGE_BY_CPU;

	if (spans->page == PAGE_BY_NAME)
		add_name_columns(spans);
	else if (spans->page == PAGE_BY_TASK)
		add_task_columns(spans);
	else if (spans->page == PAGE_BY_CPU)
		add_column(spans, SPAN_CPU);
	else
		stack = add_key_columns(spans);
	if (stack)
		add_stack_columns(spans, stack);
	else
		add_figure_columns(spans);
	add_column_if(spans, SPAN_FILE, is_of_one_file && recording_has_several(latencies->trace->recording));
	add_column_if(spans, SPAN_PRIORITY, spans->page == PAGE_BY_TASK && !spans->is_for_people);
	vec_each(group, latencies->groups[spans->page])
		vec_push(spans->rows,
			 (struct span_row){ .span = &group->longest, .group = group, .count = group->durations.count });
}

static void make_histogram(struct span_table *spans)
{
	const struct distribution *all = &spans->latencies->all.durations;
	uint64_t counts[LOG2_BUCKET_COUNT], so_far = 0;

	add_column(spans, SPAN_FROM);
	add_column(spans, SPAN_UNDER);
	spans->table.bars = BARS_LOGARITHMIC;
	spans->table.bar_column = spans->table.columns.count;
	add_column(spans, SPAN_COUNT);
	add_column_if(spans, SPAN_SHARE_SO_FAR, spans->is_for_people);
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

static void make_list(struct span_table *spans)
{
	const struct latencies *latencies = spans->latencies;
	const struct span_kind *kind = latencies->kind;
	bool is_for_people = spans->is_for_people;

	add_column_if(spans, SPAN_BEGIN, !is_for_people);
	add_column_if(spans, SPAN_END, !is_for_people);
	add_column(spans, SPAN_DURATION);
	add_column_if(spans, SPAN_BEGIN, is_for_people);
	add_column(spans, SPAN_CPU);
	add_task_columns(spans);
	add_column_if(spans, SPAN_PREV_STATE, kind->is_sleep && is_for_people);
	/* A wait is named after its task, which people need not see twice. */
	if (!(span_kind_is_wait_for_cpu(kind) || kind->is_timer) || !is_for_people)
		add_name_columns(spans);
	add_part_columns(spans);
	add_column_if(spans, SPAN_RESULT, kind->has_result && is_for_people);
	add_column_if(spans, SPAN_RETURN_VALUE, kind->has_result && !is_for_people);
	add_column_if(spans, SPAN_ERRNO, kind->has_result && !is_for_people);
	add_column_if(spans, SPAN_FILE, recording_has_several(latencies->trace->recording));
	add_column_if(spans, SPAN_PRIORITY, !is_for_people);
	add_column_if(spans, SPAN_STATE, kind->is_sleep && !is_for_people);
	add_column_if(spans, SPAN_PREV_STATE, kind->is_sleep && !is_for_people);
	vec_each(span, latencies->longest)
		vec_push(spans->rows, (struct span_row){ .span = span });
}

struct span_table span_table_make(const struct latencies *latencies, enum page page, enum row_format format)
{
	struct span_table spans = {
		.table = { .cell = cell_at, .trace = latencies->trace, .is_in_ticks = latencies->is_in_ticks },
		.latencies = latencies,
		.page = page,
		.is_for_people = format == FORMAT_TEXT
	};

	if (page == PAGE_LONGEST)
		make_list(&spans);
	else if (page == PAGE_HISTOGRAM)
		make_histogram(&spans);
	else
		make_summary(&spans);
	spans.table.row_count = spans.rows.count;
	table_scale_bars(&spans.table);
	return spans;
}

void span_table_free(struct span_table *spans)
{
	table_free(&spans->table);
	vec_free(spans->rows);
	arena_free(&spans->names);
}

static void write_title(const struct latencies *latencies, enum page page, struct text *out)
{
	static const char *const titles[PAGE_COUNT] = { [PAGE_BY_NAME] = "By name",
							[PAGE_BY_TASK] = "By task",
							[PAGE_BY_CPU] = "By CPU",
							[PAGE_BY_KEYS] = "By ",
							[PAGE_HISTOGRAM] = "Histogram, with bars on a log scale",
							[PAGE_LONGEST] = "Longest" };

	text_printf(out, "\n%s", titles[page]);
	for (size_t i = 0; page == PAGE_BY_KEYS && i < latencies->keys->query.keys.count; i++) {
		text_string(out, i ? ", " : "");
		escape_for_display(out, slice_of(latencies->keys->query.keys.at[i].name));
	}
	text_char(out, '\n');
}

void span_table_write(const struct latencies *latencies, enum page page, enum row_format format, size_t most,
		      struct text *out)
{
	static const struct table_text_style style = {
		.spacing = { .margin = 2, .gutter = 2 }, .bar_width = 36, .before_more = "  and ", .after_more = " more"
	};
	SCOPED(span_table) spans = span_table_make(latencies, page, format);

	if (format != FORMAT_TEXT) {
		table_write_records(&spans.table, format, most, out);
	} else if (spans.table.row_count) {
		write_title(latencies, page, out);
		table_write_text(&spans.table, &style, most, out);
	}
}

void span_table_write_one(struct span_table *spans, enum row_format format, const struct span *span, struct text *out)
{
	spans->rows.count = spans->table.row_count = 0;
	vec_push(spans->rows, (struct span_row){ .span = span });
	table_write_record(&spans->table, format, 0, out);
}

static void print_key_values(const struct span_table *spans, size_t line, struct text *out)
{
	const char *lead = "";

	for (size_t column = 0; column < spans->table.columns.count; column++) {
		if (spans->table.columns.at[column].id < SPAN_FIRST_KEY)
			continue;
		text_string(out, lead);
		table_print_cell(&spans->table, line, column, out);
		lead = " ";
	}
}

void span_table_print_subject(const struct span_table *spans, size_t line, struct text *out)
{
	const struct span_row *row = &spans->rows.at[table_row_at(&spans->table, line)];

	if (spans->page == PAGE_BY_KEYS) {
		print_key_values(spans, line, out);
		return;
	}
	if (row->group) {
		table_print_cell(&spans->table, line, 0, out);
		return;
	}
	SCOPED(text) scratch = { 0 };
	struct cell task = span_cell(spans->latencies, row, SPAN_TASK, &scratch);

	cell_print(&spans->table, CELL_TASK, &task, out);
}

static void explain_absence(const struct latencies *latencies, const struct latency_query *query, struct text *out)
{
	if (!trace_has_time(latencies->trace))
		text_string(out, "; this recording has no times");
	else if (latencies->missing_events.len)
		text_printf(out, "; record %.*s", SLICE_ARGS(text_slice(&latencies->missing_events)));
	else if (query->tasks.is_real_time_only && latencies->has_any_span && !latencies->has_priorities)
		text_string(out, " with a known priority; record sched_switch");
	else if (latency_query_narrows(query))
		text_string(out, " among those selected");
}

void latencies_describe(const struct latencies *latencies, const struct latency_query *query, struct text *out)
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
	if (!has_any)
		explain_absence(latencies, query, out);
}

bool latencies_describe_overflow(const struct latencies *latencies, struct error *err)
{
	if (latencies->has_too_many_groups)
		error_set(err, NO_OFFSET, "there are over %s groups; use a filter, or coarser keys",
			  grouped(MOST_GROUPS).text);
	return latencies->has_too_many_groups;
}

bool latencies_describe_doubts(const struct latencies *latencies, struct text *out)
{
	return span_doubts_describe(latencies->apart, out);
}

bool span_doubts_describe(const uint64_t apart[DOUBT_COUNT], struct text *out)
{
	static const char *const words[DOUBT_COUNT] = { "across missing events", "with no end", "with no beginning" };
	const char *lead = "Counted apart: ";
	size_t start = out->len;

	for (size_t i = 0; i < DOUBT_COUNT; i++) {
		if (apart[i]) {
			text_printf(out, "%s%s %s", lead, grouped(apart[i]).text, words[i]);
			lead = ", ";
		}
	}
	return out->len > start;
}
