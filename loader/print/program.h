/*
 * A program is a compiled print format: a flat list of steps, each with some literal text and one conversion. It is
 * immutable, so any thread may run it.
 */
#pragma once

#include "loader/event/catalog.h"
#include "loader/print/expr.h"

enum { NO_PRECISION = -1, MAX_WIDTH = 4096 };

/* A conversion is one % of a format string. */
struct conversion {
	char letter;  /* NUL in a step that is only literal text */
	uint8_t size; /* of an integer */
	bool is_left, is_zero_padded, has_plus, has_space, is_alternate;
	bool takes_width, takes_precision; /* from an argument */
	int width, precision;
	struct slice extension; /* the letters after %p */
};

/* The commonest conversions have fast paths in the printer's loop. */
enum shortcut {
	SHORTCUT_NONE,
	SHORTCUT_LITERAL,
	SHORTCUT_DECIMAL,
	SHORTCUT_HEX,
	SHORTCUT_POINTER,
	SHORTCUT_STRING,
	SHORTCUT_NAME, /* the text is a name, or the like, that one integer field decides */
};

struct print_step {
	enum shortcut shortcut;
	bool is_literal_plain;			      /* needs no escape in any style */
	uint8_t min_digits;			      /* of a shortcut */
	struct slice literal;			      /* with readable slack */
	const struct expr *value, *width, *precision; /* NULL in a trace_printk() format: its arguments are packed */
	const struct field *named_field;	      /* for SHORTCUT_NAME */
	struct conversion conversion;
};

/* Does the step read the whole field, and no other? */
static inline bool step_shows_only(const struct print_step *step, const struct event_type *type,
				   const struct field *field)
{
	return field->place != PLACE_ELEMENT && step->value && !step->value->has_unknown &&
	       step->value->fields == expr_field_bit(type, field) && field - type->fields < EXPR_LATER_FIELDS;
}

/* Does no space part the step's value from the one before? Then the two may be parts of one value. */
static inline bool step_adjoins(const struct print_step *step)
{
	return !memchr(step->literal.at, ' ', step->literal.len);
}

struct step_range {
	const struct print_step *first, *end;
};

struct program {
	const struct print_step *steps;
	size_t step_count;
	uint64_t unshown_fields;     /* fields to append as name=value, because some argument is unknown */
	uint64_t binary_fields;	     /* char arrays that it shows as bytes, and never as text */
	uint64_t conditional_fields; /* integers whose names depend on other fields */
	bool has_syntax_error;
	const struct free_name *free_names;
};

/*
 * These two compile on first use, and are thread-safe. A type with no usable print format gets a program of no steps.
 */
const struct program *program_compile_type(struct catalog *catalog, struct event_type *type);
const struct program *program_of_printk(struct catalog *catalog, const struct target *target,
					struct printk_string *string);

static inline const struct program *program_of_type(struct catalog *catalog, const struct event_type *type)
{
	const struct program *program = atomic_load_explicit(&type->program, memory_order_acquire);

	return LIKELY(program) ? program : program_compile_type(catalog, catalog->types.at[type->number]);
}
