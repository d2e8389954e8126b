#include "cli/task_filter.h"

/* As in trace-cmd, an event is a task's if the task runs, is its subject, or is switched in. */
static const char *const id_fields[] = { "common_pid", "pid", "next_pid", NULL };
static const char *const name_fields[] = { "common_comm", "comm", "next_comm", NULL };

/* A filter refuses a field that no event has, unless more events may yet be declared. */
static bool may_have_field(const struct catalog *catalog, const char *name)
{
	vec_each(type, catalog->types)
		if (type_field(*type, slice_of(name)))
			return true;
	return catalog->is_open_ended;
}

/* Returns the event's own field that has the meaning of ftrace's @name, or NULL. */
static const struct field *own_field(const struct event_type *type, const char *name)
{
	for (const struct field *field = type->fields + type->common_count; field < type->fields + type->field_count;
	     field++)
		if (strcmp(field->plain_name ?: field->name, name) == 0)
			return field;
	return NULL;
}

/* To LTTng a thread's id is tid, and pid is that of a whole process, which it may add to every event. */
static bool means_the_same_everywhere(const struct catalog *catalog, const char *name)
{
	vec_each(type, catalog->types)
		if (own_field(*type, name) != type_declared_field(*type, slice_of(name)))
			return false;
	return true;
}

/* Adds a term for each value in @list. It is for any event if @event is NULL. */
static void add_comparisons(const char *event, const char *field, const char *list, bool is_text, struct text *out)
{
	for (struct slice rest = slice_of(list); rest.len;) {
		struct slice value = slice_cut(&rest, ',');

		text_string(out, out->len ? " || " : "");
		if (event)
			text_printf(out, "(%s: ", event);
		text_printf(out, "%s == ", field);
		if (is_text)
			filter_quote(value, out);
		else
			text_add(out, value);
		text_string(out, event ? ")" : "");
	}
}

static void add_terms(const struct catalog *catalog, const char *const *names, const char *list, struct text *out)
{
	bool is_text = names == name_fields;

	/* Every row has the first. */
	add_comparisons(NULL, names[0], list, is_text, out);
	for (const char *const *name = names + 1; *name; name++) {
		if (means_the_same_everywhere(catalog, *name)) {
			if (may_have_field(catalog, *name))
				add_comparisons(NULL, *name, list, is_text, out);
			continue;
		}
		vec_each(type, catalog->types) {
			const struct field *field = own_field(*type, *name);

			if (field)
				add_comparisons((*type)->name, field->name, list, is_text, out);
		}
	}
}

bool task_filter_write(const struct arguments *arguments, const struct catalog *catalog, struct text *out)
{
	vec_each(list, arguments->pid_lists)
		add_terms(catalog, id_fields, *list, out);
	vec_each(list, arguments->comm_lists)
		add_terms(catalog, name_fields, *list, out);
	return out->len;
}
