/*
 * An event's fields as the flat payload that the rest of trnav reads: a fixed part, then whatever varies in size.
 *
 * A structure's members become fields, as "outer.inner". What has no fixed shape (a variant, an optional field, an
 * array of anything but integers) becomes one field that holds JSON.
 */
#pragma once

#include "loader/ctf/values.h"
#include "loader/event/catalog.h"

#define CTF_CONTEXT_PREFIX "context."

struct ctf_recipe {
	const struct ctf_step *steps;
	uint32_t step_count, fixed_size;
};

struct ctf_fields {
	VEC(struct field) all;
};

void ctf_fields_free(struct ctf_fields *fields);

/* For the scopes of an event that @binder holds. The payload's first @reserved bytes are left to the caller. */
struct ctf_recipe ctf_recipe_make(const struct ctf_binder *binder, uint32_t reserved, struct catalog *catalog,
				  struct ctf_fields *fields);

/* Appends the payload. If the cursor fails, that is rubbish. */
void ctf_recipe_follow(const struct ctf_recipe *recipe, struct ctf_cursor *cursor, struct text *out);
