#include "base/span.h"

bool span_contains(struct span span, const char *needle)
{
	return span.len && memmem(span.at, span.len, needle, strlen(needle));
}

bool span_is_printable(struct span text)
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

struct span span_trim(struct span span)
{
	while (span.len && is_blank(span.at[0]))
		span = span_from(span, 1);
	while (span.len && is_blank(span.at[span.len - 1]))
		span.len--;
	return span;
}

static unsigned digit_value(char c)
{
	unsigned digit = (unsigned)c - '0';
	unsigned letter = ((unsigned)c | 0x20) - 'a';

	return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

bool span_eat_number(struct span *span, unsigned base, uint64_t *value)
{
	struct span rest = *span;
	uint64_t number = 0;
	size_t used = 0;

	if (!base)
		base = span_eat(&rest, "0x") || span_eat(&rest, "0X") ? 16 : rest.len && rest.at[0] == '0' ? 8 : 10;
	for (; used < rest.len && digit_value(rest.at[used]) < base; used++)
		if (__builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit_value(rest.at[used]), &number))
			return false;
	if (!used)
		return false;
	*span = span_from(rest, used);
	*value = number;
	return true;
}
