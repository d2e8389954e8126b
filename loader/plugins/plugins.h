/*
 * This decides for each event type whether its text comes from one of libtraceevent's plugins, and fetches that text.
 * No host is started until a type that may need one is printed. An event that a plugin fails on keeps its own text.
 * Any thread may call these functions.
 */
#pragma once

#include "loader/plugins/own_forms.h"
#include "loader/recording.h"

enum text_origin { ORIGIN_UNDECIDED, ORIGIN_PRINT_FORMAT, ORIGIN_PLUGIN };

struct plugin_plan {
	_Atomic(enum text_origin) origin;
	/* These are set before @origin is. */
	struct own_form own_form;
	const char *plugin; /* its file's name, or "" for one that only helps with the print format */
	struct slice format;
	bool ignores_handler;
	_Atomic(unsigned) failures;
};

struct plugins {
	const struct recording *recording;
	const struct plugin_options *options;
	struct plugin_plan *plans; /* by type */
	_Atomic(unsigned) failures;

	pthread_mutex_t deciding, lock; /* the second guards @idle */
	struct connection *idle;
	struct arena arena;
};

/* @options must outlast it. */
struct plugins *plugins_new(const struct recording *recording, const struct plugin_options *options);
void plugins_free(struct plugins *plugins);

/* Only plugins_plan() calls this. */
void plugins_decide(struct plugins *plugins, const struct event_type *type);

static inline const struct plugin_plan *plugins_plan(struct plugins *plugins, const struct event_type *type)
{
	if (UNLIKELY(plugins->plans[type->number].origin == ORIGIN_UNDECIDED))
		plugins_decide(plugins, type);
	return &plugins->plans[type->number];
}

/* Prints @event, which is one of @events and is of ORIGIN_PLUGIN. Returns false, and writes nothing, if that fails. */
bool plugins_print(struct plugins *plugins, struct printer *printer, const struct events *events,
		   const struct event *event, struct text *out);
