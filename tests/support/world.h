/* Random recordings that are full of awkward cases, with their true order worked out the slow way. */
#pragma once

#include "base/clock.h"
#include "tests/support/fake.h"
#include "tests/support/random.h"
#include "tests/support/rows.h"

struct true_row {
	struct position position;
	const struct fake_row *made;
	struct slice payload;
};

/* What a world may have besides ties, losses, stacks, reused pids, and blocks that are empty or large. */
enum { STEPS_BACK = 1, LATE_STREAMS = 2, CARRIED_TASKS = 4, EVERY_HAZARD = 7 };

struct world {
	uint64_t seed;
	struct random random; /* the test may go on using it */
	struct fake fake;
	VEC(struct true_row) order;
	struct trace *trace;
};

/* The seed also picks the number of threads. It returns with indexing under way. */
void world_open(struct world *world, uint64_t seed, unsigned hazards);
void world_free(struct world *world);

/* Anywhere: at a row, between two, or outside them all. */
struct position world_random_position(struct world *world);
/* A valid filter about what such worlds hold. */
void world_random_filter(struct world *world, struct text *out);

/* How many seeds a property test tries: @usual, times $TEST_EFFORT if that is set. */
uint64_t seed_count(uint64_t usual);
