/* All that gives a recording's payloads their meaning: its event types, symbols and strings, and the kernel's ABI. */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"
#include "loader/event/printk_strings.h"
#include "loader/event/symbols.h"
#include "loader/event/type.h"

/* Every catalog begins with these. */
enum { TYPE_LOSS, TYPE_DAMAGE, TYPE_FIRST_EVENT };

enum { MAX_TYPES = 65535 };

struct catalog {
	VEC(struct event_type *) types;
	unsigned long_size; /* the kernel's */
	bool swap;
	struct printk_strings strings;

	/* Fetches the text of /proc/kallsyms when a symbol is first needed, as many recordings need none. */
	void (*load_kallsyms)(void *source, struct text *out);
	void *kallsyms_source;
	_Atomic(struct symbols *) symbols;
	pthread_mutex_t symbols_lock;

	pthread_mutex_t lock; /* guards @arena once the recording is open */
	struct arena arena;
	struct text scratch;
};

void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* Add a copy of @type, whose strings and fields live in the catalog's arena. NULL if there are too many. */
struct event_type *catalog_add(struct catalog *catalog, const struct event_type *type);

/* Keep a name from the recording, escaped, so that it is safe to show anywhere. Only while opening. */
const char *catalog_name(struct catalog *catalog, struct span name);

/* Any thread may call it. The first call takes a few milliseconds. */
const struct symbols *catalog_symbols(struct catalog *catalog);

static inline bool type_number_is_mark(unsigned number)
{
	return number < TYPE_FIRST_EVENT;
}
