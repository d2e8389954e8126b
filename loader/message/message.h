/*
 * A message is text that holds values: a marker, a trace_printk(), or an event of a trace that was saved as text. A
 * *message field* is one of those values. It has no place in the payload, but is found by its name whenever it is read,
 * so an event may lack it. Any thread may call these functions.
 */
#pragma once

#include "loader/event/type.h"
#include "loader/message/skeleton.h"
#include "loader/message/template.h"

/* How to find a field whose place is PLACE_MESSAGE. */
struct message_field {
	struct slice key;
	unsigned repeat;
	const struct field *source;	 /* the string to look in; if NULL, it is the text that @type prints */
	const struct event_type *type;	 /* NULL for a field of a text's event, which is in a phrase */
	const struct idmap *fixed_words; /* for phrase_visit() */
	bool is_bare_hex;
	bool has_texts;	  /* it is an integer, but some messages may have a text in its place */
	bool is_presumed; /* nothing has been learnt of it */
};

/* Returns a field that is found in that way. The caller sets its name. */
struct field message_field_new(const struct message_field *how, struct spelling spelling);

/* Do the type's events hold whatever a program or a developer has chosen to write? */
bool type_is_message(const struct event_type *type);

/* Returns where the message of such a type is, with no key. */
struct message_field message_layout(const struct event_type *type);

/* The values are valid until the thread's next use of this module. */
void message_visit(const struct message_field *layout, struct slice payload, value_visitor *visit, void *context);
void message_learn(const struct message_field *layout, struct slice payload, struct skeletons *skeletons,
		   struct template *template);

/*
 * Returns the field @name of such a type, which lasts as long as the type. @word is what has been learnt of it, or
 * NULL. Unless that says that it is text, it is an integer that some events may have a text for.
 */
const struct field *message_field_of(const struct event_type *type, struct slice name,
				     const struct template_word *word);

/* These serve field_bytes() and field_integer(). The first gives a number's text too. */
bool message_field_bytes(const struct field *field, struct slice payload, struct slice *bytes);
bool message_field_integer(const struct field *field, struct slice payload, uint64_t *value);
