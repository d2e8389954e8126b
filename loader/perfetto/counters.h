/* The counters that Perfetto polls in /proc and /sys become events, with a field for each value. */
#pragma once

#include "loader/perfetto/made_rows.h"
#include "loader/perfetto/packets.h"

/* The packet is one of system counters, process counters or a battery's. */
void counters_take(struct perfetto *perfetto, const struct packet *packet, const struct row_origin *origin);
