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

/* All zeros is an empty config. */
struct config {
	const char *path;
	VEC(struct setting) settings;
	struct error fault; /* reported only when a setting is needed, so that it stops no other script */
	struct arena arena;
};

/* It is no fault if there is no file. */
void config_load(struct config *config);
void config_free(struct config *config);

/* Returns the length of the name that @text begins with. */
size_t config_name_length(struct slice text);

/* Finds a setting by its name, in upper or lower case. Returns NULL if there is none. */
const struct setting *config_find(const struct config *config, enum config_section section, struct slice name);

/* Puts the file and the line before the cause that @err has. Returns false. */
bool config_blame(const struct config *config, unsigned line, struct error *err);

/* Sets the error 'no @what "x"', with the nearest name if there is one. Returns false. */
bool config_fail_unknown(const char *what, const struct nearest *nearest, struct error *err);
