/* Keeps what was typed at the prompts between runs, in $XDG_STATE_HOME/trnav/history. Each line is "KIND TEXT". */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "base/error.h"

struct history_entry {
	char kind; /* the key that opens its prompt */
	const char *text;
};

/* A history of all zeros has not been loaded yet. */
struct history {
	VEC(struct history_entry) entries; /* the oldest first */
	bool is_loaded;
	struct arena arena;
};

/* Reads the latest part of the file. Later calls do nothing. */
void history_load(struct history *history);

/* Returns false if the entry could not be saved. It is remembered for this run anyway. */
bool history_add(struct history *history, char kind, const char *text, struct error *err);

void history_free(struct history *history);
