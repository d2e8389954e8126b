/* A decoded block is its rows, in stream order. A row is an event, or a gap row that reports lost events or damage. */
#pragma once

#include "base/containers/vec.h"
#include "base/error.h"
#include "base/text/text.h"
#include "loader/event/catalog.h"
#include "loader/event/sample.h"

#define NO_TIME INT64_MIN
#define TASK_RELEASED (-1) /* recorded for an exiting task that has given up its id */
#define TASK_UNKNOWN (-2)
#define TASK_CARRIED INT32_MIN /* whichever task the previous block left running */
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
	bool is_repeat;	       /* it repeats, for another CPU, a loss or damage that is counted elsewhere */
	uint32_t untimed_rows; /* this many rows after it have impossible times, and are ordered by @time */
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
	/*
	 * This is the time by which each row is ordered: the running maximum of the times, unless the reader has filled
	 * it in. It is empty if every row is ordered by its own time.
	 */
	VEC(int64_t) order;
	VEC(struct sample) samples;		     /* one for each row, or none */
	_Atomic(struct plugin_texts *) plugin_texts; /* NULL until one is asked for; see loader/plugins/plugins.h */
	uint32_t steps_back;
	bool is_in_order;    /* set by a reader that knows, so that events_settle() need not check */
	bool is_for_summary; /* the reader may leave out the payloads of types that mention no task */
};

/*
 * Readers add gap rows with these. With NO_TIME the row takes the time of the next event, or else of the previous one.
 * The result is valid until the next gap row is added.
 */
struct gap_row *events_add_loss(struct events *events, uint16_t cpu, int64_t time, int64_t lost, uint64_t offset);
struct gap_row *events_add_damage(struct events *events, uint16_t cpu, int64_t time, const struct error *cause);

void events_clear(struct events *events);
void events_free(struct events *events);
size_t events_memory(const struct events *events);

/* Call this after a reader has added all the rows. It gives the gap rows their times, and works out the order. */
void events_settle(struct events *events);

static inline int64_t events_order(const struct events *events, size_t row)
{
	return UNLIKELY(events->order.count) ? events->order.at[row] : events->rows.at[row].time;
}

static inline struct slice events_payload(const struct events *events, const struct event *event)
{
	return (struct slice){ events->data.at + (event->size ? event->offset : 0), event->size };
}

/* Another core may have decoded the rows, so whoever walks forward from @row asks for them a little ahead. */
static inline void events_prefetch(const struct events *events, size_t row)
{
	enum { PAYLOADS_AHEAD = 4, ROWS_AHEAD = 12 };

	if (row + ROWS_AHEAD < events->rows.count) {
		memory_prefetch(&events->rows.at[row + ROWS_AHEAD]);
		memory_prefetch(events_payload(events, &events->rows.at[row + PAYLOADS_AHEAD]).at);
	}
}
