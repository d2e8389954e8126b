/* What each option does to the arguments. */
#pragma once

#include "cli/arguments.h"

/* @value is NULL for an option that takes none. Returns false after printing a message. */
bool option_apply(struct arguments *arguments, int id, const char *value);
