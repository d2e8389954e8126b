#include "base/text/nearest.h"

#include "base/memory.h"

enum { LONGEST_WORD = 64 };

static bool same_letter(char a, char b)
{
	return (a | 0x20) == (b | 0x20);
}

/* This is the Damerau-Levenshtein distance: swapping two neighbours counts as one edit. Case is ignored. */
static unsigned edit_distance(struct slice a, struct slice b)
{
	uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	for (size_t i = 0; i <= a.len; i++) {
		for (size_t j = 0; j <= b.len; j++) {
			unsigned best = (unsigned)(i + j);

			if (i && j)
				best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1U,
					   cost[i - 1][j - 1] + (same_letter(a.at[i - 1], b.at[j - 1]) ? 0U : 1U));
			if (i > 1 && j > 1 && same_letter(a.at[i - 1], b.at[j - 2]) &&
			    same_letter(a.at[i - 2], b.at[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1U);
			cost[i][j] = (uint8_t)best;
		}
	}
	return cost[a.len][b.len];
}

void nearest_offer(struct nearest *nearest, struct slice name)
{
	struct slice wanted = nearest->wanted;
	unsigned limit = (unsigned)wanted.len / (nearest->is_strict ? 6 : 3) + 1;

	if (!name.len || name.len > LONGEST_WORD || wanted.len > LONGEST_WORD)
		return;
	bool is_part = wanted.len > 3 && memmem(name.at, name.len, wanted.at, wanted.len);
	if (!is_part && (name.len > wanted.len + limit || wanted.len > name.len + limit))
		return;
	unsigned distance = edit_distance(wanted, name);

	if ((is_part || distance <= limit) && (!nearest->best.len || distance < nearest->distance)) {
		nearest->best = name;
		nearest->distance = distance;
	}
}
