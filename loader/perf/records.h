/* Taking records apart, for the scan and for decoding alike. */
#pragma once

#include "loader/perf/perf.h"

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct slice bytes; /* with its header */
};

/* The size of the record at @at, which has a whole header. */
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

/* Both give 0 past the record's end. */
static inline uint32_t record_u32(const struct perf *perf, const struct perf_record *record, size_t offset)
{
	return offset + 4 <= record->bytes.len ? load_u32(record->bytes.at + offset, perf->swap) : 0;
}

static inline uint64_t record_u64(const struct perf *perf, const struct perf_record *record, size_t offset)
{
	return offset + 8 <= record->bytes.len ? load_u64(record->bytes.at + offset, perf->swap) : 0;
}

enum record_use { USE_NONE, USE_EVENT, USE_SIDE_BAND };

/* What kind of row the record becomes. A loss becomes none here, as only the scan can tell where it belongs. */
static inline enum record_use record_use(const struct perf *perf, const struct perf_record *record)
{
	if (LIKELY(record->type == RECORD_SAMPLE))
		return USE_EVENT;
	return record->type < RECORD_FIRST_OF_TOOL && perf->side_band_types[record->type] ? USE_SIDE_BAND : USE_NONE;
}

/* Who, when and where. */
struct perf_stamp {
	const struct perf_attr *attr; /* NULL if the record's id is of no event */
	int64_t time;		      /* or NO_TIME */
	int32_t process, task;	      /* or TASK_UNKNOWN */
	uint16_t cpu;		      /* or CPU_UNKNOWN */
	size_t body_end;	      /* where any trailer begins */
};

/* Of a sample, or from the trailer of any other record of the kernel's. */
struct perf_stamp record_stamp(const struct perf *perf, const struct perf_record *record);

/* Of the event that wrote it; 0 if it does not tell. */
uint64_t record_id(const struct perf *perf, const struct perf_record *record);

/* The part of a stamp that the scan needs of every row. */
struct record_place {
	int64_t time;
	uint16_t cpu;
};

/* Sets where the event's samples have their place. */
void attr_locate_place(struct perf_attr *attr);
struct record_place record_place(const struct perf *perf, const struct perf_record *record);

/* A sample's numbers beyond its stamp, in the order in which they are shown. */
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

/* The payload of an event that has none of its own. */
struct sample_payload {
	struct code_place place;
	uint64_t values[SAMPLE_VALUE_COUNT];
};

struct perf_sample {
	uint64_t ip;
	uint64_t values[SAMPLE_VALUE_COUNT];
	struct slice counters, chain, raw; /* NULL where they were not recorded */
	struct slice slack;		   /* what is left over, if all its parts have been parsed */
};

/* False if the record is too short for what its event says that it holds. */
bool sample_parse(const struct perf *perf, const struct perf_record *record, const struct perf_attr *attr,
		  struct perf_sample *sample);

/* Also what follows a raw payload, which no row shows. */
bool sample_parse_wholly(const struct perf *perf, const struct perf_record *record, const struct perf_attr *attr,
			 struct perf_sample *sample);

/* Of an event that has an inner sample: puts that in the outer one's stead. False if it is cut short. */
bool sample_take_inner(const struct perf *perf, struct perf_stamp *stamp, struct perf_sample *sample);

/* What no row shows of a sample, but a converter needs. */
struct perf_extras {
	uint64_t id, stream_id;
	uint64_t values[SAMPLE_VALUE_COUNT];
};

/* @record has been parsed before. Of a group's reading, the id is that of the counter of @event. */
struct perf_extras sample_extras(const struct perf *perf, const struct perf_record *record,
				 const struct perf_attr *event);

struct perf_counter {
	const struct perf_attr *attr; /* may be NULL */
	uint64_t key;		      /* the same for all readings of one counter */
	uint64_t value, id;
};

/* Take the next from a sample's counters. */
bool counters_next(const struct perf *perf, const struct perf_stamp *stamp, struct slice *counters,
		   struct perf_counter *counter);

static inline const struct perf_attr *attr_of_id(const struct perf *perf, uint64_t id)
{
	uint32_t number = idmap_find(&perf->ids, id);

	if (LIKELY(number != IDMAP_ABSENT))
		return &perf->attrs.at[perf->attr_of_id.at[number]];
	return perf->attrs.count == 1 || (perf->attrs.count && !id) ? perf->attrs.at : NULL;
}
