/* What a profiler records with an event besides its payload: where the task was, and how it got there. */
#pragma once

#include <stdint.h>

enum privilege { PRIVILEGE_OTHER /* a guest or a hypervisor */, PRIVILEGE_KERNEL, PRIVILEGE_USER };

/* Also the start of the payload of a type with ROLE_SAMPLE. */
struct code_place {
	uint64_t ip;	/* 0 if it was not recorded */
	int64_t moment; /* on the clock of the mappings, which no offset moves */
	int32_t process;
	uint32_t privilege;
};

/* In a call chain, these say whose the following frames are. A cookie follows the last. */
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_USER_DEFERRED ((uint64_t)-640)
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

struct sample {
	struct code_place place;
	/* Where in the block's data its 64-bit words are, in the target's byte order; 0 if none was recorded. */
	uint32_t chain_at, chain_length;
	uint64_t period;    /* how much of what its event counts it stands for */
	uint32_t record_at; /* where in the block's data the record is that it was made from */
};
