/*
 * A *lane* is the bundles of one CPU in one sequence. They are normally in time order, and are listed in blocks. This
 * module also turns every sign of loss into a gap row, which always begins a block.
 */
#pragma once

#include "loader/index/reorder.h"
#include "loader/perfetto/clocks.h"
#include "loader/perfetto/prescan.h"
#include "loader/perfetto/sequences.h"

struct bundle_place {
	uint64_t offset;
	const struct pointer_table *pointers;
	uint32_t size;
	bool is_spooled;
};

enum lane_gap {
	GAP_NONE,
	GAP_LOSS,
	GAP_DAMAGE,
	GAP_IF_WRAPPED, /* an old recorder tells only at the end whether its buffer has wrapped */
};

/* The reader's data for a block of bundles. One that has only a gap row has none. */
struct bundle_block {
	const struct bundle_place *bundles;
	uint32_t bundle_count, size;
	int64_t earliest, latest; /* on the bundles' own clock */
	struct clock_steps steps; /* those that convert its times, if any; they are in the arena */
	struct running_task running;
	uint64_t offset; /* in the file */

	enum lane_gap gap;
	bool is_repeat;
	const struct error *damage;
};

/* A buffer that own bundles name. The one with no name is that of all other bundles too. */
struct named_buffer {
	const char *name, *clock; /* @clock is NULL unless own bundles tell it */
	bool is_in_ticks;
	struct buffer *buffer; /* NULL until it is declared */
};

struct cpu_lane {
	uint16_t cpu;
	uint32_t buffer; /* its place among the named buffers */
	bool is_own;	 /* its bundles have their losses among their events */
	const struct sequence *sequence;
	struct stream_set streams;
	uint32_t losses_seen, damages_seen;
	bool has_events, has_overrun; /* @has_overrun: an empty bundle has told of one */
	int64_t latest;
	struct running_task running;
	struct clock_step last_step;

	/* The block that is being filled. */
	struct bundle_block block;
	enum ftrace_clock clock;
	VEC(struct bundle_place) bundles;
	struct clock_steps steps;
};

struct ready_block {
	struct cpu_lane *lane;
	const struct bundle_block *block;
};

struct cpu_lanes {
	struct idmap keys;
	VEC(struct cpu_lane *) all;
	VEC(struct ready_block) ready;
	VEC(struct named_buffer) buffers;
	unsigned cpu_count;
	bool has_unconverted_times;
	bool may_have_wrapped; /* some block begins with GAP_IF_WRAPPED */
	uint64_t overruns;     /* those that bundles have told of */

	uint32_t damages;
	struct error *damage; /* the latest */
	bool is_damage_told;  /* by a gap row */

	/* This changes only in a declaration. */
	bool has_wrapped;
};

void cpu_lanes_take_bundle(struct perfetto *perfetto, const struct sequence *sequence,
			   const struct pointer_table *pointers, const struct scanned_packet *scanned);

/* Damage may have cost any lane some bundles. */
void cpu_lanes_take_damage(struct perfetto *perfetto, const struct error *damage);

/* Adds the gap rows that no more events follow. With @has_lost_end, every lane gets one. */
void cpu_lanes_end(struct perfetto *perfetto, bool has_lost_end);

bool cpu_lanes_need_buffers(const struct cpu_lanes *lanes);
void cpu_lanes_declare_buffers(struct perfetto *perfetto);

/* Adds all the bundles so far to streams. Their types must have been declared. */
bool cpu_lanes_add_blocks(struct perfetto *perfetto, struct error *err);

void cpu_lanes_free(struct cpu_lanes *lanes);
