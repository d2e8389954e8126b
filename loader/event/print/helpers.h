/* The functions and constants of the kernel's that print formats use. */
#pragma once

#include "loader/event/print/parser.h"

/* Parse the rest of a call, after its opening parenthesis. */
const struct expr *helper_parse_call(struct parser *parser, struct span name);

const struct expr *helper_constant(struct builder *builder, struct span name);
