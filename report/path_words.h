/* The words for a path: its tasks, its causes and its verdict. The explanation and the findings share them. */
#pragma once

#include "model/why/path.h"

/* Set all three. Each function below appends to @out. */
struct wording {
	struct schedule *schedule;
	const struct path *path;
	struct text *out;
};

void say_duration(const struct wording *wording, int64_t duration);

/* These write "low-175", and "low-175 (RT 80, boosted from RT 10)", as the task was at @time. */
void say_task(const struct wording *wording, int32_t task, int64_t time);
void say_task_and_priority(const struct wording *wording, int32_t task, int64_t time, int16_t priority);

/* Writes "futex" or "hardirq local_timer", after @before; or nothing if it has no name. */
void say_activity(const struct wording *wording, const char *before, struct activity activity);

/* Writes what happened in a share, as a clause. The path's own task is "it". */
void say_share(const struct wording *wording, const struct path_share *share, bool has_length);

/* Writes "twice" or "3 times", after @before; or nothing for once. */
void say_times(const struct wording *wording, const char *before, uint64_t count);

/* Writes what the sleeper slept on, as in "slept in futex 3 times". */
void say_sleep(const struct wording *wording, const struct sleeper *sleeper);

/* Returns the cause as a heading, such as "priority inversion". */
const char *cause_title(enum cause cause);

/* The verdict is in two parts, with a newline between them: what took the time, and then how. */
void say_verdict(const struct wording *wording);
