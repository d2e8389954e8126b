#include "model/state/vocabulary.h"

#include <inttypes.h>
#include <limits.h>

#include "base/number.h"
#include "loader/syscalls.h"

/* With so many formats and so many that occur, the recorder was asked for them all and not for a few. */
enum { FORMATS_OF_ALL_SYSCALLS = 200, MANY_SYSCALLS = 10 };

/* Of the statuses in LTTng's dump, the one that is sure: it does not tell a task that runs from one that could. */
enum { DUMPED_AS_WAITING = 5 };

struct reading {
	const struct term *term; /* NULL if the type is not heeded */
	const struct field *fields[SLOT_COUNT], *actor;
	unsigned slots; /* a bit for each number that it has a field for */
	int priority_bias, other_priority_bias;
	bool is_recorders;
	struct span stem;
	const struct source *source; /* NULL if it never occurs */
};

struct buffer_use {
	bool is_heeded, has_facts, has_scheduling;
};

/* The buffer that has most events of one type on one CPU. */
struct claimant {
	uint32_t buffer;
	uint64_t events;
};

static uint64_t claim_key(uint16_t type, uint16_t cpu)
{
	return (uint64_t)type << 16 | cpu;
}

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

/* Unless it @counts_rows, a key counts as one event, which is all that it takes to know what occurs. */
static void tally_block(struct tally *tally, const struct vocabulary *vocabulary, struct block *block, bool counts_rows)
{
	const struct summary *summary = block_summary(block);
	const struct buffer *buffer = block->stream->buffer;

	uint32_t *counts = NEW_ARRAY(uint32_t, summary->key_count);

	for (size_t row = 0; counts_rows && row < summary->row_count; row++)
		counts[summary_key(summary, row)]++;
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct key *key = &summary->dictionary[i];

		if (!vocabulary->readings[key->type].term)
			continue;
		uint32_t number =
			idmap_add(&tally->keys, (uint64_t)buffer->number << 32 | claim_key(key->type, key->cpu));

		if (number == tally->shares.count)
			vec_push(tally->shares, (struct share){ buffer, key->type, key->cpu });
		tally->shares.at[number].events += MAX(counts[i], 1);
	}
	free(counts);
}

static bool has_rival_buffers(const struct recording *recording)
{
	return recording->buffers.count > recording->sources.count;
}

/* Events on another clock than the switches' cannot be put in order with them. */
static void heed_buffers(struct vocabulary *vocabulary, const struct tally *tally)
{
	const struct recording *recording = vocabulary->trace->recording;

	vec_each(source, recording->sources) {
		const struct share *leader = NULL;

		vec_each(share, tally->shares)
			if (share->buffer->source == *source &&
			    (!leader || (vocabulary->readings[share->type].term->kind == FACT_SWITCH &&
					 vocabulary->readings[leader->type].term->kind != FACT_SWITCH)))
				leader = share;
		vec_each(buffer, recording->buffers)
			if (leader && (*buffer)->source == *source)
				vocabulary->buffers[(*buffer)->number].is_heeded =
					!(*buffer)->has_no_time &&
					strcmp((*buffer)->clock, leader->buffer->clock) == 0 &&
					(*buffer)->is_in_ticks == leader->buffer->is_in_ticks;
	}
}

static bool has_all_syscalls(const struct vocabulary *vocabulary, const struct source *source)
{
	size_t formats = 0, occurring = 0;

	vec_each(type, vocabulary->trace->recording->catalog.types) {
		const struct reading *reading = &vocabulary->readings[(*type)->number];

		if ((*type)->target != &source->target || !reading->term || reading->term->kind != FACT_LEAVE ||
		    reading->term->mode != MODE_SYSCALL)
			continue;
		if (reading->source && !reading->stem.len)
			return true;
		formats++;
		occurring += !!reading->source;
	}
	return formats >= FORMATS_OF_ALL_SYSCALLS && occurring >= MANY_SYSCALLS;
}

struct occurring {
	VEC(uint16_t) types;
};

/* A beginning whose end is not recorded would never end; but in a cut, an end's beginning may lie before the start. */
static bool is_usable(const struct vocabulary *vocabulary, const struct occurring *occurring, uint16_t number)
{
	const struct reading *reading = &vocabulary->readings[number];
	const struct term *term = reading->term;

	if (!term->partner ||
	    (term->rank && term->mode == MODE_SYSCALL &&
	     vocabulary->sources[reading->source->number].has_all_syscalls) ||
	    (reading->source->starting_state.len && (term->kind == FACT_LEAVE || term->kind == FACT_RETURN)))
		return true;
	vec_each(other, occurring->types) {
		const struct event_type *type = recording_type(vocabulary->trace->recording, *other);

		if (vocabulary->readings[*other].source == reading->source &&
		    strcmp(type_plain_system(type), term->system) == 0 &&
		    term_spells(term->partner, reading->stem, type->plain_name))
			return true;
	}
	return false;
}

/* By a term of a lower rank, or by the same event recorded twice. */
static bool is_outranked(const struct vocabulary *vocabulary, const struct occurring *usable, uint16_t number)
{
	const struct reading *reading = &vocabulary->readings[number];

	vec_each(other, usable->types) {
		const struct reading *rival = &vocabulary->readings[*other];

		if (rival->source != reading->source || rival->term->kind != reading->term->kind ||
		    rival->term->mode != reading->term->mode)
			continue;
		if (rival->term == reading->term
			    ? *other < number && span_equal(rival->stem, reading->stem) &&
				      !recording_type(vocabulary->trace->recording, number)->is_variant
			    : rival->term->rank < reading->term->rank && reading->term->rank != RANK_ALWAYS)
			return true;
	}
	return false;
}

/* Sets the @members that are heeded, and takes the term from the rest. */
static void choose_types(struct vocabulary *vocabulary, bool *members)
{
	const struct recording *recording = vocabulary->trace->recording;
	struct occurring occurring = { 0 }, usable = { 0 };

	vec_each(source, recording->sources)
		vocabulary->sources[(*source)->number].has_all_syscalls = has_all_syscalls(vocabulary, *source);
	for (size_t i = 0; i < recording->catalog.types.count; i++)
		if (vocabulary->readings[i].source)
			vec_push(occurring.types, (uint16_t)i);
	vec_each(number, occurring.types)
		if (is_usable(vocabulary, &occurring, *number))
			vec_push(usable.types, *number);
	vec_each(number, usable.types)
		members[*number] = !is_outranked(vocabulary, &usable, *number);
	for (size_t i = 0; i < recording->catalog.types.count; i++)
		if (!members[i])
			vocabulary->readings[i].term = NULL;
	vec_free(occurring.types);
	vec_free(usable.types);
}

static void claim(struct vocabulary *vocabulary, const struct share *share)
{
	uint32_t number = idmap_add(&vocabulary->claims, claim_key(share->type, share->cpu));

	if (number == vocabulary->claimants.count)
		vec_push(vocabulary->claimants, (struct claimant){ 0 });
	if (share->events > vocabulary->claimants.at[number].events)
		vocabulary->claimants.at[number] = (struct claimant){ share->buffer->number, share->events };
}

static bool is_claimed_by(const struct vocabulary *vocabulary, uint16_t type, uint16_t cpu, const struct buffer *buffer)
{
	uint32_t number = idmap_find(&vocabulary->claims, claim_key(type, cpu));

	return number == IDMAP_ABSENT || vocabulary->claimants.at[number].buffer == buffer->number;
}

static void cover(struct vocabulary *vocabulary, const struct share *share)
{
	const struct term *term = vocabulary->readings[share->type].term;
	struct coverage *coverage = &vocabulary->sources[share->buffer->source->number];
	struct buffer_use *use = &vocabulary->buffers[share->buffer->number];

	use->has_facts = true;
	use->has_scheduling |= term->kind == FACT_SWITCH || term->kind == FACT_WAKEUP;
	coverage->has_kind[term->kind] = true;
	coverage->has_mode[term->mode] |= !!term->partner;
	coverage->has_wakeups |= term->kind == FACT_WAKEUP && term->rank != RANK_ALWAYS;
	coverage->wakes_early |= term->kind == FACT_WAKEUP && term->rank == 1;
	coverage->lacks_letters |= term->kind == FACT_SWITCH && !term->fields[SLOT_TASK];
	if (share->cpu == CPU_UNKNOWN)
		return;
	coverage->cpu_count = MAX(coverage->cpu_count, share->cpu + 1U);
	coverage->has_switches[share->cpu] |= term->kind == FACT_SWITCH;
}

static void take_tally(struct vocabulary *vocabulary, const struct tally *tally, bool *members)
{
	heed_buffers(vocabulary, tally);
	vec_each(share, tally->shares) {
		if (!vocabulary->buffers[share->buffer->number].is_heeded)
			continue;
		vocabulary->readings[share->type].source = share->buffer->source;
		if (has_rival_buffers(vocabulary->trace->recording))
			claim(vocabulary, share);
	}
	choose_types(vocabulary, members);
	vec_each(share, tally->shares)
		if (members[share->type] && vocabulary->buffers[share->buffer->number].is_heeded &&
		    is_claimed_by(vocabulary, share->type, share->cpu, share->buffer))
			cover(vocabulary, share);
}

bool term_is_wanted(const struct term *term, unsigned modes)
{
	if (term->kind == FACT_IDLE || term->kind == FACT_FREQUENCY)
		return modes == UINT_MAX;
	return !term->partner || (modes >> term->mode & 1);
}

static int bias_of(const struct field *field)
{
	return field ? field->bias : 0;
}

struct vocabulary *vocabulary_new(struct trace *trace)
{
	return vocabulary_new_narrow(trace, UINT_MAX);
}

struct vocabulary *vocabulary_new_narrow(struct trace *trace, unsigned modes)
{
	struct recording *recording = trace->recording;
	struct vocabulary *vocabulary = NEW(struct vocabulary);
	bool *members = NEW_ARRAY(bool, recording->catalog.types.count);
	SCOPED(tally) tally = { 0 };

	vocabulary->trace = trace;
	vocabulary->sources = NEW_ARRAY(struct coverage, recording->sources.count);
	vocabulary->readings = NEW_ARRAY(struct reading, recording->catalog.types.count);
	vocabulary->buffers = NEW_ARRAY(struct buffer_use, recording->buffers.count);
	labels_init(&vocabulary->labels);
	vec_each(source, recording->sources)
		vocabulary->sources[(*source)->number] =
			(struct coverage){ (*source)->cpu_count, NEW_ARRAY(bool, MAX_CPUS) };
	vec_each(type, recording->catalog.types) {
		struct reading *reading = &vocabulary->readings[(*type)->number];

		reading->term = term_of(*type, reading->fields, &reading->stem);
		if (reading->term && !term_is_wanted(reading->term, modes))
			reading->term = NULL;
		for (enum slot slot = 0; slot < SLOT_NAME; slot++)
			reading->slots |= (unsigned)!!reading->fields[slot] << slot;
		reading->actor = actor_field(*type);
		reading->priority_bias = bias_of(reading->fields[SLOT_PRIORITY]);
		reading->other_priority_bias = bias_of(reading->fields[SLOT_OTHER_PRIORITY]);
		reading->is_recorders = type_is_recorders(*type);
	}
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++)
			tally_block(&tally, vocabulary, stream_block(stream, number), has_rival_buffers(recording));
	}
	take_tally(vocabulary, &tally, members);
	vocabulary->filter = filter_for_types(trace, members);
	vocabulary->selection =
		selection_new(trace, NULL, &(struct selection_rule){ vocabulary->filter, .includes_side_band = true });
	free(members);
	return vocabulary;
}

void vocabulary_free(struct vocabulary *vocabulary)
{
	if (!vocabulary)
		return;
	selection_free(vocabulary->selection);
	filter_free(vocabulary->filter);
	for (size_t i = 0; i < vocabulary->trace->recording->sources.count; i++)
		free(vocabulary->sources[i].has_switches);
	labels_free(&vocabulary->labels);
	idmap_free(&vocabulary->claims);
	vec_free(vocabulary->claimants);
	free(vocabulary->sources);
	free(vocabulary->readings);
	free(vocabulary->buffers);
	free(vocabulary);
}

const struct term *vocabulary_term(const struct vocabulary *vocabulary, const struct event_type *type)
{
	return vocabulary->readings[type->number].term;
}

static void word(const struct reading *reading, struct scribe *scribe, const struct row *row, uint64_t value,
		 struct text *out)
{
	const struct field *field = reading->fields[SLOT_NAME];
	struct printer *printer = scribe_printer(scribe, row);
	const struct symbol *symbol;

	switch (field && field->kind == FIELD_STRING ? WORDING_SHOWN : reading->term->wording) {
	case WORDING_STEM:
		text_add(out, reading->stem);
		break;
	case WORDING_SYSCALL:
		if (!syscall_name(row->stream->source, (int64_t)value, out))
			text_printf(out, "syscall_%" PRId64, (int64_t)value);
		break;
	case WORDING_SYMBOL:
		symbol = printer_symbol(printer, extend(value, field->size, false));
		if (symbol)
			text_add(out, symbol->name);
		else
			text_prefixed_hex(out, extend(value, field->size, false));
		break;
	default:
		if (field->kind == FIELD_STRING || !print_shown_field(printer, row->type, field, row->payload, out))
			print_raw_field(printer, field, row->payload, out);
	}
}

static inline const struct known_label *label_of(struct vocabulary *vocabulary, const struct reading *reading,
						 struct scribe *scribe, const struct row *row)
{
	const struct field *field = reading->fields[SLOT_NAME];
	uint64_t value = 0;
	struct span string;

	if (field && !(field->kind == FIELD_STRING ? field_string(field, row->payload, &string)
						   : field_integer(field, row->payload, &value)))
		return NULL;
	if (UNLIKELY(field && field->kind == FIELD_STRING))
		value = span_hash(string);
	const struct known_label *known = labels_recall(&vocabulary->labels, row->type->number, value);

	if (LIKELY(known))
		return known;
	SCOPED(text) text = { 0 };

	word(reading, scribe, row, value, &text);
	return labels_remember(&vocabulary->labels, row->type->number, value, text_span(&text));
}

/* The letters are the recording's own, as the bits behind them differ between kernels. */
static bool read_switch(struct vocabulary *vocabulary, const struct reading *reading, const struct known_label *letters,
			struct fact *fact)
{
	/* perf tells of each switch twice, as "in" and as "out" or "preempted", and has no letters. */
	if (UNLIKELY(!reading->fields[SLOT_TASK])) {
		fact->task = fact->actor;
		fact->label = NO_LABEL;
		fact->status = letters->initial == 'p' ? STATUS_RUNNABLE : STATUS_SLEEPING;
		return letters->initial != 'i';
	}
	switch (letters->initial) {
	case 'R':
	case '0':
		fact->status = STATUS_RUNNABLE;
		break;
	case 'D':
		/* With "no load", it is what later kernels call idle. */
		fact->status = strchr(labels_text(&vocabulary->labels, letters->label), 'N') ? STATUS_SLEEPING
											     : STATUS_UNINTERRUPTIBLE;
		break;
	case 'X':
	case 'Z':
	case 'x':
		fact->status = STATUS_DEAD;
		break;
	default:
		fact->status = letters->initial > '9' ? STATUS_SLEEPING : STATUS_UNKNOWN;
	}
	return true;
}

bool vocabulary_read(struct vocabulary *vocabulary, struct scribe *scribe, const struct row *row, struct fact *fact)
{
	const struct buffer *buffer = row->stream->buffer;
	const struct reading *reading = &vocabulary->readings[row->type->number];
	const struct term *term = reading->term;
	const struct buffer_use *use = &vocabulary->buffers[buffer->number];
	uint64_t actor = (uint64_t)row->task,
		 slots[SLOT_NAME] = { 0, 0, (uint64_t)NO_PRIORITY, (uint64_t)NO_PRIORITY, CPU_UNKNOWN };

	if (UNLIKELY(row->mark)) {
		*fact = (struct fact){ row->position, use->has_scheduling, .cpu = row->event->cpu,
				       (uint16_t)buffer->source->number, FACT_LOSS };
		return use->has_facts;
	}
	/* Each process may have a buffer of its own, and those are not rivals. */
	if (!term ||
	    UNLIKELY(vocabulary->claims.count &&
		     !(use->is_heeded && (term_is_of_user_space(term) ||
					  is_claimed_by(vocabulary, row->type->number, row->event->cpu, buffer)))))
		return false;
	bool is_whole = !reading->actor || field_integer(reading->actor, row->payload, &actor);

	for (unsigned left = reading->slots; left; left &= left - 1)
		is_whole &=
			field_integer(reading->fields[__builtin_ctz(left)], row->payload, &slots[__builtin_ctz(left)]);
	const struct known_label *label = term->wording ? label_of(vocabulary, reading, scribe, row) : NULL;

	*fact = (struct fact){ row->position,
			       slots[SLOT_VALUE],
			       (int32_t)actor,
			       (int32_t)slots[SLOT_TASK],
			       (int32_t)slots[SLOT_OTHER],
			       label ? label->label : NO_LABEL,
			       (int16_t)(slots[SLOT_PRIORITY] - (uint64_t)reading->priority_bias),
			       (int16_t)(slots[SLOT_OTHER_PRIORITY] - (uint64_t)reading->other_priority_bias),
			       row->event->cpu,
			       (uint16_t)buffer->source->number,
			       term->kind,
			       term->mode };
	if (UNLIKELY(term_is_of_user_space(term)))
		fact->other = DEPTH_UNTOLD;
	if (UNLIKELY(term->kind == FACT_ASLEEP))
		is_whole &= fact->value == DUMPED_AS_WAITING;
	if (UNLIKELY(reading->is_recorders) && term->kind != FACT_SWITCH) {
		/* With no CPU it is made up for a task that was there already. Its stamp is not of the kernel's ids. */
		is_whole &= row->event->time > row->stream->source->options.time_offset;
		fact->actor = TASK_UNKNOWN;
	}
	if (UNLIKELY(!is_whole || (term->wording && !label)))
		return false;
	return term->kind != FACT_SWITCH || (label && read_switch(vocabulary, reading, label, fact));
}

static void visit_switch_caveats(const struct coverage *coverage, caveat_visitor *visit, void *context)
{
	if (!coverage->has_wakeups)
		visit(context, "A task that is shown asleep may have been woken: record sched:sched_wakeup.");
	if (coverage->lacks_letters)
		visit(context, "A task that is shown asleep may be uninterruptible: record sched:sched_switch.");
	if (!coverage->has_kind[FACT_SWITCH])
		return;
	if (memchr(coverage->has_switches, false, coverage->cpu_count))
		visit(context,
		      "Some CPUs have no switches. If they were not recorded, tasks may have been woken or have "
		      "run there unseen.");
	if (coverage->cpu_count > 1 && !coverage->has_kind[FACT_MIGRATION])
		visit(context, "A task may wait for another CPU than is shown: record sched:sched_migrate_task.");
}

const char *vocabulary_lack_of_switches(const struct trace *trace)
{
	return trace_has_time(trace) ? "Who runs is not known: record sched:sched_switch."
				     : "Who runs is not known: this recording has no times.";
}

void vocabulary_visit_caveats(const struct vocabulary *vocabulary, const struct source *source, caveat_visitor *visit,
			      void *context)
{
	const struct coverage *coverage = &vocabulary->sources[source->number];
	const bool *modes = coverage->has_mode;
	SCOPED(text) text = { 0 };

	if (!coverage->has_kind[FACT_SWITCH] && !source->starting_state.len)
		visit(context, vocabulary_lack_of_switches(vocabulary->trace));
	else
		visit_switch_caveats(coverage, visit, context);
	text_printf(&text, "%s%s%s%s", modes[MODE_SYSCALL] ? "" : ", raw_syscalls",
		    modes[MODE_SOFTIRQ] || modes[MODE_HARDIRQ] ? "" : ", irq", modes[MODE_TIMER] ? "" : ", timer",
		    modes[MODE_WORK] ? "" : ", workqueue");
	if (text.len && trace_has_time(vocabulary->trace)) {
		char *caveat =
			memory_printf("To see more of what tasks are inside, record: %s.", text_terminated(&text) + 2);

		visit(context, caveat);
		free(caveat);
	}
	if (source->cut_filter) {
		text.len = 0;
		text_printf(&text, "This is a cut that holds only the events of: %s", source->cut_filter);
		visit(context, text_terminated(&text));
	}
}
