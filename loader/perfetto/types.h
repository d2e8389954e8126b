/*
 * A *shape* is one kind of event with the fields that the trace has shown of it. Each is declared as an event type,
 * whose payload has a slot of eight bytes for each field, and then the bytes of its strings.
 */
#pragma once

#include "base/containers/string_table.h"
#include "loader/perfetto/bundle.h"
#include "loader/perfetto/typed_events.h"
#include "loader/recording.h"

enum { SLOT_BYTES = 8, SYSCALL_ARGUMENTS = 6, MOST_SHAPE_FIELDS = 255 };

/* The compact events have a shape for each set of fields that can be restored. No event has these numbers. */
enum compact_shape { SWITCH_WITH_ALL, SWITCH_WITH_PID, SWITCH_WITH_NONE, WAKING_WITH_FLAGS, WAKING_WITHOUT_FLAGS };

#define KEY_OF_COMPACT(shape) (UINT64_C(1) << 32 | (shape))

enum shape_kind {
	SHAPE_OF_EVENT,	  /* an ordinary event, whose first slot has its task */
	SHAPE_OF_COMPACT, /* a compact one; a waking's first slot has its flags, if it has any */
	SHAPE_OF_COUNTERS,
	SHAPE_OF_MARKER,
	SHAPE_OF_TRACK_VALUE,
	SHAPE_OF_SAMPLE,
	SHAPE_OF_OWN_EVENT, /* as an ordinary one, but its descriptor tells all; see own_form.h */
};

/* What the prescan has seen of the events with one key. */
struct sighting {
	uint64_t key;
	uint32_t number;
	bool is_own;
	uint64_t numbers, strings; /* a bit for each field's number below 64, and whether that field has bytes */
	struct slice description;  /* a generic event's descriptor, or the body of one of the old form */
};

struct event_shape {
	enum shape_kind kind;
	const char *system, *name;
	const char *plain_system, *plain_name; /* an own event may have these */
	bool is_own_sample;
	VEC(struct typed_field) fields;
	uint64_t key, numbers, strings;
	bool is_behind; /* it has changed since it was declared */
};

/* How a field's value gets into its slot. */
enum slot_use { USE_NONE, USE_NUMBER, USE_BYTES, USE_POINTER, USE_DEVICE, USE_ARGUMENTS, USE_OWN_NUMBER, USE_ARRAY };

struct payload_slot {
	uint16_t offset;
	uint8_t use;
	uint8_t count; /* of the values that USE_ARGUMENTS takes */
};

/* What the decoder needs to know of a shape. */
struct layout {
	uint16_t type;
	uint8_t growth; /* the most bytes that one byte of an event can become */
	bool is_own_sample;
	uint32_t size;			  /* of the slots */
	const struct payload_slot *slots; /* by the field's number; in an old generic event, by its place from 1 on */
	uint32_t slot_count;
};

struct types {
	struct source *source;
	struct idmap keys;
	VEC(struct event_shape) shapes;
	struct string_table functions, names;
	bool is_behind;

	/* These change only in a declaration. A layout has the number of its shape. */
	struct idmap declared_keys;
	VEC(struct layout) layouts;
	VEC(struct slice) declared_functions;
	struct idmap declared_names;
};

void types_take_sighting(struct types *types, const struct sighting *sighting);
void types_take_compact(struct types *types, enum compact_shape compact);

/* Returns the number of the shape that has these fields, and adds it if need be. */
uint32_t types_add_shape(struct types *types, enum shape_kind kind, const char *name, const struct typed_field *fields,
			 size_t count);

/* Returns the number for the function's stand-in; see loader/symbols/stand_in.h. */
uint32_t types_add_function(struct types *types, struct slice name);

/* Makes the next declaration renew every type, as the kernel's release has changed what their values mean. */
void types_renew(struct types *types);

bool types_declare(struct types *types, struct error *err);

/* Returns NULL if no such shape is declared. */
static inline const struct layout *types_layout(const struct types *types, uint64_t key)
{
	uint32_t number = idmap_find(&types->declared_keys, key);

	return number == IDMAP_ABSENT ? NULL : &types->layouts.at[number];
}

void types_free(struct types *types);
