#include "loader/print/lexer.h"

#include <ctype.h>

static size_t word_length(struct slice text)
{
	size_t len = 0;

	while (len < text.len && isascii(text.at[len]) && (isalnum(text.at[len]) || text.at[len] == '_'))
		len++;
	return len;
}

static size_t punctuation_length(struct slice text)
{
	static const char *const pairs[] = { "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||" };

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (slice_eat(&text, pairs[i]))
			return 2;
	return 1;
}

static void read_quoted(struct lexer *lexer, struct slice text)
{
	size_t end = 1;

	while (end < text.len && text.at[end] != text.at[0])
		end += text.at[end] == '\\' ? 2 : 1;
	end = MIN(end, text.len);
	lexer->token = (struct token){ text.at[0] == '"' ? TOKEN_STRING : TOKEN_CHARACTER, { text.at + 1, end - 1 } };
	lexer->rest = slice_from(text, end + 1);
}

void lexer_advance(struct lexer *lexer)
{
	struct slice text = slice_trim(lexer->rest);
	size_t len = word_length(text);

	if (!text.len) {
		lexer->token = (struct token){ TOKEN_END, text };
	} else if (text.at[0] == '"' || text.at[0] == '\'') {
		read_quoted(lexer, text);
		return;
	} else if (len) {
		lexer->token = (struct token){ isdigit(text.at[0]) ? TOKEN_NUMBER : TOKEN_NAME, { text.at, len } };
	} else {
		lexer->token = (struct token){ TOKEN_PUNCTUATION, { text.at, punctuation_length(text) } };
	}
	lexer->rest = slice_from(text, lexer->token.text.len);
}

struct lexer lexer_start(struct slice source)
{
	struct lexer lexer = { .rest = source };

	lexer_advance(&lexer);
	return lexer;
}

bool lexer_at(const struct lexer *lexer, const char *text)
{
	return (lexer->token.kind == TOKEN_NAME || lexer->token.kind == TOKEN_PUNCTUATION) &&
	       slice_is(lexer->token.text, text);
}

bool lexer_eat(struct lexer *lexer, const char *text)
{
	if (!lexer_at(lexer, text))
		return false;
	lexer_advance(lexer);
	return true;
}

void lexer_skip_argument(struct lexer *lexer)
{
	for (size_t depth = 0; lexer->token.kind != TOKEN_END; lexer_advance(lexer)) {
		if (lexer->token.kind != TOKEN_PUNCTUATION)
			continue;
		char c = lexer->token.text.at[0];
		bool closes = c == ')' || c == '}' || c == ']';

		if (!depth && (closes || c == ','))
			return;
		depth += c == '(' || c == '{' || c == '[';
		depth -= closes;
	}
}

void token_unescape(struct token token, struct text *out)
{
	static const char letters[] = "ntrabfve";
	static const char meanings[] = "\n\t\r\a\b\f\v\033";

	for (struct slice rest = token.text; rest.len;) {
		text_add(out, slice_cut(&rest, '\\'));
		if (!rest.len)
			break;
		const char *letter = memchr(letters, rest.at[0], sizeof(letters) - 1);
		struct slice digits = { rest.at, MIN(rest.len, 3) };
		size_t available = digits.len;
		uint64_t code;

		if (slice_eat_number(&digits, slice_eat(&digits, "x") ? 16 : 8, &code)) {
			text_char(out, (char)code);
			rest = slice_from(rest, available - digits.len);
		} else {
			text_char(out, *(letter ? &meanings[letter - letters] : rest.at));
			rest = slice_from(rest, 1);
		}
	}
}
