#include "loader/ctf/tsdl_types.h"

#include <strings.h>

struct members {
	VEC(struct ctf_member) all;
};

void tsdl_free(struct tsdl *tsdl)
{
	string_table_free(&tsdl->names);
	vec_free(tsdl->meanings);
	vec_free(tsdl->definitions);
	text_free(&tsdl->scratch);
}

static const char *read_text(struct tsdl *tsdl)
{
	tsdl->scratch.len = 0;
	tsdl_text(&tsdl->lexer, &tsdl->scratch);
	return text_terminated(&tsdl->scratch);
}

const char *tsdl_keep_text(struct tsdl *tsdl)
{
	return arena_string(&tsdl->metadata->arena, slice_of(read_text(tsdl)));
}

bool tsdl_boolean(struct tsdl *tsdl)
{
	if (tsdl->lexer.kind == TSDL_NUMBER)
		return tsdl_integer(&tsdl->lexer);
	const char *word = read_text(tsdl);

	if (strcasecmp(word, "true") == 0)
		return true;
	return strcasecmp(word, "false") != 0 && tsdl_fail(&tsdl->lexer, "\"%.40s\" is neither true nor false", word);
}

enum ctf_order tsdl_byte_order(struct tsdl *tsdl)
{
	struct slice word = slice_of(read_text(tsdl));

	if (slice_is(word, "le"))
		return ORDER_LITTLE;
	if (slice_is(word, "be") || slice_is(word, "network"))
		return ORDER_BIG;
	if (!slice_is(word, "native"))
		tsdl_fail(&tsdl->lexer, "\"%.40s\" is no byte order", word.at);
	return ORDER_OF_TRACE;
}

void tsdl_skip_value(struct tsdl *tsdl)
{
	if (tsdl->lexer.kind == TSDL_WORD || tsdl->lexer.kind == TSDL_STRING)
		read_text(tsdl);
	else
		tsdl_integer(&tsdl->lexer);
}

static const struct ctf_class *add(struct tsdl *tsdl, struct ctf_class class)
{
	const struct ctf_class *added = ctf_class_add(tsdl->metadata, class, &tsdl->lexer.fault);

	if (!added)
		tsdl->lexer.kind = TSDL_END;
	return added;
}

static uint32_t number_of_name(struct tsdl *tsdl, const char *prefix, struct slice name)
{
	SCOPED(text) whole = { 0 };

	text_string(&whole, prefix);
	text_add(&whole, name);
	uint32_t number = string_table_add(&tsdl->names, text_slice(&whole));

	if (number == tsdl->meanings.count)
		vec_push(tsdl->meanings, NULL);
	return number;
}

static const struct ctf_class *define(struct tsdl *tsdl, const char *prefix, struct slice name,
				      const struct ctf_class *class)
{
	if (class && name.len) {
		uint32_t number = number_of_name(tsdl, prefix, name);

		vec_push(tsdl->definitions, (struct tsdl_definition){ number, tsdl->meanings.at[number] });
		tsdl->meanings.at[number] = class;
	}
	return class;
}

static const struct ctf_class *look_up(struct tsdl *tsdl, const char *prefix, struct slice name)
{
	uint32_t number = number_of_name(tsdl, prefix, name);

	if (!tsdl->meanings.at[number])
		tsdl_fail(&tsdl->lexer, "no type is called \"%.60s\"", tsdl->names.all.at[number].at);
	return tsdl->lexer.fault.is_set ? NULL : tsdl->meanings.at[number];
}

void tsdl_forget(struct tsdl *tsdl, size_t kept)
{
	for (; tsdl->definitions.count > kept; tsdl->definitions.count--)
		tsdl->meanings.at[vec_last(tsdl->definitions)->name] = vec_last(tsdl->definitions)->hidden;
}

static uint32_t read_size(struct tsdl *tsdl)
{
	uint64_t size = tsdl_integer(&tsdl->lexer);

	return (uint32_t)MIN(size, INT32_MAX);
}

static bool read_is_hex(struct tsdl *tsdl)
{
	if (tsdl->lexer.kind == TSDL_NUMBER)
		return tsdl_integer(&tsdl->lexer) == 16;
	char initial = (char)(read_text(tsdl)[0] | ' ');

	return initial == 'h' || initial == 'x' || initial == 'p';
}

static const char *read_clock_name(struct tsdl *tsdl)
{
	struct slice path = slice_of(read_text(tsdl));

	if (!slice_eat(&path, "clock."))
		tsdl_fail(&tsdl->lexer, "an integer can be mapped only to a clock");
	return arena_string(&tsdl->metadata->arena, slice_cut(&path, '.'));
}

static void read_attribute(struct tsdl *tsdl, struct ctf_class *class)
{
	struct slice name = tsdl_word(&tsdl->lexer);

	tsdl_expect(&tsdl->lexer, "=");
	if (slice_is(name, "size") || slice_is(name, "mant_dig"))
		class->bits = read_size(tsdl);
	else if (slice_is(name, "align"))
		class->alignment = read_size(tsdl);
	else if (slice_is(name, "signed"))
		class->is_signed = tsdl_boolean(tsdl);
	else if (slice_is(name, "encoding"))
		class->is_character = strcasecmp(read_text(tsdl), "none") != 0;
	else if (slice_is(name, "base"))
		class->is_hex = read_is_hex(tsdl);
	else if (slice_is(name, "byte_order"))
		class->order = tsdl_byte_order(tsdl);
	else if (slice_is(name, "exp_dig"))
		class->exponent_bits = read_size(tsdl);
	else if (slice_is(name, "map"))
		class->clock = read_clock_name(tsdl);
	else
		tsdl_fail(&tsdl->lexer, "\"%.*s\" is no attribute of a type", (int)MIN(name.len, 40), name.at);
	tsdl_expect(&tsdl->lexer, ";");
}

static const struct ctf_class *read_scalar(struct tsdl *tsdl, enum ctf_kind kind)
{
	struct ctf_class class = { .kind = kind };

	if (kind != CTF_STRING || tsdl_is(&tsdl->lexer, "{"))
		for (tsdl_expect(&tsdl->lexer, "{"); !tsdl->lexer.fault.is_set && !tsdl_eat(&tsdl->lexer, "}");)
			read_attribute(tsdl, &class);
	if (kind == CTF_STRING)
		class = (struct ctf_class){ .kind = kind, .bits = 8 };
	/* mant_dig counts an implicit bit that is not stored, and the sign bit takes its place. */
	if (kind == CTF_REAL)
		class.bits += class.exponent_bits;
	if (!class.alignment)
		class.alignment = class.bits % 8 ? 1 : 8;
	return add(tsdl, class);
}

static const char *field_name(struct tsdl *tsdl, struct slice spelt)
{
	slice_eat(&spelt, "_");
	return arena_string(&tsdl->metadata->arena, spelt);
}

static struct ctf_location location_of(struct tsdl *tsdl, struct slice path)
{
	static const char *const scopes[SCOPE_COUNT] = { "trace.packet.header.", "stream.packet.context.",
							 "stream.event.header.", "stream.event.context.",
							 "event.context.",	 "event.fields." };
	const char *names[CTF_DEEPEST_NESTING];
	struct ctf_location location = { 0 };

	while (location.scope < SCOPE_COUNT && !slice_eat(&path, scopes[location.scope]))
		location.scope++;
	while (path.len && location.length < COUNT_OF(names))
		names[location.length++] = field_name(tsdl, slice_cut(&path, '.'));
	if (path.len || !location.length)
		tsdl_fail(&tsdl->lexer, "a path must have 1 to %d names", CTF_DEEPEST_NESTING);
	location.path = arena_copy(&tsdl->metadata->arena, names, location.length * sizeof(*names));
	return location;
}

static void read_length(struct tsdl *tsdl, struct ctf_class *array)
{
	if (tsdl->lexer.kind == TSDL_NUMBER) {
		array->length = tsdl_integer(&tsdl->lexer);
		return;
	}
	struct slice path = slice_of(read_text(tsdl));

	if (!slice_eat(&path, "env.")) {
		array->location = location_of(tsdl, path);
		return;
	}
	const char *value = ctf_setting(tsdl->metadata, path.at);
	struct slice digits = slice_of(value ? value : "");

	if (!slice_eat_number(&digits, 10, &array->length))
		tsdl_fail(&tsdl->lexer, "the environment has no number called \"%.40s\"", path.at);
}

static bool enter(struct tsdl *tsdl)
{
	return ++tsdl->depth <= CTF_DEEPEST_NESTING ||
	       tsdl_fail(&tsdl->lexer, "fields are nested deeper than the limit of %d", CTF_DEEPEST_NESTING);
}

/* In a[2][3] the later lengths are the inner ones. */
static const struct ctf_class *read_dimensions(struct tsdl *tsdl, const struct ctf_class *element)
{
	struct ctf_class array = { .kind = CTF_ARRAY, .alignment = 1 };

	if (!element || !tsdl_eat(&tsdl->lexer, "["))
		return element;
	enter(tsdl);
	read_length(tsdl, &array);
	tsdl_expect(&tsdl->lexer, "]");
	array.element = read_dimensions(tsdl, element);
	tsdl->depth--;
	if (array.element && array.element->kind == CTF_INTEGER && array.element->is_character &&
	    array.element->bits == 8 && array.element->alignment == 8)
		array = (struct ctf_class){
			.kind = CTF_TEXT, .alignment = 8, .bits = 8, .length = array.length, .location = array.location
		};
	return add(tsdl, array);
}

/* Reads a type's name, such as "unsigned long". With @name_follows, the last word is the field's name and is left. */
static void read_words(struct tsdl *tsdl, bool name_follows, struct text *out)
{
	do {
		struct tsdl_lexer before = tsdl->lexer;
		struct slice word = tsdl_word(&tsdl->lexer);

		if (name_follows && out->len && tsdl->lexer.kind != TSDL_WORD && !tsdl_is(&tsdl->lexer, "*")) {
			tsdl->lexer = before;
			return;
		}
		if (!slice_is(word, "const"))
			text_printf(out, "%s%.*s", out->len ? " " : "", SLICE_ARGS(word));
		while (tsdl_eat(&tsdl->lexer, "*"))
			text_string(out, " *");
	} while (tsdl->lexer.kind == TSDL_WORD);
}

static const struct ctf_class *read_type(struct tsdl *tsdl, bool name_follows);

static void read_member(struct tsdl *tsdl, struct members *members)
{
	if (tsdl_eat_definition(tsdl))
		return;
	const struct ctf_class *class = read_type(tsdl, true);

	for (bool goes_on = !tsdl_is(&tsdl->lexer, ";"); goes_on; goes_on = tsdl_eat(&tsdl->lexer, ",")) {
		struct slice spelt = tsdl_word(&tsdl->lexer);
		const char *label = arena_string(&tsdl->metadata->arena, spelt);

		vec_push(members->all, (struct ctf_member){ .name = label + (label[0] == '_'),
							    .class = read_dimensions(tsdl, class),
							    .label = label });
	}
}

static void read_members(struct tsdl *tsdl, struct ctf_class *class)
{
	size_t outer_definitions = tsdl->definitions.count;
	struct members members = { 0 };

	for (; !tsdl->lexer.fault.is_set && !tsdl_eat(&tsdl->lexer, "}"); tsdl_expect(&tsdl->lexer, ";"))
		read_member(tsdl, &members);
	tsdl_forget(tsdl, outer_definitions);
	class->member_count = members.all.count;
	if (members.all.count)
		class->members =
			arena_copy(&tsdl->metadata->arena, members.all.at, members.all.count * sizeof(*members.all.at));
	vec_free(members.all);
}

static struct slice read_tag(struct tsdl *tsdl)
{
	return tsdl->lexer.kind == TSDL_WORD ? tsdl_word(&tsdl->lexer) : slice_of("");
}

static const struct ctf_class *read_struct(struct tsdl *tsdl)
{
	struct ctf_class class = { .kind = CTF_STRUCT, .alignment = 1 };
	struct slice tag = read_tag(tsdl);

	if (!tsdl_eat(&tsdl->lexer, "{"))
		return look_up(tsdl, "struct ", tag);
	read_members(tsdl, &class);
	if (tsdl_eat(&tsdl->lexer, "align") && tsdl_expect(&tsdl->lexer, "(")) {
		class.alignment = read_size(tsdl);
		tsdl_expect(&tsdl->lexer, ")");
	}
	return define(tsdl, "struct ", tag, add(tsdl, class));
}

static const struct ctf_class *read_variant(struct tsdl *tsdl)
{
	struct ctf_class class = { .kind = CTF_VARIANT, .alignment = 1 };
	struct slice tag = read_tag(tsdl);

	if (tsdl_eat(&tsdl->lexer, "<")) {
		class.location = location_of(tsdl, slice_of(read_text(tsdl)));
		tsdl_expect(&tsdl->lexer, ">");
	}
	if (tsdl_eat(&tsdl->lexer, "{")) {
		read_members(tsdl, &class);
		return define(tsdl, "variant ", tag, add(tsdl, class));
	}
	const struct ctf_class *named = look_up(tsdl, "variant ", tag);

	if (!named || !class.location.length)
		return named;
	struct ctf_class selected = *named;

	selected.location = class.location;
	return arena_copy(&tsdl->metadata->arena, &selected, sizeof(selected));
}

static struct value_names read_enumerators(struct tsdl *tsdl)
{
	VEC(struct value_name) names = { 0 };
	struct value_names kept = { 0 };
	uint64_t next = 0;

	while (!tsdl->lexer.fault.is_set && !tsdl_eat(&tsdl->lexer, "}")) {
		struct value_name name = { .name = tsdl_keep_text(tsdl), .first = next, .last = next };

		if (tsdl_eat(&tsdl->lexer, "=")) {
			name.first = tsdl_integer(&tsdl->lexer);
			name.last = tsdl_eat(&tsdl->lexer, "...") ? tsdl_integer(&tsdl->lexer) : name.first;
		}
		next = name.last + 1;
		vec_push(names, name);
		if (!tsdl_is(&tsdl->lexer, "}"))
			tsdl_expect(&tsdl->lexer, ",");
	}
	if (names.count)
		kept = (struct value_names){
			arena_copy(&tsdl->metadata->arena, names.at, names.count * sizeof(*names.at)), names.count
		};
	vec_free(names);
	return kept;
}

static const struct ctf_class *read_enum(struct tsdl *tsdl)
{
	struct slice tag = read_tag(tsdl);

	if (!tsdl_is(&tsdl->lexer, ":") && !tsdl_is(&tsdl->lexer, "{"))
		return look_up(tsdl, "enum ", tag);
	const struct ctf_class *container =
		tsdl_eat(&tsdl->lexer, ":") ? read_type(tsdl, false) : look_up(tsdl, "", slice_of("int"));

	if (container && container->kind != CTF_INTEGER)
		tsdl_fail(&tsdl->lexer, "an enumeration must be of integers");
	if (!container || !tsdl_expect(&tsdl->lexer, "{"))
		return NULL;
	struct ctf_class class = *container;

	class.is_character = false;
	class.names = read_enumerators(tsdl);
	return define(tsdl, "enum ", tag, add(tsdl, class));
}

static const struct ctf_class *read_type_within(struct tsdl *tsdl, bool name_follows)
{
	SCOPED(text) words = { 0 };

	tsdl_eat(&tsdl->lexer, "const");
	if (tsdl_eat(&tsdl->lexer, "integer"))
		return read_scalar(tsdl, CTF_INTEGER);
	if (tsdl_eat(&tsdl->lexer, "string"))
		return read_scalar(tsdl, CTF_STRING);
	if (tsdl_eat(&tsdl->lexer, "floating_point"))
		return read_scalar(tsdl, CTF_REAL);
	if (tsdl_eat(&tsdl->lexer, "struct"))
		return read_struct(tsdl);
	if (tsdl_eat(&tsdl->lexer, "variant"))
		return read_variant(tsdl);
	if (tsdl_eat(&tsdl->lexer, "enum"))
		return read_enum(tsdl);
	read_words(tsdl, name_follows, &words);
	return look_up(tsdl, "", text_slice(&words));
}

static const struct ctf_class *read_type(struct tsdl *tsdl, bool name_follows)
{
	const struct ctf_class *class = enter(tsdl) ? read_type_within(tsdl, name_follows) : NULL;

	tsdl->depth--;
	return class;
}

const struct ctf_class *tsdl_type(struct tsdl *tsdl)
{
	return read_type(tsdl, false);
}

bool tsdl_eat_definition(struct tsdl *tsdl)
{
	if (tsdl_eat(&tsdl->lexer, "typealias")) {
		const struct ctf_class *class = read_dimensions(tsdl, tsdl_type(tsdl));
		SCOPED(text) words = { 0 };

		if (tsdl_expect(&tsdl->lexer, ":="))
			read_words(tsdl, false, &words);
		define(tsdl, "", text_slice(&words), class);
		return true;
	}
	if (!tsdl_eat(&tsdl->lexer, "typedef"))
		return false;
	const struct ctf_class *class = read_type(tsdl, true);

	do {
		struct slice name = tsdl_word(&tsdl->lexer);

		define(tsdl, "", name, read_dimensions(tsdl, class));
	} while (tsdl_eat(&tsdl->lexer, ","));
	return true;
}
