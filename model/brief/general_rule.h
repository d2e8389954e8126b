/*
 * The short text of an event that has no form. It is the kernel's text, but without the task and the CPU that the row
 * shows already, with symbols for addresses, and with a probe's site and the pointers that have none at the end.
 * Nothing else is lost.
 */
#pragma once

#include "model/brief/parts.h"

enum cutting { CUT_NEVER, CUT_ONCE, CUT_EACH_ROW };

/* The rule as it applies to one event type. Only one thread may use it. */
struct general_rule {
	enum cutting cutting;
	bool is_probe;
	struct task_fields task;
	struct parts parts;
	/* This has all the parts in their new order, for a row in which none has a symbol. It may be NULL. */
	const struct program *usual;
	VEC(struct address_field) addresses;  /* all that may have a symbol */
	const struct address_field *by_field; /* for CUT_EACH_ROW */
	struct text text;		      /* scratch */
};

struct general_rule general_rule_bind(const struct event_type *type, struct arena *arena);
void general_rule_free(struct general_rule *rule);

/* Returns false if every word that the rule gives for this row is a word of the kernel's text too. */
bool general_rule_may_add_words(const struct general_rule *rule, const struct row *row);

void general_rule_print(struct general_rule *rule, struct formatter *formatter, const struct row *row,
			struct text *out);
