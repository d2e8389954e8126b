/*
 * The user's notebooks, which are private files under XDG_STATE_HOME. A change is made under a lock to the file as it
 * is then, so browsers that run at once lose nothing of each other's. A file that cannot be understood is left alone.
 */
#pragma once

#include "model/notes/fingerprint.h"
#include "model/notes/notebook.h"

/* Places change at each visit, so they are kept apart from the marks, which must not be put at risk that often. */
enum shelf { SHELF_MARKS, SHELF_PLACES };

/* A notebook that was never stored is an empty one. */
bool store_read(enum shelf shelf, struct fingerprint fingerprint, struct notebook *out, struct error *err);

/* Changes a mark from what it was to what it is now. A new one has no @before, and a deleted one no @after. */
struct mark_change {
	const struct kept_mark *before, *after;
	bool was_carried; /* @before is in the recording, and not in the store */
};

bool store_change_mark(struct fingerprint fingerprint, const struct mark_change *change, struct error *err);

enum { MOST_PLACES = 8 };

/* Makes @place the latest, and forgets the earliest if there are too many. */
bool store_add_place(struct fingerprint fingerprint, const struct kept_place *place, struct error *err);
