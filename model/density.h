/*
 * How many of a selection's events fall in each equal slice of the recording's time. Where there are very many, they
 * are placed by their block's sampled times, so a few may be counted one slice early. The sum is exact.*/
#pragma once

#include "model/survey.h"

struct density {
	struct survey survey; /* the counts are valid once survey_poll() says so */
	int64_t first_time, last_time;
	size_t slice_count;
	uint64_t counts[];
};

/* The trace must be indexed. */
struct density *density_new(struct trace *trace, struct selection *selection, size_t slice_count);
void density_free(struct density *density);

size_t density_slice(const struct density *density, int64_t time);
int64_t density_slice_start(const struct density *density, size_t slice);
