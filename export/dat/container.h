/* The layout of a trace.dat around its pages, in either version. */
#pragma once

#include "export/writer.h"
#include "loader/reader.h"
#include "loader/tracecmd/layout.h"

struct dat_output {
	struct export *export;
	unsigned version;
	enum codec codec;
	enum codec_effort effort;
	bool swap;
	uint64_t size; /* the bytes written so far */
};

struct cpu_plan {
	uint32_t id;
	void *pages; /* whatever write_pages() needs to find them */
	uint64_t offset, size;
};

struct buffer_plan {
	const struct buffer *buffer;
	const char *clock;
	uint32_t page_size;
	VEC(struct cpu_plan) cpus; /* those that have pages */
	uint64_t offset;
};

/* A plan is all that goes into the file. Its texts are borrowed, or are in @arena. */
struct dat_plan {
	const struct source *source;
	struct dat_headers input; /* all zeros unless the source is a trace.dat */
	uint32_t page_size, cpu_count;
	uint8_t recorder_long_size;
	VEC(struct stored_format) formats;
	struct slice kallsyms, printk, saved_names;
	VEC(struct dat_option) options;	 /* all but those that point at places in the file */
	VEC(struct dat_option) sections; /* BTF and the modules, which only version 7 can hold */
	VEC(struct buffer_plan) buffers; /* one for each of the recording's */
	struct arena arena;

	/*
	 * This writes the CPU's pages with dat_output_write(), as dat_output_pack() gives them, and counts the chunks.
	 */
	bool (*write_pages)(void *context, const struct cpu_plan *cpu, uint32_t *chunks);
	void *context;
};

struct dat_output dat_output_for(struct export *export, enum codec_effort effort);

bool dat_output_write(struct dat_output *output, struct slice bytes);

/*
 * Turns @plain into a chunk as the file stores it, in an empty @stored. Without compression it swaps the two texts. Any
 * thread may call it.
 */
void dat_output_pack(const struct dat_output *output, struct text *plain, struct text *stored);

bool dat_output_write_file(struct dat_output *output, struct dat_plan *plan);
