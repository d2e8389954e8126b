/*
 * A digest stands for the values that one row has for the keys by which spans are grouped (span_keys.h). It is made on
 * the pool while the row is decoded, so that the row need not be read again when its span ends, however much later.
 */
#pragma once

#include "base/containers/string_table.h"
#include "model/order/position.h"

/* The other bits of a digest are a hash. */
enum {
	NO_DIGEST = 0,	     /* the row has no value for any key */
	DIGEST_HAS_ANY = 1,  /* it has one for some key */
	DIGEST_IS_FINAL = 2, /* as a beginning, it leaves no key to the span's end */
};

static inline uint64_t digest_of_span(uint64_t begin, uint64_t end)
{
	return begin & DIGEST_IS_FINAL ? begin : hash_mixed(hash_mixed(0, begin), end);
}

/* The digests of the rows that may yet turn out to begin a span. All zeros is an empty log. */
struct digest_log {
	VEC(struct logged_digest) entries;
	size_t kept; /* by the last sweep */
};

void digest_log_free(struct digest_log *log);

/* The rows must come in the recording's order. */
void digest_log_add(struct digest_log *log, const struct position *position, uint64_t digest);

/* Returns NO_DIGEST for a row that is not in the log. */
uint64_t digest_log_find(const struct digest_log *log, const struct position *position);

/* Returns true if the log has grown enough to pay for a sweep, before which @holders things must each be looked at. */
bool digest_log_needs_sweep(const struct digest_log *log, size_t holders);

/* A sweep forgets all rows but those that were held since the one before. */
void digest_log_hold(struct digest_log *log, const struct position *position);
void digest_log_sweep(struct digest_log *log);
