/* A stack sample becomes an event whose frames have the names that the recorder found. */
#pragma once

#include "loader/perfetto/made_rows.h"
#include "loader/perfetto/sequences.h"

void samples_take(struct perfetto *perfetto, const struct sequence *sequence, const struct packet *packet,
		  struct row_origin origin);
