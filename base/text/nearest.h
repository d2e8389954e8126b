/* This module finds the name that a mistyped word most likely meant, among those that the caller offers. */
#pragma once

#include "base/text/slice.h"

struct nearest {
	struct slice wanted;
	struct slice best; /* empty if nothing was near */
	unsigned distance;
	bool is_strict; /* allows half as many edits, for a list of short words, any two of which are close */
};

/* @name must outlive the search. */
void nearest_offer(struct nearest *nearest, struct slice name);
