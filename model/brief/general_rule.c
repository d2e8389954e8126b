#include "model/brief/general_rule.h"

/* Any pointer after this many parts stays in its place. */
enum { MOST_MOVABLE_PARTS = 64 };

static const struct address_field *addresses_of(const struct event_type *type, struct arena *arena)
{
	struct address_field *addresses = arena_alloc(arena, type->field_count * sizeof(*addresses));

	for (size_t i = type->common_count; i < type->field_count; i++)
		if (type->fields[i].is_pointer)
			addresses[i] = address_field_of(type, &type->fields[i]);
	return addresses;
}

struct general_rule general_rule_bind(const struct event_type *type, struct arena *arena)
{
	struct general_rule rule = { .cutting = CUT_NEVER, .task = task_fields_of(type) };

	if (type->role != ROLE_PLAIN)
		return rule;
	if (type->text || type->lists_fields) {
		rule.cutting = CUT_EACH_ROW;
		rule.addresses = addresses_of(type, arena);
	} else {
		rule.cutting = CUT_ONCE;
		parts_of_format(type, arena, &rule.parts);
	}
	return rule;
}

void general_rule_free(struct general_rule *rule)
{
	vec_free(rule->parts.all);
	text_free(&rule->text);
}

static bool field_equals(const struct field *field, const struct row *row, uint64_t wanted)
{
	uint64_t value;

	return field_integer(field, row->payload, &value) && value == wanted;
}

/* The name and the id go together or not at all. An id of 0 often means no task, and not the idle one. */
static bool is_about_own_task(const struct task_fields *task, struct formatter *formatter, const struct row *row)
{
	struct slice name;

	formatter->has_met_provisional |= row->task == TASK_CARRIED;
	if (row->task <= 0 || (task->id && !field_equals(task->id, row, (uint64_t)row->task)))
		return false;
	return !task->name ||
	       (field_string(task->name, row->payload, &name) && formatter_row_has_name(formatter, row, name));
}

static bool row_shows(const struct general_rule *rule, const struct part *part, struct formatter *formatter,
		      const struct row *row)
{
	if (part->role == PART_CPU)
		return row->event->cpu != CPU_UNKNOWN && field_equals(part->field, row, row->event->cpu);
	return part->role == PART_TASK && is_about_own_task(&rule->task, formatter, row);
}

static bool print_as_symbol(const struct part *part, struct formatter *formatter, const struct row *row,
			    struct text *out)
{
	if (!part->address.field)
		return false;
	size_t start = out->len;

	text_add(out, part->label);
	if (address_print_symbol(&part->address, formatter, row, out))
		return true;
	out->len = start;
	return false;
}

static void print_as_it_is(const struct general_rule *rule, const struct part *part, struct formatter *formatter,
			   const struct row *row, struct text *out)
{
	if (rule->cutting == CUT_EACH_ROW)
		text_add(out, part->text);
	else
		print_program(formatter_printer(formatter, row), row->type, &part->program, row->payload,
			      part == vec_last(rule->parts.all), out);
}

/* A separator has one byte or two, and this is faster than a copy of either length. */
static void put_separator(struct slice separator, struct text *out)
{
	for (size_t i = 0; i < separator.len; i++)
		text_char(out, separator.at[i]);
}

static void print_parts(const struct general_rule *rule, struct formatter *formatter, const struct row *row,
			struct text *out)
{
	const struct part *parts = rule->parts.all.at;
	size_t start = out->len;
	uint64_t moved = 0;

	for (size_t i = 0; i < rule->parts.all.count; i++) {
		size_t end = out->len;

		if (row_shows(rule, &parts[i], formatter, row))
			continue;
		if (end > start)
			put_separator(parts[i].separator, out);
		if (print_as_symbol(&parts[i], formatter, row, out))
			continue;
		if (parts[i].role == PART_POINTER && i < MOST_MOVABLE_PARTS) {
			moved |= UINT64_C(1) << i;
			out->len = end;
		} else {
			print_as_it_is(rule, &parts[i], formatter, row, out);
		}
	}
	for (; moved; moved &= moved - 1) {
		const struct part *part = &parts[__builtin_ctzll(moved)];

		/* The first part has no separator of its own, and takes that of the second. */
		if (out->len > start)
			put_separator(part == parts ? part[1].separator : part->separator, out);
		print_as_it_is(rule, part, formatter, row, out);
	}
}

void general_rule_print(struct general_rule *rule, struct formatter *formatter, const struct row *row, struct text *out)
{
	if (rule->cutting == CUT_NEVER) {
		formatter_text(formatter, row, out);
		return;
	}
	if (rule->cutting == CUT_EACH_ROW) {
		rule->text.len = 0;
		rule->parts.all.count = 0;
		formatter_text(formatter, row, &rule->text);
		parts_of_text(row, text_slice(&rule->text), rule->addresses, &rule->parts);
	}
	print_parts(rule, formatter, row, out);
}
