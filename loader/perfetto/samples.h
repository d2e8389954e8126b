/* A stack sample becomes an event whose frames have the names that the recorder found. */
#pragma once

#include "loader/perfetto/made_rows.h"
#include "loader/perfetto/sequences.h"

struct frame_names {
	struct string_table symbols;
	VEC(uint32_t) functions; /* for each symbol, the number of its stand-in */
};

void frame_names_free(struct frame_names *names);

void samples_take(struct perfetto *perfetto, const struct sequence *sequence, const struct packet *packet,
		  struct row_origin origin);
