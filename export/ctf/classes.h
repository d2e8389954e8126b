/*
 * How each event type is laid out in CTF, and the encoding of its events. Nothing is padded, and the byte order is the
 * host's.
 */
#pragma once

#include "export/writer.h"
#include "loader/ctf/layout.h"
#include "loader/reader.h"

/* Where a field's value comes from. ctf_encode_fields() relies on the order. */
enum ctf_origin {
	FROM_PAYLOAD,
	FROM_TASK_NAME,
	FROM_TEXT,
	FROM_TASK,
	FROM_ACTOR, /* the task, by the id that the kernel's own events give it */
	/* The rest are parts of a perf sample. */
	FROM_IP,
	FROM_PROCESS,
	FROM_PERIOD,
	FROM_CHAIN,
	FROM_RAW,
	FROM_EXTRA,
};

enum ctf_shape {
	SHAPE_INTEGER,
	SHAPE_REAL,
	SHAPE_STRING,
	SHAPE_ARRAY,
	SHAPE_SEQUENCE /* preceded by its length, in 32 bits */
};

struct ctf_field {
	const char *name; /* as the metadata spells it */
	enum ctf_origin origin;
	enum ctf_shape shape;
	uint8_t size; /* of each integer */
	bool is_signed, is_hex;
	const char *length_name;
	struct field recorded;	 /* for FROM_PAYLOAD */
	enum sample_extra extra; /* for FROM_EXTRA */
	int64_t bias;		 /* added to an integer */
};

struct written_class {
	const char *name; /* NULL if its events are left out */
	VEC(struct ctf_field) fields;
	struct sample_description samples; /* if its events are perf samples */
	bool escapes_as_perf, drops_sample_parts;
};

struct ctf_classes {
	struct written_class *by_type;
	size_t count;
	struct written_class context; /* fields that come before those of every event */
	struct arena arena;
};

/* A source of perf samples is written with the names that `perf data convert` would give it. */
static inline bool ctf_converts_as_perf(const struct source *source)
{
	return source->reader->samples != NULL;
}

struct ctf_classes ctf_classes_for(const struct recording *recording, bool uses_lttng_names);
void ctf_classes_free(struct ctf_classes *classes);

/* Appends the row's fields. Returns false if one lies outside the payload. Any thread may call it. */
bool ctf_encode_fields(const struct written_class *class, struct formatter *formatter, const struct row *row,
		       struct omissions *omissions, struct text *out);
