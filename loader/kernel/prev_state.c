#include "loader/kernel/prev_state.h"

#include "loader/print/program.h"

/* The kernel's PERF_RECORD_MISC_SWITCH_OUT and PERF_RECORD_MISC_SWITCH_OUT_PREEMPT. */
enum { PERF_SWITCH_OUT = 1 << 13, PERF_SWITCH_OUT_PREEMPT = 1 << 14 };

/* perf has two records for each switch, of which the one for the task that leaves tells all that there is to tell. */
enum prev_state prev_state_of_perf_switch(uint64_t misc)
{
	if (!(misc & PERF_SWITCH_OUT))
		return PREV_STATE_NONE;
	return misc & PERF_SWITCH_OUT_PREEMPT ? PREV_STATE_RUNNABLE : PREV_STATE_SLEEPING;
}

/* TASK_RUNNING is 0 in every kernel. Any other number means nothing without a table. */
static enum prev_state state_of_number(uint64_t value)
{
	return value ? PREV_STATE_UNKNOWN : PREV_STATE_RUNNABLE;
}

/* "N" is TASK_NOLOAD. With it, an uninterruptible sleep is what later kernels call idle. */
static bool has_no_load(struct slice letters)
{
	return slice_contains(letters, "N");
}

/* @letters are the name of one flag, or all that a text has, such as "D|K". The first one decides. */
static enum prev_state state_of_letters(const struct event_type *type, struct slice letters)
{
	if (!letters.len)
		return PREV_STATE_UNKNOWN;
	switch (letters.at[0]) {
	case 'R':
	case '0':
		return PREV_STATE_RUNNABLE;
	case 'D':
		return has_no_load(letters) ? PREV_STATE_SLEEPING : PREV_STATE_UNINTERRUPTIBLE;
	case 'P':
		return PREV_STATE_PARKED;
	case 'x':
		/* trace-cmd's plugin has the letters of old kernels, and writes this one for a thread that parks. */
		return type->text ? PREV_STATE_DEAD_OR_PARKED : PREV_STATE_DEAD;
	case 'X':
	case 'Z':
		return PREV_STATE_DEAD;
	default:
		return letters.at[0] > '9' ? PREV_STATE_SLEEPING : PREV_STATE_UNKNOWN;
	}
}

/* The first of a value's flags gives the @state. The later ones only qualify it. */
static enum prev_state add_flag(const struct event_type *type, enum prev_state state, struct slice letters)
{
	if (state == PREV_STATE_UNKNOWN)
		return state_of_letters(type, letters);
	return state == PREV_STATE_UNINTERRUPTIBLE && has_no_load(letters) ? PREV_STATE_SLEEPING : state;
}

/* A type with no print format has its table in the field: a CTF enum, or the one that kernel_values.h supplies. */
static enum prev_state state_by_value_names(const struct event_type *type, const struct field *field, uint64_t value)
{
	const struct value_name *exact = value_name_of(field->value_names, value, field->is_signed);
	enum prev_state state = PREV_STATE_UNKNOWN;
	uint64_t unnamed_bits = value;

	if (exact)
		return state_of_letters(type, slice_of(exact->name));
	for (size_t i = 0; i < field->value_names.count; i++) {
		const struct value_name *flag = &field->value_names.at[i];

		if (flag->is_flag && (value & flag->first)) {
			state = add_flag(type, state, slice_of(flag->name));
			unnamed_bits &= ~flag->first;
		}
	}
	/* The table may be a guess at the kernel's, and a bit that it lacks shows that the guess is wrong. */
	return value && !unnamed_bits ? state : state_of_number(value);
}

/* @flags is a call of __print_flags(), whose first argument has masked out the bit for preemption. */
static enum prev_state state_by_print_flags(const struct event_type *type, const struct expr *flags,
					    struct slice payload)
{
	enum prev_state state = PREV_STATE_UNKNOWN;
	bool has_flag = false;
	uint64_t value;

	if (!expr_integer(flags->operands[0], payload, &value) || !value)
		return PREV_STATE_UNKNOWN;
	for (size_t i = 0; i < flags->name_count; i++) {
		uint64_t mask = flags->names[i].value;

		if (mask && (value & mask) == mask) {
			state = add_flag(type, state, flags->names[i].name);
			value &= ~mask;
			has_flag = true;
		}
	}
	return has_flag ? state : PREV_STATE_RUNNABLE;
}

/* Returns the first argument of the print format that turns the field, and nothing else, into words; or NULL. */
static const struct expr *find_argument(const struct event_type *type, const struct field *field)
{
	const struct program *program = program_of_type(type->catalog, type);

	for (size_t i = 0; i < program->step_count; i++) {
		const struct expr *argument = program->steps[i].value;

		if (argument && argument->class != VALUE_INTEGER && !argument->has_unknown &&
		    argument->fields == expr_field_bit(type, field))
			return argument;
	}
	return NULL;
}

/* The kernel's formats all have the form: prev_state & MASK ? __print_flags(prev_state & MASK, ...) : "R" */
static enum prev_state state_by_print_format(const struct event_type *type, const struct field *field,
					     struct slice payload, uint64_t value)
{
	const struct expr *argument = find_argument(type, field);
	const struct expr *branch = argument ? expr_chosen(argument, payload) : NULL;

	if (branch && branch->kind == EXPR_FLAGS)
		return state_by_print_flags(type, branch, payload);
	if (branch && branch->kind == EXPR_LITERAL)
		return state_of_letters(type, branch->text);
	return state_of_number(value);
}

enum prev_state prev_state_read(const struct event_rule *rule, const struct event_type *type, const struct field *field,
				struct slice payload)
{
	struct slice letters;
	uint64_t value;

	if (field->kind == FIELD_STRING)
		return field_string(field, payload, &letters) ? state_of_letters(type, letters) : PREV_STATE_UNKNOWN;
	if (!field_integer(field, payload, &value))
		return PREV_STATE_UNKNOWN;
	if (rule->lacks_prev_state)
		return prev_state_of_perf_switch(value);
	if (type->lists_fields)
		return state_by_value_names(type, field, value);
	return state_by_print_format(type, field, payload, value);
}
