/* The context flags are the interrupt and preemption state that ftrace records with every event. */
#pragma once

#include "base/text/text.h"
#include "loader/event/type.h"

enum { CONTEXT_LETTERS = 5 };

enum {
	CONTEXT_IRQS_OFF = 0x01,
	CONTEXT_LAZY_OR_UNKNOWN = 0x02, /* lazy rescheduling since 6.13; before that, "interrupt state unknown" */
	CONTEXT_NEED_RESCHED = 0x04,
	CONTEXT_IN_HARDIRQ = 0x08,
	CONTEXT_IN_SOFTIRQ = 0x10,
	CONTEXT_PREEMPT_RESCHED = 0x20,
	CONTEXT_IN_NMI = 0x40,
	CONTEXT_BOTTOM_HALVES_OFF = 0x80,
};

struct context_flags {
	bool is_known;
	uint8_t flags, preempt_count;
	bool lacks_count; /* only the flags were recorded, and @preempt_count is 0 */
};

static inline struct context_flags context_flags_of(const struct event_type *type, struct slice payload)
{
	uint64_t flags, preempt_count = 0;

	if (!type->flags || !field_integer(type->flags, payload, &flags) ||
	    (type->preempt_count && !field_integer(type->preempt_count, payload, &preempt_count)))
		return (struct context_flags){ 0 };
	return (struct context_flags){ true, (uint8_t)flags, (uint8_t)preempt_count, !type->preempt_count };
}

/* Writes the kernel's five characters, such as "d.h2.", or blanks if the flags are not known.
 * Without the count, the last two are question marks. */
void context_flags_letters(struct context_flags context, struct text *out);
/*
 * This also accepts the four letters of older kernels, and the six or seven of older real-time ones. It returns false
 * for anything else.
 */
bool context_flags_parse(struct slice letters, struct context_flags *context);
void context_flags_words(struct context_flags context, struct text *out);
