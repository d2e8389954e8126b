/*
 * What trnav adds to a Perfetto trace that it writes, in fields that Perfetto ignores (docs/export.md). Users keep such
 * files, so none of these numbers may change.
 *
 * An *own bundle* describes its events' types itself. So an event can take the form that Perfetto draws best, or be
 * hidden from Perfetto, and still be read back with its recorded name and fields. In place of a function it has the
 * index of an interned kernel symbol, and each such index is a stand-in (loader/symbols/stand_in.h).
 */
#pragma once

enum { OWN_VERSION = 1 };

/* A packet and a bundle both have trnav's message under this number. As an event's number, it hides the event. */
enum { OWN_MESSAGE = 0x7472 };

/* A packet with this field is for Perfetto alone, as own bundles have its rows. */
enum { PACKET_IS_FOR_PERFETTO = 0x7473 };

/* trnav's sequences have ids from here on. */
enum { FIRST_OWN_SEQUENCE = 0x74720000 };

/* The message of a packet. The file's first packet has only the version. */
enum own_part {
	OWN_PART_VERSION = 1,
	OWN_PART_FILTER = 2,
	OWN_PART_RECORD = 3,
	OWN_PART_NOTES = 4,
	OWN_PART_DAMAGE = 5,
	OWN_PART_TASK = 6, /* with THREAD_TID and THREAD_NAME */
	OWN_PART_HAS_ALL_SYSCALLS = 7,
};

/* The message of a bundle. */
enum own_bundle_field {
	OWN_BUFFER_NAME = 1,
	OWN_BUFFER_CLOCK = 2,
	OWN_IS_IN_TICKS = 3,
	OWN_HAS_NO_CPU = 4,
	OWN_TYPE = 5,
	OWN_BUFFER_NUMBER = 6, /* it keeps the lanes of buffers with one name apart */
};

/*
 * A type's fields are listed as a typed event's are. A name that begins with ? means nothing to the analyses. Fields
 * that share a number take its values in turn. In a generic event, the low numbers are the places of its fields.
 */
enum own_type_field {
	OWN_TYPE_NUMBER = 1,
	OWN_TYPE_SYSTEM = 2,
	OWN_TYPE_NAME = 3,
	OWN_TYPE_PLAIN_SYSTEM = 4,
	OWN_TYPE_PLAIN_NAME = 5,
	OWN_TYPE_FIELDS = 6,
	OWN_TYPE_IS_SAMPLE = 7,
};

/* The fields of an event's body. Perfetto skips those from FIRST_OWN_FIELD on. */
enum own_field {
	FIRST_OWN_FIELD = 32,
	LAST_OWN_FIELD = 249,
	OWN_FIELD_FLAGS = 250,
	OWN_FIELD_PREEMPT_COUNT = 251,
	OWN_FIELD_TASK_NAME = 252,
	OWN_FIELD_PERIOD = 253,
	OWN_FIELD_CHAIN = 254, /* the frames of a sample or of a stack event, packed, with the innermost first */
	OWN_FIELD_TYPE = 255,  /* it comes first; an event without it is for Perfetto alone */
};

/* A loss is a hidden event of this type. Its count is one more than the number of lost events, or 0 if unknown. */
enum { OWN_TYPE_OF_LOSS = 0, OWN_LOSS_COUNT = 1, OWN_LOSS_IS_REPEAT = 2 };
