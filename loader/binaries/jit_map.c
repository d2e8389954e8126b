#include "loader/binaries/jit_map.h"

#include <unistd.h>

#include "loader/binaries/search.h"

enum { LARGEST_MAP = 1 << 30 };

static bool eat_hex(struct slice *line, uint64_t *value)
{
	slice_eat(line, "0x");
	return slice_eat_number(line, 16, value) && slice_eat(line, " ");
}

/* A map has no times, so where two functions had an address in turn, nothing tells which one a sample is in. */
static void mark_reused(struct function_table *table, const struct function_table *listed)
{
	vec_each(old, listed->all) {
		size_t at = vec_count_leading(one, table->all, one->address < old->address);

		/* The next few are enough to show a reuse, and keep a map of huge functions from taking quadratic time.
		 */
		for (size_t end = MIN(at + 64, table->all.count);
		     at < end && table->all.at[at].address - old->address < old->size; at++)
			table->all.at[at].is_unsure |= strcmp(table->all.at[at].name, old->name) != 0;
	}
}

enum namelessness jit_map_read(struct binary *binary)
{
	struct function_table *table = &binary->functions, listed = { 0 };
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
		struct code_symbol function = { .rank = (int)table->all.count };

		if (!eat_hex(&line, &function.address) || !eat_hex(&line, &function.size) || !function.size ||
		    !slice_until_nul(slice_trim(line)).len)
			continue;
		function.name = arena_string(&table->arena, slice_trim(line));
		vec_push(table->all, function);
	}
	vec_copy(listed.all, table->all);
	function_table_sort(table);
	mark_reused(table, &listed);
	function_table_free(&listed);
	return table->all.count || (is_read && !bytes.len) ? NAMELESS_UNLISTED : NAMELESS_DAMAGED;
}
