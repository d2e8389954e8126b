/*
 * What the filter language takes from a recording's BTF: a function's name before a colon, as in
 * "vfs_read: count > 4096", and the constants of enums.
 */
#pragma once

#include "model/filter/bind.h"

struct function_scope {
	struct slice name;
	const struct prototype *prototype;
	const bool *members;
};

/* Returns NULL unless one of the files' BTF describes the function. It sets the @members, by type, to the call events.
 */
const struct prototype *function_find(const struct catalog *catalog, struct slice name, bool *members);

/* @scope is the selector of the members with its expression. Returns a node that also tests for the function. */
struct node *function_scope_bind(struct filter_parser *parser, const struct function_scope *function,
				 struct node *scope);

/* This is the end of search_names(): beside an argument or a result, the constant of any enum is its number. */
void search_enum_constants(struct filter_parser *parser, const struct node *field, struct name_search *search,
			   struct binding *constants);
