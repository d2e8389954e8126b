/* The wakeup latencies of `report -w`. They are the spans of `spans wakeup`, in the words of trace-cmd. */
#pragma once

#include "model/filter/selection.h"

struct wakeup {
	struct position switch_in;
	int64_t latency;
	bool is_real_time;
};

struct wakeups {
	VEC(struct wakeup) all;	    /* in the order of their switches */
	struct text missing_events; /* what to record, if the recording has no wakeup at all */
};

/* Finds the wakeups whose switch is selected. */
struct wakeups wakeups_find(struct trace *trace, struct selection *selection, const struct progress *progress);
void wakeups_free(struct wakeups *wakeups);

/* Appends " Latency: 36.605 usecs" if a wakeup ends at @position. Any thread may call it. */
void wakeups_annotate(const struct wakeups *wakeups, const struct position *position, struct text *out);

/* Appends the mean and the extremes, of all tasks and of the real-time ones. Times count from @time_origin. */
void wakeups_summarise(const struct wakeups *wakeups, int64_t time_origin, struct text *out);
