/* A notebook as JSON. Any of it may come from a stranger's file, so each member is checked. */
#include <inttypes.h>
#include <json-c/json.h>

#include "base/text/escape.h"
#include "model/notes/notebook.h"

enum { VERSION = 1 };

static const char *const kind_names[ROW_KIND_COUNT] = {
	[ROW_EVENT] = "event",
	[ROW_STACK] = "stack",
	[ROW_SIDE_BAND] = "side band",
	[ROW_GAP] = "gap",
};

/* A fault is sticky: later reads give zeros, and the caller checks once. */
struct parser {
	struct notebook *notebook;
	struct error fault;
};

enum need { OPTIONAL, REQUIRED };

static void reject(struct parser *parser, const char *name)
{
	error_set(&parser->fault, NO_OFFSET, "damaged: \"%s\" is missing or wrong", name);
}

/* Returns NULL if there is no such member of this @type. */
static json_object *member(struct parser *parser, json_object *object, const char *name, json_type type, enum need need)
{
	json_object *value = NULL;
	bool is_present = json_object_object_get_ex(object, name, &value);

	if (json_object_is_type(value, type))
		return value;
	if (is_present || need == REQUIRED)
		reject(parser, name);
	return NULL;
}

static int64_t read_integer(struct parser *parser, json_object *object, const char *name, int64_t least, int64_t most,
			    int64_t if_absent)
{
	json_object *value = member(parser, object, name, json_type_int, OPTIONAL);
	int64_t number = value ? json_object_get_int64(value) : if_absent;

	if (number < least || number > most)
		reject(parser, name);
	return number;
}

static bool read_flag(struct parser *parser, json_object *object, const char *name)
{
	return json_object_get_boolean(member(parser, object, name, json_type_boolean, OPTIONAL));
}

/* Returns NULL for a text that is absent or empty. */
static const char *read_text(struct parser *parser, json_object *object, const char *name, enum need need)
{
	json_object *value = member(parser, object, name, json_type_string, need);
	SCOPED(text) safe = { 0 };

	if (value)
		escape_for_display(&safe, (struct slice){ json_object_get_string(value),
							  (size_t)json_object_get_string_len(value) });
	if (!safe.len && need == REQUIRED)
		reject(parser, name);
	return safe.len ? arena_string(&parser->notebook->arena, text_slice(&safe)) : NULL;
}

static size_t length_of(json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static enum row_kind read_kind(struct parser *parser, json_object *object)
{
	const char *name = read_text(parser, object, "kind", OPTIONAL) ?: kind_names[ROW_EVENT];

	for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
		if (strcmp(name, kind_names[kind]) == 0)
			return kind;
	reject(parser, "kind");
	return ROW_EVENT;
}

static struct bookmark read_bookmark(struct parser *parser, json_object *object)
{
	return (struct bookmark){
		.time = json_object_get_int64(member(parser, object, "time", json_type_int, REQUIRED)),
		.kind = read_kind(parser, object),
		.cpu = (uint16_t)read_integer(parser, object, "cpu", 0, CPU_UNKNOWN, CPU_UNKNOWN),
		.task = (int32_t)read_integer(parser, object, "task", INT32_MIN, INT32_MAX, 0),
		.twins = (uint64_t)read_integer(parser, object, "twins", 0, INT64_MAX, 0),
	};
}

static char read_letter(struct parser *parser, json_object *object)
{
	const char *letter = read_text(parser, object, "letter", OPTIONAL);

	if (!letter)
		return NO_LETTER;
	if (letter[1] || !letter_names_mark(letter[0]))
		reject(parser, "letter");
	return letter[0];
}

static void read_marks(struct parser *parser, json_object *root, const char *name, struct kept_marks *marks)
{
	json_object *array = member(parser, root, name, json_type_array, OPTIONAL);

	for (size_t i = 0; i < length_of(array); i++) {
		json_object *mark = json_object_array_get_idx(array, i);

		vec_push(marks->list, (struct kept_mark){ .at = read_bookmark(parser, mark),
							  .letter = read_letter(parser, mark),
							  .note = read_text(parser, mark, "note", OPTIONAL) });
	}
}

static struct kept_place read_place(struct parser *parser, json_object *place)
{
	json_object *array = member(parser, place, "filters", json_type_array, OPTIONAL);
	size_t count = length_of(array);
	struct kept_filter *filters = arena_alloc(&parser->notebook->arena, count * sizeof(*filters));

	for (size_t i = 0; i < count; i++) {
		json_object *filter = json_object_array_get_idx(array, i);

		filters[i] = (struct kept_filter){ .text = read_text(parser, filter, "text", REQUIRED),
						   .is_inverted = read_flag(parser, filter, "inverted"),
						   .is_off = read_flag(parser, filter, "off") };
	}
	return (struct kept_place){ .file = read_text(parser, place, "file", REQUIRED),
				    .at = read_bookmark(parser, place),
				    .filters = filters,
				    .filter_count = count };
}

static void read_notebook(struct parser *parser, json_object *root)
{
	if (read_integer(parser, root, "trnav_notes", 1, INT64_MAX, 0) > VERSION) {
		error_set(&parser->fault, NO_OFFSET, "from a later trnav");
		return;
	}
	json_object *places = member(parser, root, "places", json_type_array, OPTIONAL);

	read_marks(parser, root, "marks", &parser->notebook->marks);
	read_marks(parser, root, "dismissed", &parser->notebook->dismissed);
	for (size_t i = 0; i < length_of(places); i++)
		vec_push(parser->notebook->places, read_place(parser, json_object_array_get_idx(places, i)));
}

bool notebook_parse(struct notebook *notebook, struct slice json, struct error *err)
{
	struct parser parser = { .notebook = notebook };
	json_tokener *tokener = json_tokener_new();

	if (!tokener)
		memory_exhausted();
	json_object *root = json_tokener_parse_ex(tokener, json.at, (int)MIN(json.len, INT32_MAX - 1));

	if (root && json_tokener_get_parse_end(tokener) == json.len)
		read_notebook(&parser, root);
	else
		error_set(&parser.fault, NO_OFFSET, "damaged: it is not JSON");
	json_object_put(root);
	json_tokener_free(tokener);
	if (!parser.fault.is_set)
		return true;
	notebook->marks.list.count = notebook->dismissed.list.count = notebook->places.count = 0;
	return error_set(err, NO_OFFSET, "%s", parser.fault.text);
}

static void print_text(const char *name, const char *text, struct text *out)
{
	text_printf(out, ", \"%s\": ", name);
	escape_as_json(out, slice_of(text));
}

/* Opens the object of an array's item number @index, on a line of its own, and writes its bookmark. */
static void begin_item(size_t index, const struct bookmark *at, struct text *out)
{
	text_printf(out, "%s\n  {\"time\": %" PRId64, index ? "," : "", at->time);
	if (at->cpu == CPU_UNKNOWN)
		text_printf(out, ", \"task\": %" PRId32, at->task);
	else
		text_printf(out, ", \"cpu\": %u", at->cpu);
	if (at->kind != ROW_EVENT)
		print_text("kind", kind_names[at->kind], out);
	if (at->twins)
		text_printf(out, ", \"twins\": %" PRIu64, at->twins);
}

static void print_marks(const char *name, const struct kept_marks *marks, struct text *out)
{
	if (!marks->list.count)
		return;
	text_printf(out, ",\n \"%s\": [", name);
	vec_each(mark, marks->list) {
		begin_item((size_t)(mark - marks->list.at), &mark->at, out);
		if (mark->letter != NO_LETTER)
			text_printf(out, ", \"letter\": \"%c\"", mark->letter);
		if (mark->note)
			print_text("note", mark->note, out);
		text_char(out, '}');
	}
	text_char(out, ']');
}

static void print_filters(const struct kept_place *place, struct text *out)
{
	text_string(out, ", \"filters\": [");
	for (size_t i = 0; i < place->filter_count; i++) {
		const struct kept_filter *filter = &place->filters[i];

		text_printf(out, "%s{\"text\": ", i ? ", " : "");
		escape_as_json(out, slice_of(filter->text));
		text_printf(out, "%s%s}", filter->is_inverted ? ", \"inverted\": true" : "",
			    filter->is_off ? ", \"off\": true" : "");
	}
	text_char(out, ']');
}

static void print_places(const struct notebook *notebook, struct text *out)
{
	if (!notebook->places.count)
		return;
	text_string(out, ",\n \"places\": [");
	vec_each(place, notebook->places) {
		begin_item((size_t)(place - notebook->places.at), &place->at, out);
		print_text("file", place->file, out);
		print_filters(place, out);
		text_char(out, '}');
	}
	text_char(out, ']');
}

void notebook_print(const struct notebook *notebook, struct text *out)
{
	text_printf(out, "{\"trnav_notes\": %d", VERSION);
	print_marks("marks", &notebook->marks, out);
	print_marks("dismissed", &notebook->dismissed, out);
	print_places(notebook, out);
	text_string(out, "}\n");
}
