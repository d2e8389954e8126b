/* The functions and constants of the kernel's that print formats use. */
#pragma once

#include "loader/print/parser.h"

/* Parse the rest of a call, after its opening parenthesis. */
const struct expr *helper_parse_call(struct parser *parser, struct slice name);

const struct expr *helper_constant(struct builder *builder, struct slice name);
