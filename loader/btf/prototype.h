/*
 * A prototype says what a function's recorded registers mean. The kernel records the registers that hold the first
 * arguments at a function's entry, and the one that holds the result at its exit.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/idmap.h"
#include "base/containers/vec.h"
#include "loader/event/type.h"

struct btf;

/* No architecture passes more arguments in registers. */
enum { MOST_PARAMETERS = 8 };

struct parameter {
	/* Its offset counts from the first register. Its size is 0 if no register holds it as a number. */
	struct field field;
	struct slice label; /* "name=", with readable slack */
	bool is_string;	    /* it points at chars, which were not recorded */
};

struct prototype {
	const char *name;
	uint32_t function_id;
	const struct parameter *parameters; /* each is in the register of the same number */
	unsigned parameter_count;
	bool has_more; /* the function is variadic, or the places of its other arguments are not known */
	bool is_void;  /* then there is no @result */
	struct parameter result;
};

/* A decoder owns the prototypes that it makes. It is not thread-safe. */
struct prototype_decoder {
	const struct btf *btf;
	const struct target *target;
	struct idmap enum_ids;
	VEC(struct value_names) enums; /* by the number of the id, as many functions may share a long one */
	struct arena arena;
};

void prototype_decoder_free(struct prototype_decoder *decoder);

/* Returns NULL if the BTF's description of the function makes no sense. */
const struct prototype *prototype_decode(struct prototype_decoder *decoder, uint32_t function_id);

/* Returns NULL if the function has no such parameter, or its place is not known. */
const struct parameter *prototype_parameter(const struct prototype *prototype, struct slice name);
