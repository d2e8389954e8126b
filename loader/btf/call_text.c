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

static struct program steps_before(const struct program *program, size_t end)
{
	return (struct program){ .steps = program->steps, .step_count = end };
}

static struct program steps_from(const struct program *program, size_t first)
{
	struct program rest = *program;

	rest.steps += first;
	rest.step_count -= first;
	return rest;
}

/* Prints the step's label and the result, or nothing for a void function. Returns false if the result is unknown. */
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
	return result != RESULT_UNDESCRIBED;
}

void call_print_event(struct printer *printer, const struct event_type *type, struct slice payload,
		      enum argument_order order, struct text *out)
{
	const struct call_layout *layout = type->call;
	const struct program *program = program_of_type(printer->catalog, type);
	size_t step = step_showing(program, type, layout->registers ? layout->function : layout->result);

	if (step < program->step_count) {
		struct program head = steps_before(program, layout->registers ? step + 1 : step);

		print_program(printer, type, &head, payload, false, out);
		if (layout->registers) {
			call_print_argument_list(printer, type, payload, order, out);
			step++;
		} else if (print_labelled_result(printer, type, payload, &program->steps[step], out)) {
			step++;
		}
	} else {
		step = 0;
	}
	struct program rest = steps_from(program, step);

	print_program(printer, type, &rest, payload, false, out);
}
