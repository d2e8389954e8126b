/* This module makes an event type of each shape that the prescan has found, and defines their payloads. */
#pragma once

#include "loader/text/prescan.h"

/* A payload begins with this. A slot for each value comes next, and then the line's text or a stack's frames. */
struct text_payload {
	uint8_t flags, preempt_count;
	int32_t task, process;
	uint32_t unused;
	struct task_name name;
};

enum { SLOT_SIZE = 8 };

struct text_type {
	uint16_t number;
	unsigned value_count;
	bool is_variant, tells_of_tasks;
	const uint8_t *traits;
	uint64_t phrase_signature;
};

/*
 * The second brings the types and the functions up to what has been seen, and the first tells if that would change any.
 * A type keeps its number when a later line shows that one of its fields is of another kind.
 */
bool text_types_are_behind(const struct text_trace *text_trace);
bool text_types_declare(struct text_trace *text_trace, struct error *err);

static inline const struct text_type *text_type_find(const struct type_table *table, uint64_t key)
{
	uint32_t number = idmap_find(&table->keys, key);

	return number == IDMAP_ABSENT ? NULL : table->types.at[number];
}

/* Returns a stand-in, unless the text has only an address; see loader/symbols/stand_in.h. */
uint64_t function_address(const struct text_trace *text_trace, const struct text_value *function);
