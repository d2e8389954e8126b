/* A target is the machine that one file was recorded on: its ABI, its constant strings, and its symbols. */
#pragma once

#include <pthread.h>

#include "loader/print/printk_strings.h"
#include "loader/symbols/relocation.h"
#include "loader/symbols/symbols.h"

struct target {
	unsigned long_size; /* in the kernel */
	bool swap;
	struct printk_strings strings;
	/* This is NULL if the format has no mappings, and until the file has been scanned. The reader owns them. */
	_Atomic(struct mappings *) mappings;

	/* This is called when a symbol is first needed, as many recordings need none. */
	struct symbols *(*load_symbols)(void *context);
	void *symbols_context;
	_Atomic(struct symbols *) symbols;
	pthread_mutex_t symbols_lock;
};

void target_init(struct target *target);
void target_free(struct target *target);

/* Returns the kernel's symbols. Any thread may call it. The first call takes a few milliseconds. */
const struct symbols *target_symbols(struct target *target);
