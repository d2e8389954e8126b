#include "loader/text/parsed_event.h"

#include "base/containers/string_table.h"
#include "loader/message/pairs.h"
#include "loader/text/forms.h"

static inline void add_value(struct parsed_event *parsed, struct slice key)
{
	parsed->shape_key = parsed->shape_key * 0x9e3779b97f4a7c15 + slice_hash(key);
	parsed->value_count++;
}

static bool read_function(struct text_value *value)
{
	struct slice rest = value->text;

	return (slice_is(value->key, "func") || slice_is(value->key, "ip") || slice_is(value->key, "parent_ip")) &&
	       value_eat_function(&rest, value);
}

bool known_key_is_bare_hex(const struct known_event *known, struct slice key)
{
	for (struct slice rest = slice_of(known->hex_keys ?: ""); rest.len;)
		if (slice_equal(slice_cut(&rest, ' '), key))
			return true;
	return false;
}

static bool read_bare_hex(const struct known_event *known, struct text_value *value)
{
	struct slice digits = value->text;

	return known_key_is_bare_hex(known, value->key) && eat_hex(&digits, &value->number) && !digits.len;
}

/* Returns false if the value is to be dropped. */
static bool take_as_text(struct text_value *value, bool is_name)
{
	/* One cut or garbled line must not turn a field that the analyses need into text. */
	if (key_ends_with(value->key, "pid") || key_ends_with(value->key, "prio") ||
	    key_ends_with(value->key, "_cpu") || (!value->text.len && !is_name))
		return false;
	value->text = value_as_text(value->text);
	return true;
}

static inline __attribute__((always_inline)) void add_pair(struct parsed_event *parsed, const struct pair *pair)
{
	struct text_value *value = &parsed->values[parsed->value_count];

	*value = (struct text_value){ .key = pair->key, .text = pair->value };
	if (UNLIKELY(parsed->known->has_functions) && read_function(value)) {
		parsed->shape_key++;
	} else if (UNLIKELY(parsed->known->hex_keys) && read_bare_hex(parsed->known, value)) {
		value->traits = VALUE_IS_HEX;
	} else {
		bool is_name = key_ends_with(pair->key, "comm");
		struct spelling spelling = { .traits = VALUE_IS_TEXT };

		if (!is_name)
			spelling = spelling_read(pair->key, pair->value, &value->number);
		value->traits = spelling.traits;
		value->unit = spelling.unit;
		if (spelling.traits & VALUE_IS_TEXT && !take_as_text(value, is_name))
			return;
	}
	add_value(parsed, pair->key);
}

static inline void add_phrase(struct parsed_event *parsed, struct slice phrase)
{
	if (UNLIKELY(phrase.len) && parsed->phrase_count < MOST_VALUES)
		parsed->phrases[parsed->phrase_count++] = phrase;
}

static inline void read_pairs(struct parsed_event *parsed, struct slice text)
{
	struct pair_reader reader;
	struct pair pair;

	add_phrase(parsed, pair_reader_start(&reader, text));
	while (parsed->value_count < MOST_VALUES && pair_reader_next(&reader, &pair)) {
		add_pair(parsed, &pair);
		add_phrase(parsed, pair.phrase);
	}
}

/* Newer kernels show what an address points at after it. */
__attribute__((noinline)) static void skip_argument(struct slice *rest)
{
	while (rest->len && !slice_eat(rest, ", ")) {
		const char *last = peek(*rest) == '"' ? skip_quoted(rest->at, rest->at + rest->len) : rest->at;
		const char *bracket = peek(*rest) == '(' ? memchr(rest->at, ')', rest->len) : NULL;

		take(rest, (size_t)((bracket ?: last) + 1 - rest->at));
	}
}

static uint64_t argument_bytes(uint64_t bytes)
{
	return word_bytes(bytes) | bytes_between(bytes, '|', '|');
}

/*
 * Old kernels write every argument in hex, with no 0x. A kernel that writes a 0x or the names of flags anywhere in the
 * line means decimal by plain digits, and octal by a leading zero.
 */
__attribute__((noinline)) static void read_plain_argument(struct slice line, struct text_value *value)
{
	struct slice digits = value->text;

	if ((slice_contains(line, ": 0x") || slice_contains(line, ": O_")) &&
	    slice_eat_number(&digits, peek(digits) == '0' ? 8 : 10, &value->number) && !digits.len)
		return;
	digits = value->text;
	if (!eat_hex(&digits, &value->number) || digits.len)
		value->traits = VALUE_IS_TEXT;
}

/* A system call's arguments look like "fd: 3, buf: 0x7ffe3ce41670". */
static inline bool read_arguments(struct parsed_event *parsed)
{
	for (struct slice rest = parsed->text; rest.len && parsed->value_count < MOST_VALUES;) {
		struct text_value *value = &parsed->values[parsed->value_count];
		struct slice key = take_run(&rest, word_bytes);

		if (!key.len || key.len > LONGEST_KEY || !slice_eat(&rest, ": "))
			break;
		*value = (struct text_value){ .key = key, .text = rest, .traits = VALUE_IS_HEX };
		if (slice_eat(&rest, "0x") && eat_hex(&rest, &value->number)) {
			value->text.len -= rest.len;
		} else {
			value->text = take_run(&rest, argument_bytes);
			value->number = (uint64_t)(peek(value->text) - '0');
			if (value->text.len != 1 || value->number > 9)
				read_plain_argument(parsed->text, value);
		}
		if (UNLIKELY(rest.len && !slice_eat(&rest, ", ")))
			skip_argument(&rest);
		if (LIKELY(value->text.len))
			add_value(parsed, key);
	}
	return parsed->value_count;
}

void parsed_event_read_values(struct parsed_event *parsed)
{
	parsed->shape_key = parsed->event_key;
	parsed->phrase_count = 0;
	if (forms_match(parsed)) {
		parsed->shape_key += 1 + (uint64_t)(parsed->form - parsed->known->forms);
		if (parsed->pairs.len)
			read_pairs(parsed, parsed->pairs);
		parsed->phrase_count = 0;
		return;
	}
	if (parsed->known->syntax == SYNTAX_PAIRS ||
	    (parsed->known->syntax == SYNTAX_ARGUMENTS && !read_arguments(parsed)))
		read_pairs(parsed, parsed->text);
}
