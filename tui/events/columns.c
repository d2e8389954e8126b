#include "tui/events/columns.h"

#include "base/clock.h"
#include "loader/kernel/context_flags.h"
#include "model/brief/brief.h"
#include "model/times.h"
#include "tui/widgets/identity.h"

enum {
	GUTTER = 1,
	WIDEST_BUFFER = 12,
	LEAST_FOR_TASKS = 15,
	WIDEST_TASK = 23,
	MOST_TASKS_MEASURED = 1000,
	EXTRA_DIGITS = 3,
	SEPARATOR_AND_CUT = 2
};

#define LONGEST_HIGHLIGHTING (25 * MILLISECOND)
#define EARLIER_NAMES "  was "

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
	{ .title = "" },
};

static bool prefers_nanoseconds;

void columns_prefer_nanoseconds(void)
{
	prefers_nanoseconds = true;
}

bool columns_show_nanoseconds(const struct columns *columns)
{
	if (columns->digits != DIGITS_AS_NEEDED)
		return columns->digits == DIGITS_NANOSECONDS;
	return prefers_nanoseconds || columns->time_mode == TIME_DELTA;
}

void columns_set_time_mode(struct columns *columns, enum time_mode mode)
{
	columns->time_mode = mode;
	columns->time_width = 0;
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

/* Until the recording is indexed, only the times on the screen tell how long they get. */
static void admit_time(struct columns *columns, int64_t time)
{
	struct document *document = columns->document;
	SCOPED(text) text = { 0 };

	if (time != NO_TIME)
		format_time(columns, time, columns->time_mode == TIME_DELTA ? document_first_time(document) : 0,
			    trace_is_in_ticks(document->trace), &text);
	columns->time_width = MAX(columns->time_width, (int)text.len);
}

/* Once most of a screen's rows share their microsecond with the row before, the digits stay, so that the list is
 * steady. */
static void add_digits_if_needed(struct columns *columns, const struct position *rows, size_t count)
{
	size_t ties = 0;

	for (size_t i = 1; i < count; i++)
		ties += rows[i].time != rows[i - 1].time &&
			rows[i].time / MICROSECOND == rows[i - 1].time / MICROSECOND;
	if (columns->digits == DIGITS_AS_NEEDED && count > 2 && ties > count / 2)
		columns->digits = DIGITS_NANOSECONDS;
}

static size_t hidden_digits(const struct columns *columns, bool is_in_ticks)
{
	return is_in_ticks || columns_show_nanoseconds(columns) ? 0 : EXTRA_DIGITS;
}

static const char *time_title(const struct columns *columns)
{
	static const char *const titles[] = { "TIME", "FROM START", "DELTA" };

	return titles[columns->time_mode];
}

static bool may_be_listed(const struct columns *columns, const struct event_type *type)
{
	if (columns->document->event_counts &&
	    !event_counts_has(columns->document->event_counts, DIMENSION_EVENT, type->number))
		return false;
	return columns->filtering->is_peeking || filtering_admits(columns->filtering, type) != ADMITS_NONE;
}

static size_t shared_extension_length(const struct recording *recording)
{
	const char *extension = strrchr(recording->sources.at[0]->name, '.');

	vec_each(source, recording->sources) {
		const char *own = strrchr((*source)->name, '.');

		if (!extension || !own || own == (*source)->name || strcmp(own, extension) != 0)
			return 0;
	}
	return extension ? strlen(extension) : 0;
}

static struct slice file_stem(const struct columns *columns, const struct source *source)
{
	return (struct slice){ .at = source->name, .len = strlen(source->name) - columns->file_trim };
}

/* Names lose an extension that they all have. Those that are still too long lose the words that they all begin with. */
static int fit_files(struct columns *columns, const struct recording *recording)
{
	const char *first = recording->sources.at[0]->name;
	size_t shared = strlen(first);
	int longest = (int)strlen("FILE");

	columns->file_trim = shared_extension_length(recording);
	vec_each(source, recording->sources) {
		struct slice stem = file_stem(columns, *source);

		shared = MIN(shared, stem.len);
		while (strncmp(stem.at, first, shared) != 0 || (shared && !strchr("/-_.", first[shared - 1])))
			shared--;
		longest = MAX(longest, text_width(stem));
	}
	columns->file_skip = longest > WIDEST_BUFFER ? shared : 0;
	return recording_has_several(recording) ? MIN(longest, WIDEST_BUFFER) : 0;
}

static size_t event_width(const struct columns *columns, const struct event_type *type)
{
	return graph_rows_draws(columns->graph, type) ? CALL_DURATION_WIDTH : strlen(type->name);
}

static bool is_mostly_graph(const struct columns *columns)
{
	const struct event_counts *counts = columns->document->event_counts;
	uint64_t events = 0;

	if (!counts)
		return false;
	vec_each(entry, counts->entries[DIMENSION_EVENT])
		if (graph_rows_draws(columns->graph,
				     recording_type(columns->document->trace->recording, (uint16_t)entry->value)))
			events += entry->events;
	return events > counts->events / 2;
}

/* @label may list earlier names, as in "dd-617  was sh, init". A row shows just one name with the id. */
static int task_width(const char *label)
{
	const char *earlier = strstr(label, EARLIER_NAMES);

	if (!earlier)
		return (int)strlen(label);
	struct slice latest = { .at = label, .len = (size_t)(earlier - label) };
	size_t id = latest.len - task_id_offset(latest), widest = latest.len;

	for (struct slice names = slice_of(earlier + strlen(EARLIER_NAMES)); names.len; slice_eat(&names, " ")) {
		struct slice name = slice_cut(&names, ',');

		widest = MAX(widest, name.len + id);
	}
	return (int)widest;
}

/* The busiest tasks stand for them all, as there may be very many. */
static int widest_task(const struct event_counts *counts)
{
	int widest = counts ? LEAST_FOR_TASKS : WIDEST_TASK;

	for (size_t i = 0; counts && i < MIN(counts->entries[DIMENSION_TASK].count, MOST_TASKS_MEASURED); i++)
		widest = MAX(widest, task_width(counts->entries[DIMENSION_TASK].at[i].label));
	return MIN(widest, WIDEST_TASK);
}

static struct column_needs needs_of(struct columns *columns)
{
	struct trace *trace = columns->document->trace;
	const struct recording *recording = trace->recording;
	struct column_needs needs = { .is_graph = is_mostly_graph(columns),
				      .arrow = text_width(slice_of(BRIEF_ARROW)) };
	int *widths = needs.widths;

	if (trace_has_time(trace))
		widths[LIST_TIME] = MAX(columns->time_width - (int)hidden_digits(columns, trace_is_in_ticks(trace)),
					(int)strlen(time_title(columns)));
	widths[LIST_CPU] = recording->cpu_count > 1000 ? 4 : 3;
	widths[LIST_FILE] = fit_files(columns, recording);
	vec_each(buffer, recording->buffers)
		if (buffer_is_listed_instance(*buffer))
			widths[LIST_BUFFER] = CLAMP(text_width(slice_of((*buffer)->name)),
						    MAX(widths[LIST_BUFFER], (int)strlen("BUFFER")), WIDEST_BUFFER);
	widths[LIST_TASK] = widest_task(columns->document->event_counts);
	widths[LIST_EVENT] = 1;
	for (size_t i = TYPE_FIRST_EVENT; i < recording->catalog.types.count; i++) {
		const struct event_type *type = recording->catalog.types.at[i];

		if (type->flags)
			widths[LIST_FLAGS] = CONTEXT_LETTERS;
		if (may_be_listed(columns, type) && !needs.is_graph)
			widths[LIST_EVENT] = MAX(widths[LIST_EVENT], (int)event_width(columns, type));
	}
	return needs;
}

void columns_fit(struct columns *columns, int width, const struct position *rows, size_t count)
{
	struct document *document = columns->document;

	admit_time(columns, document->knows_index ? trace_totals(document->trace).last_time : NO_TIME);
	admit_time(columns, count ? rows[count - 1].time : NO_TIME);
	add_digits_if_needed(columns, rows, count);
	struct column_needs needs = needs_of(columns);

	columns->width = width;
	columns->widths = column_widths_for(&needs, width);
	columns->highlighting_time = 0;
}

int columns_frozen_width(const struct columns *columns)
{
	return GUTTER + columns->widths.of[LIST_TIME] + !!columns->widths.of[LIST_TIME] + columns->widths.of[LIST_CPU] +
	       !!columns->widths.of[LIST_CPU];
}

struct list_cell {
	size_t start, end; /* in the row's text */
	enum role role;
};

/* This holds the cells' texts with a space after each, which is the same line that a search looks at. */
struct row_text {
	struct text text, roles;
	struct list_cell cells[LIST_COLUMN_COUNT];
	size_t first_part; /* the bytes of the text that nothing may cover */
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

/* Cuts what is between two offsets so that it ends by column @limit. A task's id at its end is kept. */
static void add_keeping_id(const struct row_text *row, size_t start, size_t end, int limit, struct line *out)
{
	size_t id = start + task_id_offset((struct slice){ row->text.at + start, end - start });
	int first = out->width;

	add_bytes(row, start, id, out);
	line_cut(out, MAX(limit - (int)(end - id), first + 1));
	add_bytes(row, id, end, out);
}

/* An event's name is never cut: it pushes the text along, with a wider gap to set the two apart. */
static void add_cell(const struct row_text *row, enum list_column column, int width, struct line *out)
{
	const struct list_cell *cell = &row->cells[column];
	int start = out->width;

	if (column_table[column].is_number)
		line_pad(out, start + width - (int)(cell->end - cell->start));
	if (column == LIST_TASK)
		add_keeping_id(row, cell->start, cell->end, start + width, out);
	else
		add_bytes(row, cell->start, cell->end, out);
	if (column == LIST_BUFFER || column == LIST_FILE)
		line_cut(out, start + width);
	line_pad(out, MAX(start + width, out->width) + (column == LIST_EVENT ? 2 : 1));
}

/* Adds all but the text. */
static void add_cells(const struct columns *columns, const struct row_text *row, struct line *out)
{
	for (enum list_column column = 0; column < LIST_TEXT; column++) {
		int width = columns->widths.of[column];

		if (column == LIST_FLAGS && !columns->widths.shows_flags)
			line_pad(out, out->width + width);
		else if (width)
			add_cell(row, column, width, out);
	}
}

/*
 * Returns the column at which its first part ends. The character after that part counts with it, as the mark of a cut
 * right after a number would seem to hide more digits.
 */
static int add_text(const struct columns *columns, const struct row_text *row, bool is_cut_to_fit, struct line *out)
{
	const struct list_cell *cell = &row->cells[LIST_TEXT];
	size_t rest = cell->start + row->first_part;
	struct slice first_part = { row->text.at + cell->start, row->first_part };
	bool keeps_id = is_cut_to_fit && slice_contains(first_part, BRIEF_ARROW);
	bool has_rest = row->first_part && rest < cell->end;
	int limit = columns->width - (has_rest ? SEPARATOR_AND_CUT : 0);

	if (keeps_id && out->width + text_width(first_part) > limit)
		add_keeping_id(row, cell->start, rest, limit, out);
	else
		add_bytes(row, cell->start, rest, out);
	int end = out->width + has_rest;

	add_bytes(row, rest, cell->end, out);
	return end;
}

int columns_format_heading(const struct columns *columns, struct line *out)
{
	SCOPED(row_text) titles = { 0 };

	for (enum list_column column = 0; column < LIST_COLUMN_COUNT; column++) {
		text_string(&titles.text, column == LIST_TIME ? time_title(columns) : column_table[column].title);
		end_cell(&titles, column, ROLE_HEADING);
	}
	add_cells(columns, &titles, out);
	int text_start =
		out->width + MAX(CALL_DURATION_WIDTH - MAX(columns->widths.of[LIST_EVENT], (int)strlen("EVENT")), 0);

	if (columns->shows_kernel_text)
		line_string(out, ROLE_HEADING, "THE KERNEL'S TEXT");
	return text_start;
}

static void highlight_from(const struct pattern *pattern, enum list_column first, struct row_text *text)
{
	size_t start = text->cells[first].start;

	mark_matches(pattern, (struct slice){ text->text.at + start, text->cells[LIST_TEXT].end - start },
		     text->roles.at + start);
}

static bool has_match(const struct row_text *text)
{
	for (size_t i = 0; i < text->roles.len; i++)
		if (text->roles.at[i] & ROLE_MATCH_BIT)
			return true;
	return false;
}

static void set_text(struct formatter *formatter, const struct row *row, bool is_kernels, enum role role,
		     struct row_text *cells)
{
	cells->text.len = cells->roles.len = cells->cells[LIST_EVENT].end + 1;
	cells->first_part = 0;
	if (is_kernels)
		formatter_text(formatter, row, &cells->text);
	else
		cells->first_part = brief_text(formatter, row, &cells->text);
	end_cell(cells, LIST_TEXT, role);
}

static void mark_pattern(const struct columns *columns, const struct query *query, struct row_text *text)
{
	const struct pattern *pattern = filter_text_pattern(query->filter);

	if (query->is_expression) {
		highlight_from(pattern, LIST_TEXT, text);
	} else {
		highlight_from(pattern, columns->time_mode == TIME_RECORDED ? LIST_TIME : LIST_CPU, text);
		highlight_from(pattern, LIST_TASK, text);
	}
}

/* A row whose match is only in its other text shows that one, so that the match can be seen. */
static void highlight(struct columns *columns, const struct row *row, bool has_two_texts, struct row_text *text)
{
	const struct query *query = search_highlighted(columns->search);
	struct formatter *formatter = columns->document->formatter;

	if (!query->filter || (query->is_expression && !filter_matches(query->filter, formatter, row)))
		return;
	if (filter_text_pattern(query->filter)) {
		mark_pattern(columns, query, text);
		if (has_two_texts && !has_match(text) && filter_matches(query->filter, formatter, row)) {
			set_text(formatter, row, !columns->shows_kernel_text, text->cells[LIST_TEXT].role, text);
			mark_pattern(columns, query, text);
		}
	}
	for (size_t at = text->cells[LIST_EVENT].start; query->is_expression && at < text->cells[LIST_EVENT].end; at++)
		text->roles.at[at] = (char)(text->roles.at[at] | ROLE_MATCH_BIT);
}

int columns_format_row(struct columns *columns, const struct row *row, struct row_look look, struct line *out)
{
	bool is_faint = look.is_faint;
	struct document *document = columns->document;
	struct formatter *formatter = document->formatter;
	enum role plain = is_faint ? ROLE_QUIET : ROLE_TEXT;
	SCOPED(row_text) cells = { 0 };
	struct text *text = &cells.text;

	format_time(columns, row->event->time, look.previous_time, row->stream->buffer->is_in_ticks, text);
	/* Until the scan ends, rows may yet turn up between these. */
	end_cell(&cells, LIST_TIME, recording_is_scanned(document->trace->recording) ? plain : ROLE_QUIET);
	if (row->event->cpu != CPU_UNKNOWN)
		text_unsigned(text, row->event->cpu);
	end_cell(&cells, LIST_CPU, plain);
	if (columns->widths.of[LIST_FILE])
		text_add(text, slice_from(file_stem(columns, row->stream->source), columns->file_skip));
	end_cell(&cells, LIST_FILE, is_faint ? ROLE_QUIET : role_of_identity(row->stream->source->number));
	if (columns->widths.of[LIST_BUFFER])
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
	if (is_call) {
		text_add(text, text_slice(&call));
		end_cell(&cells, LIST_TEXT, plain);
	} else {
		set_text(formatter, row, columns->shows_kernel_text, plain, &cells);
	}
	/* A pattern that is too slow goes without its highlights, so that keys are still answered. */
	if (columns->highlighting_time < LONGEST_HIGHLIGHTING) {
		int64_t start = clock_now();

		highlight(columns, row, !is_call, &cells);
		columns->highlighting_time += clock_now() - start;
	}
	struct list_cell *time = &cells.cells[LIST_TIME];

	time->end -= MIN(hidden_digits(columns, row->stream->buffer->is_in_ticks), time->end - time->start);
	add_cells(columns, &cells, out);
	return add_text(columns, &cells, look.is_cut_to_fit, out);
}
