/*
 * Track events, counters and samples depend on all the packets before them. So the scan makes their rows once, and
 * keeps those in blocks that sort themselves when they are decoded. Each family is a buffer of its own, so that a loss
 * in one casts no doubt on ftrace's events.
 */
#pragma once

#include "loader/index/reorder.h"
#include "loader/perfetto/types.h"

struct perfetto;

enum row_family { FAMILY_TRACKS, FAMILY_COUNTERS, FAMILY_SAMPLES, FAMILY_COUNT };

/* The names of their buffers. */
extern const char *const family_names[FAMILY_COUNT];

struct made_block {
	enum row_family family;
	int64_t earliest, latest;
	const char *bytes; /* NULL if they are in the spool */
	uint64_t spooled_at, offset;
	uint32_t size;
};

struct family {
	struct made_block block; /* the one that is being filled */
	struct text bytes;
	bool is_used;
	struct buffer *buffer;
	struct stream_set streams;
};

struct made_rows {
	struct family families[FAMILY_COUNT];
	VEC(const struct made_block *) ready;
	size_t bytes_in_memory;
	struct error fault;

	/* The row that is being made. */
	VEC(struct typed_field) fields;
	VEC(uint64_t) slots;
	struct text strings;
	VEC(uint64_t) chain; /* a sample's frames, innermost first */
};

/* Where and when a row happened. */
struct row_origin {
	int64_t time;
	uint64_t offset; /* of its packet */
	int32_t task;
	uint16_t cpu;
};

/* These add a field to the row that is being made. Its @name must last until the row is added. */
void made_row_number(struct made_rows *rows, struct slice name, enum value_form form, uint64_t value);
void made_row_string(struct made_rows *rows, struct slice name, struct slice value);

/* Adds that row as an event called @name, which is a constant. */
void made_row_add(struct perfetto *perfetto, enum shape_kind kind, const char *name, const struct row_origin *origin);

void made_rows_add_loss(struct perfetto *perfetto, enum row_family family, const struct row_origin *origin,
			int64_t lost);

bool made_rows_need_buffers(const struct made_rows *rows);
void made_rows_declare_buffers(struct perfetto *perfetto);

/* Adds all the rows so far to streams. Their types and buffers must have been declared. */
bool made_rows_add_blocks(struct perfetto *perfetto, struct error *err);

bool made_rows_have_buffer(const struct made_rows *rows, const struct buffer *buffer);
void made_block_decode(const struct block *block, struct events *out);
void made_rows_free(struct made_rows *rows);
