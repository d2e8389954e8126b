#include "loader/perfetto/decode.h"

#include "base/threads/per_thread.h"
#include "loader/perfetto/perfetto.h"
#include "loader/symbols/stand_in.h"

/* No kernel address is below this, so a pointer that is must be an index. */
enum { LOWEST_POINTER = 1 << 24, MINOR_BITS = 20 };

struct workspace {
	struct text bytes;
	struct bundle bundle;
	VEC(struct task_name) names;
};

static void release_workspace(struct workspace *work)
{
	text_free(&work->bytes);
	bundle_free(&work->bundle);
	vec_free(work->names);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

struct decoder {
	const struct perfetto *perfetto;
	const struct bundle *bundle;
	const struct task_name *names;
	const struct pointer_table *pointers;
	const uint8_t *concerns_tasks; /* NULL if every payload is wanted */
	const struct layout *compact_layouts[WAKING_WITHOUT_FLAGS + 1];
	struct events *out;
	struct running_task running;
	uint64_t offset; /* of the block, in the file */
	uint16_t cpu;
	bool lacks_type; /* the file has changed since it was scanned */
};

/* One index means another pointer in each pass, so the pass goes into the value of one that has no name. */
static uint64_t restore_pointer(const struct pointer_table *pointers, uint64_t index)
{
	uint32_t function = index < pointers->count ? pointers->functions[index] : 0;

	if (function)
		return stand_in_address(function - 1, 0);
	return index && index < LOWEST_POINTER ? (uint64_t)pointers->pass << 32 | index : index;
}

/* A function whose name was lost to damage becomes 0, as its index would stand in for another. */
static inline uint64_t restore_own_number(const struct pointer_table *pointers, uint64_t value)
{
	if (LIKELY(!may_be_stand_in(value)))
		return value;
	uint64_t index = stand_in_function(value);
	uint32_t function = index < pointers->count ? pointers->functions[index] : 0;

	return function ? stand_in_address(function - 1, value - stand_in_address(index, 0)) : 0;
}

/* The recorder has turned the kernel's dev_t into that of user space. */
static uint64_t restore_device(uint64_t device)
{
	uint64_t major = device >> 8 & 0xfff, minor = (device & 0xff) | (device >> 12 & 0xfff00);

	return major << MINOR_BITS | minor;
}

static inline void store_slot(char *slot, uint64_t value)
{
	memcpy(slot, &value, sizeof(value));
}

/* Returns the payload's new size. */
static inline size_t store_bytes(char *payload, size_t slot, size_t size, struct slice bytes)
{
	struct wide_loc place = { .offset = (uint32_t)size, .size = (uint32_t)bytes.len };

	memcpy(payload + slot, &place, sizeof(place));
	if (LIKELY(bytes.len <= TEXT_SLACK))
		memcpy(payload + size, bytes.at, TEXT_SLACK);
	else
		memcpy(payload + size, bytes.at, bytes.len);
	return size + bytes.len;
}

/* Each packed number takes at least a byte, and becomes a slot. Returns the payload's new size. */
static size_t store_numbers(const struct decoder *decoder, char *payload, size_t size, struct slice packed)
{
	for (struct wire wire = wire_of(packed); wire.at < wire.end; size += SLOT_BYTES)
		store_slot(payload + size, restore_own_number(decoder->pointers, wire_varint(&wire)));
	return size;
}

static size_t store_array(const struct decoder *decoder, char *payload, size_t slot, size_t size, struct slice packed)
{
	size_t end = store_numbers(decoder, payload, size, packed);
	struct wide_loc place = { .offset = (uint32_t)size, .size = (uint32_t)(end - size) };

	memcpy(payload + slot, &place, sizeof(place));
	return end;
}

/* Adds a row whose payload is the next @size bytes of the data. There is room for the row. */
static inline void add_row(struct decoder *decoder, int64_t time, int32_t task, uint16_t type, size_t size)
{
	struct events *out = decoder->out;

	out->rows.at[out->rows.count++] = (struct event){ .time = time,
							  .offset = (uint32_t)out->data.len,
							  .size = (uint32_t)size,
							  .task = task,
							  .type = type,
							  .cpu = decoder->cpu };
	out->data.len += size;
}

/* An old generic event's fields are known by their places, and each is a message of its own. */
static bool next_generic_field(struct wire *wire, uint32_t *count, struct wire_field *field)
{
	while (wire_next(wire, field)) {
		if (field->number == GENERIC_FIELD) {
			generic_field_read(field->bytes, field);
			field->number = ++*count;
			return true;
		}
		if (field->number >= FIRST_OWN_FIELD)
			return true;
	}
	return false;
}

/* Returns the payload's size. */
static inline size_t fill_payload(const struct decoder *decoder, const struct ftrace_event *event,
				  const struct layout *layout)
{
	char *payload = text_room(&decoder->out->data, layout->size + layout->growth * event->body.len);
	struct wire wire = wire_of(event->body);
	bool is_generic = event->is_generic;
	uint32_t generic_fields = 0, arguments = 0;
	size_t size = layout->size;
	struct wire_field field;

	for (size_t at = 0; at < size; at += TEXT_SLACK)
		memset(payload + at, 0, TEXT_SLACK);
	store_slot(payload, (uint64_t)(int64_t)event->task);
	while (UNLIKELY(is_generic) ? next_generic_field(&wire, &generic_fields, &field) : wire_next(&wire, &field)) {
		if (UNLIKELY(field.number >= layout->slot_count))
			continue;
		struct payload_slot slot = layout->slots[field.number];

		if (LIKELY(slot.use == USE_NUMBER))
			store_slot(payload + slot.offset, field.value);
		else if (slot.use == USE_ARGUMENTS && arguments < slot.count)
			store_slot(payload + slot.offset + (size_t)SLOT_BYTES * arguments++, field.value);
		else if (slot.use == USE_BYTES && field.bytes.len)
			size = store_bytes(payload, slot.offset, size, field.bytes);
		else if (slot.use == USE_POINTER)
			store_slot(payload + slot.offset, restore_pointer(decoder->pointers, field.value));
		else if (slot.use == USE_DEVICE)
			store_slot(payload + slot.offset, restore_device(field.value));
		else if (slot.use == USE_OWN_NUMBER)
			store_slot(payload + slot.offset, restore_own_number(decoder->pointers, field.value));
		else if (slot.use == USE_ARRAY)
			size = store_array(decoder, payload, slot.offset, size, field.bytes);
	}
	return size;
}

/* Once a block has a sample, every row needs one. */
static void pad_samples(struct events *out)
{
	while (out->samples.count < out->rows.count)
		vec_push(out->samples, (struct sample){ 0 });
}

/* Makes the latest row a sample. */
static void add_own_sample(struct decoder *decoder, const struct ftrace_event *event)
{
	struct events *out = decoder->out;
	struct slice packed = wire_bytes(event->body, OWN_FIELD_CHAIN);
	struct sample sample = { .place.privilege = PRIVILEGE_KERNEL,
				 .period = wire_number(event->body, OWN_FIELD_PERIOD) };

	if (packed.len) {
		char *chain = text_room(&out->data, SLOT_BYTES * (packed.len + 1));
		size_t size = store_numbers(decoder, chain, SLOT_BYTES, packed);

		store_slot(chain, CHAIN_KERNEL);
		/* An offset of 0 would mean no chain, but the row's task comes before it. */
		sample.chain_at = (uint32_t)out->data.len;
		sample.chain_length = (uint32_t)(size / SLOT_BYTES);
		out->data.len += size;
	}
	pad_samples(out);
	*vec_last(out->samples) = sample;
}

static void add_own_loss(struct decoder *decoder, const struct ftrace_event *event)
{
	int64_t lost = (int64_t)MIN(wire_number(event->body, OWN_LOSS_COUNT), LATEST_READING) - 1;

	events_add_loss(decoder->out, decoder->cpu, event->time, lost, decoder->offset)->is_repeat =
		wire_number(event->body, OWN_LOSS_IS_REPEAT);
}

static inline void add_event(struct decoder *decoder, const struct ftrace_event *event)
{
	if (UNLIKELY(event->number == EVENT_OWN_LOSS)) {
		add_own_loss(decoder, event);
		return;
	}
	const struct layout *layout = types_layout(&decoder->perfetto->types, bundle_event_key(decoder->bundle, event));

	if (UNLIKELY(!layout || layout->size < SLOT_BYTES)) {
		decoder->lacks_type = true;
		return;
	}
	bool is_wanted = !decoder->concerns_tasks || decoder->concerns_tasks[layout->type];

	add_row(decoder, event->time, event->task, layout->type, is_wanted ? fill_payload(decoder, event, layout) : 0);
	if (UNLIKELY(layout->is_own_sample))
		add_own_sample(decoder, event);
	running_task_take_event(&decoder->running, event);
}

/* The payload of a compact event is written slot by slot, in the order that types.c gives. */
struct payload_writer {
	char *payload;
	size_t slot, size;
	uint16_t type;
};

static inline bool begin_compact(struct decoder *decoder, enum compact_shape shape, struct payload_writer *writer)
{
	const struct layout *layout = decoder->compact_layouts[shape];

	if (UNLIKELY(!layout)) {
		decoder->lacks_type = true;
		return false;
	}
	*writer = (struct payload_writer){ .payload = text_room(&decoder->out->data, layout->size + 2 * TASK_NAME_SIZE),
					   .size = layout->size,
					   .type = layout->type };
	return true;
}

static inline void put_number(struct payload_writer *writer, int64_t value)
{
	store_slot(writer->payload + writer->slot, (uint64_t)value);
	writer->slot += SLOT_BYTES;
}

static inline void put_name(struct payload_writer *writer, const struct task_name *name)
{
	struct wide_loc place = { .offset = (uint32_t)writer->size, .size = TASK_NAME_SIZE };

	memcpy(writer->payload + writer->slot, &place, sizeof(place));
	memcpy(writer->payload + writer->size, name->text, TASK_NAME_SIZE);
	writer->slot += SLOT_BYTES;
	writer->size += TASK_NAME_SIZE;
}

static inline void add_switch(struct decoder *decoder, const struct compact_event *event)
{
	const struct running_task *previous = &decoder->running;
	enum compact_shape shape = previous->has_name && previous->has_priority ? SWITCH_WITH_ALL : SWITCH_WITH_PID;
	struct payload_writer writer;

	if (previous->task < 0)
		shape = SWITCH_WITH_NONE;
	if (!begin_compact(decoder, shape, &writer))
		return;
	if (shape == SWITCH_WITH_ALL)
		put_name(&writer, &previous->name);
	if (shape != SWITCH_WITH_NONE)
		put_number(&writer, previous->task);
	if (shape == SWITCH_WITH_ALL)
		put_number(&writer, previous->priority);
	put_number(&writer, event->other);
	put_name(&writer, &decoder->names[event->name]);
	put_number(&writer, event->task);
	put_number(&writer, event->priority);
	add_row(decoder, event->time, previous->task, writer.type, writer.size);
	decoder->running = running_task_switched_in(event->task, event->priority, decoder->names[event->name]);
}

/* A waking with the very time of a switch may have come before it or after it. */
static inline void add_waking(struct decoder *decoder, const struct compact_event *event, bool ties_with_switch)
{
	bool has_flags = decoder->bundle->head.has_waking_flags;
	bool knows_waker = decoder->running.sees_switches && !ties_with_switch;
	struct payload_writer writer;

	if (!begin_compact(decoder, has_flags ? WAKING_WITH_FLAGS : WAKING_WITHOUT_FLAGS, &writer))
		return;
	if (has_flags)
		put_number(&writer, event->flags);
	put_name(&writer, &decoder->names[event->name]);
	put_number(&writer, event->task);
	put_number(&writer, event->priority);
	put_number(&writer, event->other);
	add_row(decoder, event->time, knows_waker ? decoder->running.task : TASK_UNKNOWN, writer.type, writer.size);
}

/* How far the merge has come in each of a bundle's lists. */
struct merge {
	size_t events, switches, wakings;
};

static inline int64_t time_of_compact(const struct compact_events *events, size_t place)
{
	return place < events->all.count ? events->all.at[place].time : INT64_MAX;
}

/* Adds the events up to the time @until. */
static void merge_lists(struct decoder *decoder, struct merge *merge, int64_t until)
{
	const struct bundle *bundle = decoder->bundle;
	const struct ftrace_event *events = bundle->events.at;
	size_t next = merge->events, count = bundle->events.count;

	for (;;) {
		int64_t switch_time = time_of_compact(&bundle->switches, merge->switches);
		int64_t waking_time = time_of_compact(&bundle->wakings, merge->wakings);
		int64_t limit = MIN(MIN(switch_time, waking_time), until + 1);

		/* At the very time of a switch, an event's task tells on which side of it the event belongs. */
		while (next < count && (events[next].time < limit ||
					(events[next].time == switch_time && switch_time < waking_time &&
					 switch_time <= until && events[next].task == decoder->running.task)))
			add_event(decoder, &events[next++]);
		if (limit > until)
			break;
		if (waking_time <= switch_time)
			add_waking(decoder, &bundle->wakings.all.at[merge->wakings++], waking_time == switch_time);
		else
			add_switch(decoder, &bundle->switches.all.at[merge->switches++]);
	}
	merge->events = next;
}

static void add_bundle(struct decoder *decoder, struct workspace *work)
{
	const struct bundle *bundle = &work->bundle;
	struct events *out = decoder->out;
	struct merge merge = { 0 };

	work->names.count = 0;
	vec_each(name, bundle->names)
		vec_push(work->names, task_name_from(slice_until_nul(*name)));
	decoder->names = work->names.at;
	vec_reserve(out->rows, out->rows.count + bundle->events.count + bundle->switches.all.count +
				       bundle->wakings.all.count + bundle->error_times.count);
	running_task_enter(&decoder->running, bundle);
	vec_each(time, bundle->error_times) {
		merge_lists(decoder, &merge, CLAMP(*time, 0, LATEST_READING));
		events_add_loss(out, decoder->cpu, NO_TIME, COUNT_UNKNOWN, decoder->offset);
		running_task_forget(&decoder->running);
	}
	merge_lists(decoder, &merge, LATEST_READING);
}

static bool read_bundle(const struct perfetto *perfetto, const struct bundle_place *place, struct workspace *work,
			struct error *err)
{
	const struct file *file = place->is_spooled ? &perfetto->spool.file : &perfetto->source->file;

	work->bytes.len = 0;
	if (!file_read(file, place->offset, place->size, text_room(&work->bytes, place->size), err))
		return false;
	work->bytes.len = place->size;
	return !bundle_parse(&work->bundle, text_slice(&work->bytes));
}

static void add_first_gap_row(const struct decoder *decoder, const struct bundle_block *block)
{
	if (block->gap == GAP_DAMAGE)
		events_add_damage(decoder->out, decoder->cpu, block->earliest, block->damage)->is_repeat =
			block->is_repeat;
	else if (block->gap == GAP_LOSS || (block->gap == GAP_IF_WRAPPED && decoder->perfetto->lanes.has_wrapped))
		events_add_loss(decoder->out, decoder->cpu, block->earliest, COUNT_UNKNOWN, block->offset);
}

static void convert_times(const struct perfetto *perfetto, const struct clock_steps *steps, struct events *out)
{
	vec_each(row, out->rows) {
		if (row->time == NO_TIME)
			continue;
		if (steps->all.count)
			row->time = clock_step_apply(&steps->all.at[clock_step_for(steps, row->time)], row->time);
		row->time = perfetto_shown_time(perfetto, row->time);
	}
}

void bundle_block_decode(const struct block *block, struct events *out)
{
	const struct bundle_block *own = block->reader_data;
	const struct perfetto *perfetto = block->stream->source->reader_state;
	struct workspace *work = thread_workspace();
	struct error damage = { 0 };
	struct decoder decoder = { .perfetto = perfetto,
				   .bundle = &work->bundle,
				   .concerns_tasks = out->is_for_summary
							     ? block->stream->recording->catalog.concerns_tasks.at
							     : NULL,
				   .out = out,
				   .running = own->running,
				   .offset = own->offset,
				   .cpu = block->stream->cpu };

	for (unsigned shape = 0; shape < COUNT_OF(decoder.compact_layouts); shape++)
		decoder.compact_layouts[shape] = types_layout(&perfetto->types, KEY_OF_COMPACT(shape));
	add_first_gap_row(&decoder, own);
	for (uint32_t i = 0; i < own->bundle_count && !damage.is_set; i++) {
		bool is_read = read_bundle(perfetto, &own->bundles[i], work, &damage);

		decoder.pointers = own->bundles[i].pointers;
		if (is_read)
			add_bundle(&decoder, work);
		if (!is_read || decoder.lacks_type)
			error_set(&damage, own->offset, "the file has changed since it was opened");
	}
	if (damage.is_set)
		events_add_damage(out, decoder.cpu, own->latest, &damage);
	if (out->samples.count)
		pad_samples(out);
	if (own->steps.all.count || perfetto->source->added_time)
		convert_times(perfetto, &own->steps, out);
}
