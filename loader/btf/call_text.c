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

/* Prints the step's label and the result, or neither for a void function. Returns false if the result is unknown. */
static bool print_labelled_result(struct printer *printer, const struct event_type *type, struct slice payload,
				  const struct print_step *step, struct text *out)
{
	struct slice label = step->literal;
	size_t start = out->len;

	if (!step->is_literal_plain)
		return false;
	/* The value brings its own prefix. */
	if (label.len >= 2 && slice_is(slice_from(label, label.len - 2), "0x"))
		label.len -= 2;
	text_add(out, label);
	enum call_result result = call_print_result(printer, type, payload, out);

	if (result != RESULT_PRINTED)
		out->len = start;
	if (result == RESULT_VOID)
		text_add(out, before_label(label));
	return result != RESULT_UNDESCRIBED;
}

static void print_steps(struct printer *printer, const struct event_type *type, struct slice payload, size_t first,
			size_t end, struct text *out)
{
	const struct program *program = program_of_type(printer->catalog, type);
	struct program part = { .steps = program->steps + first, .step_count = end - first };

	if (end == program->step_count)
		part.unshown_fields = program->unshown_fields;
	print_program(printer, type, &part, payload, false, out);
}

/* The depth follows the name in a graph's entry, so the arguments come last: "--> alloc_fd (2) (start=0x0, ...)". */
static void append_arguments(struct printer *printer, const struct event_type *type, struct slice payload,
			     enum argument_order order, struct text *out)
{
	size_t start = out->len;

	text_char(out, ' ');
	call_print_argument_list(printer, type, payload, order, out);
	if (out->len <= start + strlen(" ()"))
		out->len = start;
}

void call_print_event(struct printer *printer, const struct event_type *type, struct slice payload,
		      enum argument_order order, struct text *out)
{
	const struct call_layout *layout = type->call;
	const struct program *program = program_of_type(printer->catalog, type);
	size_t end = program->step_count;
	size_t step = step_showing(program, type, layout->result ? layout->result : layout->function);

	if (layout->is_of_graph && layout->registers) {
		print_steps(printer, type, payload, 0, end, out);
		append_arguments(printer, type, payload, order, out);
	} else if (step == end || program->unshown_fields) {
		print_steps(printer, type, payload, 0, end, out);
	} else if (layout->registers) {
		print_steps(printer, type, payload, 0, step + 1, out);
		call_print_argument_list(printer, type, payload, order, out);
		print_steps(printer, type, payload, step + 1, end, out);
	} else {
		print_steps(printer, type, payload, 0, step, out);
		bool is_done = print_labelled_result(printer, type, payload, &program->steps[step], out);

		print_steps(printer, type, payload, is_done ? step + 1 : step, end, out);
	}
}
