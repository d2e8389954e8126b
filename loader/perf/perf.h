/*
 * The parts of the perf.data reader share this state.
 *
 * Records are in no order, and only a walk over all of them tells where each begins. So a serial scan cuts each file
 * into blocks, which are ordered as loader/index/reorder.h describes. Side-band records (comm, fork, mmap and the like)
 * get blocks and streams of their own. A pipe that is followed has the same scan, in the rounds of loader/live.h.
 */
#pragma once

#include "base/containers/string_table.h"
#include "loader/io/spool.h"
#include "loader/perf/cut_section.h"
#include "loader/perf/layout.h"
#include "loader/perf/rowless.h"
#include "loader/reader.h"
#include "loader/symbols/mappings.h"

enum { PERF_MOST_ATTRS = 16384, PERF_MOST_FILES = 4096, PERF_LARGEST_SECTION = 1 << 30 };

struct perf_attr {
	uint32_t kind, size;
	uint64_t config, period, sample_type, read_format, flags;
	uint64_t branch_sample_type, user_registers, interrupt_registers;
	uint64_t config1, config2;
	uint32_t user_stack_size;
	int32_t clock;
	uint16_t most_frames;
	struct slice bytes;	 /* as the file has it */
	size_t ids_at, id_count; /* the first is an offset in stored_ids */
	uint8_t time_at, cpu_at; /* offsets in a sample; 0 if it has none */
	const char *name;	 /* NULL until the file names it */

	/*
	 * These are the event types of its samples, and of its counter's changes when another event's sample reads it.
	 */
	uint16_t type, counted_type;
	bool has_raw_payload;
	bool is_off_cpu;	 /* it is the event of `perf record --off-cpu` */
	bool has_partial_chains; /* see chains.h */
	bool has_inner_sample;	 /* its raw bytes hold the true task, period and call chain */
};

/* Returns the SAMPLE_* parts that the event's rows have, including those of an inner sample. */
static inline uint64_t attr_shown_parts(const struct perf_attr *attr)
{
	const uint64_t inner = SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD | SAMPLE_CALLCHAIN;

	return attr->has_inner_sample ? (attr->sample_type | inner) & ~(uint64_t)SAMPLE_RAW : attr->sample_type;
}

static inline bool attr_has(const struct perf_attr *attr, unsigned flag)
{
	return attr->flags >> flag & 1;
}

struct perf_format {
	const char *system;
	struct slice text;
};

struct perf_build_id {
	const char *path;
	struct build_id id;
	bool is_kernel;
	struct slice bytes; /* the entry as the file has it */
};

/* This is where an export finds a feature's section again: in memory, or else in the file. */
struct stored_feature {
	const char *bytes;
	uint64_t offset, size;
};

/* This is where the recording says that the kernel or a module lay. */
struct kernel_part {
	const char *name; /* of the module, or of the kernel's symbol at @address */
	uint64_t address, size;
	struct build_id build_id;
};

/* This is a record of the prelude that can be read only once all the attrs are known. */
struct waiting_record {
	const char *bytes;
	uint64_t offset;
};

/* These are the user's halves of call chains that the kernel recorded later. Equal ones are kept once. */
struct deferred_chains {
	struct idmap cookies;
	VEC(uint32_t) chain_numbers; /* by cookie */
	struct string_table chains;
};

struct perf {
	struct source *source;
	bool swap, is_pipe_format;
	struct buffer *buffer;
	VEC(struct perf_input *) inputs;
	struct arena arena;
	VEC(struct waiting_record) waiting;

	/* These do not change once the file is open. */
	bool is_open;
	VEC(struct perf_attr) attrs;
	struct idmap ids;
	VEC(uint32_t) attr_of_id;
	VEC(uint16_t) cpu_of_id;   /* CPU_UNKNOWN if it is not recorded, or the event follows a thread */
	uint64_t buffer_count;	   /* of perf's ring buffers; 0 if it is not recorded */
	struct error missing_file; /* set if a data file of the directory is missing or cannot be opened */
	int64_t time_offset;
	bool has_time, has_cpus, has_trailers, reads_counters, is_backward;
	uint16_t side_band_types[RECORD_FIRST_OF_TOOL]; /* 0 for a record that is not shown */
	uint16_t unknown_type;				/* for a sample whose event is not known */
	struct idmap format_ids;
	VEC(struct perf_format) formats;
	VEC(struct slice) texts;
	VEC(struct perf_build_id) build_ids;
	struct property_list features;
	const char *host_name, *architecture;
	uint64_t folder_version;
	bool is_folder_format, is_compressed, has_tracing_data;
	const char *copied_kallsyms;
	struct kernel_part kernel;
	VEC(struct kernel_part) modules;
	struct cut_section cut;

	/* Only an export needs these, and they do not change either. */
	struct text stored_ids, guest_build_ids;
	struct stored_feature stored_features[FEATURE_COUNT];

	/* The scans of all the files add to these. */
	pthread_mutex_t lock;
	struct mappings mappings;
	struct deferred_chains deferred;
	struct spool spool;
	struct rowless_store rowless;
	VEC(struct mapping_doubt) doubts; /* all that the mappings have been told of */
	_Atomic(size_t) inputs_left;
	atomic_bool is_concluding;
	const char *_Atomic symbols_path; /* where the kernel's symbols came from, once loaded */
};

/* An overwrite buffer has its newest records first, and the mappings come last, so such a pipe is read whole. */
static inline bool perf_will_grow(const struct perf *perf)
{
	return perf->source->options.follows && !perf->is_backward;
}

static inline int64_t perf_shown_time(const struct perf *perf, int64_t time)
{
	return UNLIKELY(time == NO_TIME) ? NO_TIME : (int64_t)((uint64_t)time + (uint64_t)perf->time_offset);
}

static inline struct slice perf_keep(struct perf *perf, struct slice bytes)
{
	return arena_slice(&perf->arena, bytes);
}

static inline const char *perf_keep_string(struct perf *perf, struct slice bytes)
{
	return arena_string(&perf->arena, slice_until_nul(bytes));
}

/* Links @row to @text, which must last as long as the recording. */
static inline void perf_link_text(struct perf *perf, struct property *row, struct slice text)
{
	property_list_link(row, LINK_TEXT, source_add_text(perf->source, (uint32_t)perf->texts.count));
	vec_push(perf->texts, text);
}

/* Works out when the recording was made. @last is its latest time. */
struct recording_date perf_date(const struct perf *perf, int64_t last);

/*
 * A pipe or a compressed recording has no build ids. So this tells by the host's name, the kernel's release, and the
 * file's having been written since this boot.
 */
bool perf_seems_of_running_kernel(const struct perf *perf);

/* This is the decode() of reader_ops. */
void perf_decode(const struct block *block, struct events *out);
