/*
 * BTF is the kernel's description of its own types and functions, which trace-cmd 3.4 saves with a recording. libbpf
 * parses it, and this index finds things in it by name. A name that stands for several different things is not found.
 * Any thread may call these functions, and each takes NULL for a recording that has no usable BTF.
 */
#pragma once

#include "base/error.h"
#include "loader/btf/prototype.h"

struct btf_index;

/* Returns NULL if the BTF is damaged. */
struct btf_index *btf_index_parse(struct slice bytes, const struct target *target, struct error *err);
void btf_index_free(struct btf_index *index);

/* Returns libbpf's object. */
const struct btf *btf_index_types(const struct btf_index *index);

/* A prototype is decoded when it is first asked for, and lasts as long as the index. */
const struct prototype *btf_index_prototype(struct btf_index *index, struct slice function);

/* Visits the prototypes that have been asked for so far. @visit must not use the index. */
void btf_index_visit_used(struct btf_index *index, void (*visit)(void *context, const struct prototype *prototype),
			  void *context);

/* Does any function have a parameter of that name? This takes a linear search. */
bool btf_index_has_parameter(const struct btf_index *index, struct slice name);

struct enum_constant {
	uint64_t value; /* extended to 64 bits */
	bool is_negative;
};

bool btf_index_constant(struct btf_index *index, struct slice name, struct enum_constant *found);
