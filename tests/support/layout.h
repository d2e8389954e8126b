/* Made-up event types: the format text that a kernel would give for them, and their payloads. */
#pragma once

#include "base/text/text.h"
#include "loader/event/catalog.h"

/* The kernel that is pretended. */
struct machine {
	bool is_big_endian;
	unsigned long_size;
};

/* @fields are declarations with a semicolon after each: "int pid; char comm[16]; __data_loc char[] name; u8 rest[];" */
struct event_spec {
	const char *system, *name, *fields, *print;
};

enum { MOST_LAID_FIELDS = 16 };

struct layout {
	struct machine machine;
	uint16_t id;
	struct laid_field {
		struct slice declaration;
		enum { LAID_INTEGER, LAID_ARRAY, LAID_TAIL, LAID_DATA_LOC, LAID_REL_LOC } kind;
		unsigned offset, size;
		bool is_signed;
	} fields[MOST_LAID_FIELDS];
	unsigned field_count, size;
};

/* One field's value. A list of them may stop early: the other fields are zero. */
struct datum {
	uint64_t number;
	struct slice bytes;
};

struct data {
	const struct datum *at;
	size_t count;
};

#define NUM(value) ((struct datum){ .number = (uint64_t)(value) })
#define STR(string) ((struct datum){ .bytes = { string, strlen(string) + 1 } })
#define RAW(literal) ((struct datum){ .bytes = { literal, sizeof(literal) - 1 } })
#define DATA(...)                                        \
	((struct data){ (struct datum[]){ __VA_ARGS__ }, \
			sizeof((struct datum[]){ __VA_ARGS__ }) / sizeof(struct datum) })

void put_integer(struct text *out, struct machine machine, uint64_t value, unsigned size);
void patch_integer(char *at, struct machine machine, uint64_t value, unsigned size);

struct layout layout_of(const struct event_spec *spec, uint16_t id, struct machine machine);
void layout_format_text(const struct layout *layout, const struct event_spec *spec, struct text *out);
/* Append a payload, padded to whole words as in the ring buffer. */
void layout_payload(const struct layout *layout, int32_t task, struct data data, struct text *out);
/* Add the type to a catalog, as a reader would from its format text. */
const struct event_type *catalog_add_spec(struct catalog *catalog, struct target *target, const struct layout *layout,
					  const struct event_spec *spec);
