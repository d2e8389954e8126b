#include "model/brief/parts.h"

struct task_fields task_fields_of(const struct event_type *type)
{
	const struct field *name = type_field_of_kind(type, "comm", FIELD_STRING);
	/* With no name beside it, a tid may be a journal's transaction. */
	const struct field *thread = name ? type_field_of_kind(type, "tid", FIELD_INTEGER) : NULL;

	return (struct task_fields){ .id = thread ? thread : type_field_of_kind(type, "pid", FIELD_INTEGER),
				     .name = name };
}

bool has_probe_site(const struct event_type *type)
{
	return type_declared_field(type, slice_of("__probe_ip")) || type_declared_field(type, slice_of("__probe_func"));
}

enum part_role part_role_of(const struct event_type *type, const struct field *field)
{
	/* A dump of all tasks and CPUs has the row's own only by chance, and so has a system call's argument. */
	if (strcmp(type_plain_system(type), "lttng_statedump") == 0 || strcmp(type_plain_system(type), "syscalls") == 0)
		return PART_PLAIN;
	if (field->kind == FIELD_INTEGER && (strcmp(field->name, "cpu") == 0 || strcmp(field->name, "cpu_id") == 0))
		return PART_CPU;
	struct task_fields task = task_fields_of(type);

	return field == task.id || field == task.name ? PART_TASK : PART_PLAIN;
}

struct slice eat_separator(struct slice *text)
{
	if (slice_eat(text, ", "))
		return slice_of(", ");
	return slice_of(slice_eat(text, " ") ? " " : "");
}

struct slice eat_last_separator(struct slice *text)
{
	const char *separator = "";

	if (text->len && text->at[text->len - 1] == ' ')
		separator = text->len > 1 && text->at[text->len - 2] == ',' ? ", " : " ";
	text->len -= strlen(separator);
	return slice_of(separator);
}

struct slice without_event_name(const struct event_type *type, struct slice text)
{
	struct slice rest = text;

	return slice_eat(&rest, type->plain_name) && (slice_eat(&rest, ": ") || slice_eat(&rest, " ")) ? rest : text;
}

void nesting_pass(struct nesting *nesting, struct slice text)
{
	for (size_t i = 0; i < text.len; i++) {
		char c = text.at[i];

		if (c == '"')
			nesting->is_quoted = !nesting->is_quoted;
		else if (c == '(' || c == '[' || c == '{')
			nesting->depth++;
		else if (c == ')' || c == ']' || c == '}')
			nesting->depth--;
	}
}
