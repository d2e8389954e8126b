#include "tests/support/perf_file.h"

#include <zstd.h>

#include "tests/support/scratch.h"

enum { USUAL_ATTR_SIZE = 128, REGISTERS = 0x15, REGISTER_COUNT = 3, FILLER = 0x5a };

static void put(const struct perf_file *file, struct text *out, uint64_t value, unsigned size)
{
	put_integer(out, file->machine, value, size);
}

static uint32_t attr_count(struct perf_file *file)
{
	uint32_t count = 1;

	if (!file->attrs[0].parts)
		file->attrs[0].parts = USUAL_PARTS;
	while (count < MADE_ATTRS && file->attrs[count].parts)
		count++;
	return count;
}

uint64_t made_id(uint32_t attr, uint32_t cpu)
{
	return 1000 + attr * MADE_CPUS + cpu;
}

static size_t begin_record(const struct perf_file *file, struct text *out, uint32_t type, uint16_t misc)
{
	put(file, out, type, 4);
	put(file, out, misc, 2);
	put(file, out, 0, 2);
	return out->len - PERF_RECORD_HEADER_SIZE;
}

static void end_record(const struct perf_file *file, struct text *out, size_t start)
{
	patch_integer(out->at + start + 6, file->machine, out->len - start, 2);
}

static void put_padded(struct text *out, const char *string)
{
	text_string(out, string);
	text_repeat(out, '\0', (ptrdiff_t)(8 - strlen(string) % 8));
}

static void put_word(const struct perf_file *file, struct text *out, uint64_t is_there, uint64_t value)
{
	if (is_there)
		put(file, out, value, 8);
}

/* From the task to the CPU: a sample and a trailer have these in the same order. */
static void put_stamp(const struct perf_file *file, struct text *out, uint64_t parts, struct made_stamp stamp,
		      uint64_t address)
{
	if (parts & SAMPLE_TID) {
		put(file, out, (uint32_t)(stamp.process ? stamp.process : stamp.task), 4);
		put(file, out, (uint32_t)stamp.task, 4);
	}
	put_word(file, out, parts & SAMPLE_TIME, stamp.time);
	put_word(file, out, parts & SAMPLE_ADDR, address);
	put_word(file, out, parts & SAMPLE_ID, made_id(stamp.attr, stamp.cpu));
	put_word(file, out, parts & SAMPLE_STREAM_ID, FILLER);
	if (parts & SAMPLE_CPU) {
		put(file, out, stamp.cpu, 4);
		put(file, out, 0, 4);
	}
}

static void put_counters(struct perf_file *file, struct text *out, const struct made_sample *sample)
{
	uint64_t format = file->attrs[sample->stamp.attr].read_format;
	uint32_t count = format & READ_GROUP ? attr_count(file) : 1;

	put(file, out, format & READ_GROUP ? count : sample->counters[0], 8);
	put_word(file, out, format & READ_TIME_ENABLED, FILLER);
	put_word(file, out, format & READ_TIME_RUNNING, FILLER);
	for (uint32_t i = 0; i < count; i++) {
		put_word(file, out, format & READ_GROUP, sample->counters[i]);
		put_word(file, out, format & READ_ID, made_id(i, sample->stamp.cpu));
		put_word(file, out, format & READ_LOST, FILLER);
	}
}

static void put_registers(struct perf_file *file, struct text *out, uint64_t are_there)
{
	uint32_t abi = are_there ? random_below(&file->random, 3) : 0;

	put_word(file, out, are_there, abi);
	text_repeat(out, FILLER, abi ? 8 * REGISTER_COUNT : 0);
}

static void put_tail(struct perf_file *file, struct text *out, const struct made_attr *attr, const uint64_t *values)
{
	uint64_t parts = attr->parts;
	uint32_t stack_size = parts & SAMPLE_STACK_USER ? 8 * random_below(&file->random, 5) : 0;

	if (parts & SAMPLE_BRANCH_STACK) {
		put(file, out, values[VALUE_BRANCHES], 8);
		put_word(file, out, attr->branch_sample_type & BRANCH_HW_INDEX, FILLER);
		text_repeat(out, FILLER,
			    (ptrdiff_t)values[VALUE_BRANCHES] * (attr->branch_sample_type & BRANCH_COUNTERS ? 32 : 24));
	}
	put_registers(file, out, parts & SAMPLE_REGS_USER);
	put_word(file, out, parts & SAMPLE_STACK_USER, stack_size);
	text_repeat(out, FILLER, stack_size);
	put_word(file, out, stack_size, stack_size);
	put_word(file, out, parts & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT), values[VALUE_WEIGHT]);
	put_word(file, out, parts & SAMPLE_DATA_SRC, values[VALUE_DATA_SOURCE]);
	put_word(file, out, parts & SAMPLE_TRANSACTION, values[VALUE_TRANSACTION]);
	put_registers(file, out, parts & SAMPLE_REGS_INTR);
	put_word(file, out, parts & SAMPLE_PHYS_ADDR, values[VALUE_PHYSICAL_ADDRESS]);
	put_word(file, out, parts & SAMPLE_CGROUP, values[VALUE_CGROUP]);
	put_word(file, out, parts & SAMPLE_DATA_PAGE_SIZE, values[VALUE_DATA_PAGE_SIZE]);
	put_word(file, out, parts & SAMPLE_CODE_PAGE_SIZE, values[VALUE_CODE_PAGE_SIZE]);
	put_word(file, out, parts & SAMPLE_AUX, 0);
}

static struct text *records_for(struct perf_file *file, struct made_stamp stamp)
{
	attr_count(file);
	return &file->records[file->folder_version && stamp.time ? 1 + stamp.cpu : 0];
}

void perf_file_sample(struct perf_file *file, const struct made_sample *sample)
{
	struct text *out = records_for(file, sample->stamp);
	const struct made_attr *attr = &file->attrs[sample->stamp.attr];
	size_t start = begin_record(file, out, RECORD_SAMPLE, sample->is_kernel ? MISC_KERNEL : MISC_USER), depth = 0;

	put_word(file, out, attr->parts & SAMPLE_IDENTIFIER, made_id(sample->stamp.attr, sample->stamp.cpu));
	put_word(file, out, attr->parts & SAMPLE_IP, sample->ip);
	put_stamp(file, out, attr->parts, sample->stamp, sample->values[VALUE_ADDRESS]);
	put_word(file, out, attr->parts & SAMPLE_PERIOD, sample->values[VALUE_PERIOD]);
	if (attr->parts & SAMPLE_READ)
		put_counters(file, out, sample);
	while (sample->chain && sample->chain[depth])
		depth++;
	put_word(file, out, attr->parts & SAMPLE_CALLCHAIN, depth);
	for (size_t i = 0; i < depth; i++)
		put_word(file, out, attr->parts & SAMPLE_CALLCHAIN, sample->chain[i]);
	if (sample->raw.len) {
		put(file, out, sample->raw.len, 4);
		text_add(out, sample->raw);
	} else if (attr->parts & SAMPLE_RAW) {
		uint32_t size = 4 + 8 * random_below(&file->random, 4);

		put(file, out, size, 4);
		text_repeat(out, FILLER, size);
	}
	put_tail(file, out, attr, sample->values);
	end_record(file, out, start);
}

void perf_file_record(struct perf_file *file, uint32_t type, uint16_t misc, struct made_stamp stamp, const char *sizes,
		      const uint64_t *numbers, const char *name)
{
	struct text *out = records_for(file, stamp);
	uint64_t parts = type < RECORD_FIRST_OF_TOOL ? file->attrs[stamp.attr].parts : 0;
	size_t start = begin_record(file, out, type, misc);

	for (; *sizes; sizes++)
		put(file, out, *numbers++, (unsigned)(*sizes - '0'));
	if (name)
		put_padded(out, name);
	put_stamp(file, out, parts & ~(uint64_t)SAMPLE_ADDR, stamp, 0);
	put_word(file, out, parts & SAMPLE_IDENTIFIER, made_id(stamp.attr, stamp.cpu));
	end_record(file, out, start);
}

void perf_file_id_index(struct perf_file *file, uint32_t cpus)
{
	struct text *out = records_for(file, STAMP(0));
	size_t start = begin_record(file, out, RECORD_ID_INDEX, 0);

	put(file, out, (uint64_t)attr_count(file) * cpus, 8);
	for (uint32_t i = 0; i < attr_count(file) * cpus; i++) {
		put(file, out, made_id(i / cpus, i % cpus), 8);
		put(file, out, i % cpus, 8);
		put(file, out, i % cpus, 8);
		put(file, out, UINT64_MAX, 8);
	}
	end_record(file, out, start);
}

void perf_file_comm(struct perf_file *file, struct made_stamp stamp, const char *name)
{
	ADD_RECORD(file, RECORD_COMM, 0, stamp, name, "44", stamp.task, stamp.task);
}

void perf_file_fork(struct perf_file *file, struct made_stamp stamp, int32_t child)
{
	ADD_RECORD(file, RECORD_FORK, 0, stamp, NULL, "44448", child, stamp.task, child, stamp.task, stamp.time);
}

void perf_file_build_id(struct perf_file *file, const char *path, const struct build_id *id)
{
	struct text *out = &file->build_ids;
	size_t start = begin_record(file, out, RECORD_BUILD_ID, path[0] == '[' ? MISC_KERNEL : MISC_USER);

	put(file, out, UINT32_MAX, 4);
	text_add(out, (struct slice){ (const char *)id->bytes, LONGEST_BUILD_ID });
	put(file, out, 0, 4);
	put_padded(out, path);
	end_record(file, out, start);
}

static void put_attr(const struct perf_file *file, struct text *out, uint32_t number)
{
	const struct made_attr *attr = &file->attrs[number];
	uint32_t size = file->attr_size ? file->attr_size : USUAL_ATTR_SIZE;
	uint64_t flags = attr->flags | 1 << FLAG_SAMPLE_ID_ALL | (uint64_t)file->is_backward << FLAG_WRITE_BACKWARD;
	const uint64_t before_flags[] = { attr->config ? attr->config : number, MADE_PERIOD, attr->parts,
					  attr->read_format };
	const uint64_t after_flags[] = { 0, 0, 0, attr->branch_sample_type, REGISTERS, 0, REGISTERS };
	size_t start = out->len;

	put(file, out, ATTR_SOFTWARE, 4);
	put(file, out, size, 4);
	for (size_t i = 0; i < COUNT_OF(before_flags); i++)
		put(file, out, before_flags[i], 8);
	for (unsigned byte = 0; byte < 8; byte++) {
		unsigned bits = 0;

		for (unsigned bit = 0; bit < 8; bit++)
			bits |= (flags >> (8 * byte + bit) & 1) << (file->machine.is_big_endian ? 7 - bit : bit);
		put(file, out, bits, 1);
	}
	for (size_t i = 0; i < COUNT_OF(after_flags); i++)
		put(file, out, after_flags[i], 8);
	text_repeat(out, '\0', size);
	out->len = start + size;
}

static void put_ids(const struct perf_file *file, struct text *out, uint32_t attr)
{
	for (uint32_t cpu = 0; cpu < MADE_CPUS; cpu++)
		put(file, out, made_id(attr, cpu), 8);
}

/* One stream that is flushed anywhere and never ended, so that records straddle; with plain records in between. */
static void put_records(struct perf_file *file, struct text *out, struct slice records)
{
	enum { MOST_PACKED = 40000 };

	if (!file->packing) {
		text_add(out, records);
		return;
	}
	ZSTD_CCtx *packer = ZSTD_createCCtx();

	while (records.len) {
		size_t size = 1 + random_below(&file->random, MIN(records.len, MOST_PACKED));
		size_t start = begin_record(file, out, file->packing, 0);

		put_word(file, out, file->packing == RECORD_COMPRESSED2, 0);
		ZSTD_outBuffer packed = { .dst = text_room(out, UINT16_MAX), .size = UINT16_MAX };

		ZSTD_compressStream2(packer, &packed, &(ZSTD_inBuffer){ .src = records.at, .size = size },
				     ZSTD_e_flush);
		out->len += packed.pos;
		if (file->packing == RECORD_COMPRESSED2) {
			patch_integer(out->at + start + 8, file->machine, packed.pos, 8);
			text_repeat(out, '\0', (ptrdiff_t)(-packed.pos % 8));
		}
		end_record(file, out, start);
		end_record(file, out, begin_record(file, out, RECORD_FINISHED_ROUND, 0));
		records = slice_from(records, size);
	}
	ZSTD_freeCCtx(packer);
}

static void put_pipe(struct perf_file *file, struct text *out)
{
	put(file, out, PERF_PIPE_HEADER_SIZE, 8);
	for (uint32_t i = 0; i < attr_count(file); i++) {
		size_t start = begin_record(file, out, RECORD_ATTR, 0);

		put_attr(file, out, i);
		put_ids(file, out, i);
		end_record(file, out, start);
	}
	put_records(file, out, text_slice(&file->records[0]));
}

static void put_features(const struct perf_file *file, struct text *out)
{
	enum { BITMAP_AT = 72 };
	SCOPED(text) host = { 0 };
	SCOPED(text) version = { 0 };
	SCOPED(text) clock = { 0 };
	const char *name = file->host_name ? file->host_name : "made-up";

	put(file, &host, strlen(name) / 8 * 8 + 8, 4);
	put_padded(&host, name);
	put_word(file, &version, file->folder_version, file->folder_version);
	put_word(file, &clock, file->time_of_day, 0);
	put_word(file, &clock, file->time_of_day, file->time_of_day);
	put_word(file, &clock, file->time_of_day, 0);
	const struct text *sections[FEATURE_KNOWN_COUNT] = { [FEATURE_BUILD_ID] = &file->build_ids,
							     [FEATURE_HOSTNAME] = &host,
							     [FEATURE_DIR_FORMAT] = &version,
							     [FEATURE_CLOCK_DATA] = &clock };
	uint64_t bitmap = 0;
	size_t entry = out->len;

	text_repeat(out, '\0', (ptrdiff_t)(clock.len ? 4 : 3) * 16);
	for (unsigned i = 0; i < COUNT_OF(sections); i++) {
		if (!sections[i] || !sections[i]->len)
			continue;
		bitmap |= UINT64_C(1) << i;
		patch_integer(out->at + entry, file->machine, out->len, 8);
		patch_integer(out->at + entry + 8, file->machine, sections[i]->len, 8);
		entry += 16;
		text_add(out, text_slice(sections[i]));
	}
	patch_integer(out->at + BITMAP_AT, file->machine, bitmap, 8);
}

void perf_file_bytes(struct perf_file *file, struct text *out)
{
	enum { IDS_SIZE = 8 * MADE_CPUS };
	uint32_t count = attr_count(file);

	text_string(out, file->machine.is_big_endian ? PERF_MAGIC_BIG_ENDIAN : PERF_MAGIC);
	if (file->is_pipe) {
		put_pipe(file, out);
		return;
	}
	text_repeat(out, '\0', PERF_HEADER_SIZE - 8);
	for (uint32_t i = 0; i < count; i++)
		put_ids(file, out, i);
	size_t attrs_at = out->len;

	for (uint32_t i = 0; i < count; i++) {
		put_attr(file, out, i);
		put(file, out, PERF_HEADER_SIZE + i * IDS_SIZE, 8);
		put(file, out, IDS_SIZE, 8);
	}
	size_t data_at = out->len, attrs_size = data_at - attrs_at;

	/* Data of no size would mean a recording that was not finished. */
	end_record(file, out, begin_record(file, out, RECORD_FINISHED_ROUND, 0));
	put_records(file, out, text_slice(&file->records[0]));
	const uint64_t header[] = { PERF_HEADER_SIZE, attrs_size / count, attrs_at, attrs_size,
				    data_at,	      out->len - data_at };

	for (size_t i = 0; i < COUNT_OF(header); i++)
		patch_integer(out->at + 8 + 8 * i, file->machine, header[i], 8);
	put_features(file, out);
}

const char *perf_file_write(struct perf_file *file, const char *name)
{
	SCOPED(text) bytes = { 0 };

	perf_file_bytes(file, &bytes);
	scratch_write(text_slice(&bytes), file->folder_version ? "%s/data" : "%s", name);
	for (unsigned cpu = 0; file->folder_version && cpu < MADE_CPUS; cpu++) {
		bytes.len = 0;
		put_records(file, &bytes, text_slice(&file->records[1 + cpu]));
		scratch_write(text_slice(&bytes), "%s/data.%u", name, cpu);
	}
	return scratch_path(name);
}

void perf_file_free(struct perf_file *file)
{
	for (size_t i = 0; i < COUNT_OF(file->records); i++)
		text_free(&file->records[i]);
	text_free(&file->build_ids);
}
