#include "loader/print/value_names.h"

#include "base/text/escape.h"
#include "loader/print/program.h"

#define each_step(step, program) \
	for (const struct print_step *step = (program)->steps; step < (program)->steps + (program)->step_count; step++)

static bool is_table(const struct expr *expr)
{
	return expr->kind == EXPR_SYMBOLIC || expr->kind == EXPR_FLAGS;
}

/*
 * Returns the fields that a value is made from, without those that only choose between branches. With a @payload it
 * follows the branches of that event, and with NULL all of them.
 */
static uint64_t sources_of(const struct expr *expr, const struct slice *payload)
{
	if (expr->kind == EXPR_CHOICE && !payload)
		return sources_of(expr->operands[1], NULL) | sources_of(expr->operands[2], NULL);
	if (expr->kind == EXPR_CHOICE) {
		const struct expr *chosen = expr_chosen(expr, *payload);

		return chosen ? sources_of(chosen, payload) : 0;
	}
	if (!expr->operands[0])
		return expr->fields;
	uint64_t sources = 0;

	for (size_t i = 0; i < EXPR_MAX_OPERANDS && expr->operands[i]; i++)
		sources |= sources_of(expr->operands[i], payload);
	return sources;
}

/* Is the value made from the field with this @bit alone, in some branch? */
static bool may_come_from(const struct expr *expr, uint64_t bit)
{
	if (expr->kind == EXPR_CAST)
		return may_come_from(expr->operands[0], bit);
	if (expr->kind == EXPR_CHOICE)
		return may_come_from(expr->operands[1], bit) || may_come_from(expr->operands[2], bit);
	return sources_of(expr, NULL) == bit;
}

static bool has_table_for(const struct expr *expr, uint64_t bit)
{
	if (expr->kind == EXPR_CHOICE)
		return has_table_for(expr->operands[1], bit) || has_table_for(expr->operands[2], bit);
	return is_table(expr) && may_come_from(expr->operands[0], bit);
}

/* Does the step print text that depends on the field? */
static bool is_text_about(const struct print_step *step, uint64_t bit)
{
	return step->value && (step->value->fields & bit) && step->value->class != VALUE_INTEGER &&
	       !step->value->has_unknown;
}

static bool may_name(const struct print_step *step, uint64_t bit)
{
	return is_text_about(step, bit) && has_table_for(step->value, bit);
}

static bool is_conditional(const struct program *program, const struct event_type *type, const struct field *field)
{
	bool has_table = false;

	each_step(step, program) {
		if (step_shows_only(step, type, field) && step->value->class != VALUE_INTEGER)
			return false;
		has_table |= may_name(step, expr_field_bit(type, field));
	}
	return has_table;
}

uint64_t find_conditional_fields(const struct program *program, const struct event_type *type)
{
	uint64_t conditional = 0;

	for (unsigned i = 0; i < MIN(type->field_count, EXPR_LATER_FIELDS); i++)
		if (type->fields[i].kind == FIELD_INTEGER && is_conditional(program, type, &type->fields[i]))
			conditional |= expr_field_bit(type, &type->fields[i]);
	return conditional;
}

bool field_has_conditional_names(const struct event_type *type, const struct field *field)
{
	uint64_t conditional = program_of_type(type->catalog, type)->conditional_fields;

	return UNLIKELY(conditional) && field->place != PLACE_ELEMENT && (conditional & expr_field_bit(type, field));
}

/* Returns the branch that the event takes, if that is a table of the field or a literal. Otherwise returns NULL. */
static const struct expr *branch_about(const struct print_step *step, uint64_t bit, struct slice payload)
{
	const struct expr *branch = is_text_about(step, bit) ? expr_chosen(step->value, payload) : NULL;

	if (!branch || branch->kind == EXPR_LITERAL)
		return branch;
	return is_table(branch) && sources_of(branch, &payload) == bit ? branch : NULL;
}

/* A literal that stands in the place of a table is a name too, unless it is empty. */
static bool begins_name(const struct print_step *step, uint64_t bit, struct slice payload)
{
	const struct expr *branch = may_name(step, bit) ? branch_about(step, bit, payload) : NULL;

	return branch && (branch->kind != EXPR_LITERAL || branch->text.len);
}

struct step_range steps_that_name(const struct event_type *type, const struct field *field, struct slice payload)
{
	if (LIKELY(!field_has_conditional_names(type, field)))
		return (struct step_range){ 0 };
	const struct program *program = program_of_type(type->catalog, type);
	const struct print_step *first = program->steps, *end = program->steps + program->step_count;
	uint64_t bit = expr_field_bit(type, field);

	while (first < end && !begins_name(first, bit, payload))
		first++;
	if (first == end)
		return (struct step_range){ 0 };
	struct step_range range = { .first = first, .end = first + 1 };

	/* A name may be followed by a separator and by flags, each in a step of its own. */
	while (range.end < end && step_adjoins(range.end) && branch_about(range.end, bit, payload))
		range.end++;
	return range;
}

bool field_is_named_by_condition(const struct event_type *type, const struct field *field, struct slice payload)
{
	return steps_that_name(type, field, payload).first;
}

/* Is this the field's value, at most cast or masked? Only then do the values in a table of names apply to the field. */
static bool keeps_field_value(const struct expr *expr, uint64_t bit)
{
	if (expr->kind == EXPR_CAST)
		return keeps_field_value(expr->operands[0], bit);
	if (expr->kind == EXPR_BINARY && expr->operation == OP_BIT_AND && !(expr->operands[1]->fields & bit))
		return keeps_field_value(expr->operands[0], bit);
	if (expr->kind != EXPR_CHOICE || expr->fields == bit)
		return expr->kind == EXPR_FIELD;
	/* Other fields choose the branch, and those branches that do not read the field name nothing of it. */
	for (size_t i = 1; i <= 2; i++)
		if ((expr->operands[i]->fields & bit) && !keeps_field_value(expr->operands[i], bit))
			return false;
	return true;
}

bool conditional_name_value(const struct event_type *type, const struct field *field, struct slice payload,
			    struct slice name, uint64_t *value)
{
	const struct program *program = program_of_type(type->catalog, type);
	uint64_t bit = expr_field_bit(type, field);

	each_step(step, program) {
		const struct expr *table = branch_about(step, bit, payload);

		if (!table || !is_table(table) || !keeps_field_value(table->operands[0], bit))
			continue;
		for (size_t i = 0; i < table->name_count; i++) {
			if (slice_equal(table->names[i].name, name)) {
				*value = table->names[i].value;
				return true;
			}
		}
	}
	return false;
}

static void visit_names(const struct expr *expr, uint64_t bit, name_visitor *visit, void *context)
{
	if (expr->kind == EXPR_LITERAL && expr->text.len)
		visit(context, expr->text, false, 0);
	/* Another branch may have the table of another field. */
	if (is_table(expr) && (!(expr->fields & ~bit) || may_come_from(expr->operands[0], bit)))
		for (size_t i = 0; i < expr->name_count; i++)
			visit(context, expr->names[i].name, keeps_field_value(expr->operands[0], bit),
			      expr->names[i].value);
	for (size_t i = 1; expr->kind == EXPR_CHOICE && i <= 2; i++)
		visit_names(expr->operands[i], bit, visit, context);
}

/* For an address, %s can show any of the kernel's constant strings. */
static void visit_constant_strings(const struct target *target, name_visitor *visit, void *context)
{
	vec_each(string, target->strings.all) {
		struct slice text = (*string)->text;

		text.len -= text.len && text.at[text.len - 1] == '\n';
		if (slice_is_printable(text))
			visit(context, text, false, 0);
	}
}

void field_visit_names(struct catalog *catalog, const struct event_type *type, const struct field *field,
		       name_visitor *visit, void *context)
{
	const struct program *program = program_of_type(catalog, type);
	bool has_conditional_names = field_has_conditional_names(type, field);

	for (size_t i = 0; i < field->value_names.count; i++) {
		const struct value_name *name = &field->value_names.at[i];
		SCOPED(text) shown = { 0 };

		escape_for_display(&shown, slice_of(name->name));
		if (shown.len == strlen(name->name))
			visit(context, slice_of(name->name), name->first == name->last, name->first);
	}
	each_step(step, program) {
		if (has_conditional_names ? !may_name(step, expr_field_bit(type, field))
					  : !step_shows_only(step, type, field))
			continue;
		visit_names(step->value, expr_field_bit(type, field), visit, context);
		if (step->conversion.letter == 's' && step->value->class == VALUE_INTEGER)
			visit_constant_strings(type->target, visit, context);
	}
}
