/* The parser turns the C expressions of a print format into trees, by recursive descent. */
#pragma once

#include "loader/print/build.h"
#include "loader/print/lexer.h"

enum { MAX_LOCALS = 32 };

struct parser {
	struct lexer lexer;
	struct builder builder;
	bool has_failed;
	bool has_skipped; /* some argument could not be parsed */
	unsigned depth;
	/* These are the variables of the statement expressions that min() and the like expand to. */
	struct local {
		struct slice name;
		const struct expr *value;
	} locals[MAX_LOCALS];
	unsigned local_count;
};

/* Parse up to the next comma. What we cannot parse is skipped and gives an unknown value, so it costs only itself. */
const struct expr *parser_argument(struct parser *parser);

/* Appends adjacent string literals, joined and unescaped. */
void parser_string(struct parser *parser, struct text *out);

bool parser_expect(struct parser *parser, const char *text);
