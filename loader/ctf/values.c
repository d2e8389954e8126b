#include "loader/ctf/values.h"

#include <math.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/print/listed.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

bool ctf_fail(struct ctf_cursor *cursor, enum ctf_fault fault, const struct ctf_node *culprit)
{
	if (!cursor->fault) {
		cursor->fault = fault;
		cursor->culprit = culprit;
	}
	cursor->end = 0;
	return false;
}

bool ctf_describe_fault(const struct ctf_cursor *cursor, uint64_t offset, struct error *err)
{
	if (cursor->fault == CTF_NO_OPTION)
		return error_set(err, offset, "the selector of \"%.60s\" fits none of its options",
				 cursor->culprit->name);
	if (cursor->fault == CTF_LONG_VARINT)
		return error_set(err, offset, "\"%.60s\" has more than 64 bits", cursor->culprit->name);
	return error_set(err, offset, "its fields expand beyond the limit for so few bytes");
}

static inline bool spend(struct ctf_cursor *cursor, uint64_t work)
{
	return LIKELY((cursor->allowance -= (int64_t)work) >= 0) || ctf_fail(cursor, CTF_EXPANDS, NULL);
}

static inline __attribute__((always_inline)) uint64_t take_fixed(struct ctf_cursor *cursor, const struct ctf_node *node)
{
	const struct ctf_class *class = node->class;

	if (UNLIKELY(!ctf_reach(cursor, class->alignment, class->bits)))
		return 0;
	uint64_t value = ctf_take_bits(cursor, class->bits, node->is_big_endian), reversed = 0;

	if (LIKELY(!class->has_reversed_bits))
		return value;
	for (unsigned bit = 0; bit < class->bits; bit++)
		reversed = reversed << 1 | (value >> bit & 1);
	return reversed;
}

/* Reads LEB128, and sets @bits to the number of bits that it has, up to 64. */
static uint64_t take_varint(struct ctf_cursor *cursor, const struct ctf_node *node, unsigned *bits)
{
	uint64_t value = 0;

	for (unsigned shift = 0, byte = 0x80; byte & 0x80 && ctf_reach(cursor, 8, 8); shift = MIN(shift + 7, 64)) {
		byte = (unsigned)ctf_take_bits(cursor, 8, false);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		*bits = MIN(shift + 7, 64);
		unsigned kept = *bits - shift, sign = node->class->is_signed && value >> 63 ? 0x7f : 0;

		if ((byte & 0x7f) >> kept != sign >> kept)
			ctf_fail(cursor, CTF_LONG_VARINT, node);
	}
	return value;
}

/* A timestamp replaces the clock's low bits. If it is less than they were, they have wrapped. */
static uint64_t advance_clock(uint64_t clock, uint64_t timestamp, unsigned bits)
{
	uint64_t mask = UINT64_MAX >> (64 - bits) % 64;

	return (clock & ~mask) + timestamp + (timestamp < (clock & mask) ? mask + 1 : 0);
}

static inline uint64_t take_integer(struct ctf_cursor *cursor, const struct ctf_node *node)
{
	unsigned bits = node->class->bits;
	uint64_t value =
		LIKELY(node->class->kind == CTF_INTEGER) ? take_fixed(cursor, node) : take_varint(cursor, node, &bits);

	for (uint32_t left = node->roles; left; left &= left - 1) {
		enum ctf_role role = __builtin_ctz(left);

		cursor->roles[role] = role == CTF_TIME || role == CTF_END_TIME
					      ? advance_clock(cursor->roles[CTF_TIME], value, bits)
					      : value;
		cursor->role_bits[role] = (uint8_t)bits;
	}
	if (node->class->is_signed)
		value = (uint64_t)((int64_t)(value << (64 - bits) % 64) >> (64 - bits) % 64);
	return cursor->registers[node->keeps_in] = value;
}

uint64_t ctf_take_integer(struct ctf_cursor *cursor, const struct ctf_node *node)
{
	return take_integer(cursor, node);
}

/* Converts IEEE 754's 16-bit format, for which C11 has no type. */
static double from_half(uint64_t bits)
{
	unsigned exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
	double magnitude = (double)fraction / (1 << 24);

	if (exponent == 0x1f)
		magnitude = fraction ? NAN : INFINITY;
	else if (exponent)
		magnitude = (double)((uint64_t)(fraction + 0x400) << exponent) / (1 << 25);

	return bits >> 15 ? -magnitude : magnitude;
}

double ctf_take_real(struct ctf_cursor *cursor, const struct ctf_node *node)
{
	uint64_t bits = take_fixed(cursor, node);
	uint32_t low = (uint32_t)bits;
	double wide;
	float single;

	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&single, &low, sizeof(single));
	if (node->class->bits == 64)
		return wide;
	return node->class->bits == 32 ? single : from_half(bits);
}

uint64_t ctf_take_length(struct ctf_cursor *cursor, const struct ctf_node *array)
{
	uint64_t length = array->depends_on ? cursor->registers[array->depends_on] : array->class->length;
	uint64_t each = array->children ? array->children[0].least_bits : 8;

	if (UNLIKELY(length > UINT32_MAX))
		return ctf_fail(cursor, each ? CTF_OVERRUN : CTF_EXPANDS, array);
	return ctf_reach(cursor, array->class->alignment, length * each) ? length : 0;
}

static size_t length_before_zero(struct slice bytes, unsigned unit)
{
	size_t len = 0;

	if (LIKELY(unit == 1))
		return slice_until_nul(bytes).len;
	while (len + unit <= bytes.len && load_unsigned(bytes.at + len, unit, false))
		len += unit;
	return len;
}

/* Returns a string's code units, up to the first that is zero. */
static struct slice take_units(struct ctf_cursor *cursor, const struct ctf_node *node)
{
	unsigned unit = node->class->bits / 8;
	bool has_length = node->class->kind == CTF_TEXT;
	uint64_t size = has_length ? ctf_take_length(cursor, node) : 0;

	if (!ctf_reach(cursor, 8, 0))
		return slice_of("");
	struct slice units = { ctf_here(cursor), has_length ? size : (cursor->end - cursor->at) / 8 };

	units.len = length_before_zero(units, unit);
	size = has_length ? size : units.len + unit;
	if (!ctf_reach(cursor, 8, size * 8))
		return slice_of("");
	cursor->at += size * 8;
	return units;
}

static void put_utf8(uint32_t code, struct text *out)
{
	unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	text_char(out, (char)((more ? 0xff80 >> more : 0) | code >> 6 * more));
	while (more--)
		text_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

void ctf_take_text(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *out)
{
	struct slice units = take_units(cursor, node);
	unsigned unit = node->class->bits / 8;
	bool swap = node->is_big_endian != HOST_IS_BIG_ENDIAN;

	if (LIKELY(unit == 1 && units.len)) {
		text_add_padded(out, units);
		return;
	}
	for (size_t at = 0; at < units.len; at += unit) {
		uint32_t code = (uint32_t)load_unsigned(units.at + at, unit, swap);
		uint32_t low = unit == 2 && at + 4 <= units.len ? load_u16(units.at + at + 2, swap) : 0;

		/* UTF-16 has a pair of surrogates for each character beyond 0xffff. */
		if (code >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
			at += unit;
		}
		put_utf8(code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? REPLACEMENT_CHARACTER : code, out);
	}
}

static void take_string(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json)
{
	SCOPED(text) string = { 0 };

	if (json) {
		ctf_take_text(cursor, node, &string);
		escape_as_json(json, text_slice(&string));
	} else if (node->roles >> CTF_BUFFER_NAME & 1) {
		cursor->buffer_name = take_units(cursor, node);
	} else {
		take_units(cursor, node);
	}
}

static void put(struct text *json, const char *string)
{
	if (json)
		text_string(json, string);
}

static inline void take(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json)
{
	if (!json && node->class->kind == CTF_INTEGER)
		take_integer(cursor, node);
	else
		ctf_take(cursor, node, json);
}

static inline void take_named(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json)
{
	if (json) {
		spend(cursor, strlen(node->name));
		escape_as_json(json, slice_of(node->name));
		text_char(json, ':');
	}
	take(cursor, node, json);
}

static void take_array(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json)
{
	uint64_t length = ctf_take_length(cursor, node);

	if (node->roles >> CTF_UUID & 1 && length * node->children[0].least_bits == 8 * (uint64_t)CTF_UUID_SIZE)
		cursor->uuid = (struct slice){ ctf_here(cursor), CTF_UUID_SIZE };
	spend(cursor, length);
	put(json, "[");
	for (uint64_t i = 0; i < length && !cursor->fault; i++) {
		put(json, i ? "," : "");
		take(cursor, node->children, json);
	}
	put(json, "]");
}

static void take_choice(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json)
{
	uint64_t selector = cursor->registers[node->depends_on];

	for (uint32_t i = 0; i < node->child_count; i++) {
		const struct ctf_node *option = &node->children[i];

		spend(cursor, option->selectors.count + 1);
		if (!value_name_of(option->selectors, selector, node->has_signed_selector))
			continue;
		if (!json || node->class->kind == CTF_OPTIONAL || !option->name[0]) {
			take(cursor, option, json);
			return;
		}
		text_char(json, '{');
		take_named(cursor, option, json);
		text_char(json, '}');
		return;
	}
	if (node->class->kind == CTF_VARIANT)
		ctf_fail(cursor, CTF_NO_OPTION, node);
	put(json, "null");
}

void ctf_take(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json)
{
	uint64_t integer;
	double real;

	switch (node->class->kind) {
	case CTF_STRUCT:
		ctf_reach(cursor, node->class->alignment, 0);
		spend(cursor, node->child_count + 1);
		put(json, "{");
		for (uint32_t i = 0; i < node->child_count && !cursor->fault; i++) {
			put(json, i ? "," : "");
			take_named(cursor, &node->children[i], json);
		}
		put(json, "}");
		break;
	case CTF_INTEGER:
	case CTF_VARINT:
		integer = take_integer(cursor, node);
		if (json)
			text_integer(json, integer, node->class->is_signed);
		break;
	case CTF_REAL:
		real = ctf_take_real(cursor, node);
		if (json)
			print_real_as_json(real, json);
		break;
	case CTF_STRING:
	case CTF_TEXT:
		take_string(cursor, node, json);
		break;
	case CTF_ARRAY:
		take_array(cursor, node, json);
		break;
	default:
		take_choice(cursor, node, json);
	}
}
