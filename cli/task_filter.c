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

static void add_terms(const struct catalog *catalog, const char *const *fields, const char *list, struct text *out)
{
	for (const char *const *field = fields; *field; field++) {
		/* Every row has the first. */
		if (field != fields && !may_have_field(catalog, *field))
			continue;
		for (struct slice rest = slice_of(list); rest.len;) {
			struct slice value = slice_cut(&rest, ',');

			text_printf(out, "%s%s == ", out->len ? " || " : "", *field);
			if (fields == name_fields)
				filter_quote(value, out);
			else
				text_add(out, value);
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
