#include "model/notes/bookmark.h"

#include "model/order/merge.h"

static enum row_kind kind_of(const struct row *row)
{
	if (row->gap_row)
		return ROW_GAP;
	if (row->type->is_side_band)
		return ROW_SIDE_BAND;
	return type_is_stack(row->type) ? ROW_STACK : ROW_EVENT;
}

static bool is_alike(const struct bookmark *bookmark, const struct row *row)
{
	if (kind_of(row) != bookmark->kind)
		return false;
	return bookmark->cpu == CPU_UNKNOWN ? row->task == bookmark->task : row->event->cpu == bookmark->cpu;
}

bool bookmark_equal(const struct bookmark *a, const struct bookmark *b)
{
	return a->time == b->time && a->kind == b->kind && a->cpu == b->cpu && a->task == b->task &&
	       a->twins == b->twins;
}

static struct bookmark without_twins(struct time_map times, const struct row *row)
{
	return (struct bookmark){ .time = time_mapped(times, row->position.time),
				  .kind = kind_of(row),
				  .cpu = row->event->cpu,
				  .task = row->event->cpu == CPU_UNKNOWN ? row->task : 0 };
}

bool bookmark_is_twin(struct trace *trace, const struct position *position, const struct row *row)
{
	if (row->position.time != position->time || !position_before(&row->position, position))
		return false;
	SCOPED(held_row) held = trace_row(trace, position);
	struct bookmark bookmark = without_twins((struct time_map){ 0 }, &held.row);

	return is_alike(&bookmark, row);
}

/* Twins are counted among the rows of @range that are from @source, or from any source if that is NULL. */
static struct bookmark describe_row(const struct event_range *range, const struct source *source, struct time_map times,
				    const struct row *row)
{
	struct bookmark bookmark = without_twins(times, row);
	SCOPED(merge) merge = merge_start(range->trace, range->selection, row->position, BACKWARD, NO_DEADLINE);
	struct row earlier;

	while (merge_next(&merge, &earlier) == MERGE_ROW && !position_before(&earlier.position, &range->from) &&
	       time_mapped(times, earlier.position.time) == bookmark.time)
		bookmark.twins += (!source || earlier.stream->source == source) && is_alike(&bookmark, &earlier);
	return bookmark;
}

/* Returns a selection that has all the rows of this kind, whether they are shown or not. It may be NULL. */
static struct selection *selection_for(struct trace *trace, enum row_kind kind)
{
	return kind == ROW_SIDE_BAND
		       ? selection_new(trace, NULL, &(struct selection_rule){ .includes_side_band = true })
		       : NULL;
}

struct bookmark bookmark_of(struct trace *trace, const struct position *position)
{
	SCOPED(held_row) held = trace_row(trace, position);
	const struct source *source = held.row.stream->source;
	struct event_range range = event_range_whole(trace, selection_for(trace, kind_of(&held.row)));
	struct time_map times = { .shift = time_difference(0, source->added_time) };
	struct bookmark bookmark = describe_row(&range, source, times, &held.row);

	selection_free(range.selection);
	return bookmark;
}

struct bookmark bookmark_in_export(const struct event_range *range, struct time_map times,
				   const struct position *position)
{
	SCOPED(held_row) held = trace_row(range->trace, position);

	return describe_row(range, NULL, times, &held.row);
}

int64_t bookmark_shown_time(const struct bookmark *bookmark, const struct source *source)
{
	return time_mapped((struct time_map){ .shift = source->added_time }, bookmark->time);
}

static bool find_among(struct trace *trace, struct selection *selection, const struct source *source,
		       const struct bookmark *bookmark, struct position *found)
{
	int64_t time = bookmark_shown_time(bookmark, source);
	SCOPED(merge) merge = merge_start(trace, selection, position_at_time(time), FORWARD, NO_DEADLINE);
	uint64_t twins = 0;
	struct row row;

	merge.until = time;
	while (merge_next(&merge, &row) == MERGE_ROW && row.position.time == time) {
		if (row.stream->source == source && is_alike(bookmark, &row) && twins++ == bookmark->twins) {
			*found = row.position;
			return true;
		}
	}
	return false;
}

bool bookmark_find(struct trace *trace, const struct source *source, const struct bookmark *bookmark,
		   struct position *found)
{
	struct selection *selection = selection_for(trace, bookmark->kind);
	bool is_found = find_among(trace, selection, source, bookmark, found);

	selection_free(selection);
	return is_found;
}
