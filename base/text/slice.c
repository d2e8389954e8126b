#include "base/text/slice.h"

bool slice_contains(struct slice slice, const char *needle)
{
	return slice.len && memmem(slice.at, slice.len, needle, strlen(needle));
}

bool slice_is_printable(struct slice text)
{
	for (size_t i = 0; i < text.len; i++)
		if ((uint8_t)text.at[i] < ' ' || (uint8_t)text.at[i] > '~')
			return false;
	return true;
}

static bool is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

struct slice slice_trim(struct slice slice)
{
	while (slice.len && is_blank(slice.at[0]))
		slice = slice_from(slice, 1);
	while (slice.len && is_blank(slice.at[slice.len - 1]))
		slice.len--;
	return slice;
}

static unsigned digit_value(char c)
{
	unsigned digit = (unsigned)c - '0';
	unsigned letter = ((unsigned)c | 0x20) - 'a';

	if (digit < 10)
		return digit;
	return letter < 6 ? letter + 10 : 16;
}

/* The 0 of an octal number is left, as it may be the only digit. */
static unsigned eat_base_prefix(struct slice *rest)
{
	if (slice_eat(rest, "0x") || slice_eat(rest, "0X"))
		return 16;
	return rest->len && rest->at[0] == '0' ? 8 : 10;
}

bool slice_eat_number(struct slice *slice, unsigned base, uint64_t *value)
{
	struct slice rest = *slice;
	uint64_t number = 0;
	size_t used = 0;

	if (!base)
		base = eat_base_prefix(&rest);
	for (; used < rest.len && digit_value(rest.at[used]) < base; used++)
		if (__builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit_value(rest.at[used]), &number))
			return false;
	if (!used)
		return false;
	*slice = slice_from(rest, used);
	*value = number;
	return true;
}
