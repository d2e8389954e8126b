/* The hwlat, osnoise and timerlat tracers measure delays themselves. Each event is a whole span, which ends with it. */
#include "model/spans/edge_names.h"
#include "model/why/noise_events.h"

enum { DURATION, OUTER_DURATION, TIMER_LATENCY, LONGEST_SAMPLE, CONTEXT, SOURCE, THREAD };

/* An interrupt or a thread is named, and a timerlat sample tells where it was taken. */
static void add_detail(const struct edge_input *input, struct text *name)
{
	const struct field *source = input->fields[SOURCE] ?: input->fields[THREAD];
	enum timerlat_context context;
	struct slice text;

	if (source && field_string(source, input->row->payload, &text))
		text_printf(name, " %.*s", SLICE_ARGS(text));
	else if (timerlat_read_context(input->fields[CONTEXT], input->row, &context))
		text_printf(name, " %s", timerlat_context_words[context]);
}

/*
 * hwlat has two durations, of which the longer counts, and osnoise's summary has that of its longest sample. Those are
 * in microseconds, and all the others in nanoseconds.
 */
static bool read_duration(const struct edge_input *input, int64_t *duration)
{
	int64_t unit = input->fields[OUTER_DURATION] || input->fields[LONGEST_SAMPLE] ? MICROSECOND : 1;
	uint64_t longest = 0, value;
	bool has_any = false;

	for (unsigned i = DURATION; i <= LONGEST_SAMPLE; i++) {
		if (input->fields[i] && field_integer(input->fields[i], input->row->payload, &value)) {
			longest = MAX(longest, value);
			has_any = true;
		}
	}
	return has_any && !__builtin_mul_overflow(longest, unit, duration);
}

static bool read_noise(const struct edge_input *input, struct span_edge *edge)
{
	const struct row *row = input->row;
	SCOPED(text) name = { 0 };

	if (row->stream->buffer->is_in_ticks || !read_duration(input, &edge->duration))
		return false;
	text_string(&name, row->type->plain_name);
	add_detail(input, &name);
	edge->label = labels_add(input->labels, text_slice(&name));
	return true;
}

const struct edge_format noise_edges = {
	.events = { { .name = "hwlat", .role = EDGE_IS_WHOLE },
		    { .name = "timerlat", .role = EDGE_IS_WHOLE },
		    { .name = "sample_threshold", .role = EDGE_IS_WHOLE },
		    { .name = "nmi_noise", .role = EDGE_IS_WHOLE },
		    { .name = "irq_noise", .role = EDGE_IS_WHOLE },
		    { .name = "softirq_noise", .role = EDGE_IS_WHOLE },
		    { .name = "thread_noise", .role = EDGE_IS_WHOLE },
		    { .name = "osnoise", .role = EDGE_IS_WHOLE } },
	.fields = { [DURATION] = { .name = "duration", .kind = FIELD_INTEGER, .is_optional = true },
		    [OUTER_DURATION] = { .name = "outer_duration", .kind = FIELD_INTEGER, .is_optional = true },
		    [TIMER_LATENCY] = { .name = "timer_latency", .kind = FIELD_INTEGER, .is_optional = true },
		    [LONGEST_SAMPLE] = { .name = "max_sample", .kind = FIELD_INTEGER, .is_optional = true },
		    [CONTEXT] = { .name = "context", .is_of_any_kind = true, .is_optional = true },
		    [SOURCE] = { .name = "desc", .kind = FIELD_STRING, .is_optional = true },
		    [THREAD] = { .name = "comm", .kind = FIELD_STRING, .is_optional = true } },
	.read = read_noise,
};
