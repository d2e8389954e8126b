/* What is typed so far is rarely a whole filter, so this looks back from the cursor instead of parsing. */
#include "model/filter/complete.h"

#include <ctype.h>
#include <strings.h>

#include "base/text/escape.h"
#include "loader/event/elements.h"
#include "loader/message/message.h"
#include "model/filter/complete_arguments.h"
#include "model/filter/field_names.h"
#include "model/filter/functions.h"
#include "model/filter/node.h"
#include "model/filter/selector.h"
#include "model/messages.h"

enum { HIGHEST_ERRNO = 200, MOST_ELEMENTS_OFFERED = 10 };

struct completer {
	struct trace *trace;
	struct catalog *catalog;
	const struct event_counts *event_counts;
	struct slice typed;
	struct completion *out;
	bool *scope;	       /* by type */
	struct slice function; /* the word before the colon, if that is no event */
	bool is_after_colon, wants_quotes;
	struct text word, escaped;
};

void completion_offer(struct completion *completion, struct slice typed, struct slice word)
{
	struct slice prefix = slice_from(typed, completion->start);
	/* The opening quote need not be typed. */
	struct slice bare =
		word.len && word.at[0] == '"' && prefix.len && prefix.at[0] != '"' ? slice_from(word, 1) : word;

	if (bare.len >= prefix.len && bare.len && strncasecmp(bare.at, prefix.at, prefix.len) == 0)
		vec_push(completion->words, arena_string(&completion->arena, word));
}

struct offer_of_names {
	struct completion *completion;
	struct slice typed;
};

static void offer_name(void *context, const char *name)
{
	const struct offer_of_names *offer = context;

	completion_offer(offer->completion, offer->typed, slice_of(name));
}

void completion_offer_message_fields(struct completion *completion, struct slice typed, struct trace *trace)
{
	messages_visit_names(trace, offer_name, &(struct offer_of_names){ .completion = completion, .typed = typed });
}

void completion_offer_elements(struct completion *completion, struct slice typed, const struct event_type *type,
			       const struct field *field)
{
	struct slice prefix = slice_from(typed, completion->start);

	if (!slice_is(slice_cut(&prefix, '['), field->name) || !field_has_elements(type, field))
		return;
	/* Of an array whose length varies, the first stands for all. */
	size_t count = CLAMP(field_fixed_length(type, field), 1, MOST_ELEMENTS_OFFERED);

	for (size_t i = 0; i < count; i++)
		completion_offer(completion, typed, slice_of(element_of(type, field, i)->name));
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void completion_sort(struct completion *completion)
{
	size_t kept = 0;

	vec_sort(completion->words, compare_words);
	vec_each(word, completion->words)
		if (!kept || strcmp(*word, completion->words.at[kept - 1]) != 0)
			completion->words.at[kept++] = *word;
	completion->words.count = kept;
}

void completion_free(struct completion *completion)
{
	vec_free(completion->words);
	arena_free(&completion->arena);
	*completion = (struct completion){ 0 };
}

static void offer(struct completer *completer, const char *word)
{
	completion_offer(completer->out, completer->typed, slice_of(word));
}

static void offer_quoted(struct completer *completer, struct slice text)
{
	completer->word.len = completer->escaped.len = 0;
	escape_for_display(&completer->escaped, text);
	filter_quote(text_slice(&completer->escaped), &completer->word);
	offer(completer, text_terminated(&completer->word));
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || !isascii(byte);
}

/* Returns the start of the run of word bytes and @others that ends at byte @end. */
static size_t run_start(struct slice text, size_t end, const char *others)
{
	while (end && (is_word_byte(text.at[end - 1]) || strchr(others, text.at[end - 1])))
		end--;
	return end;
}

static bool names_events(struct completer *completer, struct slice selector, bool *members)
{
	memset(members, 0, completer->catalog->types.count);
	return selector.len && selector_resolve(completer->catalog, selector, members, &(struct error){ 0 });
}

static bool names_function(struct completer *completer, struct slice name)
{
	if (!name.len || !function_find(completer->catalog, name, completer->scope))
		return false;
	completer->function = name;
	return true;
}

/* Sets the scope from the colon that the cursor is under. Returns where an unclosed string begins, or else the end. */
static size_t scan(struct completer *completer)
{
	struct slice typed = completer->typed, selector = { "", 0 };
	size_t string_start = typed.len;
	int depth = 0, colon_depth = 0;

	for (size_t at = 0; at < typed.len; at++) {
		char byte = typed.at[at];

		if (string_start < at) {
			at += byte == '\\';
			string_start = byte == typed.at[string_start] ? typed.len : string_start;
		} else if (byte == '"' || byte == '\'') {
			string_start = at;
		} else if (byte == ':' && at + 1 < typed.len && !is_word_byte(typed.at[at + 1]) &&
			   typed.at[at + 1] != '*') {
			size_t start = run_start(typed, at, "/:-,.*");

			selector = (struct slice){ typed.at + start, at - start };
			colon_depth = depth;
		} else if ((depth += (byte == '(') - (byte == ')')) < colon_depth) {
			selector.len = 0;
		}
	}
	completer->is_after_colon =
		names_events(completer, selector, completer->scope) || names_function(completer, selector);
	for (size_t i = TYPE_FIRST_EVENT; !completer->is_after_colon && i < completer->catalog->types.count; i++)
		completer->scope[i] = !completer->event_counts ||
				      event_counts_has(completer->event_counts, DIMENSION_EVENT, (int32_t)i);
	return string_start;
}

static void offer_fields(struct completer *completer, const struct event_type *type)
{
	/* The common fields would crowd the list, so they wait to be asked for. */
	bool has_prefix = completer->out->start < completer->typed.len;

	for (unsigned i = has_prefix ? 0 : type->common_count; i < type->field_count; i++) {
		offer(completer, type->fields[i].name);
		completion_offer_elements(completer->out, completer->typed, type, &type->fields[i]);
	}
	if (type_is_message(type))
		completion_offer_message_fields(completer->out, completer->typed, completer->trace);
	completion_offer_arguments(completer->out, completer->typed, type, completer->function);
}

static void offer_events(struct completer *completer, const struct event_type *type, struct slice prefix)
{
	if (!slice_contains(prefix, ":") && !slice_contains(prefix, "/")) {
		offer(completer, type_plain_system(type));
		offer(completer, type_short_name(type));
		/* The functions would crowd the list, so they wait to be asked for. */
		if (prefix.len)
			completion_offer_functions(completer->out, completer->typed, type);
		return;
	}
	if (!type->system[0]) {
		offer(completer, type_short_name(type));
		return;
	}
	completer->word.len = 0;
	text_printf(&completer->word, "%s%c%s", type->system, slice_contains(prefix, "/") ? '/' : ':',
		    type->plain_name);
	offer(completer, text_terminated(&completer->word));
}

static void offer_in_scope(struct completer *completer, bool with_events, bool with_fields)
{
	for (size_t i = TYPE_FIRST_EVENT; i < completer->catalog->types.count; i++) {
		if (completer->scope[i] && with_events)
			offer_events(completer, completer->catalog->types.at[i],
				     slice_from(completer->typed, completer->out->start));
		if (completer->scope[i] && with_fields)
			offer_fields(completer, completer->catalog->types.at[i]);
	}
}

static void complete_named(struct completer *completer, size_t start)
{
	completer->out->start = start;
	vec_each(setting, filter_names()->settings) {
		completer->word.len = 0;
		text_printf(&completer->word, "@%s", setting->name);
		if (setting->section == CONFIG_FILTERS)
			offer(completer, text_terminated(&completer->word));
	}
}

/* Events come first. Fields are offered under a colon, or when no event begins like that. */
static void complete_name(struct completer *completer)
{
	struct completion *out = completer->out;
	struct slice typed = completer->typed;

	size_t reference = run_start(typed, typed.len, "@-");

	if (reference < typed.len && typed.at[reference] == '@') {
		complete_named(completer, reference);
		return;
	}
	out->start = run_start(typed, typed.len, completer->is_after_colon ? "[." : "[/:-");
	if (out->start < typed.len && isupper((unsigned char)typed.at[out->start]))
		for (const struct builtin_name *builtin = builtin_names; builtin->name; builtin++)
			offer(completer, builtin->name);
	if (!out->words.count)
		offer_in_scope(completer, !completer->is_after_colon, completer->is_after_colon);
	if (out->words.count)
		return;
	/* A field may follow a colon with no space, as in "sched_switch:next". */
	struct slice word = slice_from(typed, out->start);
	const char *colon = memrchr(word.at, ':', word.len);

	if (colon && names_events(completer, (struct slice){ word.at, (size_t)(colon - word.at) }, completer->scope))
		out->start = (size_t)(colon + 1 - typed.at);
	offer_in_scope(completer, false, true);
}

static void offer_task_name(void *context, const struct task_name *name)
{
	offer_quoted(context, slice_of(name->text));
}

static void offer_shown_name(void *context, struct slice name, bool has_value, uint64_t value)
{
	struct completer *completer = context;

	(void)value;
	if (completer->wants_quotes)
		offer_quoted(completer, name);
	else if (has_value)
		completion_offer(completer->out, completer->typed, name);
}

static void complete_value(struct completer *completer, struct slice name)
{
	struct slice typed = completer->typed;
	bool is_negated = completer->out->start && typed.at[completer->out->start - 1] == '-';

	for (int number = 1; is_negated && number < HIGHEST_ERRNO; number++)
		if (strerrorname_np(number))
			offer(completer, strerrorname_np(number));
	if (is_negated)
		return;
	if (slice_is(name, "COMM") || slice_is(name, "TASK") || slice_contains(name, "comm"))
		names_visit_all(completer->trace->names, offer_task_name, completer);
	if (slice_is(name, "FILE"))
		vec_each(source, completer->trace->recording->sources)
			offer_quoted(completer, slice_of((*source)->path));
	if (slice_is(name, "BUFFER"))
		vec_each(buffer, completer->trace->recording->buffers)
			offer_quoted(completer, slice_of((*buffer)->name));
	for (size_t i = TYPE_FIRST_EVENT; i < completer->catalog->types.count; i++) {
		const struct event_type *type = completer->catalog->types.at[i];
		const struct field *field = completer->scope[i] ? type_field(type, name) : NULL;

		if (field && field->kind == FIELD_INTEGER)
			names_of_field(completer->trace, type, field, offer_shown_name, completer);
	}
}

static size_t skip_back(struct slice text, size_t end, const char *bytes)
{
	while (end && strchr(bytes, text.at[end - 1]))
		end--;
	return end;
}

void filter_complete(struct trace *trace, const struct event_counts *event_counts, struct slice typed,
		     struct completion *out)
{
	struct catalog *catalog = &trace->recording->catalog;
	struct completer completer = { .trace = trace,
				       .catalog = catalog,
				       .event_counts = event_counts,
				       .typed = typed,
				       .out = out,
				       .scope = NEW_ARRAY(bool, catalog->types.count) };
	size_t string_start = scan(&completer);

	out->start = string_start < typed.len ? string_start : run_start(typed, typed.len, "[");
	size_t operator_end = skip_back(typed, out->start, " -");
	size_t operator_start = skip_back(typed, operator_end, "=!<>~&");
	size_t name_end = skip_back(typed, operator_start, " ");
	size_t name_start = run_start(typed, name_end, "[]");
	struct slice operation = { typed.at + operator_start, operator_end - operator_start };

	completer.wants_quotes = !slice_is(operation, "&");
	if (operation.len && name_start < name_end && !slice_contains(operation, "&&") && !slice_is(operation, "!"))
		complete_value(&completer, (struct slice){ typed.at + name_start, name_end - name_start });
	else if (string_start == typed.len)
		complete_name(&completer);
	/* One field may be compared with another. */
	if (!out->words.count && operation.len && out->start < typed.len)
		offer_in_scope(&completer, false, true);
	completion_sort(out);
	free(completer.scope);
	text_free(&completer.word);
	text_free(&completer.escaped);
}
