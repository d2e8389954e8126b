/*
 * Text from a recording stays text wherever it goes. Control bytes, invalid UTF-8 and the characters that steer a
 * terminal or reorder a line are written as \n, \t, \r, \xNN or \uNNNN.
 */
#pragma once

#include "base/text/text.h"

/* The length of the character at the front of @bytes, which is not empty; 0 if it is not valid UTF-8. */
size_t utf8_decode(struct slice bytes, uint32_t *code);

static inline size_t utf8_length(struct slice text)
{
	size_t characters = 0;

	for (size_t i = 0; i < text.len; i++)
		characters += (text.at[i] & 0xc0) != 0x80;
	return characters;
}

void escape_for_display(struct text *out, struct slice bytes);

/* Several lines: newlines and tabs stay as they are. */
void escape_lines(struct text *out, struct slice bytes);

/* A quoted JSON string. An invalid byte becomes the four characters \xNN, as JSON has no way to hold it. */
void escape_as_json(struct text *out, struct slice bytes);

/* Turn out[start..], which is already escaped for display, into a CSV cell that no spreadsheet takes as a formula. */
void escape_csv_cell(struct text *out, size_t start);

/* The same escapes as for display, and then XML's, for an attribute or for content. */
void escape_as_xml(struct text *out, struct slice bytes);

void escape_as_base64(struct text *out, struct slice bytes);
/* Up to the padding, or to the first byte that is no digit. */
void unescape_base64(struct text *out, struct slice text);

/* In double quotes, with a backslash before each quote and backslash, and nothing else changed. */
void escape_as_quoted(struct text *out, struct slice text);
