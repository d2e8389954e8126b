/* The browser's chronicle, made in the background once the trace is indexed, and the state at the cursor. */
#pragma once

#include "base/number.h"
#include "model/state/snapshot.h"
#include "tui/errand.h"

struct browser;

struct chronicling {
	struct errand errand;
	struct replay at_cursor;
	struct short_text excuse;
};

void chronicling_start(struct browser *browser);
void chronicling_free(struct chronicling *chronicling);

/* NULL until it is ready; a view then says chronicling_excuse(), and gives PACE_WAITING. */
const struct chronicle *chronicling_result(struct browser *browser);
const char *chronicling_excuse(struct browser *browser);

/* Just after the cursor's row. There must be a chronicle and a cursor; it is valid until the cursor moves. */
struct snapshot chronicling_snapshot(struct browser *browser, const struct source *source, bool sorts);
