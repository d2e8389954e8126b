/* The stretch of time that the timeline shows, and the ways to move it. */
#pragma once

#include "model/timeline/bin_builder.h"

struct zoom {
	int64_t first, last; /* of the recording */
	struct scale scale;
	bool is_close; /* if not, it shows everything, whatever the width */
};

void zoom_resize(struct zoom *zoom, size_t columns);

/* Zooms by a factor of two. The time @pivot keeps its column if it is in sight; otherwise the middle does. */
void zoom_step(struct zoom *zoom, bool is_inward, int64_t pivot);
void zoom_to(struct zoom *zoom, int64_t from, int64_t to);
void zoom_to_all(struct zoom *zoom);
void zoom_pan(struct zoom *zoom, int64_t columns);

/* If @time is out of sight, this puts it in the middle. */
void zoom_reveal(struct zoom *zoom, int64_t time);

/* Returns the column of @time, or the scale's count if it is out of sight. */
static inline size_t zoom_column(const struct zoom *zoom, int64_t time)
{
	return time < zoom->scale.start ? zoom->scale.count : scale_index(&zoom->scale, time);
}
