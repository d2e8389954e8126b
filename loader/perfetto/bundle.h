/*
 * A bundle has some events of one CPU, as three lists in time order: ordinary events, compact switches and compact
 * wakings. The prescan and the decoder both take it apart with this module.
 */
#pragma once

#include "base/containers/idmap.h"
#include "base/containers/vec.h"
#include "loader/perfetto/own_form.h"
#include "loader/perfetto/schema.h"
#include "loader/perfetto/wire.h"

/* No clock reads later than this, so times can be added without overflow. */
#define LATEST_READING (INT64_MAX / 2)

struct ftrace_event {
	int64_t time;
	struct slice body;
	int32_t task;
	uint32_t number; /* in an own bundle, that of its type from EVENT_FIRST_DESCRIBED on, or EVENT_OWN_LOSS */
	bool is_generic; /* of the old form */
};

/* No field has this number, so no recorder's event does. */
enum { EVENT_OWN_LOSS = 0 };

struct compact_event {
	int64_t time;
	int64_t other; /* a switch's prev_state, or a waking's CPU */
	int32_t task, priority;
	uint32_t name; /* its place among the bundle's names */
	uint32_t flags;
};

struct compact_events {
	VEC(struct compact_event) all;
};

/* What a bundle says besides its events. */
struct bundle_head {
	uint16_t cpu;
	enum ftrace_clock clock;
	uint64_t clock_reading, boot_reading; /* taken together; 0 if they are not told */
	uint64_t previous_time;		      /* of the event that was written before these; 0 if there was none */
	uint64_t last_read_time; /* the like, of versions 44 to 46, which counts other sessions' events too */
	struct slice own;	 /* trnav's message; empty unless it is an own bundle */
	bool tells_previous_time, follows_overrun, has_waking_flags;
};

/* A bundle can be used again, and keeps its memory. */
struct bundle {
	struct bundle_head head;
	VEC(struct ftrace_event) events;
	struct compact_events switches, wakings;
	VEC(struct slice) names;
	VEC(int64_t) error_times; /* of the kernel's pages that the recorder could not read */
	struct idmap described;	  /* from an event's number to its place in @descriptors */
	VEC(struct descriptor {
		struct slice bytes;
		uint64_t key;
	}) descriptors;
};

/* Returns what is wrong with the bundle, or NULL. It does not look into the bodies of events. */
const char *bundle_parse(struct bundle *bundle, struct slice bytes);
void bundle_free(struct bundle *bundle);

/* Returns NULL unless the event is a generic one of the new form. */
const struct descriptor *bundle_descriptor(const struct bundle *bundle, const struct ftrace_event *event);

/* Only bundle_event_key() calls this. */
uint64_t bundle_generic_key(const struct bundle *bundle, const struct ftrace_event *event);

/* A key stands for one kind of event in the whole trace: it is a typed event's number, or a hash with this bit. */
#define KEY_IS_HASH (UINT64_C(1) << 63)

static inline uint64_t bundle_event_key(const struct bundle *bundle, const struct ftrace_event *event)
{
	bool is_generic = event->number == EVENT_GENERIC || event->number >= EVENT_FIRST_DESCRIBED;

	return UNLIKELY(is_generic) ? bundle_generic_key(bundle, event) : event->number;
}

/* Returns the name of a field of an old generic event, and sets its @value. */
struct slice generic_field_read(struct slice field, struct wire_field *value);
