#include "model/filter/field_names.h"

#include "model/syscalls/fields.h"

void names_of_field(struct trace *trace, const struct event_type *type, const struct field *field, name_visitor *visit,
		    void *context)
{
	if (field->place == PLACE_ARGUMENT)
		return;
	syscall_field_visit_names(trace, type, field, visit, context);
	field_visit_names(&trace->recording->catalog, type, field, visit, context);
}

bool names_vary_by_row(struct trace *trace, const struct event_type *type, const struct field *field)
{
	return field_varies_by_function(type, field) ||
	       syscall_field_naming(trace, type, field) == SYSCALL_NAMED_BY_ROW ||
	       field_has_conditional_names(type, field);
}

bool name_is_needed(struct formatter *formatter, const struct row *row, const struct field *field)
{
	SCOPED(text) name = { 0 };

	if (field->place == PLACE_ARGUMENT)
		return false;
	if (syscall_field_naming(formatter->trace, row->type, field) == SYSCALL_NAMED_BY_ROW)
		return syscall_field_print(formatter, row, field, &name);
	return field_is_named_by_condition(row->type, field, row->payload);
}

bool name_value_in_row(struct formatter *formatter, const struct row *row, const struct field *field, struct slice name,
		       uint64_t *value)
{
	return syscall_field_value(formatter, row, field, name, value) ||
	       (field_has_conditional_names(row->type, field) &&
		conditional_name_value(row->type, field, row->payload, name, value));
}
