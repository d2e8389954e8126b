/*
 * Writes nested records as JSON or as XML, through the same calls. As CSV, it writes only the outermost one's members.
 */
#pragma once

#include "report/rows.h"

enum { DEEPEST_TREE = 8 };

/* Set the first two members. A record's members come before its lists. */
struct tree {
	enum row_format format;
	struct text *out;
	/* Only tree.c uses these. */
	unsigned depth;
	struct tree_level {
		const char *element;
		bool has_members, has_children, has_items;
	} levels[DEEPEST_TREE];
};

/* These begin and end a record. An outermost record is one line of JSON or CSV. */
void tree_open(struct tree *tree, const char *element);
void tree_close(struct tree *tree);

/*
 * Begins a record that is a member, in JSON only. It is null unless it @is_known; if it is, tree_close() must follow.
 */
bool tree_open_member(struct tree *tree, const char *name, bool is_known);

/* The records between these two are an array in JSON, and just children in XML. */
void tree_open_list(struct tree *tree, const char *name);
void tree_close_list(struct tree *tree);

/* What is not known, or is NULL, is null in JSON, empty in CSV and left out of XML. Text need not be escaped. */
void tree_number(struct tree *tree, const char *name, bool is_known, int64_t value);
void tree_flag(struct tree *tree, const char *name, bool value);
void tree_text(struct tree *tree, const char *name, const char *text);
void tree_slice(struct tree *tree, const char *name, struct slice text);

/*
 * Begins a number that is no int64_t, in JSON or CSV. If this returns true, the caller adds the digits to the output.
 */
bool tree_begin_number(struct tree *tree, const char *name, bool is_known);

/* Writes an array of strings in JSON, and nothing in the other formats. */
void tree_texts(struct tree *tree, const char *name, const struct slice *texts, size_t count);
