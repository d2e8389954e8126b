/* This module matches an event's text against the forms that are known for that event; see known.h. */
#pragma once

#include "loader/text/parsed_event.h"

/* Sets the form and the values. If no form matches, it clears them and returns false. */
bool forms_match(struct parsed_event *parsed);

/* Consumes a function's name, with its offset and module if it has those, or an address. */
bool value_eat_function(struct slice *text, struct text_value *value);
