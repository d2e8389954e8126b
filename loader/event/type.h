/*
 * Event types and their fields: the same structure for every format. A reader hands over each event as a flat payload
 * that its type describes. Types do not change after opening, so any thread may read them.
 */
#pragma once

#include <stdatomic.h>

#include "base/io/bytes.h"
#include "base/memory.h"
#include "base/text/slice.h"

enum field_kind {
	FIELD_INTEGER,
	FIELD_STRING, /* ends at its first NUL, or with its bytes */
	FIELD_ARRAY,  /* of integers; anything opaque is an array of bytes */
	FIELD_REAL,   /* a double, in the host's byte order */
};

enum field_place {
	PLACE_FIXED,	/* @size bytes at @offset */
	PLACE_TAIL,	/* from @offset to the end of the payload */
	PLACE_DATA_LOC, /* a word at @offset: the length in its high half, the offset in its low half */
	PLACE_REL_LOC,	/* the same, but the offset counts from the end of that word */
	PLACE_WIDE_LOC, /* a wide_loc at @offset */
	PLACE_ELEMENT,	/* an integer inside another field; see elements.h */
	PLACE_MESSAGE,	/* a value that is found by its name in a text; see loader/message/message.h */
	PLACE_ARGUMENT, /* a function's argument or result; see loader/btf/arguments.h */
};

/* This is the offset of a field that has no fixed place. It fails the bounds check, so other fields pay nothing. */
enum { BEYOND_ANY_PAYLOAD = INT32_MAX };

/* The place of a field in a payload that may exceed 64 KiB. It is in the host's byte order. */
struct wide_loc {
	uint32_t offset, size;
};

/* The name of a range of a field's values, or of a flag. */
struct value_name {
	const char *name; /* as it was recorded */
	uint64_t first, last;
	bool is_flag; /* then @first is a mask */
};

struct value_names {
	const struct value_name *at;
	size_t count;
};

/* Returns the first name whose range has the value, or NULL. Flags are skipped. */
static inline const struct value_name *value_name_of(struct value_names names, uint64_t value, bool is_signed)
{
	uint64_t sign = (uint64_t)is_signed << 63;

	for (size_t i = 0; i < names.count; i++)
		if ((value ^ sign) >= (names.at[i].first ^ sign) && (value ^ sign) <= (names.at[i].last ^ sign) &&
		    !names.at[i].is_flag)
			return &names.at[i];
	return NULL;
}

struct field {
	const char *name;
	const char *declared_type;
	uint32_t offset, size;
	enum field_kind kind;
	enum field_place place;
	uint8_t element_size; /* of the integer, or of each one in an array */
	bool is_signed, is_pointer;
	bool swap;		 /* stored in the other byte order */
	bool is_json;		 /* a string that holds a value of no fixed shape */
	bool is_binary;		 /* a string that may hold NULs; only field_as_recorded() tells */
	bool is_doubtful_number; /* a string, as its numbers differ in unit or sign, or their base is not told */
	uint8_t list_base;	 /* of a string that spells out an array: 10 for "{1,0x2}", 16 for "ff, 1"; else 0 */
	int8_t bias;		 /* what the tracer has added to ftrace's value */
	const char *plain_name;	 /* ftrace's name; NULL if that is @name, and empty if there is none */
	struct value_names value_names;	     /* used if the type has @lists_fields, and for PLACE_ARGUMENT */
	const struct message_field *message; /* for PLACE_MESSAGE */
};

/* How a naming event ties a name to a task. */
enum naming_kind {
	NAMING_SEEN,	  /* it has this name now */
	NAMING_RENAMED,	  /* it has this name from the next event on */
	NAMING_BORN,	  /* a new task: an earlier one with this id was another */
	NAMING_EXECUTED,  /* the field is the path of the program that it has become */
	NAMING_INHERITED, /* a new task, and the field is the id of the one whose name it takes */
	/* These three help to find whose name changes at a rename that does not say. See model/renames.h. */
	NAMING_THREAD,	    /* a new thread, and the field is the id of the one that made it */
	NAMING_RENAMER_OLD, /* the task renames itself or another thread, and this is the old name */
	NAMING_RENAMER_NEW, /* the new name of that rename, which holds from the next event on */
};

/* Does such a naming have a parent's id in place of a name? */
static inline bool naming_tells_parent(enum naming_kind kind)
{
	return kind == NAMING_INHERITED || kind == NAMING_THREAD;
}

/* Two fields of an event that tie a name to a task. */
struct naming {
	const struct field *task, *name;
	enum naming_kind kind;
	const struct field *clone_flags; /* for NAMING_THREAD */
};

enum type_role {
	ROLE_PLAIN,
	ROLE_GAP_ROW,	   /* not an event, but a row that tells of a loss or of damage */
	ROLE_KERNEL_STACK, /* belongs to the event before it in its stream */
	ROLE_USER_STACK,
	ROLE_PACKED_PRINTK, /* a format's address and its packed arguments */
	ROLE_SAMPLE,	    /* its payload begins with a code_place */
};

enum { MAX_NAMINGS = 3, MAX_MENTIONS = 3 };

struct event_type {
	const char *system; /* empty where the format has none */
	const char *name;
	const char *plain_name; /* without the settings that perf adds, as in "cycles:u" */
	struct target *target;
	struct catalog *catalog; /* once it has been added */
	uint16_t number;	 /* its place among the recording's types */
	uint32_t id;		 /* as the file has it */
	enum type_role role;
	bool has_frames;   /* its events are samples, with an address or a call chain */
	bool is_side_band; /* what a recorder keeps to make sense of the events, and is hidden unless asked for */
	bool is_variant;   /* an earlier type is the same event with other fields */
	const struct field *fields; /* the common ones come first */
	uint16_t field_count, common_count;
	const struct field *flags, *preempt_count; /* NULL where not recorded */

	const struct field *text; /* if set, it is the event's text, and the rest only says how fields are shown */

	struct call_layout *call; /* set if its events can hold registers that the recording's BTF describes */

	/* LTTng can add the process's id and the event's own address to each event. Either may be NULL. */
	const struct field *process, *address;

	const struct field *task_name; /* the running task's name, for rows with no task id */
	struct naming namings[MAX_NAMINGS];
	const struct field *mentions[MAX_MENTIONS]; /* the fields that hold the id of a task that the event is about */
	uint8_t naming_count, mention_count;
	bool tells_every_rename; /* so the renames that do not say whose they are can be ignored */

	const char *plain_system; /* ftrace's system, as the tables have it; NULL if that is @system */
	bool lists_fields;	  /* its text is a list of its fields, with no print format */

	struct slice print_format;	    /* a C format string and its arguments; empty if there is none */
	_Atomic(struct program *) program;  /* compiled when the type is first printed */
	atomic_bool has_only_text_strings;  /* set with @program, if no string is binary */
	struct element *elements;	    /* those that have been asked for; the catalog's lock guards the list */
	struct asked_field *message_fields; /* likewise */
};

static inline bool type_is_stack(const struct event_type *type)
{
	return type->role == ROLE_KERNEL_STACK || type->role == ROLE_USER_STACK;
}

/* Must the name of such an event's task be taken from the event itself? */
static inline bool type_names_unknown_task(const struct event_type *type, int32_t task)
{
	return task < 0 && type->task_name;
}

static inline const char *type_plain_system(const struct event_type *type)
{
	return type->plain_system ? type->plain_system : type->system;
}

static inline bool type_is(const struct event_type *type, const char *plain_system, const char *plain_name)
{
	return strcmp(type->plain_name, plain_name) == 0 && strcmp(type_plain_system(type), plain_system) == 0;
}

/* Is it one of perf's side-band records? They tell of tasks, but are not the kernel's events. */
static inline bool type_is_perf_record(const struct event_type *type)
{
	return strcmp(type_plain_system(type), "perf") == 0;
}

/* Returns the name that a user would type: the plain one, unless that is another tracer's. */
static inline const char *type_short_name(const struct event_type *type)
{
	return type_plain_system(type) == type->system ? type->plain_name : type->name;
}

/* Finds one of the type's fields, or an element of one, as in "args[1]". These all return NULL if there is none. */
const struct field *type_field(const struct event_type *type, struct slice name);

/* Finds a field, but not an element. */
const struct field *type_declared_field(const struct event_type *type, struct slice name);

/* Finds a field as type_declared_field() does, but only if it is of this @kind. */
const struct field *type_field_of_kind(const struct event_type *type, const char *name, enum field_kind kind);

/* Finds a field by ftrace's name for it. */
const struct field *type_plain_field(const struct event_type *type, struct slice name);

struct found_integer {
	bool is_present;
	uint64_t bits;
};

/* Only field_integer() calls this. It is pure and returns a value, so that callers can keep theirs in registers. */
struct found_integer field_find_integer(const struct field *field, struct slice payload) __attribute__((cold, pure));

/* All of these check the field against the payload, and fail if it is not wholly inside. */
static inline bool field_integer(const struct field *field, struct slice payload, uint64_t *value)
{
	struct found_integer read = { .is_present = true };

	if (UNLIKELY((size_t)field->offset + field->element_size > payload.len))
		read = field_find_integer(field, payload);
	else
		read.bits =
			load_integer(payload.at + field->offset, field->element_size, field->swap, field->is_signed);
	if (!read.is_present)
		return false;
	*value = read.bits;
	return true;
}

bool field_bytes(const struct field *field, struct slice payload, struct slice *bytes);

/* Does field_bytes() give its value, at least for some events? An integer in a message may be spelt as none. */
static inline bool field_may_be_text(const struct field *field)
{
	return field->kind != FIELD_INTEGER || field->place == PLACE_MESSAGE;
}

/* Is it a message field that this event does not have? Such a one is left out, where others show as missing. */
static inline bool field_is_absent(const struct field *field, struct slice payload)
{
	return UNLIKELY(field->place == PLACE_MESSAGE) && !field_bytes(field, payload, &(struct slice){ 0 });
}

static inline bool field_real(const struct field *field, struct slice payload, double *value)
{
	if ((size_t)field->offset + sizeof(*value) > payload.len)
		return false;
	memcpy(value, payload.at + field->offset, sizeof(*value));
	return true;
}

static inline bool field_string(const struct field *field, struct slice payload, struct slice *string)
{
	if (!field_bytes(field, payload, string))
		return false;
	*string = slice_until_nul(*string);
	return true;
}

/* This is field_string(), except that a binary string does not end at a NUL. */
static inline bool field_whole_string(const struct field *field, struct slice payload, struct slice *string)
{
	return UNLIKELY(field->is_binary) ? field_bytes(field, payload, string) : field_string(field, payload, string);
}

/* Returns one integer of an array, whose @bytes are from field_bytes(). The caller checks the @index. */
static inline uint64_t field_element(const struct field *field, struct slice bytes, size_t index)
{
	return load_integer(bytes.at + index * field->element_size, field->element_size, field->swap, field->is_signed);
}
