/*
 * The pool turns each row into a record: a head, the body of Perfetto's event, and the names of the functions in that
 * body. Functions are numbered in the order in which they turn up, so the body has only room for their indexes.
 */
#pragma once

#include "export/encoded_events.h"
#include "export/perfetto/plans.h"

enum { FLAGS_UNKNOWN = -1 };

struct record_head {
	uint32_t body_size;
	int32_t detail;	 /* the next task of a switch, or the context flags of a waking */
	int32_t subject; /* the task that is woken or leaves; TASK_UNKNOWN if it is not told */
	int32_t process; /* TASK_UNKNOWN if the row does not tell */
	uint16_t frames; /* so many of the last functions are a sample's chain */
	bool is_hidden;	 /* another buffer has the same event for Perfetto */
};

/* Each is followed by the name. */
struct function_place {
	uint32_t offset, name_size;
	uint32_t offset_in_function;
};

/* A gap row becomes a record too, with a body that tells of the loss. It has this type. */
enum { LOSS_RECORD = UINT16_MAX };

bool perfetto_encode(const struct plans *plans, struct omissions *omissions, struct formatter *formatter,
		     const struct row *row, struct encoded_event *encoded_event, struct text *out);
