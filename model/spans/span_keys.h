/*
 * The keys that spans are grouped by. They are those of statistics, and a few that only spans have. A task, CPU or file
 * is the span's own. Any other key is read from the span's beginning, or from its end if the beginning has no value.
 */
#pragma once

#include "model/spans/span_kinds.h"
#include "model/stats/combinations.h"

/* These are the keys that statistics lack. Only sleeps have the last. */
enum span_key { SPAN_KEY_NAME, SPAN_KEY_PRIORITY, SPAN_KEY_STACK, SPAN_KEY_STATE, SPAN_KEY_COUNT };

extern const char *const span_key_names[SPAN_KEY_COUNT];

/* A stack's label has this between its frames, of which the innermost is first. */
#define FRAME_SEPARATOR " <- "

struct span_keys {
	struct stats_query query;
	bool reads_rows; /* some key is read from a span's events, so a pass must make their digests */

	/* Only span_keys.c uses these. */
	struct trace *trace;
	const struct span_kind *kind;
	uint8_t *applicable; /* by type: a bit for each key that its rows may have a value for */
	struct combinations combinations;
	struct idmap digests;	     /* indexes @group_numbers */
	VEC(uint32_t) group_numbers; /* in @combinations */
	struct text scratch;
};

/* @list is such as "exit_reason" or "comm,stack". Returns NULL on an error, whose offset counts from its start. */
struct span_keys *span_keys_new(struct trace *trace, const struct span_kind *kind, const char *list, struct error *err);
void span_keys_free(struct span_keys *keys);

static inline bool span_key_is(const struct group_key *key, enum span_key which)
{
	return key->kind == BY_EXTRA && key->extra == which;
}

/*
 * Returns the row that has @row's stack: itself if it has a call chain, or else the kernel_stack event that follows it,
 * held in @next. Returns NULL if there is none.
 */
const struct row *row_with_stack(struct trace *trace, const struct row *row, struct held_row *next);

/* Returns the row's digest; see digests.h. Any thread may call it. */
uint64_t span_keys_digest(const struct span_keys *keys, struct formatter *formatter, const struct row *row);

/*
 * Returns the number of the span's combination of values; they are numbered from 0 as they are met. It reads the span's
 * rows only if their digest is new. @labels has the span's name.
 */
uint32_t span_keys_classify(struct span_keys *keys, struct formatter *formatter, struct labels *labels,
			    const struct span *span);

/* Returns the value of one key in a combination. */
struct label span_keys_label(const struct span_keys *keys, uint32_t combination, size_t key);

/* Appends a text that differs for each combination, and is the same in any other pass with these keys. */
void span_keys_identify(const struct span_keys *keys, uint32_t combination, struct text *out);
