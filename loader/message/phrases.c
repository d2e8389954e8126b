#include "loader/message/phrases.h"

#include "loader/message/pairs.h"

enum { DIGITS_OF_ADDRESS = 8 };

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_NUMBER, /* whatever begins like one, such as "8,0" or "1.5" */
	TOKEN_OTHER,  /* a path, a string in quotes, a function with its offset */
	TOKEN_SIGN,   /* it has no letter or digit, as "->" */
};

struct token {
	enum token_kind kind;
	struct slice text; /* without the brackets and punctuation around it */
	struct slice name; /* for a word: its last part, as "fpu" of "x86/fpu" */
	bool has_colon, has_comma, is_bracketed;
};

/* The walk looks at three tokens: a key, its value, and what tells whether that is a key itself. */
struct walk {
	struct slice rest;
	struct token first, second, third;
};

static bool begins_like_number(struct slice text)
{
	struct slice digits = text;

	if (take_run(&digits, hex_bytes).len >= DIGITS_OF_ADDRESS && !digits.len)
		return true;
	eat(&text, '-');
	return is_digit(peek(text));
}

size_t phrase_unit_length(struct slice rest)
{
	size_t length = unit_length(rest);
	struct slice after = slice_from(rest, length);

	if (!length || !after.len || strchr(",;)]", peek(after)) || slice_is(after, "."))
		return length;
	/* In "5 bytes 7" the word names the second number. */
	return eat_spaces(&after) && !is_digit(peek(after)) ? length : 0;
}

static uint64_t name_bytes(uint64_t bytes)
{
	return word_bytes(bytes) | bytes_between(bytes, '-', '-') | bytes_between(bytes, '/', '/');
}

static void classify(struct token *token)
{
	struct slice text = token->text, rest = text;
	size_t start = text.len;

	while (start && is_word_letter(text.at[start - 1]))
		start--;
	token->name = slice_from(text, start);
	take_run(&rest, name_bytes);
	if (begins_like_number(text))
		token->kind = TOKEN_NUMBER;
	else if (!rest.len && is_word_letter(peek(text)) && token->name.len && !is_digit(peek(token->name)) &&
		 token->name.len <= LONGEST_KEY)
		token->kind = TOKEN_WORD;
	else
		token->kind = token->name.len || text.len > strlen("==>") ? TOKEN_OTHER : TOKEN_SIGN;
}

static void strip_punctuation(struct token *token)
{
	struct slice *text = &token->text;

	token->has_comma = eat_last(text, ",") || eat_last(text, ";");
	token->has_colon = peek_last(*text) == ':' && !key_ends_with(*text, "::");
	text->len -= token->has_colon;
	if (slice_is(*text, "(nil)") || slice_is(*text, "(null)"))
		return;
	token->is_bracketed = eat(text, '(') || eat(text, '[');
	if ((peek_last(*text) == ')' || peek_last(*text) == ']') && !memchr(text->at, '(', text->len) &&
	    !memchr(text->at, '[', text->len)) {
		text->len--;
		token->has_comma = true;
	}
}

static bool is_number_in_parentheses(struct slice text)
{
	return eat(&text, '(') && begins_like_number(text) && take_run(&text, name_bytes).len && eat(&text, ')');
}

/* A token ends at a space, at the colon of "count:5", or before the parenthesis of "count(5)". */
static struct slice take_spelt_token(struct slice *rest)
{
	struct slice after = *rest;

	if (peek(*rest) == '"') {
		take(&after, (size_t)(skip_quoted(rest->at, rest->at + rest->len) - rest->at));
	} else if (!begins_like_number(*rest) && take_run(&after, word_bytes).len &&
		   (eat(&after, ':') ? begins_like_number(after) : is_number_in_parentheses(after))) {
		return take(rest, rest->len - after.len);
	}
	take_word(&after);
	return take(rest, rest->len - after.len);
}

/* In "count = 5" and "count : 5", the sign does what the colon of "count: 5" does. */
static bool eat_lone_sign(struct slice *rest)
{
	struct slice after = *rest;

	eat_spaces(&after);
	if (!(eat(&after, '=') || eat(&after, ':')) || !(is_space(peek(after)) || begins_like_number(after)))
		return false;
	*rest = after;
	return true;
}

static struct token take_token(struct slice *rest)
{
	eat_spaces(rest);
	if (!rest->len)
		return (struct token){ .kind = TOKEN_END, .text = *rest };
	struct token token = { .text = take_spelt_token(rest) };

	strip_punctuation(&token);
	classify(&token);
	if (token.kind == TOKEN_WORD && !token.has_colon && !token.has_comma)
		token.has_colon = eat_lone_sign(rest);
	if (token.kind != TOKEN_NUMBER)
		return token;
	if (!token.has_comma && !token.has_colon)
		token.text.len += take(rest, phrase_unit_length(*rest)).len;
	if (!rest->len)
		eat_last(&token.text, ".");
	return token;
}

static void step(struct walk *walk)
{
	walk->first = walk->second;
	walk->second = walk->third;
	walk->third = take_token(&walk->rest);
}

static struct walk walk_over(struct slice phrase)
{
	struct walk walk = { .rest = phrase };

	walk.first = take_token(&walk.rest);
	walk.second = take_token(&walk.rest);
	walk.third = take_token(&walk.rest);
	return walk;
}

static bool is_in_capitals(struct slice word)
{
	for (size_t i = 0; i < word.len; i++)
		if (word.at[i] >= 'a' && word.at[i] <= 'z')
			return false;
	return true;
}

/* A word in capitals is more likely the name of a constant, and a number in brackets a remark on it. */
static bool is_sure_key(const struct token *token, const struct token *next)
{
	if (token->kind != TOKEN_WORD || next->kind == TOKEN_END)
		return false;
	return token->has_colon ||
	       (next->kind == TOKEN_NUMBER && !token->has_comma && !next->is_bracketed && !is_in_capitals(token->text));
}

size_t phrase_first_sure_key(struct slice phrase)
{
	for (struct walk walk = walk_over(phrase); walk.first.kind; step(&walk))
		if (is_sure_key(&walk.first, &walk.second))
			return (size_t)(walk.first.text.at - phrase.at) - walk.first.is_bracketed;
	return phrase.len;
}

/* Returns the value that begins with the walk's second token, with the further words that belong to it. */
static struct slice words_of_value(struct walk walk, const struct idmap *fixed_words)
{
	enum { MOST_WORDS = 16 };
	const char *start = walk.second.text.at;
	bool follows_colon = walk.first.has_colon;

	step(&walk);
	for (unsigned words = 1; words < MOST_WORDS && (fixed_words || follows_colon); words++, step(&walk)) {
		const struct token *next = &walk.second;

		if (walk.first.has_comma || (next->kind != TOKEN_WORD && next->kind != TOKEN_OTHER) ||
		    next->is_bracketed || is_sure_key(next, &walk.third))
			break;
		if (!follows_colon && idmap_find(fixed_words, slice_hash(next->name)) != IDMAP_ABSENT)
			break;
	}
	return (struct slice){ start, (size_t)(walk.first.text.at - start) + walk.first.text.len };
}

/* The walk is at a word that no number follows. Its value is empty if another key comes next. */
static struct message_value value_of_word(const struct walk *walk, const struct idmap *fixed_words, bool follows_word)
{
	const struct token *key = &walk->first, *value = &walk->second, *after = &walk->third;
	struct message_value found = { .key = key->name, .value = { key->text.at, 0 } };

	if (key->has_comma || (is_in_capitals(key->text) && !key->has_colon) || value->kind == TOKEN_END ||
	    value->kind == TOKEN_SIGN || is_sure_key(value, after))
		return found;
	struct slice rest = walk->rest;
	struct token fourth = take_token(&rest);

	found.value = words_of_value(*walk, fixed_words);
	found.is_sure = key->has_colon;
	found.is_alone = !follows_word && (after->kind == TOKEN_END || value->has_comma || is_sure_key(after, &fourth));
	return found;
}

/* A number is named by the word before it, unless that is a value itself, as in "flags DIRECT (0x10)". */
static bool names_next_number(const struct walk *walk, bool follows_word)
{
	if (walk->first.kind != TOKEN_WORD)
		return false;
	return !follows_word || (walk->second.kind == TOKEN_NUMBER &&
				 (!is_in_capitals(walk->first.text) || slice_is(walk->first.text, "CPU")));
}

/* Many events begin with a device's major and minor number. */
static bool is_device(struct slice text)
{
	return take_run(&text, digit_bytes).len && (eat(&text, ',') || eat(&text, ':')) &&
	       take_run(&text, digit_bytes).len && !text.len;
}

bool phrase_visit(struct slice phrase, const struct idmap *fixed_words, value_visitor *visit, void *context)
{
	struct walk walk = walk_over(phrase);
	struct slice key_of_number = slice_of(is_device(walk.first.text) ? "dev" : UNNAMED_KEY);
	bool follows_word = false;

	for (; walk.first.kind; step(&walk)) {
		const struct token *token = &walk.first;
		struct message_value found = { 0 };

		if (names_next_number(&walk, follows_word))
			key_of_number = token->name;
		if (token->kind == TOKEN_NUMBER)
			found = (struct message_value){ .key = key_of_number, .value = token->text, .is_sure = true };
		else if (token->kind == TOKEN_WORD && walk.second.kind != TOKEN_NUMBER)
			found = value_of_word(&walk, fixed_words, follows_word);
		if (found.key.len && !visit(context, &found))
			return false;
		follows_word = token->kind == TOKEN_WORD && !token->has_comma;
	}
	return true;
}
