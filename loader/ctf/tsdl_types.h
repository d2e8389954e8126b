/*
 * This module parses TSDL's types into field classes. Once the lexer has failed, each call returns NULL or does
 * nothing.
 */
#pragma once

#include "loader/ctf/metadata.h"
#include "loader/ctf/tsdl_lexer.h"

struct tsdl_definition {
	uint32_t name;
	const struct ctf_class *hidden; /* what the name meant in the outer scope */
};

struct tsdl {
	struct tsdl_lexer lexer;
	struct ctf_metadata *metadata;
	struct string_table names; /* such as "unsigned long" or "struct packet_context"; indexes @meanings */
	VEC(const struct ctf_class *) meanings;
	VEC(struct tsdl_definition) definitions;
	struct text scratch;
	unsigned depth;
};

void tsdl_free(struct tsdl *tsdl);

/* Reads a string or a dotted name, which then lasts as long as the metadata. */
const char *tsdl_keep_text(struct tsdl *tsdl);
bool tsdl_boolean(struct tsdl *tsdl);
enum ctf_order tsdl_byte_order(struct tsdl *tsdl);
void tsdl_skip_value(struct tsdl *tsdl);

const struct ctf_class *tsdl_type(struct tsdl *tsdl);

/* Reads a typedef or a typealias, up to its semicolon. Returns false if neither is next. */
bool tsdl_eat_definition(struct tsdl *tsdl);

/* Ends a scope, by undoing all but the first @kept definitions. */
void tsdl_forget(struct tsdl *tsdl, size_t kept);
