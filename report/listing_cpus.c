/* The listing of the CPUs that have events. */
#include "base/text/escape.h"
#include "report/formats.h"
#include "report/listings.h"

struct cpu_event {
	const struct stream *stream; /* NULL if the CPU has none */
	struct event event;
};

struct cpu_ends {
	struct cpu_event first, last;
};

static void keep_outermost(struct cpu_event *kept, const struct cpu_event *found, int direction)
{
	if (!kept->stream ||
	    (direction == FORWARD ? found->event.time < kept->event.time : found->event.time > kept->event.time))
		*kept = *found;
}

/* Looks at the stream's rows from one end. If it has only one CPU, the first event is enough. */
static void search_stream(struct stream *stream, int direction, struct cpu_ends *cpus)
{
	SCOPED(events) events = { 0 };
	uint32_t count = stream->block_count;

	for (uint32_t i = 0; i < count; i++) {
		block_decode(stream_block(stream, direction == FORWARD ? i : count - 1 - i), &events);
		for (size_t row = 0; row < events.rows.count; row++) {
			struct cpu_event found = {
				.stream = stream,
				.event = events.rows.at[direction == FORWARD ? row : events.rows.count - 1 - row],
			};

			if (type_number_is_gap_row(found.event.type) || found.event.cpu >= MAX_CPUS)
				continue;
			struct cpu_ends *ends = &cpus[found.event.cpu];

			keep_outermost(direction == FORWARD ? &ends->first : &ends->last, &found, direction);
			if (stream->cpu != CPU_UNKNOWN)
				return;
		}
	}
}

static void put_end(const char *label, const struct cpu_event *end, bool has_nanoseconds, struct text *out)
{
	text_printf(out, "\t%s event:", label);
	report_line_time(&(struct row_writer){ .has_nanoseconds = has_nanoseconds },
			 &(struct row){ .stream = end->stream, .event = &end->event }, out);
}

void list_cpus(struct trace *trace, const struct source *source, struct cpu_listing listing, struct text *out)
{
	struct cpu_ends *cpus = NEW_ARRAY(struct cpu_ends, MAX_CPUS);

	indexer_wait_scanned(&trace->indexer);
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		if (stream->source != source || stream_is_hidden(stream))
			continue;
		while (!stream_is_listed(stream))
			stream_extend(stream);
		search_stream(stream, FORWARD, cpus);
		if (listing.has_last_times)
			search_stream(stream, BACKWARD, cpus);
	}
	text_string(out, "List of CPUs in ");
	escape_for_display(out, slice_of(source->path));
	text_string(out, " with data:\n");
	for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpus[cpu].first.stream)
			continue;
		text_printf(out, "  %u", cpu);
		if (listing.has_first_times)
			put_end("First", &cpus[cpu].first, listing.has_nanoseconds, out);
		if (cpus[cpu].last.stream)
			put_end("Last", &cpus[cpu].last, listing.has_nanoseconds, out);
		text_char(out, '\n');
	}
	free(cpus);
}
