#include "loader/btf/call_text.h"

#include "loader/print/program.h"

/* Returns the number of the first step that shows the field, or the count of steps if none does. */
static size_t step_showing(const struct program *program, const struct event_type *type, const struct field *field)
{
	size_t number = 0;

	while (number < program->step_count && !step_shows_only(&program->steps[number], type, field))
		number++;
	return number;
}

/* Returns what a literal such as ") retval: " has before its label. */
static struct slice before_label(struct slice literal)
{
	while (literal.len && literal.at[literal.len - 1] == ' ')
		literal.len--;
	const char *space = memrchr(literal.at, ' ', literal.len);

	return (struct slice){ .at = literal.at, .len = space ? (size_t)(space - literal.at) : 0 };
}

/* Prints the step's label and the result, or neither for a void function. */
static void print_labelled_result(const struct call *call, const struct print_step *step, struct text *out)
{
	struct slice label = step->literal;

	/* The value brings its own prefix. */
	if (label.len >= 2 && slice_is(slice_from(label, label.len - 2), "0x"))
		label.len -= 2;
	text_add(out, call->prototype->is_void ? before_label(label) : label);
	call_print_result(call, out);
}

static void print_steps(struct printer *printer, const struct event_type *type, struct slice payload, size_t first,
			size_t end, struct text *out)
{
	struct program part = { .steps = program_of_type(printer->catalog, type)->steps + first,
				.step_count = end - first };

	print_program(printer, type, &part, payload, false, out);
}

void call_print_argument_list(const struct call *call, enum argument_order order, struct text *out)
{
	if (!call->prototype)
		return;
	text_char(out, '(');
	call_print_arguments(call, order, out);
	text_char(out, ')');
}

bool call_print_event(struct printer *printer, const struct event_type *type, struct slice payload,
		      enum argument_order order, struct text *out)
{
	struct call call = call_of_event(printer, type, payload);

	if (!call.prototype)
		return false;
	const struct program *program = program_of_type(printer->catalog, type);
	size_t step = step_showing(program, type, call.is_exit ? type->call->result : type->call->function);
	size_t end = program->step_count;

	/* A format that is not one of the kernel's is left as it is. */
	if (step == end || program->unshown_fields || !program->steps[step].is_literal_plain)
		return false;
	if (call.is_exit) {
		print_steps(printer, type, payload, 0, step, out);
		print_labelled_result(&call, &program->steps[step], out);
		print_steps(printer, type, payload, step + 1, end, out);
	} else if (type->call->is_of_graph) {
		/* The depth follows the name, so the arguments come last: "--> alloc_fd (2) (start=0x0, ...)". */
		print_steps(printer, type, payload, 0, end, out);
		if (call.argument_count || call.prototype->has_more) {
			text_char(out, ' ');
			call_print_argument_list(&call, order, out);
		}
	} else {
		print_steps(printer, type, payload, 0, step + 1, out);
		call_print_argument_list(&call, order, out);
		print_steps(printer, type, payload, step + 1, end, out);
	}
	return true;
}
