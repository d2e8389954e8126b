#include "loader/cut_comments.h"
#include "loader/perfetto/perfetto.h"

bool own_parts_begin(struct slice head)
{
	struct slice bytes;
	struct packet packet;

	return packet_take(&head, &bytes) && packet_parse(bytes, &packet) && packet.kind == OWN_MESSAGE;
}

static void replace(struct text *kept, struct slice bytes)
{
	kept->len = 0;
	text_add(kept, bytes);
}

void own_parts_take(struct perfetto *perfetto, struct slice message)
{
	struct own_parts *parts = &perfetto->own_parts;

	wire_each(field, message) {
		if (field.number == OWN_PART_VERSION)
			parts->version = MAX(parts->version, field.value);
		else if (field.number == OWN_PART_FILTER)
			replace(&parts->filter, field.bytes);
		else if (field.number == OWN_PART_RECORD)
			replace(&parts->record, field.bytes);
		else if (field.number == OWN_PART_NOTES)
			replace(&parts->notes, field.bytes);
		else if (field.number == OWN_PART_DAMAGE)
			replace(&parts->damage, field.bytes);
		else if (field.number == OWN_PART_HAS_ALL_SYSCALLS)
			parts->has_all_syscalls = field.value;
		else if (field.number == OWN_PART_TASK)
			trace_facts_take_name(perfetto, (int32_t)wire_number(field.bytes, THREAD_TID),
					      wire_bytes(field.bytes, THREAD_NAME));
	}
}

void own_parts_declare(struct perfetto *perfetto)
{
	const struct own_parts *parts = &perfetto->own_parts;
	struct source *source = perfetto->source;

	source->provenance.has_all_syscalls = parts->has_all_syscalls;
	source_take_cut(source, text_slice(&parts->filter), text_slice(&parts->record), text_slice(&parts->notes));
	source_take_earlier_damage(source, arena_slice(&source->recording->catalog.arena, text_slice(&parts->damage)));
}

void own_parts_free(struct own_parts *parts)
{
	text_free(&parts->filter);
	text_free(&parts->record);
	text_free(&parts->notes);
	text_free(&parts->damage);
}
