#include "loader/print/pointers.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/text/number.h"
#include "loader/print/convert.h"

enum { KERNEL_AF_INET = 2, KERNEL_AF_INET6 = 10, MAX_ERRNO = 4095 };

static char extension_at(const struct conversion *how, size_t index)
{
	return (char)(index < how->extension.len ? how->extension.at[index] : '\0');
}

static bool has_modifier(const struct conversion *how, char modifier)
{
	return how->extension.len > 1 && memchr(how->extension.at + 1, modifier, how->extension.len - 1);
}

bool pointer_is_followed(const struct conversion *how)
{
	return how->extension.len && (!strchr("SsFfBxKe", how->extension.at[0]) || slice_is(how->extension, "fw"));
}

bool pointer_width_is_length(const struct conversion *how)
{
	char kind = extension_at(how, 0);

	return kind == 'h' || kind == 'b' || kind == 'E';
}

static void put_symbol(struct printer *printer, uint64_t address, bool with_offset)
{
	const struct symbol *symbol = printer_symbol(printer, address);
	struct text *out = printer->out;

	if (!symbol) {
		text_prefixed_hex(out, address);
		return;
	}
	text_add_padded(out, symbol->name);
	if (with_offset) {
		text_char(out, '+');
		text_prefixed_hex(out, printer_relocate(printer, address) - symbol->address);
	}
	if (printer->is_printk && with_offset) {
		text_char(out, '/');
		text_prefixed_hex(out, symbol->size);
	}
	if (printer->is_printk && symbol->module.len) {
		text_char(out, ' ');
		text_add(out, symbol->module);
	}
}

static bool put_error(struct text *out, int64_t value)
{
	if (value >= 0 || value < -MAX_ERRNO)
		return false;
	const char *name = strerrorname_np((int)-value);

	if (name)
		text_printf(out, "-%s", name);
	else
		text_signed(out, value);
	return true;
}

void pointer_put_address(struct printer *printer, const struct conversion *how, uint64_t address)
{
	char kind = extension_at(how, 0);

	if (kind == 's' || kind == 'f' || kind == 'S' || kind == 'F' || kind == 'B')
		put_symbol(printer, address, isupper(kind));
	else if (kind == 'x' || kind == 'K')
		text_hex(printer->out, address, 2U * how->size);
	else if (kind == 'e' && put_error(printer->out, (int64_t)extend(address, how->size, true)))
		return;
	else if (address)
		text_prefixed_hex(printer->out, address);
	else
		text_string(printer->out, "(nil)");
}

static void put_mac(struct text *out, const struct conversion *how, const char *bytes)
{
	char ordered[6];

	for (size_t i = 0; i < sizeof(ordered); i++)
		ordered[i] = bytes[has_modifier(how, 'R') ? 5 - i : i];
	int separator = has_modifier(how, 'F') ? '-' : ':';

	text_hex_bytes(out, (struct slice){ ordered, 6 }, (char)(extension_at(how, 0) == 'm' ? '\0' : separator));
}

static void put_ipv4(struct printer *printer, const struct conversion *how, const char *bytes)
{
	bool is_little_endian = printer->target->swap == HOST_IS_BIG_ENDIAN;
	bool is_reversed = has_modifier(how, 'l') || (has_modifier(how, 'h') && is_little_endian);

	for (size_t i = 0; i < 4; i++) {
		if (i)
			text_char(printer->out, '.');
		text_padded_decimal(printer->out, (uint8_t)bytes[is_reversed ? 3 - i : i],
				    extension_at(how, 0) == 'i' ? 3 : 1);
	}
}

static void put_ipv6(struct text *out, const struct conversion *how, const char *bytes)
{
	bool has_colons = extension_at(how, 0) == 'I';
	char compressed[INET6_ADDRSTRLEN];

	if (has_colons && has_modifier(how, 'c')) {
		text_string(out, inet_ntop(AF_INET6, bytes, compressed, sizeof(compressed)));
		return;
	}
	for (size_t i = 0; i < 16; i += 2) {
		if (i && has_colons)
			text_char(out, ':');
		text_hex_bytes(out, (struct slice){ bytes + i, 2 }, '\0');
	}
}

static bool put_socket_address(struct printer *printer, const struct conversion *how, struct slice target)
{
	unsigned family = target.len >= 8 ? load_u16(target.at, printer->target->swap) : 0;
	bool has_port = has_modifier(how, 'p');
	struct text *out = printer->out;

	if (family == KERNEL_AF_INET) {
		put_ipv4(printer, how, target.at + 4);
	} else if (family == KERNEL_AF_INET6 && target.len >= 24) {
		text_string(out, has_port ? "[" : "");
		put_ipv6(out, how, target.at + 8);
		text_string(out, has_port ? "]" : "");
	} else {
		return false;
	}
	if (has_port)
		text_printf(out, ":%u", load_u16(target.at + 2, !HOST_IS_BIG_ENDIAN));
	return true;
}

static bool put_ip(struct printer *printer, const struct conversion *how, struct slice target)
{
	char version = extension_at(how, 1);

	if (version == '4' && target.len >= 4)
		put_ipv4(printer, how, target.at);
	else if (version == '6' && target.len >= 16)
		put_ipv6(printer->out, how, target.at);
	else
		return version == 'S' && put_socket_address(printer, how, target);
	return true;
}

static void put_uuid(struct text *out, const struct conversion *how, const char *bytes)
{
	static const uint8_t little_endian[16] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	char variant = extension_at(how, 1);

	for (size_t i = 0; i < 16; i++) {
		uint8_t byte = (uint8_t)bytes[(variant | 0x20) == 'l' ? little_endian[i] : i];

		text_printf(out, isupper(variant) ? "%s%02X" : "%s%02x",
			    i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", byte);
	}
}

static bool bit_is_set(const struct target *target, struct slice longs, size_t bit)
{
	unsigned size = target->long_size;
	size_t at = bit / 8 / size * size;

	/* A 32-bit mask on a 64-bit kernel ends inside its long. */
	if (at + size > longs.len)
		return (uint8_t)longs.at[bit / 8] >> bit % 8 & 1;
	return load_unsigned(longs.at + at, size, target->swap) >> (bit - at * 8) & 1;
}

static void put_bit_ranges(struct printer *printer, struct slice longs, size_t bits)
{
	const char *separator = "";

	for (size_t first = 0; first < bits; first++) {
		size_t last = first;

		if (!bit_is_set(printer->target, longs, first))
			continue;
		while (last + 1 < bits && bit_is_set(printer->target, longs, last + 1))
			last++;
		text_printf(printer->out, "%s%zu", separator, first);
		if (last > first)
			text_printf(printer->out, "-%zu", last);
		separator = ",";
		first = last;
	}
}

void pointer_put_bitmap(struct printer *printer, struct slice longs, size_t bits, bool as_list)
{
	bits = MIN(bits, longs.len * 8);
	if (as_list) {
		put_bit_ranges(printer, longs, bits);
		return;
	}
	while (bits) {
		unsigned group = (unsigned)((bits - 1) % 32 + 1);
		uint32_t value = 0;

		for (unsigned i = 0; i < group; i++)
			value = value << 1 | bit_is_set(printer->target, longs, --bits);
		text_hex(printer->out, value, (group + 3) / 4);
		if (bits)
			text_char(printer->out, ',');
	}
}

static char hex_separator(int variant)
{
	if (variant == 'C')
		return ':';
	if (variant == 'D')
		return '-';
	return variant == 'N' ? '\0' : ' ';
}

bool pointer_put_target(struct printer *printer, const struct conversion *how, struct slice target)
{
	struct slice counted = { target.at, MIN(target.len, how->width || how->takes_width ? (size_t)how->width : 1) };
	char variant = extension_at(how, 1);

	switch (extension_at(how, 0)) {
	case 'M':
	case 'm':
		if (target.len >= 6)
			put_mac(printer->out, how, target.at);
		return target.len >= 6;
	case 'I':
	case 'i':
		return put_ip(printer, how, target);
	case 'U':
		if (target.len >= 16)
			put_uuid(printer->out, how, target.at);
		return target.len >= 16;
	case 'h':
		text_hex_bytes(printer->out, counted, hex_separator(variant));
		return true;
	case 'E':
		put_recorded(printer, counted);
		return true;
	case 'b':
		pointer_put_bitmap(printer, target, (size_t)how->width, variant == 'l');
		return true;
	case 'a':
		if (is_integer_size(target.len)) {
			text_string(printer->out, "0x");
			text_hex(printer->out, load_unsigned(target.at, (unsigned)target.len, printer->target->swap),
				 2 * (unsigned)target.len);
		}
		return is_integer_size(target.len);
	default:
		return false;
	}
}
