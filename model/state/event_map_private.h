/* What the event map knows of each type and buffer. Only its own files include this. */
#pragma once

#include "model/calls/graph.h"
#include "model/state/event_map.h"

struct bound_rule {
	const struct event_rule *rule; /* NULL if the type is not used */
	const struct field *fields[SLOT_COUNT], *actor;
	const struct field *arguments; /* of a raw system call, on a kernel that may run 32-bit programs too */
	unsigned slots;		       /* a bit for each number that it has a field for */
	int priority_bias, other_priority_bias;
	bool needs_duration; /* of an exit, where calls may have to vouch for themselves */
	bool is_waking;	     /* it is a sched_waking, which sched_wakeup outranks */
	struct slice stem;
	const struct source *source; /* NULL if it never occurs */
};

struct buffer_use {
	bool is_used;
	unsigned losses; /* the gap_kind bits of what it holds */
};

/* The buffer that has most events of one type on one CPU. */
struct busiest_buffer {
	uint32_t buffer;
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
 * Chooses the types and buffers to use, takes the rule from the other types, and fills in each source's coverage
 * but for its losses. @left_out is that of the scope.
 */
void event_map_choose(struct event_map *event_map, const bool *left_out);

/* Do the first of the scheduler's events show that tasks also ran on CPUs which were not recorded? */
bool event_map_finds_unrecorded_cpus(struct event_map *event_map, const struct source *source);
