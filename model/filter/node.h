/* The tree that a filter is parsed into. Only the files of model/filter/ include this. */
#pragma once

#include "loader/print/operator.h"
#include "model/filter/expression.h"

enum node_kind {
	/* These are true or false. */
	NODE_SELECTOR,
	NODE_NOT,
	NODE_ALL,
	NODE_ANY,
	NODE_COMPARISON,
	NODE_MATCH,
	NODE_IN_SET,
	NODE_SEARCH, /* a search in the line that the list shows */
	/* These are values. */
	NODE_NUMBER,
	NODE_STRING,
	NODE_FIELD,
	NODE_BUILTIN,
	NODE_CONSTANT,
	NODE_ARITHMETIC,
	NODE_COMPLEMENT,
	NODE_WORD, /* only while parsing: a name that is no field, and waits for the other side of its operator */
};

/* The built-in names, such as CPU and COMM, which every row has whatever its type. */
enum builtin {
	BUILTIN_NONE,
	BUILTIN_CPU,
	BUILTIN_PID,
	BUILTIN_COMM,
	BUILTIN_TIME,
	BUILTIN_TEXT,
	BUILTIN_BRIEF,
	BUILTIN_BUFFER,
	BUILTIN_FILE,
	BUILTIN_TASK,
	BUILTIN_STACK,
	BUILTIN_OBJECT,
};

static inline bool builtin_is_event_text(enum builtin builtin)
{
	return builtin == BUILTIN_TEXT || builtin == BUILTIN_BRIEF;
}

/* What a field's or a constant's name stands for in one event type. */
struct binding {
	const struct field *field; /* NULL if the type lacks it; for a constant, set if its value differs by event */
	uint8_t declared_size;	   /* a system call's int has a long's slot */
	bool is_declared_signed;   /* for a constant: its value is negative */
	bool has_value;		   /* for a constant: the type knows the name */
	uint64_t value;
};

struct node {
	enum node_kind kind;
	struct slice source;
	struct slice condition; /* all its text, if it is an operand of && or || */
	bool is_chain;		/* a NODE_ALL or NODE_ANY whose terms the user wrote */
	unsigned depth;
	struct node *left, *right;
	struct node *next;		  /* among the terms of NODE_ALL or NODE_ANY, the first of which is @left */
	const struct node *earlier_field; /* the field before this one in the filter's text */
	enum binary_operator operation;
	bool is_negated;      /* for a match */
	bool is_as_shown;     /* for a field: an address is not replaced by its function */
	bool is_enclosed;     /* in parentheses */
	enum builtin builtin; /* for a field: what its name means in a type that lacks it */
	struct number number;
	struct slice string;
	const struct pattern *pattern;
	const bool *members;		     /* of a selector, by type; of a set, by value */
	const struct binding *bindings;	     /* by type */
	bool has_unit, is_fraction;	     /* for a number */
	bool includes_time, includes_buffer; /* for a search */
	bool is_one_word;		     /* for a search: it cannot match across columns */
};

struct filter {
	struct trace *trace;
	struct node *root;
	uint8_t *type_matches;
	bool names_stacks, reads_text, reads_contents, has_comparison;
	bool may_name_message_field;
	const char *remark, *warning;
	const struct pattern *text_pattern;
	VEC(struct pattern *) patterns;
	VEC(struct filter *) parts;
	struct arena arena;
};

enum match node_evaluate(const struct node *node, const struct subject *subject);
struct value node_value(const struct node *node, const struct subject *subject, bool as_text);

static inline struct subject subject_of_row(struct formatter *formatter, const struct row *row)
{
	return (struct subject){
		.formatter = formatter,
		.type = row->type,
		.stream = row->stream,
		.cpu = row->event->cpu,
		.task = row->task,
		.earliest = row->event->time,
		.latest = row->event->time,
		.position = row->position,
		.last_order = row->position.time,
		.row = row,
	};
}

/* Returns the number that an integer field's @bits stand for, by the type that it was declared with. */
static inline struct value binding_value(const struct binding *binding, const struct field *field, uint64_t bits)
{
	if (binding->is_declared_signed && extend(bits, binding->declared_size, false) == bits)
		bits = extend(bits, binding->declared_size, true);
	return (struct value){ .kind = VALUE_NUMBER,
			       .number = number_of(bits, field->is_signed || binding->is_declared_signed) };
}

/* The table of built-in names, for parsing and completion. Its last entry has no name. */
extern const struct builtin_name {
	const char *name;
	enum builtin builtin;
	bool is_text;
} builtin_names[];
