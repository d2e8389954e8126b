/* A call into another library goes through an entry of the procedure linkage table, which has no symbol. */
#pragma once

#include "loader/binaries/elf_file.h"
#include "loader/binaries/function_table.h"

/* Adds each entry whose target is certain. The table must be sorted, and stays so. */
void plt_add_entries(struct function_table *table, Elf *elf);
