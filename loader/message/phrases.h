/*
 * A phrase is text that is not in name=value pairs, such as "dev 8,0 ino 12 state DIRTY len: 5". Each value in it is
 * named by the word before it. A number is plainly a value, and so is whatever follows a colon. Any other word may be
 * one, which only the other lines of the event can tell; see template.h.
 */
#pragma once

#include "base/containers/string_table.h"

#define UNNAMED_KEY "number"

struct message_value {
	struct slice key, value;
	bool is_sure;  /* otherwise it is only a word that follows a word */
	bool is_alone; /* the two words stand between other values, or the ends of the phrase */
};

/* Returning false ends the walk, whose function then returns false too. */
typedef bool value_visitor(void *context, const struct message_value *found);

/*
 * Visits the values from left to right. One with no word of its own gets the key of the one before it, or UNNAMED_KEY.
 * A value that is a word runs on to the next of @fixed_words, which holds their hashes. Without those it is one word.
 */
bool phrase_visit(struct slice phrase, const struct idmap *fixed_words, value_visitor *visit, void *context);

/* Returns the offset of the first word that has a colon or a number after it, or else the phrase's length. */
size_t phrase_first_sure_key(struct slice phrase);

/* @rest follows a number. Returns how much of it is that number's unit. */
size_t phrase_unit_length(struct slice rest);
