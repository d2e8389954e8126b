#include "loader/symbols/symbols.h"

#include "base/containers/string_table.h"
#include "base/text/number.h"

struct entry {
	uint64_t address;
	uint32_t start, len; /* of the rest of its line: the name, and perhaps a tab and the module */
};

struct symbols {
	struct text kallsyms;
	VEC(struct entry) entries;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return COMPARE(a->start, b->start);
}

/* The kernel's own symbols come sorted and only those of modules do not, so sort that tail and merge it in. */
static void sort_entries(struct entry *entries, size_t count)
{
	size_t head = MIN(count, 1);

	while (head < count && entries[head - 1].address <= entries[head].address)
		head++;
	size_t tail = count - head;
	if (!tail)
		return;
	struct entry *sorted = memory_copy(entries + head, tail, sizeof(*sorted));

	qsort(sorted, tail, sizeof(*sorted), compare_entries);
	while (tail)
		entries[--count] =
			head && entries[head - 1].address > sorted[tail - 1].address ? entries[--head] : sorted[--tail];
	free(sorted);
}

/*
 * For an address inside a function, the search finds the last of its aliases. The kernel gives the first, so each group
 * of aliases is reversed.
 */
static void reverse_aliases(struct entry *entries, size_t count)
{
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && entries[end].address == entries[first].address)
			end++;
		for (size_t low = first, high = end - 1; low < high; low++, high--) {
			struct entry kept = entries[low];

			entries[low] = entries[high];
			entries[high] = kept;
		}
	}
}

struct symbols *symbols_parse(struct text kallsyms)
{
	struct symbols *symbols = NEW(struct symbols);

	text_room(&kallsyms, 0);
	symbols->kallsyms = kallsyms;
	for (struct slice rest = text_slice(&kallsyms); rest.len;) {
		struct slice line = slice_cut(&rest, '\n');
		uint64_t address;

		/* Absolute symbols are per-CPU offsets, "$x" marks ARM code, and 0 is an address that was hidden. */
		if (!slice_eat_number(&line, 16, &address) || !address || line.len < 4 || (line.at[1] | 0x20) == 'a' ||
		    line.at[3] == '$')
			continue;
		vec_push(symbols->entries,
			 (struct entry){ address, (uint32_t)(line.at + 3 - kallsyms.at), (uint32_t)line.len - 3 });
	}
	sort_entries(symbols->entries.at, symbols->entries.count);
	reverse_aliases(symbols->entries.at, symbols->entries.count);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	text_free(&symbols->kallsyms);
	vec_free(symbols->entries);
	free(symbols);
}

static bool describe(const struct symbols *symbols, const struct entry *entry, struct symbol *found)
{
	struct slice line = { symbols->kallsyms.at + entry->start, entry->len };
	const struct entry *next = entry;

	while (next < vec_last(symbols->entries) && next->address == entry->address && next - entry < 64)
		next++;
	found->name = slice_cut(&line, '\t');
	found->module = line;
	found->address = entry->address;
	found->is_code = strchr("tTwW", symbols->kallsyms.at[entry->start - 2]) && !slice_is(found->name, "_etext") &&
			 !slice_is(found->name, "_einittext");
	found->size = next->address - entry->address;
	return found->name.len && slice_is_printable(found->name) && slice_is_printable(found->module);
}

static const struct entry *entry_at(const struct symbols *symbols, uint64_t address)
{
	const struct entry *entries = symbols->entries.at;
	size_t low = 0, high = symbols->entries.count;

	/* Stopping at the first exact match picks the same one among aliases as trace-cmd does. */
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (entries[middle].address == address)
			return &entries[middle];
		if (entries[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && low < symbols->entries.count ? &entries[low - 1] : NULL;
}

bool symbols_find(const struct symbols *symbols, uint64_t address, struct symbol *found)
{
	const struct entry *entry = entry_at(symbols, address);

	return entry && describe(symbols, entry, found);
}

bool symbols_get(const struct symbols *symbols, size_t index, struct symbol *found)
{
	return describe(symbols, &symbols->entries.at[index], found);
}

uint64_t symbols_first_from(const struct symbols *symbols, uint64_t address)
{
	size_t below = vec_count_leading(entry, symbols->entries, entry->address < address);

	return below < symbols->entries.count ? symbols->entries.at[below].address : UINT64_MAX;
}

bool symbols_address_of(const struct symbols *symbols, struct slice name, uint64_t *address)
{
	vec_each(entry, symbols->entries) {
		struct slice line = { symbols->kallsyms.at + entry->start, entry->len };

		if (slice_equal(slice_cut(&line, '\t'), name)) {
			*address = entry->address;
			return true;
		}
	}
	return false;
}

bool symbols_find_last_alias(const struct symbols *symbols, uint64_t address, struct symbol *found)
{
	const struct entry *entry = entry_at(symbols, address);

	while (entry && entry > symbols->entries.at && entry[-1].address == entry->address)
		entry--;
	return entry && describe(symbols, entry, found);
}

size_t symbols_count(const struct symbols *symbols)
{
	return symbols->entries.count;
}

void symbols_mark(const struct symbols *symbols, uint64_t address, bool *marks)
{
	if (!symbols->entries.count || address < symbols->entries.at[0].address ||
	    address > vec_last(symbols->entries)->address)
		return;
	const struct entry *entry = entry_at(symbols, address);

	if (entry)
		marks[entry - symbols->entries.at] = true;
}

void symbols_mark_aliases(const struct symbols *symbols, uint64_t address, bool *marks)
{
	for (size_t i = 0; i < symbols->entries.count; i++)
		marks[i] |= symbols->entries.at[i].address == address;
}

static void write_entry(const struct symbols *symbols, const struct entry *entry, unsigned digits, struct text *out)
{
	/* The name follows a space, its kind and another space. */
	text_hex(out, entry->address, digits);
	text_add(out, (struct slice){ symbols->kallsyms.at + entry->start - 3, entry->len + 3 });
	text_char(out, '\n');
}

void symbols_write_marked(const struct symbols *symbols, const bool *marks, unsigned digits, struct text *out)
{
	const struct entry *entries = symbols->entries.at;
	bool needs_end = false;

	for (size_t first = 0, end = 0; first < symbols->entries.count; first = end) {
		bool is_marked = false;

		while (end < symbols->entries.count && entries[end].address == entries[first].address)
			is_marked |= marks[end++];
		for (size_t i = end; i-- > first;)
			if (marks[i] || (needs_end && !is_marked && i == end - 1))
				write_entry(symbols, &entries[i], digits, out);
		needs_end = is_marked;
	}
}

void symbols_keep_modules(struct symbols *symbols, bool (*test)(const void *context, struct slice module),
			  const void *context)
{
	struct slice last_tested = { 0 };
	bool is_kept = true;
	size_t kept = 0;

	vec_each(entry, symbols->entries) {
		struct slice module = { symbols->kallsyms.at + entry->start, entry->len };

		slice_cut(&module, '\t');
		if (!slice_equal(module, last_tested))
			is_kept = !module.len || test(context, module);
		last_tested = module;
		if (is_kept)
			symbols->entries.at[kept++] = *entry;
	}
	symbols->entries.count = kept;
}

void symbols_move(struct symbols *symbols, uint64_t distance)
{
	vec_each(entry, symbols->entries)
		entry->address += distance;
}

uint64_t symbols_digest(const struct symbols *symbols)
{
	return slice_hash(text_slice(&symbols->kallsyms)) ^
	       slice_hash((struct slice){ (const char *)symbols->entries.at,
					  symbols->entries.count * sizeof(struct entry) });
}
