/* The names of system calls, handlers, functions and task states, as small numbers. Any thread may use it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/containers/string_table.h"
#include "loader/kernel/prev_state.h"

enum { LABEL_CACHE_SIZE = 1 << 14 };

/* The label that was made for one value of one event type's field. */
struct known_label {
	uint64_t value;
	uint16_t type;
	uint8_t prev_state; /* an enum prev_state, if the type is a switch */
	uint32_t label;
};

struct labels {
	pthread_mutex_t lock;
	struct string_table texts; /* the first is empty */
	struct idmap known_hashes;
	VEC(const struct known_label *) known;
	/* This is read without the lock. Its entries never change or move. */
	_Atomic(const struct known_label *) cache[LABEL_CACHE_SIZE];
};

void labels_init(struct labels *labels);
void labels_free(struct labels *labels);

/* Returns the number of the text, which is escaped for display on the way in. */
uint32_t labels_add(struct labels *labels, struct slice text);
const char *labels_text(struct labels *labels, uint32_t label);

/*
 * The label of each type and value is remembered, so that it is printed only once. labels_recall() and its slow path
 * return NULL until labels_remember() has been called for them.
 */
const struct known_label *labels_recall_locked(struct labels *labels, uint16_t type, uint64_t value);
const struct known_label *labels_remember(struct labels *labels, uint16_t type, uint64_t value, struct slice text);

/* This is labels_remember() for a switch, whose value also stands for a @prev_state. */
const struct known_label *labels_remember_switch(struct labels *labels, uint16_t type, uint64_t value,
						 struct slice text, enum prev_state prev_state);

static inline uint64_t label_key(uint16_t type, uint64_t value)
{
	return value * 0x10001 + type;
}

static inline const struct known_label *labels_recall(struct labels *labels, uint16_t type, uint64_t value)
{
	const struct known_label *known = atomic_load_explicit(
		&labels->cache[idmap_hash(label_key(type, value)) % LABEL_CACHE_SIZE], memory_order_acquire);

	return LIKELY(known && known->type == type && known->value == value)
		       ? known
		       : labels_recall_locked(labels, type, value);
}
