#include "export/stack_totals.h"

#include "base/number.h"

enum { MOST_BYTES = 64 << 20, BYTES_PER_ENTRY = 96, BYTES_PER_WRITE = 1 << 20 };

static uint64_t hash_of(struct span bytes)
{
	uint64_t hash = bytes.len;
	size_t at = 0;

	for (; at + sizeof(hash) <= bytes.len; at += sizeof(hash))
		hash = ((hash ^ hash >> 32) + load_u64(bytes.at + at, false)) * 0x9e3779b97f4a7c15;
	for (; at < bytes.len; at++)
		hash = hash * 257 + (uint8_t)bytes.at[at];
	return hash;
}

bool stack_totals_add(struct stack_totals *totals, struct span stack, uint64_t weight)
{
	uint64_t key = hash_of(stack);
	uint32_t number;

	while ((number = idmap_add(&totals->numbers, key)) < totals->totals.count &&
	       !span_equal(totals->totals.at[number].stack, stack))
		key++;
	if (number == totals->totals.count) {
		vec_push(totals->totals, (struct stack_total){ arena_span(&totals->arena, stack) });
		totals->bytes += stack.len + BYTES_PER_ENTRY;
	}
	totals->totals.at[number].weight += weight;
	return totals->bytes < MOST_BYTES || stack_totals_flush(totals);
}

static int compare_stacks(const void *left, const void *right)
{
	struct span a = ((const struct stack_total *)left)->stack, b = ((const struct stack_total *)right)->stack;
	int order = memcmp(a.at, b.at, MIN(a.len, b.len));

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool stack_totals_flush(struct stack_totals *totals)
{
	struct export *export = totals->export;
	SCOPED(text) lines = { 0 };

	if (totals->totals.count)
		qsort(totals->totals.at, totals->totals.count, sizeof(struct stack_total), compare_stacks);
	vec_each(total, totals->totals) {
		text_add(&lines, total->stack);
		text_char(&lines, ' ');
		text_unsigned(&lines, total->weight);
		text_char(&lines, '\n');
		if (lines.len < BYTES_PER_WRITE && total != vec_last(totals->totals))
			continue;
		if (!export_write(export, text_span(&lines)))
			return false;
		lines.len = 0;
	}
	stack_totals_free(totals);
	*totals = (struct stack_totals){ export };
	return true;
}

void stack_totals_free(struct stack_totals *totals)
{
	idmap_free(&totals->numbers);
	vec_free(totals->totals);
	arena_free(&totals->arena);
}
