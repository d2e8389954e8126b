/* This reads a binary's functions from the best symbol table that can be found for it. */
#pragma once

#include "loader/binaries/binary.h"
#include "loader/binaries/elf_file.h"

/* Fills and sorts the binary's functions. Returns false if there are only those that it exports. */
bool elf_symbols_read(struct binary *binary, Elf *mapped);
