/* From a filter's text to its tree. parser.c has the grammar; bind.c and comparison.c have the meaning. */
#pragma once

#include "model/filter/node.h"

struct filter_parser {
	struct filter *filter;
	struct catalog *catalog;
	struct slice source;
	size_t at;
	unsigned depth, node_count;
	bool is_in_value;    /* in parentheses beside an operator that is not logical, where no word is a selector */
	const bool *scope;   /* by type: those that the enclosing colon selects; NULL for all */
	struct node *fields; /* the field that was parsed last */
	struct error *err;
	bool lacks_name; /* @err is about an event or a field that the recording does not have */

	/* These are set while it reads the definition of an "@name". */
	const struct filter_parser *outer;
	const struct setting *setting;
	bool has_named_line; /* @err names a line of the config file */
};

/* @source must live as long as the filter. Returns NULL on failure. */
struct node *filter_parse_tree(struct filter *filter, struct slice source, struct error *err);

/* This is filter_parse_tree() for a value, in which no word is a selector. */
struct node *filter_parse_value_tree(struct filter *filter, struct slice source, bool may_be_text, struct error *err);

/* After a failure these still return a node, so that parsing can unwind without checks. */
struct node *parse_whole_filter(struct filter_parser *parser);
struct node *parse_named(struct filter_parser *parser, struct slice reference);
struct node *parser_fail(struct filter_parser *parser, const char *where, const char *format, ...) PRINTF_LIKE(3);
struct node *parser_node(struct filter_parser *parser, struct node node);

/* Takes over an error whose offset counts from @where. */
struct node *parser_adopt(struct filter_parser *parser, const char *where, const struct error *cause);

bool bind_is_builtin(struct slice word);
/* Does a type in scope have a field of that name? */
bool bind_is_field(const struct filter_parser *parser, struct slice word);
/* Is @left the number of a system call, and @word the name of one? */
bool bind_is_call_name(struct filter_parser *parser, const struct node *left, struct slice word);
struct node *bind_name(struct filter_parser *parser, struct slice name);
/* Returns the errno that the word names, or else the word. */
struct node *bind_errno(struct filter_parser *parser, struct node *word);
/* Binds an operand of && or ||. */
struct node *bind_term(struct filter_parser *parser, struct node *term);

/* Binds an operand that must be a number or a condition. @beside is the operator's other side, or NULL. */
struct node *bind_operand(struct filter_parser *parser, struct node *operand, const struct node *beside);

struct node *bind_comparison(struct filter_parser *parser, enum binary_operator operation, struct node *left,
			     struct node *right);
struct node *bind_match(struct filter_parser *parser, struct node *left, struct node *pattern, enum pattern_kind kind,
			bool is_negated);
