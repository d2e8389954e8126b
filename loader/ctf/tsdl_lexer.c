#include "loader/ctf/tsdl_lexer.h"

#include <stdio.h>

enum { LONGEST_SHOWN_TOKEN = 40 };

bool tsdl_fail(struct tsdl_lexer *lexer, const char *format, ...)
{
	char text[sizeof(lexer->fault.text)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	lexer->kind = TSDL_END;
	return error_set(&lexer->fault, NO_OFFSET, "%s", text);
}

static bool fail_wanting(struct tsdl_lexer *lexer, const char *wanted)
{
	if (lexer->kind == TSDL_END)
		return tsdl_fail(lexer, "it ends where %s should follow", wanted);
	return tsdl_fail(lexer, "expected %s, not \"%.*s\"", wanted, (int)MIN(lexer->token.len, LONGEST_SHOWN_TOKEN),
			 lexer->token.at);
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
	return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || is_digit(c);
}

static void skip(struct slice *rest, size_t count)
{
	*rest = (struct slice){ rest->at + count, rest->len - count };
}

static void skip_space(struct slice *rest)
{
	while (rest->len) {
		char first = rest->at[0], second = (char)(rest->len > 1 ? rest->at[1] : 0);

		if (first == ' ' || (first >= '\t' && first <= '\r') || !first) {
			skip(rest, 1);
		} else if (first == '/' && (second == '*' || second == '/')) {
			const char *closing = second == '*' ? "*/" : "\n";
			const char *end = memmem(rest->at + 2, rest->len - 2, closing, strlen(closing));

			skip(rest, end ? (size_t)(end - rest->at) + strlen(closing) : rest->len);
		} else {
			break;
		}
	}
}

static void take_string(struct tsdl_lexer *lexer)
{
	struct slice rest = lexer->rest;
	size_t end = 1;

	while (end < rest.len && rest.at[end] != '"' && rest.at[end] != '\n')
		end += rest.at[end] == '\\' ? 2 : 1;
	if (end >= rest.len || rest.at[end] != '"') {
		tsdl_fail(lexer, "a string has no end");
		return;
	}
	lexer->kind = TSDL_STRING;
	lexer->token = (struct slice){ rest.at + 1, end - 1 };
	skip(&lexer->rest, end + 1);
}

static void take_number(struct tsdl_lexer *lexer)
{
	struct slice digits = lexer->token;
	bool is_number = slice_eat_number(&digits, 0, &lexer->number);

	for (size_t i = 0; i < digits.len; i++)
		is_number &= (digits.at[i] | ' ') == 'u' || (digits.at[i] | ' ') == 'l';
	lexer->kind = TSDL_NUMBER;
	if (!is_number)
		fail_wanting(lexer, "a number of at most 64 bits");
}

static size_t punctuation_length(struct slice rest)
{
	if (slice_eat(&rest, ":="))
		return 2;
	return slice_eat(&rest, "...") ? 3 : 1;
}

void tsdl_advance(struct tsdl_lexer *lexer)
{
	if (lexer->fault.is_set)
		return;
	skip_space(&lexer->rest);
	struct slice rest = lexer->rest;
	size_t len = 0;

	lexer->token = (struct slice){ rest.at, 0 };
	lexer->kind = TSDL_END;
	if (!rest.len)
		return;
	if (rest.at[0] == '"') {
		take_string(lexer);
		return;
	}
	while (len < rest.len && is_in_word(rest.at[len]))
		len++;
	lexer->kind = len ? TSDL_WORD : TSDL_SIGN;
	lexer->token.len = len ? len : punctuation_length(rest);
	skip(&lexer->rest, lexer->token.len);
	if (is_digit(lexer->token.at[0]))
		take_number(lexer);
}

struct tsdl_lexer tsdl_lexer_start(struct slice text)
{
	struct tsdl_lexer lexer = { .rest = text };

	tsdl_advance(&lexer);
	return lexer;
}

bool tsdl_expect(struct tsdl_lexer *lexer, const char *token)
{
	char quoted[16];

	if (tsdl_eat(lexer, token))
		return true;
	snprintf(quoted, sizeof(quoted), "\"%s\"", token);
	return fail_wanting(lexer, quoted);
}

struct slice tsdl_word(struct tsdl_lexer *lexer)
{
	struct slice word = lexer->token;

	if (lexer->kind != TSDL_WORD)
		fail_wanting(lexer, "a name");
	tsdl_advance(lexer);
	return word;
}

uint64_t tsdl_integer(struct tsdl_lexer *lexer)
{
	bool is_negative = !tsdl_eat(lexer, "+") && tsdl_eat(lexer, "-");
	uint64_t number = lexer->number;

	if (lexer->kind != TSDL_NUMBER)
		return fail_wanting(lexer, "a number");
	tsdl_advance(lexer);
	return is_negative ? -number : number;
}

static char eat_escape(struct slice *rest)
{
	static const char letters[] = "a\ab\bf\fn\nr\rt\tv\v";
	bool is_hex = slice_eat(rest, "x");
	struct slice digits = { rest->at, MIN(rest->len, is_hex ? 2U : 3U) };
	size_t most = digits.len;
	uint64_t code;

	if (slice_eat_number(&digits, is_hex ? 16 : 8, &code)) {
		skip(rest, most - digits.len);
		return (char)code;
	}
	if (is_hex || !rest->len)
		return 'x';
	char letter = rest->at[0];
	const char *known = letter >= 'a' ? strchr(letters, letter) : NULL;

	skip(rest, 1);
	return (char)(known ? known[1] : letter);
}

void tsdl_text(struct tsdl_lexer *lexer, struct text *out)
{
	if (lexer->kind != TSDL_STRING) {
		for (text_add(out, tsdl_word(lexer)); tsdl_eat(lexer, "."); text_add(out, tsdl_word(lexer)))
			text_char(out, '.');
		return;
	}
	for (struct slice rest = lexer->token; rest.len;) {
		text_add(out, slice_cut(&rest, '\\'));
		if (rest.len)
			text_char(out, eat_escape(&rest));
	}
	tsdl_advance(lexer);
}
