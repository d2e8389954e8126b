/*
 * Event types and their fields: the same structure for every format. A reader hands over each event as a flat payload
 * that its type describes. Types do not change after opening, so any thread may read them.
 */
#pragma once

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/span.h"

enum field_kind {
	FIELD_INTEGER,
	FIELD_STRING, /* ends at its first NUL, or with its bytes */
	FIELD_ARRAY,  /* of integers; anything opaque is an array of bytes */
};

enum field_place {
	PLACE_FIXED,	/* @size bytes at @offset */
	PLACE_TAIL,	/* from @offset to the end of the payload */
	PLACE_DATA_LOC, /* a word at @offset: the length in its high half, the offset in its low half */
	PLACE_REL_LOC,	/* the same, but the offset counts from the end of that word */
};

struct field {
	const char *name;
	const char *declared_type;
	uint32_t offset, size;
	enum field_kind kind;
	enum field_place place;
	uint8_t element_size; /* of the integer, or of each one in an array */
	bool is_signed, is_pointer;
	bool swap; /* stored in the other byte order */
};

/* How a naming event ties a name to a task. */
enum naming_kind {
	NAMING_SEEN,	  /* it has this name now */
	NAMING_RENAMED,	  /* it has this name from the next event on */
	NAMING_BORN,	  /* a new task: an earlier one with this id was another */
	NAMING_EXECUTED,  /* the field is the path of the program that it has become */
	NAMING_INHERITED, /* a new task, and the field is the id of the one whose name it takes */
};

struct naming {
	const struct field *task, *name;
	enum naming_kind kind;
};

enum type_role {
	ROLE_PLAIN,
	ROLE_MARK,	   /* not an event, but a row that tells of a loss or of damage */
	ROLE_KERNEL_STACK, /* belongs to the event before it in its stream */
	ROLE_USER_STACK,
	ROLE_PACKED_PRINTK, /* a format's address and its packed arguments */
	ROLE_SAMPLE,	    /* its payload begins with a code_place */
};

enum { MAX_NAMINGS = 2, MAX_MENTIONS = 3 };

struct event_type {
	const char *system; /* empty where the format has none */
	const char *name;
	const char *plain_name; /* without the settings that perf adds, as in "cycles:u" */
	struct target *target;
	uint16_t number; /* its place among the recording's types */
	uint32_t id;	 /* as the file has it */
	enum type_role role;
	bool has_frames;   /* its events are samples, with an address or a call chain */
	bool is_side_band; /* what a recorder keeps to make sense of the events, and is hidden unless asked for */
	const struct field *fields; /* the common ones first */
	uint16_t field_count, common_count;
	const struct field *flags, *preempt_count; /* NULL where not recorded */

	struct naming namings[MAX_NAMINGS];
	const struct field *mentions[MAX_MENTIONS]; /* the fields that hold the id of a task that the event is about */
	uint8_t naming_count, mention_count;

	struct span print_format;	   /* a C format string and its arguments; empty if there is none */
	_Atomic(struct program *) program; /* compiled when the type is first printed */
};

static inline bool type_is_stack(const struct event_type *type)
{
	return type->role == ROLE_KERNEL_STACK || type->role == ROLE_USER_STACK;
}

const struct field *type_field(const struct event_type *type, struct span name);

/* All of these check the field against the payload, and fail if it is not wholly inside. */
static inline bool field_integer(const struct field *field, struct span payload, uint64_t *value)
{
	if (UNLIKELY((size_t)field->offset + field->element_size > payload.len))
		return false;
	*value = extend(load_unsigned(payload.at + field->offset, field->element_size, field->swap),
			field->element_size, field->is_signed);
	return true;
}

bool field_bytes(const struct field *field, struct span payload, struct span *bytes);

static inline bool field_string(const struct field *field, struct span payload, struct span *string)
{
	if (!field_bytes(field, payload, string))
		return false;
	*string = span_until_nul(*string);
	return true;
}

/* One integer of an array, from its field_bytes(). */
static inline uint64_t field_element(const struct field *field, struct span bytes, size_t index)
{
	return extend(load_unsigned(bytes.at + index * field->element_size, field->element_size, field->swap),
		      field->element_size, field->is_signed);
}
