/*
 * Escaping keeps text from a recording harmless wherever it goes. Control bytes, invalid UTF-8 and the characters that
 * steer a terminal or reorder a line are written as \n, \t, \r, \xNN or \uNNNN.
 */
#pragma once

#include "base/text/text.h"

/* Returns the length of the first character of @bytes, which must not be empty, or 0 if it is not valid UTF-8. */
size_t utf8_decode(struct slice bytes, uint32_t *code);

static inline size_t utf8_length(struct slice text)
{
	size_t characters = 0;

	for (size_t i = 0; i < text.len; i++)
		characters += (text.at[i] & 0xc0) != 0x80;
	return characters;
}

void escape_for_display(struct text *out, struct slice bytes);

/* This is escape_for_display(), except that newlines and tabs stay as they are. */
void escape_lines(struct text *out, struct slice bytes);

/* Appends a quoted JSON string. An invalid byte becomes the four characters \xNN, as JSON has no way to hold it. */
void escape_as_json(struct text *out, struct slice bytes);

/* Turn out[start..], which is already escaped for display, into a CSV cell that no spreadsheet takes as a formula. */
void escape_csv_cell(struct text *out, size_t start);

/* Escapes as for display, and then for XML. The result suits both an attribute and content. */
void escape_as_xml(struct text *out, struct slice bytes);

void escape_as_base64(struct text *out, struct slice bytes);
/* Decoding stops at the padding, or at the first byte that is not a base64 digit. */
void unescape_base64(struct text *out, struct slice text);

/* Appends @text in double quotes, with a backslash before each quote and backslash. Nothing else is changed. */
void escape_as_quoted(struct text *out, struct slice text);
