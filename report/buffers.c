#include "report/buffers.h"

#include <inttypes.h>
#include <stdio.h>

#include "loader/reader.h"
#include "model/formatter.h"
#include "model/times.h"
#include "report/overview.h"

enum { MOST_TROUBLE_LISTED = 50 };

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
	uint32_t link;
	bool has_trouble;
};

struct table {
	VEC(struct table_row) rows; /* the first has the titles */
	unsigned columns;	    /* a bit for each */
	struct stream_totals sum;
};

#define set_cell(row, column, ...) snprintf((row)->cells[column].text, sizeof(struct short_text), __VA_ARGS__)

static struct table_row *add_cpu(struct table *table, const struct buffer *buffer, uint16_t cpu,
				 const struct stream_totals *totals, bool is_whole)
{
	vec_push(table->rows,
		 (struct table_row){ .link = cpu_link(buffer, cpu),
				     .has_trouble = totals->losses || totals->damages || totals->repeats });
	struct table_row *row = vec_last(table->rows);

	totals_add(&table->sum, totals);
	set_cell(row, COLUMN_CPU, cpu == CPU_UNKNOWN ? "any" : "%u", cpu);
	set_cell(row, COLUMN_EVENTS, "%.30s%s", grouped(totals->events).text, is_whole ? "" : "+");
	set_cell(row, COLUMN_LOST, "%.30s%s", totals->lost || !totals->losses ? grouped(totals->lost).text : "some",
		 totals->lost && totals->uncounted_losses ? "+" : "");
	if (totals->events)
		row->cells[COLUMN_FIRST] = time_text(totals->first_time, buffer->is_in_ticks);
	if (totals->events && is_whole)
		row->cells[COLUMN_LAST] = time_text(totals->last_time, buffer->is_in_ticks);
	return row;
}

static void add_streams(struct trace *trace, const struct buffer *buffer, struct table *table)
{
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		const struct stream *stream = recording_stream(trace->recording, i);

		if (stream->buffer != buffer || stream->cpu == CPU_UNKNOWN)
			continue;
		bool is_whole = stream->is_complete && stream->stitched == stream->block_count;
		struct stream_totals totals = indexer_totals(&trace->indexer, stream);
		struct table_row *row = add_cpu(table, buffer, stream->cpu, &totals, is_whole);

		table->columns |= 1U << COLUMN_STORED | 1U << COLUMN_PLAIN | 1U << COLUMN_RATIO | 1U << COLUMN_OFFSET;
		row->cells[COLUMN_STORED] = byte_size(stream->stored_size);
		set_cell(row, COLUMN_OFFSET, "0x%" PRIx64, stream->offset);
		if (is_whole)
			row->cells[COLUMN_PLAIN] = byte_size(totals.plain_size);
		if (is_whole && stream->stored_size)
			set_cell(row, COLUMN_RATIO, "%.1f", (double)totals.plain_size / (double)stream->stored_size);
	}
}

static int by_cpu(const void *left, const void *right)
{
	return ((const struct cpu_totals *)left)->cpu - ((const struct cpu_totals *)right)->cpu;
}

/* CPUs whose events are stored mixed have no bytes of their own. */
static void add_mixed_cpus(struct trace *trace, const struct buffer *buffer, struct table *table)
{
	bool is_whole = trace_is_indexed(trace);
	size_t count;
	struct cpu_totals *cpus = indexer_cpu_totals(&trace->indexer, &count);

	qsort(cpus, count, sizeof(*cpus), by_cpu);
	for (size_t i = 0; i < count; i++)
		if (cpus[i].buffer == buffer && (cpus[i].totals.events || cpus[i].totals.losses))
			add_cpu(table, buffer, cpus[i].cpu, &cpus[i].totals, is_whole);
	free(cpus);
}

static void add_table(struct property_list *properties, const struct table *table)
{
	SCOPED(text) line = { 0 };
	int widths[COLUMN_COUNT] = { 0 };

	vec_each(row, table->rows)
		for (size_t column = 0; column < COLUMN_COUNT; column++)
			widths[column] = MAX(widths[column], (int)strlen(row->cells[column].text));
	vec_each(row, table->rows) {
		line.len = 0;
		for (size_t column = 0; column < COLUMN_COUNT; column++)
			if (table->columns >> column & 1)
				text_printf(&line, "%*s", widths[column] + !!column, row->cells[column].text);
		struct property *added = property_list_add(properties, 1, "", "%s", text_terminated(&line));

		if (row == table->rows.at)
			added->tone = TONE_QUIET;
		else
			added->tone = row->has_trouble ? TONE_TROUBLE : TONE_PLAIN;
		if (row > table->rows.at)
			property_list_link(added, LINK_CPU, row->link);
	}
}

static const char *clock_remark(const struct buffer *buffer)
{
	if (buffer->has_no_time)
		return "; events are in the order of the file";
	return buffer->is_in_ticks ? ", in ticks and not in seconds" : "";
}

static void describe_events_buffer(struct trace *trace, const struct buffer *buffer, const char *title, bool is_narrow,
				   struct property_list *properties)
{
	static const struct table_row titles = { .cells = { { "CPU" },
							    { "EVENTS" },
							    { "LOST" },
							    { "STORED" },
							    { "PLAIN" },
							    { "RATIO" },
							    { "OFFSET" },
							    { "FIRST" },
							    { "LAST" } } };
	struct table table = { .columns = (1U << COLUMN_STORED) - 1 };
	const struct stream_totals *sum = &table.sum;
	SCOPED(text) losses = { 0 };

	vec_push(table.rows, titles);
	add_streams(trace, buffer, &table);
	add_mixed_cpus(trace, buffer, &table);
	if (!buffer->has_no_time)
		table.columns |= 1U << COLUMN_FIRST | 1U << COLUMN_LAST;
	if (is_narrow)
		table.columns &= (1U << COLUMN_OFFSET) - 1;
	property_list_link(
		property_list_toned(property_list_add(properties, 0, title, "%s event%s%s", grouped(sum->events).text,
						      plural(sum->events), trace_is_indexed(trace) ? "" : " so far"),
				    TONE_HEADING),
		LINK_BUFFER, buffer->number);
	property_list_add(properties, 1, "Kind", buffer->page_size ? "%s, %" PRIu32 "-byte pages" : "%s", buffer->kind,
			  buffer->page_size);
	property_list_add(properties, 1, "Clock", "%s%s", buffer->clock, clock_remark(buffer));
	if (sum->events && trace_is_indexed(trace) && !buffer->has_no_time)
		property_list_add(
			properties, 1, "Span", "%s",
			duration_text(time_difference(sum->last_time, sum->first_time), buffer->is_in_ticks).text);
	if (overview_losses(sum, &losses))
		property_list_toned(property_list_add(properties, 1, "Losses", "%s", text_terminated(&losses)),
				    TONE_TROUBLE);
	if (sum->steps_back)
		property_list_toned(property_list_add(properties, 1, "Time", "steps back %s time%s",
						      grouped(sum->steps_back).text, plural(sum->steps_back)),
				    TONE_TROUBLE);
	if (table.rows.count > 1)
		add_table(properties, &table);
	vec_free(table.rows);
}

static void describe_buffer(struct trace *trace, const struct buffer *buffer, bool is_narrow,
			    struct property_list *properties)
{
	SCOPED(text) title = { 0 };

	buffer_full_title(buffer, &title);
	describe_events_buffer(trace, buffer, text_terminated(&title), is_narrow, properties);
	if (buffer->is_text)
		property_list_link(property_list_add(properties, 1, "Text", "as the tracer wrote it"), LINK_TEXT,
				   buffer->text);
	if (buffer->source->reader->describe_scan && buffer->source->is_scanned)
		buffer->source->reader->describe_scan(buffer->source, properties);
}

static void list_note(void *properties, bool is_damage, const char *description)
{
	(void)is_damage;
	property_list_toned(property_list_add(properties, 0, "", "%s", description), TONE_TROUBLE);
}

struct damage_list {
	struct property_list *properties;
	size_t listed;
};

static void list_damage(void *context, bool is_damage, const char *description)
{
	struct damage_list *list = context;

	if (is_damage && list->listed++ < MOST_TROUBLE_LISTED)
		property_list_toned(property_list_add(list->properties, 1, "", "%s", description), TONE_TROUBLE);
}

void buffers_describe(struct trace *trace, bool is_narrow, struct property_list *properties)
{
	uint64_t damage_count = overview_damage_count(trace);
	SCOPED(text) warning = { 0 };

	if (overview_clock_warning(trace, &warning))
		property_list_toned(property_list_add(properties, 0, "", "%s", text_terminated(&warning)),
				    TONE_TROUBLE);
	vec_each(buffer, trace->recording->buffers)
		describe_buffer(trace, *buffer, is_narrow, properties);
	overview_visit_notes(trace, list_note, properties);
	if (damage_count) {
		property_list_toned(property_list_add(properties, 0, "Damage", "in %s place%s",
						      grouped(damage_count).text, plural(damage_count)),
				    TONE_TROUBLE);
		overview_visit_trouble(trace, list_damage, &(struct damage_list){ .properties = properties });
	}
}
