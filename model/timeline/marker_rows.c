#include "model/timeline/marker_rows.h"

#include "model/spans/by_key.h"
#include "model/spans/span_kinds.h"

struct collector {
	struct marker_rows *markers;
	struct idmap keys;	/* indexes the tasks, and @spans */
	VEC(struct bars) spans; /* by task, in the order of their ends */
};

/* Only lost events can put a marker in doubt, and the index has found all the losses before this pass. */
static void take_span(void *context, const struct span *span, unsigned gap_kinds)
{
	struct collector *collector = context;
	struct marker_rows *markers = collector->markers;

	if (span->task <= 0 || span_crosses_gap(&markers->event_map->sources[span->source], span, gap_kinds))
		return;
	uint32_t number = idmap_add(&collector->keys, (uint64_t)span->source << 32 | (uint32_t)span->task);

	if (number == markers->tasks.count) {
		vec_push(markers->tasks,
			 (struct task_markers){ .source = span->source, .task = span->task, .naming = span->begin });
		vec_push(collector->spans, (struct bars){ 0 });
	}
	vec_push(collector->spans.at[number], (struct bar){ .begin = span->begin.time,
							    .end = span->end.time,
							    .label = span->label,
							    .has_begin = true,
							    .has_end = true });
}

static void leave_out(void *context, const struct span *span, enum doubt doubt)
{
	(void)context;
	(void)span;
	(void)doubt;
}

static int outer_first(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	return COMPARE(a->begin, b->begin) ?: COMPARE(b->end, a->end);
}

static int most_time_first(const void *left, const void *right)
{
	const struct task_markers *a = left, *b = right;

	return COMPARE(b->time, a->time) ?: COMPARE(a->naming.time, b->naming.time);
}

/* @earlier begins no later than @bar. */
static bool encloses(const struct bar *earlier, const struct bar *bar)
{
	return earlier->end > bar->begin && earlier->end >= bar->end;
}

/* Returns the first row that is free, and is under all the bars that enclose this one. */
static size_t row_for(const struct task_markers *task, const struct bar *bar)
{
	size_t row = task->row_count;

	while (row && !encloses(vec_last(task->rows[row - 1]), bar))
		row--;
	while (row < task->row_count && vec_last(task->rows[row])->end > bar->begin)
		row++;
	return row;
}

static void deal_out(struct bars *spans, struct task_markers *task)
{
	vec_sort(*spans, outer_first);
	vec_each(bar, *spans) {
		size_t row = row_for(task, bar);

		if (row == MOST_MARKER_ROWS)
			continue;
		vec_push(task->rows[row], *bar);
		task->row_count = MAX(task->row_count, row + 1);
		if (!row)
			task->time += (uint64_t)time_difference(bar->end, bar->begin);
	}
}

struct marker_rows *marker_rows_find(struct trace *trace, const struct progress *progress)
{
	struct marker_rows *markers = NEW(struct marker_rows);
	struct collector collector = { .markers = markers };
	struct span_sink sink = { .take = take_span, .set_apart = leave_out, .context = &collector };

	markers->event_map = event_map_new(trace, (struct event_map_scope){ .tasks = NO_TASK_EVENTS });
	struct edge_reader *reader =
		edge_reader_new(trace, span_kind_named("marker")->edges, &markers->event_map->labels);
	bool is_done = find_spans_by_key(reader, markers->event_map, true, &sink, progress);

	edge_reader_free(reader);
	for (size_t i = 0; i < collector.spans.count; i++) {
		if (is_done)
			deal_out(&collector.spans.at[i], &markers->tasks.at[i]);
		vec_free(collector.spans.at[i]);
	}
	vec_free(collector.spans);
	idmap_free(&collector.keys);
	if (!is_done) {
		marker_rows_free(markers);
		return NULL;
	}
	vec_sort(markers->tasks, most_time_first);
	return markers;
}

void marker_rows_free(struct marker_rows *markers)
{
	if (!markers)
		return;
	vec_each(task, markers->tasks)
		for (size_t row = 0; row < task->row_count; row++)
			vec_free(task->rows[row]);
	vec_free(markers->tasks);
	event_map_free(markers->event_map);
	free(markers);
}

const struct task_markers *marker_rows_of(const struct marker_rows *markers, uint16_t source, int32_t task)
{
	if (!markers)
		return NULL;
	vec_each(one, markers->tasks)
		if (one->source == source && one->task == task)
			return one;
	return NULL;
}

void marker_row_pick(const struct bars *row, const struct scale *scale, struct bars *out)
{
	size_t next = vec_count_leading(bar, *row, bar->end < scale->start);

	while (next < row->count && scale_index(scale, row->at[next].begin) < scale->count) {
		size_t last_bin = scale_index(scale, row->at[next].end);
		size_t beyond = vec_count_leading(bar, *row, scale_index(scale, bar->end) <= last_bin);

		vec_push(*out, row->at[next]);
		next = MAX(next + 1, beyond);
	}
}
