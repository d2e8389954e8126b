/* Matching a statement's text against the forms that are known for its event. */
#pragma once

#include "loader/text/statement.h"

/* Sets the form and the values; or clears them. */
bool forms_match(struct statement *statement);

/* A function, with its offset and module if it has those; or an address. */
bool value_eat_function(struct slice *text, struct text_value *value);
