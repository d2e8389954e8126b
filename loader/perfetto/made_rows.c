#include "loader/perfetto/perfetto.h"

/* Most traces have few such rows, and then need no temporary file. */
enum { BLOCK_BYTES = 128 << 10, MOST_IN_MEMORY = 4 << 20, LONGEST_STRING = 16 << 10 };

#define SHAPE_OF_LOSS UINT32_MAX

const char *const family_names[FAMILY_COUNT] = {
	[FAMILY_TRACKS] = "tracks", [FAMILY_COUNTERS] = "polled", [FAMILY_SAMPLES] = "samples"
};

/* A row is kept as this, its payload and its chain. */
struct stored_row {
	int64_t time, lost;
	uint32_t shape, size, chain_length;
	int32_t task;
	uint16_t cpu;
};

static void add_field(struct made_rows *rows, struct slice name, enum value_form form, uint64_t slot)
{
	if (rows->fields.count == MOST_SHAPE_FIELDS)
		return;
	vec_push(rows->slots, slot);
	vec_push(rows->fields,
		 (struct typed_field){ .number = (uint32_t)rows->slots.count, .name = name, .form = form });
}

void made_row_number(struct made_rows *rows, struct slice name, enum value_form form, uint64_t value)
{
	add_field(rows, name, form, value);
}

void made_row_string(struct made_rows *rows, struct slice name, struct slice value)
{
	value.len = MIN(value.len, LONGEST_STRING);
	add_field(rows, name, FORM_STRING, (uint64_t)rows->strings.len << 32 | value.len);
	text_add(&rows->strings, value);
}

static void close_block(struct perfetto *perfetto, struct family *family)
{
	struct made_rows *rows = &perfetto->made_rows;

	if (!family->bytes.len)
		return;
	struct made_block *block = arena_copy(&perfetto->arena, &family->block, sizeof(*block));

	block->size = (uint32_t)family->bytes.len;
	if (rows->bytes_in_memory < MOST_IN_MEMORY) {
		block->bytes = arena_copy(&perfetto->arena, family->bytes.at, block->size);
		rows->bytes_in_memory += block->size;
	} else {
		perfetto_spool(perfetto, text_slice(&family->bytes), &block->spooled_at, &rows->fault);
	}
	vec_push(rows->ready, block);
	family->bytes.len = 0;
}

/* Returns where the rest of the row goes. */
static struct text *begin_row(struct perfetto *perfetto, enum row_family which, const struct row_origin *origin,
			      struct stored_row *row)
{
	struct family *family = &perfetto->made_rows.families[which];

	if (family->bytes.len >= BLOCK_BYTES)
		close_block(perfetto, family);
	if (!family->bytes.len)
		family->block =
			(struct made_block){ .family = which, .earliest = origin->time, .offset = origin->offset };
	family->block.earliest = MIN(family->block.earliest, origin->time);
	family->block.latest = MAX(family->block.latest, origin->time);
	family->is_used = true;
	row->time = origin->time;
	row->task = origin->task;
	row->cpu = origin->cpu;
	text_add(&family->bytes, (struct slice){ .at = (const char *)row, .len = sizeof(*row) });
	return &family->bytes;
}

void made_row_add(struct perfetto *perfetto, enum shape_kind kind, const char *name, const struct row_origin *origin)
{
	static const enum row_family families[] = { [SHAPE_OF_COUNTERS] = FAMILY_COUNTERS,
						    [SHAPE_OF_MARKER] = FAMILY_TRACKS,
						    [SHAPE_OF_TRACK_VALUE] = FAMILY_TRACKS,
						    [SHAPE_OF_SAMPLE] = FAMILY_SAMPLES };
	struct made_rows *rows = &perfetto->made_rows;
	uint32_t slots_size = (uint32_t)rows->slots.count * SLOT_BYTES;
	struct stored_row row = { .shape = types_add_shape(&perfetto->types, kind, name, rows->fields.at,
							   rows->fields.count),
				  .size = slots_size + (uint32_t)rows->strings.len,
				  .chain_length = (uint32_t)rows->chain.count };
	struct text *out = begin_row(perfetto, families[kind], origin, &row);

	for (size_t i = 0; i < rows->slots.count; i++) {
		uint64_t slot = rows->slots.at[i];
		struct wide_loc place = { .offset = slots_size + (uint32_t)(slot >> 32), .size = (uint32_t)slot };

		if (rows->fields.at[i].form == FORM_STRING)
			memcpy(&slot, &place, sizeof(slot));
		text_binary(out, slot, SLOT_BYTES, false);
	}
	text_add(out, text_slice(&rows->strings));
	vec_each(frame, rows->chain)
		text_binary(out, *frame, sizeof(*frame), false);
	rows->fields.count = rows->slots.count = rows->strings.len = rows->chain.count = 0;
}

void made_rows_add_loss(struct perfetto *perfetto, enum row_family family, const struct row_origin *origin,
			int64_t lost)
{
	begin_row(perfetto, family, origin, &(struct stored_row){ .shape = SHAPE_OF_LOSS, .lost = lost });
}

bool made_rows_need_buffers(const struct made_rows *rows)
{
	for (size_t i = 0; i < FAMILY_COUNT; i++)
		if (rows->families[i].is_used && !rows->families[i].buffer)
			return true;
	return false;
}

void made_rows_declare_buffers(struct perfetto *perfetto)
{
	for (size_t i = 0; i < FAMILY_COUNT; i++) {
		struct family *family = &perfetto->made_rows.families[i];

		if (!family->is_used || family->buffer)
			continue;
		family->buffer = source_add_buffer(perfetto->source, slice_of(family_names[i]));
		family->buffer->kind = "packets";
		family->buffer->clock = clocks_primary_name(&perfetto->clocks);
	}
}

bool made_rows_add_blocks(struct perfetto *perfetto, struct error *err)
{
	struct made_rows *rows = &perfetto->made_rows;

	for (size_t i = 0; i < FAMILY_COUNT; i++)
		close_block(perfetto, &rows->families[i]);
	if (rows->fault.is_set)
		return error_set(err, rows->fault.offset, "%s", rows->fault.text);
	vec_each(entry, rows->ready) {
		const struct made_block *block = *entry;
		struct family *family = &rows->families[block->family];
		struct stream like = { .buffer = family->buffer, .cpu = CPU_UNKNOWN, .offset = block->offset };
		struct stream *stream = stream_set_choose(&family->streams, &like, block->earliest, block->latest, err);

		if (!stream)
			return false;
		stream->is_complete = true;
		stream_add_scanned_block(stream, block, block->offset, block->size, block->size);
	}
	rows->ready.count = 0;
	return true;
}

static struct stored_row stored_row_at(const struct events *out, size_t place)
{
	struct stored_row row;

	memcpy(&row, out->data.at + place, sizeof(row));
	return row;
}

static void add_row(const struct perfetto *perfetto, const struct made_block *block, uint32_t place, struct events *out)
{
	struct stored_row row = stored_row_at(out, place);
	int64_t time = perfetto_shown_time(perfetto, row.time);
	uint32_t payload = place + (uint32_t)sizeof(row);

	if (row.shape == SHAPE_OF_LOSS)
		events_add_loss(out, row.cpu, time, row.lost, block->offset);
	else
		vec_push(out->rows, (struct event){ .time = time,
						    .offset = payload,
						    .size = row.size,
						    .task = row.task,
						    .type = perfetto->types.layouts.at[row.shape].type,
						    .cpu = row.cpu });
	if (block->family == FAMILY_SAMPLES)
		vec_push(out->samples, (struct sample){ .place.privilege = PRIVILEGE_KERNEL,
							.chain_at = row.chain_length ? payload + row.size : 0,
							.chain_length = row.chain_length,
							.period = 1 });
}

bool made_rows_have_buffer(const struct made_rows *rows, const struct buffer *buffer)
{
	for (size_t i = 0; i < FAMILY_COUNT; i++)
		if (rows->families[i].buffer == buffer)
			return true;
	return false;
}

void made_block_decode(const struct block *block, struct events *out)
{
	const struct perfetto *perfetto = block->stream->source->reader_state;
	const struct made_block *own = block->reader_data;
	SCOPED(sorter) sorter = { 0 };
	struct error damage = { 0 };

	if (own->bytes) {
		text_add(&out->data, (struct slice){ .at = own->bytes, .len = own->size });
	} else if (file_read(&perfetto->spool.file, own->spooled_at, own->size, text_room(&out->data, own->size),
			     &damage)) {
		out->data.len = own->size;
	} else {
		events_add_damage(out, CPU_UNKNOWN, perfetto_shown_time(perfetto, own->latest), &damage);
		return;
	}
	for (size_t place = 0; place < own->size;) {
		struct stored_row row = stored_row_at(out, place);

		vec_push(sorter.items, (struct timed_item){ .moment = row.time, .place = (uint32_t)place });
		place += sizeof(row) + row.size + row.chain_length * sizeof(uint64_t);
	}
	const struct timed_item *order = sorter_sort(&sorter);

	for (size_t i = 0; i < sorter.items.count; i++)
		add_row(perfetto, own, order[i].place, out);
}

void made_rows_free(struct made_rows *rows)
{
	for (size_t i = 0; i < FAMILY_COUNT; i++) {
		text_free(&rows->families[i].bytes);
		stream_set_free(&rows->families[i].streams);
	}
	vec_free(rows->ready);
	vec_free(rows->fields);
	vec_free(rows->slots);
	vec_free(rows->chain);
	text_free(&rows->strings);
}
