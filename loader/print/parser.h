/* The C expressions of a print format, from tokens to trees. */
#pragma once

#include "loader/print/build.h"
#include "loader/print/lexer.h"

enum { MAX_LOCALS = 32 };

struct parser {
	struct lexer lexer;
	struct builder builder;
	bool has_failed;
	unsigned depth;
	/* The variables of the statement expressions that min() and the like expand to. */
	struct local {
		struct slice name;
		const struct expr *value;
	} locals[MAX_LOCALS];
	unsigned local_count;
};

/* Parse up to the next comma. What we cannot parse is skipped and gives an unknown value, so it costs only itself. */
const struct expr *parser_argument(struct parser *parser);

/* Adjacent string literals, joined. */
void parser_string(struct parser *parser, struct text *out);

bool parser_expect(struct parser *parser, const char *text);
