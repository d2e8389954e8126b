/* This turns a trace's metadata into event types, and into plans for decoding its streams. */
#include "loader/ctf/ctf.h"

#include <inttypes.h>

#include "base/clock.h"
#include "loader/ctf/blocks.h"

/* A packet may add four gap rows to its events. */
enum { BLOCK_SIZE = 256 << 10, MOST_EVENTS_IN_BLOCK = UINT16_MAX - 4 * CTF_MOST_PACKETS_IN_BLOCK };

static const struct ctf_clock *find_clock(const struct ctf_metadata *metadata, const char *name)
{
	static const struct ctf_clock implied = { .name = "unnamed", .frequency = SECOND };

	vec_each(clock, metadata->clocks)
		if (name ? strcmp(clock->name, name) == 0 : metadata->clocks.count == 1)
			return clock;
	bool may_be_spoilt = metadata->faults.count && slice_contains(text_slice(&metadata->text), "clock");

	return name || metadata->clocks.count || may_be_spoilt ? NULL : &implied;
}

/* Returns false if the offset leaves the times no room in 64 bits. */
static bool apply_clock_offset(struct ctf_stream_plan *plan)
{
	const int64_t longest_uptime = SECOND * 3600 * 24 * 365 * 10;
	int64_t frequency = (int64_t)plan->clock->frequency, cycles = plan->clock->offset_cycles, seconds, zero_time;
	bool borrows = cycles % frequency < 0;

	if (__builtin_add_overflow(plan->clock->offset_seconds, cycles / frequency - borrows, &seconds) ||
	    __builtin_mul_overflow(seconds, SECOND, &zero_time) || zero_time > INT64_MAX - longest_uptime)
		return false;
	plan->zero_time = zero_time;
	plan->early_cycles = (uint64_t)(cycles % frequency + (borrows ? frequency : 0));
	return true;
}

static bool set_clock(struct source *source, const struct ctf_trace *trace, struct ctf_stream_plan *plan,
		      struct error *err)
{
	const char *name = plan->class->clock;

	if (!ctf_node_has_role(plan->event_header, CTF_TIME) && !ctf_node_has_role(plan->packet_context, CTF_TIME))
		return true;
	name = name ? name : ctf_node_clock(plan->event_header);
	name = name ? name : ctf_node_clock(plan->packet_context);
	if (!(plan->clock = find_clock(&trace->metadata, name)))
		return error_set(err, NO_OFFSET, "its clock is not declared");
	if ((int64_t)plan->clock->frequency <= 0)
		return error_set(err, NO_OFFSET, "its clock has a frequency of %" PRId64,
				 (int64_t)plan->clock->frequency);
	if (source->options.raw_times)
		return true;
	if (!apply_clock_offset(plan))
		source_add_note(source,
				"%s" CTF_METADATA_FILE
				": the clock's offset is too large for 64 bits, so times are from the clock's own zero",
				trace->folder);
	if (__builtin_add_overflow(plan->zero_time, source->options.time_offset, &plan->zero_time))
		return error_set(err, NO_OFFSET, "--ts-offset moves its clock beyond what 64 bits can hold");
	return true;
}

static uint64_t least_bits_from(const struct ctf_binder *binder, enum ctf_scope first)
{
	uint64_t bits = 0;

	for (enum ctf_scope scope = first; scope < SCOPE_COUNT; scope++)
		bits += binder->scopes[scope] ? binder->scopes[scope]->least_bits : 0;
	return bits;
}

static bool plan_event(struct ctf *ctf, const struct ctf_trace *trace, struct ctf_binder *binder,
		       struct ctf_stream_plan *stream, const struct ctf_event_class *class, struct string_table *names,
		       struct error *err)
{
	struct ctf_event_plan plan = { 0 };
	size_t earlier_names = names->all.count;
	bool repeats_name = string_table_add(names, slice_of(class->name)) < earlier_names;
	/*
	 * Classes of one name record the same events only if they are in different channels of one trace. Programs of
	 * 32 and of 64 bits have a trace each, so the events in a user-space trace's first channel are distinct.
	 */
	bool is_distinct = repeats_name || (!trace->is_of_kernel && !trace->streams.count);

	if (idmap_find(&stream->event_ids, class->id) != IDMAP_ABSENT)
		return error_set(err, NO_OFFSET, "another has its id, %" PRIu64, class->id);
	if (!ctf_bind(binder, SCOPE_OWN_CONTEXT, class->own_context, err) ||
	    !ctf_bind(binder, SCOPE_PAYLOAD, class->payload, err) ||
	    !ctf_type_event(ctf, trace, binder, class, is_distinct, &plan, err))
		return false;
	uint64_t least_bits = least_bits_from(binder, SCOPE_EVENT_HEADER);
	uint64_t block_size = MAX(least_bits, 1) * MOST_EVENTS_IN_BLOCK / 8;

	stream->block_size = (uint32_t)MIN(stream->block_size, block_size);
	stream->most_padding_bits = (uint8_t)MIN(stream->most_padding_bits, MAX(least_bits, 1) - 1);
	stream->follows_switches |= !!plan.next_task;
	idmap_add(&stream->event_ids, class->id);
	vec_push(stream->events, plan);
	return true;
}

/* An id within a PID namespace is the last resort, as the scheduler's events have the kernel's own ids. */
static void settle_tasks(struct ctf_stream_plan *stream)
{
	vec_each(event, stream->events)
		if (stream->follows_switches && event->task && strcmp(event->task->name, CTF_NAMESPACE_TASK) == 0)
			event->task = NULL;
}

static bool plan_stream(struct ctf *ctf, struct ctf_trace *trace, struct ctf_binder *binder,
			const struct ctf_stream_class *class, struct error *err)
{
	struct ctf_metadata *metadata = &trace->metadata;
	struct ctf_stream_plan plan = { .class = class, .block_size = BLOCK_SIZE, .most_padding_bits = 7 };
	SCOPED(string_table) names = { 0 };

	if (idmap_find(&trace->stream_ids, class->id) != IDMAP_ABSENT)
		return error_set(err, NO_OFFSET, "another has its id");
	if (!ctf_binder_spend(binder, metadata->event_classes.count + metadata->clocks.count, err) ||
	    !ctf_bind(binder, SCOPE_PACKET_CONTEXT, class->packet_context, err) ||
	    !ctf_bind(binder, SCOPE_EVENT_HEADER, class->event_header, err) ||
	    !ctf_bind(binder, SCOPE_COMMON_CONTEXT, class->common_context, err))
		return false;
	plan.packet_context = binder->scopes[SCOPE_PACKET_CONTEXT];
	plan.event_header = binder->scopes[SCOPE_EVENT_HEADER];
	if (!set_clock(ctf->source, trace, &plan, err))
		return false;
	vec_each(event, metadata->event_classes) {
		bool is_own = event->stream_class == class->id ||
			      (!event->names_stream_class && metadata->stream_classes.count == 1);
		struct error fault = { 0 };

		if (!is_own || plan_event(ctf, trace, binder, &plan, event, &names, &fault))
			continue;
		error_wrap(&fault, "event \"%.60s\"", event->name);
		ctf_metadata_add_fault(metadata, &fault);
	}
	settle_tasks(&plan);
	idmap_add(&trace->stream_ids, class->id);
	vec_push(trace->streams, plan);
	return true;
}

bool ctf_plan_trace(struct ctf *ctf, struct ctf_trace *trace, struct error *err)
{
	struct ctf_metadata *metadata = &trace->metadata;
	struct ctf_binder binder = { .metadata = metadata, .work = &ctf->binding_work };

	if (!ctf_bind(&binder, SCOPE_PACKET_HEADER, metadata->packet_header, err))
		return error_wrap(err, "the packet header");
	trace->packet_header = binder.scopes[SCOPE_PACKET_HEADER];
	vec_each(class, metadata->stream_classes) {
		struct error fault = { 0 };

		if (plan_stream(ctf, trace, &binder, class, &fault))
			continue;
		error_wrap(&fault, "stream %" PRIu64, class->id);
		ctf_metadata_add_fault(metadata, &fault);
	}
	if (!trace->streams.count && metadata->faults.count)
		return error_set(err, metadata->faults.at[0].offset, "%s", metadata->faults.at[0].text);
	return true;
}

void ctf_trace_free(struct ctf_trace *trace)
{
	vec_each(stream, trace->streams) {
		idmap_free(&stream->event_ids);
		vec_free(stream->events);
	}
	vec_free(trace->streams);
	idmap_free(&trace->stream_ids);
	ctf_metadata_free(&trace->metadata);
	free(trace);
}
