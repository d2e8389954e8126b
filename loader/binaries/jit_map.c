#include "loader/binaries/jit_map.h"

#include <unistd.h>

#include "base/containers/heap.h"
#include "loader/binaries/search.h"

enum { LARGEST_MAP = 1 << 30 };

static bool eat_hex(struct slice *line, uint64_t *value)
{
	slice_eat(line, "0x");
	return slice_eat_number(line, 16, value) && slice_eat(line, " ");
}

static uint64_t end_of(const struct code_symbol *function)
{
	return function->address + function->size;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct code_symbol *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

static inline bool is_listed_later(const struct code_symbol *a, const struct code_symbol *b)
{
	return a->index > b->index;
}

DEFINE_HEAP(begun, struct code_symbol, is_listed_later)

/* Of the functions that have begun, this tells how far any reaches, and how far two of different names both do. */
struct reach {
	const char *name; /* of the one that reaches to @end */
	uint64_t end, shared_end;
};

static void reach_extend(struct reach *reach, const struct code_symbol *function)
{
	if (strcmp(reach->name, function->name) != 0)
		reach->shared_end = MAX(reach->shared_end, MIN(reach->end, end_of(function)));
	if (end_of(function) > reach->end) {
		reach->name = function->name;
		reach->end = end_of(function);
	}
}

/*
 * A compiler puts new code where it has freed old, at any offset. A map has no times, so each address goes to the last
 * function that is listed for it, and is marked if another had it too. That may cut a function into several pieces.
 */
static void add_pieces(struct function_table *table, const struct code_symbol *sorted, size_t count)
{
	VEC(struct code_symbol) begun = { 0 };
	struct reach reach = { .name = "" };
	size_t next = 0;

	for (uint64_t at = 0; next < count || begun.count;) {
		if (!begun.count)
			at = sorted[next].address;
		for (; next < count && sorted[next].address == at; next++) {
			reach_extend(&reach, &sorted[next]);
			vec_push(begun, sorted[next]);
			begun_rise(begun.at, begun.count);
		}
		struct code_symbol piece = begun.at[0];
		uint64_t end = next < count ? MIN(end_of(&piece), sorted[next].address) : end_of(&piece);

		piece.is_unsure = at < reach.shared_end;
		piece.bytes_before = (uint32_t)(at - piece.address);
		piece.address = at;
		at = piece.is_unsure ? MIN(end, reach.shared_end) : end;
		piece.size = at - piece.address;
		vec_push(table->all, piece);
		while (begun.count && end_of(&begun.at[0]) <= at)
			begun_pop(begun.at, &begun.count);
	}
	vec_free(begun);
}

enum namelessness jit_map_read(struct binary *binary)
{
	struct function_table *table = &binary->functions;
	VEC(struct code_symbol) listed = { 0 };
	enum namelessness why_not;
	struct file file = { .fd = search_jit_map(binary, &why_not) };
	SCOPED(text) bytes = { 0 };

	if (file.fd < 0)
		return why_not;
	bool is_read = fstat(file.fd, &file.status) == 0 && file.status.st_size <= LARGEST_MAP;

	file.size = (uint64_t)file.status.st_size;
	is_read = is_read && file_append(&file, 0, file.size, &bytes, &(struct error){ 0 });
	close(file.fd);
	/* A last line with no newline is still being written. */
	for (struct slice rest = text_slice(&bytes); is_read && slice_contains(rest, "\n");) {
		struct slice line = slice_cut(&rest, '\n');
		struct code_symbol function = { .index = (int)listed.count };

		if (!eat_hex(&line, &function.address) || !eat_hex(&line, &function.size) ||
		    function.size > UINT32_MAX || end_of(&function) <= function.address ||
		    !slice_until_nul(slice_trim(line)).len)
			continue;
		function.name = arena_string(&table->arena, slice_trim(line));
		vec_push(listed, function);
	}
	vec_sort(listed, compare_addresses);
	add_pieces(table, listed.at, listed.count);
	vec_free(listed);
	return table->all.count || (is_read && !bytes.len) ? NAMELESS_UNLISTED : NAMELESS_DAMAGED;
}
