/* Reads the events of the timerlat and osnoise tracers, from a recording or its text, and gathers those of one CPU. */
#pragma once

#include "base/clock.h"
#include "model/why/noise.h"

enum noise_event_kind {
	NOISE_EVENT_NONE,
	NOISE_EVENT_LOSS,
	NOISE_EVENT_TIMERLAT,
	NOISE_EVENT_SUMMARY,
	NOISE_EVENT_THRESHOLD,
	/* The rest are interference. Each is written at its end, and its duration leaves out what interrupted it. */
	NOISE_EVENT_NMI,
	NOISE_EVENT_IRQ,
	NOISE_EVENT_SOFTIRQ,
	NOISE_EVENT_THREAD,
};

/* These are the kernel's numbers. */
enum timerlat_context { TIMERLAT_IN_IRQ, TIMERLAT_IN_THREAD, TIMERLAT_FROM_USER, TIMERLAT_CONTEXT_COUNT };

struct noise_event {
	enum noise_event_kind kind;
	struct position position;
	const struct buffer *buffer;
	uint16_t cpu;
	int32_t task;
	int64_t duration; /* or the latency, or a period's noise, in nanoseconds */
	int64_t start;	  /* on the kernel's local clock, which need not be the recording's */
	int64_t runtime;  /* of a period; 0 if a text leaves it out */
	uint64_t sequence, interference;
	enum timerlat_context context;
	bool has_flags, needs_resched;
	char name[NOISE_NAME_SIZE];
};

static inline bool noise_event_is_interference(const struct noise_event *event)
{
	return event->kind >= NOISE_EVENT_NMI;
}

struct noise_reader {
	struct trace *trace;
	struct noise_format *formats; /* by type */
};

struct noise_reader noise_reader_for(struct trace *trace);
void noise_reader_free(struct noise_reader *reader);

enum noise_event_kind noise_reader_kind(const struct noise_reader *reader, size_t type);

/* Returns false if the row is none of these events, or has impossible values. Sums of its times cannot overflow. */
bool noise_reader_read(const struct noise_reader *reader, const struct row *row, struct noise_event *event);

struct noise_events {
	VEC(struct noise_event) all; /* in the recording's order */
	bool has_later_rows;	     /* in the sample's own buffer */
};

/*
 * Replaces @events with those of @sample's CPU between two times, and the losses that reach into that stretch. The
 * tracer writes to every buffer that asks, so interference is taken from only one: the sample's own if that has any.
 */
void noise_events_gather(const struct noise_reader *reader, const struct noise_event *sample, int64_t from, int64_t to,
			 struct noise_events *events);
void noise_events_free(struct noise_events *events);

bool noise_events_have_loss(const struct noise_events *events, int64_t since);

/* The kernel's own text has one of these words for the context, where a recording has its number. @field may be NULL.
 */
extern const char *const timerlat_context_words[TIMERLAT_CONTEXT_COUNT];
bool timerlat_read_context(const struct field *field, const struct row *row, enum timerlat_context *context);
