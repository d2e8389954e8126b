#include "loader/binaries/elf_symbols.h"

#include <lzma.h>

#include "loader/binaries/plt.h"
#include "loader/binaries/search.h"

enum { LARGEST_MINI_DEBUG_INFO = 256 << 20, UNPACKING_STEP = 256 << 10 };

/* A longer name ranks no higher, so that measuring it takes no longer. */
enum { LONGEST_RANKED_NAME = 1024 };

/* Names are ranked as perf does: not weak, then global, then with fewer leading underscores, then longer. */
static int rank_of_name(const GElf_Sym *symbol, const char *name)
{
	int binding = GELF_ST_BIND(symbol->st_info), underscores = 0;

	while (underscores < UINT8_MAX && name[underscores] == '_')
		underscores++;
	return (symbol->st_size > 0) << 30 | (binding != STB_WEAK) << 29 | (binding == STB_GLOBAL) << 28 |
	       (UINT8_MAX - underscores) << 16 | (int)strnlen(name, LONGEST_RANKED_NAME);
}

/*
 * Code in assembler often has no size, and no type either. It may reach to the end of its section, unless the table
 * leaves out the functions that could follow it. Returns 0 for a symbol that is not code.
 */
static uint64_t size_of_code(Elf *elf, const GElf_Sym *symbol, const char *name, bool is_whole_table)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
	GElf_Shdr section;

	if (is_function && symbol->st_size)
		return symbol->st_size;
	/* "$x" and ".L1" are notes of the assembler's own. */
	if ((!is_whole_table && !symbol->st_size) || (!is_function && type != STT_NOTYPE) || strchr("$.", name[0]) ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) || !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section.sh_addr >= section.sh_size)
		return 0;
	return symbol->st_size ? symbol->st_size : section.sh_addr + section.sh_size - symbol->st_value;
}

/* Returns true if the file has such a table with any function in it. @elf may be NULL. */
static bool read_table(struct function_table *table, Elf *elf, unsigned type, bool is_whole)
{
	GElf_Ehdr file_header;
	GElf_Shdr header;
	Elf_Scn *section = gelf_getehdr(elf, &file_header) ? elf_next_section(elf, NULL, type, &header) : NULL;
	size_t count_before = table->all.count;
	GElf_Sym symbol;

	if (!section)
		return false;
	struct slice strings = elf_section_bytes(elf_getscn(elf, header.sh_link));
	const char *names = arena_string(&table->arena, strings);
	Elf_Data *data = elf_getdata(section, NULL);

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = symbol.st_name < strings.len ? names + symbol.st_name : "";
		uint64_t size =
			name[0] && symbol.st_shndx != SHN_UNDEF ? size_of_code(elf, &symbol, name, is_whole) : 0;

		/* The lowest bit of an ARM address tells the instruction set. */
		if (file_header.e_machine == EM_ARM)
			symbol.st_value &= ~UINT64_C(1);
		if (size)
			vec_push(table->all, (struct code_symbol){ .address = symbol.st_value,
								   .size = size,
								   .name = name,
								   .rank = rank_of_name(&symbol, name),
								   .index = i,
								   .is_label = !symbol.st_size });
	}
	return table->all.count > count_before;
}

/* MiniDebugInfo is a small ELF file, packed with xz, that has the functions which the dynamic table lacks. */
static struct elf_file unpack_mini_debug_info(Elf *elf)
{
	struct slice packed = elf_section_bytes(elf_named_section(elf, ".gnu_debugdata", &(GElf_Shdr){ 0 }));
	lzma_stream stream = { .next_in = (const uint8_t *)packed.at, .avail_in = packed.len };
	lzma_ret status = packed.len ? lzma_stream_decoder(&stream, LARGEST_MINI_DEBUG_INFO, 0) : LZMA_DATA_ERROR;
	struct text image = { 0 };

	while (status == LZMA_OK && image.len < LARGEST_MINI_DEBUG_INFO) {
		stream.next_out = (uint8_t *)text_room(&image, UNPACKING_STEP);
		stream.avail_out = UNPACKING_STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		image.len = (size_t)stream.total_out;
	}
	lzma_end(&stream);
	if (status != LZMA_STREAM_END)
		text_free(&image);
	return elf_file_of_image(image);
}

static bool read_for_stripped_file(struct binary *binary, Elf *mapped)
{
	SCOPED(elf_file) debug = search_debug_file(binary, mapped);

	if (read_table(&binary->functions, debug.elf, SHT_SYMTAB, true))
		return true;
	SCOPED(elf_file) mini = unpack_mini_debug_info(mapped);

	read_table(&binary->functions, mapped, SHT_DYNSYM, false);
	return read_table(&binary->functions, mini.elf, SHT_SYMTAB, false);
}

bool elf_symbols_read(struct binary *binary, Elf *mapped)
{
	bool is_whole =
		read_table(&binary->functions, mapped, SHT_SYMTAB, true) || read_for_stripped_file(binary, mapped);

	function_table_sort(&binary->functions);
	plt_add_entries(&binary->functions, mapped);
	return is_whole;
}
