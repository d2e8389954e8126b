#include "tui/events/columns.h"

#include "loader/kernel/context_flags.h"
#include "model/times.h"
#include "tui/widgets/identity.h"

enum { GUTTER = 1, WIDEST_BUFFER = 12 };

#define LONGEST_HIGHLIGHTING (25 * MILLISECOND)

static const struct {
	const char *title;
	bool is_number;
} column_table[LIST_COLUMN_COUNT] = {
	{ .title = "TIME", .is_number = true },
	{ .title = "CPU", .is_number = true },
	{ .title = "FILE" },
	{ .title = "BUFFER" },
	{ .title = "TASK" },
	{ .title = "FLAGS" },
	{ .title = "EVENT" },
	{ .title = "DETAILS" },
};

/* The list takes its widths from the first of these rows that it is wide enough for. */
static const struct {
	int least_width, task, flags, event;
} sizes[] = {
	{ .least_width = 150, .task = 23, .flags = CONTEXT_LETTERS, .event = 32 },
	{ .least_width = 115, .task = 20, .flags = CONTEXT_LETTERS, .event = 26 },
	{ .least_width = 96, .task = 17, .flags = CONTEXT_LETTERS, .event = 22 },
	{ .least_width = 70, .task = 16, .flags = 0, .event = 20 },
	{ .least_width = 0, .task = 12, .flags = 0, .event = 12 },
};

static int preferred[LIST_COLUMN_COUNT];

void columns_prefer(enum list_column column, int choice)
{
	preferred[column] = choice;
}

void columns_set_time_mode(struct columns *columns, enum time_mode mode)
{
	columns->time_mode = mode;
	columns->widths[LIST_TIME] = 0;
	search_skip_times(columns->search, mode != TIME_RECORDED);
}

static void format_time(struct columns *columns, int64_t time, int64_t previous_time, bool is_in_ticks,
			struct text *out)
{
	enum time_mode mode = columns->time_mode;
	int64_t origin = 0;

	if (mode != TIME_RECORDED)
		origin = mode == TIME_DELTA ? previous_time : document_first_time(columns->document);
	if (origin == NO_TIME || time == NO_TIME)
		return;
	if (mode != TIME_RECORDED && time >= origin)
		text_char(out, '+');
	text_time(out, time_difference(time, origin), is_in_ticks);
}

void columns_admit_time(struct columns *columns, int64_t time)
{
	struct document *document = columns->document;
	int *width = &columns->widths[LIST_TIME];
	SCOPED(text) text = { 0 };

	if (time != NO_TIME)
		format_time(columns, time, columns->time_mode == TIME_DELTA ? document_first_time(document) : 0,
			    trace_is_in_ticks(document->trace), &text);
	if (trace_has_time(document->trace) && preferred[LIST_TIME] != COLUMN_OFF)
		*width = MAX(*width, MAX((int)text.len, (int)strlen("FROM START")));
}

static bool may_be_listed(const struct columns *columns, const struct event_type *type)
{
	if (columns->document->event_counts &&
	    !event_counts_has(columns->document->event_counts, DIMENSION_EVENT, type->number))
		return false;
	return columns->filtering->is_peeking || filtering_admits(columns->filtering, type) != ADMITS_NONE;
}

/* Names that are too long lose the words that they all begin with, as it is their ends that tell them apart. */
static void fit_files(struct columns *columns, const struct recording *recording)
{
	const char *first = recording->sources.at[0]->name;
	size_t shared = strlen(first);
	int longest = (int)strlen("FILE");

	vec_each(source, recording->sources) {
		while (strncmp((*source)->name, first, shared) != 0 || (shared && !strchr("/-_.", first[shared - 1])))
			shared--;
		longest = MAX(longest, text_width(slice_of((*source)->name)));
	}
	columns->file_skip = longest > WIDEST_BUFFER ? shared : 0;
	columns->widths[LIST_FILE] = recording_has_several(recording) ? MIN(longest, WIDEST_BUFFER) : 0;
}

static size_t event_width(const struct columns *columns, const struct event_type *type)
{
	return graph_rows_draws(columns->graph, type) ? CALL_DURATION_WIDTH : strlen(type->name);
}

void columns_fit(struct columns *columns, int width)
{
	struct document *document = columns->document;
	const struct recording *recording = document->trace->recording;
	int *widths = columns->widths;
	size_t size = 0, longest_event = strlen(column_table[LIST_EVENT].title);
	bool has_flags = false;

	columns_admit_time(columns, document->knows_index ? trace_totals(document->trace).last_time : NO_TIME);
	widths[LIST_CPU] = recording->cpu_count > 1000 ? 4 : 3;
	widths[LIST_BUFFER] = 0;
	fit_files(columns, recording);
	vec_each(buffer, recording->buffers)
		if (buffer_is_listed_instance(*buffer))
			widths[LIST_BUFFER] = CLAMP(text_width(slice_of((*buffer)->name)),
						    MAX(widths[LIST_BUFFER], (int)strlen("BUFFER")), WIDEST_BUFFER);
	for (size_t i = TYPE_FIRST_EVENT; i < recording->catalog.types.count; i++) {
		has_flags |= !!recording->catalog.types.at[i]->flags;
		if (may_be_listed(columns, recording->catalog.types.at[i]))
			longest_event = MAX(longest_event, event_width(columns, recording->catalog.types.at[i]));
	}
	while (sizes[size].least_width > MAX(width - widths[LIST_BUFFER] - widths[LIST_FILE], 0))
		size++;
	widths[LIST_TASK] = sizes[size].task;
	if (has_flags)
		widths[LIST_FLAGS] = preferred[LIST_FLAGS] == COLUMN_ON ? CONTEXT_LETTERS : sizes[size].flags;
	else
		widths[LIST_FLAGS] = 0;
	widths[LIST_EVENT] = MIN((int)longest_event, sizes[size].event);
	widths[LIST_TEXT] = 1;
	for (enum list_column column = 0; column < LIST_COLUMN_COUNT; column++)
		if (preferred[column] == COLUMN_OFF || (preferred[column] > 0 && widths[column]))
			widths[column] = MAX(preferred[column], 0);
	columns->highlighting_time = 0;
}

int columns_frozen_width(const struct columns *columns)
{
	return GUTTER + columns->widths[LIST_TIME] + !!columns->widths[LIST_TIME] + columns->widths[LIST_CPU] +
	       !!columns->widths[LIST_CPU];
}

struct list_cell {
	size_t start, end; /* in the row's text */
	enum role role;
};

/* This holds the cells' texts with a space after each, which is the same line that a search looks at. */
struct row_text {
	struct text text, roles;
	struct list_cell cells[LIST_COLUMN_COUNT];
};

static void row_text_free(struct row_text *row)
{
	text_free(&row->text);
	text_free(&row->roles);
}

static void end_cell(struct row_text *row, enum list_column column, enum role role)
{
	row->cells[column] = (struct list_cell){ .start = row->roles.len, .end = row->text.len, .role = role };
	if (column >= LIST_TASK || row->text.len > row->roles.len)
		text_char(&row->text, ' ');
	text_repeat(&row->roles, (char)role, (ptrdiff_t)(row->text.len - row->roles.len));
}

static void add_bytes(const struct row_text *row, size_t start, size_t end, struct line *out)
{
	for (size_t run = start; start < end; start = run) {
		/* A glob can match from the middle of a character. */
		while (run < end && (row->roles.at[run] == row->roles.at[start] || (row->text.at[run] & 0xc0) == 0x80))
			run++;
		line_add(out, (uint8_t)row->roles.at[start], (struct slice){ row->text.at + start, run - start });
	}
}

/* An event's name is never cut: it pushes the text along. */
static void add_cell(const struct row_text *row, enum list_column column, int width, struct line *out)
{
	const struct list_cell *cell = &row->cells[column];
	struct slice whole = { row->text.at + cell->start, cell->end - cell->start };
	size_t kept_from = column == LIST_TASK ? cell->start + task_id_offset(whole) : cell->end;
	int start = out->width;

	if (column_table[column].is_number)
		line_pad(out, start + width - (int)(cell->end - cell->start));
	add_bytes(row, cell->start, kept_from, out);
	if (column == LIST_TASK || column == LIST_BUFFER || column == LIST_FILE)
		line_cut(out, MAX(start + width - (int)(cell->end - kept_from), start + 1));
	add_bytes(row, kept_from, cell->end, out);
	if (column != LIST_TEXT)
		line_pad(out, MAX(start + width, out->width) + 1);
}

static void add_cells(const struct columns *columns, const struct row_text *row, struct line *out)
{
	for (enum list_column column = 0; column < LIST_COLUMN_COUNT; column++)
		if (columns->widths[column])
			add_cell(row, column, columns->widths[column], out);
}

void columns_format_heading(const struct columns *columns, struct line *out)
{
	static const char *const time_titles[] = { "TIME", "FROM START", "DELTA" };
	SCOPED(row_text) titles = { 0 };

	for (enum list_column column = 0; column < LIST_COLUMN_COUNT; column++) {
		text_string(&titles.text,
			    column == LIST_TIME ? time_titles[columns->time_mode] : column_table[column].title);
		end_cell(&titles, column, ROLE_HEADING);
	}
	add_cells(columns, &titles, out);
}

static void highlight_from(const struct pattern *pattern, enum list_column first, struct row_text *text)
{
	size_t start = text->cells[first].start;

	mark_matches(pattern, (struct slice){ text->text.at + start, text->cells[LIST_TEXT].end - start },
		     text->roles.at + start);
}

static void highlight(struct columns *columns, const struct row *row, struct row_text *text)
{
	const struct query *query = search_highlighted(columns->search);

	if (!query->filter ||
	    (query->is_expression && !filter_matches(query->filter, columns->document->formatter, row)))
		return;
	const struct pattern *pattern = filter_text_pattern(query->filter);

	if (pattern && query->is_expression) {
		highlight_from(pattern, LIST_TEXT, text);
	} else if (pattern) {
		highlight_from(pattern, columns->time_mode == TIME_RECORDED ? LIST_TIME : LIST_CPU, text);
		highlight_from(pattern, LIST_TASK, text);
	}
	for (size_t at = text->cells[LIST_EVENT].start; query->is_expression && at < text->cells[LIST_EVENT].end; at++)
		text->roles.at[at] = (char)(text->roles.at[at] | ROLE_MATCH_BIT);
}

void columns_format_row(struct columns *columns, const struct row *row, int64_t previous_time, bool is_faint,
			struct line *out)
{
	struct document *document = columns->document;
	struct formatter *formatter = document->formatter;
	enum role plain = is_faint ? ROLE_QUIET : ROLE_TEXT;
	SCOPED(row_text) cells = { 0 };
	struct text *text = &cells.text;

	format_time(columns, row->event->time, previous_time, row->stream->buffer->is_in_ticks, text);
	/* Until the scan ends, rows may yet turn up between these. */
	end_cell(&cells, LIST_TIME, recording_is_scanned(document->trace->recording) ? plain : ROLE_QUIET);
	if (row->event->cpu != CPU_UNKNOWN)
		text_unsigned(text, row->event->cpu);
	end_cell(&cells, LIST_CPU, plain);
	if (columns->widths[LIST_FILE])
		text_string(text, row->stream->source->name + columns->file_skip);
	end_cell(&cells, LIST_FILE, is_faint ? ROLE_QUIET : role_of_identity(row->stream->source->number));
	if (columns->widths[LIST_BUFFER])
		text_string(text, buffer_title(row->stream->buffer));
	end_cell(&cells, LIST_BUFFER, plain);
	formatter->has_met_provisional = false;
	formatter_task(formatter, row, text);
	end_cell(&cells, LIST_TASK, is_faint || formatter->has_met_provisional ? ROLE_QUIET : role_of_task(row->task));
	context_flags_letters(context_flags_of(row->type, row->payload), text);
	end_cell(&cells, LIST_FLAGS, ROLE_QUIET);
	SCOPED(text) call = { 0 };
	bool is_call = graph_rows_format(columns->graph, row, text, &call);

	text_string(text, is_call ? "" : row->type->name);
	end_cell(&cells, LIST_EVENT, is_faint ? ROLE_QUIET : role_of_type(row->type));
	if (is_call)
		text_add(text, text_slice(&call));
	else
		formatter_text(formatter, row, text);
	end_cell(&cells, LIST_TEXT, plain);
	/* A pattern that is too slow goes without its highlights, so that keys are still answered. */
	if (columns->highlighting_time < LONGEST_HIGHLIGHTING) {
		int64_t start = clock_now();

		highlight(columns, row, &cells);
		columns->highlighting_time += clock_now() - start;
	}
	add_cells(columns, &cells, out);
}
