#include "model/state/selected_tasks.h"

#include "model/pass/block_pass.h"

/* One task among those that have had its id. */
struct life {
	uint16_t source;
	int32_t id;
	int64_t first_time;
	size_t number; /* among the history's task_stats */
};

struct task_search {
	struct trace *trace;
	VEC(struct life) lives; /* sorted */
	atomic_bool *is_found;	/* by number */
};

static int compare_lives(const void *left, const void *right)
{
	const struct life *a = left, *b = right;

	if (a->source != b->source)
		return a->source < b->source ? -1 : 1;
	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->first_time != b->first_time)
		return a->first_time < b->first_time ? -1 : 1;
	return COMPARE(a->number, b->number);
}

static bool has_same_id(const struct task_search *search, size_t index, const struct life *wanted)
{
	return index < search->lives.count && search->lives.at[index].source == wanted->source &&
	       search->lives.at[index].id == wanted->id;
}

/* An id stands for the last task that began with it, and before that for the first. */
static void mark_task(const struct task_search *search, const struct row *row, int32_t id)
{
	struct life wanted = { .source = (uint16_t)row->stream->source->number,
			       .id = id,
			       .first_time = row->position.time,
			       .number = SIZE_MAX };
	size_t index = vec_count_leading(life, search->lives, compare_lives(life, &wanted) < 0);

	if (index && has_same_id(search, index - 1, &wanted))
		index--;
	if (!has_same_id(search, index, &wanted))
		return;
	atomic_bool *is_found = &search->is_found[search->lives.at[index].number];

	/* Most events are of a task that is marked already, and the threads then need not share a write. */
	if (!atomic_load_explicit(is_found, memory_order_relaxed))
		atomic_store_explicit(is_found, true, memory_order_relaxed);
}

static bool take_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *selected)
{
	const struct task_search *search = context;
	struct cached_block *cached = cache_get(&search->trace->cache, block);
	int64_t floor = block_floor(block);
	uint64_t id;

	(void)worker;
	(void)formatter;
	each_selected_row(index, selected, block_summary(block)) {
		struct row row = row_in_block(block, floor, &cached->events, (uint32_t)index);

		if (row.gap_row)
			continue;
		mark_task(search, &row, row.task);
		for (unsigned i = 0; i < row.type->mention_count; i++)
			if (field_integer(row.type->mentions[i], row.payload, &id))
				mark_task(search, &row, (int32_t)id);
	}
	cache_drop(&search->trace->cache, cached);
	return true;
}

bool *find_selected_tasks(const struct state_history *history, struct selection *selection,
			  const struct progress *progress)
{
	size_t count = history->task_stats.count;
	struct task_search search = { .trace = history->event_map->trace, .is_found = NEW_ARRAY(atomic_bool, count) };
	struct event_range range = event_range_whole(search.trace, selection);

	vec_each(stats, history->task_stats)
		vec_push(search.lives, (struct life){ .source = stats->source,
						      .id = stats->id,
						      .first_time = stats->first_time,
						      .number = (size_t)(stats - history->task_stats.at) });
	vec_sort(search.lives, compare_lives);
	bool *is_selected = block_pass_run(&range, take_block, &search, progress) ? NEW_ARRAY(bool, count) : NULL;

	for (size_t i = 0; is_selected && i < count; i++)
		is_selected[i] = search.is_found[i];
	vec_free(search.lives);
	free(search.is_found);
	return is_selected;
}
