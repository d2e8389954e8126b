/* TSDL's types, as field classes. Each call gives NULL, or does nothing, once the lexer has failed. */
#pragma once

#include "loader/ctf/metadata.h"
#include "loader/ctf/tsdl_lexer.h"

struct tsdl_definition {
	uint32_t name;
	const struct ctf_class *hidden; /* what the name meant outside */
};

struct tsdl {
	struct tsdl_lexer lexer;
	struct ctf_metadata *metadata;
	struct string_table names; /* as "unsigned long" or "struct packet_context"; numbers @meanings */
	VEC(const struct ctf_class *) meanings;
	VEC(struct tsdl_definition) definitions;
	struct text scratch;
	unsigned depth;
};

void tsdl_free(struct tsdl *tsdl);

/* A string or a dotted name, kept with the metadata. */
const char *tsdl_keep_text(struct tsdl *tsdl);
bool tsdl_boolean(struct tsdl *tsdl);
enum ctf_order tsdl_byte_order(struct tsdl *tsdl);
void tsdl_skip_value(struct tsdl *tsdl);

const struct ctf_class *tsdl_type(struct tsdl *tsdl);

/* A typedef or a typealias, up to its semicolon. False if none is next. */
bool tsdl_eat_definition(struct tsdl *tsdl);

/* At the end of a block, with the count of definitions at its start. */
void tsdl_forget(struct tsdl *tsdl, size_t kept);
