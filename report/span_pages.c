#include "report/span_pages.h"

#include <inttypes.h>

#include "loader/kernel/syscalls.h"

const char *const cell_names[CELL_KIND_COUNT] = {
	[CELL_NAME] = "name",	    [CELL_TASK] = "task",	[CELL_FILE] = "file",	[CELL_RESULT] = "result",
	[CELL_CPU] = "cpu",	    [CELL_BEGIN] = "begin",	[CELL_COUNT] = "count", [CELL_ERRORS] = "errors",
	[CELL_SHARE] = "so far",    [CELL_TOTAL] = "total",	[CELL_MIN] = "min",	[CELL_MEAN] = "mean",
	[CELL_MEDIAN] = "median",   [CELL_P99] = "p99",		[CELL_MAX] = "max",	[CELL_DURATION] = "duration",
	[CELL_RUNNING] = "running", [CELL_BLOCKED] = "blocked", [CELL_SELF] = "self",	[CELL_FROM] = "from",
	[CELL_UNDER] = "under",
};

static void add_column(struct latency_page *page, enum cell_kind kind, bool is_wanted)
{
	if (is_wanted)
		page->columns[page->column_count++] = kind;
}

static void add_part_columns(struct latency_page *page)
{
	const struct span_kind *kind = page->latencies->kind;

	add_column(page, CELL_RUNNING, kind->part == SPAN_PART_BLOCKED);
	add_column(page, CELL_BLOCKED, kind->part == SPAN_PART_BLOCKED);
	add_column(page, CELL_SELF, kind->part == SPAN_PART_SELF);
}

static void make_summary(struct latency_page *page)
{
	static const enum cell_kind keys[] = { CELL_NAME, CELL_TASK, CELL_CPU };
	const struct latencies *latencies = page->latencies;

	add_column(page, keys[page->page], true);
	add_column(page, CELL_COUNT, true);
	for (enum cell_kind kind = CELL_TOTAL; kind <= CELL_MAX; kind++)
		add_column(page, kind, true);
	add_part_columns(page);
	add_column(page, CELL_ERRORS, latencies->kind->has_result);
	add_column(page, CELL_FILE, page->page != PAGE_BY_NAME && recording_has_several(latencies->trace->recording));
	vec_each(group, latencies->groups[page->page])
		vec_push(page->rows,
			 (struct page_row){ .span = &group->longest, .group = group, .count = group->durations.count });
}

static void make_histogram(struct latency_page *page)
{
	const struct distribution *all = &page->latencies->all.durations;
	uint64_t counts[LOG2_BUCKET_COUNT], so_far = 0;

	add_column(page, CELL_FROM, true);
	add_column(page, CELL_UNDER, true);
	add_column(page, CELL_COUNT, true);
	add_column(page, CELL_SHARE, true);
	distribution_log2_counts(all, counts);
	for (unsigned log2_bucket = log2_bucket_of(all->min); all->count && log2_bucket <= log2_bucket_of(all->max);
	     log2_bucket++) {
		so_far += counts[log2_bucket];
		page->largest_count = MAX(page->largest_count, counts[log2_bucket]);
		vec_push(page->rows,
			 (struct page_row){ .span = counts[log2_bucket]
							    ? &page->latencies->longest_in_log2_bucket[log2_bucket]
							    : NULL,
					    .group = NULL,
					    .log2_bucket = log2_bucket,
					    .count = counts[log2_bucket],
					    .count_so_far = so_far });
	}
}

static void make_list(struct latency_page *page)
{
	const struct latencies *latencies = page->latencies;

	add_column(page, CELL_DURATION, true);
	add_column(page, CELL_BEGIN, true);
	add_column(page, CELL_CPU, true);
	add_column(page, CELL_TASK, true);
	add_column(page, CELL_NAME, !latencies->kind->is_wakeup);
	add_part_columns(page);
	add_column(page, CELL_RESULT, latencies->kind->has_result);
	add_column(page, CELL_FILE, recording_has_several(latencies->trace->recording));
	vec_each(span, latencies->longest)
		vec_push(page->rows, (struct page_row){ .span = span });
}

struct latency_page latency_page_make(const struct latencies *latencies, enum page page)
{
	struct latency_page made = { .latencies = latencies, .page = page };

	if (page == PAGE_LONGEST)
		make_list(&made);
	else if (page == PAGE_HISTOGRAM)
		make_histogram(&made);
	else
		make_summary(&made);
	return made;
}

void latency_page_free(struct latency_page *page)
{
	vec_free(page->rows);
}

static unsigned percent_of(enum cell_kind kind)
{
	if (kind == CELL_MIN)
		return 0;
	if (kind == CELL_MEDIAN)
		return 50;
	return kind == CELL_P99 ? 99 : 100;
}

static int64_t group_number(const struct latency_group *group, enum cell_kind kind)
{
	const struct distribution *durations = &group->durations;

	switch (kind) {
	case CELL_ERRORS:
		return (int64_t)group->failures;
	case CELL_TOTAL:
		return distribution_sum(durations);
	case CELL_MEAN:
		return (int64_t)MIN(distribution_mean(durations) + 0.5, 0x1p62);
	default:
		return distribution_percentile(durations, percent_of(kind));
	}
}

bool page_row_number(const struct latency_page *page, const struct page_row *row, enum cell_kind kind, int64_t *number)
{
	enum { HUNDREDTHS_OF_A_PERCENT = 10000 };
	int64_t part = PART_UNKNOWN, whole = 0;

	if (row->group) {
		part = row->group->part;
		whole = distribution_sum(&row->group->durations);
	} else if (row->span) {
		part = row->span->part;
		whole = span_duration(row->span);
	}

	switch (kind) {
	case CELL_CPU:
		return row->span && (*number = row->span->cpu) != CPU_UNKNOWN;
	case CELL_BEGIN:
		*number = row->span ? row->span->begin.time : 0;
		return row->span;
	case CELL_COUNT:
		*number = (int64_t)row->count;
		return true;
	case CELL_SHARE:
		*number = (int64_t)(row->count_so_far * HUNDREDTHS_OF_A_PERCENT / page->latencies->all.durations.count);
		return true;
	case CELL_DURATION:
		*number = whole;
		return true;
	case CELL_RUNNING:
	case CELL_BLOCKED:
	case CELL_SELF:
		*number = kind == CELL_RUNNING ? time_difference(whole, part) : part;
		return part != PART_UNKNOWN;
	case CELL_FROM:
	case CELL_UNDER:
		*number = log2_bucket_floor(MIN(row->log2_bucket + (kind == CELL_UNDER), LOG2_BUCKET_COUNT - 1U));
		return kind == CELL_FROM || row->log2_bucket + 1 < LOG2_BUCKET_COUNT;
	default:
		*number = row->group ? group_number(row->group, kind) : 0;
		return row->group;
	}
}

static void print_text(const struct latencies *latencies, const struct page_row *row, enum cell_kind kind,
		       struct text *out)
{
	const struct span *span = row->span;
	const struct source *source = span_source(latencies, span);
	const char *error = syscall_error_name(source, span->result);

	if (kind == CELL_TASK)
		names_label(latencies->trace->names, source, span->task, page_row_naming(latencies, row), out);
	else if (kind == CELL_FILE)
		text_string(out, source->name);
	else if (kind == CELL_RESULT && error)
		text_printf(out, "-%s", error);
	else if (kind == CELL_RESULT && span->result > INT32_MAX)
		text_prefixed_hex(out, (uint64_t)span->result);
	else if (kind == CELL_RESULT)
		text_signed(out, span->result);
	else
		text_printf(out, "%s%s%s",
			    span_kind_has_several_contexts(latencies->kind) ? exec_context_names[span->exec_context]
									    : "",
			    span_kind_has_several_contexts(latencies->kind) ? " " : "",
			    labels_text(latencies->labels, span->label));
}

void page_row_print(const struct latency_page *page, const struct page_row *row, enum cell_kind kind, bool is_brief,
		    struct text *out)
{
	bool is_in_ticks = page->latencies->is_in_ticks;
	bool is_rough = (kind == CELL_MEDIAN || kind == CELL_P99) && row->count > DISTRIBUTION_KEPT;
	int64_t number;

	if (kind <= LAST_TEXT_CELL)
		print_text(page->latencies, row, kind, out);
	else if (!page_row_number(page, row, kind, &number))
		text_char(out, '-');
	else if (kind >= FIRST_DURATION_CELL)
		text_printf(out, "%s%s", is_rough ? "~" : "",
			    (is_brief || is_rough ? brief_duration_text : duration_text)(number, is_in_ticks).text);
	else if (kind == CELL_SHARE)
		text_printf(out, "%" PRId64 ".%02" PRId64 "%%", number / 100, number % 100);
	else
		text_string(out,
			    kind == CELL_BEGIN ? time_text(number, is_in_ticks).text : grouped((uint64_t)number).text);
}

/* The number of binary digits, and in a straight line from one to the next. */
static double rough_logarithm(uint64_t count)
{
	unsigned log2_bucket = log2_bucket_of((int64_t)count);

	return count ? log2_bucket - 1 + (double)count / (double)log2_bucket_floor(log2_bucket) : 0;
}

double page_row_bar(const struct latency_page *page, const struct page_row *row)
{
	return page->page == PAGE_HISTOGRAM ? rough_logarithm(row->count) / rough_logarithm(page->largest_count) : 0;
}

void latencies_describe(const struct latencies *latencies, bool is_narrowed, struct text *out)
{
	static const struct {
		const char *words;
		enum cell_kind kind;
	} figures[] = { { ": median ", CELL_MEDIAN }, { ", p99 ", CELL_P99 }, { ", longest ", CELL_MAX } };
	const struct span_kind *kind = latencies->kind;
	uint64_t count = latencies->all.durations.count;
	bool has_any = count || latencies->apart[DOUBT_CROSSES_GAP];
	const char *none = has_any ? "No sound" : "No";

	text_printf(out, "%s %s span%s", count ? grouped(count).text : none, kind->name, plural(count));
	for (size_t i = 0; count && i < COUNT_OF(figures); i++) {
		text_string(out, figures[i].words);
		page_row_print(&(struct latency_page){ .latencies = latencies },
			       &(struct page_row){ .group = &latencies->all, .count = count }, figures[i].kind, false,
			       out);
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
