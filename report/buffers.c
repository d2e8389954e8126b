#include "report/buffers.h"

#include <inttypes.h>
#include <stdio.h>

#include "loader/reader.h"
#include "model/formatter.h"
#include "model/times.h"
#include "report/missing_names.h"
#include "report/overview.h"
#include "report/table_writer.h"

enum { MOST_TROUBLE_LISTED = 50 };

enum cpu_column {
	CPU_COLUMN_CPU,
	CPU_COLUMN_EVENTS,
	CPU_COLUMN_LOST,
	CPU_COLUMN_STORED,
	CPU_COLUMN_PLAIN,
	CPU_COLUMN_RATIO,
	CPU_COLUMN_OFFSET,
	CPU_COLUMN_FIRST,
	CPU_COLUMN_LAST,
	CPU_COLUMN_COUNT
};

struct cpu_row {
	struct short_text cells[CPU_COLUMN_COUNT];
	uint32_t link;
	bool has_trouble;
};

struct cpu_table {
	struct table table;
	VEC(struct cpu_row) rows;
	bool has_streams; /* each CPU has bytes of its own */
	struct stream_totals sum;
};

#define set_cell(row, column, ...) snprintf((row)->cells[column].text, sizeof(struct short_text), __VA_ARGS__)

static struct cpu_row *add_cpu(struct cpu_table *cpus, const struct buffer *buffer, uint16_t cpu,
			       const struct stream_totals *totals, bool is_whole)
{
	vec_push(cpus->rows, (struct cpu_row){ .link = cpu_link(buffer, cpu),
					       .has_trouble = totals->losses || totals->damages || totals->repeats });
	struct cpu_row *row = vec_last(cpus->rows);

	totals_add(&cpus->sum, totals);
	set_cell(row, CPU_COLUMN_CPU, cpu == CPU_UNKNOWN ? "any" : "%u", cpu);
	set_cell(row, CPU_COLUMN_EVENTS, "%.30s%s", grouped(totals->events).text, is_whole ? "" : "+");
	set_cell(row, CPU_COLUMN_LOST, "%.30s%s", totals->lost || !totals->losses ? grouped(totals->lost).text : "some",
		 totals->lost && totals->uncounted_losses ? "+" : "");
	if (totals->events)
		row->cells[CPU_COLUMN_FIRST] = time_text(totals->first_time, buffer->is_in_ticks);
	if (totals->events && is_whole)
		row->cells[CPU_COLUMN_LAST] = time_text(totals->last_time, buffer->is_in_ticks);
	return row;
}

static void add_streams(struct trace *trace, const struct buffer *buffer, struct cpu_table *cpus)
{
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		const struct stream *stream = recording_stream(trace->recording, i);

		if (stream->buffer != buffer || stream->cpu == CPU_UNKNOWN)
			continue;
		bool is_whole = stream->is_complete && stream->stitched == stream->block_count;
		struct stream_totals totals = indexer_totals(&trace->indexer, stream);
		struct cpu_row *row = add_cpu(cpus, buffer, stream->cpu, &totals, is_whole);

		cpus->has_streams = true;
		row->cells[CPU_COLUMN_STORED] = byte_size(stream->stored_size);
		set_cell(row, CPU_COLUMN_OFFSET, "0x%" PRIx64, stream->offset);
		if (is_whole)
			row->cells[CPU_COLUMN_PLAIN] = byte_size(totals.plain_size);
		if (is_whole && stream->stored_size)
			set_cell(row, CPU_COLUMN_RATIO, "%.1f",
				 (double)totals.plain_size / (double)stream->stored_size);
	}
}

static int by_cpu(const void *left, const void *right)
{
	return ((const struct cpu_totals *)left)->cpu - ((const struct cpu_totals *)right)->cpu;
}

/* CPUs whose events are stored mixed have no bytes of their own. */
static void add_mixed_cpus(struct trace *trace, const struct buffer *buffer, struct cpu_table *cpus)
{
	bool is_whole = trace_is_indexed(trace);
	size_t count;
	struct cpu_totals *mixed = indexer_cpu_totals(&trace->indexer, &count);

	qsort(mixed, count, sizeof(*mixed), by_cpu);
	for (size_t i = 0; i < count; i++)
		if (mixed[i].buffer == buffer && (mixed[i].totals.events || mixed[i].totals.losses))
			add_cpu(cpus, buffer, mixed[i].cpu, &mixed[i].totals, is_whole);
	free(mixed);
}

static struct cell cell_at(const struct table *table, size_t row, const struct table_column *column,
			   struct text *scratch)
{
	(void)scratch;
	return (struct cell){ .text = slice_of(
				      ((const struct cpu_table *)table)->rows.at[row].cells[column->id].text) };
}

static void add_columns(struct cpu_table *cpus, const struct buffer *buffer, bool is_narrow)
{
	static const char *const names[CPU_COLUMN_COUNT] = { "cpu",   "events", "lost",	 "stored", "plain",
							     "ratio", "offset", "first", "last" };

	for (enum cpu_column id = 0; id < (is_narrow ? CPU_COLUMN_STORED : CPU_COLUMN_COUNT); id++) {
		bool is_of_bytes = id >= CPU_COLUMN_STORED && id <= CPU_COLUMN_OFFSET;

		if ((is_of_bytes && !cpus->has_streams) || (id >= CPU_COLUMN_FIRST && buffer->has_no_time))
			continue;
		table_add_column(&cpus->table,
				 (struct table_column){ .name = names[id], .type = CELL_WORDED, .id = id });
	}
}

static void add_table(struct property_list *properties, struct cpu_table *cpus)
{
	struct table_spacing spacing = { .gutter = 1 };
	SCOPED(text) line = { 0 };

	cpus->table.row_count = cpus->rows.count;
	table_lay_out_text(&cpus->table, spacing, SIZE_MAX);
	table_write_titles(&cpus->table, spacing, &line);
	property_list_toned(property_list_add(properties, 1, "", "%s", text_terminated(&line)), TONE_QUIET);
	for (size_t i = 0; i < cpus->rows.count; i++) {
		line.len = 0;
		table_write_line(&cpus->table, spacing, i, &line);
		struct property *added = property_list_add(properties, 1, "", "%s", text_terminated(&line));

		added->tone = cpus->rows.at[i].has_trouble ? TONE_TROUBLE : TONE_PLAIN;
		property_list_link(added, LINK_CPU, cpus->rows.at[i].link);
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
	struct cpu_table cpus = { .table = { .cell = cell_at } };
	const struct stream_totals *sum = &cpus.sum;
	SCOPED(text) losses = { 0 };

	add_streams(trace, buffer, &cpus);
	add_mixed_cpus(trace, buffer, &cpus);
	add_columns(&cpus, buffer, is_narrow);
	property_list_link(
		property_list_toned(property_list_add(properties, 0, title, "%s event%s%s", grouped(sum->events).text,
						      plural(sum->events), trace_is_indexed(trace) ? "" : " so far"),
				    TONE_HEADING),
		LINK_BUFFER, buffer->number);
	/* A small pane leads with the CPUs, as the header has the rest. */
	if (is_narrow && cpus.rows.count)
		add_table(properties, &cpus);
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
	if (!is_narrow && cpus.rows.count)
		add_table(properties, &cpus);
	table_free(&cpus.table);
	vec_free(cpus.rows);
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
	const struct recording *recording = trace->recording;
	bool is_last_of_source = buffer->number + 1 == recording->buffers.count ||
				 recording->buffers.at[buffer->number + 1]->source != buffer->source;

	if (is_last_of_source && buffer->source->reader->describe_scan && buffer->source->is_scanned)
		buffer->source->reader->describe_scan(buffer->source, properties);
}

static void list_note(void *properties, bool is_damage, const char *description)
{
	(void)is_damage;
	property_list_toned(property_list_add(properties, 0, "", "%s", description), TONE_TROUBLE);
}

static void list_missing_names(void *properties, const char *sentence)
{
	property_list_add(properties, 0, "", "%s", sentence)->is_prose = true;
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
	missing_names_visit(trace, list_missing_names, properties);
	if (damage_count) {
		property_list_toned(property_list_add(properties, 0, "Damage", "in %s place%s",
						      grouped(damage_count).text, plural(damage_count)),
				    TONE_TROUBLE);
		overview_visit_trouble(trace, list_damage, &(struct damage_list){ .properties = properties });
	}
}
