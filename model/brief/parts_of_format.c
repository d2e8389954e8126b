/* Cuts a print format into parts, each of which is a small program of its own. */
#include <ctype.h>

#include "base/text/tokens.h"
#include "model/brief/parts.h"

struct cutter {
	const struct event_type *type;
	const struct program *program;
	struct arena *arena;
	struct parts *parts;
	struct nesting nesting;
	/* The plain part that is being gathered. */
	struct slice separator;
	VEC(struct print_step) steps;
};

/* A step's literal, as "[ns]" " " "ptr=" "0x". */
struct lead {
	struct slice head, separator, label, base;
};

static bool is_label_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '/';
}

/* A word before a label may belong to it, as in "work struct=" or "old: ptr=". A unit in brackets does not. */
static bool may_precede_label(struct slice head)
{
	for (size_t i = 0; i < head.len; i++)
		if (is_label_byte(head.at[i]))
			return head.at[head.len - 1] == ']';
	return true;
}

/* The label is empty, and the head has all but the base, unless the literal ends with a label that stands by itself. */
static struct lead lead_of(struct slice literal, bool begins_part)
{
	struct slice rest = literal;

	eat_last(&rest, "0x");
	struct lead lead = { .head = rest, .separator = slice_of(""), .base = slice_from(literal, rest.len) };

	if (!eat_last(&rest, "=") && !eat_last(&rest, ": ") && !eat_last(&rest, ":") && !eat_last(&rest, " "))
		return lead;
	size_t word_end = rest.len;

	while (rest.len && is_label_byte(rest.at[rest.len - 1]))
		rest.len--;
	size_t word_start = rest.len;
	struct slice separator = eat_last_separator(&rest);
	bool stands_alone = word_start ? separator.len && may_precede_label(rest) : begins_part;

	if (word_start == word_end || !stands_alone)
		return lead;
	return (struct lead){
		.head = rest, .separator = separator, .label = slice_from(lead.head, word_start), .base = lead.base
	};
}

/* Where a format cannot be followed, the fields that it leaves unshown come after it. */
static bool has_unshown_fields(const struct cutter *cutter)
{
	const struct event_type *type = cutter->type;

	for (size_t i = type->common_count; i < type->field_count; i++)
		if (cutter->program->unshown_fields & expr_field_bit(type, &type->fields[i]))
			return true;
	return false;
}

static bool is_last_step(const struct cutter *cutter, const struct print_step *step)
{
	return step + 1 == cutter->program->steps + cutter->program->step_count;
}

/* Does the step's value end the text, or is it followed by another label? A word after it could be about it. */
static bool ends_phrase(const struct cutter *cutter, const struct print_step *step)
{
	const struct print_step *next = step + 1;

	if (is_last_step(cutter, step) || (!next->value && slice_is(next->literal, "\n")))
		return true;
	struct slice literal = next->literal;

	if (slice_eat(&literal, ", "))
		return true;
	struct lead lead = lead_of(literal, false);

	return next->value && lead.label.len && !lead.head.len;
}

static const struct field *field_of_step(const struct print_step *step)
{
	const struct expr *value = step->value->kind == EXPR_CAST ? step->value->operands[0] : step->value;

	return value->kind == EXPR_FIELD || value->kind == EXPR_FIELD_BYTES ? value->field : NULL;
}

static bool prints_pointer(const struct conversion *how)
{
	return how->letter == 'p' &&
	       (!how->extension.len || slice_is(how->extension, "x") || slice_is(how->extension, "K"));
}

static enum part_role role_of_step(const struct cutter *cutter, const struct print_step *step, const struct lead *lead)
{
	const struct field *field = field_of_step(step);
	bool may_move = lead->label.len && nesting_is_outside(&cutter->nesting) && ends_phrase(cutter, step);
	struct slice after_name = lead->label;

	if (prints_pointer(&step->conversion))
		return may_move ? PART_POINTER : PART_ADDRESS;
	if (!field)
		return PART_PLAIN;
	/* A probe's arguments have whatever names their maker gave them, and are in hex unless given a type. */
	if (step->conversion.letter == 'x' && (field_points_into_code(field) || has_probe_site(cutter->type)))
		return PART_ADDRESS;
	if (may_move && slice_eat(&after_name, field->name) && !is_label_byte(after_name.at[0]))
		return part_role_of(cutter->type, field);
	return PART_PLAIN;
}

static struct program program_of_steps(struct cutter *cutter, const struct print_step *steps, size_t count)
{
	struct print_step *copies = arena_copy(cutter->arena, steps, count * sizeof(*steps));

	/* Cutting may leave a literal without the slack that printing needs. */
	for (size_t i = 0; i < count; i++)
		copies[i].literal = arena_slice(cutter->arena, steps[i].literal);
	return (struct program){ .steps = copies, .step_count = count };
}

static void end_plain_part(struct cutter *cutter)
{
	if (!cutter->steps.count)
		return;
	vec_push(cutter->parts->all,
		 (struct part){ .role = PART_PLAIN,
				.separator = cutter->separator,
				.program = program_of_steps(cutter, cutter->steps.at, cutter->steps.count) });
	cutter->steps.count = 0;
	cutter->separator = slice_of("");
}

static void add_special_part(struct cutter *cutter, struct print_step step, const struct lead *lead,
			     enum part_role role)
{
	const struct field *field = field_of_step(&step);
	bool is_address = role == PART_POINTER || role == PART_ADDRESS;

	if (lead->head.len)
		vec_push(cutter->steps, (struct print_step){ .shortcut = SHORTCUT_LITERAL,
							     .is_literal_plain = step.is_literal_plain,
							     .literal = lead->head });
	end_plain_part(cutter);
	step.literal = slice_from(step.literal, lead->head.len + lead->separator.len);
	vec_push(cutter->parts->all,
		 (struct part){ .role = role,
				.separator = lead->separator.len ? lead->separator : cutter->separator,
				.label = lead->label,
				.field = field,
				.address = address_field_of(cutter->type, is_address ? field : NULL),
				.program = program_of_steps(cutter, &step, 1) });
	cutter->separator = slice_of("");
}

static void cut_step(struct cutter *cutter, const struct print_step *original)
{
	struct print_step step = *original;
	bool is_first = original == cutter->program->steps;

	/* The newline that ends a format is no part of the text, wherever its part may go. */
	if (is_last_step(cutter, original) && !step.value)
		eat_last(&step.literal, "\n");
	if (is_first) {
		step.literal = without_event_name(cutter->type, step.literal);
		/* A probe on an event may have no site, and still has the space that would follow one. */
		slice_eat(&step.literal, " ");
	} else if (!cutter->steps.count) {
		cutter->separator = eat_separator(&step.literal);
	}
	nesting_pass(&cutter->nesting, step.literal);
	struct lead lead = lead_of(step.literal, is_first || (!cutter->steps.count && cutter->separator.len));
	enum part_role role = step.value ? role_of_step(cutter, original, &lead) : PART_PLAIN;

	if (role != PART_PLAIN)
		add_special_part(cutter, step, &lead, role);
	else if (step.value || step.literal.len)
		vec_push(cutter->steps, step);
}

void parts_of_format(const struct event_type *type, struct arena *arena, struct parts *parts)
{
	struct cutter cutter = { .type = type,
				 .program = program_of_type(type->catalog, type),
				 .arena = arena,
				 .parts = parts,
				 .separator = slice_of("") };

	for (size_t i = 0; i < cutter.program->step_count; i++)
		cut_step(&cutter, &cutter.program->steps[i]);
	end_plain_part(&cutter);
	if (has_unshown_fields(&cutter))
		vec_push(parts->all, (struct part){ .role = PART_PLAIN,
						    .separator = slice_of(" "),
						    .program = { .steps = cutter.program->steps,
								 .unshown_fields = cutter.program->unshown_fields } });
	vec_free(cutter.steps);
}
