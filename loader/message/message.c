#include "loader/message/message.h"

#include "base/threads/per_thread.h"
#include "loader/message/atrace.h"
#include "loader/message/pairs.h"
#include "loader/print/printer.h"

/* A message field that has been asked for by its name. */
struct asked_field {
	struct field field;
	struct message_field how;
	struct asked_field *next;
};

struct workspace {
	struct printer printer;
	struct text text;
};

static void release_workspace(struct workspace *work)
{
	printer_free(&work->printer);
	text_free(&work->text);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

struct field message_field_new(const struct message_field *how, struct spelling spelling)
{
	bool is_text = spelling.traits & VALUE_IS_TEXT && !how->is_bare_hex;
	bool is_signed = !is_text && spelling.traits & VALUE_IS_SIGNED;
	struct field field = { .declared_type = is_signed ? "s64" : "u64",
			       .offset = BEYOND_ANY_PAYLOAD,
			       .size = sizeof(uint64_t),
			       .element_size = sizeof(uint64_t),
			       .place = PLACE_MESSAGE,
			       .is_signed = is_signed,
			       .is_pointer =
				       !is_text && !is_signed && (spelling.traits & VALUE_IS_HEX || how->is_bare_hex),
			       .message = how };

	if (is_text) {
		field.kind = FIELD_STRING;
		field.declared_type = "char";
		field.element_size = 1;
		field.is_doubtful_number = spelling.unit && spelling_is_doubtful(spelling);
	}
	return field;
}

/* Returns the name of the field that holds the message, or "" if it must be printed, or NULL if there is none. */
static const char *message_source(const struct event_type *type)
{
	static const struct {
		const char *system, *event, *field;
	} messages[] = {
		{ .system = "ftrace", .event = "print", .field = "buf" },
		{ .system = "ftrace", .event = "tracing_mark_write", .field = "buf" },
		{ .system = "ftrace", .event = "bprint", .field = "" },
		{ .system = "ftrace", .event = "bputs", .field = "" },
		{ .system = "printk", .event = "console", .field = "msg" },
		{ .system = "bpf_trace", .event = "bpf_trace_printk", .field = "bpf_string" },
		{ .system = "lttng_ust_tracef", .field = "msg" },
		{ .system = "lttng_ust_tracelog", .field = "msg" },
	};

	for (size_t i = 0; i < COUNT_OF(messages); i++)
		if (type_is(type, messages[i].system, messages[i].event ?: type->plain_name))
			return messages[i].field;
	return strcmp(type->name, "lttng_logger") == 0 ? "msg" : NULL;
}

bool type_is_message(const struct event_type *type)
{
	const char *source = message_source(type);

	/* In a text, a trace_printk() has its values as fields already. */
	return source && (source[0] ? !!type_field_of_kind(type, source, FIELD_STRING) : !type->text);
}

/* A trace_printk() is printed after the name of its function. */
static struct slice printed_message(const struct event_type *type, struct slice payload)
{
	struct workspace *work = thread_workspace();
	/* A CTF export has the text, but not the format. */
	const struct field *exported = type_field_of_kind(type, "text", FIELD_STRING);
	struct slice text = slice_of("");

	if (exported) {
		field_string(exported, payload, &text);
	} else {
		work->printer.catalog = type->catalog;
		work->printer.style = PRINT_UNESCAPED;
		work->printer.prints_bare_message = true;
		work->text.len = 0;
		print_event(&work->printer, type, payload, &work->text);
		text = text_slice(&work->text);
	}
	struct slice rest = text;

	return key_ends_with(take_word(&rest), ":") && (exported || type->role != ROLE_PACKED_PRINTK) ? rest : text;
}

static struct slice message_of(const struct message_field *how, struct slice payload)
{
	struct slice text = slice_of("");

	if (how->source)
		field_string(how->source, payload, &text);
	else
		text = printed_message(how->type, payload);
	while (text.len && (uint8_t)peek_last(text) <= ' ')
		text.len--;
	return text;
}

static bool visit_sure(struct slice key, struct slice value, value_visitor *visit, void *context)
{
	return visit(context, &(struct message_value){ .key = key, .value = value, .is_sure = true });
}

static bool visit_text(struct slice text, const struct message_field *how, value_visitor *visit, void *context)
{
	struct pair_reader reader;
	struct pair pair = { .phrase = pair_reader_start(&reader, text) };

	while (!pair.phrase.len || phrase_visit(pair.phrase, how->fixed_words, visit, context)) {
		if (!pair_reader_next(&reader, &pair))
			return true;
		if (how->type && !visit_sure(pair.key, pair.value, visit, context))
			break;
	}
	return false;
}

/* The name of a section may hold further values, as in "B|12|draw frame=5". */
static void visit_atrace(struct slice text, const struct atrace_marker *marker, const struct message_field *how,
			 value_visitor *visit, void *context)
{
	struct slice process = slice_from(text, strlen("B|"));
	bool has_last = marker->has_last && strchr("CSF", marker->letter);
	struct slice name = has_last ? marker->name : marker->body;

	if (!visit_sure(slice_of("tgid"), slice_cut(&process, '|'), visit, context) || !name.len ||
	    !visit_sure(slice_of("name"), name, visit, context))
		return;
	if (has_last)
		visit_sure(slice_of(marker->letter == 'C' ? "value" : "cookie"), marker->last, visit, context);
	else if (slice_contains(name, "="))
		visit_text(name, how, visit, context);
}

static void visit_message(const struct message_field *how, struct slice text, value_visitor *visit, void *context)
{
	struct atrace_marker marker;

	if (!how->type || !atrace_parse(text, &marker) || !marker.has_process)
		visit_text(text, how, visit, context);
	else
		visit_atrace(text, &marker, how, visit, context);
}

struct message_field message_layout(const struct event_type *type)
{
	return (struct message_field){ .type = type,
				       .source = type_field_of_kind(type, message_source(type), FIELD_STRING) };
}

void message_visit(const struct message_field *layout, struct slice payload, value_visitor *visit, void *context)
{
	visit_message(layout, message_of(layout, payload), visit, context);
}

void message_learn(const struct message_field *layout, struct slice payload, struct skeletons *skeletons,
		   struct template *template)
{
	struct slice text = message_of(layout, payload);

	if (template_begin_line(template, skeletons_add(skeletons, 0, text)))
		visit_message(layout, text, template_learn, template);
}

/* One odd message does not make a field text, as the messages of a recording are about many things. */
static struct spelling spelling_of_word(const struct template_word *word)
{
	if (!word)
		return (struct spelling){ .traits = VALUE_IS_SIGNED };
	if (!word->spelling.unit || spelling_is_doubtful(word->spelling))
		return (struct spelling){ .traits = word->spelling.traits | VALUE_IS_TEXT,
					  .unit = word->spelling.unit };
	return (struct spelling){ .traits = word->spelling.traits & ~VALUE_IS_TEXT };
}

static bool is_same_field(const struct field *a, const struct field *b, struct slice name)
{
	return slice_is(name, a->name) && a->kind == b->kind && a->is_signed == b->is_signed &&
	       a->message->has_texts == b->message->has_texts && a->message->is_presumed == b->message->is_presumed;
}

const struct field *message_field_of(const struct event_type *type, struct slice name, const struct template_word *word)
{
	struct catalog *catalog = type->catalog;
	struct asked_field **link = &catalog->types.at[type->number]->message_fields;
	struct asked_field wanted = { .how = message_layout(type) };

	wanted.how.repeat = word ? word->repeat : 0;
	wanted.how.has_texts = !word || word->spelling.traits & VALUE_IS_TEXT;
	wanted.how.is_presumed = !word;
	wanted.field = message_field_new(&wanted.how, spelling_of_word(word));
	pthread_mutex_lock(&catalog->lock);
	while (*link && !is_same_field(&(*link)->field, &wanted.field, name))
		link = &(*link)->next;
	if (!*link) {
		wanted.field.name = arena_string(&catalog->arena, name);
		wanted.how.key = (struct slice){ wanted.field.name, word ? word->key.len : name.len };
		*link = arena_copy(&catalog->arena, &wanted, sizeof(wanted));
		(*link)->field.message = &(*link)->how;
	}
	const struct field *field = &(*link)->field;

	pthread_mutex_unlock(&catalog->lock);
	return field;
}

struct search {
	const struct message_field *how;
	unsigned repeats_passed;
	struct slice value;
};

static bool look_for_key(void *context, const struct message_value *found)
{
	struct search *search = context;

	if (!slice_equal(found->key, search->how->key) || search->repeats_passed++ < search->how->repeat)
		return true;
	search->value = found->value;
	return false;
}

static struct slice find_value(const struct field *field, struct slice payload)
{
	struct search search = { .how = field->message };

	message_visit(field->message, payload, look_for_key, &search);
	return search.value;
}

bool message_field_bytes(const struct field *field, struct slice payload, struct slice *bytes)
{
	struct slice value = find_value(field, payload);

	if (value.len)
		*bytes = value_as_text(value);
	return value.len;
}

bool message_field_integer(const struct field *field, struct slice payload, uint64_t *value)
{
	struct slice text = find_value(field, payload);

	if (!text.len)
		return false;
	if (field->message->is_bare_hex) {
		slice_eat(&text, "0x");
		return eat_hex(&text, value) && !text.len;
	}
	uint8_t traits = spelling_read(field->message->key, text, value).traits;

	return !(traits & (VALUE_IS_TEXT | (field->is_signed ? VALUE_IS_HUGE : VALUE_IS_SIGNED)));
}
