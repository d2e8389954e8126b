/*
 * The BTF has tens of thousands of functions, of which a recording calls a few. So completion offers the functions that
 * have been shown or named so far, and their arguments.
 */
#pragma once

#include "model/filter/complete.h"

/* Both do nothing unless the type's events are calls. */
void completion_offer_functions(struct completion *completion, struct slice typed, const struct event_type *type);

/* If @function is the name of one, only its own arguments are offered. */
void completion_offer_arguments(struct completion *completion, struct slice typed, const struct event_type *type,
				struct slice function);
