#include "loader/symbols/mappings.h"

#include "base/containers/string_table.h"
#include "base/io/bytes.h"
#include "base/text/escape.h"

enum { MOST_ANCESTORS = 4096 };

struct mappings_loss {
	int64_t from, to;
};

void mappings_init(struct mappings *mappings)
{
	*mappings = (struct mappings){ 0 };
	pthread_mutex_init(&mappings->search.lock, NULL);
	pthread_mutex_init(&mappings->lock, NULL);
}

void mappings_free(struct mappings *mappings)
{
	vec_each(binary, mappings->binaries)
		binary_free(*binary);
	vec_free(mappings->binaries);
	vec_free(mappings->all);
	vec_free(mappings->added);
	vec_free(mappings->losses);
	idmap_free(&mappings->binary_hashes);
	arena_free(&mappings->arena);
}

static bool is_same_file(const struct binary *binary, struct slice path, const struct binary *like)
{
	struct build_id recorded = binary->is_id_listed ? (struct build_id){ 0 } : binary->build_id;

	return slice_is(path, binary->path) && binary->inode == like->inode && binary->generation == like->generation &&
	       binary->is_jit == like->is_jit && memcmp(&recorded, &like->build_id, sizeof(like->build_id)) == 0;
}

uint32_t mappings_binary(struct mappings *mappings, struct slice path, struct slice name, const struct binary *like)
{
	uint64_t hash = like->inode ^ load_u64(like->build_id.bytes, false) ^ slice_hash(path);
	SCOPED(text) shown = { 0 };
	uint32_t number;

	while ((number = idmap_add(&mappings->binary_hashes, hash++)) < mappings->binaries.count)
		if (is_same_file(mappings->binaries.at[number], path, like))
			return number;
	struct binary *binary = arena_copy(&mappings->arena, like, sizeof(*like));

	escape_for_display(&shown, name);
	binary->search = &mappings->search;
	binary->path = arena_string(&mappings->arena, path);
	binary->name = arena_slice(&mappings->arena, text_slice(&shown));
	pthread_mutex_lock(&mappings->lock);
	vec_push(mappings->binaries, binary);
	pthread_mutex_unlock(&mappings->lock);
	return number;
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
	mapping.serial = mappings->next_serial++;
	vec_push(mappings->added, mapping);
}

static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	if (a->process != b->process)
		return a->process < b->process ? -1 : 1;
	if (a->moment != b->moment)
		return a->moment < b->moment ? -1 : 1;
	return COMPARE(a->serial, b->serial);
}

void mappings_add_loss(struct mappings *mappings, int64_t from, int64_t to)
{
	vec_push(mappings->losses, (struct mappings_loss){ .from = MIN(from, to - 1), .to = to });
	mappings->have_losses_changed = true;
}

void mappings_forget_losses(struct mappings *mappings)
{
	mappings->have_losses_changed |= mappings->losses.count > 0;
	mappings->losses.count = 0;
}

static int compare_ends(const void *left, const void *right)
{
	const struct mappings_loss *a = left, *b = right;

	return COMPARE(a->to, b->to);
}

/* Each loss takes the earliest start of those that end no sooner, so that one binary search finds a doubt's time. */
static void sort_losses(struct mappings *mappings)
{
	struct mappings_loss *losses = mappings->losses.at;

	if (!mappings->losses.count)
		return;
	qsort(losses, mappings->losses.count, sizeof(*losses), compare_ends);
	for (size_t i = mappings->losses.count - 1; i > 0; i--)
		losses[i - 1].from = MIN(losses[i - 1].from, losses[i].from);
}

/* The first loss after a fork may hide the child's exec, and the first after an exec the new program's mappings. */
static void add_doubt(struct mappings *mappings, struct mapping start)
{
	if (start.kind != MAPPING_FORKED && start.kind != MAPPING_EXECUTED)
		return;
	size_t next = vec_count_leading(loss, mappings->losses, loss->to <= start.moment);

	if (next < mappings->losses.count)
		vec_push(mappings->added,
			 (struct mapping){ .process = start.process,
					   .kind = MAPPING_DOUBT,
					   .moment = MAX(start.moment, mappings->losses.at[next].from + 1),
					   .serial = UINT32_MAX });
}

static void drop_doubts(struct mappings *mappings)
{
	size_t kept = 0;

	vec_each(mapping, mappings->all)
		if (mapping->kind != MAPPING_DOUBT)
			mappings->all.at[kept++] = *mapping;
	mappings->all.count = kept;
}

/* Both lists are sorted. The merge runs from the back, where new processes belong, and so moves few of the old. */
static void merge_added(struct mappings *mappings)
{
	size_t old = mappings->all.count, left = mappings->added.count;

	vec_reserve(mappings->all, old + left);
	mappings->all.count = old + left;
	for (struct mapping *all = mappings->all.at; left;) {
		struct mapping *to = &all[old + left - 1];

		if (old && compare_mappings(&all[old - 1], &mappings->added.at[left - 1]) > 0)
			*to = all[--old];
		else
			*to = mappings->added.at[--left];
	}
	vec_free(mappings->added);
}

void mappings_publish(struct mappings *mappings)
{
	size_t count = mappings->added.count;
	bool renews_doubts = mappings->have_losses_changed;

	if (!count && !renews_doubts)
		return;
	if (renews_doubts)
		sort_losses(mappings);
	for (size_t i = 0; i < count; i++)
		add_doubt(mappings, mappings->added.at[i]);
	for (size_t i = 0; renews_doubts && i < mappings->all.count; i++)
		add_doubt(mappings, mappings->all.at[i]);
	vec_sort(mappings->added, compare_mappings);

	pthread_mutex_lock(&mappings->lock);
	if (renews_doubts)
		drop_doubts(mappings);
	merge_added(mappings);
	mappings->publications++;
	pthread_mutex_unlock(&mappings->lock);
	mappings->have_losses_changed = false;
}

void mappings_finish(struct mappings *mappings)
{
	mappings_publish(mappings);
	mappings->grows = false;
}

/* Returns the process's latest change up to @moment, or NULL. */
static const struct mapping *latest_change(const struct mappings *mappings, int32_t process, int64_t moment)
{
	const struct mapping *all = mappings->all.at;
	size_t low = vec_count_leading(one, mappings->all,
				       one->process < process || (one->process == process && one->moment <= moment));

	return low && all[low - 1].process == process ? &all[low - 1] : NULL;
}

/* An exec unmaps nothing here: while it is under way, the user's half of a call chain is still the old program's. */
static const struct mapping *find_from(const struct mappings *mappings, const struct mapping *state, uint64_t address)
{
	bool is_in_doubt = false;

	for (int ancestors = 0; state && state->kind != MAPPING_FRESH && ancestors < MOST_ANCESTORS;) {
		if (is_in_doubt && (state->kind == MAPPING_FORKED || state->kind == MAPPING_EXECUTED))
			return NULL;
		is_in_doubt |= state->kind == MAPPING_DOUBT;
		if (state->kind == MAPPING_FORKED) {
			state = latest_change(mappings, (int32_t)state->offset, state->moment);
			ancestors++;
		} else if (address - state->start < state->size) {
			return state;
		} else {
			state = state > mappings->all.at && state[-1].process == state->process ? state - 1 : NULL;
		}
	}
	return NULL;
}

/* Finished mappings need no lock. Returns true if it was taken. */
static bool lock_if_growing(struct mappings *mappings)
{
	return UNLIKELY(mappings->grows) && pthread_mutex_lock(&mappings->lock) == 0;
}

uint64_t mappings_state(struct mappings *mappings, int32_t process, int64_t moment)
{
	bool is_locked = lock_if_growing(mappings);
	const struct mapping *change = latest_change(mappings, process, moment);
	uint64_t state = change ? (uint64_t)mappings->publications << 32 | (uint32_t)(change - mappings->all.at) : 0;

	if (is_locked)
		pthread_mutex_unlock(&mappings->lock);
	return state;
}

struct binary *mappings_find(struct mappings *mappings, int32_t process, int64_t moment, uint64_t address,
			     struct mapping *found)
{
	bool is_locked = lock_if_growing(mappings);
	const struct mapping *mapping = find_from(mappings, latest_change(mappings, process, moment), address);
	struct binary *binary = mapping ? mappings->binaries.at[mapping->binary] : NULL;

	if (mapping)
		*found = *mapping;
	if (is_locked)
		pthread_mutex_unlock(&mappings->lock);
	return binary;
}

void mappings_visit_nameless(struct mappings *mappings, void (*visit)(void *context, const struct binary *binary),
			     void *context)
{
	bool is_locked = lock_if_growing(mappings);

	vec_each(binary, mappings->binaries)
		if ((*binary)->has_lacked_name)
			visit(context, *binary);
	if (is_locked)
		pthread_mutex_unlock(&mappings->lock);
}
