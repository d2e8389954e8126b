/* What the event map knows of each type and buffer. Only its own files include this. */
#pragma once

#include "model/calls/graph.h"
#include "model/coverage/losses.h"
#include "model/state/event_map.h"

/* An integer field is the 8 bytes from @at on, shifted down and masked. One that is missing is @absent. */
struct plain_field {
	uint64_t mask, absent;
	uint32_t at, shift;
};

/*
 * Most state events are of system calls that have a type each, and hold no more than two integers. This has all that is
 * needed to read such a type without a branch.
 */
struct shortcut {
	uint32_t payload_size;	 /* the least that has the fields; 0 if the type has no shortcut */
	_Atomic(uint32_t) label; /* unknown until an event has been read the long way */
	struct plain_field other, value;
	uint8_t kind;
};

/* A rule, with the fields that it names in one event type. */
struct bound_rule {
	const struct event_rule *rule; /* NULL if the type is not used */
	const struct field *fields[SLOT_COUNT], *actor;
	const struct field *arguments; /* set only if the kernel may run 32-bit programs too */
	unsigned slots;		       /* a bit for each slot before SLOT_NAME that has a field */
	int priority_bias, other_priority_bias;
	bool needs_duration; /* an exit's duration must confirm its call, as some may be missing */
	bool is_waking;	     /* it is a sched_waking, which sched_wakeup outranks */
	bool occurs;	     /* in a buffer that is used */
	struct slice stem;
	struct shortcut shortcut;
	const struct source *source; /* NULL unless it occurs, or a guess expects it to */
};

struct buffer_use {
	bool is_used;
	unsigned losses; /* the gap_kind bits of the state events that it holds */
};

/* Several buffers may record the same events. For each type and CPU, only the one that has most is used. */
struct busiest_buffer {
	uint32_t buffer;
	uint16_t type, cpu;
	bool has_rival;
	uint64_t events;
};

static inline uint64_t type_and_cpu_key(uint16_t type, uint16_t cpu)
{
	return (uint64_t)type << 16 | cpu;
}

static inline bool is_busiest_buffer(const struct event_map *event_map, uint16_t type, uint16_t cpu,
				     const struct buffer *buffer)
{
	uint32_t number = idmap_find(&event_map->busiest_numbers, type_and_cpu_key(type, cpu));

	return number == IDMAP_ABSENT || event_map->busiest.at[number].buffer == buffer->number;
}

/*
 * Chooses the types and buffers to use, and clears the rule of every other type. It also fills in each source's
 * coverage, except for the losses. @left_out is that of the scope.
 */
void event_map_choose(struct event_map *event_map, const bool *left_out);

/* Call this once all else in @bound is settled. */
void bound_rule_find_shortcut(struct bound_rule *bound);

void event_map_add_loss(struct event_map *event_map, const struct loss *loss);

/* Do the first of the scheduler's events show that tasks also ran on CPUs which were not recorded? */
bool event_map_finds_unrecorded_cpus(struct event_map *event_map, const struct source *source);
