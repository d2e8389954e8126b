#include "report/wakeups.h"

#include "loader/kernel/scheduler.h"
#include "model/spans/latencies.h"

struct search {
	struct event_range range;
	struct wakeups wakeups;
};

static bool take_span(void *context, const struct span *span)
{
	struct search *search = context;

	if (event_range_has(&search->range, &span->end))
		vec_push(search->wakeups.all, (struct wakeup){ .switch_in = span->end,
							       .latency = span_duration(span),
							       .is_real_time = priority_is_real_time(span->priority) });
	return true;
}

struct wakeups wakeups_find(struct trace *trace, struct selection *selection, const struct progress *progress)
{
	struct search search = { .range = event_range_whole(trace, selection) };
	struct latency_query query = { .event_range = search.range, .visit = take_span, .context = &search };

	trace_wait_indexed(trace);
	struct latencies *latencies = latencies_new(trace, span_kind_named("wakeup"));

	latencies_gather(latencies, &query, progress);
	text_add(&search.wakeups.missing_events, text_slice(&latencies->missing_events));
	latencies_free(latencies);
	return search.wakeups;
}

void wakeups_free(struct wakeups *wakeups)
{
	vec_free(wakeups->all);
	text_free(&wakeups->missing_events);
}

static void put_latency(uint64_t nanoseconds, struct text *out)
{
	text_unsigned(out, nanoseconds / 1000);
	text_char(out, '.');
	text_padded_decimal(out, nanoseconds % 1000, 3);
	text_string(out, " usecs");
}

void wakeups_annotate(const struct wakeups *wakeups, const struct position *position, struct text *out)
{
	size_t earlier = vec_count_leading(wakeup, wakeups->all, position_before(&wakeup->switch_in, position));

	if (earlier == wakeups->all.count || !position_same_row(&wakeups->all.at[earlier].switch_in, position))
		return;
	text_string(out, " Latency: ");
	put_latency((uint64_t)wakeups->all.at[earlier].latency, out);
}

static void put_extreme(const char *name, const struct wakeup *wakeup, int64_t time_origin, struct text *out)
{
	int64_t time = time_difference(wakeup->switch_in.time, time_origin);

	text_printf(out, "%s Latency: ", name);
	put_latency((uint64_t)wakeup->latency, out);
	text_string(out, " at timestamp: ");
	text_time(out, time_mapped((struct time_map){ .step = 1000 }, time), false);
	out->len -= strlen("000");
	text_char(out, '\n');
}

static void summarise(const struct wakeups *wakeups, bool is_real_time_only, int64_t time_origin, struct text *out)
{
	const struct wakeup *longest = NULL, *shortest = NULL;
	uint64_t sum = 0, count = 0;

	vec_each(wakeup, wakeups->all) {
		if (is_real_time_only && !wakeup->is_real_time)
			continue;
		if (!longest || wakeup->latency > longest->latency)
			longest = wakeup;
		if (!shortest || wakeup->latency < shortest->latency)
			shortest = wakeup;
		sum += (uint64_t)wakeup->latency;
		count++;
	}
	if (!count)
		return;
	text_printf(out, "%s\nAverage wakeup latency: ", is_real_time_only ? "RT task timings:\n" : "");
	put_latency(sum / count, out);
	text_char(out, '\n');
	put_extreme("Maximum", longest, time_origin, out);
	put_extreme("Minimum", shortest, time_origin, out);
	text_char(out, '\n');
}

void wakeups_summarise(const struct wakeups *wakeups, int64_t time_origin, struct text *out)
{
	summarise(wakeups, false, time_origin, out);
	summarise(wakeups, true, time_origin, out);
}
