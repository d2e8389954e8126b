#include "loader/perfetto/samples.h"

#include <inttypes.h>

#include "loader/binaries/demangle.h"
#include "loader/perfetto/perfetto.h"
#include "loader/symbols/stand_in.h"

enum { MOST_FRAMES = 1024, LONGEST_NAME = 2048 };

/* The recorder leaves names mangled. Each is demangled only once, as that is slow. */
static uint32_t function_named(struct perfetto *perfetto, struct slice symbol)
{
	struct frame_names *names = &perfetto->frame_names;
	uint32_t number = string_table_add(&names->symbols, symbol);

	if (number == names->functions.count) {
		SCOPED(text) name = { 0 };

		demangle_for_display(names->symbols.all.at[number].at, &name);
		vec_push(names->functions,
			 types_add_function(&perfetto->types, name.len ? text_slice(&name) : slice_of("[unknown]")));
	}
	return names->functions.at[number];
}

/* A frame with no function is called by its file and its offset, as perf's are. */
static uint64_t address_of_frame(struct perfetto *perfetto, const struct sequence *sequence, uint64_t index)
{
	struct slice frame = sequence_interned(sequence, INTERNED_FRAME, index);
	struct slice name =
		sequence_interned_text(sequence, INTERNED_FUNCTION_NAME, wire_number(frame, FRAME_FUNCTION));
	SCOPED(text) place = { 0 };

	if (!name.len) {
		struct slice mapping = sequence_interned(sequence, INTERNED_MAPPING, wire_number(frame, FRAME_MAPPING));
		struct slice file = sequence_interned_text(sequence, INTERNED_MAPPING_PATH,
							   wire_number(mapping, MAPPING_PATH_PART));

		file = slice_basename(file);
		if (file.len)
			text_printf(&place, "%.*s+0x%" PRIx64, (int)MIN(file.len, LONGEST_NAME), file.at,
				    wire_number(frame, FRAME_OFFSET));
		name = file.len ? text_slice(&place) : slice_of("[unknown]");
	}
	name.len = MIN(name.len, LONGEST_NAME);
	return stand_in_address(function_named(perfetto, name), 0);
}

/* A callstack lists its frames from the outermost on, one by one or packed. */
static void add_chain(struct perfetto *perfetto, const struct sequence *sequence, struct slice callstack, bool is_cut)
{
	struct made_rows *rows = &perfetto->made_rows;
	VEC(uint64_t) frames = { 0 };

	wire_each(field, callstack) {
		if (field.number != CALLSTACK_FRAME)
			continue;
		if (field.type == WIRE_VARINT)
			vec_push(frames, field.value);
		for (struct wire packed = wire_of(field.bytes); packed.at < packed.end;)
			vec_push(frames, wire_varint(&packed));
	}
	/* Stand-ins are named as the kernel's addresses are, and this marker says so in an export too. */
	if (frames.count)
		vec_push(rows->chain, CHAIN_KERNEL);
	while (frames.count && rows->chain.count < MOST_FRAMES)
		vec_push(rows->chain, address_of_frame(perfetto, sequence, frames.at[--frames.count]));
	if (rows->chain.count && (frames.count || is_cut))
		vec_push(rows->chain, CHAIN_TRUNCATED);
	vec_free(frames);
}

void samples_take(struct perfetto *perfetto, const struct sequence *sequence, const struct packet *packet,
		  struct row_origin origin)
{
	struct slice sample = packet->data;
	struct wire_field cpu = wire_find(sample, STACK_SAMPLE_CPU), thread = wire_find(sample, STACK_SAMPLE_TID);
	struct wire_field callstack = wire_find(sample, STACK_SAMPLE_CALLSTACK),
			  count = wire_find(sample, STACK_SAMPLE_COUNT);
	uint64_t lost = wire_number(sample, STACK_SAMPLE_LOST);

	if (cpu.number && cpu.value < MAX_CPUS) {
		origin.cpu = (uint16_t)cpu.value;
		perfetto->lanes.cpu_count = MAX(perfetto->lanes.cpu_count, origin.cpu + 1U);
	}
	if (lost)
		made_rows_add_loss(perfetto, FAMILY_SAMPLES, &origin, (int64_t)MIN(lost, UINT32_MAX));
	/* The recorder's messages about itself are samples of no thread. */
	if (!thread.number)
		return;
	origin.task = MAX((int32_t)thread.value, TASK_UNKNOWN);
	made_row_number(&perfetto->made_rows, slice_of("tgid"), FORM_INT32, wire_number(sample, STACK_SAMPLE_PID));
	if (count.number)
		made_row_number(&perfetto->made_rows, slice_of("count"), FORM_UINT64, count.value);
	if (callstack.number)
		add_chain(perfetto, sequence, sequence_interned(sequence, INTERNED_CALLSTACK, callstack.value),
			  wire_number(sample, STACK_SAMPLE_UNWIND_ERROR));
	made_row_add(perfetto, SHAPE_OF_SAMPLE, "perf_sample", &origin);
}

void frame_names_free(struct frame_names *names)
{
	string_table_free(&names->symbols);
	vec_free(names->functions);
}
