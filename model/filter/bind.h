/* What a filter's names mean in this recording. For bind.c, which finds out, and comparison.c, which builds on it. */
#pragma once

#include "base/text/nearest.h"
#include "model/filter/parser.h"

#define each_type_in_scope(parser, i)                                                  \
	for (size_t i = TYPE_FIRST_EVENT; (i) < (parser)->catalog->types.count; (i)++) \
		if (!(parser)->scope || (parser)->scope[i])

/* What the types in scope hold under a node's name. */
struct value_kinds {
	bool has_text, has_numbers;
	bool has_addresses;	   /* numbers that text is compared with by their symbol */
	bool has_reals;		   /* real numbers, which are text except beside a number */
	bool has_arrays;	   /* arrays, which are text, and whose elements are numbers */
	bool has_own_forms;	   /* text other than an array's "{1,2}" */
	bool has_doubtful_numbers; /* text that would be a number if its unit, sign and base were sure */
	bool has_plain_numbers;	   /* numbers that are not the address of a string */
};

struct value_kinds value_kinds_of(struct filter_parser *parser, const struct node *node);

/* Fails if @node, which is to serve as a number, is an array. The error points at @where. */
void check_not_whole_array(struct filter_parser *parser, const struct node *node, const struct node *where);

/* The result of a search through the names that a field can be shown as. */
struct name_search {
	struct nearest nearest;
	struct binding found;
	size_t longest_prefix, names_seen;
	bool has_fixed_value; /* in some type, the name stands for one value whatever the other fields are */
};

/* @constants, if not NULL, gets the name's value in each type. */
struct name_search search_names(struct filter_parser *parser, const struct node *field, struct slice wanted,
				struct binding *constants);

/* Resolves a word that is no field, as a name that the field @beside it is shown as, or as an errno. */
struct node *resolve_word(struct filter_parser *parser, struct node *word, const struct node *beside);
const char *bind_remark(struct filter_parser *parser, const char *format, ...) PRINTF_LIKE(2);

/* Binds a word that is no declared field to a value in messages, or else fails and offers the nearest name. */
struct node *bind_message_field(struct filter_parser *parser, const struct node *word, struct nearest nearest);
void fail_only_address(struct filter_parser *parser, const struct node *field, const struct node *where);
struct node *fail_doubtful_number(struct filter_parser *parser, const struct node *field);

/* Does the type have the field? It may instead be presumed for messages that have not been read yet. */
bool binding_is_certain(const struct binding *binding);
