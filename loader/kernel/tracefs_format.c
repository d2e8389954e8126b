#include "loader/kernel/tracefs_format.h"

#include "loader/kernel/c_type.h"

enum { MAX_FIELDS = 1024, MAX_FIELD_END = 1 << 24 };

struct declaration {
	struct slice type, name;
	bool is_array;
	uint64_t length; /* of the array; 0 if it is not a plain number */
};

static bool is_name_char(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Remove a trailing "[...]". */
static bool cut_brackets(struct slice *text, uint64_t *length)
{
	const char *open = text->len && text->at[text->len - 1] == ']' ? memchr(text->at, '[', text->len) : NULL;

	if (!open)
		return false;
	size_t before = (size_t)(open - text->at);
	struct slice inside = slice_from(*text, before + 1);

	if (!slice_eat_number(&inside, 10, length) || inside.len != 1)
		*length = 0;
	*text = slice_trim((struct slice){ text->at, before });
	return true;
}

static struct declaration split_declaration(struct slice text)
{
	struct declaration declared = { 0 };

	declared.is_array = cut_brackets(&text, &declared.length);
	size_t start = text.len;
	while (start && is_name_char(text.at[start - 1]))
		start--;
	declared.name = slice_from(text, start);
	declared.type = slice_trim((struct slice){ text.at, start });
	return declared;
}

static void classify_array(const struct target *target, struct declaration declared, struct field *field)
{
	struct slice element = declared.type;
	unsigned size = field->is_pointer ? target->long_size : c_type_by_name(element, target->long_size).size;

	if (!size && declared.length && field->size % declared.length == 0)
		size = (unsigned)(field->size / declared.length);
	slice_eat(&element, "const ");
	/* A synthetic event calls every dynamic array signed, even a stack's. */
	if (slice_eat(&declared.type, "unsigned long"))
		field->is_signed = false;
	field->kind = slice_is(element, "char") ? FIELD_STRING : FIELD_ARRAY;
	field->element_size = (uint8_t)(is_integer_size(size) ? size : 1);
}

static bool classify(const struct target *target, struct declaration declared, struct field *field)
{
	if (slice_eat(&declared.type, "__data_loc"))
		field->place = PLACE_DATA_LOC;
	else if (slice_eat(&declared.type, "__rel_loc"))
		field->place = PLACE_REL_LOC;
	else if (!field->size)
		field->place = PLACE_TAIL;
	field->is_pointer = memchr(declared.type.at, '*', declared.type.len);

	if (field->place == PLACE_FIXED && !declared.is_array && is_integer_size(field->size)) {
		field->element_size = (uint8_t)field->size;
		return true;
	}
	declared.type = slice_trim(declared.type);
	cut_brackets(&declared.type, &declared.length);
	if (field->place == PLACE_DATA_LOC || field->place == PLACE_REL_LOC) {
		/* Old kernels name no type for a dynamic string. */
		if (!declared.type.len)
			declared.type = slice_of("char");
		if (field->size != 2 && field->size < 4)
			return false;
	}
	classify_array(target, declared, field);
	return true;
}

static bool read_attribute(struct slice *line, const char *label, uint64_t *value)
{
	struct slice attribute = slice_trim(slice_cut(line, ';'));

	return slice_eat(&attribute, label) && slice_eat_number(&attribute, 10, value) && *value < MAX_FIELD_END;
}

/* @line is what follows "field:". */
static bool parse_field(struct catalog *catalog, struct target *target, struct slice line, struct field *field)
{
	struct declaration declared = split_declaration(slice_trim(slice_cut(&line, ';')));
	uint64_t offset, size, is_signed;

	if (!declared.name.len || !read_attribute(&line, "offset:", &offset) || !read_attribute(&line, "size:", &size))
		return false;
	if (!read_attribute(&line, "signed:", &is_signed))
		is_signed = c_type_by_name(declared.type, target->long_size).is_signed;
	*field = (struct field){
		.name = arena_string(&catalog->arena, declared.name),
		.declared_type = catalog_name(catalog, declared.type),
		.offset = (uint32_t)offset,
		.size = (uint32_t)size,
		.is_signed = is_signed,
		.swap = target->swap,
	};
	return classify(target, declared, field);
}

static bool eat_field_label(struct slice *line)
{
	return slice_eat(line, "field:") || slice_eat(line, "field special:");
}

bool tracefs_format_field(struct catalog *catalog, struct target *target, struct slice text, const char *name,
			  struct field *field)
{
	while (text.len) {
		struct slice line = slice_trim(slice_cut(&text, '\n'));

		if (eat_field_label(&line) && parse_field(catalog, target, line, field) &&
		    strcmp(field->name, name) == 0)
			return true;
	}
	return false;
}

struct event_type *tracefs_format_add(struct catalog *catalog, struct target *target, const char *system,
				      struct slice text, uint64_t offset, struct error *err)
{
	struct event_type type = { .system = system, .target = target };
	struct field fields[MAX_FIELDS];
	uint64_t id = UINT64_MAX;

	while (text.len && !err->is_set) {
		/* The print format runs to the end: its string may hold newlines. */
		if (slice_eat(&text, "print fmt:")) {
			type.print_format = slice_trim(slice_until_nul(text));
			break;
		}
		struct slice line = slice_trim(slice_cut(&text, '\n'));

		if (eat_field_label(&line)) {
			if (type.field_count == MAX_FIELDS)
				error_set(err, offset, "more than %d fields", MAX_FIELDS);
			else if (!parse_field(catalog, target, line, &fields[type.field_count++]))
				error_set(err, offset, "cannot read the field \"%.*s\"", SLICE_ARGS(line));
		} else if (slice_eat(&line, "name:")) {
			type.name = catalog_name(catalog, slice_trim(line));
		} else if (slice_eat(&line, "ID:")) {
			line = slice_trim(line);
			slice_eat_number(&line, 10, &id);
		}
	}
	if (!type.name || id > UINT16_MAX)
		error_set(err, offset, "no name or no valid id");
	if (err->is_set) {
		error_wrap(err, "format of %s:%s", system, type.name ? type.name : "?");
		return NULL;
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a field that was not read has set the error */
	while (type.common_count < type.field_count && strncmp(fields[type.common_count].name, "common_", 7) == 0)
		type.common_count++;
	type.id = (uint32_t)id;
	type.fields = arena_copy(&catalog->arena, fields, type.field_count * sizeof(*fields));

	return catalog_add(catalog, &type, err);
}

struct slice tracefs_format_line(struct slice text, const char *label)
{
	while (text.len) {
		struct slice line = slice_cut(&text, '\n');

		if (slice_eat(&line, label))
			return slice_trim(line);
	}
	return text;
}
