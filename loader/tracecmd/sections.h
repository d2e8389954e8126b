/* This module reads version 7's sections and compressed chunks, and the texts that are loaded on demand. */
#pragma once

#include "loader/tracecmd/dat.h"

struct dat_section {
	uint16_t id;
	bool is_compressed;
	uint32_t description;
	uint64_t body, size; /* the body's file offset, and its stored size */
};

struct dat_chunk {
	uint64_t offset; /* of its header */
	uint32_t stored_size, plain_size;
};

/* Returns a name such as "KALLSYMS", or NULL for a number that we do not know. */
const char *dat_id_name(unsigned id);
const char *dat_section_name(unsigned id); /* never NULL */

/* The body may reach past the end of the file. */
bool dat_section_header(const struct dat *dat, uint64_t offset, struct dat_section *section, struct error *err);
bool dat_section_expect(const struct dat *dat, uint64_t offset, enum dat_id id, struct dat_section *section,
			struct error *err);

/* Read a section into @bytes, unpacked, and return a cursor over them. On failure the cursor has failed too. */
struct cursor dat_section_open(const struct dat *dat, uint64_t offset, enum dat_id id, struct text *bytes,
			       struct error *err);

/* dat_search() finds the first offset before @end that satisfies @probe. The probe gets DAT_PROBED_SIZE bytes. */
enum { DAT_PROBED_SIZE = DAT_SECTION_HEADER_SIZE };
typedef bool dat_probe(const struct dat *dat, const void *context, const char *bytes, uint64_t offset, uint64_t end);
bool dat_search(const struct dat *dat, uint64_t from, uint64_t end, dat_probe *probe, const void *context,
		uint64_t *found);

/* This fails unless the chunk lies wholly inside the file. */
bool dat_chunk_header(const struct dat *dat, uint64_t offset, struct dat_chunk *chunk, struct error *err);
/* Searches from @from for what looks like a chunk of whole pages that ends by @end. */
bool dat_find_chunk(const struct dat *dat, uint64_t from, uint64_t end, uint32_t page_size, uint64_t *found);

uint32_t dat_add_text(struct dat *dat, struct dat_text text);
bool dat_load_text(struct source *source, uint32_t number, struct text *out, struct error *err);

/* Add the list of all sections to the header's facts. */
void dat_describe_sections(struct dat *dat, uint64_t first_offset);

/* Rounds @offset up to a page boundary, which is where a recorder begins a CPU's data. */
uint64_t dat_page_after(const struct dat *dat, uint64_t offset);
