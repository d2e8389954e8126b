/*
 * For formats that keep each CPU apart, or that follow events from one to the next. The pool encodes the selected rows
 * as encoded events, and the caller's thread takes them in the recording's order.
 */
#pragma once

#include "export/writer.h"

struct encoded_event {
	int64_t time;
	uint32_t size; /* of the bytes that follow it */
	uint32_t buffer;
	int32_t task;
	uint16_t cpu, type;
};

struct encoding_pass {
	struct export *export;
	void *context;
	enum print_style style;

	/*
	 * On the pool, for events and gap rows alike: append the row's bytes, or return false to leave it out. It may
	 * change the encoded event's time and CPU. A gap row's bytes are added afterwards.
	 */
	bool (*encode)(const void *context, struct formatter *formatter, const struct row *row,
		       struct encoded_event *encoded_event, struct text *out);

	/* A lane is one CPU of one buffer; they are numbered as they turn up. False stops the run. */
	bool (*take_event)(void *context, uint32_t lane, const struct encoded_event *encoded_event, struct slice bytes);
	bool (*take_loss)(void *context, uint32_t lane, const struct encoded_event *encoded_event,
			  int64_t lost); /* damage too */

	struct idmap lanes; /* its own */
};

bool encoding_pass_run(struct encoding_pass *pass);

/* How many bytes each lane may gather, for all of them to fit in a bounded amount of memory. */
size_t encoding_lane_budget(const struct export *export, size_t most);
