#include "model/stats/query.h"

#include "base/text/nearest.h"

const char *const group_key_names[] = { "event",   "system", "cpu", "pid",  "comm",  "buffer", "file",
					"context", "task",   "ts",  "text", "brief", NULL };

static void push_key(struct stats_query *query, enum group_key_kind kind, struct slice name, struct slice source,
		     struct filter *expression)
{
	vec_push(query->keys, (struct group_key){ .kind = kind,
						  .name = arena_string(&query->arena, name),
						  .source = arena_string(&query->arena, source),
						  .expression = expression });
}

/* A mistyped column is no field either, and the expression's error would not think of it. */
static void suggest_column(const struct stats_query *query, struct slice name, struct error *err)
{
	struct nearest nearest = { .wanted = name };

	for (const char *const *column = group_key_names; *column; column++)
		nearest_offer(&nearest, slice_of(*column));
	for (size_t i = 0; i < query->extra_key_count; i++)
		nearest_offer(&nearest, slice_of(query->extra_keys[i]));
	if (!strstr(err->text, "no field") || !nearest.best.len || nearest.distance > 1 + name.len / 5)
		return;
	err->is_set = false;
	error_set(err, 0, "no column or field \"%.*s\" in this recording; did you mean %.*s?", SLICE_ARGS(name),
		  SLICE_ARGS(nearest.best));
}

static struct slice as_in_filters(struct slice name)
{
	if (slice_is(name, "ts"))
		return slice_of("TIME");
	if (slice_is(name, "brief"))
		return slice_of("BRIEF");
	return slice_is(name, "text") ? slice_of("TEXT") : name;
}

static bool add_key(struct stats_query *query, struct trace *trace, struct slice name, struct error *err)
{
	struct slice source = as_in_filters(name);
	enum group_key_kind kind = 0;

	if (!name.len)
		return error_set(err, 0, "expected a column, a field or an expression");
	if (slice_is(name, "task"))
		return add_key(query, trace, slice_of("comm"), err) && add_key(query, trace, slice_of("pid"), err);
	if (query->keys.count == MOST_GROUP_KEYS)
		return error_set(err, 0, "there may be at most %d keys", MOST_GROUP_KEYS);
	vec_each(key, query->keys)
		if (slice_is(name, key->name))
			return error_set(err, 0, "\"%s\" is there already", key->name);
	for (size_t i = 0; i < query->extra_key_count; i++) {
		if (slice_is(name, query->extra_keys[i])) {
			push_key(query, BY_EXTRA, name, name, NULL);
			vec_last(query->keys)->extra = i;
			return true;
		}
	}
	while (kind < BY_EXPRESSION && !slice_is(name, group_key_names[kind]))
		kind++;
	if (kind < BY_EXPRESSION) {
		push_key(query, kind, name, name, NULL);
		return true;
	}
	bool is_field = slice_eat(&source, "fields.");
	struct filter *expression = expression_parse(trace, source, is_field ? EXPRESSION_FIELD : EXPRESSION_ANY, err);

	if (expression)
		push_key(query, kind, name, source, expression);
	else if (is_field)
		err->offset += name.len - source.len;
	else
		suggest_column(query, name, err);
	return expression;
}

/* A comma in quotes or braces belongs to its expression. */
static size_t key_length(struct slice list)
{
	size_t len = 0;

	for (char closer = 0; len < list.len && (closer || list.at[len] != ','); len++) {
		char c = list.at[len];

		if (closer && c == '\\' && len + 1 < list.len)
			len++;
		else if (c == closer)
			closer = 0;
		else if (!closer && c && strchr("\"'{", c))
			closer = (char)(c == '{' ? '}' : c);
	}
	return len;
}

bool stats_query_set_keys(struct stats_query *query, struct trace *trace, struct slice list, struct error *err)
{
	for (size_t at = 0, len; at <= list.len; at += len + 1) {
		struct slice rest = { list.at + at, list.len - at };

		len = key_length(rest);
		struct slice name = slice_trim((struct slice){ rest.at, len });

		if (!add_key(query, trace, name, err)) {
			err->offset += name.len ? (size_t)(name.at - list.at) : at;
			return false;
		}
	}
	return true;
}

bool stats_query_set_measure(struct stats_query *query, struct trace *trace, struct slice text, struct error *err)
{
	query->measure_text = arena_string(&query->arena, slice_trim(text));
	return (query->measure = expression_parse(trace, text, EXPRESSION_NUMBER, err));
}

void stats_query_free(struct stats_query *query)
{
	vec_each(key, query->keys)
		filter_free(key->expression);
	vec_free(query->keys);
	filter_free(query->measure);
	arena_free(&query->arena);
	*query = (struct stats_query){ 0 };
}

bool stats_query_may_apply(const struct stats_query *query, const struct event_type *type)
{
	vec_each(key, query->keys)
		if (key->expression && !expression_may_apply(key->expression, type))
			return false;
	return !query->measure || expression_may_apply(query->measure, type);
}

bool stats_query_needs_rows(const struct stats_query *query)
{
	vec_each(key, query->keys)
		if (key->kind >= BY_CONTEXT)
			return true;
	return query->measure;
}
