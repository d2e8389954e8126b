#include "loader/events.h"

#include "base/text/escape.h"

static struct gap_row *add_gap_row(struct events *events, uint16_t type, uint16_t cpu, int64_t time,
				   struct gap_row gap_row)
{
	gap_row.row = (uint32_t)events->rows.count;
	gap_row.cpu = cpu;
	vec_push(events->rows, (struct event){ .time = time,
					       .offset = (uint32_t)events->gap_rows.count,
					       .task = TASK_UNKNOWN,
					       .type = type,
					       .cpu = cpu });
	vec_push(events->gap_rows, gap_row);
	return vec_last(events->gap_rows);
}

struct gap_row *events_add_loss(struct events *events, uint16_t cpu, int64_t time, int64_t lost, uint64_t offset)
{
	return add_gap_row(events, TYPE_LOSS, cpu, time, (struct gap_row){ .lost = lost, .offset = offset });
}

struct gap_row *events_add_damage(struct events *events, uint16_t cpu, int64_t time, const struct error *cause)
{
	SCOPED(text) escaped = { 0 };

	escape_for_display(&escaped, slice_of(cause->text));
	return add_gap_row(events, TYPE_DAMAGE, cpu, time,
			   (struct gap_row){ .lost = COUNT_UNKNOWN,
					     .offset = cause->offset,
					     .damage = memory_string(text_terminated(&escaped)) });
}

void events_clear(struct events *events)
{
	vec_each(gap_row, events->gap_rows)
		free(gap_row->damage);
	events->rows.count = events->gap_rows.count = events->order.count = events->samples.count = events->data.len =
		0;
	free(atomic_exchange(&events->plugin_texts, NULL));
	events->last_task = TASK_CARRIED;
	events->steps_back = 0;
	events->is_in_order = false;
	text_room(&events->data, 0);
}

void events_free(struct events *events)
{
	events_clear(events);
	vec_free(events->rows);
	vec_free(events->gap_rows);
	vec_free(events->order);
	vec_free(events->samples);
	text_free(&events->data);
}

size_t events_memory(const struct events *events)
{
	return events->rows.capacity * sizeof(struct event) + events->gap_rows.capacity * sizeof(struct gap_row) +
	       events->order.capacity * sizeof(int64_t) + events->samples.capacity * sizeof(struct sample) +
	       events->data.capacity;
}

static void time_gap_rows(struct events *events)
{
	struct event *rows = events->rows.at;

	for (size_t i = events->gap_rows.count; i-- > 0;) {
		size_t row = events->gap_rows.at[i].row;

		if (rows[row].time == NO_TIME && row + 1 < events->rows.count)
			rows[row].time = rows[row + 1].time;
	}
	vec_each(gap_row, events->gap_rows) {
		if (rows[gap_row->row].time == NO_TIME && gap_row->row)
			rows[gap_row->row].time = rows[gap_row->row - 1].time;
		gap_row->time = rows[gap_row->row].time;
	}
}

static bool is_in_order(const struct events *events)
{
	bool steps_back = false;

	for (size_t i = 1; i < events->rows.count; i++)
		steps_back |= events->rows.at[i].time < events->rows.at[i - 1].time;
	vec_each(gap_row, events->gap_rows)
		steps_back |= gap_row->untimed_rows > 0;
	return !steps_back;
}

void events_settle(struct events *events)
{
	int64_t latest = NO_TIME, previous = NO_TIME;
	uint32_t untimed = 0;

	time_gap_rows(events);
	if (events->order.count || (events->is_in_order && !events->gap_rows.count) || LIKELY(is_in_order(events)))
		return;
	vec_each(row, events->rows) {
		if (untimed) {
			untimed--;
		} else {
			events->steps_back += row->time < previous;
			previous = row->time;
			latest = MAX(latest, row->time);
			if (type_number_is_gap_row(row->type))
				untimed = events->gap_rows.at[row->offset].untimed_rows;
		}
		vec_push(events->order, latest);
	}
}
