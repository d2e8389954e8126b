/* Numbers the combinations of the keys' values. Each is a group of statistics or of spans, or a series of a plot. */
#pragma once

#include "base/containers/hash_index.h"
#include "base/containers/string_table.h"
#include "model/stats/query.h"

/* One key's value. Labels sort in the order of their kinds, except that numbers and addresses are mixed. */
struct label {
	enum { LABEL_NUMBER, LABEL_ADDRESS, LABEL_TEXT, LABEL_UNKNOWN } kind;
	union {
		struct number number;
		struct slice text; /* safe to display */
	};
};

/* All zeros is an empty set. */
struct combinations {
	VEC(struct label) labels;
	struct hash_index label_index;
	struct arena texts;

	size_t key_count;
	VEC(uint32_t) members; /* the numbers of each combination's labels, one combination after the other */
	struct hash_index index;
};

void combinations_free(struct combinations *all);

/* Frees what is needed only to find and add. The labels can still be read. */
void combinations_close(struct combinations *all);

/* Returns the label's number. Its text is copied. */
uint32_t combinations_add_label(struct combinations *all, struct label label);

/* Returns the number of the combination of these @labels. They are numbered from 0, in the order of first sight. */
uint32_t combinations_find(struct combinations *all, const uint32_t *labels, size_t key_count);

/* Does the same for a combination of another set. */
uint32_t combinations_find_like(struct combinations *all, const struct combinations *other, uint32_t combination);

static inline struct label combinations_label(const struct combinations *all, uint32_t combination, size_t key)
{
	return all->labels.at[all->members.at[combination * all->key_count + key]];
}

uint64_t label_hash(struct label label);
int label_order(struct label a, struct label b);

/* Appends nothing if the label is unknown. */
void label_print(struct label label, struct text *out);
