#include "model/why/path_sums.h"

#include "loader/kernel/scheduler.h"
#include "model/times.h"

struct named_time {
	uint32_t share;
	struct activity name;
	int64_t time;
};

/* What a task was in while it held a CPU is a detail. For other causes, the name is what tells them apart. */
static bool is_name_a_detail(enum cause cause)
{
	return cause == CAUSE_RUNNING || cause_has_holder(cause);
}

static uint64_t name_key(struct activity name)
{
	return (uint64_t)name.exec_context << 32 | name.label;
}

static void add_name(struct share_sums *sums, uint32_t share, struct activity name, int64_t time)
{
	uint32_t number = idmap_add(&sums->name_numbers, hash_mixed(hash_mixed(0, share), name_key(name)));

	if (number == sums->names.count)
		vec_push(sums->names, (struct named_time){ .share = share, .name = name });
	sums->names.at[number].time += time;
}

static void add_to(struct share_sums *sums, uint32_t via, const struct path_piece *piece)
{
	int64_t time = time_difference(piece->end, piece->begin);
	bool is_detail = is_name_a_detail(piece->cause);
	uint64_t key = hash_mixed(hash_mixed(0, (uint64_t)via << 8 | piece->cause),
				  (uint64_t)piece->task << 32 | (uint32_t)piece->culprit);
	uint32_t number = idmap_add(&sums->numbers, is_detail ? key : hash_mixed(key, name_key(piece->name)));

	if (number == sums->shares.count)
		vec_push(sums->shares, (struct path_share){ .longest = *piece, .is_probable = true });
	struct path_share *share = &sums->shares.at[number];

	share->has_several_cpus |= piece->cpu != share->longest.cpu;
	if (time > time_difference(share->longest.end, share->longest.begin))
		share->longest = *piece;
	share->time += time;
	share->count++;
	share->is_probable &= piece->is_probable;
	if (is_detail && piece->name.label)
		add_name(sums, number, piece->name, time);
}

static void close_piece(struct path_sums *sums)
{
	const struct path_piece *piece = &sums->open;

	if (piece->end == piece->begin)
		return;
	add_to(&sums->causes, NO_SLEEPER, piece);
	add_to(&sums->leaves, piece->via, piece);
	if (sums->visitor.visit)
		sums->visitor.visit(sums->visitor.context, sums->path, piece);
}

static bool is_continued(const struct path_piece *open, const struct path_piece *next)
{
	return open->end > open->begin && open->cause == next->cause && open->task == next->task &&
	       open->culprit == next->culprit && open->via == next->via && open->cpu == next->cpu &&
	       open->priority == next->priority && open->is_probable == next->is_probable &&
	       name_key(open->name) == name_key(next->name);
}

void path_sums_add(struct path_sums *sums, const struct path_piece *piece)
{
	if (piece->end <= piece->begin)
		return;
	if (is_continued(&sums->open, piece)) {
		sums->open.end = piece->end;
		return;
	}
	close_piece(sums);
	sums->open = *piece;
}

uint32_t path_sums_add_sleep(struct path_sums *sums, struct sleeper sleeper, int64_t length)
{
	struct path *path = sums->path;
	int16_t above =
		(int16_t)(sleeper.via == NO_SLEEPER ? NO_PRIORITY : path->sleepers.at[sleeper.via].top_priority);

	sleeper.top_priority = above;
	if (priority_is_real_time(sleeper.priority) && (above == NO_PRIORITY || sleeper.priority < above))
		sleeper.top_priority = sleeper.priority;
	uint64_t key =
		hash_mixed(hash_mixed(0, (uint64_t)sleeper.via << 32 | (uint32_t)sleeper.task), name_key(sleeper.name));
	uint32_t number = idmap_add(&sums->sleeper_numbers,
				    hash_mixed(key, (uint64_t)sleeper.cause << 16 | (uint16_t)sleeper.top_priority));

	if (number == path->sleepers.count)
		vec_push(path->sleepers, sleeper);
	struct sleeper *kept = &path->sleepers.at[number];
	bool is_continued = kept->count && kept->latest_begin == sleeper.left.time;

	kept->time += length;
	kept->count += !is_continued;
	kept->latest_begin = sleeper.left.time;
	kept->latest_time = is_continued ? kept->latest_time + length : length;
	if (kept->latest_time > kept->longest) {
		kept->longest = kept->latest_time;
		kept->left = sleeper.left;
		kept->inside = sleeper.inside;
		kept->priority = sleeper.priority;
		kept->waker = sleeper.waker;
	}
	return number;
}

/* Of two that are as long, the one whose longest piece is earlier comes first. */
static int longest_first(const void *left, const void *right)
{
	const struct path_share *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return (a->longest.begin > b->longest.begin) - (a->longest.begin < b->longest.begin);
}

static void finish_sums(struct share_sums *sums)
{
	vec_each(share, sums->shares)
		if (is_name_a_detail(share->longest.cause))
			share->longest.name = (struct activity){ 0 };
	vec_each(named, sums->names)
		if (named->time > sums->shares.at[named->share].time / 2)
			sums->shares.at[named->share].longest.name = named->name;
	if (sums->shares.count)
		qsort(sums->shares.at, sums->shares.count, sizeof(struct path_share), longest_first);
	idmap_free(&sums->numbers);
	idmap_free(&sums->name_numbers);
	vec_free(sums->names);
}

void path_sums_finish(struct path_sums *sums)
{
	close_piece(sums);
	finish_sums(&sums->causes);
	finish_sums(&sums->leaves);
	vec_each(share, sums->causes.shares)
		vec_push(sums->path->causes, *share);
	vec_each(share, sums->leaves.shares)
		vec_push(sums->path->leaves, *share);
	vec_free(sums->causes.shares);
	vec_free(sums->leaves.shares);
	idmap_free(&sums->sleeper_numbers);
}
