/*
 * A recording that is made in memory, behind the reader's ops table. Unlike a trace.dat it can have blocks of any size,
 * tasks that are carried from block to block, and streams that arrive after opening.
 */
#pragma once

#include "model/trace.h"
#include "tests/support/kernel.h"

struct fake_row {
	int64_t time;
	int32_t task; /* the one that is really running */
	enum { FAKE_EVENT, FAKE_LOSS } kind;
	enum kernel_event event;
	uint32_t offset, size; /* of its payload */
};

struct fake_stream {
	VEC(struct fake_row) rows;
	VEC(uint32_t) block_ends;
	struct text payloads;
	bool is_instance;   /* in the buffer "other", not the top one */
	bool arrives_late;  /* so must all the streams after it; the recording is then scanned */
	bool carries_tasks; /* only a switch tells which task runs, as in LTTng */
};

enum { MOST_FAKE_STREAMS = 8 };

/* All zeros is an empty one. A stream's number is its CPU. It must outlive its traces. */
struct fake {
	struct fake_stream streams[MOST_FAKE_STREAMS];
	uint32_t stream_count;
	const char *saved_names;
	struct event_spec extra, second_extra; /* more types, which are added as EV_COUNT and the next */
	bool is_in_ticks;

	/* A thread of the pool waits at this block of any stream, until fake_release(). 0 holds nothing. */
	_Atomic(uint32_t) held_block;
	_Atomic(uint32_t) blocks_decoded;

	/* The fake's own. */
	struct layout layouts[EV_COUNT + 2];
	pthread_t owner;
	atomic_bool is_scanning;
};

void fake_add(struct fake *fake, uint32_t stream, int64_t time, enum kernel_event event, int32_t task,
	      struct data data);
/* @frames ends with 0. */
void fake_add_stack(struct fake *fake, uint32_t stream, int64_t time, int32_t task, const uint64_t *frames);
void fake_add_loss(struct fake *fake, uint32_t stream, int64_t time);
/* What is added to the stream next goes in a new block. */
void fake_end_block(struct fake *fake, uint32_t stream);

struct trace *fake_open(struct fake *fake, unsigned threads);
void fake_release(struct fake *fake);
void fake_free(struct fake *fake);
