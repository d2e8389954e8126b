/* The one pass over a trace's packets: they are prescanned on all CPUs, and then taken in the file's order. */
#pragma once

#include "loader/perfetto/perfetto.h"

/* Takes the packets from the cutter's offset on, until it has passed @enough or has no more. */
bool scan_packets(struct perfetto *perfetto, uint64_t enough, struct error *err);

/* Does the reader make any use of such a packet? */
bool scan_reads_kind(uint32_t kind);

/* Are such packets track events, counters or samples? */
bool packet_kind_makes_rows(uint32_t kind);
