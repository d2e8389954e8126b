/*
 * A *call event* is one of the function tracers' that can hold a function's registers: `function` and a graph's entry
 * have those of the arguments, and a graph's exit has that of the result. The recording's BTF tells what they mean.
 *
 * The printer that these functions take must be ready for the event's buffer, as addresses differ between boots.
 */
#pragma once

#include "loader/btf/btf_index.h"
#include "loader/print/printer.h"

struct call_layout {
	const struct field *function;
	const struct field *registers, *result; /* one of the two is NULL */
	bool is_of_graph;
	struct argument_field *arguments; /* those that have been asked for; the catalog's lock guards the list */
};

/* Gives the call events of a @target that has BTF their layouts. Call it while opening. */
void calls_find_layouts(struct catalog *catalog, const struct target *target);

/* A call is what one event has recorded, and the prototype to read it by. */
struct call {
	const struct prototype *prototype; /* NULL if the event holds no register, or its function is not described */
	struct slice registers;
	bool is_exit;		 /* the one register is that of the result */
	unsigned argument_count; /* of the parameters whose registers were recorded */
};

/* @type must be a call event's. Returns false if the event holds no registers. */
bool call_find_registers(const struct event_type *type, struct slice payload, struct slice *registers);

/* The type may be any. */
struct call call_of_event(struct printer *printer, const struct event_type *type, struct slice payload);

enum argument_order {
	ARGUMENTS_AS_DECLARED,
	ARGUMENTS_POINTERS_LAST, /* for short texts, whose end may be out of sight */
};

/*
 * Appends "name=value, ..." with no parentheses. Returns false, and writes nothing, unless the call has arguments that
 * the BTF describes. For a function that takes none, it writes nothing and returns true.
 */
bool call_print_arguments(const struct call *call, enum argument_order order, struct text *out);

/* Appends the value alone. Returns false, and writes nothing, unless the BTF describes a result that is not void. */
bool call_print_result(const struct call *call, struct text *out);
