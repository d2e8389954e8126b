/* This module parses perf's records, for both the scan and the decoder. */
#pragma once

#include "loader/perf/perf.h"

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct slice bytes; /* with its header */
};

/*
 * Returns the size of the record at @at, whose header must be whole. simpleperf's own records keep the high half of
 * their size in the misc field.
 */
static inline uint32_t record_size(const struct perf *perf, const char *at)
{
	uint32_t size = load_u16(at + 6, perf->swap);

	return UNLIKELY(load_u32(at, perf->swap) > RECORD_FIRST_OF_SIMPLEPERF)
		       ? (uint32_t)load_u16(at + 4, perf->swap) << 16 | size
		       : size;
}

static inline struct perf_record record_at(const struct perf *perf, const char *at)
{
	return (struct perf_record){ load_u32(at, perf->swap),
				     load_u16(at + 4, perf->swap),
				     { at, record_size(perf, at) } };
}

/* Appends the header of a record whose body has this size. */
static inline void record_write_header(const struct perf *perf, uint32_t type, size_t body_size, struct text *out)
{
	text_binary(out, type, 4, perf->swap);
	text_binary(out, 0, 2, perf->swap);
	text_binary(out, PERF_RECORD_HEADER_SIZE + body_size, 2, perf->swap);
}

/* These two return 0 for an offset past the record's end. */
static inline uint32_t record_u32(const struct perf *perf, const struct perf_record *record, size_t offset)
{
	return offset + 4 <= record->bytes.len ? load_u32(record->bytes.at + offset, perf->swap) : 0;
}

static inline uint64_t record_u64(const struct perf *perf, const struct perf_record *record, size_t offset)
{
	return offset + 8 <= record->bytes.len ? load_u64(record->bytes.at + offset, perf->swap) : 0;
}

enum record_use { USE_NONE, USE_EVENT, USE_SIDE_BAND };

/* Returns the kind of row that the record becomes. A LOST record gives USE_NONE, as the scan places its gap row. */
static inline enum record_use record_use(const struct perf *perf, const struct perf_record *record)
{
	if (LIKELY(record->type == RECORD_SAMPLE))
		return USE_EVENT;
	return record->type < RECORD_FIRST_OF_TOOL && perf->side_band_types[record->type] ? USE_SIDE_BAND : USE_NONE;
}

/* A stamp is a record's event, time, task and CPU: what the kernel calls its sample_id. */
struct perf_stamp {
	const struct perf_attr *attr; /* NULL if the record's id matches no event */
	int64_t time;		      /* or NO_TIME */
	int32_t process, task;	      /* or TASK_UNKNOWN */
	uint16_t cpu;		      /* or CPU_UNKNOWN */
	size_t body_end;	      /* where any trailer begins */
};

/* A sample has its stamp at the start. Any other record from the kernel has it in a trailer. */
struct perf_stamp record_stamp(const struct perf *perf, const struct perf_record *record);

/* Returns the id of the event that wrote the record, or 0 if the record has none. */
uint64_t record_id(const struct perf *perf, const struct perf_record *record);

/* This is the part of a stamp that the scan needs for every row. */
struct record_place {
	int64_t time;
	uint16_t cpu;
};

/* Sets attr->time_at and attr->cpu_at, which make record_place() fast. */
void attr_locate_place(struct perf_attr *attr);
struct record_place record_place(const struct perf *perf, const struct perf_record *record);

/* These are a sample's numbers besides its stamp, in the order in which they are shown. */
enum sample_value {
	VALUE_PERIOD,
	VALUE_ADDRESS,
	VALUE_WEIGHT,
	VALUE_DATA_SOURCE,
	VALUE_TRANSACTION,
	VALUE_PHYSICAL_ADDRESS,
	VALUE_CGROUP,
	VALUE_DATA_PAGE_SIZE,
	VALUE_CODE_PAGE_SIZE,
	VALUE_BRANCHES,
	SAMPLE_VALUE_COUNT
};

/* This is the payload that we make for a sample with no raw data. */
struct sample_payload {
	struct code_place place;
	uint64_t values[SAMPLE_VALUE_COUNT];
};

struct perf_sample {
	uint64_t ip;
	uint64_t values[SAMPLE_VALUE_COUNT];
	struct slice counters, chain, raw;		   /* NULL where they were not recorded */
	struct slice branches, user_registers, user_stack; /* likewise; only the used part of the stack */
	uint64_t user_abi;				   /* 0 for a thread of the kernel */
	struct slice slack;				   /* what is left over, if all its parts have been parsed */
};

/* Returns false if the record is too short for its event's sample_type. */
bool sample_parse(const struct perf *perf, const struct perf_record *record, const struct perf_attr *attr,
		  struct perf_sample *sample);

/* This also parses what follows a raw payload, which no row shows. */
bool sample_parse_wholly(const struct perf *perf, const struct perf_record *record, const struct perf_attr *attr,
			 struct perf_sample *sample);

/* Replaces the task, period and call chain with those of the inner sample. Returns false if that is cut short. */
bool sample_take_inner(const struct perf *perf, struct perf_stamp *stamp, struct perf_sample *sample);

/* These are the parts of a sample that no row shows, but an exporter needs. */
struct perf_extras {
	uint64_t id, stream_id;
	uint64_t values[SAMPLE_VALUE_COUNT];
};

/* @record must have parsed without error before. If it reads a group, the id is that of @event's counter. */
struct perf_extras sample_extras(const struct perf *perf, const struct perf_record *record,
				 const struct perf_attr *event);

struct perf_counter {
	const struct perf_attr *attr; /* may be NULL */
	uint64_t key;		      /* the same for all readings of one counter */
	uint64_t value, id;
};

/* Removes the next counter from the front of @counters. Returns false if there is none. */
bool counters_next(const struct perf *perf, const struct perf_stamp *stamp, struct slice *counters,
		   struct perf_counter *counter);

static inline const struct perf_attr *attr_of_id(const struct perf *perf, uint64_t id)
{
	uint32_t number = idmap_find(&perf->ids, id);

	if (LIKELY(number != IDMAP_ABSENT))
		return &perf->attrs.at[perf->attr_of_id.at[number]];
	return perf->attrs.count == 1 || (perf->attrs.count && !id) ? perf->attrs.at : NULL;
}
