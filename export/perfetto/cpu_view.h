/*
 * This tracks which task Perfetto will show as running on one CPU. Where that would be wrong, it adds events that only
 * Perfetto reads.
 *
 * Perfetto knows no "unknown", and lets a task run on through lost events. So wherever switches are missing, the CPU is
 * given to a made-up task called [unknown]. And only a compact waking can tell it that an interrupt was the waker.
 */
#pragma once

#include "export/perfetto/encode.h"
#include "export/perfetto/wire_writer.h"

struct cpu_view {
	struct names *names;
	const struct source *source;
	int32_t running;     /* TASK_UNKNOWN until there has been a switch */
	int64_t seen_at;     /* the time of the last event that showed it to run */
	uint32_t interrupts; /* how many are open */

	/* The compact wakings of the bundle that is being filled. */
	struct text columns[COMPACT_FIELD_COUNT];
	uint32_t wakings;
	int64_t last_waking;
};

/* Appends an event to a bundle's @events, and returns where its body is. */
static inline char *put_event(struct text *events, int64_t time, int32_t task, uint32_t number, struct slice body)
{
	char *start = text_room(events, body.len + 6 * (size_t)LONGEST_VARINT), *at = start + 2;

	*start = WIRE_TAG(BUNDLE_EVENT, WIRE_BYTES);
	at = store_tagged(at, EVENT_TIME, WIRE_VARINT, (uint64_t)time);
	at = store_tagged(at, EVENT_TASK, WIRE_VARINT, (uint32_t)task);
	at = store_tagged(at, number, WIRE_BYTES, body.len);
	memcpy(at, body.at, body.len);
	events->len = (size_t)(at - events->at) + body.len;
	field_end(events, (size_t)(start - events->at) + 2);
	return events->at + events->len - body.len;
}

/* Appends to @events what must come before the event. Returns false if the event itself is then to be hidden. */
bool cpu_view_take_event(struct cpu_view *view, enum plan_role role, const struct encoded_event *event,
			 const struct record_head *head, struct slice body, struct text *events);
void cpu_view_take_loss(struct cpu_view *view, const struct encoded_event *loss, struct text *events);

/* Writes the compact wakings so far as a bundle's field, if there are any. */
void cpu_view_put_compact(struct cpu_view *view, struct text *out);

void cpu_view_free(struct cpu_view *view);
