#include "tui/widgets/zoom.h"

/* Puts @time that many columns from the left, as far as the recording's ends allow. */
static void place(struct zoom *zoom, int64_t time, int64_t column)
{
	struct scale *scale = &zoom->scale, whole = scale_over(zoom->first, zoom->last, scale->count);
	uint64_t offset = (uint64_t)CLAMP(time, zoom->first, zoom->last) - (uint64_t)zoom->first;

	zoom->is_close &= scale->step < whole.step;
	if (!zoom->is_close) {
		*scale = whole;
		return;
	}
	/*
	 * The start is a whole number of bins from the first event, so panning shifts the picture without changing it.
	 */
	uint64_t bin = offset / scale->step, bins = ((uint64_t)zoom->last - (uint64_t)zoom->first) / scale->step;
	uint64_t leftmost = column < 0 ? bin + (uint64_t)-column : bin - MIN(bin, (uint64_t)column);

	scale->start =
		(int64_t)((uint64_t)zoom->first + MIN(leftmost, bins - MIN(bins, scale->count - 1)) * scale->step);
}

void zoom_resize(struct zoom *zoom, size_t columns)
{
	zoom->scale.count = columns;
	place(zoom, zoom->scale.start, 0);
}

void zoom_step(struct zoom *zoom, bool is_inward, int64_t pivot)
{
	struct scale *scale = &zoom->scale;

	if (zoom_column(zoom, pivot) == scale->count)
		pivot = scale_time(scale, scale->count / 2);
	size_t column = zoom_column(zoom, pivot);

	zoom->is_close = true;
	scale->step = is_inward ? (scale->step + 1) / 2 : 2 * scale->step;
	place(zoom, pivot, (int64_t)column);
}

void zoom_to(struct zoom *zoom, int64_t from, int64_t to)
{
	/* A column more on each side leaves room for the rounding. */
	zoom->scale.step = scale_over(from, to, zoom->scale.count - 2).step;
	zoom->is_close = true;
	place(zoom, from, 1);
}

void zoom_to_all(struct zoom *zoom)
{
	zoom->is_close = false;
	place(zoom, zoom->first, 0);
}

void zoom_pan(struct zoom *zoom, int64_t columns)
{
	place(zoom, zoom->scale.start, -columns);
}

void zoom_reveal(struct zoom *zoom, int64_t time)
{
	if (zoom_column(zoom, time) == zoom->scale.count)
		place(zoom, time, (int64_t)zoom->scale.count / 2);
}
