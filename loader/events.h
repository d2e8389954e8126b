/* A decoded block: its rows in stream order. A row is an event, or a gap row that tells of lost events or of damage. */
#pragma once

#include "base/containers/vec.h"
#include "base/error.h"
#include "base/text/text.h"
#include "loader/event/catalog.h"
#include "loader/event/sample.h"

#define NO_TIME INT64_MIN
#define TASK_RELEASED (-1) /* what the kernel records for one that is exiting, and has given up its id */
#define TASK_UNKNOWN (-2)
#define TASK_CARRIED INT32_MIN /* whichever task the block before left running */
#define CPU_UNKNOWN UINT16_MAX
#define COUNT_UNKNOWN (-1)

static inline bool task_is_recorded(int32_t task)
{
	return task >= TASK_RELEASED;
}

struct event {
	int64_t time;	       /* with every correction applied; NO_TIME if none was recorded */
	uint32_t offset, size; /* of its payload in the block's data; for a gap row, @offset is its number */
	int32_t task;
	uint16_t type, cpu;
};

struct gap_row {
	uint32_t row;
	uint16_t cpu;
	bool is_repeat;	       /* it is for one more CPU of a loss or of damage that is told and counted elsewhere */
	uint32_t untimed_rows; /* so many rows after it have times that cannot be right, and take its own for order */
	int64_t time;	       /* NO_TIME only in a block with no event at all */
	int64_t lost;	       /* or COUNT_UNKNOWN */
	uint64_t offset;       /* in the file */
	char *damage;	       /* its cause, safe to display; NULL for a loss */
};

struct events {
	VEC(struct event) rows;
	VEC(struct gap_row) gap_rows;
	struct text data;
	int32_t last_task; /* the task that the block leaves running, or TASK_CARRIED */
	/* The running maximum of the times, unless the reader has given an order. Empty where it is each row's own
	 * time. */
	VEC(int64_t) order;
	VEC(struct sample) samples; /* one for each row, or none */
	uint32_t steps_back;
	bool is_in_order;    /* a reader that knows so saves events_settle() from looking */
	bool is_for_summary; /* so a reader may leave out the payloads of types that mention no task */
};

/*
 * For readers. With NO_TIME the gap row takes the time of the next event, or else the last. Valid until the next is
 * added.
 */
struct gap_row *events_add_loss(struct events *events, uint16_t cpu, int64_t time, int64_t lost, uint64_t offset);
struct gap_row *events_add_damage(struct events *events, uint16_t cpu, int64_t time, const struct error *cause);

void events_clear(struct events *events);
void events_free(struct events *events);
size_t events_memory(const struct events *events);

/* After a reader has filled it in: gives marks their times and works out the order. */
void events_settle(struct events *events);

static inline int64_t events_order(const struct events *events, size_t row)
{
	return UNLIKELY(events->order.count) ? events->order.at[row] : events->rows.at[row].time;
}

static inline struct slice events_payload(const struct events *events, const struct event *event)
{
	return (struct slice){ events->data.at + (event->size ? event->offset : 0), event->size };
}
