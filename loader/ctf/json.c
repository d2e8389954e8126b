/* This parses the metadata of CTF 2, which is a sequence of JSON fragments. */
#include "loader/ctf/metadata.h"

#include <json-c/json.h>

/*
 * Each level of fields takes three levels of JSON: an object, its array of members, and a member. A fragment's size is
 * limited because json-c needs some 100 bytes of memory for each byte of it.
 */
enum { DEEPEST_JSON = 3 * CTF_DEEPEST_NESTING + 16, LARGEST_FRAGMENT = 4 << 20 };

struct parser {
	struct ctf_metadata *metadata;
	struct string_table alias_names; /* indexes @aliases */
	VEC(const struct ctf_class *) aliases;
	struct error fault; /* of the current fragment */
	bool has_preamble, is_unusable;
};

static const char *const scope_names[SCOPE_COUNT] = {
	"packet-header",
	"packet-context",
	"event-record-header",
	"event-record-common-context",
	"event-record-specific-context",
	"event-record-payload",
};

static const char *const role_names[CTF_ROLE_COUNT] = {
	[CTF_MAGIC] = "packet-magic-number",
	[CTF_STREAM_CLASS] = "data-stream-class-id",
	[CTF_STREAM_INSTANCE] = "data-stream-id",
	[CTF_PACKET_SIZE] = "packet-total-length",
	[CTF_CONTENT_SIZE] = "packet-content-length",
	[CTF_END_TIME] = "packet-end-default-clock-timestamp",
	[CTF_DISCARDED] = "discarded-event-record-counter-snapshot",
	[CTF_SEQUENCE_NUMBER] = "packet-sequence-number",
	[CTF_EVENT_CLASS] = "event-record-class-id",
	[CTF_TIME] = "default-clock-timestamp",
	[CTF_UUID] = "metadata-stream-uuid",
};

/*
 * Returns NULL if the property is missing or has another type. A wrong type is a fault, and so is a missing property if
 * @name begins with "!".
 */
static json_object *property(struct parser *parser, json_object *object, const char *name, json_type type)
{
	bool is_required = name[0] == '!';
	json_object *value = NULL;

	name += is_required;
	json_object_object_get_ex(object, name, &value);
	if (json_object_is_type(value, type))
		return value;
	if (value || is_required)
		error_set(&parser->fault, NO_OFFSET, "\"%s\" must be a JSON %s", name, json_type_to_name(type));
	return NULL;
}

static uint64_t bits_of(json_object *integer)
{
	int64_t value = json_object_get_int64(integer);

	return value < 0 ? (uint64_t)value : json_object_get_uint64(integer);
}

static uint64_t number(struct parser *parser, json_object *object, const char *name, uint64_t otherwise)
{
	json_object *value = property(parser, object, name, json_type_int);

	return value ? bits_of(value) : otherwise;
}

static uint32_t size(struct parser *parser, json_object *object, const char *name, uint32_t otherwise)
{
	uint64_t value = number(parser, object, name, otherwise);

	return (uint32_t)MIN(value, INT32_MAX);
}

static struct slice word(struct parser *parser, json_object *object, const char *name)
{
	json_object *value = property(parser, object, name, json_type_string);

	return slice_of(value ? json_object_get_string(value) : "");
}

static const char *keep(struct parser *parser, const char *string)
{
	return arena_string(&parser->metadata->arena, slice_of(string));
}

/* Returns a lasting copy of a string property, or NULL if it is missing or empty. */
static const char *kept_word(struct parser *parser, json_object *object, const char *name)
{
	struct slice value = word(parser, object, name);

	return value.len ? keep(parser, value.at) : NULL;
}

static size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static size_t place_among(struct slice name, const char *const *names, size_t count)
{
	size_t place = 0;

	while (place < count && !(names[place] && slice_is(name, names[place])))
		place++;
	return place;
}

/* Appends to @names, which must have the room. */
static void read_ranges(struct parser *parser, json_object *ranges, const char *name, struct value_names *names)
{
	for (size_t i = 0; i < length_of(ranges); i++) {
		json_object *range = json_object_array_get_idx(ranges, i);
		json_object *first = length_of(range) == 2 ? json_object_array_get_idx(range, 0) : NULL;
		json_object *last = first ? json_object_array_get_idx(range, 1) : NULL;

		if (!json_object_is_type(first, json_type_int) || !json_object_is_type(last, json_type_int))
			error_set(&parser->fault, NO_OFFSET, "a range must be two integers");
		((struct value_name *)names->at)[names->count++] =
			(struct value_name){ .name = name, .first = bits_of(first), .last = bits_of(last) };
	}
}

static struct value_names room_for_names(struct parser *parser, size_t count)
{
	return (struct value_names){ .at = arena_alloc(&parser->metadata->arena, count * sizeof(struct value_name)) };
}

static struct value_names read_mappings(struct parser *parser, json_object *mappings)
{
	struct json_object_iter mapping;
	size_t count = 0;

	if (!mappings)
		return (struct value_names){ 0 };
	json_object_object_foreachC(mappings, mapping) count += length_of(mapping.val);
	struct value_names names = room_for_names(parser, count);

	json_object_object_foreachC(mappings, mapping)
		read_ranges(parser, mapping.val, keep(parser, mapping.key), &names);
	return names;
}

/* A flag is given as a range of bit numbers, which becomes a mask. */
static struct value_names read_flags(struct parser *parser, json_object *flags)
{
	struct value_names names = read_mappings(parser, flags);

	for (struct value_name *flag = (struct value_name *)names.at; flag && flag < names.at + names.count; flag++) {
		if (flag->first > flag->last || flag->last > 63)
			error_set(&parser->fault, NO_OFFSET, "a flag lies outside its bit map");
		else
			flag->first = flag->last = UINT64_MAX >> (63 - flag->last) >> flag->first << flag->first;
		flag->is_flag = true;
	}
	return names;
}

static struct ctf_location read_location(struct parser *parser, json_object *class, const char *name)
{
	json_object *object = property(parser, class, name, json_type_object);
	json_object *path = property(parser, object, "!path", json_type_array);
	struct slice origin = word(parser, object, "origin");
	struct ctf_location location = { place_among(origin, scope_names, SCOPE_COUNT),
					 arena_alloc(&parser->metadata->arena, length_of(path) * sizeof(char *)),
					 length_of(path) };

	if ((origin.len && location.scope == SCOPE_RELATIVE) || !location.length ||
	    location.length > 2 * (size_t)CTF_DEEPEST_NESTING)
		error_set(&parser->fault, NO_OFFSET, "\"%s\" names no field", name + 1);
	for (size_t i = 0; i < location.length; i++) {
		json_object *step = json_object_array_get_idx(path, i);

		location.path[i] = step ? keep(parser, json_object_get_string(step)) : NULL;
	}
	return location;
}

static const struct ctf_class *read_class(struct parser *parser, json_object *owner, const char *name);

static struct ctf_member read_member(struct parser *parser, json_object *object)
{
	json_object *ranges = property(parser, object, "selector-field-ranges", json_type_array);
	struct ctf_member member = { .name = keep(parser, word(parser, object, "name").at),
				     .class = read_class(parser, object, "field-class"),
				     .selectors = room_for_names(parser, length_of(ranges)) };

	read_ranges(parser, ranges, "", &member.selectors);
	return member;
}

static void read_members(struct parser *parser, json_object *list, struct ctf_class *class)
{
	struct ctf_member *members = arena_alloc(&parser->metadata->arena, length_of(list) * sizeof(*members));

	class->members = members;
	for (; class->member_count < length_of(list); class->member_count++)
		members[class->member_count] =
			read_member(parser, json_object_array_get_idx(list, class->member_count));
}

/* An optional field with no ranges has a boolean selector, and is present when that is true. */
static void read_optional(struct parser *parser, json_object *object, struct ctf_class *class)
{
	static const struct value_name truth = { .name = "", .first = 1, .last = UINT64_MAX };
	struct ctf_member option = read_member(parser, object);

	if (!option.selectors.count)
		option.selectors = (struct value_names){ &truth, 1 };
	class->members = arena_copy(&parser->metadata->arena, &option, sizeof(option));
	class->member_count = 1;
}

static void read_integer(struct parser *parser, json_object *object, struct slice type, struct ctf_class *class)
{
	class->is_signed = slice_is(type, "signed-integer");
	class->is_hex = number(parser, object, "preferred-display-base", 10) == 16;
	class->names = read_mappings(parser, property(parser, object, "mappings", json_type_object));
	if (!class->is_signed && !slice_is(type, "unsigned-integer"))
		error_set(&parser->fault, NO_OFFSET, "\"%.40s\" is no kind of number", type.at);
}

/* The sizes are those of IEEE 754. */
static unsigned exponent_bits_of(uint64_t bits)
{
	if (bits == 16)
		return 5;
	return bits == 32 ? 8 : 11;
}

static void read_fixed_length(struct parser *parser, json_object *object, struct slice type, struct ctf_class *class)
{
	static const struct value_name booleans[] = { { .name = "false", .first = 0, .last = 0 },
						      { .name = "true", .first = 1, .last = UINT64_MAX } };
	struct slice order = word(parser, object, "!byte-order"), bit_order = word(parser, object, "bit-order");

	class->bits = size(parser, object, "!length", 0);
	class->alignment = size(parser, object, "alignment", 1);
	class->order = slice_is(order, "big-endian") ? ORDER_BIG : ORDER_LITTLE;
	class->has_reversed_bits = slice_is(bit_order, class->order == ORDER_BIG ? "first-to-last" : "last-to-first");
	if (class->order == ORDER_LITTLE && !slice_is(order, "little-endian"))
		error_set(&parser->fault, NO_OFFSET, "\"%.40s\" is no byte order", order.at);
	if (slice_is(type, "floating-point-number")) {
		class->kind = CTF_REAL;
		class->exponent_bits = exponent_bits_of(class->bits);
	} else if (slice_is(type, "boolean")) {
		class->names = (struct value_names){ booleans, COUNT_OF(booleans) };
	} else if (slice_is(type, "bit-array") || slice_is(type, "bit-map")) {
		class->is_hex = true;
		class->names = read_flags(parser, property(parser, object, "flags", json_type_object));
	} else {
		read_integer(parser, object, type, class);
	}
}

static void read_encoding(struct parser *parser, json_object *object, enum ctf_kind kind, struct ctf_class *class)
{
	static const char *const encodings[] = { "", "utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be" };
	struct slice encoding = word(parser, object, "encoding");
	size_t place = place_among(encoding, encodings, COUNT_OF(encodings));

	if (place == COUNT_OF(encodings))
		error_set(&parser->fault, NO_OFFSET, "\"%.40s\" is no encoding", encoding.at);
	class->kind = kind;
	class->alignment = 8;
	class->bits = 8U << place / 2;
	class->order = place % 2 ? ORDER_BIG : ORDER_LITTLE;
}

static void read_with_length(struct parser *parser, json_object *object, struct slice type, struct ctf_class *class)
{
	static const struct ctf_class byte = {
		.kind = CTF_INTEGER, .alignment = 8, .bits = 8, .order = ORDER_LITTLE, .is_hex = true
	};

	if (slice_eat(&type, "static-length-"))
		class->length = number(parser, object, "!length", 0);
	else if (slice_eat(&type, "dynamic-length-"))
		class->location = read_location(parser, object, "!length-field-location");
	else
		error_set(&parser->fault, NO_OFFSET, "\"%.60s\" is no type of field class", type.at);
	class->kind = CTF_ARRAY;
	if (slice_is(type, "string"))
		read_encoding(parser, object, CTF_TEXT, class);
	else
		class->element = slice_is(type, "blob") ? &byte : read_class(parser, object, "element-field-class");
}

static uint32_t read_roles(struct parser *parser, json_object *object)
{
	json_object *names = property(parser, object, "roles", json_type_array);
	uint32_t roles = 0;

	for (size_t i = 0; i < length_of(names); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(names, i));
		size_t role = place_among(slice_of(name ? name : ""), role_names, CTF_ROLE_COUNT);

		if (role == CTF_ROLE_COUNT)
			error_set(&parser->fault, NO_OFFSET, "\"%.60s\" is no role", name ? name : "null");
		roles |= 1U << role;
	}
	return roles;
}

static const struct ctf_class **alias(struct parser *parser, struct slice name)
{
	uint32_t place = string_table_add(&parser->alias_names, name);

	if (place == parser->aliases.count)
		vec_push(parser->aliases, NULL);
	return &parser->aliases.at[place];
}

static const struct ctf_class *read_class(struct parser *parser, json_object *owner, const char *name)
{
	json_object *object = NULL;

	json_object_object_get_ex(owner, name, &object);
	if (json_object_is_type(object, json_type_string)) {
		const struct ctf_class *named = *alias(parser, slice_of(json_object_get_string(object)));

		if (!named)
			error_set(&parser->fault, NO_OFFSET, "no field class is called \"%.60s\"",
				  json_object_get_string(object));
		return named;
	}
	struct slice type = word(parser, object, "!type");
	struct ctf_class class = { .kind = CTF_INTEGER,
				   .alignment = size(parser, object, "minimum-alignment", 1),
				   .roles = read_roles(parser, object) };

	if (parser->fault.is_set)
		return NULL;
	if (slice_eat(&type, "fixed-length-")) {
		read_fixed_length(parser, object, type, &class);
	} else if (slice_eat(&type, "variable-length-")) {
		class = (struct ctf_class){ .kind = CTF_VARINT, .alignment = 8, .bits = 64, .roles = class.roles };
		read_integer(parser, object, type, &class);
	} else if (slice_is(type, "null-terminated-string")) {
		read_encoding(parser, object, CTF_STRING, &class);
	} else if (slice_is(type, "structure")) {
		class.kind = CTF_STRUCT;
		read_members(parser, property(parser, object, "member-classes", json_type_array), &class);
	} else if (slice_is(type, "variant") || slice_is(type, "optional")) {
		class.kind = slice_is(type, "variant") ? CTF_VARIANT : CTF_OPTIONAL;
		class.location = read_location(parser, object, "!selector-field-location");
		if (class.kind == CTF_VARIANT)
			read_members(parser, property(parser, object, "!options", json_type_array), &class);
		else
			read_optional(parser, object, &class);
	} else {
		read_with_length(parser, object, type, &class);
	}
	return ctf_class_add(parser->metadata, class, &parser->fault);
}

static const struct ctf_class *read_scope(struct parser *parser, json_object *fragment, const char *name)
{
	const struct ctf_class *class =
		json_object_object_get_ex(fragment, name, NULL) ? read_class(parser, fragment, name) : NULL;

	if (class && class->kind != CTF_STRUCT)
		error_set(&parser->fault, NO_OFFSET, "\"%s\" must be a structure", name);
	return class;
}

static void read_preamble(struct parser *parser, json_object *fragment)
{
	json_object *uuid = property(parser, fragment, "uuid", json_type_array);
	json_object *extensions = property(parser, fragment, "extensions", json_type_object);

	if (number(parser, fragment, "!version", 2) != 2)
		error_set(&parser->fault, NO_OFFSET, "it is of a later version than CTF 2");
	if (extensions && json_object_object_length(extensions))
		error_set(&parser->fault, NO_OFFSET, "it needs an extension of CTF 2, and trnav knows none");
	parser->metadata->has_uuid = length_of(uuid) == CTF_UUID_SIZE;
	for (size_t i = 0; i < CTF_UUID_SIZE && parser->metadata->has_uuid; i++)
		parser->metadata->uuid[i] = (uint8_t)bits_of(json_object_array_get_idx(uuid, i));
	parser->has_preamble = !parser->fault.is_set;
}

static void read_trace_class(struct parser *parser, json_object *fragment)
{
	json_object *environment = property(parser, fragment, "environment", json_type_object);
	struct ctf_metadata *metadata = parser->metadata;
	struct json_object_iter setting;

	metadata->packet_header = read_scope(parser, fragment, "packet-header-field-class");
	parser->is_unusable |= parser->fault.is_set;
	if (!environment)
		return;
	json_object_object_foreachC(environment, setting)
	{
		if (setting.val && metadata->environment.count < CTF_MOST_SETTINGS)
			vec_push(metadata->environment,
				 (struct ctf_setting){ keep(parser, setting.key),
						       keep(parser, json_object_get_string(setting.val)) });
	}
}

/* The drafts of CTF 2 identified a clock by its name. */
static const char *clock_id(struct parser *parser, json_object *fragment, const char *id, const char *name)
{
	return kept_word(parser, fragment, word(parser, fragment, id).len ? id : name);
}

static void read_clock_class(struct parser *parser, json_object *fragment)
{
	json_object *offset = property(parser, fragment, "offset-from-origin", json_type_object), *origin = NULL;
	const char *id = clock_id(parser, fragment, "id", "!name");

	json_object_object_get_ex(fragment, "origin", &origin);
	struct ctf_clock clock = { .name = id ? id : "",
				   .description = kept_word(parser, fragment, "description"),
				   .identity = kept_word(parser, fragment, "uid"),
				   .frequency = number(parser, fragment, "!frequency", 0),
				   .offset_seconds = (int64_t)number(parser, offset, "seconds", 0),
				   .offset_cycles = (int64_t)number(parser, offset, "cycles", 0),
				   .counts_from_1970 = json_object_is_type(origin, json_type_string) };

	if (!parser->fault.is_set)
		vec_push(parser->metadata->clocks, clock);
}

static void read_stream_class(struct parser *parser, json_object *fragment)
{
	struct ctf_stream_class class = {
		.id = number(parser, fragment, "id", 0),
		.clock = clock_id(parser, fragment, "default-clock-class-id", "default-clock-class-name"),
		.packet_context = read_scope(parser, fragment, "packet-context-field-class"),
		.event_header = read_scope(parser, fragment, "event-record-header-field-class"),
		.common_context = read_scope(parser, fragment, "event-record-common-context-field-class"),
	};

	if (!parser->fault.is_set)
		vec_push(parser->metadata->stream_classes, class);
}

static void read_event_class(struct parser *parser, json_object *fragment)
{
	struct ctf_event_class class = { .id = number(parser, fragment, "id", 0),
					 .stream_class = number(parser, fragment, "data-stream-class-id", 0),
					 .names_stream_class = true,
					 .name = keep(parser, word(parser, fragment, "name").at),
					 .own_context = read_scope(parser, fragment, "specific-context-field-class"),
					 .payload = read_scope(parser, fragment, "payload-field-class") };

	if (!parser->fault.is_set)
		vec_push(parser->metadata->event_classes, class);
}

static void read_fragment(struct parser *parser, json_object *fragment)
{
	struct slice type = word(parser, fragment, "!type");

	if (slice_is(type, "preamble")) {
		read_preamble(parser, fragment);
	} else if (slice_is(type, "trace-class")) {
		read_trace_class(parser, fragment);
	} else if (slice_is(type, "clock-class")) {
		read_clock_class(parser, fragment);
	} else if (slice_is(type, "data-stream-class")) {
		read_stream_class(parser, fragment);
	} else if (slice_is(type, "event-record-class")) {
		read_event_class(parser, fragment);
	} else if (slice_is(type, "field-class-alias")) {
		const struct ctf_class *class = read_class(parser, fragment, "field-class");

		*alias(parser, word(parser, fragment, "!name")) = class;
	} else {
		error_set(&parser->fault, NO_OFFSET, "\"%.60s\" is no type of fragment", type.at);
	}
}

static void parse_fragment(struct parser *parser, json_tokener *tokener, struct slice text)
{
	if (text.len > LARGEST_FRAGMENT) {
		error_set(&parser->fault, NO_OFFSET, "it is larger than the limit of %d MiB", LARGEST_FRAGMENT >> 20);
		return;
	}
	json_tokener_reset(tokener);
	json_object *fragment = json_tokener_parse_ex(tokener, text.at, (int)text.len);
	enum json_tokener_error fault = json_tokener_get_error(tokener);

	if (fault == json_tokener_success)
		read_fragment(parser, fragment);
	else
		error_set(&parser->fault, NO_OFFSET, "%s",
			  fault == json_tokener_continue ? "it is cut off" : json_tokener_error_desc(fault));
	json_object_put(fragment);
}

bool ctf_json_parse(struct ctf_metadata *metadata)
{
	json_tokener *tokener = json_tokener_new_ex(DEEPEST_JSON);
	struct parser parser = { .metadata = metadata };
	size_t count = 0;

	if (!tokener)
		memory_exhausted();
	for (struct slice rest = text_slice(&metadata->text); rest.len; parser.fault.is_set = false) {
		struct slice text = slice_cut(&rest, CTF_FRAGMENT_SEPARATOR);

		if (!slice_trim(text).len)
			continue;
		parse_fragment(&parser, tokener, text);
		count++;
		if (!parser.fault.is_set)
			continue;
		/* The bad fragment may have been the trace class, without which packets would be misread. */
		parser.is_unusable |= !metadata->packet_header && !metadata->stream_classes.count;
		parser.fault.offset = metadata->is_packetized ? NO_OFFSET : (size_t)(text.at - metadata->text.at);
		error_wrap(&parser.fault, "fragment %zu", count);
		ctf_metadata_add_fault(metadata, &parser.fault);
	}
	json_tokener_free(tokener);
	string_table_free(&parser.alias_names);
	vec_free(parser.aliases);
	return parser.has_preamble && !parser.is_unusable;
}
