/*
 * What each event type tells of a system call, whatever its format. A type is bound when it is first asked about, and
 * any thread may ask.
 */
#pragma once

#include "loader/kernel/syscall_signature.h"
#include "model/trace.h"

enum { TABLED_NUMBERS = 1024 };

struct syscall {
	struct slice name; /* safe to display, with readable slack; empty if the number is not known */
	struct syscall_signature signature;
	bool is_exec, is_sigreturn, never_returns;
};

enum syscall_role {
	SYSCALL_NONE,
	SYSCALL_ENTRY,
	SYSCALL_EXIT,
	SYSCALL_SIGNAL, /* no call, but an event whose one argument is a signal, so that it has the names of kill()'s */
};

struct syscall_type {
	enum syscall_role role;
	const struct source *source;
	const struct field *result;

	/* These are for a type that has one call. */
	const struct syscall *call;
	const struct field *arguments[MOST_SYSCALL_ARGUMENTS]; /* NULL for one that is not recorded */
	const struct field *strings[MOST_SYSCALL_ARGUMENTS];   /* what a pointer pointed at, if that is recorded */
	uint64_t other_fields;				       /* a bit for each that tells more than those */

	/* These are for a raw type, which has all calls. */
	const struct field *number, *registers;
	const struct field *slots[MOST_SYSCALL_ARGUMENTS]; /* the elements of @registers */
	enum syscall_table table;
	bool has_either_table; /* then @table is only the usual one */
};

/* The calls of one source in one table, by number. Only numbers.c uses it. */
struct syscall_numbers {
	_Atomic(const struct syscall *) tabled[TABLED_NUMBERS];
	_Atomic(const struct syscall *) unknown;
	const struct event_type **formats; /* by number, the entries that tell theirs; NULL until they are sought */
};

struct syscall_catalog {
	struct recording *recording;
	_Atomic(const struct syscall_type *) *types;
	struct syscall_numbers *numbers; /* two for each source */
	struct syscall_abi *abis;	 /* likewise; all zeros until it is needed */
	pthread_mutex_t lock;		 /* guards all that is not atomic */
	struct arena arena;
};

struct syscall_catalog *syscall_catalog_new(struct recording *recording);
void syscall_catalog_free(struct syscall_catalog *catalog);

const struct syscall_type *syscall_type_bind(struct syscall_catalog *catalog, const struct event_type *type);

static inline const struct syscall_type *syscall_type_of(const struct trace *trace, const struct event_type *type)
{
	const struct syscall_type *bound =
		atomic_load_explicit(&trace->syscalls->types[type->number], memory_order_acquire);

	return LIKELY(bound) ? bound : syscall_type_bind(trace->syscalls, type);
}

static inline size_t syscall_table_index(const struct source *source, enum syscall_table table)
{
	return (size_t)2 * source->number + table;
}

/* Makes a call that lasts as long as the catalog. The caller holds the lock. @is_known may be NULL. */
struct syscall *syscall_new(struct syscall_catalog *catalog, const struct source *source, enum syscall_table table,
			    struct slice name, bool *is_known);
