/* trnav report --ts-check: warns, in the words of trace-cmd, where a CPU's time steps back. */
#include <inttypes.h>

#include "cli/commands/report.h"

struct stamp {
	int64_t time;
	uint32_t stream;
	uint16_t cpu;
};

struct time_check {
	int64_t *last_times; /* by stream */
};

static size_t read_stamp(const struct time_check *check, struct formatter *formatter, const struct row *row,
			 struct stamp *stamp)
{
	(void)check, (void)formatter;
	*stamp = (struct stamp){ .time = row->event->time, .stream = row->stream->number, .cpu = row->event->cpu };
	return !row->gap_row && stamp->time != NO_TIME;
}

static bool take_stamps(struct time_check *check, const struct stamp *stamps, size_t count)
{
	for (const struct stamp *stamp = stamps; stamp < stamps + count; stamp++) {
		int64_t last = check->last_times[stamp->stream];

		if (stamp->time < last)
			complain("WARNING: Record on cpu %u went backwards: %" PRId64 " to %" PRId64
				 " delta: -%" PRIu64,
				 stamp->cpu, last, stamp->time, (uint64_t)last - (uint64_t)stamp->time);
		check->last_times[stamp->stream] = stamp->time;
	}
	return true;
}

DEFINE_ITEM_PASS(check_stamps, struct time_check, struct stamp, 1, read_stamp, take_stamps)

void report_steps_back(const struct filter_stack *stack)
{
	struct trace *trace = stack->trace;

	/* The index counts the steps, so only a recording that has some is read again. */
	trace_wait_indexed(trace);
	if (!trace_totals(trace).steps_back)
		return;
	struct time_check check = { .last_times = NEW_ARRAY(int64_t, trace->recording->stream_count) };

	for (uint32_t i = 0; i < trace->recording->stream_count; i++)
		check.last_times[i] = INT64_MIN;
	check_stamps((struct ordered_pass){ .range = event_range_whole(trace, filter_stack_top(stack)) }, &check, NULL);
	free(check.last_times);
}
