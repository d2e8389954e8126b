/*
 * Chooses which types and buffers an event map uses. A recording may tell the same thing in several ways, as with
 * sched_waking and sched_wakeup, or with two buffers; then only one is used. It may also have half of a pair, as an
 * entry without its exit; then that half is not used.
 */
#include "loader/reader.h"
#include "model/pass/block_pass.h"
#include "model/state/event_map_private.h"

/* With so many formats and so many that occur, the recorder was asked for them all and not for a few. */
enum { FORMATS_OF_ALL_SYSCALLS = 200, MANY_SYSCALLS = 10 };

/* How many events of one type that has a rule there are on one CPU of one buffer. */
struct type_count {
	const struct buffer *buffer;
	uint16_t type, cpu;
	uint64_t events;
};
struct type_counts {
	struct idmap keys;
	VEC(struct type_count) all;
};

static void type_counts_free(struct type_counts *type_counts)
{
	idmap_free(&type_counts->keys);
	vec_free(type_counts->all);
}

static void add_count(struct type_counts *type_counts, const struct buffer *buffer, const struct key *key,
		      uint64_t events)
{
	uint32_t number =
		idmap_add(&type_counts->keys, (uint64_t)buffer->number << 32 | type_and_cpu_key(key->type, key->cpu));

	if (number == type_counts->all.count)
		vec_push(type_counts->all, (struct type_count){ .buffer = buffer, .type = key->type, .cpu = key->cpu });
	type_counts->all.at[number].events += events;
}

static void count_rows(struct type_counts *type_counts, const struct event_map *event_map, struct block *block)
{
	const struct summary *summary = block_summary(block);
	uint32_t *counts = NEW_ARRAY(uint32_t, summary->key_count);

	row_bitmap_count_keys(&row_bitmap_all, summary, counts);
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (event_map->bound_rules[summary->dictionary[i].type].rule)
			add_count(type_counts, block->stream->buffer, &summary->dictionary[i], counts[i]);
	free(counts);
}

/*
 * This is the cheap form of count_rows(), for when it is enough to know what occurs. @last_seen has, for each type, the
 * stream and CPU that it was last found on.
 */
static void note_keys(struct type_counts *type_counts, const struct event_map *event_map, struct block *block,
		      uint64_t *last_seen)
{
	const struct summary *summary = block_summary(block);

	for (const struct key *key = summary->dictionary; key < summary->dictionary + summary->key_count; key++) {
		uint64_t place = (block->stream->number + UINT64_C(1)) << 16 | key->cpu;

		if (last_seen[key->type] != place && event_map->bound_rules[key->type].rule)
			add_count(type_counts, block->stream->buffer, key, 1);
		last_seen[key->type] = place;
	}
}

static bool has_rival_buffers(const struct recording *recording)
{
	return recording->buffers.count > recording->sources.count;
}

static struct type_counts count_events(const struct event_map *event_map)
{
	struct recording *recording = event_map->trace->recording;
	uint64_t *last_seen = NEW_ARRAY(uint64_t, recording->catalog.types.count);
	struct type_counts type_counts = { 0 };

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		for (uint32_t number = 0, count = trace_blocks_until(stream, event_map->until); number < count;
		     number++) {
			if (has_rival_buffers(recording) || stream->source->cut_record.len)
				count_rows(&type_counts, event_map, stream_block(stream, number));
			else
				note_keys(&type_counts, event_map, stream_block(stream, number), last_seen);
		}
	}
	free(last_seen);
	return type_counts;
}

/*
 * Does a cut hold the events that its record counts? Someone may have truncated or edited the file, or its format may
 * have changed what the events mean.
 */
static bool fits_description(const struct event_map *event_map, const struct type_counts *type_counts,
			     const struct source *source)
{
	const struct coverage *coverage = &event_map->sources[source->number];
	uint64_t *counts = NEW_ARRAY(uint64_t, coverage->types.count);
	bool fits = true;

	vec_each(found, type_counts->all) {
		const struct cut_type *type =
			coverage_find_type(coverage, recording_type(event_map->trace->recording, found->type));

		if (type && found->buffer->source == source)
			counts[type - coverage->types.at] += found->events;
	}
	/* Sightings are bound later, so they have not been counted. */
	for (size_t i = 0; i < coverage->types.count; i++)
		fits &= !coverage->types.at[i].is_used ||
			slice_is(coverage->type_names.all.at[i], sighting_rule.event) ||
			coverage->types.at[i].events == counts[i];
	free(counts);
	return fits;
}

static void read_cut_record(struct event_map *event_map, const struct type_counts *type_counts, struct source *source)
{
	struct coverage *coverage = &event_map->sources[source->number];
	struct cut_record *record = &event_map->cut_records[source->number];

	if (!source->cut_record.len)
		return;
	if (!cut_record_read(source, record, coverage)) {
		source_add_note(source,
				"what it says of being a cut is damaged, or from a later trnav, so it is not used");
	} else if (coverage->is_cut_described && !fits_description(event_map, type_counts, source)) {
		source_add_note(source,
				"it does not hold the events that were cut, so the state at its start is not used");
		cut_record_distrust(record, coverage);
	}
}

/* Uses the buffers that have the clock of the switches, as events on another clock cannot be put in order with them. */
static void use_buffers(struct event_map *event_map, const struct type_counts *type_counts)
{
	const struct recording *recording = event_map->trace->recording;

	vec_each(source, recording->sources) {
		const struct type_count *leader = NULL;

		vec_each(found, type_counts->all)
			if (found->buffer->source == *source &&
			    (!leader || (event_map->bound_rules[found->type].rule->kind == STATE_SWITCH &&
					 event_map->bound_rules[leader->type].rule->kind != STATE_SWITCH)))
				leader = found;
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

/* Was every system call recorded? One type for all exits shows that; with a type for each call, it is a guess. */
static bool has_all_syscalls(const struct choice *choice, const struct source *source)
{
	const struct event_map *event_map = choice->event_map;
	size_t formats = 0, occurring = 0;
	bool lacks_some = false;

	vec_each(type, event_map->trace->recording->catalog.types) {
		const struct bound_rule *bound = &event_map->bound_rules[(*type)->number];

		if ((*type)->target != &source->target || !bound->rule || bound->rule->exec_context != EXEC_SYSCALL ||
		    !bound->rule->partner)
			continue;
		if (bound->source && is_left_out(choice, (*type)->number)) {
			lacks_some |= bound->stem.len > 0;
		} else if (bound->rule->kind == STATE_LEAVE) {
			if (bound->source && !bound->stem.len)
				return true;
			formats++;
			occurring += !!bound->source;
		}
	}
	bool seems_all = formats >= FORMATS_OF_ALL_SYSCALLS && occurring >= MANY_SYSCALLS;

	return (seems_all || source->provenance.has_all_syscalls) && !lacks_some;
}

static bool has_partner(const struct choice *choice, const struct bound_rule *bound)
{
	vec_each(other, choice->occurring) {
		const struct event_type *type = recording_type(choice->event_map->trace->recording, *other);
		const struct bound_rule *partner = &choice->event_map->bound_rules[*other];

		if (partner->source == bound->source && !is_left_out(choice, *other) &&
		    strcmp(type_plain_system(type), bound->rule->system) == 0 &&
		    rule_spells(bound->rule->partner, bound->stem, type->plain_name))
			return true;
	}
	return false;
}

static bool is_usable(const struct choice *choice, uint16_t number)
{
	const struct bound_rule *bound = &choice->event_map->bound_rules[number];
	const struct coverage *coverage = &choice->event_map->sources[bound->source->number];
	const struct event_rule *rule = bound->rule;

	/* A type that a cut will not hold is as if it had not been recorded, unless it is one of the scheduler's. */
	if (is_left_out(choice, number) && !state_event_is_of_scheduler(rule->kind))
		return false;
	if (coverage->is_cut_described) {
		const struct cut_type *described =
			coverage_find_type(coverage, recording_type(choice->event_map->trace->recording, number));

		return described && described->is_used;
	}
	if (!rule->partner || (rule->is_named_syscall && coverage->has_all_syscalls))
		return true;
	/* An entry with no recorded exit would never end. But in a cut, an exit's entry may lie before the start. */
	return (bound->source->cut_record.len && (rule->kind == STATE_LEAVE || rule->kind == STATE_RETURN)) ||
	       has_partner(choice, bound) || (rule->duration && coverage->lacks_entries);
}

/* Of two types that tell the same thing, is @rival preferred to @number? */
static bool outranks(const struct choice *choice, uint16_t rival, uint16_t number)
{
	const struct bound_rule *own = &choice->event_map->bound_rules[number];
	const struct bound_rule *other = &choice->event_map->bound_rules[rival];

	/* The same event may be recorded twice, and then the first type is used. */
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
	const struct bound_rule *bound = &choice->event_map->bound_rules[number];

	vec_each(other, choice->usable) {
		const struct bound_rule *rival = &choice->event_map->bound_rules[*other];

		if (rival->source == bound->source && rival->rule->kind == bound->rule->kind &&
		    rival->rule->exec_context == bound->rule->exec_context && outranks(choice, *other, number))
			return true;
	}
	return false;
}

/* Is a type of this rule used already? A rule for many system calls has a type for each. */
static bool has_used_sibling(const struct choice *choice, const struct bound_rule *bound, const bool *is_used)
{
	vec_each(other, choice->usable) {
		const struct bound_rule *sibling = &choice->event_map->bound_rules[*other];

		if (is_used[*other] && sibling->rule == bound->rule && sibling->source == bound->source)
			return true;
	}
	return false;
}

/*
 * Many types first occur late, such as a fork or a rare interrupt. A guess expects every type that would be used if it
 * did occur, as one that never does costs nothing.
 */
static void expect_unseen_types(struct choice *choice, bool *is_used)
{
	const struct recording *recording = choice->event_map->trace->recording;
	size_t seen = choice->usable.count;

	vec_each(type, recording->catalog.types) {
		struct bound_rule *bound = &choice->event_map->bound_rules[(*type)->number];

		if (!bound->rule || bound->occurs)
			continue;
		vec_each(source, recording->sources)
			if ((*type)->target == &(*source)->target)
				bound->source = *source;
		if (bound->stem.len)
			is_used[(*type)->number] = has_used_sibling(choice, bound, is_used);
		else if (bound->source)
			vec_push(choice->usable, (*type)->number);
	}
	for (size_t i = seen; i < choice->usable.count; i++)
		is_used[choice->usable.at[i]] = !is_outranked(choice, choice->usable.at[i]);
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
		if (event_map->bound_rules[i].source)
			vec_push(choice.occurring, (uint16_t)i);
	vec_each(number, choice.occurring)
		if (is_usable(&choice, *number))
			vec_push(choice.usable, *number);
	vec_each(number, choice.usable)
		is_used[*number] = !is_outranked(&choice, *number);
	if (event_map->is_guess)
		expect_unseen_types(&choice, is_used);
	for (size_t i = 0; i < recording->catalog.types.count; i++) {
		struct bound_rule *bound = &event_map->bound_rules[i];

		if (is_used[i])
			continue;
		bound->is_waking = bound->source && bound->rule->is_early;
		bound->rule = NULL;
	}
	free(is_used);
	vec_free(choice.occurring);
	vec_free(choice.usable);
}

static void offer_buffer(struct event_map *event_map, const struct type_count *found)
{
	uint32_t number = idmap_add(&event_map->busiest_numbers, type_and_cpu_key(found->type, found->cpu));

	if (number == event_map->busiest.count)
		vec_push(event_map->busiest, (struct busiest_buffer){ .type = found->type, .cpu = found->cpu });
	struct busiest_buffer *busiest = &event_map->busiest.at[number];

	busiest->has_rival = busiest->events;
	if (found->events > busiest->events) {
		busiest->buffer = found->buffer->number;
		busiest->events = found->events;
	}
}

static unsigned losses_of_rule(const struct event_rule *rule)
{
	if (rule->kind == STATE_SWITCH || rule->kind == STATE_WAKEUP || rule->kind == STATE_MIGRATION)
		return LOST_SCHEDULING;
	if (!rule->partner)
		return 0;
	return rule->exec_context == EXEC_FUNCTION ? LOST_CALLS : LOST_CONTEXTS;
}

static void add_to_coverage(struct event_map *event_map, const struct type_count *found)
{
	const struct event_rule *rule = event_map->bound_rules[found->type].rule;
	struct coverage *coverage = &event_map->sources[found->buffer->source->number];

	event_map->buffers[found->buffer->number].losses |= losses_of_rule(rule);
	coverage->has_kind[rule->kind] = true;
	coverage->has_context[rule->exec_context] |= !!rule->partner;
	coverage->has_wakeups |= rule->kind == STATE_WAKEUP && (!rule->has_no_rival || rule->is_of_tracer);
	coverage->is_of_wakeup_tracer |= rule->is_of_tracer;
	coverage->has_all_switches |= rule->kind == STATE_SWITCH && !rule->is_of_tracer;
	coverage->wakes_early |= rule->is_early;
	coverage->lacks_prev_state |= rule->lacks_prev_state;
	if (found->cpu != CPU_UNKNOWN)
		coverage_cpu(coverage, found->cpu)->has_switches |= rule->kind == STATE_SWITCH;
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
		const struct bound_rule *bound = &event_map->bound_rules[i];

		if (bound->rule && bound->source == source &&
		    (!filter || filter_evaluate_type(filter, (uint16_t)i) != MATCH_YES))
			kinds |= losses_of_rule(bound->rule) | LOST_ANY;
	}
	if (filter)
		filter_free(filter);
	if (!kinds)
		return;
	source_add_note(source, "it is a cut that does not say which events its filter left out, so much is unknown");
	coverage_add_gap(coverage, kinds, CPU_UNKNOWN, (struct gap){ .from = POSITION_START, .to = POSITION_END });
}

/* Is the source a cut of a recording whose event map used such a type? The cut itself may hold no event of it. */
static bool whole_has_used(const struct coverage *coverage, const char *pattern)
{
	for (size_t i = 0; coverage->is_cut_described && i < coverage->types.count; i++)
		if (coverage->types.at[i].is_used &&
		    rule_spells(pattern, slice_of(""), coverage->type_names.all.at[i].at))
			return true;
	return false;
}

static bool lacks_entries(const struct event_map *event_map, const struct type_counts *type_counts,
			  const struct source *source)
{
	const struct coverage *coverage = &event_map->sources[source->number];
	bool has_exits = false;

	if ((source->cut_record.len && !coverage->is_cut_described) || whole_has_used(coverage, "f*_entry"))
		return false;
	vec_each(found, type_counts->all) {
		enum call_edge edge =
			found->buffer->source == source ? event_map->graph->types[found->type].edge : EDGE_NONE;

		if (edge == EDGE_ENTRY)
			return false;
		has_exits |= edge == EDGE_EXIT;
	}
	return has_exits;
}

/* The function tracer's events are state events only beside those of a wakeup tracer. */
static void bind_sightings(struct event_map *event_map, const struct buffer *buffer)
{
	struct coverage *coverage = &event_map->sources[buffer->source->number];

	coverage->is_of_wakeup_tracer |= whole_has_used(coverage, "context_switch");
	coverage->has_all_switches |= whole_has_used(coverage, "sched_switch");
	if (!coverage->is_of_wakeup_tracer)
		return;
	vec_each(type, event_map->trace->recording->catalog.types)
		if ((*type)->target == buffer->target && type_is(*type, sighting_rule.system, sighting_rule.event))
			event_map->bound_rules[(*type)->number] =
				(struct bound_rule){ .rule = &sighting_rule, .source = buffer->source, .occurs = true };
}

void event_map_choose(struct event_map *event_map, const bool *left_out)
{
	struct recording *recording = event_map->trace->recording;
	SCOPED(type_counts) type_counts = count_events(event_map);

	vec_each(source, recording->sources) {
		read_cut_record(event_map, &type_counts, *source);
		event_map->sources[(*source)->number].lacks_entries = lacks_entries(event_map, &type_counts, *source);
	}
	use_buffers(event_map, &type_counts);
	vec_each(found, type_counts.all) {
		if (!event_map->buffers[found->buffer->number].is_used)
			continue;
		event_map->bound_rules[found->type].source = found->buffer->source;
		event_map->bound_rules[found->type].occurs = true;
		if (has_rival_buffers(recording))
			offer_buffer(event_map, found);
	}
	choose_types(event_map, left_out);
	vec_each(found, type_counts.all) {
		const struct event_rule *rule = event_map->bound_rules[found->type].rule;

		if (rule && event_map->buffers[found->buffer->number].is_used &&
		    (rule_is_of_user_space(rule) ||
		     is_busiest_buffer(event_map, found->type, found->cpu, found->buffer)))
			add_to_coverage(event_map, found);
	}
	vec_each(buffer, recording->buffers)
		bind_sightings(event_map, *buffer);
	vec_each(source, recording->sources)
		doubt_thinned_types(event_map, *source);
}
