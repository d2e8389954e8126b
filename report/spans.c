#include "report/spans.h"

#include <ctype.h>

#include "base/text/escape.h"
#include "loader/kernel/syscalls.h"
#include "report/tree.h"

enum { BAR_WIDTH = 36, GUTTER = 2 };

static void add_cell(const struct latency_page *page, size_t row, size_t column, struct text *out)
{
	for (const char *letter = cell_names[page->columns[column]]; !row && *letter; letter++)
		text_char(out, (char)toupper(*letter));
	if (!row)
		return;
	SCOPED(text) raw = { 0 };

	page_row_print(page, &page->rows.at[row - 1], page->columns[column], false, &raw);
	escape_for_display(out, text_slice(&raw));
}

/* Row 0 is the heading. */
static void write_text_rows(const struct latency_page *page, size_t count, struct text *out)
{
	ptrdiff_t widths[CELL_KIND_COUNT] = { 0 };
	SCOPED(text) cell = { 0 };

	for (size_t row = 0; row <= count; row++) {
		for (size_t column = 0; column < page->column_count; column++, cell.len = 0) {
			add_cell(page, row, column, &cell);
			widths[column] = MAX(widths[column], (ptrdiff_t)utf8_length(text_slice(&cell)));
		}
	}
	for (size_t row = 0; row <= count; row++) {
		ptrdiff_t owed = 0;

		for (size_t column = 0; column < page->column_count; column++, cell.len = 0) {
			add_cell(page, row, column, &cell);
			ptrdiff_t spare = widths[column] - (ptrdiff_t)utf8_length(text_slice(&cell));
			bool is_text = page->columns[column] <= LAST_TEXT_CELL;

			text_repeat(out, ' ', owed + GUTTER + (is_text ? 0 : spare));
			text_add(out, text_slice(&cell));
			owed = is_text ? spare : 0;
		}
		ptrdiff_t bar = row ? (ptrdiff_t)(page_row_bar(page, &page->rows.at[row - 1]) * BAR_WIDTH + 0.5) : 0;

		text_repeat(out, ' ', bar ? GUTTER : 0);
		text_repeat(out, '#', bar);
		text_char(out, '\n');
	}
}

static void write_text(const struct latency_page *page, size_t count, struct text *out)
{
	static const char *const titles[PAGE_COUNT] = { "By name", "By task", "By CPU",
							"Histogram, with bars on a log scale", "Longest" };

	if (!count)
		return;
	text_printf(out, "\n%s\n", titles[page->page]);
	write_text_rows(page, count, out);
	if (count < page->rows.count)
		text_printf(out, "  and %s more\n", grouped(page->rows.count - count).text);
}

/* A CSV heading is made by the same calls as a record, so that the two cannot differ. */
struct record {
	struct tree tree;
	bool is_heading;
};

static void add_number(struct record *record, const char *name, bool is_known, int64_t value)
{
	if (record->is_heading)
		tree_text(&record->tree, name, name);
	else
		tree_number(&record->tree, name, is_known, value);
}

static void add_text(struct record *record, const char *name, const char *text)
{
	tree_text(&record->tree, name, record->is_heading ? name : text);
}

static void add_member(struct record *record, const struct latency_page *page, const struct page_row *row,
		       enum cell_kind kind)
{
	const struct latencies *latencies = page->latencies;
	const struct span *span = row->span;
	int64_t number = 0;

	if (kind == CELL_TASK) {
		struct name_answer answer = names_at(latencies->trace->names, span_source(latencies, span), span->task,
						     page_row_naming(latencies, row));

		add_number(record, "pid", task_is_recorded(span->task), span->task);
		add_text(record, "comm", answer.is_known ? answer.name.text : NULL);
	} else if (kind == CELL_NAME) {
		add_text(record, "name", record->is_heading ? NULL : labels_text(latencies->labels, span->label));
		if (span_kind_has_several_contexts(latencies->kind))
			add_text(record, "mode", exec_context_names[span->exec_context]);
	} else if (kind == CELL_FILE) {
		add_text(record, "file", span_source(latencies, span)->name);
	} else if (kind == CELL_RESULT) {
		add_number(record, "ret", true, span->result);
		add_text(record, "errno", syscall_error_name(span_source(latencies, span), span->result));
	} else if (kind != CELL_SHARE) {
		bool is_known = !record->is_heading && page_row_number(page, row, kind, &number);

		add_number(record, cell_names[kind], is_known, number);
	}
}

static void write_record(struct record record, const struct latency_page *page, const struct page_row *row)
{
	static const enum cell_kind of_every_span[] = { CELL_DURATION, CELL_CPU, CELL_TASK, CELL_NAME };
	unsigned written = 0;

	tree_open(&record.tree, "span");
	if (page->page == PAGE_LONGEST) {
		add_number(&record, "begin", true, row->span->begin.time);
		add_number(&record, "end", true, row->span->end.time);
		written = 1U << CELL_BEGIN;
		for (size_t i = 0; i < COUNT_OF(of_every_span); i++) {
			add_member(&record, page, row, of_every_span[i]);
			written |= 1U << of_every_span[i];
		}
	}
	for (size_t column = 0; column < page->column_count; column++)
		if (!(written >> page->columns[column] & 1))
			add_member(&record, page, row, page->columns[column]);
	tree_close(&record.tree);
}

static void write_heading(enum row_format format, const struct latency_page *page, struct text *out)
{
	if (format == FORMAT_CSV)
		write_record((struct record){ { .format = format, .out = out }, true }, page,
			     &(struct page_row){ .span = &(struct span){ .task = 0 } });
}

void spans_write_page(enum row_format format, const struct latencies *latencies, enum page page, size_t most,
		      struct text *out)
{
	SCOPED(latency_page) made = latency_page_make(latencies, page);
	size_t count = MIN(most, made.rows.count);

	if (format == FORMAT_TEXT) {
		write_text(&made, count, out);
		return;
	}
	write_heading(format, &made, out);
	for (size_t row = 0; row < count; row++)
		write_record((struct record){ .tree = { .format = format, .out = out } }, &made, &made.rows.at[row]);
}

void spans_begin_list(enum row_format format, const struct latencies *latencies, struct text *out)
{
	spans_write_page(format, latencies, PAGE_LONGEST, 0, out);
}

void spans_write_one(enum row_format format, const struct latencies *latencies, const struct span *span,
		     struct text *out)
{
	SCOPED(latency_page) list = latency_page_make(latencies, PAGE_LONGEST);

	write_record((struct record){ .tree = { .format = format, .out = out } }, &list,
		     &(struct page_row){ .span = span });
}
