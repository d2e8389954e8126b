/* Refusing an option. Whatever the message offers instead is an option that the command takes. */
#pragma once

#include "cli/options.h"

/* Both complain and return false. @commands are those whose options the command line may have. */
bool refuse_long_option(struct slice name, unsigned commands);
bool refuse_foreign_option(const struct option_spec *spec, unsigned commands);
