/* Writes a perf.data: a file, a pipe's stream or a directory, in either byte order, plain or compressed. */
#pragma once

#include "base/containers/vec.h"
#include "loader/binaries/build_id.h"
#include "loader/perf/records.h"
#include "tests/support/layout.h"
#include "tests/support/random.h"

enum { MADE_CPUS = 8, MADE_ATTRS = 3, MADE_PERIOD = 77 };

#define USUAL_PARTS (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU)

/* Number N is the software event of that number: cpu-clock, task-clock, page-faults. */
struct made_attr {
	uint64_t parts, read_format, branch_sample_type;
	uint64_t config; /* if it is to be another event */
	uint64_t flags;
};

struct made_stamp {
	uint64_t time;
	int32_t task, process; /* a process of 0 is the task's own */
	uint32_t cpu, attr;
};

struct made_sample {
	struct made_stamp stamp;
	uint64_t ip;
	bool is_kernel;
	uint64_t values[SAMPLE_VALUE_COUNT];
	uint64_t counters[MADE_ATTRS];
	const uint64_t *chain; /* ends with 0 */
	struct slice raw;      /* 4 bytes over a multiple of 8; if it is empty, filler is made up */
};

/* Set what matters before adding records. All zeros is a plain little-endian file with one event of the usual parts. */
struct perf_file {
	struct machine machine;
	struct made_attr attrs[MADE_ATTRS];
	uint32_t attr_size;
	bool is_pipe, is_backward;
	enum perf_record_type packing; /* RECORD_COMPRESSED, RECORD_COMPRESSED2 or 0 */
	uint64_t folder_version;       /* with one, each CPU's records go to a file of their own */
	const char *host_name;
	uint64_t time_of_day; /* at the time 0; if it is 0, the file does not tell */
	struct random random; /* for the sizes of what is only to be skipped, and of compressed records */

	/* The builder's own. */
	struct text records[1 + MADE_CPUS], build_ids;
};

void perf_file_sample(struct perf_file *file, const struct made_sample *sample);

/* Each digit of @sizes is the size of one of @numbers. @name may be NULL. Those with no time go to the main file. */
void perf_file_record(struct perf_file *file, uint32_t type, uint16_t misc, struct made_stamp stamp, const char *sizes,
		      const uint64_t *numbers, const char *name);
#define ADD_RECORD(file, type, misc, stamp, name, sizes, ...) \
	perf_file_record(file, type, misc, stamp, sizes, (const uint64_t[]){ __VA_ARGS__ }, name)
#define STAMP(...) ((struct made_stamp){ .time = __VA_ARGS__ })

/* That of an event on a CPU. */
uint64_t made_id(uint32_t attr, uint32_t cpu);
/* An ID_INDEX record, which says that the first @cpus were recorded. */
void perf_file_id_index(struct perf_file *file, uint32_t cpus);
void perf_file_comm(struct perf_file *file, struct made_stamp stamp, const char *name);
/* @stamp is the parent's. */
void perf_file_fork(struct perf_file *file, struct made_stamp stamp, int32_t child);
/* Listed in the header. */
void perf_file_build_id(struct perf_file *file, const char *path, const struct build_id *id);

/* The main file; @out must be empty. */
void perf_file_bytes(struct perf_file *file, struct text *out);
/* The file or the directory, as @name in the scratch folder. Returns its path. */
const char *perf_file_write(struct perf_file *file, const char *name);
void perf_file_free(struct perf_file *file);
