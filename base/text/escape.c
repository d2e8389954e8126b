#include "base/text/escape.h"

#include "base/text/number.h"

/* Returns the length of the UTF-8 sequence that begins with this byte, or 0 if none does. */
static size_t sequence_length(unsigned lead)
{
	if (lead < 0x80)
		return 1;
	if (lead < 0xc0)
		return 0;
	if (lead < 0xe0)
		return 2;
	if (lead < 0xf0)
		return 3;
	return lead < 0xf8 ? 4 : 0;
}

size_t utf8_decode(struct slice bytes, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint8_t lead = (uint8_t)bytes.at[0];
	size_t len = sequence_length(lead);

	*code = len > 1 ? lead & (0x7fU >> len) : lead;
	if (len > bytes.len)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((bytes.at[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes.at[i] & 0x3fU);
	}
	bool is_overlong = *code < smallest[len];
	bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;

	return is_overlong || *code > 0x10ffff || is_surrogate ? 0 : len;
}

/* Besides C0 and C1, these are the bidirectional controls, the line separators and two noncharacters. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfffe ||
	       code == 0xffff;
}

/* Copy the printable ASCII at the front of @bytes that needs no escape, sixteen bytes at a time. */
static inline struct slice copy_plain(struct text *out, struct slice bytes, bool is_json)
{
	typedef int8_t block __attribute__((vector_size(16)));
	char *room = text_room(out, bytes.len);
	size_t done = 0;

	while (bytes.len >= sizeof(block) && done < bytes.len) {
		size_t at = MIN(done, bytes.len - sizeof(block));
		uint64_t halves[2];
		block chars;

		memcpy(&chars, bytes.at + at, sizeof(chars));
		block special = (chars < ' ') | (chars == 0x7f);
		if (is_json)
			special |= (chars == '"') | (chars == '\\');
		memcpy(halves, &special, sizeof(halves));
		if (halves[0] | halves[1])
			break;
		memcpy(room + at, &chars, sizeof(chars));
		done = at + sizeof(block);
	}
	for (; done < bytes.len; done++) {
		uint8_t c = (uint8_t)bytes.at[done];

		if (c < ' ' || c >= 0x7f || (is_json && (c == '"' || c == '\\')))
			break;
		room[done] = (char)c;
	}
	out->len += done;
	return slice_from(bytes, done);
}

static const char *white_space_escape(uint32_t code)
{
	if (code == '\n')
		return "\\n";
	return code == '\t' ? "\\t" : "\\r";
}

/* Write the first character of @bytes, escaped if need be, and return the rest. */
static struct slice escape_one(struct text *out, struct slice bytes, bool is_json)
{
	uint32_t code;
	size_t len = utf8_decode(bytes, &code);

	if (!len) {
		text_string(out, is_json ? "\\\\x" : "\\x");
		text_hex(out, (uint8_t)bytes.at[0], 2);
		return slice_from(bytes, 1);
	}
	if (code == '\n' || code == '\t' || code == '\r') {
		text_string(out, white_space_escape(code));
	} else if (is_control(code)) {
		bool is_wide = is_json || len > 1;

		text_string(out, is_wide ? "\\u" : "\\x");
		text_hex(out, code, is_wide ? 4 : 2);
	} else {
		if (code == '"' || code == '\\')
			text_char(out, '\\');
		text_add(out, (struct slice){ bytes.at, len });
	}
	return slice_from(bytes, len);
}

void escape_for_display(struct text *out, struct slice bytes)
{
	while ((bytes = copy_plain(out, bytes, false)).len)
		bytes = escape_one(out, bytes, false);
}

void escape_lines(struct text *out, struct slice bytes)
{
	while ((bytes = copy_plain(out, bytes, false)).len) {
		if (bytes.at[0] == '\n' || bytes.at[0] == '\t') {
			text_char(out, bytes.at[0]);
			bytes = slice_from(bytes, 1);
		} else {
			bytes = escape_one(out, bytes, false);
		}
	}
}

void escape_as_json(struct text *out, struct slice bytes)
{
	text_char(out, '"');
	while ((bytes = copy_plain(out, bytes, true)).len)
		bytes = escape_one(out, bytes, true);
	text_char(out, '"');
}

void escape_csv_cell(struct text *out, size_t start)
{
	struct slice content = slice_trim(slice_from(text_slice(out), start));

	if (content.len && strchr("=+-@", content.at[0]))
		text_insert_fill(out, start, '\'', 1);
	/* A semicolon needs quotes too: where it separates columns, it would let the recording start a new cell. */
	const char *cell = text_terminated(out) + start;
	const char *special = strpbrk(cell, ",;\"\t\n");
	if (!special)
		return;
	size_t quotes = 0;
	for (const char *quote = strchr(special, '"'); quote; quote = strchr(quote + 1, '"'))
		quotes++;
	text_room(out, quotes + 2);
	/* Each quote is doubled in place, by copying from the end backwards. */
	size_t from = out->len;
	out->len += quotes;
	for (size_t to = out->len; to > from;)
		if ((out->at[--to] = out->at[--from]) == '"')
			out->at[--to] = '"';
	text_insert_fill(out, start, '"', 1);
	text_char(out, '"');
}

/* Returns NULL if the character needs no entity. */
static const char *xml_entity(uint32_t c)
{
	if (c == '<')
		return "&lt;";
	if (c == '>')
		return "&gt;";
	if (c == '&')
		return "&amp;";
	return c == '"' ? "&quot;" : NULL;
}

void escape_as_xml(struct text *out, struct slice bytes)
{
	SCOPED(text) shown = { 0 };

	escape_for_display(&shown, bytes);
	for (size_t i = 0; i < shown.len; i++) {
		char c = shown.at[i];
		const char *entity = xml_entity(c);

		text_add(out, entity ? slice_of(entity) : (struct slice){ &c, 1 });
	}
}

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

void unescape_base64(struct text *out, struct slice text)
{
	uint32_t bits = 0;

	for (size_t i = 0; i < text.len; i++) {
		const char *digit = memchr(alphabet, text.at[i], 64);

		if (!digit)
			return;
		bits = bits << 6 | (uint32_t)(digit - alphabet);
		if (i % 4)
			text_char(out, (char)(bits >> (6 - 2 * (i % 4))));
	}
}

void escape_as_base64(struct text *out, struct slice bytes)
{
	for (; bytes.len; bytes = slice_from(bytes, 3)) {
		uint32_t group = 0;

		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (i < bytes.len ? (uint8_t)bytes.at[i] : 0);
		for (size_t i = 0; i < 4; i++)
			text_char(out, alphabet[i <= bytes.len ? group >> (18 - 6 * i) & 63 : 64]);
	}
}

void escape_as_quoted(struct text *out, struct slice text)
{
	text_char(out, '"');
	for (size_t i = 0; i < text.len; i++) {
		if (text.at[i] == '"' || text.at[i] == '\\')
			text_char(out, '\\');
		text_char(out, text.at[i]);
	}
	text_char(out, '"');
}
