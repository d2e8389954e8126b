/* What a writer needs in order to copy the packets of a Perfetto trace. */
#pragma once

#include "loader/perfetto/packets.h"
#include "loader/recording.h"

struct timed_packet {
	struct packet packet;
	int64_t time;		 /* as it is shown; NO_TIME if it has none on the trace's clock */
	bool makes_rows;	 /* and they are in a buffer of packets */
	bool is_summand;	 /* it is a counter's value that later ones are added to */
	bool is_time_summand;	 /* later packets' times may be added to its own */
	bool has_unread_content; /* it tells of the traced system, and trnav skips it */
	double progress;
};

bool source_is_perfetto(const struct source *source);

/* Does the buffer have the rows of track events, counters or samples, as opposed to ftrace's events? */
bool perfetto_buffer_is_of_packets(const struct buffer *buffer);

/* Returns the data of the trace's SystemInfo, which may be empty. */
struct slice perfetto_system_info(const struct source *source);

/* Are the times that trnav shows the packets' own, as Perfetto reads them for ftrace's events? */
bool perfetto_shows_boot_times(const struct source *source);

/*
 * Gives @visit each intact packet in the file's order, with compressed ones unpacked. It returns false if @visit does,
 * or with @err set if the file cannot be read.
 */
bool perfetto_visit_packets(const struct source *source, bool (*visit)(void *context, const struct timed_packet *timed),
			    void *context, struct error *err);
