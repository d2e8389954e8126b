/*
 * A plan says how the events of one type are written: as which of Perfetto's events, and with which field under which
 * number. It has two readers in mind. Perfetto gets the form that it draws, and trnav a descriptor with the recorded
 * names (loader/perfetto/own_form.h).
 */
#pragma once

#include "export/export.h"
#include "model/state/event_map.h"

/* How one value is written. */
enum put_kind {
	PUT_INTEGER,
	PUT_FUNCTION, /* an address, as its symbol if it has one */
	PUT_DEVICE,
	PUT_REAL,
	PUT_STRING,
	PUT_BYTES,
	PUT_ARRAY,
	PUT_ARGUMENTS, /* an array, as a field for each element */
	PUT_SHOWN,     /* the field as the event's text shows it */
	PUT_FUNCTION_NAME,
	PUT_STATE_LETTERS,
	PUT_STATE_BITS, /* prev_state as Linux 4.14 and later report it */
	/* These have no field. */
	PUT_CONSTANT,
	PUT_STEM,
	PUT_TEXT,
	PUT_TASK_NAME,
	PUT_PERIOD,
	PUT_FRAMES,
	PUT_FRAME_NAMES,
};

struct put {
	enum put_kind kind;
	uint32_t number;
	const struct field *field;
	uint64_t constant;
	struct slice generic_name; /* if it is set, the value is a field of a generic event, and this is its name */
	bool skips_zero;
	bool is_entry; /* if the value is an address, a function is entered there */
};

/* What Perfetto's scheduling tracks make of an event. */
enum plan_role { PLAN_OTHER, PLAN_SWITCH, PLAN_WAKING, PLAN_WAKEUP, PLAN_ENTERS_INTERRUPT, PLAN_LEAVES_INTERRUPT };

struct plan {
	uint32_t number;     /* of Perfetto's event, or OWN_MESSAGE if it is hidden */
	struct slice prefix; /* with which every body begins */
	VEC(struct put) puts;
	struct slice descriptor;
	enum plan_role role;
	const struct event_rule *rule; /* NULL unless it is a state event */
	struct slice stem;
	const struct field *actor;
	const struct field *subject,
		*next_task; /* the task that is woken or leaves, and the one that comes in; may be NULL */
	bool drops_sample_parts;
	bool is_drawn; /* it is a state event that Perfetto's tracks are made of */
};

struct plans {
	struct event_map *event_map;
	struct plan *by_type;
	size_t count;
	const char *assumed_machine; /* if it is set, system calls have the numbers of that machine */
	struct arena arena;
};

struct plans plans_for(struct trace *trace);
void plans_free(struct plans *plans);
