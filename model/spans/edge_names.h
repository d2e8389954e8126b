/* Helps an edge format to name a span as its event shows it. Any thread may call these. */
#pragma once

#include "model/spans/edges.h"

/* Appends the field as the event's text shows it, or else as it is stored. */
void edge_print_shown(const struct edge_input *input, const struct field *field, struct text *out);

/*
 * Appends the symbol that begins at @address, or else the address. The symbol before it would be a guess, as most
 * addresses of data are in none.
 */
void edge_print_symbol(const struct edge_input *input, uint64_t address, struct text *out);

/*
 * Appends the word that follows @lead in the event's text. This is for a recording that is a text, in which only what
 * is written as name=value becomes a field. Returns false if there is no such word.
 */
bool edge_print_word_after(const struct edge_input *input, const char *lead, struct text *out);

typedef void edge_name_printer(const struct edge_input *input, struct text *out);

/* Returns the label of what @print writes. That is called only once for each event type and @identity. */
uint32_t edge_label(const struct edge_input *input, uint64_t identity, edge_name_printer *print);

/* Returns a number that differs for each value of an integer or a string, to use as an identity. */
uint64_t edge_field_identity(const struct edge_input *input, const struct field *field);
