#include "loader/binaries/binary.h"

#include "loader/binaries/debug_info.h"
#include "loader/binaries/elf_symbols.h"
#include "loader/binaries/jit_map.h"
#include "loader/binaries/search.h"
#include "loader/binaries/unwind_rules.h"

static void load_elf(struct binary *binary)
{
	SCOPED(elf_file) mapped = search_mapped_file(binary, &binary->namelessness);
	GElf_Phdr header;

	if (!mapped.elf)
		return;
	for (int i = 0; gelf_getphdr(mapped.elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec_push(binary->segments,
				 (struct segment){ header.p_offset, header.p_filesz, header.p_vaddr });
	bool is_whole = elf_symbols_read(binary, mapped.elf);

	binary->namelessness = is_whole ? NAMELESS_UNLISTED : NAMELESS_STRIPPED;
	if (!binary->segments.count)
		binary->namelessness = NAMELESS_DAMAGED;
}

static void load_jit(struct binary *binary)
{
	vec_push(binary->segments, (struct segment){ .size = UINT64_MAX });
	binary->namelessness = jit_map_read(binary);
}

bool binary_address(struct binary *binary, uint64_t offset, uint64_t *address)
{
	if (!binary->is_loaded) {
		pthread_mutex_lock(&binary->search->lock);
		if (!binary->is_loaded)
			(binary->is_jit ? load_jit : load_elf)(binary);
		binary->is_loaded = true;
		pthread_mutex_unlock(&binary->search->lock);
	}
	if (binary->counts_in_memory && binary->segments.count) {
		*address = offset - binary->segments.at[0].offset + binary->segments.at[0].address;
		return true;
	}
	vec_each(segment, binary->segments) {
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool binary_find(struct binary *binary, uint64_t offset, struct symbol *found)
{
	uint64_t address;
	struct code_symbol *function =
		binary_address(binary, offset, &address) ? function_table_find(&binary->functions, address) : NULL;

	if (!function) {
		binary->has_lacked_name = true;
		return false;
	}
	*found = (struct symbol){ .name = function_shown_name(&binary->functions, function, &binary->search->lock),
				  .module = binary->name,
				  .address = offset - (address - function->address) - function->bytes_before,
				  .size = function->bytes_before + function->size };
	return true;
}

void binary_free(struct binary *binary)
{
	vec_free(binary->segments);
	function_table_free(&binary->functions);
	unwind_table_free(binary->unwind_table);
	debug_info_free(binary->debug_info);
}
