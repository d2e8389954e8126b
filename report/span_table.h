/* Spans as tables, for the Latency view and for `spans` alike. Each row stands for a span: its own, or its longest. */
#pragma once

#include "model/spans/latencies.h"
#include "report/table_writer.h"

/* The first ones are numbered as the groupings are. */
enum page { PAGE_BY_NAME, PAGE_BY_TASK, PAGE_BY_CPU, PAGE_BY_KEYS, PAGE_HISTOGRAM, PAGE_LONGEST, PAGE_COUNT };

struct span_row {
	const struct span *span;	   /* NULL in an empty row of a histogram */
	const struct latency_group *group; /* only in a summary */
	unsigned log2_bucket;
	uint64_t count, count_so_far;
};

struct span_table {
	struct table table;
	const struct latencies *latencies;
	enum page page;
	VEC(struct span_row) rows;
	bool is_for_people;
	bool ends_with_stack; /* its last column is far too wide to fit, and must not be cut */
	struct arena names;
};

/*
 * FORMAT_TEXT makes a table for people, and the other formats make one with more columns. It borrows from @latencies.
 */
struct span_table span_table_make(const struct latencies *latencies, enum page page, enum row_format format);
void span_table_free(struct span_table *spans);

/* Writes the first @most rows of a page. As text it has a title, and as CSV a heading. */
void span_table_write(const struct latencies *latencies, enum page page, enum row_format format, size_t most,
		      struct text *out);

/* Writes any span as a record. @spans must be a PAGE_LONGEST table, and loses its own rows. */
void span_table_write_one(struct span_table *spans, enum row_format format, const struct span *span, struct text *out);

/*
 * Writes the name, task, CPU or values that a summary's row stands for. On the other pages, it writes the row's task.
 */
void span_table_print_subject(const struct span_table *spans, size_t line, struct text *out);

/* Writes "36,105 wakeup spans: median ~1.2 ms, p99 ~30.1 ms, longest 117 ms", or why @query found none. */
void latencies_describe(const struct latencies *latencies, const struct latency_query *query, struct text *out);

/* Sets @err if the pass was stopped by too many groups, and then returns true. */
bool latencies_describe_overflow(const struct latencies *latencies, struct error *err);

/* Writes what was counted apart. Returns false, with nothing written, if nothing was. */
bool latencies_describe_doubts(const struct latencies *latencies, struct text *out);
bool span_doubts_describe(const uint64_t apart[DOUBT_COUNT], struct text *out);
