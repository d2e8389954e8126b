/* Reads contention_begin and contention_end, in any file format. Any thread may call these. */
#pragma once

#include "model/spans/edges.h"

enum { LOCK_FIELD_COUNT = 2 };

/* Finds the fields that an input to lock_event_read() must have. */
void lock_event_find_fields(const struct event_type *type, const struct field *fields[LOCK_FIELD_COUNT]);

struct lock_event {
	uint64_t address;
	uint32_t label; /* the lock's symbol or address, and its flags; only a beginning has it */
};

/* Returns false if the event lacks what it should have. */
bool lock_event_read(const struct edge_input *input, bool is_beginning, struct lock_event *event);
