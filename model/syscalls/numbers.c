#include "model/syscalls/numbers.h"

#include "loader/kernel/syscall_table.h"

/* Returns NULL unless the type is the entry of one call of this source, and its events hold that call's number. */
static const struct field *number_field(const struct source *source, const struct event_type *type)
{
	struct slice name = slice_of(type->plain_name);

	if (type->target != &source->target || !slice_eat(&name, "sys_enter_"))
		return NULL;
	return type_field_of_kind(type, "__syscall_nr", FIELD_INTEGER);
}

/* Reads the first event of each type that is still @wanted. */
static void read_numbers(struct trace *trace, struct block *block, const struct field **wanted,
			 const struct event_type **formats)
{
	const struct summary *summary = block_summary(block);
	bool has_any = false;

	for (uint32_t i = 0; i < summary->key_count; i++)
		has_any |= !!wanted[summary->dictionary[i].type];
	if (!has_any)
		return;
	struct cached_block *cached = cache_get(&trace->cache, block);

	vec_each(event, cached->events.rows) {
		const struct field *field = wanted[event->type];
		uint64_t number;

		if (field && field_integer(field, events_payload(&cached->events, event), &number) &&
		    number < TABLED_NUMBERS && !formats[number])
			formats[number] = recording_type(trace->recording, event->type);
		wanted[event->type] = NULL;
	}
	cache_put(&trace->cache, cached);
}

static void find_formats(struct trace *trace, const struct source *source, const struct event_type **formats)
{
	struct recording *recording = trace->recording;
	const struct field **wanted = NEW_ARRAY(const struct field *, recording->catalog.types.count);
	bool wants_any = false;

	vec_each(type, recording->catalog.types) {
		wanted[(*type)->number] = number_field(source, *type);
		wants_any |= !!wanted[(*type)->number];
	}
	for (uint32_t i = 0; i < recording->stream_count && wants_any; i++) {
		struct stream *stream = recording_stream(recording, i);
		struct block *block;

		for (uint32_t number = 0; stream->source == source && (block = stream_find_block(stream, number));
		     number++)
			read_numbers(trace, block, wanted, formats);
	}
	free(wanted);
}

bool syscall_names_are_final(const struct trace *trace)
{
	return trace_is_indexed(trace) || (trace->is_scan_awaited && recording_is_scanned(trace->recording));
}

static struct syscall_numbers *numbers_of(struct trace *trace, const struct source *source, enum syscall_table table)
{
	return &trace->syscalls->numbers[syscall_table_index(source, table)];
}

/* Returns NULL if no event of the recording has that number. */
static const struct syscall *recorded_call(struct trace *trace, const struct source *source, int64_t number)
{
	struct syscall_catalog *catalog = trace->syscalls;
	struct syscall_numbers *numbers = numbers_of(trace, source, SYSCALLS_NATIVE);

	pthread_mutex_lock(&catalog->lock);
	if (!numbers->formats) {
		numbers->formats = arena_alloc(&catalog->arena, TABLED_NUMBERS * sizeof(const struct event_type *));
		find_formats(trace, source, numbers->formats);
	}
	const struct event_type *format = numbers->formats[number];

	pthread_mutex_unlock(&catalog->lock);
	return format ? syscall_type_of(trace, format)->call : NULL;
}

static const struct syscall *new_call(struct trace *trace, const struct source *source, enum syscall_table table,
				      struct slice name)
{
	pthread_mutex_lock(&trace->syscalls->lock);
	const struct syscall *call = syscall_new(trace->syscalls, source, table, name, NULL);

	pthread_mutex_unlock(&trace->syscalls->lock);
	return call;
}

static const struct syscall *unknown_call(struct trace *trace, const struct source *source, enum syscall_table table)
{
	struct syscall_numbers *numbers = numbers_of(trace, source, table);

	if (!numbers->unknown)
		numbers->unknown = new_call(trace, source, table, slice_of(""));
	return numbers->unknown;
}

/* Returns NULL if the architecture's table does not have the number. */
static const struct syscall *listed_call(struct trace *trace, const struct source *source, enum syscall_table table,
					 int64_t number)
{
	SCOPED(text) name = { 0 };

	return syscall_name(source, table, number, &name) ? new_call(trace, source, table, text_slice(&name)) : NULL;
}

/* Returns the call's place in a table, or TABLED_NUMBERS if it has none. */
static size_t place_of(int64_t number)
{
	if (number >= FIRST_OF_ARM && number <= LAST_OF_ARM)
		return PLAIN_NUMBERS + (size_t)(number - FIRST_OF_ARM);
	return number >= 0 && number < PLAIN_NUMBERS ? (size_t)number : TABLED_NUMBERS;
}

const struct syscall *syscall_look_up(struct trace *trace, const struct source *source, enum syscall_table table,
				      int64_t number)
{
	if (UNLIKELY(place_of(number) == TABLED_NUMBERS))
		return unknown_call(trace, source, table);
	_Atomic(const struct syscall *) *known = &numbers_of(trace, source, table)->tabled[place_of(number)];
	const struct syscall *call = atomic_load_explicit(known, memory_order_acquire);

	if (LIKELY(call))
		return call;
	call = listed_call(trace, source, table, number);
	/* The kernel has no formats for the calls of 32-bit programs. */
	if (!call && table == SYSCALLS_NATIVE && number < TABLED_NUMBERS) {
		if (!syscall_names_are_final(trace))
			return unknown_call(trace, source, table);
		call = recorded_call(trace, source, number);
	}
	if (!call)
		call = unknown_call(trace, source, table);
	*known = call;
	return call;
}

static void visit_listed(struct trace *trace, const struct source *source, int64_t number, syscall_name_visitor *visit,
			 void *context)
{
	SCOPED(text) name = { 0 };

	/* The table is asked first, since a number that it lacks would start a search. */
	for (enum syscall_table table = SYSCALLS_NATIVE; table <= SYSCALLS_COMPAT; table++)
		if (syscall_name(source, table, number, &name))
			visit(context, syscall_numbered(trace, source, table, number)->name);
}

void syscall_visit_names(struct trace *trace, const struct source *source, syscall_name_visitor *visit, void *context)
{
	bool has_table = syscall_table_exists(source, SYSCALLS_NATIVE);

	for (int64_t number = 0; number < PLAIN_NUMBERS; number++)
		visit_listed(trace, source, number, visit, context);
	for (int64_t number = FIRST_OF_ARM; number <= LAST_OF_ARM; number++)
		visit_listed(trace, source, number, visit, context);
	vec_each(type, trace->recording->catalog.types) {
		const struct syscall *call = number_field(source, *type) ? syscall_type_of(trace, *type)->call : NULL;

		/* A call that we know is in the table, though perhaps under another name. */
		if (call && !(has_table && syscall_declaration_of(call->name, call->signature.abi.architecture)))
			visit(context, call->name);
	}
}
