/* Events in groups, by the values of their keys. Each thread fills one of these, and then they are merged. */
#pragma once

#include "base/containers/distribution.h"
#include "base/containers/string_table.h"
#include "model/stats/query.h"

/* One key's value. Labels sort in the order of their kinds, except that numbers and addresses are mixed. */
struct label {
	enum { LABEL_NUMBER, LABEL_ADDRESS, LABEL_TEXT, LABEL_UNKNOWN } kind;
	struct number number;
	struct slice text; /* safe to display */
};

struct group {
	uint32_t labels[MOST_GROUP_KEYS];
	uint64_t count;
	struct distribution values;	 /* of the measure */
	struct position example;	 /* any one of its rows, without a time */
	struct position least, greatest; /* the first rows with those values */
};

/* All zeros is an empty set of groups. */
struct groups {
	VEC(struct group) all;
	struct string_table labels;
	struct idmap prefixes[MOST_GROUP_KEYS]; /* a trie: each numbers the pairs of a prefix and the next label */
	struct text scratch;
};

void groups_free(struct groups *groups);

uint32_t groups_add_label(struct groups *groups, struct label label);
struct label groups_label(const struct groups *groups, uint32_t number);

/* Finds the group with these labels, or adds it with a count of 0. The pointer is valid until the next is added. */
static inline struct group *groups_find(struct groups *groups, const uint32_t *labels, size_t key_count)
{
	uint32_t number = 0;

	for (size_t i = 0; i < key_count; i++)
		number = idmap_add(&groups->prefixes[i], (uint64_t)number << 32 | labels[i]);
	if (UNLIKELY(number == groups->all.count)) {
		vec_push(groups->all, (struct group){ 0 });
		memcpy(vec_last(groups->all)->labels, labels, key_count * sizeof(*labels));
	}
	return &groups->all.at[number];
}

void group_add_value(struct group *group, int64_t value, const struct position *position);
void group_merge(struct group *into, const struct group *from);
void groups_merge(struct groups *into, const struct groups *from, size_t key_count);

int label_order(struct label a, struct label b);

/* Appends nothing if the label is unknown. */
void label_print(struct label label, struct text *out);
