/* Which types and buffers to use, where a recording tells the same thing in several ways, or only half of it. */
#include "loader/reader.h"
#include "model/pass/block_pass.h"
#include "model/state/readings.h"

/* With so many formats and so many that occur, the recorder was asked for them all and not for a few. */
enum { FORMATS_OF_ALL_SYSCALLS = 200, MANY_SYSCALLS = 10 };

/* The events of one type that matters, on one CPU of one buffer. */
struct share {
	const struct buffer *buffer;
	uint16_t type, cpu;
	uint64_t events;
};
struct tally {
	struct idmap keys;
	VEC(struct share) shares;
};

static void tally_free(struct tally *tally)
{
	idmap_free(&tally->keys);
	vec_free(tally->shares);
}

static void add_share(struct tally *tally, const struct buffer *buffer, const struct key *key, uint64_t events)
{
	uint32_t number = idmap_add(&tally->keys, (uint64_t)buffer->number << 32 | claim_key(key->type, key->cpu));

	if (number == tally->shares.count)
		vec_push(tally->shares, (struct share){ .buffer = buffer, .type = key->type, .cpu = key->cpu });
	tally->shares.at[number].events += events;
}

static void count_rows(struct tally *tally, const struct event_map *event_map, struct block *block)
{
	const struct summary *summary = block_summary(block);
	uint32_t *counts = NEW_ARRAY(uint32_t, summary->key_count);

	row_bitmap_count_keys(&row_bitmap_all, summary, counts);
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (event_map->readings[summary->dictionary[i].type].rule)
			add_share(tally, block->stream->buffer, &summary->dictionary[i], counts[i]);
	free(counts);
}

/* Knowing what occurs is mostly enough. @last_seen has, by type, the stream and CPU that it was last found on. */
static void note_keys(struct tally *tally, const struct event_map *event_map, struct block *block, uint64_t *last_seen)
{
	const struct summary *summary = block_summary(block);

	for (const struct key *key = summary->dictionary; key < summary->dictionary + summary->key_count; key++) {
		uint64_t place = (block->stream->number + UINT64_C(1)) << 16 | key->cpu;

		if (last_seen[key->type] != place && event_map->readings[key->type].rule)
			add_share(tally, block->stream->buffer, key, 1);
		last_seen[key->type] = place;
	}
}

static bool has_rival_buffers(const struct recording *recording)
{
	return recording->buffers.count > recording->sources.count;
}

static struct tally tally_events(const struct event_map *event_map)
{
	struct recording *recording = event_map->trace->recording;
	uint64_t *last_seen = NEW_ARRAY(uint64_t, recording->catalog.types.count);
	struct tally tally = { 0 };

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++) {
			if (has_rival_buffers(recording) || stream->source->cut_record.len)
				count_rows(&tally, event_map, stream_block(stream, number));
			else
				note_keys(&tally, event_map, stream_block(stream, number), last_seen);
		}
	}
	free(last_seen);
	return tally;
}

/* Someone may have cut the file short or edited it, or its format may have changed what the events mean. */
static bool fits_description(const struct event_map *event_map, const struct tally *tally, const struct source *source)
{
	const struct coverage *coverage = &event_map->sources[source->number];
	uint64_t *counts = NEW_ARRAY(uint64_t, coverage->types.count);
	bool fits = true;

	vec_each(share, tally->shares) {
		const struct cut_type *type =
			coverage_find_type(coverage, recording_type(event_map->trace->recording, share->type));

		if (type && share->buffer->source == source)
			counts[type - coverage->types.at] += share->events;
	}
	for (size_t i = 0; i < coverage->types.count; i++)
		fits &= !coverage->types.at[i].is_used || coverage->types.at[i].events == counts[i];
	free(counts);
	return fits;
}

static void read_cut_record(struct event_map *event_map, const struct tally *tally, struct source *source)
{
	struct coverage *coverage = &event_map->sources[source->number];
	struct cut_record *record = &event_map->cut_records[source->number];

	if (!source->cut_record.len)
		return;
	if (!cut_record_read(source, record, coverage)) {
		source_add_note(source,
				"what it says of being a cut is damaged, or from a later trnav, so it is not used");
	} else if (coverage->is_cut_described && !fits_description(event_map, tally, source)) {
		source_add_note(source,
				"it does not hold the events that were cut, so the state at its start is not used");
		cut_record_distrust(record, coverage);
	}
}

/* Events on another clock than the switches' cannot be put in order with them. */
static void use_buffers(struct event_map *event_map, const struct tally *tally)
{
	const struct recording *recording = event_map->trace->recording;

	vec_each(source, recording->sources) {
		const struct share *leader = NULL;

		vec_each(share, tally->shares)
			if (share->buffer->source == *source &&
			    (!leader || (event_map->readings[share->type].rule->kind == STATE_SWITCH &&
					 event_map->readings[leader->type].rule->kind != STATE_SWITCH)))
				leader = share;
		vec_each(buffer, recording->buffers)
			if (leader && (*buffer)->source == *source)
				event_map->buffers[(*buffer)->number].is_used =
					!(*buffer)->has_no_time &&
					strcmp((*buffer)->clock, leader->buffer->clock) == 0 &&
					(*buffer)->is_in_ticks == leader->buffer->is_in_ticks;
	}
}

struct choice {
	struct event_map *event_map;
	const bool *left_out;
	VEC(uint16_t) occurring, usable;
};

static bool is_left_out(const struct choice *choice, size_t type)
{
	return choice->left_out && choice->left_out[type];
}

static bool has_all_syscalls(const struct choice *choice, const struct source *source)
{
	const struct event_map *event_map = choice->event_map;
	size_t formats = 0, occurring = 0;
	bool lacks_some = false;

	vec_each(type, event_map->trace->recording->catalog.types) {
		const struct reading *reading = &event_map->readings[(*type)->number];

		if ((*type)->target != &source->target || !reading->rule ||
		    reading->rule->exec_context != EXEC_SYSCALL || !reading->rule->partner)
			continue;
		if (reading->source && is_left_out(choice, (*type)->number)) {
			lacks_some |= reading->stem.len > 0;
		} else if (reading->rule->kind == STATE_LEAVE) {
			if (reading->source && !reading->stem.len)
				return true;
			formats++;
			occurring += !!reading->source;
		}
	}
	return formats >= FORMATS_OF_ALL_SYSCALLS && occurring >= MANY_SYSCALLS && !lacks_some;
}

static bool has_partner(const struct choice *choice, const struct reading *reading)
{
	vec_each(other, choice->occurring) {
		const struct event_type *type = recording_type(choice->event_map->trace->recording, *other);
		const struct reading *partner = &choice->event_map->readings[*other];

		if (partner->source == reading->source && !is_left_out(choice, *other) &&
		    strcmp(type_plain_system(type), reading->rule->system) == 0 &&
		    rule_spells(reading->rule->partner, reading->stem, type->plain_name))
			return true;
	}
	return false;
}

static bool is_usable(const struct choice *choice, uint16_t number)
{
	const struct reading *reading = &choice->event_map->readings[number];
	const struct coverage *coverage = &choice->event_map->sources[reading->source->number];
	const struct event_rule *rule = reading->rule;

	/* What a cut will not hold is as if it had not been recorded, but for what changes a task's status. */
	if (is_left_out(choice, number) && !state_event_is_of_scheduler(rule->kind))
		return false;
	if (coverage->is_cut_described) {
		const struct cut_type *described =
			coverage_find_type(coverage, recording_type(choice->event_map->trace->recording, number));

		return described && described->is_used;
	}
	if (!rule->partner || (rule->is_named_syscall && coverage->has_all_syscalls))
		return true;
	/* A beginning whose end is not recorded would never end; but in a cut, a beginning may lie before the start. */
	return (reading->source->cut_record.len && (rule->kind == STATE_LEAVE || rule->kind == STATE_RETURN)) ||
	       has_partner(choice, reading);
}

/* Of two types that tell the same, does the one called @rival win? */
static bool outranks(const struct choice *choice, uint16_t rival, uint16_t number)
{
	const struct reading *own = &choice->event_map->readings[number];
	const struct reading *other = &choice->event_map->readings[rival];

	/* The same event may be recorded twice. */
	if (other->rule == own->rule)
		return rival < number && slice_equal(other->stem, own->stem) &&
		       !recording_type(choice->event_map->trace->recording, number)->is_variant;
	if (own->rule->has_no_rival || other->rule->has_no_rival)
		return false;
	if (is_left_out(choice, rival) != is_left_out(choice, number))
		return is_left_out(choice, number);
	return other->rule->rank < own->rule->rank;
}

static bool is_outranked(const struct choice *choice, uint16_t number)
{
	const struct reading *reading = &choice->event_map->readings[number];

	vec_each(other, choice->usable) {
		const struct reading *rival = &choice->event_map->readings[*other];

		if (rival->source == reading->source && rival->rule->kind == reading->rule->kind &&
		    rival->rule->exec_context == reading->rule->exec_context && outranks(choice, *other, number))
			return true;
	}
	return false;
}

static void choose_types(struct event_map *event_map, const bool *left_out)
{
	const struct recording *recording = event_map->trace->recording;
	struct choice choice = { .event_map = event_map, .left_out = left_out };
	bool *is_used = NEW_ARRAY(bool, recording->catalog.types.count);

	vec_each(source, recording->sources) {
		struct coverage *coverage = &event_map->sources[(*source)->number];
		bool may_have_all = !coverage->is_cut_described || coverage->has_all_syscalls;

		if (!coverage->is_cut_described || left_out)
			coverage->has_all_syscalls = may_have_all && has_all_syscalls(&choice, *source);
	}
	for (size_t i = 0; i < recording->catalog.types.count; i++)
		if (event_map->readings[i].source)
			vec_push(choice.occurring, (uint16_t)i);
	vec_each(number, choice.occurring)
		if (is_usable(&choice, *number))
			vec_push(choice.usable, *number);
	vec_each(number, choice.usable)
		is_used[*number] = !is_outranked(&choice, *number);
	for (size_t i = 0; i < recording->catalog.types.count; i++) {
		struct reading *reading = &event_map->readings[i];

		if (is_used[i])
			continue;
		reading->is_waking = reading->source && reading->rule->is_early;
		reading->rule = NULL;
	}
	free(is_used);
	vec_free(choice.occurring);
	vec_free(choice.usable);
}

static void claim(struct event_map *event_map, const struct share *share)
{
	uint32_t number = idmap_add(&event_map->claims, claim_key(share->type, share->cpu));

	if (number == event_map->claimants.count)
		vec_push(event_map->claimants, (struct claimant){ 0 });
	if (share->events > event_map->claimants.at[number].events)
		event_map->claimants.at[number] = (struct claimant){ share->buffer->number, share->events };
}

static unsigned losses_of_rule(const struct event_rule *rule)
{
	if (rule->kind == STATE_SWITCH || rule->kind == STATE_WAKEUP || rule->kind == STATE_MIGRATION)
		return LOST_SCHEDULING;
	if (!rule->partner)
		return 0;
	return rule->exec_context == EXEC_FUNCTION ? LOST_CALLS : LOST_CONTEXTS;
}

static void cover(struct event_map *event_map, const struct share *share)
{
	const struct event_rule *rule = event_map->readings[share->type].rule;
	struct coverage *coverage = &event_map->sources[share->buffer->source->number];

	event_map->buffers[share->buffer->number].losses |= losses_of_rule(rule);
	coverage->has_kind[rule->kind] = true;
	coverage->has_context[rule->exec_context] |= !!rule->partner;
	coverage->has_wakeups |= rule->kind == STATE_WAKEUP && !rule->has_no_rival;
	coverage->wakes_early |= rule->is_early;
	coverage->lacks_prev_state |= rule->lacks_prev_state;
	if (share->cpu != CPU_UNKNOWN)
		coverage_cpu(coverage, share->cpu)->has_switches |= rule->kind == STATE_SWITCH;
}

/*
 * A cut with a filter but no holes may lack any event. One that took whole types, CPUs or tasks is like a recording
 * of those, whose events show what is missing; with any other filter, the types that it thinned out tell nothing.
 */
static void doubt_thinned_types(struct event_map *event_map, struct source *source)
{
	struct coverage *coverage = &event_map->sources[source->number];
	struct error err = { 0 };
	unsigned kinds = 0;

	if (!source->cut_filter || coverage->is_cut_described)
		return;
	struct filter *filter = filter_parse(event_map->trace, slice_of(source->cut_filter), &err);
	/* It does not parse if it names a type that it left out. */
	bool thins = filter ? filter_reads_contents(filter) : !!strpbrk(source->cut_filter, "=<>~/@");

	for (size_t i = 0; thins && i < event_map->trace->recording->catalog.types.count; i++) {
		const struct reading *reading = &event_map->readings[i];

		if (reading->rule && reading->source == source &&
		    (!filter || filter_evaluate_type(filter, (uint16_t)i) != MATCH_YES))
			kinds |= losses_of_rule(reading->rule) | LOST_ANY;
	}
	if (filter)
		filter_free(filter);
	if (!kinds)
		return;
	source_add_note(source, "it is a cut that does not say which events its filter left out, so much is unknown");
	coverage_add_gap(coverage, kinds, CPU_UNKNOWN, (struct gap){ .from = POSITION_START, .to = POSITION_END });
}

void event_map_choose(struct event_map *event_map, const bool *left_out)
{
	struct recording *recording = event_map->trace->recording;
	SCOPED(tally) tally = tally_events(event_map);

	vec_each(source, recording->sources)
		read_cut_record(event_map, &tally, *source);
	use_buffers(event_map, &tally);
	vec_each(share, tally.shares) {
		if (!event_map->buffers[share->buffer->number].is_used)
			continue;
		event_map->readings[share->type].source = share->buffer->source;
		if (has_rival_buffers(recording))
			claim(event_map, share);
	}
	choose_types(event_map, left_out);
	vec_each(share, tally.shares) {
		const struct event_rule *rule = event_map->readings[share->type].rule;

		if (rule && event_map->buffers[share->buffer->number].is_used &&
		    (rule_is_of_user_space(rule) || is_claimed_by(event_map, share->type, share->cpu, share->buffer)))
			cover(event_map, share);
	}
	vec_each(source, recording->sources)
		doubt_thinned_types(event_map, *source);
}
