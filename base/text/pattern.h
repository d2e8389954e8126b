/* This module matches globs and regular expressions, through PCRE2. Any thread may use a compiled pattern. */
#pragma once

#include "base/error.h"
#include "base/text/slice.h"

enum pattern_kind {
	PATTERN_GLOB,	   /* matches the whole text, and is case-sensitive */
	PATTERN_REGEX,	   /* matches anywhere; ignores case unless it has a capital */
	PATTERN_NAME_GLOB, /* these two match the whole text, and ignore case */
	PATTERN_NAME_REGEX,
};

struct pattern;

/* The error's offset counts from the start of @source. */
struct pattern *pattern_compile(struct slice source, enum pattern_kind kind, struct error *err);
void pattern_free(struct pattern *pattern);

/* Finds the first match that starts at or after byte @from. @found may be NULL. */
bool pattern_find(const struct pattern *pattern, struct slice text, size_t from, struct slice *found);

/* Has a search been given up because it took too many steps? Its text then counted as no match. */
bool pattern_gave_up(const struct pattern *pattern);
