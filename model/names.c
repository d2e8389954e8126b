/*
 * Each block's summary has *runs*: stretches of its rows in which a task is seen with one name. As the horizon passes
 * them, the runs of all streams go through a heap into time order, and each run that shows a new name adds a change to
 * its task's history. Looking a name up is then a binary search in that history.
 */
#include "model/names.h"

#include "base/containers/heap.h"
#include "loader/index/indexer.h"
#include "loader/index/summary.h"
#include "model/coverage/cut_record.h"
#include "model/renames.h"

enum { MOST_THREADS_CONSIDERED = 256 };

/* From that position on, a task has this name. */
struct change {
	struct position from;
	struct task_name name;
	bool is_inherited, is_unknown;
};

/* A run of the task's present name that has begun and not yet ended. */
struct open_run {
	struct position last;
	uint32_t first_row;
};

struct task {
	VEC(struct change) changes;
	VEC(struct open_run) open_runs;
	enum naming_kind first_kind;
};

/* The runs of one block. They go to the heap only as their time comes, so that it stays small. */
struct block_runs {
	struct name_run *runs;
	uint32_t count, taken;
	uint32_t stream, block;
	int64_t floor;
};

struct pending_run {
	struct position first, last;
	int32_t task;
	enum naming_kind kind;
	struct task_name name;
	const struct source *cut; /* set if the run is from that cut's record, and not from an event */
	struct block_runs *rest;  /* if set, the block's next runs are due when this one is applied */
};

/* The threads that one task has created, with the latest last. */
struct created_threads {
	VEC(int32_t) ids;
};

struct names {
	struct recording *recording;
	struct cache *cache;

	/* Only names_advance() touches these. */
	VEC(uint32_t) blocks_taken;	 /* for each stream */
	struct stream_queue streams;	 /* by the earliest time at which each may have a block to take */
	VEC(struct pending_run) pending; /* a heap */
	bool *has_anonymous_renames;	 /* for each source: does only a task_rename with no pid tell of them? */
	bool *has_taken_record;		 /* for each source */
	VEC(struct task_name) old_names; /* for each stream, the old name in its latest such rename */
	struct idmap creator_ids;
	VEC(struct created_threads) creators;
	int64_t applied_until; /* the time of the latest run */
	bool is_stale;
	bool is_extending; /* then the lock is held throughout */

	/* Only one thread writes to these, so it can read them without the lock. */
	pthread_mutex_t lock;
	struct idmap task_ids;
	VEC(struct task) tasks;
	int64_t horizon;
	_Atomic(bool) is_complete; /* nothing will change any more, so looking a name up needs no lock */
};

static inline bool begins_after_its_row(enum naming_kind kind)
{
	return kind == NAMING_RENAMED || kind == NAMING_RENAMER_NEW;
}

static inline bool run_is_before(const struct pending_run *a, const struct pending_run *b)
{
	if (a->first.time != b->first.time || !position_same_row(&a->first, &b->first))
		return position_before(&a->first, &b->first);
	/* A new name takes effect just before the next row, whatever that row says. */
	return begins_after_its_row(a->kind) && !begins_after_its_row(b->kind);
}

DEFINE_HEAP(runs, struct pending_run, run_is_before)

/* Are the renames that do not say whose they are all that this source has to go by? */
static bool has_anonymous_renames(const struct source *source)
{
	bool is_found = false;

	vec_each(type, source->recording->catalog.types) {
		if ((*type)->target != &source->target)
			continue;
		if ((*type)->tells_every_rename)
			return false;
		for (unsigned i = 0; i < (*type)->naming_count; i++)
			is_found |= (*type)->namings[i].kind == NAMING_RENAMER_NEW;
	}
	return is_found;
}

struct names *names_new(struct recording *recording, struct cache *cache)
{
	struct names *names = NEW(struct names);

	names->recording = recording;
	names->cache = cache;
	names->horizon = names->applied_until = NO_TIME;
	names->has_anonymous_renames = NEW_ARRAY(bool, recording->sources.count);
	names->has_taken_record = NEW_ARRAY(bool, recording->sources.count);
	vec_each(source, recording->sources)
		names->has_anonymous_renames[(*source)->number] = has_anonymous_renames(*source);
	/* The lock is held only briefly, so a thread had better spin for it than sleep. */
	names->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	return names;
}

static void block_runs_free(struct block_runs *all)
{
	if (all)
		free(all->runs);
	free(all);
}

void names_free(struct names *names)
{
	vec_each(task, names->tasks) {
		vec_free(task->changes);
		vec_free(task->open_runs);
	}
	vec_free(names->tasks);
	vec_each(creator, names->creators)
		vec_free(creator->ids);
	vec_free(names->creators);
	idmap_free(&names->creator_ids);
	vec_free(names->old_names);
	free(names->has_anonymous_renames);
	free(names->has_taken_record);
	vec_each(run, names->pending)
		block_runs_free(run->rest);
	vec_free(names->pending);
	vec_free(names->blocks_taken);
	vec_free(names->streams);
	idmap_free(&names->task_ids);
	free(names);
}

static uint64_t task_key(const struct source *source, int32_t task)
{
	return (uint64_t)source->number << 32 | (uint32_t)task;
}

static void add_pending(struct names *names, struct pending_run run)
{
	vec_push(names->pending, run);
	runs_rise(names->pending.at, names->pending.count);
}

/* Adds the block's next run, and any others of the same time, as those may need to be put in order. */
static void add_next_runs(struct names *names, struct block_runs *all)
{
	const struct source *source = recording_stream(names->recording, all->stream)->source;
	struct position first = { .time = MAX(all->floor, all->runs[all->taken].first_order),
				  .stream = all->stream,
				  .block = all->block };
	bool is_last_of_time = false;

	while (!is_last_of_time) {
		const struct name_run *run = &all->runs[all->taken++];
		struct pending_run pending = {
			.first = first, .last = first, .task = run->task, .kind = run->kind, .name = run->name
		};

		pending.first.row = run->first + begins_after_its_row(run->kind);
		pending.last.row = run->last;
		pending.last.time = MAX(all->floor, run->last_order);
		is_last_of_time = all->taken == all->count || run[1].first_order > first.time;
		pending.rest = is_last_of_time && all->taken < all->count ? all : NULL;
		idmap_prefetch(&names->task_ids, task_key(source, run->task));
		add_pending(names, pending);
	}
	if (all->taken == all->count)
		block_runs_free(all);
}

static void take_runs(struct names *names, struct block *block)
{
	struct summary *summary = block->summary;

	if (!summary->name_run_count)
		return;
	struct block_runs *all = NEW(struct block_runs);

	*all = (struct block_runs){ .runs = summary->name_runs,
				    .count = summary->name_run_count,
				    .stream = block->stream->number,
				    .block = block->number,
				    .floor = block_floor(block) };
	if (block->stream->source->options.index_use == INDEX_TO_BE_SAVED)
		all->runs = memory_copy(all->runs, all->count, sizeof(*all->runs));
	else
		summary->name_runs = NULL;
	add_next_runs(names, all);
}

/* A cut's filter may have left out the events that renamed its tasks. */
static void take_cut_renames(struct names *names, const struct source *source)
{
	if (names->has_taken_record[source->number])
		return;
	names->has_taken_record[source->number] = true;
	struct cut_renames renames = cut_record_renames(source);

	vec_each(rename, renames) {
		struct position at = position_of_absent_event(rename->time);

		add_pending(names, (struct pending_run){ .first = at,
							 .last = at,
							 .task = rename->task,
							 .kind = NAMING_SEEN,
							 .name = rename->name,
							 .cut = source });
	}
	vec_free(renames);
}

static bool names_task(const struct recording *recording, const struct events *events, uint32_t row, int32_t task)
{
	const struct event *event = &events->rows.at[row];
	const struct event_type *type = recording_type(recording, event->type);
	struct task_name name;
	int32_t named;

	for (unsigned i = 0; i < type->naming_count; i++)
		if (naming_read(&type->namings[i], events_payload(events, event), &named, &name) && named == task)
			return true;
	return false;
}

/*
 * Another stream has seen a different name in the middle of this run, as when a pid is reused, so the run's name comes
 * back afterwards. The summary does not say at which row, so this looks in the block.
 */
static void resume_run(struct names *names, const struct open_run *open, const struct pending_run *interruption,
		       const struct task_name *name)
{
	struct block *block = stream_block(recording_stream(names->recording, open->last.stream), open->last.block);
	struct cached_block *cached = cache_get(names->cache, block);
	struct position at = open->last;

	for (at.row = open->first_row; at.row <= open->last.row; at.row++) {
		at.time = MAX(block->carry_in.latest_time, events_order(&cached->events, at.row));
		if (position_before(&interruption->first, &at) &&
		    names_task(names->recording, &cached->events, at.row, interruption->task)) {
			add_pending(names, (struct pending_run){ .first = at,
								 .last = open->last,
								 .task = interruption->task,
								 .kind = NAMING_SEEN,
								 .name = *name });
			break;
		}
	}
	cache_put(names->cache, cached);
}

static const struct task *find_task(const struct names *names, const struct source *source, int32_t task)
{
	uint32_t id = idmap_find(&names->task_ids, task_key(source, task));

	return id == IDMAP_ABSENT ? NULL : &names->tasks.at[id];
}

static struct change change_of(const struct names *names, const struct source *source, const struct pending_run *run)
{
	if (run->kind != NAMING_INHERITED)
		return (struct change){ .from = run->first, .name = run->name };
	const struct task *parent = find_task(names, source, run->name.parent);

	if (!parent)
		return (struct change){ .from = run->first, .is_inherited = true, .is_unknown = true };
	return (struct change){ .from = run->first,
				.name = vec_last(parent->changes)->name,
				.is_inherited = true,
				.is_unknown = vec_last(parent->changes)->is_unknown };
}

/* Ends the open runs that are over. If @run shows another name, those that go on are resumed after it. */
static void update_open_runs(struct names *names, struct task *task, const struct pending_run *run,
			     const struct task_name *replaced)
{
	size_t still_open = 0;

	vec_each(open, task->open_runs) {
		if (!position_before(&run->first, &open->last))
			continue;
		if (replaced)
			resume_run(names, open, run, replaced);
		else
			task->open_runs.at[still_open++] = *open;
	}
	task->open_runs.count = still_open;
	if (position_before(&run->first, &run->last))
		vec_push(task->open_runs, (struct open_run){ .last = run->last, .first_row = run->first.row });
}

/*
 * For a task that was there already, a recorder makes up a fork and then a rename, at the same time. The task never had
 * its parent's name, so that is dropped.
 */
static bool has_made_up_fork(const struct task *task, const struct pending_run *run)
{
	return vec_last(task->changes)->is_inherited && vec_last(task->changes)->from.time == run->first.time;
}

/* Returns the name that the change replaces, or NULL if it replaces none. */
static const struct task_name *add_to_history(struct task *task, const struct pending_run *run, struct change change)
{
	if (task->changes.count && has_made_up_fork(task, run))
		task->changes.count--;
	if (task->changes.count && task_name_equal(&vec_last(task->changes)->name, &change.name))
		return NULL;
	vec_push(task->changes, change);
	return task->changes.count > 1 ? &vec_last(task->changes)[-1].name : NULL;
}

static void apply_change(struct names *names, const struct source *source, const struct pending_run *run,
			 struct change change)
{
	uint32_t id = idmap_find(&names->task_ids, task_key(source, run->task));
	struct task *task = id == IDMAP_ABSENT ? NULL : &names->tasks.at[id];
	const struct task_name *replaced = NULL;

	/* Most runs show the name that is known already, and need not hold up the threads that look names up. */
	if (!task || has_made_up_fork(task, run) || !task_name_equal(&vec_last(task->changes)->name, &change.name)) {
		if (!names->is_extending)
			pthread_mutex_lock(&names->lock);
		if (!task) {
			idmap_add_new(&names->task_ids, task_key(source, run->task));
			vec_push(names->tasks, (struct task){ .first_kind = run->kind });
			task = vec_last(names->tasks);
		}
		replaced = add_to_history(task, run, change);
		if (!names->is_extending)
			pthread_mutex_unlock(&names->lock);
	}
	update_open_runs(names, task, run, replaced);
}

static struct created_threads *threads_created_by(struct names *names, const struct source *source, int32_t task)
{
	uint32_t id = idmap_add(&names->creator_ids, task_key(source, task));

	if (id == names->creators.count)
		vec_push(names->creators, (struct created_threads){ 0 });
	return &names->creators.at[id];
}

static struct rename_candidate rename_candidate(const struct names *names, const struct source *source, int32_t id,
						bool is_renamer)
{
	const struct task *task = find_task(names, source, id);
	bool is_known = task && !vec_last(task->changes)->is_unknown;

	return (struct rename_candidate){ .task = id,
					  .is_renamer = is_renamer,
					  .now = is_known ? &vec_last(task->changes)->name : NULL,
					  .saved = source_saved_name(source, id) };
}

/*
 * Applies a rename that does not say whose it is. If it may be any of several tasks, none of them has a known name
 * until an event shows one.
 */
static void apply_anonymous_rename(struct names *names, const struct source *source, const struct pending_run *run)
{
	const struct created_threads *created = threads_created_by(names, source, run->task);
	struct rename rename = { .old_name = names->old_names.at[run->first.stream],
				 .new_name = run->name,
				 .are_saved_names_last = !source->cut_record.at };

	vec_push(rename.candidates, rename_candidate(names, source, run->task, true));
	for (size_t i = created->ids.count - MIN(created->ids.count, MOST_THREADS_CONSIDERED); i < created->ids.count;
	     i++)
		vec_push(rename.candidates, rename_candidate(names, source, created->ids.at[i], false));
	rename_narrow(&rename);
	vec_each(candidate, rename.candidates) {
		struct pending_run seen = {
			.first = run->first, .last = run->last, .task = candidate->task, .kind = NAMING_SEEN
		};
		struct change change = { .from = run->first, .is_unknown = rename.candidates.count > 1 };

		if (!change.is_unknown) {
			/* This event may be the first to show what the task was called before. */
			if (!find_task(names, source, seen.task))
				apply_change(names, source, &seen,
					     (struct change){ .from = run->first, .name = rename.old_name });
			change.name = rename.new_name;
		}
		apply_change(names, source, &seen, change);
	}
	vec_free(rename.candidates);
}

static void apply_run(struct names *names, const struct pending_run *run)
{
	if (UNLIKELY(run->cut)) {
		apply_change(
			names, run->cut, run,
			(struct change){ .from = run->first, .name = run->name, .is_unknown = !run->name.text[0] });
		return;
	}
	const struct source *source = recording_stream(names->recording, run->first.stream)->source;

	if (LIKELY(run->kind < NAMING_THREAD))
		apply_change(names, source, run, change_of(names, source, run));
	if (LIKELY(!names->has_anonymous_renames[source->number]))
		return;
	if (run->kind == NAMING_BORN) {
		threads_created_by(names, source, run->task)->ids.count = 0;
	} else if (run->kind == NAMING_THREAD) {
		struct created_threads *created = threads_created_by(names, source, run->name.parent);

		vec_push(created->ids, run->task);
	} else if (run->kind == NAMING_RENAMER_OLD) {
		names->old_names.at[run->first.stream] = run->name;
	} else if (run->kind == NAMING_RENAMER_NEW) {
		apply_anonymous_rename(names, source, run);
	}
}

/* Returns the name at @position, or NULL if it is not known, and narrows the times in @answer to those of that name. */
static const struct task_name *name_in_history(const struct task *task, const struct position *position,
					       struct name_answer *answer)
{
	size_t low = vec_count_leading(one, task->changes, !position_before(position, &one->from));

	if (low < task->changes.count)
		answer->before = MIN(answer->before, task->changes.at[low].from.time);
	if (low)
		answer->after = task->changes.at[low - 1].from.time;
	/* Before its first change, a task has that name only if the event found it so, and did not give it. */
	if (!low && task->first_kind != NAMING_SEEN)
		return NULL;
	const struct change *change = &task->changes.at[low ? low - 1 : 0];

	return change->is_unknown ? NULL : &change->name;
}

/* A history can only be added to at its end. So a run that comes late is used only if nothing is known after it. */
static void apply_late_run(struct names *names, const struct pending_run *run)
{
	const struct task *task =
		find_task(names, recording_stream(names->recording, run->first.stream)->source, run->task);
	const struct task_name *name = task ? name_in_history(task, &run->first, &(struct name_answer){ 0 }) : NULL;

	if (name && run->kind == NAMING_SEEN && task_name_equal(name, &run->name))
		return;
	names->is_stale = true;
	if (!task || position_before(&vec_last(task->changes)->from, &run->first))
		apply_run(names, run);
}

static void apply_first_pending(struct names *names)
{
	struct pending_run run = names->pending.at[0];

	runs_pop(names->pending.at, &names->pending.count);
	if (run.rest)
		add_next_runs(names, run.rest);
	if (UNLIKELY(run.first.time < names->applied_until) && names->horizon == HORIZON_END)
		apply_late_run(names, &run);
	else
		apply_run(names, &run);
	names->applied_until = MAX(names->applied_until, run.first.time);
}

/* Takes the stream's blocks that begin by @horizon. Returns the earliest time at which its next one can begin. */
static int64_t take_blocks(struct names *names, struct stream *stream, int64_t horizon)
{
	uint32_t *taken = &names->blocks_taken.at[stream->number];

	for (; *taken < stream->stitched; ++*taken) {
		struct block *block = stream_block(stream, *taken);

		if (block_first_order(block) > horizon)
			return block_first_order(block);
		take_runs(names, block);
	}
	if (stream->is_complete && *taken == stream->block_count)
		return HORIZON_END;
	return *taken ? block_last_order(stream_block(stream, *taken - 1)) : NO_TIME;
}

static void take_blocks_of_streams(struct names *names, int64_t horizon)
{
	struct recording *recording = names->recording;
	struct stream_queue *queue = &names->streams;

	for (uint32_t number = (uint32_t)queue->count; number < recording->stream_count; number++) {
		vec_push(names->blocks_taken, 0);
		vec_push(names->old_names, (struct task_name){ 0 });
		take_cut_renames(names, recording_stream(recording, number)->source);
		stream_queue_add(queue, number, NO_TIME);
	}
	if (horizon == HORIZON_END) {
		for (uint32_t number = 0; number < queue->count; number++)
			take_blocks(names, recording_stream(recording, number), horizon);
		return;
	}
	/* The horizon only moves forward, so no stream needs a second look at this one. */
	while (queue->count && queue->at[0].time <= horizon) {
		int64_t next = take_blocks(names, recording_stream(recording, queue->at[0].stream), horizon);

		stream_queue_delay_first(queue, MAX(next, horizon + 1));
	}
}

void names_advance(void *context, int64_t horizon)
{
	struct names *names = context;

	take_blocks_of_streams(names, horizon);
	while (names->pending.count && (names->pending.at[0].first.time < horizon || horizon == HORIZON_END))
		apply_first_pending(names);
	pthread_mutex_lock(&names->lock);
	names->horizon = horizon;
	pthread_mutex_unlock(&names->lock);
	names->is_complete = horizon == HORIZON_END && !names->recording->is_staging;
}

void names_extend(struct names *names, void (*append)(void *context), void *context)
{
	pthread_mutex_lock(&names->lock);
	names->is_extending = true;
	append(context);
	vec_each(source, names->recording->sources) {
		vec_each(staged, (*source)->growth.names)
			source_replace_saved_name(*source, staged->task, staged->name);
		(*source)->growth.names.count = 0;
	}
	take_blocks_of_streams(names, HORIZON_END);
	while (names->pending.count)
		apply_first_pending(names);
	names->is_extending = false;
	pthread_mutex_unlock(&names->lock);
}

bool names_are_stale(const struct names *names)
{
	vec_each(source, names->recording->sources)
		if (names->has_anonymous_renames[(*source)->number] != has_anonymous_renames(*source))
			return true;
	return names->is_stale;
}

struct name_answer names_at(struct names *names, const struct source *source, int32_t task_id,
			    const struct position *position)
{
	struct name_answer answer = { .is_final = true, .after = INT64_MIN, .before = INT64_MAX };

	if (task_id <= 0) {
		answer.is_known = task_id == 0;
		answer.name = task_name_from(slice_of(answer.is_known ? "<idle>" : ""));
		return answer;
	}
	bool needs_lock = !names->is_complete;

	if (needs_lock)
		pthread_mutex_lock(&names->lock);
	const struct task *task = find_task(names, source, task_id);

	answer.before = names->horizon;
	answer.is_final = names->horizon == HORIZON_END || (task && position->time < names->horizon);
	const struct task_name *name = task ? name_in_history(task, position, &answer) : NULL;

	/* The saved name is the pid's last: not that of an earlier task which had the same pid. */
	if (!name && !(task && task->first_kind == NAMING_BORN))
		name = source_saved_name(source, task_id);
	answer.is_known = name;
	if (name)
		answer.name = *name;
	if (needs_lock)
		pthread_mutex_unlock(&names->lock);
	if (!answer.is_known && !answer.is_final)
		answer.is_known = guessed_names_find(&names->recording->sources.at[source->number]->guessed_names,
						     task_id, position->time, &answer.name);
	return answer;
}

static void visit_history(const struct task *task, task_name_visitor *visit, void *context)
{
	vec_each(change, task->changes)
		if (!change->is_unknown)
			visit(context, &change->name);
}

void names_label(struct names *names, const struct source *source, int32_t task, const struct position *position,
		 struct text *out)
{
	struct name_answer answer = names_at(names, source, task, position);

	text_printf(out, "%s-%d", answer.is_known ? answer.name.text : "<...>", task);
}

void names_visit(struct names *names, int32_t task_id, task_name_visitor *visit, void *context)
{
	pthread_mutex_lock(&names->lock);
	vec_each(source, names->recording->sources) {
		const struct task *task = find_task(names, *source, task_id);
		const struct task_name *saved = source_saved_name(*source, task_id);

		if (saved && (!task || task->first_kind == NAMING_EXECUTED))
			visit(context, saved);
		if (task)
			visit_history(task, visit, context);
	}
	pthread_mutex_unlock(&names->lock);
}

void names_visit_all(struct names *names, task_name_visitor *visit, void *context)
{
	pthread_mutex_lock(&names->lock);
	vec_each(source, names->recording->sources)
		vec_each(saved, (*source)->saved_names)
			visit(context, saved);
	vec_each(task, names->tasks)
		visit_history(task, visit, context);
	pthread_mutex_unlock(&names->lock);
}
