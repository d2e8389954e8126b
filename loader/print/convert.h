/* These functions apply one printf conversion to one value, and append the result to the printer's output. */
#pragma once

#include "base/text/escape.h"
#include "loader/print/printer.h"
#include "loader/print/program.h"

/* Appends bytes from the recording, escaped as the printer's style asks. */
static inline void put_recorded(struct printer *printer, struct slice bytes)
{
	if (printer->style == PRINT_UNESCAPED)
		text_add(printer->out, bytes);
	else
		escape_for_display(printer->out, bytes);
	if (bytes.len && bytes.at[bytes.len - 1] == '\n')
		printer->newline_end = printer->out->len;
}

void put_unusual_literal(struct printer *printer, struct slice literal);

static inline void put_literal(struct printer *printer, const struct print_step *step)
{
	if (LIKELY(step->is_literal_plain))
		text_add_padded(printer->out, step->literal);
	else
		put_unusual_literal(printer, step->literal);
}

/* Take a width or a precision from an argument. */
void conversion_set_width(struct conversion *how, uint64_t value);
void conversion_set_precision(struct conversion *how, uint64_t value);

/* For %s and %p, the integer is an address in the kernel. */
void convert_integer(struct printer *printer, const struct conversion *how, uint64_t value);
void convert_string(struct printer *printer, const struct conversion *how, struct slice string);

/* Prints "?" if the argument has no value for this payload. */
void convert_expr(struct printer *printer, const struct conversion *how, const struct expr *expr, struct slice payload);
