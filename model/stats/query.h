/* What statistics are asked for: the keys that events are grouped by, and the expression that is summed up. */
#pragma once

#include "model/filter/expression.h"

enum { MOST_GROUP_KEYS = 8 };

enum group_key_kind {
	/* The index knows these without decoding. */
	BY_EVENT,
	BY_SYSTEM,
	BY_CPU,
	BY_PID,
	BY_COMM,
	BY_BUFFER,
	BY_FILE,
	/* These need the decoded row. */
	BY_CONTEXT,
	BY_EXPRESSION,
	/* Statistics have none of these; see @extra_keys. */
	BY_EXTRA
};

struct group_key {
	enum group_key_kind kind;
	const char *name;   /* as it was typed */
	const char *source; /* the expression's text */
	struct filter *expression;
	size_t extra; /* its place in the query's @extra_keys */
};

/* All zeros is an empty query. */
struct stats_query {
	/* Whoever groups other things than events may name more keys here, before setting them. They hide fields. */
	const char *const *extra_keys;
	size_t extra_key_count;

	VEC(struct group_key) keys;
	struct filter *measure; /* NULL if events are only counted */
	const char *measure_text;
	struct arena arena;
};

/* The names of the keys that are no fields. NULL follows the last. */
extern const char *const group_key_names[];

/* Sets the keys from a list such as "comm,call_site". An error's offset counts from the start of the text. */
bool stats_query_set_keys(struct stats_query *query, struct trace *trace, struct slice list, struct error *err);
bool stats_query_set_measure(struct stats_query *query, struct trace *trace, struct slice text, struct error *err);
void stats_query_free(struct stats_query *query);

/* Returns false if events of the type lack a field that the query needs. */
bool stats_query_may_apply(const struct stats_query *query, const struct event_type *type);

/* Does the query need more than the index knows? */
bool stats_query_needs_rows(const struct stats_query *query);
