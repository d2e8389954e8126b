/* What an export's format could not hold, counted so that the user can be told. */
#pragma once

#include <stdatomic.h>

#include "base/text/text.h"

/* A message is a count, the noun, and the outcome. The kinds up to LATENCY_LINE are whole events that were left out. */
#define OMISSIONS(X)                                                                                               \
	X(NOT_TRACEPOINT, "sample", "left out: a trace.dat holds only tracepoints")                                \
	X(SIDE_BAND, "side-band record", "left out: the format has no event for them")                             \
	X(NO_CPU, "event", "left out: the format needs a CPU, and none was recorded")                              \
	X(NO_TIME, "event", "left out: the format needs a time, and none was recorded")                            \
	X(NEGATIVE_TIME, "event", "left out: the format has no times below 0; use --ts-offset")                    \
	X(OVERSIZED, "event", "left out: too large for a page")                                                    \
	X(MISFIT, "event", "left out: a field lies outside the record")                                            \
	X(NO_STACK, "event", "left out: no stack")                                                                 \
	X(OTHER_STACK, "stack", "left out: counts do not add to the times of a function graph")                    \
	X(PARTIAL_CALL, "call", "left out: the entry, the exit or events between them are missing")                \
	X(TIME_OFF_CPU, "time", "off the CPU left out: no known end, or no sample of the switch")                  \
	X(LATENCY_LINE, "event", "of a latency tracer's text left out: it cannot be cut")                          \
	X(CHAIN, "call chain", "left out: a trace.dat holds only the event")                                       \
	X(SAMPLE_PARTS, "sample", "written without the address, registers, branches or the like")                  \
	X(BYTES_AFTER_NUL, "byte array", "cut at a zero byte, as perf does")                                       \
	X(CPU_AS_ZERO, "event", "put on CPU 0: no CPU was recorded")                                               \
	X(TIME_MADE_UP, "event", "given the time of the one before, or 0: none was recorded")                      \
	X(STEP_BACK, "event", "moved to the time of the one before: in CTF, time cannot step back")                \
	X(TICKS, "event", "timed in ticks, which other CTF readers will take for nanoseconds")                     \
	X(OUT_OF_ORDER, "event", "moved to the time of the one before: it was recorded out of order")              \
	X(TICKS_IN_VIEWER, "event", "timed in ticks, which Perfetto will take for nanoseconds")                    \
	X(SWITCH_RECORDS, "profile", "written without its switch records; --format perf keeps them")               \
	X(OTHER_PACKETS, "Perfetto trace", "written without the packets that trnav skips: export each by itself")  \
	X(PACKET_TIME, "packet", "copied with the recorded time, so Perfetto may misplace it among the events")    \
	X(UNFILTERED_PACKET, "packet", "exported in spite of the filter: trnav cannot filter logs and the like")   \
	X(RENAME, "task", "saved under the first of several names")                                                \
	X(INSTANCE, "event", "of other buffers merged with those of the first")                                    \
	X(LOSS, "mark", "of lost events left out: the format has no place for them")                               \
	X(LOSS_COUNT, "mark", "of lost events written without a count, which is too large")                        \
	X(DAMAGE, "damaged place", "written as lost events")                                                       \
	X(DAMAGED_TEXT, "text", "or section cut short or left out: damaged")                                       \
	X(STRAY_NOTE, "note", "left out: on an event that was not found")                                          \
	X(UNREAD_RECORD, "record", "of the recording left out: hardware trace, counts or others that trnav skips") \
	X(KALLSYMS, "list", "of kernel symbols left out: a perf.data holds none, so open it with --kallsyms")      \
	X(TIME_OFFSET, "event", "written with the recorded time: a perf.data has no place for --ts-offset")        \
	X(UNKNOWN_SECTION, "section", "of an unknown kind left out")                                               \
	X(SECTION, "section", "of BTF or modules left out")

#define OMISSION_ID(id, noun, outcome) OMITTED_##id,
enum omission { OMISSIONS(OMISSION_ID) OMISSION_COUNT };

/* These are the parts of a profile that only a perf.data holds in full. */
enum profile_part { PART_STACKS = 1 << 0, PART_USER_NAMES = 1 << 1 };

struct omissions {
	_Atomic(uint64_t) counts[OMISSION_COUNT];
	atomic_uint profile_parts; /* those that were left out */
};

/* Counts one omission. Any thread may call it. Returns false, so that `return omit(...)` works. */
static inline bool omit(struct omissions *omissions, enum omission what)
{
	atomic_fetch_add_explicit(&omissions->counts[what], 1, memory_order_relaxed);
	return false;
}

/* Appends a line for each kind whose count is not zero, and one for the parts of a profile. */
void omissions_describe(const struct omissions *omissions, struct text *out);

/* Describes only the whole events that were left out, on one line. */
void omissions_describe_events(const struct omissions *omissions, struct text *out);
