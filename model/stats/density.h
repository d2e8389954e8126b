/*
 * How many of a selection's events fall in each equal interval of the recording's time. Where there are very many, they
 * are placed by their block's sampled times, so a few may be counted one interval early. The sum is exact.*/
#pragma once

#include "model/pass/survey.h"

struct density {
	struct survey survey; /* the counts are valid once survey_poll() says so */
	int64_t first_time, last_time;
	size_t interval_count;
	uint64_t counts[];
};

/* The trace must be indexed. */
struct density *density_new(struct trace *trace, struct selection *selection, size_t interval_count);
void density_free(struct density *density);

size_t density_interval(const struct density *density, int64_t time);
int64_t density_interval_start(const struct density *density, size_t interval);
