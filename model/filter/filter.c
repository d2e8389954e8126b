#include <ctype.h>

#include "base/text/escape.h"
#include "model/filter/node.h"
#include "model/filter/parser.h"
#include "model/messages.h"

static struct filter *filter_new(struct trace *trace)
{
	struct filter *filter = NEW(struct filter);

	filter->trace = trace;
	return filter;
}

/* Works out the answer for each type. The selectors alone settle most types, so most keys then need one look-up. */
static struct filter *finish(struct filter *filter)
{
	const struct catalog *catalog = &filter->trace->recording->catalog;

	if (!filter->root) {
		filter_free(filter);
		return NULL;
	}
	filter->type_matches = arena_alloc(&filter->arena, catalog->types.count);
	for (size_t i = 0; i < catalog->types.count; i++)
		filter->type_matches[i] =
			(uint8_t)node_evaluate(filter->root, &(struct subject){ .type = catalog->types.at[i] });
	return filter;
}

/* The result has no root if the source is faulty. */
static struct filter *parse(struct trace *trace, struct slice source, struct error *err)
{
	struct filter *filter = filter_new(trace);

	filter->root = filter_parse_tree(filter, arena_slice(&filter->arena, source), err);
	return filter;
}

struct filter *filter_parse(struct trace *trace, struct slice source, struct error *err)
{
	return finish(parse(trace, source, err));
}

struct filter *filter_parse_patiently(struct trace *trace, struct slice source, struct error *err)
{
	struct filter *filter = parse(trace, source, err);

	if (filter->root || !filter->may_name_message_field)
		return finish(filter);
	filter_free(filter);
	*err = (struct error){ 0 };
	messages_learn_now(trace);
	return filter_parse(trace, source, err);
}

static struct node *keep_node(struct filter *filter, struct node node)
{
	return arena_copy(&filter->arena, &node, sizeof(node));
}

static bool has_instances(const struct recording *recording)
{
	vec_each(buffer, recording->buffers)
		if (buffer_is_listed_instance(*buffer))
			return true;
	return false;
}

/* Is it a word, or a choice of words? Then it has nothing that could match a space or the start of the line. */
static bool is_one_word(struct slice regex)
{
	for (size_t at = 0; at < regex.len; at++)
		if (!isalnum((unsigned char)regex.at[at]) && !strchr("_-=:/|", regex.at[at]))
			return false;
	return true;
}

struct filter *filter_for_text(struct trace *trace, struct slice regex, bool includes_time, struct error *err)
{
	struct pattern *pattern = pattern_compile(regex, PATTERN_REGEX, err);

	if (!pattern)
		return NULL;
	struct filter *filter = filter_new(trace);

	vec_push(filter->patterns, pattern);
	filter->text_pattern = pattern;
	filter->reads_text = true;
	filter->root = keep_node(filter, (struct node){ .kind = NODE_SEARCH,
							.pattern = pattern,
							.includes_time = includes_time,
							.includes_buffer = has_instances(trace->recording),
							.is_one_word = is_one_word(regex) });
	return finish(filter);
}

struct filter *filter_for_types(struct trace *trace, const bool *members)
{
	struct filter *filter = filter_new(trace);

	filter->root = keep_node(filter, (struct node){ .kind = NODE_SELECTOR,
							.members = arena_copy(&filter->arena, members,
									      trace->recording->catalog.types.count *
										      sizeof(*members)) });
	return finish(filter);
}

struct filter *filter_any(struct trace *trace, struct filter **filters, size_t count)
{
	struct filter *filter = filter_new(trace);

	filter->root = keep_node(filter, (struct node){ .kind = NODE_ANY });
	for (size_t i = count; i-- > 0;) {
		filters[i]->root->next = filter->root->left;
		filter->root->left = filters[i]->root;
		filter->names_stacks |= filters[i]->names_stacks;
		filter->reads_text |= filters[i]->reads_text;
		vec_push(filter->parts, filters[i]);
	}
	return finish(filter);
}

void filter_free(struct filter *filter)
{
	if (!filter)
		return;
	vec_each(pattern, filter->patterns)
		pattern_free(*pattern);
	vec_each(part, filter->parts)
		filter_free(*part);
	vec_free(filter->patterns);
	vec_free(filter->parts);
	arena_free(&filter->arena);
	free(filter);
}

enum match filter_evaluate_type(const struct filter *filter, uint16_t type)
{
	return filter->type_matches[type];
}

enum match filter_evaluate(const struct filter *filter, const struct subject *subject)
{
	return node_evaluate(filter->root, subject);
}

bool filter_matches(const struct filter *filter, struct formatter *formatter, const struct row *row)
{
	struct subject subject = subject_of_row(formatter, row);

	return node_evaluate(filter->root, &subject) == MATCH_YES;
}

bool filter_names_stacks(const struct filter *filter)
{
	return filter->names_stacks;
}

bool filter_reads_text(const struct filter *filter)
{
	return filter->reads_text;
}

bool filter_reads_contents(const struct filter *filter)
{
	return filter->reads_contents || filter->reads_text;
}

bool filter_has_comparison(const struct filter *filter)
{
	return filter->has_comparison;
}

const char *filter_remark(const struct filter *filter)
{
	return filter->remark;
}

const char *filter_warning(const struct filter *filter)
{
	return filter->warning;
}

const struct pattern *filter_text_pattern(const struct filter *filter)
{
	return filter->text_pattern;
}

bool filter_gave_up(const struct filter *filter)
{
	vec_each(pattern, filter->patterns)
		if (pattern_gave_up(*pattern))
			return true;
	vec_each(part, filter->parts)
		if (filter_gave_up(*part))
			return true;
	return false;
}

void filter_quote(struct slice text, struct text *out)
{
	escape_as_quoted(out, text);
}

struct filter *filter_parse_or_none(struct trace *trace, struct slice source, struct error *err)
{
	struct error fault = { 0 };
	struct filter *filter = filter_parse(trace, source, &fault);

	if (filter)
		return filter;
	bool *members = NEW_ARRAY(bool, trace->recording->catalog.types.count);

	error_set(err, fault.offset, "%s", fault.text);
	filter = filter_for_types(trace, members);
	free(members);
	return filter;
}
