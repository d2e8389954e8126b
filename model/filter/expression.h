/* The filter language for its values instead of its verdicts: a field, or arithmetic on fields. */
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
	EXPRESSION_FIELD, /* as any, but pid, cpu and comm never stand for the row's own */
};

/* As filter_parse(). It is freed as a filter, but is only for the functions below. */
struct filter *expression_parse(struct trace *trace, struct slice source, enum expression_use use, struct error *err);

/* False if no event of the type has a value. */
bool expression_may_apply(const struct filter *expression, const struct event_type *type);

/* NULL unless it is nothing but a field, and the type has that. */
const struct field *expression_field(const struct filter *expression, const struct event_type *type);

/* Any text is safe to display, and valid until the formatter is next used. */
struct value expression_value(const struct filter *expression, struct formatter *formatter, const struct row *row);

/* The same, but a field that is a number comes as the event shows it; or, with .function, as its function's name. */
struct value expression_shown(const struct filter *expression, struct formatter *formatter, const struct row *row);
