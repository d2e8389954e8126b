/* An ELF file that libelf has open. It is read and never mapped, as a mapped file that shrinks would raise SIGBUS. */
#pragma once

#include <gelf.h>

#include "base/io/file.h"
#include "loader/binaries/build_id.h"

/* A zeroed struct is no file. */
struct elf_file {
	Elf *elf;
	int fd;
	bool has_fd;
	struct text image; /* the bytes, if they are in memory */
};

/* Returns -1 for all but a regular file, as opening a device can have side effects. */
int open_regular_file(const char *path);

/* These give no file unless the bytes are ELF. They take over @fd, which may be -1, and @image. */
struct elf_file elf_file_of_descriptor(int fd);
struct elf_file elf_file_of_image(struct text image);

/* Closes the descriptor, so that many files can be kept. The sections that have been read stay. */
void elf_file_stop_reading(struct elf_file *file);
void elf_file_free(struct elf_file *file);

struct build_id elf_build_id(Elf *elf);

/* Returns the next section of this type after @section, or the first if @section is NULL. */
Elf_Scn *elf_next_section(Elf *elf, Elf_Scn *section, unsigned type, GElf_Shdr *header);

/* Returns NULL if there is no such section, or the file leaves out its bytes. */
Elf_Scn *elf_named_section(Elf *elf, const char *name, GElf_Shdr *header);

/* The bytes last as long as the file. They are empty if @section is NULL or cannot be read. */
struct slice elf_section_bytes(Elf_Scn *section);
