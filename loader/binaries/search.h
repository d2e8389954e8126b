/* This finds a binary's files on this machine, and proves that they are the recorded ones. Hold the search's lock. */
#pragma once

#include "loader/binaries/binary.h"
#include "loader/binaries/elf_file.h"

/* Gives no file, and sets @why_not, unless one is proven. */
struct elf_file search_mapped_file(const struct binary *binary, enum namelessness *why_not);

/* Gives the file that has what was stripped from @mapped, or none. */
struct elf_file search_debug_file(const struct binary *binary, Elf *mapped);

/* Gives the file of DWARF that dwz shared out among several debug files, or none. */
struct elf_file search_shared_debug_file(const struct binary *binary, const char *path, const struct build_id *id);

/* Returns a descriptor of the binary's perf-PID.map; or -1, and sets @why_not. */
int search_jit_map(const struct binary *binary, enum namelessness *why_not);

/* Returns the build id of the running kernel's vdso, for programs of this one's word size. */
struct build_id search_own_vdso_id(void);
