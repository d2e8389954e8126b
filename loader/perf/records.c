#include "loader/perf/records.h"

enum {
	TRAILER_PARTS = SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER,
	BEFORE_TID = SAMPLE_IDENTIFIER | SAMPLE_IP,
	BEFORE_TIME = BEFORE_TID | SAMPLE_TID,
	BEFORE_ID = BEFORE_TIME | SAMPLE_TIME | SAMPLE_ADDR,
	BEFORE_CPU = BEFORE_ID | SAMPLE_ID | SAMPLE_STREAM_ID,
	UP_TO_RAW = BEFORE_CPU | SAMPLE_CPU | SAMPLE_PERIOD | SAMPLE_READ | SAMPLE_CALLCHAIN | SAMPLE_RAW,
	PARSED_PARTS = (2 * SAMPLE_WEIGHT_STRUCT - 1) & ~SAMPLE_AUX,
};

/*
 * Each part takes 8 bytes. So few bits are set that this loop beats the library's popcount, which a build for any CPU
 * must call.
 */
static inline size_t size_of_parts(uint64_t parts)
{
	size_t size = 0;

	for (; parts; parts &= parts - 1)
		size += 8;
	return size;
}

static inline size_t id_distance_from_end(uint64_t parts)
{
	return 8 + (parts & SAMPLE_IDENTIFIER ? 0 : size_of_parts(parts & (SAMPLE_STREAM_ID | SAMPLE_CPU)));
}

/* The id is in the same place for every event, so the first event's layout serves to find it. */
static inline uint64_t id_in(const struct perf *perf, const struct perf_record *record)
{
	uint64_t parts = perf->attrs.count ? perf->attrs.at[0].sample_type : 0;
	size_t offset;

	if (!(parts & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
		return 0;
	if (record->type == RECORD_SAMPLE)
		offset = PERF_RECORD_HEADER_SIZE + (parts & SAMPLE_IDENTIFIER ? 0 : size_of_parts(parts & BEFORE_ID));
	else
		offset = record->bytes.len - MIN(record->bytes.len, id_distance_from_end(parts));
	return record_u64(perf, record, offset);
}

uint64_t record_id(const struct perf *perf, const struct perf_record *record)
{
	return record->type == RECORD_SAMPLE || perf->has_trailers ? id_in(perf, record) : 0;
}

static inline const struct perf_attr *attr_of_record(const struct perf *perf, const struct perf_record *record)
{
	uint64_t id = id_in(perf, record);

	return id ? attr_of_id(perf, id) : perf->attrs.at;
}

/* Returns the parts of a stamp that the record has, and sets @start to where they begin. */
static inline uint64_t locate_stamp(const struct perf *perf, const struct perf_record *record, struct perf_stamp *stamp,
				    size_t *start)
{
	if (UNLIKELY(record->type != RECORD_SAMPLE) && !perf->has_trailers)
		return 0;
	stamp->attr = attr_of_record(perf, record);
	if (UNLIKELY(!perf->attrs.count))
		return 0;
	/* A record of an unknown event is taken to have its time where the first event has it. */
	uint64_t parts = (stamp->attr ? stamp->attr : perf->attrs.at)->sample_type;

	*start = PERF_RECORD_HEADER_SIZE;
	if (LIKELY(record->type == RECORD_SAMPLE))
		return stamp->attr ? parts : parts & (BEFORE_TIME | SAMPLE_TIME);
	parts &= TRAILER_PARTS;
	if (size_of_parts(parts) > record->bytes.len - PERF_RECORD_HEADER_SIZE)
		return 0;
	*start = stamp->body_end = record->bytes.len - size_of_parts(parts);
	return parts & ~(uint64_t)SAMPLE_IDENTIFIER;
}

static inline int64_t time_at(const struct perf *perf, const struct perf_record *record, size_t offset)
{
	int64_t time = (int64_t)record_u64(perf, record, offset);

	return time >= 0 && offset + 8 <= record->bytes.len ? time : NO_TIME;
}

static inline uint16_t cpu_at(const struct perf *perf, const struct perf_record *record, size_t offset)
{
	uint32_t cpu = record_u32(perf, record, offset);

	return cpu < MAX_CPUS && offset + 4 <= record->bytes.len ? (uint16_t)cpu : CPU_UNKNOWN;
}

static void set_task(struct perf_stamp *stamp, uint32_t process, uint32_t task)
{
	stamp->process = MAX((int32_t)process, TASK_UNKNOWN);
	stamp->task = MAX((int32_t)task, TASK_UNKNOWN);
}

struct perf_stamp record_stamp(const struct perf *perf, const struct perf_record *record)
{
	struct perf_stamp stamp = { .attr = NULL,
				    .time = NO_TIME,
				    .process = TASK_UNKNOWN,
				    .task = TASK_UNKNOWN,
				    .cpu = CPU_UNKNOWN,
				    .body_end = record->bytes.len };
	size_t start = 0;
	uint64_t parts = locate_stamp(perf, record, &stamp, &start);

	if (parts & SAMPLE_TIME)
		stamp.time = time_at(perf, record, start + size_of_parts(parts & BEFORE_TIME));
	if (parts & SAMPLE_TID) {
		size_t offset = start + size_of_parts(parts & BEFORE_TID);

		set_task(&stamp, record_u32(perf, record, offset), record_u32(perf, record, offset + 4));
	}
	if (parts & SAMPLE_CPU)
		stamp.cpu = cpu_at(perf, record, start + size_of_parts(parts & BEFORE_CPU));
	return stamp;
}

void attr_locate_place(struct perf_attr *attr)
{
	uint64_t parts = attr->sample_type;

	if (parts & SAMPLE_TIME)
		attr->time_at = (uint8_t)(PERF_RECORD_HEADER_SIZE + size_of_parts(parts & BEFORE_TIME));
	if (parts & SAMPLE_CPU)
		attr->cpu_at = (uint8_t)(PERF_RECORD_HEADER_SIZE + size_of_parts(parts & BEFORE_CPU));
}

struct record_place record_place(const struct perf *perf, const struct perf_record *record)
{
	const struct perf_attr *attr = LIKELY(record->type == RECORD_SAMPLE) ? attr_of_record(perf, record) : NULL;

	if (LIKELY(attr))
		return (struct record_place){ .time = attr->time_at ? time_at(perf, record, attr->time_at) : NO_TIME,
					      .cpu = attr->cpu_at ? cpu_at(perf, record, attr->cpu_at) : CPU_UNKNOWN };
	struct perf_stamp stamp = record_stamp(perf, record);

	return (struct record_place){ .time = stamp.time, .cpu = stamp.cpu };
}

/* This is a lighter struct cursor, as every sample passes through it. Its failure is sticky too. */
struct words {
	struct slice rest;
	bool swap, is_short;
};

static inline struct slice take(struct words *words, uint64_t count, size_t size)
{
	if (UNLIKELY(count > UINT32_MAX || count * size > words->rest.len)) {
		words->is_short = true;
		count = words->rest.len = 0;
	}
	struct slice taken = { words->rest.at, (size_t)count * size };

	words->rest = (struct slice){ taken.at + taken.len, words->rest.len - taken.len };
	return taken;
}

static inline uint64_t take_word(struct words *words, bool is_there)
{
	struct slice word = take(words, is_there, 8);

	return word.len ? load_u64(word.at, words->swap) : 0;
}

static size_t counter_size(uint64_t format)
{
	return 8 + size_of_parts(format & (READ_ID | READ_LOST));
}

/* A lone counter's times lie between its value and its id; a group's come before all its counters. */
static struct slice take_counters(struct words *words, uint64_t format)
{
	size_t times = size_of_parts(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));

	if (!(format & READ_GROUP))
		return take(words, 1, counter_size(format) + times);
	uint64_t count = take_word(words, true);

	take(words, 1, times);
	return take(words, count, counter_size(format));
}

bool counters_next(const struct perf *perf, const struct perf_stamp *stamp, struct slice *counters,
		   struct perf_counter *counter)
{
	uint64_t format = stamp->attr->read_format;
	size_t times = format & READ_GROUP ? 0 : size_of_parts(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));

	if (!counters->len)
		return false;
	uint64_t id = load_u64(counters->at + 8 + times, perf->swap);

	/* An inherited counter counts each thread separately. */
	*counter = (struct perf_counter){ .attr = attr_of_id(perf, id),
					  .key = attr_has(stamp->attr, FLAG_INHERIT) ? id ^ (uint64_t)stamp->task << 40
										     : id,
					  .value = load_u64(counters->at, perf->swap),
					  .id = id };
	*counters = slice_from(*counters, counter_size(format) + times);
	return true;
}

/* The registers follow a word for their ABI, and are absent if that is 0. */
static struct slice take_registers(struct words *words, uint64_t abi, uint64_t mask)
{
	return take(words, abi != 0, abi ? size_of_parts(mask) : 0);
}

/* Parses the parts that follow the raw data. */
static void parse_tail(struct words *words, const struct perf_attr *attr, struct perf_sample *sample)
{
	uint64_t parts = attr->sample_type, *values = sample->values;

	if (parts & SAMPLE_BRANCH_STACK) {
		values[VALUE_BRANCHES] = take_word(words, true);
		take_word(words, attr->branch_sample_type & BRANCH_HW_INDEX);
		sample->branches = take(words, values[VALUE_BRANCHES], BRANCH_ENTRY_SIZE);
		take(words, values[VALUE_BRANCHES], attr->branch_sample_type & BRANCH_COUNTERS ? 8 : 0);
	}
	sample->user_abi = take_word(words, parts & SAMPLE_REGS_USER);
	sample->user_registers = take_registers(words, sample->user_abi, attr->user_registers);
	/* A user stack is its size, its bytes and, unless it is empty, a word for how many of them are used. */
	sample->user_stack = take(words, take_word(words, parts & SAMPLE_STACK_USER), 1);
	uint64_t used = take_word(words, sample->user_stack.len);

	sample->user_stack.len = (size_t)MIN(used, sample->user_stack.len);
	values[VALUE_WEIGHT] = take_word(words, parts & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)) &
			       (parts & SAMPLE_WEIGHT ? UINT64_MAX : UINT32_MAX);
	values[VALUE_DATA_SOURCE] = take_word(words, parts & SAMPLE_DATA_SRC);
	values[VALUE_TRANSACTION] = take_word(words, parts & SAMPLE_TRANSACTION);
	take_registers(words, take_word(words, parts & SAMPLE_REGS_INTR), attr->interrupt_registers);
	values[VALUE_PHYSICAL_ADDRESS] = take_word(words, parts & SAMPLE_PHYS_ADDR);
	values[VALUE_CGROUP] = take_word(words, parts & SAMPLE_CGROUP);
	values[VALUE_DATA_PAGE_SIZE] = take_word(words, parts & SAMPLE_DATA_PAGE_SIZE);
	values[VALUE_CODE_PAGE_SIZE] = take_word(words, parts & SAMPLE_CODE_PAGE_SIZE);
}

bool sample_parse(const struct perf *perf, const struct perf_record *record, const struct perf_attr *attr,
		  struct perf_sample *sample)
{
	struct words words = { .rest = slice_from(record->bytes, PERF_RECORD_HEADER_SIZE), .swap = perf->swap };
	uint64_t parts = attr->sample_type;

	*sample = (struct perf_sample){ 0 };
	take_word(&words, parts & SAMPLE_IDENTIFIER);
	sample->ip = take_word(&words, parts & SAMPLE_IP);
	take(&words, 1, size_of_parts(parts & (SAMPLE_TID | SAMPLE_TIME)));
	sample->values[VALUE_ADDRESS] = take_word(&words, parts & SAMPLE_ADDR);
	take(&words, 1, size_of_parts(parts & (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)));
	sample->values[VALUE_PERIOD] = parts & SAMPLE_PERIOD ? take_word(&words, true) : attr->period;
	if (UNLIKELY(parts & SAMPLE_READ)) {
		struct slice counters = take_counters(&words, attr->read_format);

		/* Without ids, nothing tells which events the counters belong to. */
		if (attr->read_format & READ_ID)
			sample->counters = counters;
	}
	if (parts & SAMPLE_CALLCHAIN)
		sample->chain = take(&words, take_word(&words, true), 8);
	if (parts & SAMPLE_RAW) {
		struct slice size = take(&words, 1, 4);

		sample->raw = take(&words, size.len ? load_u32(size.at, words.swap) : 0, 1);
	}
	bool has_tail = !attr->has_raw_payload || sample->counters.at;

	if (has_tail)
		parse_tail(&words, attr, sample);
	if (UNLIKELY(words.rest.len) && !(parts & ~(uint64_t)(has_tail ? PARSED_PARTS : UP_TO_RAW)))
		sample->slack = words.rest;
	return !words.is_short;
}

bool sample_parse_wholly(const struct perf *perf, const struct perf_record *record, const struct perf_attr *attr,
			 struct perf_sample *sample)
{
	struct perf_attr whole = *attr;

	whole.has_raw_payload = false;
	return sample_parse(perf, record, &whole, sample);
}

/* A BPF program writes the sample when the task runs again, so the outer sample describes the task that it replaces. */
bool sample_take_inner(const struct perf *perf, struct perf_stamp *stamp, struct perf_sample *sample)
{
	struct words words = { .rest = sample->raw, .swap = perf->swap };
	struct slice ids = take(&words, 2, 4);

	sample->values[VALUE_PERIOD] = take_word(&words, true);
	sample->chain = take(&words, take_word(&words, true), 8);
	sample->values[VALUE_CGROUP] = take_word(&words, true);
	if (words.is_short)
		return false;
	set_task(stamp, load_u32(ids.at, perf->swap), load_u32(ids.at + 4, perf->swap));
	/* The chain's first word is the marker for user frames. */
	sample->ip = sample->chain.len >= 16 ? load_u64(sample->chain.at + 8, perf->swap) : 0;
	return true;
}

struct perf_extras sample_extras(const struct perf *perf, const struct perf_record *record,
				 const struct perf_attr *event)
{
	struct perf_stamp stamp = { .attr = attr_of_record(perf, record) };
	uint64_t parts = stamp.attr->sample_type;
	size_t id_at = PERF_RECORD_HEADER_SIZE + size_of_parts(parts & BEFORE_ID);
	struct perf_extras extras = { .id = record_u64(perf, record,
						       parts & SAMPLE_ID ? id_at : PERF_RECORD_HEADER_SIZE),
				      .stream_id = record_u64(perf, record, id_at + size_of_parts(parts & SAMPLE_ID)) };

	struct perf_sample parsed;
	struct perf_counter counter;

	if (LIKELY(!(parts & (SAMPLE_READ | SAMPLE_WEIGHT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION))))
		return extras;
	sample_parse_wholly(perf, record, stamp.attr, &parsed);
	memcpy(extras.values, parsed.values, sizeof(extras.values));
	while (counters_next(perf, &stamp, &parsed.counters, &counter))
		if (counter.attr == event)
			extras.id = counter.id;
	return extras;
}
