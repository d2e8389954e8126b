/*
 * These tables supply what a text leaves out about the kernel's events: their systems, and the fields of those that do
 * not print name=value.
 */
#pragma once

#include "base/text/slice.h"

/*
 * In a form, a space stands for any number of them, and:
 *   %d  a decimal number       %x  a hexadecimal one      %r  a system call's result, in hexadecimal
 *   %e  such a result in decimal                          %l  a list of hexadecimal numbers
 *   %m  a device, "8,16"       %w  a word                 %y  a function, or its address
 *   %s  as little text as will do                         %*  likewise, but it is no field
 *   %p  likewise, and each name=value in it is a field, after those that the form's keys name
 */
struct form {
	const char *text;
	const char *keys; /* with spaces between */
};

enum syntax {
	SYNTAX_PAIRS, /* name=value, unless a form matches */
	SYNTAX_ARGUMENTS,
	SYNTAX_STACK,
};

enum { MOST_FORMS = 8 };

struct known_event {
	const char *name; /* with @has_stem, only a prefix of the name */
	struct form forms[MOST_FORMS];
	const char *hex_keys; /* fields that are in hex without a 0x, with spaces between */
	enum syntax syntax;
	bool is_of_graph;	      /* trace-cmd draws it as a line of a function graph */
	bool has_stem, has_functions; /* @has_functions: func, ip and parent_ip are functions */
};

/* The code refers to these entries directly, as their lines do not always carry the event's name. */
enum known_id {
	KNOWN_OTHER,
	KNOWN_SYSCALL_ENTRY,
	KNOWN_SYSCALL_EXIT,
	KNOWN_KERNEL_STACK,
	KNOWN_USER_STACK,
	KNOWN_FUNCTION,
	KNOWN_FUNCTION_REPEATS,
	KNOWN_GRAPH_ENTRY,
	KNOWN_GRAPH_EXIT,
	KNOWN_PRINT,
	KNOWN_WAKEUP,
	KNOWN_CONTEXT_SWITCH,
	KNOWN_TIMERLAT,
	KNOWN_HWLAT,
	KNOWN_OSNOISE,
	KNOWN_UNNAMED,
	KNOWN_FIRST_NAMELESS = KNOWN_WAKEUP,
};

extern const struct known_event known_events[];

/* Returns the entry for KNOWN_OTHER if the name is not known. @hash is the name's slice_hash(). */
const struct known_event *known_by_name(struct slice name, uint64_t hash);

/* Returns the event's system, or "" if the name does not tell. */
const char *known_system(const char *name, struct slice first_key);
