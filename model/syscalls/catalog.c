#include "model/syscalls/catalog.h"

#include "loader/event/elements.h"
#include "loader/kernel/c_type.h"

/* Only so many fields have a bit in a mask. */
enum { MOST_FIELDS = 64 };

struct syscall_catalog *syscall_catalog_new(struct recording *recording)
{
	struct syscall_catalog *catalog = NEW(struct syscall_catalog);

	catalog->recording = recording;
	catalog->types = NEW_ARRAY(_Atomic(const struct syscall_type *), recording->catalog.types.count);
	catalog->numbers = NEW_ARRAY(struct syscall_numbers, 2 * recording->sources.count);
	catalog->abis = NEW_ARRAY(struct syscall_abi, 2 * recording->sources.count);
	pthread_mutex_init(&catalog->lock, NULL);
	return catalog;
}

void syscall_catalog_free(struct syscall_catalog *catalog)
{
	free(catalog->types);
	free(catalog->numbers);
	free(catalog->abis);
	arena_free(&catalog->arena);
	free(catalog);
}

struct syscall *syscall_new(struct syscall_catalog *catalog, const struct source *source, enum syscall_table table,
			    struct slice name, bool *is_known)
{
	struct syscall_abi *abi = &catalog->abis[syscall_table_index(source, table)];
	struct syscall *call = ARENA_NEW(&catalog->arena, struct syscall);

	if (!abi->architecture)
		*abi = syscall_abi_of(source, table);
	bool is_found = syscall_signature_find(name, *abi, &catalog->arena, &call->signature);

	call->name = arena_slice(&catalog->arena, name);
	call->is_exec = slice_is(name, "execve") || slice_is(name, "execveat");
	call->is_sigreturn = slice_contains(name, "sigreturn") || slice_is(name, "swapcontext");
	call->never_returns = slice_is(name, "exit") || slice_is(name, "exit_group");
	if (is_known)
		*is_known = is_found;
	return call;
}

static const struct source *source_of(const struct recording *recording, const struct event_type *type)
{
	vec_each(source, recording->sources)
		if (&(*source)->target == type->target)
			return *source;
	vec_each(buffer, recording->buffers)
		if ((*buffer)->target == type->target)
			return (*buffer)->source;
	return NULL;
}

/* Returns false if the type lacks the fields of a raw one. */
static bool bind_raw(struct syscall_type *bound, const struct event_type *type)
{
	const struct field *number = type_field_of_kind(type, "id", FIELD_INTEGER);
	const struct field *registers = type_declared_field(type, slice_of("args"));

	if (!number || (bound->role == SYSCALL_ENTRY && !(registers && field_has_elements(type, registers))))
		return false;
	bound->number = number;
	if (bound->role == SYSCALL_EXIT)
		return true;
	bound->registers = registers;
	for (unsigned i = 0; i < MOST_SYSCALL_ARGUMENTS; i++)
		bound->slots[i] = element_of(type, registers, i);
	return true;
}

/* The others are the call's number, recorded strings, and LTTng's copies of structures with its notes on them. */
static bool may_be_argument(const struct field *field)
{
	struct slice name = slice_of(field->name);
	bool is_note = slice_is(name, "overflow") || slice_is(name, "fds_length") ||
		       (name.at[0] == '_' && slice_contains(name, "_length"));

	return !is_note && !field->is_json && !slice_contains(name, ".") && !slice_eat(&name, "__");
}

static enum argument_kind declared_kind(const struct event_type *type, const struct field *field)
{
	struct c_type declared = c_type_by_name(slice_of(field->declared_type), type->target->long_size);

	/* A text does not tell an address from a number. */
	if (field->is_pointer)
		return type->text ? ARGUMENT_HEX_LONG : ARGUMENT_POINTER;
	if (strstr(field->declared_type, "size_t"))
		return ARGUMENT_SIZE;
	if (declared.size == 4 && !strstr(field->declared_type, "long"))
		return declared.is_signed ? ARGUMENT_INT : ARGUMENT_UNSIGNED;
	return declared.is_signed || field->is_signed ? ARGUMENT_LONG : ARGUMENT_HEX_LONG;
}

struct field_list {
	const struct field *at[MOST_FIELDS];
	unsigned count;
};

static void take_signature_from_format(struct syscall_signature *signature, const struct event_type *type,
				       const struct field_list *fields)
{
	signature->count = MIN(fields->count, MOST_SYSCALL_ARGUMENTS);
	signature->case_count = 0;
	for (unsigned i = 0; i < signature->count; i++) {
		signature->names[i] = slice_of(fields->at[i]->name);
		signature->forms[i] = (struct argument_form){ .kind = declared_kind(type, fields->at[i]) };
	}
}

static const struct field *recorded_string(const struct event_type *type, const struct field *argument)
{
	SCOPED(text) name = { 0 };

	if (argument->kind == FIELD_STRING)
		return argument;
	text_printf(&name, "__%s_val", argument->name);
	const struct field *field = type_declared_field(type, text_slice(&name));

	return field && (field->kind == FIELD_STRING || field->kind == FIELD_ARRAY) ? field : NULL;
}

/* LTTng leaves out the arguments that the kernel fills in, so names go before places. */
static void match_arguments(struct syscall_signature *signature, const struct field_list *fields)
{
	bool is_matched[MOST_FIELDS] = { false };

	memset(signature->slots, NO_SLOT, sizeof(signature->slots));
	for (unsigned i = 0; i < fields->count; i++) {
		unsigned argument = signature_argument_named(signature, slice_of(fields->at[i]->name));

		is_matched[i] = argument < signature->count;
		if (is_matched[i])
			signature->slots[argument] = (uint8_t)i;
	}
	for (unsigned i = 0; i < signature->count && fields->count == signature->count; i++)
		if (!is_matched[i] && signature->slots[i] == NO_SLOT)
			signature->slots[i] = (uint8_t)i;
}

static void bind_arguments(struct syscall_type *bound, const struct event_type *type, struct syscall *call,
			   bool is_known)
{
	struct syscall_signature *signature = &call->signature;
	struct field_list fields = { 0 };

	for (unsigned i = type->common_count; i < MIN(type->field_count, MOST_FIELDS); i++) {
		if (may_be_argument(&type->fields[i])) {
			fields.at[fields.count++] = &type->fields[i];
			bound->other_fields |= UINT64_C(1) << i;
		}
	}
	/* The kernel's own format has every argument, so it knows better than the table. */
	if (!is_known || (!type->lists_fields && fields.count != signature->count))
		take_signature_from_format(signature, type, &fields);
	match_arguments(signature, &fields);
	bool is_in_step = true;

	for (unsigned i = 0; i < signature->count; i++) {
		const struct field *field = signature->slots[i] == NO_SLOT ? NULL : fields.at[signature->slots[i]];

		if (!field || (field->kind != FIELD_INTEGER && field->kind != FIELD_STRING))
			continue;
		bound->other_fields &= ~(UINT64_C(1) << (field - type->fields));
		/*
		 * A 32-bit kernel records one register for each argument, and so loses its place at one that has two.
		 */
		is_in_step &= !argument_takes_two_slots(signature, i) || field->size == 8;
		if (is_in_step && field->kind == FIELD_INTEGER)
			bound->arguments[i] = field;
		bound->strings[i] = recorded_string(type, field);
	}
}

/* @stem is what follows "sys_enter" or "sys_exit" in the type's name. */
static void bind_call(struct syscall_catalog *catalog, struct syscall_type *bound, const struct event_type *type,
		      struct slice stem)
{
	bool is_known;

	if (bound->role == SYSCALL_EXIT)
		bound->result = type_field_of_kind(type, "ret", FIELD_INTEGER);
	bound->table = slice_eat(&stem, "_compat") ? SYSCALLS_COMPAT : SYSCALLS_NATIVE;
	/* LTTng gives the number of a call that it has no name for. */
	bool is_raw = (!stem.len || slice_is(stem, "_unknown")) && bind_raw(bound, type);

	if ((!is_raw && !slice_eat(&stem, "_")) || (bound->role == SYSCALL_EXIT && !bound->result)) {
		*bound = (struct syscall_type){ .role = SYSCALL_NONE };
	} else if (is_raw) {
		/* LTTng's name tells the table, and nothing names the numbers in a text. */
		bound->has_either_table = !stem.len && !type->text && syscall_tables_may_be_mixed(bound->source);
	} else {
		struct syscall *call = syscall_new(catalog, bound->source, bound->table, stem, &is_known);

		if (bound->role == SYSCALL_ENTRY)
			bind_arguments(bound, type, call, is_known);
		bound->call = call;
	}
}

static void bind_signal(struct syscall_catalog *catalog, struct syscall_type *bound, const struct field *signal)
{
	bound->role = SYSCALL_SIGNAL;
	bound->call = syscall_new(catalog, bound->source, SYSCALLS_NATIVE, slice_of("kill"), NULL);
	bound->arguments[signature_argument_named(&bound->call->signature, slice_of("sig"))] = signal;
}

static const struct syscall_type *make_type(struct syscall_catalog *catalog, const struct event_type *type)
{
	static const struct syscall_type no_call = { .role = SYSCALL_NONE };
	const char *system = type_plain_system(type);
	struct syscall_type bound = { .source = source_of(catalog->recording, type) };
	struct slice name = slice_of(type->plain_name);
	bool is_of_calls = strcmp(system, "syscalls") == 0 || strcmp(system, "raw_syscalls") == 0;

	if (!bound.source)
		return &no_call;
	if (is_of_calls && slice_eat(&name, "sys_enter"))
		bound.role = SYSCALL_ENTRY;
	else if (is_of_calls && slice_eat(&name, "sys_exit"))
		bound.role = SYSCALL_EXIT;
	if (bound.role)
		bind_call(catalog, &bound, type, name);
	else if (strcmp(system, "signal") == 0 && type_field_of_kind(type, "sig", FIELD_INTEGER))
		bind_signal(catalog, &bound, type_field_of_kind(type, "sig", FIELD_INTEGER));
	return bound.role ? arena_copy(&catalog->arena, &bound, sizeof(bound)) : &no_call;
}

const struct syscall_type *syscall_type_bind(struct syscall_catalog *catalog, const struct event_type *type)
{
	pthread_mutex_lock(&catalog->lock);
	const struct syscall_type *bound = catalog->types[type->number];

	if (!bound)
		catalog->types[type->number] = bound = make_type(catalog, type);
	pthread_mutex_unlock(&catalog->lock);
	return bound;
}
