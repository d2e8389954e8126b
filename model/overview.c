#include "model/overview.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/escape.h"
#include "loader/reader.h"
#include "model/scribe.h"
#include "model/times.h"

enum { MOST_TROUBLE_LISTED = 50 };

void error_describe(const struct error *err, struct text *out)
{
	escape_for_display(out, span_of(err->text));
	if (err->offset != NO_OFFSET)
		text_printf(out, " (at 0x%" PRIx64 ")", err->offset);
}

bool overview_clock_warning(struct trace *trace, struct text *out)
{
	const struct buffer *first = NULL;

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		const struct stream *stream = recording_stream(trace->recording, i);

		if (!stream->stored_size)
			continue;
		if (first && strcmp(first->clock, stream->buffer->clock) != 0) {
			text_printf(out,
				    "buffers %s and %s run on different clocks (%s, %s): the order between their "
				    "events means nothing",
				    buffer_title(first), buffer_title(stream->buffer), first->clock,
				    stream->buffer->clock);
			return true;
		}
		first = stream->buffer;
	}
	return false;
}

bool overview_losses(const struct stream_totals *totals, struct text *out)
{
	if (!totals->losses)
		return false;
	if (totals->uncounted_losses == totals->losses)
		text_string(out, "events");
	else
		text_printf(out, "%s%s event%s", totals->uncounted_losses ? "over " : "", grouped(totals->lost).text,
			    plural(totals->lost));
	text_printf(out, " lost in %s place%s", grouped(totals->losses).text, plural(totals->losses));
	return true;
}

void overview_visit_trouble(struct trace *trace, trouble_visitor *visit, void *context)
{
	struct recording *recording = trace->recording;
	SCOPED(text) text = { 0 };

	pthread_mutex_lock(&recording->damage_lock);
	vec_each(damage, recording->damage) {
		text.len = 0;
		error_describe(damage, &text);
		visit(context, true, text_terminated(&text));
	}
	pthread_mutex_unlock(&recording->damage_lock);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		struct stream_totals totals = indexer_totals(&trace->indexer, stream);

		for (uint32_t number = 0; (totals.losses || totals.damages) && number < stream->stitched; number++) {
			const struct summary *summary = block_summary(stream_block(stream, number));

			for (const struct mark *mark = summary->marks;
			     mark && mark < summary->marks + summary->mark_count; mark++) {
				text.len = 0;
				mark_describe(stream, mark, &text);
				if (!mark->damage && mark->time != NO_TIME)
					text_printf(&text, " before %s",
						    time_text(mark->time, stream->buffer->is_in_ticks).text);
				visit(context, mark->damage, text_terminated(&text));
			}
		}
	}
}

uint64_t overview_damage_count(struct trace *trace)
{
	pthread_mutex_lock(&trace->recording->damage_lock);
	uint64_t count = trace->recording->damage.count;
	pthread_mutex_unlock(&trace->recording->damage_lock);
	return count + trace_totals(trace).damages;
}

static void verify_text(struct recording *recording, uint32_t number)
{
	SCOPED(text) text = { 0 };
	struct error fault = { 0 };

	if (!recording_load_text(recording, number, &text, &fault))
		recording_add_damage(recording, &fault);
}

void overview_verify_texts(struct trace *trace)
{
	struct recording *recording = trace->recording;

	vec_each(row, recording->header.rows)
		if (row->link == LINK_TEXT)
			verify_text(recording, row->number);
	vec_each(buffer, recording->buffers)
		if ((*buffer)->is_text)
			verify_text(recording, (*buffer)->text);
}

enum column {
	COLUMN_CPU,
	COLUMN_EVENTS,
	COLUMN_LOST,
	COLUMN_STORED,
	COLUMN_PLAIN,
	COLUMN_RATIO,
	COLUMN_OFFSET,
	COLUMN_FIRST,
	COLUMN_LAST,
	COLUMN_COUNT
};

struct table_row {
	struct short_text cells[COLUMN_COUNT];
	const struct stream *stream;
	bool has_trouble;
};

#define set_cell(row, column, ...) snprintf((row)->cells[column].text, sizeof(struct short_text), __VA_ARGS__)

static struct table_row stream_row(const struct stream *stream, const struct stream_totals *totals)
{
	struct table_row row = { .stream = stream, .has_trouble = totals->losses || totals->damages };
	bool is_whole = stream->is_complete && stream->stitched == stream->block_count;

	set_cell(&row, COLUMN_CPU, stream->cpu == CPU_UNKNOWN ? "any" : "%u", stream->cpu);
	set_cell(&row, COLUMN_EVENTS, "%.30s%s", grouped(totals->events).text, is_whole ? "" : "+");
	set_cell(&row, COLUMN_LOST, "%.30s%s", totals->lost || !totals->losses ? grouped(totals->lost).text : "some",
		 totals->lost && totals->uncounted_losses ? "+" : "");
	row.cells[COLUMN_STORED] = byte_size(stream->stored_size);
	set_cell(&row, COLUMN_OFFSET, "0x%" PRIx64, stream->offset);
	if (is_whole)
		row.cells[COLUMN_PLAIN] = byte_size(totals->plain_size);
	if (is_whole && stream->stored_size)
		set_cell(&row, COLUMN_RATIO, "%.1f", (double)totals->plain_size / (double)stream->stored_size);
	if (totals->events)
		row.cells[COLUMN_FIRST] = time_text(totals->first_time, stream->buffer->is_in_ticks);
	if (totals->events && is_whole)
		row.cells[COLUMN_LAST] = time_text(totals->last_time, stream->buffer->is_in_ticks);
	return row;
}

static void add_table(struct sheet *sheet, const struct table_row *rows, size_t count, size_t columns)
{
	SCOPED(text) line = { 0 };
	int widths[COLUMN_COUNT] = { 0 };

	for (size_t i = 0; i < count; i++)
		for (size_t column = 0; column < columns; column++)
			widths[column] = MAX(widths[column], (int)strlen(rows[i].cells[column].text));
	for (size_t i = 0; i < count; i++) {
		line.len = 0;
		for (size_t column = 0; column < columns; column++)
			text_printf(&line, "%*s", widths[column] + !!column, rows[i].cells[column].text);
		struct sheet_row *added = sheet_add(sheet, 1, "", "%s", text_terminated(&line));

		added->tone = !rows[i].stream ? TONE_QUIET : rows[i].has_trouble ? TONE_TROUBLE : TONE_PLAIN;
		if (rows[i].stream)
			sheet_link(added, LINK_STREAM, rows[i].stream->number);
	}
}

static void describe_events_buffer(struct trace *trace, const struct buffer *buffer, bool is_narrow,
				   struct sheet *sheet)
{
	static const struct table_row titles = { { { "CPU" },
						   { "EVENTS" },
						   { "LOST" },
						   { "STORED" },
						   { "PLAIN" },
						   { "RATIO" },
						   { "OFFSET" },
						   { "FIRST" },
						   { "LAST" } } };
	VEC(struct table_row) rows = { 0 };
	struct stream_totals sum = { 0 };
	SCOPED(text) losses = { 0 };

	vec_push(rows, titles);
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		const struct stream *stream = recording_stream(trace->recording, i);

		if (stream->buffer == buffer) {
			struct stream_totals totals = indexer_totals(&trace->indexer, stream);

			totals_add(&sum, &totals);
			vec_push(rows, stream_row(stream, &totals));
		}
	}
	sheet_link(sheet_toned(sheet_add(sheet, 0, buffer_title(buffer), "%s event%s%s", grouped(sum.events).text,
					 plural(sum.events), trace_is_indexed(trace) ? "" : " so far"),
			       TONE_HEADING),
		   LINK_BUFFER, buffer->number);
	sheet_add(sheet, 1, "Kind", "ring buffer, %" PRIu32 "-byte pages", buffer->page_size);
	sheet_add(sheet, 1, "Clock", "%s%s", buffer->clock, buffer->is_in_ticks ? ", in ticks and not in seconds" : "");
	if (sum.events && trace_is_indexed(trace))
		sheet_add(sheet, 1, "Span", "%s",
			  duration_text(time_difference(sum.last_time, sum.first_time), buffer->is_in_ticks).text);
	if (overview_losses(&sum, &losses))
		sheet_toned(sheet_add(sheet, 1, "Losses", "%s", text_terminated(&losses)), TONE_TROUBLE);
	if (sum.steps_back)
		sheet_toned(sheet_add(sheet, 1, "Time", "steps back %s time%s", grouped(sum.steps_back).text,
				      plural(sum.steps_back)),
			    TONE_TROUBLE);
	if (rows.count > 1)
		add_table(sheet, rows.at, rows.count, is_narrow ? COLUMN_OFFSET : COLUMN_COUNT);
	vec_free(rows);
}

struct damage_list {
	struct sheet *sheet;
	size_t listed;
};

static void list_damage(void *context, bool is_damage, const char *description)
{
	struct damage_list *list = context;

	if (is_damage && list->listed++ < MOST_TROUBLE_LISTED)
		sheet_toned(sheet_add(list->sheet, 1, "", "%s", description), TONE_TROUBLE);
}

void overview_buffers(struct trace *trace, bool is_narrow, struct sheet *sheet)
{
	uint64_t damage_count = overview_damage_count(trace);
	SCOPED(text) warning = { 0 };

	if (overview_clock_warning(trace, &warning))
		sheet_toned(sheet_add(sheet, 0, "", "%s", text_terminated(&warning)), TONE_TROUBLE);
	vec_each(buffer, trace->recording->buffers) {
		if (!(*buffer)->is_text) {
			describe_events_buffer(trace, *buffer, is_narrow, sheet);
			continue;
		}
		sheet_link(sheet_toned(sheet_add(sheet, 0, buffer_title(*buffer), "text"), TONE_HEADING), LINK_TEXT,
			   (*buffer)->text);
		sheet_link(sheet_add(sheet, 1, "Kind", "latency tracer's text"), LINK_TEXT, (*buffer)->text);
		sheet_add(sheet, 1, "Clock", "%s", (*buffer)->clock);
	}
	if (damage_count) {
		sheet_toned(sheet_add(sheet, 0, "Damage", "in %s place%s", grouped(damage_count).text,
				      plural(damage_count)),
			    TONE_TROUBLE);
		overview_visit_trouble(trace, list_damage, &(struct damage_list){ sheet });
	}
}
