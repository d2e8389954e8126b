/* The lexer splits a print format into C tokens. */
#pragma once

#include "base/text/slice.h"
#include "base/text/text.h"

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_PUNCTUATION };

struct token {
	enum token_kind kind;
	struct slice text; /* without its quotes, but still escaped */
};

/* A lexer is a plain value, so a copy can look ahead or go back. */
struct lexer {
	struct token token;
	struct slice rest;
};

struct lexer lexer_start(struct slice source);
void lexer_advance(struct lexer *lexer);

/* Is the current token this name or punctuation? lexer_eat() also moves past it. */
bool lexer_at(const struct lexer *lexer, const char *text);
bool lexer_eat(struct lexer *lexer, const char *text);

/* Move to the next comma or closing bracket that is outside any bracket opened on the way. */
void lexer_skip_argument(struct lexer *lexer);

void token_unescape(struct token token, struct text *out);
