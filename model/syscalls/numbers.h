/*
 * The system call that a number stands for. Where no table has the number, the recording may: each event of a
 * `sys_enter_NAME` format holds it. Any thread may call these.
 */
#pragma once

#include "base/text/number.h"
#include "model/syscalls/catalog.h"

/* 32-bit ARM has a few calls of its own, far above the others. They take the last places in a table. */
enum {
	FIRST_OF_ARM = 0xf0000,
	LAST_OF_ARM = 0xf0006,
	PLAIN_NUMBERS = TABLED_NUMBERS - (LAST_OF_ARM - FIRST_OF_ARM + 1)
};

/* This is the slow part of syscall_numbered(). */
const struct syscall *syscall_look_up(struct trace *trace, const struct source *source, enum syscall_table table,
				      int64_t number);

/*
 * Never returns NULL; an unknown call has no name. The recording is searched once, and only when such a number is met.
 * In the browser that waits for the index: see syscall_names_are_final().
 */
static inline const struct syscall *syscall_numbered(struct trace *trace, const struct source *source,
						     enum syscall_table table, int64_t number)
{
	const struct syscall *call = NULL;

	if (LIKELY((uint64_t)number < PLAIN_NUMBERS))
		call = atomic_load_explicit(
			&trace->syscalls->numbers[syscall_table_index(source, table)].tabled[number],
			memory_order_acquire);
	return LIKELY(call) ? call : syscall_look_up(trace, source, table, number);
}

/* Until they are, an unknown call may yet get a name. */
bool syscall_names_are_final(const struct trace *trace);

/* Appends the call's name, or else "syscall_" and the number. */
static inline void syscall_print_name(const struct syscall *call, int64_t number, struct text *out)
{
	if (LIKELY(call->name.len)) {
		text_add_padded(out, call->name);
	} else {
		text_string(out, "syscall_");
		text_signed(out, number);
	}
}

/* Visits every name that syscall_numbered() may give, without reading any event. Some come more than once. */
typedef void syscall_name_visitor(void *context, struct slice name);
void syscall_visit_names(struct trace *trace, const struct source *source, syscall_name_visitor *visit, void *context);
