#include "model/diff/diff.h"

#include <fnmatch.h>

#include "base/threads/thread.h"

const char *topic_name(unsigned topic)
{
	static const char *const names[TOPIC_FIRST_SPAN] = {
		[TOPIC_RUN] = "task",  [TOPIC_WAIT] = "task",	 [TOPIC_PREEMPTIONS] = "task", [TOPIC_CAUSE] = "cause",
		[TOPIC_CALL] = "call", [TOPIC_PROFILE] = "call", [TOPIC_EVENT] = "event",
	};

	return topic < TOPIC_FIRST_SPAN ? names[topic] : topic_span_kind(topic)->name;
}

const char *figure_name(unsigned topic, enum figure figure)
{
	static const char *const names[TOPIC_FIRST_SPAN + 1][FIGURES] = {
		[TOPIC_RUN] = { [FIGURE_TOTAL] = "run" },
		[TOPIC_WAIT] = { [FIGURE_TOTAL] = "wait" },
		[TOPIC_PREEMPTIONS] = { [FIGURE_COUNT] = "preemptions" },
		[TOPIC_CAUSE] = { [FIGURE_TOTAL] = "total", [FIGURE_COUNT] = "count", [FIGURE_MAX] = "max" },
		[TOPIC_CALL] = { [FIGURE_TOTAL] = "total", [FIGURE_SELF] = "self", [FIGURE_COUNT] = "count" },
		[TOPIC_PROFILE] = { [FIGURE_SHARE] = "share",
				    [FIGURE_TOTAL_SHARE] = "total_share",
				    [FIGURE_COUNT] = "count" },
		[TOPIC_EVENT] = { [FIGURE_COUNT] = "count" },
		[TOPIC_FIRST_SPAN] = { [FIGURE_TOTAL] = "total",
				       [FIGURE_COUNT] = "count",
				       [FIGURE_MEDIAN] = "median",
				       [FIGURE_P99] = "p99",
				       [FIGURE_MAX] = "max" },
	};

	return names[MIN(topic, TOPIC_FIRST_SPAN)][figure];
}

enum figure item_main_figure(const struct diff_item *item)
{
	if (item->topic == TOPIC_PROFILE)
		return FIGURE_SHARE;
	if (item->topic == TOPIC_EVENT || item->topic == TOPIC_PREEMPTIONS)
		return FIGURE_COUNT;
	return item->topic == TOPIC_CALL && item_is_in_both(item) ? FIGURE_SELF : FIGURE_TOTAL;
}

bool item_has_name(const struct diff_item *item, struct slice typed)
{
	SCOPED(text) pattern = { 0 };
	SCOPED(text) group = { 0 };

	/* Other commands show an event with its system, but that differs between formats. */
	if (item->topic == TOPIC_EVENT && !strchr(item->name, ':') && slice_contains(typed, ":"))
		slice_cut(&typed, ':');
	text_add(&pattern, typed);
	group_name_write(typed, IGNORES_ALL_NUMBERS, &group);
	return slice_is(typed, item->name) || slice_is(text_slice(&group), item->name) ||
	       fnmatch(text_terminated(&pattern), item->name, 0) == 0;
}

static uint64_t hash_of_item(unsigned topic, const char *name, const char *task, const char *within)
{
	uint64_t hash = hash_mixed(hash_mixed(0, topic), slice_hash(slice_of(name)));

	return hash_mixed(hash_mixed(hash, slice_hash(slice_of(task))), slice_hash(slice_of(within)));
}

struct diff_item *diff_find(const struct diff *diff, unsigned topic, const char *name, const char *task,
			    const char *within)
{
	uint32_t number = idmap_find(&diff->item_numbers, hash_of_item(topic, name, task, within));

	return number == IDMAP_ABSENT ? NULL : &diff->items.at[number];
}

const struct profile *diff_profile(const struct diff *diff, enum side side, const char *name)
{
	const struct calls *calls = diff->runs[side].calls;

	for (size_t i = 0; calls && i < calls->profiles.count; i++)
		if (strcmp(calls->profiles.at[i].name, name) == 0)
			return &calls->profiles.at[i];
	return NULL;
}

/* A group that has had one name in both runs is shown by that name. */
static const char *shown_name(const struct diff *diff, const char *key)
{
	const char *shown = NULL;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct group_names *names = &diff->runs[side].names;
		uint32_t group = string_table_find(&names->keys, slice_of(key));

		if (group == IDMAP_ABSENT)
			continue;
		if (!names->members.at[group] || (shown && strcmp(shown, names->members.at[group]) != 0))
			return key;
		shown = names->members.at[group];
	}
	return shown ?: key;
}

static void pair_measure(struct diff *diff, enum side side, const struct measure *measure)
{
	static const struct measure nothing;
	const struct group_names *names = &diff->runs[side].names;
	const char *name = group_names_key(names, measure->key.name), *task = group_names_key(names, measure->key.task),
		   *within = group_names_key(names, measure->key.within);

	if (!measure->count && !measure->inclusive_count)
		return;
	uint32_t number = idmap_add(&diff->item_numbers, hash_of_item(measure->key.topic, name, task, within));

	if (number == diff->items.count)
		vec_push(diff->items, (struct diff_item){ .topic = measure->key.topic,
							  .name = shown_name(diff, name),
							  .task = shown_name(diff, task),
							  .within = shown_name(diff, within),
							  .name_key = name,
							  .task_key = task,
							  .within_key = within,
							  .sides = { &nothing, &nothing } });
	diff->items.at[number].sides[side] = measure;
}

static void mark_repeats(struct diff *diff)
{
	vec_each(item, diff->items) {
		const struct diff_item *all =
			item_is_by_task(item) ? diff_find(diff, item->topic, item->name_key, "", item->within_key)
					      : NULL;

		item->is_repeat = all && all->sides[BEFORE]->count == item->sides[BEFORE]->count &&
				  all->sides[AFTER]->count == item->sides[AFTER]->count;
	}
}

static int compare_names(const struct diff_item *a, const struct diff_item *b)
{
	if (a->topic != b->topic)
		return a->topic < b->topic ? -1 : 1;
	return strcmp(a->name, b->name) ?: strcmp(a->task, b->task) ?: strcmp(a->within, b->within);
}

static int largest_first(const void *left, const void *right)
{
	const struct diff_change *a = left, *b = right;
	bool is_significant = item_has_changed(a->item, a->figure);

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (is_significant != item_has_changed(b->item, b->figure))
		return is_significant ? -1 : 1;
	if (fabs(a->item->cost) != fabs(b->item->cost))
		return fabs(a->item->cost) > fabs(b->item->cost) ? -1 : 1;
	return compare_names(a->item, b->item) ?: (int)a->figure - (int)b->figure;
}

static uint32_t rank_of(const struct diff *diff, const struct diff_item *item, enum figure figure)
{
	vec_each(finding, diff->findings) {
		bool has_item = finding->item == item;

		for (size_t i = 0; i < finding->sharer_count; i++)
			has_item |= finding->sharers[i] == item;
		if (has_item && finding->figure == figure && (finding->is_sure || !diff->findings.at[0].is_sure))
			return (uint32_t)(finding - diff->findings.at);
	}
	return UINT32_MAX;
}

static void list_changes(struct diff *diff)
{
	vec_each(item, diff->items)
		for (enum figure figure = 0; figure < FIGURES && !item->is_apart && !item->is_repeat; figure++)
			if (figure_name(item->topic, figure) && item->figures[figure].verdict != VERDICT_SAME)
				vec_push(diff->changes, (struct diff_change){ .item = item,
									      .figure = figure,
									      .rank = rank_of(diff, item, figure) });
	vec_sort(diff->changes, largest_first);
}

/* The second run is gathered on a thread of its own, as each run has stages that keep only one CPU busy. */
struct second_run {
	struct run *run;
	const struct run_query *query;
	struct progress progress;
	atomic_bool is_stopping, has_ended;
	bool is_done;
};

static bool goes_on(void *context, double done)
{
	(void)done;
	return !((struct second_run *)context)->is_stopping;
}

static void *gather_second(void *context)
{
	struct second_run *second = context;

	second->is_done = run_gather(second->run, second->query, &second->progress);
	second->has_ended = true;
	return NULL;
}

static bool gather_both(struct diff *diff, const struct run_query queries[SIDE_COUNT], const struct progress *progress)
{
	struct second_run second = { .run = &diff->runs[AFTER], .query = &queries[AFTER] };
	pthread_t thread;

	second.progress = (struct progress){ .report = goes_on,
					     .context = &second,
					     .is_background = progress_is_background(progress) };
	bool has_thread = thread_start(&thread, gather_second, &second, false);
	bool is_done = run_gather(&diff->runs[BEFORE], &queries[BEFORE], progress);

	if (!has_thread)
		return is_done && run_gather(second.run, second.query, progress);
	while (is_done && !second.has_ended) {
		nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND }, NULL);
		is_done = progress_report(progress, 1);
	}
	second.is_stopping = !is_done;
	pthread_join(thread, NULL);
	return is_done && second.is_done;
}

/* Returns the run's first buffer that has data, or NULL. In the browser, both runs are sources of one trace. */
static const struct buffer *buffer_of(const struct run_query *query)
{
	struct recording *recording = query->trace->recording;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct stream *stream = recording_stream(recording, i);

		if (stream->source == query->source && stream->stored_size)
			return stream->buffer;
	}
	return NULL;
}

static bool check_clocks(const struct run_query queries[SIDE_COUNT], struct error *err)
{
	const struct buffer *before = buffer_of(&queries[BEFORE]), *after = buffer_of(&queries[AFTER]);

	if (!before || !after)
		return true;
	if (before->is_in_ticks != after->is_in_ticks)
		return error_set(err, NO_OFFSET,
				 "one clock counts ticks and the other nanoseconds, so times cannot be compared");
	if (before->is_in_ticks && is_tick_clock(slice_of(before->clock)) && is_tick_clock(slice_of(after->clock)) &&
	    strcmp(before->clock, after->clock) != 0)
		return error_set(err, NO_OFFSET,
				 "the clocks %s and %s count different ticks, so times cannot be compared",
				 before->clock, after->clock);
	return true;
}

struct diff *diff_make(const struct run_query queries[SIDE_COUNT], const struct progress *progress, struct error *err)
{
	struct diff *diff = NEW(struct diff);

	if (!check_clocks(queries, err) || !gather_both(diff, queries, progress)) {
		diff_free(diff);
		return NULL;
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		vec_each(measure, diff->runs[side].measures)
			pair_measure(diff, side, measure);
	mark_repeats(diff);
	diff_set_apart(diff);
	diff_place_calls(diff);
	diff_test_items(diff);
	diff_choose_findings(diff);
	list_changes(diff);
	return diff;
}

void diff_free(struct diff *diff)
{
	if (!diff)
		return;
	for (enum side side = 0; side < SIDE_COUNT; side++)
		run_free(&diff->runs[side]);
	vec_free(diff->items);
	vec_free(diff->changes);
	vec_free(diff->findings);
	idmap_free(&diff->item_numbers);
	free(diff->is_topic_apart);
	free(diff);
}
