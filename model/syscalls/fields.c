#include "model/syscalls/fields.h"

#include "model/syscalls/arguments.h"
#include "model/syscalls/numbers.h"
#include "model/syscalls/raw_calls.h"

enum { NO_PLACE = MOST_SYSCALL_ARGUMENTS };

/* Returns the field's register in a raw type, or else its argument. */
static unsigned place_of(const struct syscall_type *bound, const struct field *field)
{
	const struct field *const *fields = bound->registers ? bound->slots : bound->arguments;
	unsigned place = 0;

	while (place < NO_PLACE && fields[place] != field)
		place++;
	return place;
}

/* Do the cases give the argument other names than it usually has, or take them away? */
static bool varies_by_case(const struct syscall_signature *signature, unsigned argument)
{
	for (size_t i = 0; i < signature->case_count; i++)
		if (signature->cases[i].forms[argument].constants != signature->forms[argument].constants)
			return true;
	return false;
}

enum syscall_naming syscall_field_naming(struct trace *trace, const struct event_type *type, const struct field *field)
{
	const struct syscall_type *bound = syscall_type_of(trace, type);
	unsigned place = place_of(bound, field);

	if (field == bound->result)
		return SYSCALL_NAMED_BY_VALUE;
	if (field == bound->number)
		return SYSCALL_NAMED_BY_ROW;
	if (place == NO_PLACE)
		return SYSCALL_UNNAMED;
	if (bound->registers || varies_by_case(&bound->call->signature, place))
		return SYSCALL_NAMED_BY_ROW;
	return bound->call->signature.forms[place].constants ? SYSCALL_NAMED_BY_VALUE : SYSCALL_UNNAMED;
}

bool syscall_field_is_number(struct trace *trace, const struct event_type *type, const struct field *field)
{
	return field == syscall_type_of(trace, type)->number;
}

struct name_visit {
	name_visitor *visit;
	void *context;
};

static void visit_call_name(void *context, struct slice name)
{
	const struct name_visit *outer = context;

	outer->visit(outer->context, name, false, 0);
}

static void visit_constants(const struct constant_set *set, unsigned architectures, const struct name_visit *outer)
{
	for (size_t i = 0; set && i < set->count; i++) {
		const struct syscall_constant *constant = &set->constants[i];

		/* A negative int is recorded in several ways, so only its name compares safely. */
		if (constant_holds_on(constant, architectures))
			outer->visit(outer->context, constant->name, (int64_t)constant->value >= 0, constant->value);
	}
}

/* Even a call that is not known has its table's ABI. */
static enum syscall_architecture architecture_of(struct trace *trace, const struct syscall_type *bound,
						 enum syscall_table table)
{
	return syscall_numbered(trace, bound->source, table, -1)->signature.abi.architecture;
}

/* A register may hold any call's argument. */
static void visit_all_constants(struct trace *trace, const struct syscall_type *bound, const struct name_visit *outer)
{
	unsigned architectures = architecture_of(trace, bound, bound->table);

	if (bound->has_either_table)
		architectures |= architecture_of(trace, bound, SYSCALLS_COMPAT);
	for (const struct constant_set *set = constant_sets; set->name; set++)
		visit_constants(set, architectures, outer);
}

void syscall_field_visit_names(struct trace *trace, const struct event_type *type, const struct field *field,
			       name_visitor *visit, void *context)
{
	const struct syscall_type *bound = syscall_type_of(trace, type);
	struct name_visit outer = { .visit = visit, .context = context };
	unsigned place = place_of(bound, field);

	if (field == bound->number)
		syscall_visit_names(trace, bound->source, visit_call_name, &outer);
	if (place == NO_PLACE)
		return;
	if (bound->registers) {
		visit_all_constants(trace, bound, &outer);
		return;
	}
	const struct syscall_signature *signature = &bound->call->signature;

	visit_constants(signature->forms[place].constants, signature->abi.architecture, &outer);
	for (size_t i = 0; i < signature->case_count; i++)
		if (signature->cases[i].forms[place].constants != signature->forms[place].constants)
			visit_constants(signature->cases[i].forms[place].constants, signature->abi.architecture,
					&outer);
}

struct row_argument {
	const struct syscall_abi *abi;
	struct argument_form form;
	uint64_t value;
};

/* Returns false unless the field is an argument that has constants in this row. */
static bool find_argument(struct formatter *formatter, const struct row *row, const struct syscall_type *bound,
			  const struct field *field, struct row_argument *found)
{
	unsigned place = place_of(bound, field);

	if (place == NO_PLACE)
		return false;
	const struct syscall *call = bound->registers ? raw_call_of(formatter, row, bound).call : bound->call;
	struct call_arguments arguments;

	if (!call)
		return false;
	call_arguments_read(bound, &call->signature, row->payload, &arguments);
	for (unsigned i = 0; i < call->signature.count; i++) {
		if (place != (bound->registers ? call->signature.slots[i] : i) || !(arguments.recorded >> i & 1))
			continue;
		*found = (struct row_argument){ .abi = &call->signature.abi,
						.form = arguments.forms[i],
						.value = arguments.values[i] };
		return found->form.constants;
	}
	return false;
}

static bool print_error(struct trace *trace, const struct syscall_type *bound, const struct row *row, struct text *out)
{
	uint64_t result;

	if (!field_integer(bound->result, row->payload, &result))
		return false;
	const char *error = syscall_error_on(architecture_of(trace, bound, bound->table), (int64_t)result);

	if (error) {
		text_char(out, '-');
		text_string(out, error);
	}
	return error;
}

bool syscall_field_print(struct formatter *formatter, const struct row *row, const struct field *field,
			 struct text *out)
{
	const struct syscall_type *bound = syscall_type_of(formatter->trace, row->type);
	struct row_argument argument;

	if (bound->role == SYSCALL_NONE)
		return false;
	if (field == bound->result)
		return print_error(formatter->trace, bound, row, out);
	if (field != bound->number)
		return find_argument(formatter, row, bound, field, &argument) &&
		       argument_print_names(argument.abi, argument.form, argument.value, out);
	const struct syscall *call = raw_call_of(formatter, row, bound).call;

	if (call)
		text_add_padded(out, call->name);
	return call && call->name.len;
}

bool syscall_field_value(struct formatter *formatter, const struct row *row, const struct field *field,
			 struct slice name, uint64_t *value)
{
	struct row_argument argument;

	if (!find_argument(formatter, row, syscall_type_of(formatter->trace, row->type), field, &argument))
		return false;
	const struct syscall_constant *constant =
		constant_named(argument.form.constants, argument.abi->architecture, name);

	if (constant)
		*value = constant->value;
	return constant;
}
