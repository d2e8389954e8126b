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
	uint64_t size; /* so far */
};

struct cpu_plan {
	uint32_t id;
	void *pages; /* whatever write_pages() finds them by */
	uint64_t offset, size;
};

struct buffer_plan {
	const struct buffer *buffer;
	const char *clock;
	uint32_t page_size;
	VEC(struct cpu_plan) cpus; /* those that have pages */
	uint64_t offset;
};

/* All that goes into the file. Its texts are borrowed, or in @arena. */
struct dat_plan {
	const struct source *source;
	struct dat_headers input; /* all zeros unless the source is a trace.dat */
	uint32_t page_size, cpu_count;
	uint8_t recorder_long_size;
	VEC(struct stored_format) formats;
	struct slice kallsyms, printk, saved_names;
	VEC(struct dat_option) options;	 /* but for those that tell where things are */
	VEC(struct dat_option) sections; /* further ones, which only version 7 has */
	VEC(struct buffer_plan) buffers; /* one for each of the recording's */
	struct arena arena;

	/* Append the CPU's pages with dat_output_write(), as dat_output_pack() gives them, and count the chunks. */
	bool (*write_pages)(void *context, const struct cpu_plan *cpu, uint32_t *chunks);
	void *context;
};

struct dat_output dat_output_for(struct export *export, enum codec_effort effort);

bool dat_output_write(struct dat_output *output, struct slice bytes);

/* As the file stores a chunk, into an empty @stored. It may take over the memory of @plain. Any thread may call it. */
void dat_output_pack(const struct dat_output *output, struct text *plain, struct text *stored);

bool dat_output_write_file(struct dat_output *output, struct dat_plan *plan);
