/* The lexer splits TSDL into tokens. After a failure every token is TSDL_END, so a parser needs few checks. */
#pragma once

#include "base/error.h"
#include "base/text/text.h"

enum tsdl_token { TSDL_END, TSDL_WORD, TSDL_NUMBER, TSDL_STRING, TSDL_SIGN };

struct tsdl_lexer {
	struct slice rest;
	enum tsdl_token kind;
	struct slice token; /* a string's is without its quotes, and still escaped */
	uint64_t number;
	struct error fault;
};

struct tsdl_lexer tsdl_lexer_start(struct slice text);
void tsdl_advance(struct tsdl_lexer *lexer);

/* Records a fault and returns false. The token stays where the fault is. */
bool tsdl_fail(struct tsdl_lexer *lexer, const char *format, ...) PRINTF_LIKE(2);

/* Is the current token this word or punctuation? */
static inline bool tsdl_is(const struct tsdl_lexer *lexer, const char *token)
{
	return (lexer->kind == TSDL_WORD || lexer->kind == TSDL_SIGN) && slice_is(lexer->token, token);
}

static inline bool tsdl_eat(struct tsdl_lexer *lexer, const char *token)
{
	if (!tsdl_is(lexer, token))
		return false;
	tsdl_advance(lexer);
	return true;
}

bool tsdl_expect(struct tsdl_lexer *lexer, const char *token);
struct slice tsdl_word(struct tsdl_lexer *lexer);

/* Reads an integer with an optional sign, and returns it in two's complement. */
uint64_t tsdl_integer(struct tsdl_lexer *lexer);

/* Append a string, or words joined by dots. */
void tsdl_text(struct tsdl_lexer *lexer, struct text *out);
