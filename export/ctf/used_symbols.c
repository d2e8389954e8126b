#include "export/ctf/used_symbols.h"

#include "base/text/escape.h"
#include "loader/ctf/layout.h"

enum { ADDRESSES_REMEMBERED = 16384 };

struct used_symbols {
	const struct symbols *symbols;
	unsigned long_size;
	pthread_mutex_t lock;
	bool *is_used;
	_Atomic(uint64_t) seen[ADDRESSES_REMEMBERED];
};

struct used_symbols *used_symbols_new(const struct recording *recording)
{
	struct target *target = recording->buffers.at[0]->target;

	vec_each(buffer, recording->buffers)
		if ((*buffer)->relocation || (*buffer)->target != target)
			return NULL;
	if (recording_has_several(recording) || !symbols_count(target_symbols(target)))
		return NULL;
	struct used_symbols *used = NEW(struct used_symbols);

	used->symbols = target_symbols(target);
	used->long_size = target->long_size;
	used->is_used = NEW_ARRAY(bool, symbols_count(used->symbols) + 1);
	pthread_mutex_init(&used->lock, NULL);
	return used;
}

void used_symbols_free(struct used_symbols *used)
{
	if (used)
		free(used->is_used);
	free(used);
}

/* Most addresses come again and again, so a cache of those already seen saves the search and the lock. */
static inline void add_address(struct used_symbols *used, uint64_t address)
{
	_Atomic(uint64_t) *seen = &used->seen[idmap_hash(address) % ADDRESSES_REMEMBERED];
	struct symbol symbol;

	if (atomic_load_explicit(seen, memory_order_relaxed) == address ||
	    !symbols_find(used->symbols, address, &symbol))
		return;
	atomic_store_explicit(seen, address, memory_order_relaxed);
	pthread_mutex_lock(&used->lock);
	symbols_mark(used->symbols, address, used->is_used);
	pthread_mutex_unlock(&used->lock);
}

void used_symbols_add(struct used_symbols *used, struct formatter *formatter, const struct row *row)
{
	const struct event_type *type = row->type;
	uint64_t value;

	if (!used)
		return;
	for (const struct field *field = type->fields + type->common_count; field < type->fields + type->field_count;
	     field++)
		if (field->kind == FIELD_INTEGER && field->size == used->long_size && !field->is_signed &&
		    field_integer(field, row->payload, &value))
			add_address(used, value);
	if (row_sample(row))
		add_address(used, row_sample(row)->place.ip);
	if (!type_is_stack(type) && !row_has_chain(row))
		return;
	struct frames frames = formatter_frames(formatter, row);

	for (struct slice rest = frames.words; rest.len >= frames.word_size; rest = slice_from(rest, frames.word_size))
		add_address(used, load_unsigned(rest.at, frames.word_size, type->target->swap));
}

void used_symbols_write(const struct used_symbols *used, struct text *out)
{
	SCOPED(text) kallsyms = { 0 };

	if (used && memchr(used->is_used, true, symbols_count(used->symbols)))
		symbols_write_marked(used->symbols, used->is_used, 2 * used->long_size, &kallsyms);
	for (struct slice rest = text_slice(&kallsyms); rest.len;) {
		text_string(out, CTF_SYMBOL_PREFIX);
		escape_lines(out, slice_cut(&rest, '\n'));
		text_char(out, '\n');
	}
}
