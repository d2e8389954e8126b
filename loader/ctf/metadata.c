#include "loader/ctf/metadata.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* These are offsets in the header of a metadata packet. CTF 2's header is longer, and gives its own size. */
enum {
	CONTENT_BITS_AT = 24,
	PACKET_BITS_AT = 28,
	SCHEMES_AT = 32,
	MAJOR_AT = 35,
	HEADER_SIZE = 37,
	HEADER_BITS_AT = 40,
	LONG_HEADER_SIZE = 44,
};

static bool is_packetized(struct slice head)
{
	return head.len >= 4 &&
	       (load_u32(head.at, false) == CTF_METADATA_MAGIC || load_u32(head.at, true) == CTF_METADATA_MAGIC);
}

bool ctf_metadata_recognise(struct slice head)
{
	slice_eat(&head, BYTE_ORDER_MARK);
	return is_packetized(head) || slice_eat(&head, CTF_TSDL_SIGNATURE) ||
	       (head.len > 1 && head.at[0] == CTF_FRAGMENT_SEPARATOR && slice_contains(head, "{"));
}

void ctf_metadata_add_fault(struct ctf_metadata *metadata, const struct error *fault)
{
	if (metadata->faults.count < CTF_MOST_FAULTS)
		vec_push(metadata->faults, *fault);
}

/* Appends a packet's text. Returns the packet's size, or 0 on an error. */
static size_t unpack_packet(struct slice rest, size_t offset, struct text *out, struct error *err)
{
	if (rest.len < HEADER_SIZE || !is_packetized(rest))
		return error_set(err, offset,
				 rest.len < HEADER_SIZE ? "it is cut off" : "a packet lacks its signature");
	bool swap = load_u32(rest.at, false) != CTF_METADATA_MAGIC;
	size_t content = load_u32(rest.at + CONTENT_BITS_AT, swap) / 8;
	size_t size = load_u32(rest.at + PACKET_BITS_AT, swap) / 8;
	size_t header = rest.at[MAJOR_AT] == 2 && rest.len >= LONG_HEADER_SIZE
				? load_u32(rest.at + HEADER_BITS_AT, swap) / 8
				: HEADER_SIZE;

	if (header < HEADER_SIZE || content < header || size < content)
		return error_set(err, offset, "a packet of %zu bytes claims to hold %zu", size, content);
	if (rest.at[SCHEMES_AT] || rest.at[SCHEMES_AT + 1])
		return error_set(err, offset, "a packet is compressed or encrypted, which no tracer does");
	struct slice text = slice_from((struct slice){ rest.at, MIN(content, rest.len) }, header);

	/* Text has no NUL, so this is padding, and the content size is wrong. */
	if (slice_until_nul(text).len + 1 < text.len)
		return error_set(err, offset, "a packet holds less than the %zu bytes that it claims", content);
	text_add(out, text);
	if (content > rest.len)
		return error_set(err, offset + rest.len, "it is cut off");
	return size;
}

static void unpack(struct ctf_metadata *metadata, struct slice stored)
{
	for (size_t at = 0; at < stored.len;) {
		struct error fault = { 0 };
		size_t size = unpack_packet(slice_from(stored, at), at, &metadata->text, &fault);

		if (size) {
			at += size;
			continue;
		}
		struct slice rest = slice_from(stored, at + 1);
		const char *next = memmem(rest.at, rest.len, stored.at, 4);

		ctf_metadata_add_fault(metadata, &fault);
		/* An invalid token is put in the gap, so that the text on its two sides cannot form one declaration. */
		text_string(&metadata->text, "\n\x01\n");
		at = next ? (size_t)(next - stored.at) : stored.len;
	}
}

bool ctf_metadata_parse(struct ctf_metadata *metadata, struct slice stored, struct error *err)
{
	slice_eat(&stored, BYTE_ORDER_MARK);
	metadata->is_packetized = is_packetized(stored);
	if (metadata->is_packetized)
		unpack(metadata, stored);
	else
		text_add(&metadata->text, stored);
	metadata->is_json = metadata->text.len && metadata->text.at[0] == CTF_FRAGMENT_SEPARATOR;
	if (metadata->is_json ? ctf_json_parse(metadata) : tsdl_parse(metadata))
		return true;
	if (metadata->faults.count)
		return error_set(err, metadata->faults.at[0].offset, "%s", metadata->faults.at[0].text);
	return error_set(err, NO_OFFSET, stored.len ? "it declares no trace" : "the file is empty");
}

void ctf_metadata_free(struct ctf_metadata *metadata)
{
	arena_free(&metadata->arena);
	text_free(&metadata->text);
	vec_free(metadata->environment);
	vec_free(metadata->clocks);
	vec_free(metadata->stream_classes);
	vec_free(metadata->event_classes);
	vec_free(metadata->faults);
}

const char *ctf_setting(const struct ctf_metadata *metadata, const char *name)
{
	vec_each(setting, metadata->environment)
		if (strcmp(setting->name, name) == 0)
			return setting->value;
	return NULL;
}

bool ctf_setting_is(const struct ctf_metadata *metadata, const char *name, const char *value)
{
	const char *found = ctf_setting(metadata, name);

	return found && strcmp(found, value) == 0;
}

const struct ctf_class *ctf_class_add(struct ctf_metadata *metadata, struct ctf_class class, struct error *err)
{
	if (!class.alignment || class.alignment & (class.alignment - 1) || class.alignment > CTF_LARGEST_ALIGNMENT)
		error_set(err, NO_OFFSET, "an alignment must be a power of two, of at most %d bits",
			  CTF_LARGEST_ALIGNMENT);
	if (class.kind == CTF_INTEGER && (!class.bits || class.bits > 64))
		error_set(err, NO_OFFSET, "an integer must have 1 to 64 bits");
	if (class.kind == CTF_REAL && !(class.bits == 16 && class.exponent_bits == 5) &&
	    !(class.bits == 32 && class.exponent_bits == 8) && !(class.bits == 64 && class.exponent_bits == 11))
		error_set(err, NO_OFFSET, "a floating-point number must be IEEE 754's of 16, 32 or 64 bits");
	if (err->is_set)
		return NULL;
	if (class.element) {
		class.alignment = MAX(class.alignment, class.element->alignment);
		class.depth = class.element->depth + 1;
	}
	for (size_t i = 0; i < class.member_count; i++) {
		if (class.kind == CTF_STRUCT)
			class.alignment = MAX(class.alignment, class.members[i].class->alignment);
		class.depth = MAX(class.depth, class.members[i].class->depth + 1);
		if (strlen(class.members[i].name) > CTF_LONGEST_NAME)
			error_set(err, NO_OFFSET, "a field's name is longer than the limit of %d", CTF_LONGEST_NAME);
	}
	if (class.depth > CTF_DEEPEST_NESTING)
		error_set(err, NO_OFFSET, "fields are nested deeper than the limit of %d", CTF_DEEPEST_NESTING);
	return err->is_set ? NULL : arena_copy(&metadata->arena, &class, sizeof(class));
}
