/*
 * The filter language, for the prompt, search and -F (docs/filters.md). A filter is bound to one recording's types and
 * is immutable, so any thread may use it. It can answer for all the rows of a type or of a block's key at once, or say
 * that it needs to see each row.
 */
#pragma once

#include "base/text/pattern.h"
#include "model/config.h"
#include "model/formatter.h"

enum match { MATCH_NO, MATCH_YES, MATCH_MAYBE };

/* What is known of the rows that a filter is asked about. A term that needs more gives MATCH_MAYBE. */
struct subject {
	struct formatter *formatter;   /* NULL if only the type is known */
	const struct event_type *type; /* NULL for a gap row, which stands for events of any type and task */
	const struct stream *stream;
	uint16_t cpu;
	int32_t task;
	int64_t earliest, latest; /* of the rows' own times */
	struct position position; /* of the first row */
	int64_t last_order;
	const struct summary *summary; /* of their block, when there is no @row */
	const struct row *row;
};

struct filter;

/* Sets where "@name" is looked up; until then there are no names. Call it before any thread parses. */
void filter_use_names(const struct config *config);
const struct config *filter_names(void);

/* An error's offset is that of the faulty byte in @source. */
struct filter *filter_parse(struct trace *trace, struct slice source, struct error *err);

/* Does the same, but before it gives up it has the messages read, which may take a while; see messages.h. */
struct filter *filter_parse_patiently(struct trace *trace, struct slice source, struct error *err);

/* Where that fails, this returns a filter that matches nothing. @err keeps any earlier cause. */
struct filter *filter_parse_or_none(struct trace *trace, struct slice source, struct error *err);

/* If a recording has such a buffer, the list shows a column of buffers. */
static inline bool buffer_is_listed_instance(const struct buffer *buffer)
{
	return buffer->name[0] && !buffer->is_text;
}

/* Makes a filter for the rows whose line in the list has a match, with either of the event's two texts. */
struct filter *filter_for_text(struct trace *trace, struct slice regex, bool includes_time, struct error *err);

/* Makes a filter for the events of some types. @members is by type number. */
struct filter *filter_for_types(struct trace *trace, const bool *members);

/* Makes a filter for the rows that match any of @filters, which it takes over. */
struct filter *filter_any(struct trace *trace, struct filter **filters, size_t count);

void filter_free(struct filter *filter);

enum match filter_evaluate_type(const struct filter *filter, uint16_t type);
enum match filter_evaluate(const struct filter *filter, const struct subject *subject);

/* Evaluates the filter on one decoded event, with no shortcut. */
bool filter_matches(const struct filter *filter, struct formatter *formatter, const struct row *row);

/* Appends, unescaped, the conditions that are left of the filter for a type whose answer is MATCH_MAYBE. */
void filter_describe_for_type(const struct filter *filter, const struct event_type *type, struct text *out);

bool filter_names_stacks(const struct filter *filter);
bool filter_reads_text(const struct filter *filter);
/* Does it ask more of an event than its type, and whose and where it is? */
bool filter_reads_contents(const struct filter *filter);
/* A name from the config file counts as a comparison. */
bool filter_has_comparison(const struct filter *filter);

/* Returns a sentence on how an ambiguous name was taken, or NULL. */
const char *filter_remark(const struct filter *filter);

/* Returns the remark if it is about a likely mistake, or else NULL. */
const char *filter_warning(const struct filter *filter);

/*
 * A recording also has the formats of events that were off. Appends a sentence if the filter names a field that only
 * those have, and else returns false. @counts are of all the events.
 */
struct event_counts;
bool filter_describe_unrecorded_field(const struct filter *filter, const struct event_counts *counts, struct text *out);

/* Returns the pattern to highlight in the events' text, or NULL. */
const struct pattern *filter_text_pattern(const struct filter *filter);

/* Did a pattern need too many steps for some text? Then rows may be missing. */
bool filter_gave_up(const struct filter *filter);

/* Appends @text as a string literal of the language. */
void filter_quote(struct slice text, struct text *out);

/* Appends, as such a literal, the text that a filter takes the field to have in @row. */
void filter_quote_field(struct formatter *formatter, const struct row *row, const struct field *field,
			struct text *out);
