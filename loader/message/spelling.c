#include "loader/message/spelling.h"

#include "base/containers/string_table.h"

enum { LONGEST_UNIT = 7 };

static uint64_t unit_bytes(uint64_t bytes)
{
	return word_bytes(bytes) | bytes_between(bytes, '%', '%');
}

static bool is_known_unit(struct slice word)
{
	static const char *const units[] = { "ns", "us", "ms", "s",    "nsec", "usec", "msec",	"sec", "second", "min",
					     "h",  "B",	 "kB", "KB",   "KiB",  "MB",   "MiB",	"GB",  "GiB",	 "K",
					     "k",  "M",	 "G",  "byte", "Hz",   "kHz",  "KHz",	"MHz", "GHz",	 "%",
					     "mV", "uV", "mA", "uA",   "mW",   "uW",   "jiffie" };

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (units[i][0] == peek(word) && slice_is(word, units[i]))
			return true;
	return false;
}

/* A unit is any short word in square brackets, or a well-known one without them. Returns its name, in the singular. */
static struct slice eat_unit(struct slice *text)
{
	struct slice rest = *text;

	eat(&rest, ' ');
	bool has_brackets = eat(&rest, '[');
	struct slice word = take_run(&rest, unit_bytes);

	if (!word.len || word.len > LONGEST_UNIT || is_digit(word.at[0]))
		return slice_of("");
	if (word.len > strlen("ms"))
		eat_last(&word, "s");
	if (has_brackets ? !eat(&rest, ']') : !is_known_unit(word))
		return slice_of("");
	*text = rest;
	return word;
}

size_t unit_length(struct slice text)
{
	struct slice rest = text;

	eat_unit(&rest);
	return text.len - rest.len;
}

static struct spelling spelling_of_text(struct slice text)
{
	struct slice rest = text;
	struct spelling spelling = { .traits = VALUE_IS_TEXT };

	eat(&rest, '-');
	if (take_run(&rest, hex_bytes).len && !rest.len)
		spelling.traits |= VALUE_CASTS_DOUBT;
	if (peek(text) == '{')
		spelling.traits |= VALUE_IS_LIST | (memchr(text.at, '-', text.len) ? VALUE_IS_SIGNED : 0);
	return spelling;
}

/* With the option `fields`, the kernel writes "0xffffffff (-1)". For an address, the decimal means nothing. */
static bool eat_second_spelling(struct slice *text, uint64_t *number, uint8_t *traits)
{
	bool is_negative = eat(text, '-');
	uint64_t decimal;

	if (!eat_decimal(text, &decimal) || !eat(text, ')'))
		return false;
	if (!is_negative && decimal == *number && decimal <= INT32_MAX) {
		*traits = 0;
	} else if (is_negative && decimal <= INT32_MAX && (*number == -decimal || *number == (uint32_t)-decimal)) {
		*number = -decimal;
		*traits = VALUE_IS_SIGNED;
	}
	return true;
}

/* The kernel pads the numbers of CPUs with zeros. Any other padded number may as well be octal or hexadecimal. */
static bool may_be_padded(struct slice key)
{
	return key_ends_with(key, "cpu") || slice_is(key, "CPU");
}

/* Returns false unless the text begins with a number whose base is plain. */
static bool eat_number(struct slice key, struct slice *text, uint64_t *number, uint8_t *traits)
{
	bool is_negative = eat(text, '-');
	bool is_hex = slice_eat(text, "0x");
	bool begins_with_zero = peek(*text) == '0';
	size_t digits = is_hex ? eat_hex(text, number) : eat_decimal(text, number);

	if (!digits || (!is_hex && begins_with_zero && digits > 1 && !may_be_padded(key)))
		return false;
	if (is_negative && *number > (uint64_t)INT64_MAX + 1)
		return false;
	*traits = is_hex ? VALUE_IS_HEX : 0;
	if (is_negative) {
		*traits |= VALUE_IS_SIGNED;
		*number = -*number;
	} else if (*number > INT64_MAX) {
		*traits |= VALUE_IS_HUGE;
	}
	return !is_hex || !slice_eat(text, " (") || eat_second_spelling(text, number, traits);
}

struct spelling spelling_read_unusual(struct slice key, struct slice text, uint64_t *number)
{
	struct spelling spelling = { .unit = UNIT_NONE };
	struct slice rest = text;

	*number = 0;
	if (slice_is(text, "(nil)") || slice_is(text, "(null)"))
		return spelling;
	if (!eat_number(key, &rest, number, &spelling.traits))
		return spelling_of_text(text);
	if (!rest.len)
		return spelling;
	/* In "4B" the letter may be a digit. */
	struct slice unit = slice_is(rest, "B") ? slice_of("") : eat_unit(&rest);

	if (rest.len)
		return spelling_of_text(text);
	spelling.unit = (uint16_t)(UNIT_NONE + 1 + slice_hash(unit) % (UINT16_MAX - UNIT_NONE));
	return spelling;
}
