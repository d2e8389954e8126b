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
	pthread_mutex_init(&mappings->loading, NULL);
}

void mappings_free(struct mappings *mappings)
{
	vec_each(binary, mappings->binaries)
		binary_free(*binary);
	vec_free(mappings->binaries);
	vec_free(mappings->all);
	vec_free(mappings->losses);
	idmap_free(&mappings->binary_hashes);
	arena_free(&mappings->arena);
}

static bool is_same_file(const struct binary *binary, struct slice path, const struct binary *like)
{
	return slice_is(path, binary->path) && binary->inode == like->inode && binary->generation == like->generation &&
	       memcmp(&binary->build_id, &like->build_id, sizeof(like->build_id)) == 0;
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
	binary->path = arena_string(&mappings->arena, path);
	binary->name = arena_slice(&mappings->arena, text_slice(&shown));
	vec_push(mappings->binaries, binary);
	return number;
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
	mapping.serial = (uint32_t)mappings->all.count;
	vec_push(mappings->all, mapping);
}

static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	if (a->process != b->process)
		return a->process < b->process ? -1 : 1;
	if (a->moment != b->moment)
		return a->moment < b->moment ? -1 : 1;
	return (a->serial > b->serial) - (a->serial < b->serial);
}

void mappings_add_loss(struct mappings *mappings, int64_t from, int64_t to)
{
	vec_push(mappings->losses, (struct mappings_loss){ .from = MIN(from, to - 1), .to = to });
}

static int compare_ends(const void *left, const void *right)
{
	const struct mappings_loss *a = left, *b = right;

	return (a->to > b->to) - (a->to < b->to);
}

/* The first loss after a fork may hide the child's exec, and the first after an exec the new program's mappings. */
static void add_doubts(struct mappings *mappings)
{
	struct mappings_loss *losses = mappings->losses.at;
	size_t loss_count = mappings->losses.count, count = mappings->all.count;

	qsort(losses, loss_count, sizeof(*losses), compare_ends);
	/* Each loss takes the earliest start of those that end no sooner, so that one binary search is enough below. */
	for (size_t i = loss_count - 1; i > 0; i--)
		losses[i - 1].from = MIN(losses[i - 1].from, losses[i].from);
	for (size_t i = 0; i < count; i++) {
		struct mapping start = mappings->all.at[i];

		if (start.kind != MAPPING_FORKED && start.kind != MAPPING_EXECUTED)
			continue;
		size_t next = vec_count_leading(loss, mappings->losses, loss->to <= start.moment);

		if (next < loss_count)
			mappings_add(mappings, (struct mapping){ .process = start.process,
								 .kind = MAPPING_DOUBT,
								 .moment = MAX(start.moment, losses[next].from + 1) });
	}
}

void mappings_finish(struct mappings *mappings)
{
	if (mappings->losses.count)
		add_doubts(mappings);
	if (mappings->all.at)
		qsort(mappings->all.at, mappings->all.count, sizeof(struct mapping), compare_mappings);
}

const struct mapping *mappings_state(const struct mappings *mappings, int32_t process, int64_t moment)
{
	const struct mapping *all = mappings->all.at;
	size_t low = vec_count_leading(one, mappings->all,
				       one->process < process || (one->process == process && one->moment <= moment));

	return low && all[low - 1].process == process ? &all[low - 1] : NULL;
}

/* An exec unmaps nothing here: while it is under way, the user's half of a call chain is still the old program's. */
const struct mapping *mappings_find(const struct mappings *mappings, const struct mapping *state, uint64_t address)
{
	bool is_in_doubt = false;

	for (int ancestors = 0; state && state->kind != MAPPING_FRESH && ancestors < MOST_ANCESTORS;) {
		if (is_in_doubt && (state->kind == MAPPING_FORKED || state->kind == MAPPING_EXECUTED))
			return NULL;
		is_in_doubt |= state->kind == MAPPING_DOUBT;
		if (state->kind == MAPPING_FORKED) {
			state = mappings_state(mappings, (int32_t)state->offset, state->moment);
			ancestors++;
		} else if (address - state->start < state->size) {
			return state;
		} else {
			state = state > mappings->all.at && state[-1].process == state->process ? state - 1 : NULL;
		}
	}
	return NULL;
}
