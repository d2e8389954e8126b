/* Expressions of the filter language that give a value and not a match: a field, or arithmetic on fields. */
#pragma once

#include "model/filter/filter.h"
#include "model/filter/number.h"

struct value {
	enum { VALUE_MISSING, VALUE_UNDECIDED, VALUE_NUMBER, VALUE_TEXT } kind;
	struct number number;
	struct slice text;
};

enum expression_use {
	EXPRESSION_NUMBER,
	EXPRESSION_ANY,
	EXPRESSION_FIELD, /* as EXPRESSION_ANY, but pid, cpu and comm never stand for built-ins */
};

/* This is like filter_parse(). The result is freed as a filter, but is only for the functions below. */
struct filter *expression_parse(struct trace *trace, struct slice source, enum expression_use use, struct error *err);

/* Returns false if no event of the type has a value. */
bool expression_may_apply(const struct filter *expression, const struct event_type *type);

/* Returns NULL unless the expression is just a field, and the type has that field. */
const struct field *expression_field(const struct filter *expression, const struct event_type *type);

/* Is it such a field, and can one of its values have several names? Then a name must not be remembered by its value. */
bool expression_has_conditional_names(const struct filter *expression, const struct event_type *type);

/* Is it such a field, and does it have the names of a system call or of its constants? */
bool expression_has_syscall_names(const struct filter *expression, const struct event_type *type);

/* Any text is safe to display, and valid until the formatter is next used. */
struct value expression_value(const struct filter *expression, struct formatter *formatter, const struct row *row);

/*
 * This is expression_value(), but a numeric field comes as the event shows it, or with .function as its function's
 * name.
 */
struct value expression_shown(const struct filter *expression, struct formatter *formatter, const struct row *row);
