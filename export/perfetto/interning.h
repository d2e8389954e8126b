/* Numbers the functions and the stacks of an export, and writes each of them once, as Perfetto's interned data. */
#pragma once

#include "base/containers/string_table.h"
#include "export/perfetto/encode.h"

struct interning {
	struct string_table functions;
	struct text new_symbols; /* the interned data for the next bundle */
	VEC(uint32_t) latest;	 /* the functions of the latest record */

	VEC(bool) has_frame; /* by function */
	struct string_table stacks;
	uint64_t stacks_forgotten;
	bool has_mapping;
};

/* Fills in the indexes of a record's @functions in its @body. */
void interning_take_functions(struct interning *interning, struct slice functions, char *body);

/* Writes the latest record as a sample for Perfetto. */
void interning_put_sample(struct interning *interning, const struct encoded_event *event,
			  const struct record_head *head, struct text *out);

void interning_free(struct interning *interning);
