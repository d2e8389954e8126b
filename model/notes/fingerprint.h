/*
 * A fingerprint tells a source from others by its content alone, so that it outlasts a move, a copy or a new name.
 * Stored notes are filed under it, so the way that it is made must never change (docs/notes.md).
 */
#pragma once

#include "base/text/number.h"
#include "model/trace.h"

struct fingerprint {
	uint64_t size;
	uint32_t checksum;
};

/* A pipe that is read as it comes has no fingerprint until it has ended and been indexed. */
bool fingerprints_are_ready(const struct trace *trace);

/* Reads 2 MiB of the main file at most, and 8 KiB of each other file. */
struct fingerprint fingerprint_of(struct trace *trace, const struct source *source);

/* The fingerprint of several things is their sum, so their order does not matter. */
static inline struct fingerprint fingerprint_sum(struct fingerprint a, struct fingerprint b)
{
	return (struct fingerprint){ .size = a.size + b.size, .checksum = a.checksum + b.checksum };
}

/* Returns a text such as "1057386-9ab3c2d1". */
struct short_text fingerprint_text(struct fingerprint fingerprint);
