/*
 * A recipe is a list of steps that turns an event's fields into the flat payload that the rest of trnav reads: a fixed
 * part, and then whatever varies in size.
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

/* Compiles the event whose scopes @binder holds. The payload's first @reserved bytes are left to the caller. */
struct ctf_recipe ctf_recipe_make(const struct ctf_binder *binder, uint32_t reserved, struct catalog *catalog,
				  struct ctf_fields *fields);

/* Appends one event's payload. If the cursor fails, the appended bytes mean nothing. */
void ctf_recipe_follow(const struct ctf_recipe *recipe, struct ctf_cursor *cursor, struct text *out);
