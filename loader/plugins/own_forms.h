/*
 * The commonest events must not fall to libtraceevent's speed. So for them, trnav writes the text of the system's
 * plugins itself, as version 1.7 has it. Any thread may print with a bound form.
 */
#pragma once

#include "loader/plugins/options.h"
#include "loader/print/printer.h"

enum { MOST_FORM_FIELDS = 7 };

struct own_form {
	const struct form_spec *spec; /* NULL if the type has none */
	const struct event_type *type;
	const struct field *fields[MOST_FORM_FIELDS];
	bool shows_parent, shows_offset; /* the switches of the function plugin */
};

/* @plugin is the file with the type's handler, or "" if it has none. */
struct own_form own_form_bind(const struct event_type *type, const char *plugin, const struct plugin_options *options);

/* Returns false, and writes nothing, if this event is unusual and needs the plugin itself. */
bool own_form_print(const struct own_form *form, struct printer *printer, struct slice payload, struct text *out);

/* Is it that of the function tracer's event, whose text a report indents? */
bool own_form_is_of_function(const struct own_form *form);

/* Would own_form_print() succeed? */
bool own_form_is_enough(const struct own_form *form, struct printer *printer, struct slice payload);
