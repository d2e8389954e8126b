#include "report/summary.h"

#include "base/containers/string_table.h"
#include "model/times.h"
#include "report/overview.h"

static bool is_among(const char *label, const char *const *labels)
{
	for (; *labels; labels++)
		if (strcmp(label, *labels) == 0)
			return true;
	return false;
}

typedef int row_ranker(const struct property *row);

/* Copies the rows of that rank, each with the rows under it. */
static void copy_ranked(const struct property_list *from, row_ranker *rank_of, int rank, struct property_list *to)
{
	bool is_copying = false;

	vec_each(row, from->rows) {
		if (!row->depth)
			is_copying = rank_of(row) == rank;
		if (is_copying)
			vec_push(to->rows, *row);
	}
}

enum { HEADER_COMMAND, HEADER_TOLD, HEADER_REST };

static int rank_in_header(const struct property *row)
{
	if (strcmp(row->label, "Command") == 0)
		return HEADER_COMMAND;
	return is_among(row->label, (const char *const[]){ "Kernel", "Host", "Architecture", "Duration", NULL })
		       ? HEADER_TOLD
		       : HEADER_REST;
}

static void describe_kernel(const struct provenance *provenance, struct property_list *properties)
{
	if (provenance->release)
		property_list_add(properties, 0, "Kernel", "%s%s%s", provenance->release,
				  provenance->machine ? " " : "", provenance->machine ?: "");
}

static void describe_clocks(const struct recording *recording, struct property_list *properties)
{
	struct string_table clocks = { 0 };
	SCOPED(text) text = { 0 };

	vec_each(buffer, recording->buffers) {
		size_t count = clocks.all.count;

		if (string_table_add(&clocks, slice_of((*buffer)->clock)) == count)
			text_printf(&text, "%s%s", count ? ", " : "", (*buffer)->clock);
	}
	string_table_free(&clocks);
	if (text.len)
		property_list_add(properties, 0, "Clock", "%s", text_terminated(&text));
}

static void describe_totals(struct trace *trace, struct property_list *properties)
{
	struct stream_totals totals = trace_totals(trace);
	const char *so_far = trace_known_until(trace) == INT64_MAX ? "" : " so far";
	SCOPED(text) losses = { 0 };

	if (totals.events && trace_has_time(trace))
		property_list_add(
			properties, 0, "Duration", "%s%s",
			duration_text(time_difference(totals.last_time, totals.first_time), trace_is_in_ticks(trace))
				.text,
			so_far);
	if (overview_losses(&totals, &losses))
		property_list_toned(
			property_list_add(properties, 0, "Losses", "%s%s", text_terminated(&losses), so_far),
			TONE_TROUBLE);
	else
		property_list_add(properties, 0, "Losses", "none reported%s", so_far);
}

void summary_describe_header(struct trace *trace, struct property_list *properties)
{
	const struct recording *recording = trace->recording;
	const struct provenance *provenance = &recording->sources.at[0]->provenance;

	if (recording_has_several(recording)) {
		describe_clocks(recording, properties);
		describe_totals(trace, properties);
		property_list_append(properties, &recording->header, 0);
		return;
	}
	describe_kernel(provenance, properties);
	copy_ranked(&recording->header, rank_in_header, HEADER_COMMAND, properties);
	describe_clocks(recording, properties);
	describe_totals(trace, properties);
	if (provenance->host)
		property_list_add(properties, 0, "Host", "%s", provenance->host);
	copy_ranked(&recording->header, rank_in_header, HEADER_REST, properties);
}

enum { OPTION_TELLING, OPTION_OF_CPU, OPTION_OF_LAYOUT, OPTION_RANK_COUNT };

static int rank_in_options(const struct property *row)
{
	if (strstr(row->value, " at 0x"))
		return OPTION_OF_LAYOUT;
	return is_among(row->label, (const char *const[]){ "CPUSTAT", "TRACEID", NULL }) ? OPTION_OF_CPU
											 : OPTION_TELLING;
}

void summary_describe_options(const struct recording *recording, struct property_list *properties)
{
	for (int rank = 0; rank < OPTION_RANK_COUNT; rank++)
		copy_ranked(&recording->settings, rank_in_options, rank, properties);
}
