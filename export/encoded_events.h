/*
 * An ordered pass for formats that keep each CPU's events apart. The pool encodes the selected rows, and the caller's
 * thread takes them in the recording's order, each with its lane. A lane is one CPU of one buffer.
 */
#pragma once

#include "export/writer.h"

struct encoded_event {
	int64_t time;
	uint32_t size; /* that of the bytes that follow this header */
	uint32_t buffer;
	int32_t task;
	uint16_t cpu, type;
};

struct encoding_pass {
	struct export *export;
	void *context;
	enum print_style style;

	/*
	 * This runs on the pool, for events and gap rows alike. It appends the row's bytes, or returns false to leave
	 * the row out. It may change the encoded event's time and CPU. For a gap row it appends nothing,
	 * unless it gives that another type, and so has it taken as an event. A row whose time is left at
	 * NO_TIME is taken with the time of the next row that has one.
	 */
	bool (*encode)(const void *context, struct formatter *formatter, const struct row *row,
		       struct encoded_event *encoded_event, struct text *out);

	/*
	 * These run on the caller's thread, and return false to stop the pass. Lanes are numbered from 0 as they turn
	 * up. take_loss() gets damaged places too, and @lost may be COUNT_UNKNOWN.
	 */
	bool (*take_event)(void *context, uint32_t lane, const struct encoded_event *encoded_event, struct slice bytes);
	bool (*take_loss)(void *context, uint32_t lane, const struct encoded_event *encoded_event, int64_t lost);

	/* These are private to the pass. */
	struct idmap lanes;
	struct text timeless; /* the encoded events that wait for a time */
};

bool encoding_pass_run(struct encoding_pass *pass);

/* Returns how many bytes each lane may gather, up to @most, so that all lanes together fit in bounded memory. */
size_t encoding_lane_budget(const struct export *export, size_t most);
