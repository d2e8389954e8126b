/* This module parses the kernel's helper functions and constants that print formats use, such as __print_flags(). */
#pragma once

#include "loader/print/parser.h"

/* Parse the rest of a call, after its opening parenthesis. */
const struct expr *helper_parse_call(struct parser *parser, struct slice name);

const struct expr *helper_constant(struct builder *builder, struct slice name);
