#include "base/text/short_name.h"

#include <ctype.h>

#include "base/text/escape.h"

/* Deeper arguments go all at once, so that a hostile name takes no more steps. */
enum { DEEPEST_ARGUMENTS = 16 };

static bool slice_fits(struct slice name, size_t width)
{
	enum { LONGEST_CHARACTER = 4 };

	return name.len / LONGEST_CHARACTER <= width && utf8_length(name) <= width;
}

static bool fits(const struct text *name, size_t width)
{
	return slice_fits(text_slice(name), width);
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static bool begins_with(struct slice text, const char *prefix)
{
	return slice_eat(&text, prefix);
}

/* Takes a word, "::", an operator's name, an arrow or else one byte. So a "<" or ">" that it returns is a bracket. */
static struct slice take_token(struct slice *rest)
{
	static const char *const operators[] = { "<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "->", "<", ">", "/" };
	struct slice token = { rest->at, 1 };

	if (begins_with(*rest, "::") || begins_with(*rest, "->"))
		token.len = 2;
	while (is_word_byte(token.at[0]) && token.len < rest->len && is_word_byte(token.at[token.len]))
		token.len++;
	*rest = slice_from(*rest, token.len);
	for (size_t i = 0; slice_is(token, "operator") && i < COUNT_OF(operators); i++)
		if (slice_eat(rest, operators[i]))
			token.len += strlen(operators[i]);
	return token;
}

/* Returns 1 for a token that opens a bracket of any kind, -1 for one that closes it, and otherwise 0. */
static int nesting_of(struct slice token)
{
	if (token.len != 1 || !token.at[0])
		return 0;
	if (strchr("<({[", token.at[0]))
		return 1;
	return strchr(">)}]", token.at[0]) ? -1 : 0;
}

static void replace(struct text *name, const struct text *shorter)
{
	name->len = 0;
	text_add(name, text_slice(shorter));
}

/* Rust's "<Type as Trait>::f" begins with a bracket that holds no arguments, so that one is not counted. */
static void drop_arguments(struct text *name, unsigned level, const char *mark)
{
	SCOPED(text) shorter = { 0 };
	unsigned depth = 0;

	for (struct slice rest = text_slice(name); rest.len;) {
		struct slice token = take_token(&rest);
		bool opens = slice_is(token, "<") && token.at != name->at;

		depth -= depth && slice_is(token, ">");
		if (depth < level)
			text_add(&shorter, token);
		depth += opens;
		if (opens && depth == level && !begins_with(rest, ">"))
			text_string(&shorter, mark);
	}
	if (utf8_length(text_slice(&shorter)) < utf8_length(text_slice(name)))
		replace(name, &shorter);
}

/* Leaves "<Vec<T> as Drop>::drop" of "<alloc::vec::Vec<T> as core::ops::Drop>::drop". */
static void drop_inner_namespaces(struct text *name)
{
	SCOPED(text) shorter = { 0 };
	int depth = 0;

	for (struct slice rest = text_slice(name); rest.len;) {
		struct slice token = take_token(&rest);

		depth += nesting_of(token);
		if (depth <= 0 || !is_word_byte(token.at[0]) || !slice_eat(&rest, "::"))
			text_add(&shorter, token);
	}
	replace(name, &shorter);
}

/* A JIT compiler names a function with its file, as in "JS:*fib /tmp/a.js:1:13". */
static void drop_directories(struct text *name, const char *mark)
{
	struct slice whole = text_slice(name), file = slice_basename(whole);
	const char *space = memrchr(whole.at, ' ', whole.len - file.len);
	SCOPED(text) shorter = { 0 };

	if (!space || file.at - space <= 3)
		return;
	text_add(&shorter, (struct slice){ whole.at, (size_t)(space + 1 - whole.at) });
	text_printf(&shorter, "%s/%.*s", mark, SLICE_ARGS(file));
	replace(name, &shorter);
}

/* A closure, or Rust's arguments in "f::<T>", would say nothing without the function before it. */
static bool has_name_of_its_own(struct slice rest)
{
	if (begins_with(rest, "{") || begins_with(rest, "$_"))
		return false;
	return !begins_with(rest, "operator()") && (!begins_with(rest, "<") || slice_contains(rest, ">::"));
}

/* Returns the longest end of @name that begins after a "::" and fits, or else the function's own name. */
static struct slice without_namespaces(struct slice name, size_t width)
{
	struct slice kept = name;
	int depth = 0;

	for (struct slice rest = name; rest.len && (kept.at == name.at || !slice_fits(kept, width));) {
		struct slice token = take_token(&rest);

		depth = MAX(depth + nesting_of(token), 0);
		if (!depth && slice_is(token, "::") && rest.len && has_name_of_its_own(rest))
			kept = rest;
	}
	return kept;
}

static void add_cut(struct slice name, size_t width, const char *mark, struct text *out)
{
	if (slice_fits(name, width)) {
		text_add(out, name);
		return;
	}
	size_t end = 0;

	for (size_t begun = 0; (begun += (name.at[end] & 0xc0) != 0x80) < width;)
		end++;
	text_add(out, (struct slice){ name.at, end });
	text_string(out, width ? mark : "");
}

void short_name(struct slice name, size_t width, const char *mark, struct text *out)
{
	SCOPED(text) text = { 0 };
	size_t lead = 1 + strlen("::");

	text_add(&text, name);
	for (unsigned level = DEEPEST_ARGUMENTS; level && !fits(&text, width); level--)
		drop_arguments(&text, level, mark);
	if (!fits(&text, width))
		drop_inner_namespaces(&text);
	if (!fits(&text, width))
		drop_directories(&text, mark);
	struct slice kept = text_slice(&text);

	if (!fits(&text, width))
		kept = without_namespaces(kept, width - MIN(width, lead));
	if (kept.len < text.len && utf8_length(kept) + lead <= width)
		text_printf(out, "%s::", mark);
	add_cut(kept, width, mark, out);
}
