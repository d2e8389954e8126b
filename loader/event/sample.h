/* A sample is what a profiler records with an event besides its payload: where the task was, and its call chain. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum privilege { PRIVILEGE_OTHER /* a guest or a hypervisor */, PRIVILEGE_KERNEL, PRIVILEGE_USER };

/* The payload of a type with ROLE_SAMPLE also begins with this. */
struct code_place {
	uint64_t ip;	/* 0 if it was not recorded */
	int64_t moment; /* on the clock of the mappings, which no offset moves */
	int32_t process;
	uint32_t privilege;
};

/*
 * These are perf's PERF_CONTEXT_* markers. In a call chain, each says whose frames follow it. CHAIN_USER_DEFERRED is
 * followed by a cookie, and no frames.
 */
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_USER_DEFERRED ((uint64_t)-640)
#define CHAIN_TRUNCATED ((uint64_t)-4000) /* our own: the callers from here on are not known */
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

struct sample {
	struct code_place place;
	/* The chain is 64-bit words in the block's data, in the target's byte order. Both are 0 if there is none. */
	uint32_t chain_at, chain_length;
	uint64_t period;       /* how many of the counted events the sample stands for */
	uint32_t record_at;    /* the offset of its perf record in the block's data */
	bool is_chain_partial; /* the target's complete_chain() has the rest, and @chain_at is set even for no words */
};
