/* This finds a user stack's frames from the registers and the copy of the stack that `--call-graph dwarf` records. */
#pragma once

#include "loader/binaries/unwind_rules.h"
#include "loader/symbols/frames.h"

struct thread_state {
	uint64_t ip;
	uint64_t registers[UNWOUND_REGISTERS];
	uint32_t known; /* a bit for each register */
	unsigned stack_register, word_size;
	bool has_link_register;
	uint64_t address_mask; /* arm64 keeps a signature in the top of a return address */
	struct slice stack;    /* from the stack pointer up */
};

/* Appends the frames as the words of a call chain, with CHAIN_TRUNCATED last unless the outermost was reached. */
void unwind(struct printer *printer, const struct code_place *place, struct thread_state thread, struct text *chain);

/* Is the code at this address the first that a thread runs? */
bool unwind_is_outermost(struct printer *printer, const struct code_place *place, uint64_t address);

static inline void chain_add(const struct printer *printer, uint64_t word, struct text *chain)
{
	store_unsigned(text_room(chain, sizeof(word)), word, sizeof(word), printer->target->swap);
	chain->len += sizeof(word);
}
