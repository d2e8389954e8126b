/* A subset is the part of a recording's BTF that some events need. The whole is megabytes, which would swamp a cut. */
#pragma once

#include "base/containers/string_table.h"
#include "loader/btf/btf_index.h"

/* A zeroed struct is an empty subset. */
struct btf_subset {
	struct idmap function_ids;
	VEC(uint32_t) functions;
	struct string_table constants;
};

void btf_subset_free(struct btf_subset *subset);
void btf_subset_add_function(struct btf_subset *subset, const struct prototype *prototype);

/* The name need not be in the BTF. */
void btf_subset_add_constant(struct btf_subset *subset, struct slice name);

/*
 * Appends the subset as BTF, or nothing if it has no types. It keeps only what tells how to read a register: a pointer
 * points at chars or at void, and a struct has a size but no members. Returns false if a type is too damaged to copy.
 */
bool btf_subset_write(const struct btf_subset *subset, struct target *target, struct text *out);
