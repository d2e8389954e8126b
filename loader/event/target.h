/* A target is the machine that one file was recorded on: its ABI, its constant strings, its symbols and its BTF. */
#pragma once

#include <pthread.h>

#include "loader/event/sample.h"
#include "loader/print/printk_strings.h"
#include "loader/symbols/relocation.h"
#include "loader/symbols/symbols.h"

struct printer;

struct target {
	unsigned long_size; /* in the kernel */
	bool swap;
	struct printk_strings strings;
	/* This is NULL if the format has no mappings, and until the file has been scanned. The reader owns them. */
	_Atomic(struct mappings *) mappings;

	/* If events tell the mappings, this is called when they are first needed. It takes the symbols' context. */
	struct mappings *(*load_mappings)(void *context);
	pthread_mutex_t mappings_lock;

	/* This is called when a symbol is first needed, as many recordings need none. */
	struct symbols *(*load_symbols)(void *context);
	void *symbols_context;
	_Atomic(struct symbols *) symbols;
	pthread_mutex_t symbols_lock;

	/* This appends the whole call chain of the sample in @record. It needs the mappings, and takes the same
	 * context. */
	void (*complete_chain)(void *context, struct printer *printer, const char *record,
			       const struct code_place *place, struct text *chain);

	/* This is likewise called when the BTF is first needed. It is NULL if the file has none. */
	struct btf_index *(*load_btf)(void *context);
	void *btf_context;
	struct btf_index *btf;
	atomic_bool has_tried_btf;
	pthread_mutex_t btf_lock;
};

void target_init(struct target *target);
void target_free(struct target *target);

/* Returns the kernel's symbols. Any thread may call it. The first call takes a few milliseconds. */
const struct symbols *target_symbols(struct target *target);

/* Returns NULL if there is no usable BTF. Any thread may call it. The first call takes a few milliseconds. */
struct btf_index *target_btf(struct target *target);

/* Returns NULL if there are none, or none yet. Any thread may call it. The first call may read the whole file. */
struct mappings *target_mappings(struct target *target);

/* Can addresses in user space have names? */
static inline bool target_may_have_mappings(const struct target *target)
{
	return target->mappings || target->load_mappings || target->complete_chain;
}
