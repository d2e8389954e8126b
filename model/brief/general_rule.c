#include "model/brief/general_rule.h"

/* Any pointer after this many parts stays in its place. */
enum { MOST_MOVABLE_PARTS = 64 };

static void bind_fields(struct general_rule *rule, const struct event_type *type, struct arena *arena)
{
	struct address_field *by_field = arena_alloc(arena, type->field_count * sizeof(*by_field));

	for (size_t i = type->common_count; i < type->field_count; i++) {
		if (type->fields[i].is_pointer || &type->fields[i] == type->address)
			by_field[i] = address_field_of(type, &type->fields[i]);
		if (by_field[i].field)
			vec_push(rule->addresses, by_field[i]);
	}
	rule->by_field = by_field;
}

/* The first part has no separator of its own, and takes that of the second when it moves. */
static struct slice separator_of(const struct parts *parts, const struct part *part)
{
	return part == parts->all.at && parts->all.count > 1 ? part[1].separator : part->separator;
}

struct steps {
	VEC(struct print_step) all;
};

static void add_steps(struct steps *steps, const struct part *part, struct slice separator, struct arena *arena)
{
	SCOPED(text) literal = { 0 };
	size_t first = steps->all.count;

	for (size_t i = 0; i < part->program.step_count; i++)
		vec_push(steps->all, part->program.steps[i]);
	if (!first || first == steps->all.count)
		return;
	text_add(&literal, separator);
	text_add(&literal, steps->all.at[first].literal);
	steps->all.at[first].literal = arena_slice(arena, text_slice(&literal));
}

/* One program is as fast as the kernel's text, and several are not. Returns NULL if one will not do. */
static const struct program *usual_program(const struct parts *parts, struct arena *arena)
{
	if (!parts->all.count || vec_last(parts->all)->program.unshown_fields)
		return NULL;
	vec_each(part, parts->all)
		if (part->role == PART_TASK || part->role == PART_CPU)
			return NULL;
	struct program *program = ARENA_NEW(arena, struct program);
	struct steps steps = { 0 };

	vec_each(part, parts->all)
		if (part->role != PART_POINTER)
			add_steps(&steps, part, part->separator, arena);
	vec_each(part, parts->all)
		if (part->role == PART_POINTER)
			add_steps(&steps, part, separator_of(parts, part), arena);
	program->steps = arena_copy(arena, steps.all.at, steps.all.count * sizeof(struct print_step));
	program->step_count = steps.all.count;
	vec_free(steps.all);
	return program;
}

struct general_rule general_rule_bind(const struct event_type *type, struct arena *arena)
{
	struct general_rule rule = { .cutting = CUT_NEVER, .task = task_fields_of(type) };

	if (type->role != ROLE_PLAIN)
		return rule;
	rule.is_probe = has_probe_site(type);
	if (type->text || type->lists_fields) {
		rule.cutting = CUT_EACH_ROW;
		bind_fields(&rule, type, arena);
	} else {
		rule.cutting = CUT_ONCE;
		parts_of_format(type, arena, &rule.parts);
		rule.usual = usual_program(&rule.parts, arena);
		vec_each(part, rule.parts.all)
			if (part->address.field)
				vec_push(rule.addresses, part->address);
	}
	return rule;
}

void general_rule_free(struct general_rule *rule)
{
	vec_free(rule->parts.all);
	vec_free(rule->addresses);
	text_free(&rule->text);
}

static bool field_equals(const struct field *field, const struct row *row, uint64_t wanted)
{
	uint64_t value = 0;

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
			text_add(out, parts[i].separator);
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

		if (out->len > start)
			text_add(out, separator_of(&rule->parts, part));
		print_as_it_is(rule, part, formatter, row, out);
	}
}

bool general_rule_may_add_words(const struct general_rule *rule, const struct row *row)
{
	uint64_t value;

	for (size_t i = 0; i < rule->addresses.count; i++)
		if (address_may_have_symbol(&rule->addresses.at[i], row, &value))
			return true;
	return false;
}

/* This is kept out of line, so that the usual case does not pay for saving its registers. */
static __attribute__((noinline)) void print_part_by_part(struct general_rule *rule, struct formatter *formatter,
							 const struct row *row, struct text *out)
{
	if (rule->cutting == CUT_EACH_ROW) {
		rule->text.len = 0;
		rule->parts.all.count = 0;
		formatter_text(formatter, row, &rule->text);
		parts_of_text(row, text_slice(&rule->text), rule->by_field, &rule->parts);
	}
	print_parts(rule, formatter, row, out);
}

/*
 * A text does not say which events are probes, but the kernel prints a site as "(vfs_read+0x0/0x90)" or "(0x4004f0)".
 */
static bool looks_like_site(struct slice inside)
{
	return slice_contains(inside, "+0x") || slice_eat(&inside, "0x");
}

/* Every hit of a probe has the same site, so the arguments tell more. The row's text begins at @start. */
static void put_site_last(struct general_rule *rule, size_t start, struct text *out)
{
	struct slice arguments = slice_from(text_slice(out), start);

	if (!slice_eat(&arguments, "("))
		return;
	struct slice site = slice_cut(&arguments, ')');

	if (!slice_eat(&arguments, " ") ||
	    !(rule->is_probe || (looks_like_site(site) && slice_contains(arguments, "="))))
		return;
	rule->text.len = 0;
	text_add(&rule->text, arguments);
	text_string(&rule->text, " (");
	text_add(&rule->text, site);
	text_char(&rule->text, ')');
	out->len = start;
	text_add(out, text_slice(&rule->text));
}

void general_rule_print(struct general_rule *rule, struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t start = out->len;

	if (rule->cutting == CUT_NEVER)
		formatter_text(formatter, row, out);
	else if (rule->usual && !(rule->addresses.count && general_rule_may_add_words(rule, row)))
		print_program(formatter_printer(formatter, row), row->type, rule->usual, row->payload, true, out);
	else
		print_part_by_part(rule, formatter, row, out);
	if (rule->is_probe || rule->cutting == CUT_EACH_ROW)
		put_site_last(rule, start, out);
}
