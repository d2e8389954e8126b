/* Rows as lines of text, JSON or CSV, in the recording's order. */
#pragma once

#include "model/pass/ordered_pass.h"

enum row_format { FORMAT_TEXT, FORMAT_JSONL, FORMAT_CSV, FORMAT_XML /* only for states */ };

enum column_kind {
	COLUMN_TS,
	COLUMN_CPU,
	COLUMN_PID,
	COLUMN_COMM,
	COLUMN_BUFFER,
	COLUMN_FLAGS,
	COLUMN_EVENT,
	COLUMN_TEXT,
	COLUMN_BRIEF,
	COLUMN_LOST,
	COLUMN_FILE,
	COLUMN_STACK,
	COLUMN_FIELD
};

struct column {
	enum column_kind kind;
	const char *name;
	const struct field **fields; /* by type */
};

/* Set the options and call row_writer_prepare(). After that, any thread may format rows with the writer. */
struct row_writer {
	enum row_format format;
	VEC(struct column) columns; /* none means the format's usual ones */
	bool has_nanoseconds, is_latency_layout, shows_time_difference;
	bool is_brief; /* lines have the short text in place of the kernel's, and records have both */
	bool has_plugin_layout, is_filtered; /* the caller settles the lines, as plugin_layout.h says */
	bool copies_text_buffers;	     /* a latency tracer's text is copied, not printed as events */
	int64_t time_origin;		     /* subtracted from every time */
	bool *raw_types;		     /* by type: show its fields, not its print format; may be NULL */
	bool shows_page_starts;
	const struct wakeups *wakeups; /* whose latencies are shown; may be NULL */

	struct trace *trace;
	/* These hold the text that is the same for every row of a type, a field or a buffer, ready to copy. */
	struct slice *type_labels, *buffer_labels;
	struct slice **field_labels;
	/* These are for plugin_layout.h. The first is by type, and is NULL unless the lines are to have marks. */
	const struct graph_fields *graph_fields;
	bool indents_functions, shows_graph_tail, shows_graph_depth;
	struct arena arena;
};

/* Chooses the columns from a list such as "ts,comm,next_pid". An error's offset counts from the start of @list. */
bool row_writer_choose_columns(struct row_writer *writer, struct trace *trace, struct slice list, struct error *err);

void row_writer_prepare(struct row_writer *writer, struct trace *trace);
void row_writer_free(struct row_writer *writer);

/* Writes what precedes the rows: the heading, and the text of any latency buffers. */
void row_writer_begin(const struct row_writer *writer, struct text *out);

/* Returns a pass that formats every row of the selection. The caller sets how it is consumed, and may narrow it. */
struct ordered_pass row_writer_ordered_pass(const struct row_writer *writer, struct selection *selection);
