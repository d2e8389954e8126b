/* The value that a key has for one row, as a label. Statistics and the groups of spans both take it from here. */
#pragma once

#include "model/formatter.h"
#include "model/stats/combinations.h"

#define UNKNOWN_LABEL ((struct label){ .kind = LABEL_UNKNOWN })

static inline struct label label_of_text(struct slice text)
{
	return (struct label){ .kind = LABEL_TEXT, .text = text };
}

static inline struct label label_of_integer(bool is_known, int64_t value)
{
	return is_known ? (struct label){ .kind = LABEL_NUMBER, .number = number_of((uint64_t)value, true) }
			: UNKNOWN_LABEL;
}

static inline struct label label_of_task(const struct task_label *name)
{
	return name->answer.is_known ? label_of_text(name->shown) : UNKNOWN_LABEL;
}

/* In all that follow, a label's text is valid until @scratch or the formatter is next used. */

/* This is for a key that the index knows, other than comm. @value is the row's type, CPU or task, as @kind needs. */
struct label key_label_indexed(enum group_key_kind kind, const struct stream *stream, int64_t value,
			       struct text *scratch);

/* @number is what the expression gave for the row. If the event shows it as a name, that is its label. */
struct label key_label_number(const struct filter *expression, struct formatter *formatter, const struct row *row,
			      struct number number);

/* These two are for an event, system, buffer, context or expression. The label is unknown if the row has no value. */
struct label key_label_row(const struct group_key *key, struct formatter *formatter, const struct row *row,
			   struct text *scratch);

/*
 * This is much quicker, as it prints no number. Rows of one type and buffer that have the same @hash have the same
 * label. Returns false if the row has no value.
 */
bool key_hash_row(const struct group_key *key, struct formatter *formatter, const struct row *row, uint64_t *hash);
