/* What the user has asked of libtraceevent's plugins. A zeroed struct is the default. */
#pragma once

#include "base/containers/vec.h"
#include "base/error.h"
#include "base/text/slice.h"

enum plugin_use {
	PLUGINS_WHERE_NEEDED, /* the system's, for events whose print formats cannot be evaluated in full */
	PLUGINS_NOWHERE,
	PLUGINS_EVERYWHERE, /* the user's own too, as in trace-cmd */
};

struct plugin_options {
	enum plugin_use use;
	VEC(const char *) settings;	    /* each is "plugin:name=value", of which only the name is needed */
	VEC(const char *) unhandled_events; /* regular expressions for the events whose handlers are ignored */
};

/* The static program has none. */
bool plugins_are_available(void);

/* Returns the state of a switch of one of trace-cmd's own plugins, which goes by its @alias and its @file. */
bool plugin_switch(const struct plugin_options *options, const char *alias, const char *file, const char *name,
		   bool usual);

/* Returns false if @pattern is no regular expression. */
bool plugin_pattern_check(const char *pattern, struct error *err);
bool plugin_handler_is_ignored(const struct plugin_options *options, const char *system, const char *event);
