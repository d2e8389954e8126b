/* What the subcommands that draw into a file have in common. */
#pragma once

#include "cli/arguments.h"

/* Returns false after a message if -o does not suit the other options. */
bool picture_check_options(const struct arguments *arguments);

/* Writes it to the file of -o, or for "-" to standard output. Returns false after a message. */
bool picture_save(const struct arguments *arguments, const struct trace *trace, struct slice picture);
