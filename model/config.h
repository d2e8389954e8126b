/*
 * The user's config file (docs/config.md) as a list of settings. What each means is for the part that uses it. Later
 * releases must read today's files, so names and syntax may be added to, but never changed.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "base/error.h"
#include "base/text/nearest.h"

enum config_section { CONFIG_KEYS, CONFIG_COLOURS, CONFIG_COLUMNS, CONFIG_FILTERS, CONFIG_SECTION_COUNT };

struct setting {
	enum config_section section;
	const char *name, *value; /* a name is in lower case */
	unsigned line;
};

/* All zeros is an empty one. */
struct config {
	const char *path;
	VEC(struct setting) settings;
	struct error fault; /* for whoever needs a setting to tell, so that it stops no script that needs none */
	struct arena arena;
};

/* Having no file is no fault. */
void config_load(struct config *config);
void config_free(struct config *config);

/* The length of the name that @text begins with. */
size_t config_name_length(struct slice text);

/* In either case. NULL if there is none. */
const struct setting *config_find(const struct config *config, enum config_section section, struct slice name);

/* Put the file and the line before the cause that @err has. Returns false. */
bool config_blame(const struct config *config, unsigned line, struct error *err);

/* "no @what "x"", with the nearest name if there is one. Returns false. */
bool config_fail_unknown(const char *what, const struct nearest *nearest, struct error *err);
