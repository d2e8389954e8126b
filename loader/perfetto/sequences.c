#include "base/containers/string_table.h"
#include "loader/perfetto/perfetto.h"
#include "loader/symbols/stand_in.h"

enum { FEWEST_POINTERS = 16, POINTERS_OF_ANY_PASS = 256, MOST_FIELDS_OF_ENTRY = 8192 };

static uint64_t key_of(uint32_t kind, uint64_t index)
{
	return hash_mixed(hash_mixed(0, kind), index);
}

static void clear_state(struct sequence *sequence)
{
	idmap_clear(&sequence->keys);
	sequence->interned.count = 0;
	arena_free(&sequence->arena);
	sequence->arena = (struct arena){ 0 };
	sequence->default_clock = 0;
	sequence->default_track = sequence->thread_track = 0;
	sequence->pointers = NULL;
	sequence->bytes_of_pass = 0;
	sequence->has_state = false;
}

static struct pointer_table *new_table(struct perfetto *perfetto, uint32_t pass, uint32_t count)
{
	struct pointer_table *table = arena_alloc(&perfetto->arena, sizeof(*table) + count * sizeof(*table->functions));

	table->pass = pass;
	table->count = count;
	return table;
}

/* Earlier bundles may be being decoded with the table, so one that is too small is copied, and stays as it is. */
static void add_kernel_symbol(struct perfetto *perfetto, struct sequence *sequence, struct slice entry)
{
	uint64_t index = wire_number(entry, INTERNED_INDEX);
	struct slice name = wire_bytes(entry, INTERNED_TEXT);
	struct pointer_table *table = sequence->pointers;

	if (may_be_stand_in(index))
		index = stand_in_function(index);
	/* Each pointer takes some bytes, so a higher index is damage, and must not size the table. */
	if (index > MIN(POINTERS_OF_ANY_PASS + sequence->bytes_of_pass, INT32_MAX / 8) || !name.len)
		return;
	if (!table || index >= table->count) {
		sequence->pointers = new_table(perfetto, table ? table->pass : ++perfetto->sequences.passes,
					       (uint32_t)MAX(2 * index, FEWEST_POINTERS));
		for (uint32_t i = 0; table && i < table->count; i++)
			sequence->pointers->functions[i] = table->functions[i];
	}
	if (!sequence->pointers->functions[index])
		sequence->pointers->functions[index] = types_add_function(&perfetto->types, name) + 1;
}

/* An entry is gone through each time that it is used, so one with far more fields than any needs is left out. */
static void intern(struct sequence *sequence, const struct wire_field *entry)
{
	size_t fields = 0;

	wire_each(field, entry->bytes)
		if (++fields > MOST_FIELDS_OF_ENTRY)
			return;
	uint32_t place = idmap_add(&sequence->keys, key_of(entry->number, wire_number(entry->bytes, INTERNED_INDEX)));

	if (place == sequence->interned.count)
		vec_push(sequence->interned, (struct slice){ 0 });
	sequence->interned.at[place] = arena_slice(&sequence->arena, entry->bytes);
}

struct sequence *sequences_take(struct perfetto *perfetto, const struct packet *packet)
{
	struct sequences *sequences = &perfetto->sequences;
	uint32_t number = idmap_add(&sequences->ids, packet->sequence);
	bool is_new = number == sequences->all.count;

	if (is_new)
		vec_push(sequences->all, NEW(struct sequence));
	struct sequence *sequence = sequences->all.at[number];
	bool follows_damage = sequence->damages_seen != perfetto->lanes.damages;
	bool follows_drop = packet->follows_drop && !is_new && !packet->is_first;

	bool follows_loss = !is_new && (follows_drop || follows_damage);

	sequence->has_untold_loss |= follows_loss;
	sequence->losses += follows_drop;
	sequence->damages_seen = perfetto->lanes.damages;
	if (is_new || packet->clears_state || packet->is_first || follows_loss) {
		clear_state(sequence);
		sequence->generation = ++sequences->generations;
	}
	sequence->has_state |= packet->clears_state;
	sequence->bytes_of_pass += packet->bytes.len;
	if (packet->has_defaults) {
		sequence->default_clock = packet_default_clock(packet);
		sequence->default_track = packet_default_track(packet);
	}
	wire_each(entry, packet->interned) {
		if (entry.number == INTERNED_KERNEL_SYMBOL)
			add_kernel_symbol(perfetto, sequence, entry.bytes);
		else if (!packet->is_for_perfetto)
			intern(sequence, &entry);
	}
	return sequence;
}

struct slice sequence_interned(const struct sequence *sequence, enum interned_field kind, uint64_t index)
{
	uint32_t place = idmap_find(&sequence->keys, key_of(kind, index));

	return place == IDMAP_ABSENT ? slice_of("") : sequence->interned.at[place];
}

const struct pointer_table *sequence_pointers(struct perfetto *perfetto, struct sequence *sequence)
{
	if (sequence->pointers)
		return sequence->pointers;
	struct pointer_table *table = new_table(perfetto, ++perfetto->sequences.passes, 0);

	/* A recorder without symbols does not tell where a pass begins, so each bundle has to count as one. */
	if (sequence->has_state)
		sequence->pointers = table;
	return table;
}

void sequences_free(struct sequences *sequences)
{
	vec_each(sequence, sequences->all) {
		idmap_free(&(*sequence)->keys);
		vec_free((*sequence)->interned);
		arena_free(&(*sequence)->arena);
		free(*sequence);
	}
	vec_free(sequences->all);
	idmap_free(&sequences->ids);
}
