/* These are the constants of the trace.dat format and of the kernel's ring buffer. */
#pragma once

#include "base/text/slice.h"
#include "loader/dat_options.h"

#define DAT_TAG_OPTIONS "options  "
#define DAT_TAG_FLYRECORD "flyrecord"
#define DAT_TAG_LATENCY "latency  "

enum { DAT_TAG_SIZE = 10, DAT_SECTION_HEADER_SIZE = 16, DAT_CHUNK_HEADER_SIZE = 8, DAT_SECTION_COMPRESSED = 1 };

/*
 * The DAT_TRNAV_CUT option is little-endian in any file. It has the signature, a u32 version, a u64 that is the sum of
 * the offsets which its times include, the filter as a string, and then the state at the start, if there is any.
 */
#define DAT_CUT_SIGNATURE "trnav cut"
#define DAT_CUT_SWAP HOST_IS_BIG_ENDIAN
enum { DAT_CUT_VERSION = 1 };

/* In a cut, a page that tells of a loss ends with its time, as the event that followed it may have been left out. */
enum { DAT_CUT_LOSS_TIME_SIZE = 8 };

enum {
	RING_LONGEST_SHORT_EVENT = 28, /* type_len values up to this are a payload's length in words */
	RING_PADDING = 29,
	RING_TIME_EXTEND = 30,
	RING_TIME_STAMP = 31,
	RING_DELTA_BITS = 27,
	RING_STAMP_BITS = 59,
};

/* These are the parts of a page's commit word. */
#define RING_LENGTH_MASK ((1U << 27) - 1)
#define RING_LOST_COUNT_STORED (1U << 30)
#define RING_EVENTS_LOST (1U << 31)

/* A larger page size is taken for damage. */
enum { DAT_LARGEST_PAGE = 16 << 20 };

/* Returns a name such as "KALLSYMS", and never NULL. */
const char *dat_section_name(unsigned id);
