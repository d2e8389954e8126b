/* Reads a whole block as state events. It gives what event_map_read() gives, by a shortcut where a type has one. */
#include "model/state/event_map_private.h"

enum { EVENTS_AHEAD = 16, UNKNOWN_LABEL = UINT32_MAX };

/* Returns false if the field cannot be read so. Otherwise it raises @payload_size to the field's end. */
static bool make_plain(const struct field *field, uint64_t absent, struct plain_field *plain, uint32_t *payload_size)
{
	if (!field) {
		*plain = (struct plain_field){ .absent = absent };
		return true;
	}
	uint64_t end = (uint64_t)field->offset + field->element_size;

	if (field->swap || (field->element_size != 4 && field->element_size != 8) || end < 8 || end > UINT16_MAX)
		return false;
	uint32_t shift = 64 - 8 * field->element_size;

	*plain = (struct plain_field){ .mask = field->is_signed ? UINT64_MAX : UINT64_MAX >> shift,
				       .at = (uint32_t)end - 8,
				       .shift = shift };
	*payload_size = MAX(*payload_size, (uint32_t)end);
	return true;
}

static bool has_only_two_integers(const struct bound_rule *bound)
{
	const struct event_rule *rule = bound->rule;

	if (!rule || (rule->kind != STATE_ENTER && rule->kind != STATE_LEAVE) || rule->exec_context != EXEC_SYSCALL)
		return false;
	return !rule->may_be_synthesized && !bound->actor && !bound->arguments && !bound->fields[SLOT_NAME] &&
	       !(bound->slots & ~(1U << SLOT_OTHER | 1U << SLOT_VALUE));
}

void bound_rule_find_shortcut(struct bound_rule *bound)
{
	struct shortcut *shortcut = &bound->shortcut;
	uint32_t payload_size = 8;

	shortcut->label = UNKNOWN_LABEL;
	if (HOST_IS_BIG_ENDIAN || !has_only_two_integers(bound) ||
	    !make_plain(bound->fields[SLOT_OTHER], (uint64_t)NUMBER_UNTOLD, &shortcut->other, &payload_size) ||
	    !make_plain(bound->fields[SLOT_VALUE], CPU_UNKNOWN, &shortcut->value, &payload_size))
		return;
	shortcut->payload_size = payload_size;
	shortcut->kind = bound->rule->kind;
}

static inline uint64_t read_plain(const struct plain_field *field, const char *payload)
{
	return ((uint64_t)((int64_t)load_u64(payload + field->at, false) >> field->shift) & field->mask) |
	       field->absent;
}

/* This also finds the label for the type's shortcut. Any thread may store that, as all find the same. */
static bool read_long_way(struct event_map *event_map, struct formatter *formatter, const struct row *row,
			  struct state_event *event)
{
	struct shortcut *shortcut = &event_map->bound_rules[row->event->type].shortcut;

	if (!event_map_read(event_map, formatter, row, event))
		return false;
	if (UNLIKELY(shortcut->payload_size) && shortcut->label == UNKNOWN_LABEL)
		shortcut->label = event->label;
	return true;
}

size_t event_map_read_block(struct event_map *event_map, struct formatter *formatter, const struct block *block,
			    int64_t floor, const struct events *events, uint32_t first, struct state_event *out)
{
	const bool *is_read = event_map->is_read;
	const struct bound_rule *bound_rules = event_map->bound_rules;
	const struct event *rows = events->rows.at;
	const char *data = events->data.at;
	bool may_take_shortcuts = !event_map->busiest_numbers.count && !events->order.count;
	uint32_t stream = block->stream->number, number = block->number;
	uint16_t source = (uint16_t)block->stream->buffer->source->number;
	struct state_event *next = out;

	for (uint32_t index = first, count = (uint32_t)events->rows.count; index < count; index++) {
		const struct event *event = &rows[index];

		if (!is_read[event->type])
			continue;
		const struct shortcut *shortcut = &bound_rules[event->type].shortcut;
		uint32_t label = atomic_load_explicit(&shortcut->label, memory_order_acquire);

		/* Another core has read this memory last, and may be slow to give it up. */
		memory_prefetch_to_write(next + EVENTS_AHEAD);
		if (label == UNKNOWN_LABEL || !may_take_shortcuts || event->size < shortcut->payload_size) {
			struct row row = row_in_block(block, floor, events, index);

			next += read_long_way(event_map, formatter, &row, next);
			continue;
		}
		*next++ = (struct state_event){
			.position = { .time = MAX(floor, event->time),
				      .stream = stream,
				      .block = number,
				      .row = index },
			.value = read_plain(&shortcut->value, data + event->offset),
			.actor = block_resolve_task(block, event->task),
			.other = (int32_t)read_plain(&shortcut->other, data + event->offset),
			.label = label,
			.priority = NO_PRIORITY,
			.other_priority = NO_PRIORITY,
			.cpu = event->cpu,
			.source = source,
			.kind = shortcut->kind,
			.exec_context = EXEC_SYSCALL,
		};
	}
	return (size_t)(next - out);
}
