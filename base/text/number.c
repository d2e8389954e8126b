#include "base/text/number.h"

#include <inttypes.h>
#include <stdio.h>

void text_long_decimal(struct text *text, uint64_t value, unsigned min_digits)
{
	text_padded_decimal(text, value / 100000000, min_digits > 8 ? min_digits - 8 : 1);
	text_short_decimal(text, (uint32_t)(value % 100000000), 8);
}

void text_hex_bytes(struct text *text, struct slice bytes, char separator)
{
	for (size_t i = 0; i < bytes.len; i++) {
		if (i && separator)
			text_char(text, separator);
		text_hex(text, (uint8_t)bytes.at[i], 2);
	}
}

struct short_text grouped(uint64_t value)
{
	struct short_text result = { 0 };
	char digits[24];
	int count = snprintf(digits, sizeof(digits), "%" PRIu64, value);
	char *out = result.text;

	for (int i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return result;
}

struct short_text byte_size(uint64_t bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB", "PB", "EB" };
	struct short_text result;
	double size = (double)bytes;
	size_t unit = 0;

	for (; size >= 999.95; unit++)
		size /= 1000;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit ? 1 : 0, size, units[unit]);
	return result;
}
