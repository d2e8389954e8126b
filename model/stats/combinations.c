#include "model/stats/combinations.h"

#include "base/text/number.h"

struct label_search {
	const struct combinations *all;
	struct label label;
};

struct combination_search {
	const struct combinations *all;
	const uint32_t *labels;
};

void combinations_close(struct combinations *all)
{
	hash_index_free(&all->label_index);
	hash_index_free(&all->index);
}

void combinations_free(struct combinations *all)
{
	combinations_close(all);
	vec_free(all->labels);
	arena_free(&all->texts);
	vec_free(all->members);
}

static inline bool is_label(const void *wanted, uint32_t number)
{
	const struct label_search *search = wanted;
	const struct label *kept = &search->all->labels.at[number];

	return kept->kind == search->label.kind && label_order(*kept, search->label) == 0;
}

uint32_t combinations_add_label(struct combinations *all, struct label label)
{
	struct label_search search = { .all = all, .label = label };
	uint32_t number = hash_index_add(&all->label_index, (uint32_t)label_hash(label), is_label, &search);

	if (number == all->labels.count) {
		if (label.kind == LABEL_TEXT)
			label.text = arena_slice(&all->texts, label.text);
		vec_push(all->labels, label);
	}
	return number;
}

static inline bool is_combination(const void *wanted, uint32_t number)
{
	const struct combination_search *search = wanted;
	size_t count = search->all->key_count;

	for (size_t i = 0; i < count; i++)
		if (search->all->members.at[number * count + i] != search->labels[i])
			return false;
	return true;
}

uint32_t combinations_find(struct combinations *all, const uint32_t *labels, size_t key_count)
{
	struct combination_search search = { .all = all, .labels = labels };
	uint32_t known = all->index.count, hash = 0;

	all->key_count = key_count;
	for (size_t i = 0; i < key_count; i++)
		hash = idmap_hash((uint64_t)hash << 32 | labels[i]);
	uint32_t number = hash_index_add(&all->index, hash, is_combination, &search);

	for (size_t i = 0; UNLIKELY(number == known) && i < key_count; i++)
		vec_push(all->members, labels[i]);
	return number;
}

uint32_t combinations_find_like(struct combinations *all, const struct combinations *other, uint32_t combination)
{
	uint32_t labels[MOST_GROUP_KEYS];

	for (size_t key = 0; key < other->key_count; key++)
		labels[key] = combinations_add_label(all, combinations_label(other, combination, key));
	return combinations_find(all, labels, other->key_count);
}

uint64_t label_hash(struct label label)
{
	if (label.kind == LABEL_TEXT)
		return slice_hash(label.text);
	return hash_mixed(hash_mixed(0, label.kind), label.kind == LABEL_UNKNOWN ? 0 : label.number.bits);
}

int label_order(struct label a, struct label b)
{
	if (a.kind < LABEL_TEXT && b.kind < LABEL_TEXT && number_order(a.number, b.number))
		return number_order(a.number, b.number);
	if (a.kind != b.kind)
		return a.kind < b.kind ? -1 : 1;
	return a.kind == LABEL_TEXT ? slice_order(a.text, b.text) : 0;
}

void label_print(struct label label, struct text *out)
{
	if (label.kind == LABEL_NUMBER)
		text_integer(out, label.number.bits, label.number.is_negative);
	else if (label.kind == LABEL_ADDRESS)
		text_prefixed_hex(out, label.number.bits);
	else if (label.kind == LABEL_TEXT)
		text_add(out, label.text);
}
