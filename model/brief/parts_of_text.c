/* Cuts a text of "name=value" pairs into parts. A pair counts only if the event has a field of that name. */
#include <ctype.h>

#include "model/brief/parts.h"

enum { POINTER_DIGITS = 16 };

/* The kernel prints a pointer as it is, or as a hash with eight zeros before it, or not at all early in its boot. */
static bool is_kernel_pointer(struct slice value)
{
	if (slice_is(value, "(____ptrval____)"))
		return true;
	bool has_base = slice_eat(&value, "0x");

	for (size_t i = 0; i < value.len; i++)
		if (!isxdigit((unsigned char)value.at[i]))
			return false;
	return value.len == POINTER_DIGITS && !slice_is(value, "ffffffffffffffff") &&
	       (slice_eat(&value, "ffff") || (!has_base && slice_eat(&value, "00000000")));
}

/* If a label is there twice, one of them is inside a string, and nothing tells which. */
static bool is_only_label(struct slice text, struct slice label)
{
	for (const char *at = text.at; (at = memmem(at, (size_t)(text.at + text.len - at), label.at, label.len)); at++)
		if (at != label.at && (at == text.at || at[-1] == ' '))
			return false;
	return true;
}

/* Returns the text up to the next separator. */
static struct slice first_word(struct slice text)
{
	struct slice word = slice_cut(&text, ' ');

	word.len -= text.len && word.len && word.at[word.len - 1] == ',';
	return word;
}

/* Is a value followed by nothing, or by another pair? Any other word could be about it. */
static bool ends_phrase(struct slice after)
{
	return !after.len || (eat_separator(&after).len && slice_contains(first_word(after), "="));
}

/* @rest begins with a word of @text. The part's role is PART_PLAIN unless that begins a pair which the rule wants. */
static struct part pair_at(const struct row *row, struct slice text, struct slice rest,
			   const struct address_field *addresses)
{
	const struct part plain = { .role = PART_PLAIN };
	struct slice value = first_word(rest), string;
	struct slice name = slice_cut(&value, '=');
	const struct field *field = value.len ? type_declared_field(row->type, name) : NULL;

	if (!field)
		return plain;
	struct part part = { .role = is_kernel_pointer(value) ? PART_POINTER : part_role_of(row->type, field),
			     .label = { .at = name.at, .len = name.len + 1 },
			     .field = field,
			     .address = addresses[field - row->type->fields] };

	if (part.address.may_be_of_user)
		part.role = PART_ADDRESS;
	/* A task's name may have spaces in it. */
	if (part.role == PART_TASK && field->kind == FIELD_STRING) {
		if (!field_string(field, row->payload, &string) || part.label.len + string.len > rest.len)
			return plain;
		value.len = string.len;
		if (!slice_equal(value, string))
			return plain;
	}
	part.text = (struct slice){ .at = rest.at, .len = part.label.len + value.len };
	if (part.role == PART_PLAIN || !ends_phrase(slice_from(rest, part.text.len)) ||
	    !is_only_label(text, part.label))
		return plain;
	return part;
}

/* Returns the separator at the end of @text, which is the next part's. */
static struct slice add_plain_part(struct parts *parts, struct slice text, bool is_last)
{
	struct slice next_separator = is_last ? slice_of("") : eat_last_separator(&text);
	struct slice separator = parts->all.count ? eat_separator(&text) : slice_of("");

	if (text.len)
		vec_push(parts->all, (struct part){ .role = PART_PLAIN, .separator = separator, .text = text });
	return next_separator;
}

void parts_of_text(const struct row *row, struct slice text, const struct address_field *addresses, struct parts *parts)
{
	struct nesting nesting = { 0 };
	size_t taken = 0;

	text = without_event_name(row->type, text);
	for (size_t at = 0; at < text.len;) {
		struct slice rest = slice_from(text, at);
		struct part part = pair_at(row, text, rest, addresses);

		if (part.role == PART_PLAIN || !nesting_is_outside(&nesting)) {
			struct slice word = slice_cut(&rest, ' ');

			nesting_pass(&nesting, word);
			at += word.len + 1;
			continue;
		}
		part.separator =
			add_plain_part(parts, (struct slice){ .at = text.at + taken, .len = at - taken }, false);
		vec_push(parts->all, part);
		taken = at = at + part.text.len;
	}
	add_plain_part(parts, slice_from(text, taken), true);
}
