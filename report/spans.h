/* Spans and their summaries as text, JSON or CSV. */
#pragma once

#include "report/rows.h"
#include "report/span_pages.h"

/* The first @most rows. As text it has a title; as CSV, a heading. */
void spans_write_page(enum row_format format, const struct latencies *latencies, enum page page, size_t most,
		      struct text *out);

/* One line of JSON or CSV, for a list that spans_begin_list() has headed. */
void spans_begin_list(enum row_format format, const struct latencies *latencies, struct text *out);
void spans_write_one(enum row_format format, const struct latencies *latencies, const struct span *span,
		     struct text *out);
