/*
 * The metadata is what a CTF trace says of itself: field classes, and the streams, events and clocks that are made of
 * them. TSDL and the JSON of CTF 2 both build this. A field class may be used in many places, so it knows nothing of
 * where it is.
 */
#pragma once

#include "base/containers/string_table.h"
#include "base/error.h"
#include "loader/ctf/layout.h"
#include "loader/event/type.h"

enum {
	CTF_LARGEST_METADATA = 64 << 20,
	CTF_DEEPEST_NESTING = 32,
	CTF_LARGEST_ALIGNMENT = 1 << 19, /* in bits */
	CTF_LONGEST_NAME = 255,
	CTF_MOST_FAULTS = 20,
	CTF_MOST_SETTINGS = 1000,
};

enum ctf_kind {
	CTF_INTEGER, /* also an enumeration, a boolean or an array of bits */
	CTF_VARINT,
	CTF_REAL,
	CTF_STRING, /* ends with a zero */
	CTF_TEXT,   /* has a length, in bytes */
	CTF_ARRAY,
	CTF_STRUCT,
	CTF_VARIANT,
	CTF_OPTIONAL,
};

enum ctf_order { ORDER_OF_TRACE, ORDER_LITTLE, ORDER_BIG };

/* The scopes are listed in the order in which they are stored. */
enum ctf_scope {
	SCOPE_PACKET_HEADER,
	SCOPE_PACKET_CONTEXT,
	SCOPE_EVENT_HEADER,
	SCOPE_COMMON_CONTEXT,
	SCOPE_OWN_CONTEXT,
	SCOPE_PAYLOAD,
	SCOPE_COUNT,
	SCOPE_RELATIVE = SCOPE_COUNT,
};

enum ctf_role {
	CTF_NO_ROLE,
	CTF_MAGIC,
	CTF_STREAM_CLASS,
	CTF_STREAM_INSTANCE,
	CTF_PACKET_SIZE,
	CTF_CONTENT_SIZE,
	CTF_END_TIME,
	CTF_DISCARDED,
	CTF_SEQUENCE_NUMBER,
	CTF_CPU,
	CTF_EVENT_CLASS,
	CTF_TIME,
	CTF_UUID,
	CTF_BUFFER_NAME,
	CTF_ROLE_COUNT
};

/* This is the path to the field that gives a length or selects an option. A NULL in the path is a step outwards. */
struct ctf_location {
	enum ctf_scope scope;
	const char **path;
	size_t length; /* 0 if there is no location */
};

struct ctf_member {
	const char *name;
	const struct ctf_class *class;
	/* An option is selected by these values, or in TSDL by @label, its name in the selector's enumeration. */
	struct value_names selectors;
	const char *label;
};

struct ctf_class {
	enum ctf_kind kind;
	uint32_t alignment; /* in bits */
	uint32_t depth;
	uint32_t bits; /* of a number, or of the code unit of a text */
	uint32_t exponent_bits;
	enum ctf_order order;
	bool is_signed, is_hex, is_character, has_reversed_bits;
	uint32_t roles;	   /* a bit for each */
	const char *clock; /* the clock that TSDL maps it to */
	struct value_names names;

	const struct ctf_class *element;
	uint64_t length; /* unless there is a location */
	struct ctf_location location;
	const struct ctf_member *members;
	size_t member_count;
};

struct ctf_clock {
	const char *name, *description, *identity;
	uint64_t frequency;
	int64_t offset_seconds, offset_cycles;
	bool counts_from_1970;
};

struct ctf_stream_class {
	uint64_t id;
	const char *clock; /* NULL in TSDL, where the fields tell */
	const struct ctf_class *packet_context, *event_header, *common_context;
};

struct ctf_event_class {
	uint64_t id, stream_class;
	bool names_stream_class;
	const char *name;
	const struct ctf_class *own_context, *payload;
};

struct ctf_setting {
	const char *name, *value;
};

struct ctf_metadata {
	struct arena arena;
	struct text text; /* without its packets' headers */
	bool is_json, is_packetized, has_uuid;
	enum ctf_order order;
	uint8_t uuid[CTF_UUID_SIZE];
	const struct ctf_class *packet_header;
	VEC(struct ctf_setting) environment;
	VEC(struct ctf_clock) clocks;
	VEC(struct ctf_stream_class) stream_classes;
	VEC(struct ctf_event_class) event_classes;
	VEC(struct error) faults; /* for the declarations that had to be left out */
};

bool ctf_metadata_recognise(struct slice head);

/*
 * Parses the bytes of a metadata file. A bad declaration is skipped; this fails only if the trace cannot be read
 * without it.
 */
bool ctf_metadata_parse(struct ctf_metadata *metadata, struct slice stored, struct error *err);
void ctf_metadata_free(struct ctf_metadata *metadata);

/* Returns a value from the environment, or NULL. A number is given in decimal. */
const char *ctf_setting(const struct ctf_metadata *metadata, const char *name);
bool ctf_setting_is(const struct ctf_metadata *metadata, const char *name, const char *value);

/* The two parsers call this to check a class, work out its alignment and keep it. It returns NULL on failure. */
const struct ctf_class *ctf_class_add(struct ctf_metadata *metadata, struct ctf_class class, struct error *err);
void ctf_metadata_add_fault(struct ctf_metadata *metadata, const struct error *fault);

/* Parses metadata->text as CTF 1.8. Returns false if it has no valid trace block. */
bool tsdl_parse(struct ctf_metadata *metadata);

/* Parses metadata->text as CTF 2. Returns false if its preamble or its trace class is invalid. */
bool ctf_json_parse(struct ctf_metadata *metadata);
