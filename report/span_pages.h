/* Latencies as tables, for the view and the subcommand alike. Each row stands for a span: its own, or its longest. */
#pragma once

#include "model/spans/latencies.h"

/* The first ones are numbered as the groupings are. */
enum page { PAGE_BY_NAME, PAGE_BY_TASK, PAGE_BY_CPU, PAGE_HISTOGRAM, PAGE_LONGEST, PAGE_COUNT };

enum cell_kind {
	CELL_NAME,
	CELL_TASK,
	CELL_FILE,
	CELL_RESULT,
	LAST_TEXT_CELL = CELL_RESULT,
	CELL_CPU,
	CELL_BEGIN,
	CELL_COUNT,
	CELL_ERRORS,
	CELL_SHARE, /* of the spans that are in this row of a histogram or above it */
	FIRST_DURATION_CELL,
	CELL_TOTAL = FIRST_DURATION_CELL,
	CELL_MIN,
	CELL_MEAN,
	CELL_MEDIAN,
	CELL_P99,
	CELL_MAX,
	CELL_DURATION,
	CELL_RUNNING,
	CELL_BLOCKED,
	CELL_SELF,
	CELL_FROM,
	CELL_UNDER,
	CELL_KIND_COUNT
};

/* In lower case. */
extern const char *const cell_names[CELL_KIND_COUNT];

struct page_row {
	const struct span *span;	   /* NULL in an empty row of a histogram */
	const struct latency_group *group; /* only in a summary */
	unsigned log2_bucket;
	uint64_t count, count_so_far;
};

struct latency_page {
	const struct latencies *latencies;
	enum page page;
	enum cell_kind columns[CELL_KIND_COUNT];
	size_t column_count;
	VEC(struct page_row) rows;
	uint64_t largest_count;
};

struct latency_page latency_page_make(const struct latencies *latencies, enum page page);
void latency_page_free(struct latency_page *page);

/* For any but a text cell. False if it is not known. */
bool page_row_number(const struct latency_page *page, const struct page_row *row, enum cell_kind kind, int64_t *number);

/* For people, with durations to three digits if it @is_brief, and a ~ before what is only within 1%. */
void page_row_print(const struct latency_page *page, const struct page_row *row, enum cell_kind kind, bool is_brief,
		    struct text *out);

/* From 0 to 1, on a log scale, so that one span among a million shows. */
double page_row_bar(const struct latency_page *page, const struct page_row *row);

/* "36,105 wakeup spans: median ~1.2 ms, p99 ~30.1 ms, longest 117 ms", or why there are none. */
void latencies_describe(const struct latencies *latencies, bool is_narrowed, struct text *out);

/* What was counted apart. False, with nothing written, if nothing was. */
bool latencies_describe_doubts(const struct latencies *latencies, struct text *out);

static inline const struct source *span_source(const struct latencies *latencies, const struct span *span)
{
	return latencies->trace->recording->sources.at[span->source];
}

/* Where its task's name is taken from. A join's task is that of its beginning. */
static inline const struct position *page_row_naming(const struct latencies *latencies, const struct page_row *row)
{
	if (row->group)
		return &row->group->naming;
	return latencies->reader ? &row->span->begin : &row->span->end;
}
