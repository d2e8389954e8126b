/* The catalog lists the event types of all of a recording's files. */
#pragma once

#include <pthread.h>

#include "base/containers/arena.h"
#include "base/containers/vec.h"
#include "base/error.h"
#include "base/text/text.h"
#include "loader/event/target.h"
#include "loader/event/type.h"

/* Every catalog begins with the two types of gap row. */
enum { TYPE_LOSS, TYPE_DAMAGE, TYPE_FIRST_EVENT };

enum { MAX_TYPES = 65535 };

struct catalog {
	VEC(struct event_type *) types;
	VEC(uint8_t) concerns_tasks; /* for each type, once the recording is open: does it mention or name any? */
	bool is_open_ended;	     /* its source was followed, so a name that it lacks need be no mistake */
	bool shows_side_band;	     /* it changes only while nothing else uses the recording's rows */

	pthread_mutex_t lock; /* guards @arena once the recording is open */
	struct arena arena;
	struct text scratch;
};

void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/*
 * Adds a copy of @type, whose strings and fields must live in the catalog's arena. Returns NULL if there are too many.
 */
struct event_type *catalog_add(struct catalog *catalog, const struct event_type *type, struct error *err);

/* Puts a copy of @type in the place of type @number. The old one stays in memory. */
struct event_type *catalog_replace(struct catalog *catalog, uint16_t number, const struct event_type *type);

/* Keeps an escaped copy of a name from the recording, which is safe to show anywhere. Call it only while opening. */
const char *catalog_name(struct catalog *catalog, struct slice name);

static inline bool type_number_is_gap_row(unsigned number)
{
	return number < TYPE_FIRST_EVENT;
}
