/* What was typed at the prompts, kept between runs in $XDG_STATE_HOME/trnav/history: "KIND TEXT" on each line. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "base/error.h"

struct history_entry {
	char kind; /* the key that opens its prompt */
	const char *text;
};

/* All zeros is one that has not been loaded. */
struct history {
	VEC(struct history_entry) entries; /* the oldest first */
	bool is_loaded;
	struct arena arena;
};

/* Reads the latest part of the file, once. */
void history_load(struct history *history);

/* False if it could not be saved; it is remembered for this run anyway. */
bool history_add(struct history *history, char kind, const char *text, struct error *err);

void history_free(struct history *history);
