/*
 * The kernel's text of an event, cut into the parts that the general rule may leave out, move or name, and the text
 * between those. A print format is cut once for its type, so no recorded string is ever taken for a part. The text of
 * an event that has no print format is cut for each row.
 */
#pragma once

#include "loader/print/program.h"
#include "model/brief/addresses.h"

enum part_role {
	PART_PLAIN,
	PART_TASK,    /* the name or the id of the task that the event is about */
	PART_CPU,     /* the number of a CPU */
	PART_POINTER, /* goes last, unless it has a symbol */
	PART_ADDRESS, /* stays in its place, as a symbol if it has one */
};

struct part {
	enum part_role role;
	struct slice separator; /* comes before it, and is empty if the part is inside a phrase */
	struct slice label;	/* as "ptr=" */
	const struct field *field;
	struct address_field address;
	/* One of these two gives the whole part, with its label. */
	struct program program;
	struct slice text;
};

struct parts {
	VEC(struct part) all;
};

/* The fields that tell which task an event is about. Either may be NULL. */
struct task_fields {
	const struct field *id, *name;
};

struct task_fields task_fields_of(const struct event_type *type);

/* Do the type's fields tell where a probe was hit? Those of a text never do. */
bool has_probe_site(const struct event_type *type);

/* Both of these add to @parts. They leave out the event's name, if the text begins with it. */
void parts_of_format(const struct event_type *type, struct arena *arena, struct parts *parts);

/* @addresses has an entry for each of the type's fields. The parts borrow from @text. */
void parts_of_text(const struct row *row, struct slice text, const struct address_field *addresses,
		   struct parts *parts);

/* The rest is what those two share. */

/* Returns the role of a "name=value" that shows the field, or PART_PLAIN unless it is of a task or a CPU. */
enum part_role part_role_of(const struct event_type *type, const struct field *field);

/* Removes a space or a comma and a space from the front, and returns it. */
struct slice eat_separator(struct slice *text);

/* Likewise, from the end. */
struct slice eat_last_separator(struct slice *text);

struct slice without_event_name(const struct event_type *type, struct slice text);

/* Counts brackets and quotes, as nothing may be taken from between them. All zeros is the start of a text. */
struct nesting {
	int depth;
	bool is_quoted;
};

void nesting_pass(struct nesting *nesting, struct slice text);

static inline bool nesting_is_outside(const struct nesting *nesting)
{
	return !nesting->depth && !nesting->is_quoted;
}
