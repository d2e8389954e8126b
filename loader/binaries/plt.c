#include "loader/binaries/plt.h"

#include "base/containers/idmap.h"
#include "base/io/bytes.h"

/* A slot is a word of the global offset table, which a relocation fills with a function's address. */
struct plt_reader {
	Elf *elf;
	struct function_table *table;
	const char *dynamic_names;
	size_t dynamic_names_size;
	struct idmap slots;
	VEC(const char *) targets; /* by slot; NULL where the function has no name */
	VEC(struct code_symbol) entries;
};

/* An indirect function's relocation has no symbol, but the address of the code that chooses it. */
static const char *target_of(const struct plt_reader *reader, Elf_Data *symbols, const GElf_Rela *relocation)
{
	const struct code_symbol *chooser = function_table_find(reader->table, (uint64_t)relocation->r_addend);
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info))
		return chooser && chooser->address == (uint64_t)relocation->r_addend ? chooser->name : NULL;
	if (!gelf_getsym(symbols, (int)GELF_R_SYM(relocation->r_info), &symbol) || !symbol.st_name ||
	    symbol.st_name >= reader->dynamic_names_size)
		return NULL;
	return reader->dynamic_names + symbol.st_name;
}

static void read_slots(struct plt_reader *reader, Elf_Data *symbols, const char *section_name, bool needs_symbols)
{
	Elf_Scn *section = elf_named_section(reader->elf, section_name, &(GElf_Shdr){ 0 });
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++)
		if ((GELF_R_SYM(relocation.r_info) || !needs_symbols) &&
		    idmap_add(&reader->slots, relocation.r_offset) == reader->targets.count)
			vec_push(reader->targets, target_of(reader, symbols, &relocation));
}

static void add_entry(struct plt_reader *reader, uint64_t address, uint64_t size, uint32_t slot)
{
	if (slot != IDMAP_ABSENT && reader->targets.at[slot])
		vec_push(reader->entries, (struct code_symbol){ .address = address,
								.size = size,
								.name = reader->targets.at[slot],
								.rank = INT32_MAX,
								.is_plt = true });
}

/* x86-64 has several kinds of table, in no fixed order. But each entry is a `jmp *SLOT(%rip)`, after any prefixes. */
static void read_x86_64_entries(struct plt_reader *reader, const char *section_name)
{
	enum { USUAL_SIZE = 16 };
	GElf_Shdr header = { 0 };
	struct slice code = elf_section_bytes(elf_named_section(reader->elf, section_name, &header));
	size_t size = header.sh_entsize == 8 ? 8 : USUAL_SIZE;

	for (size_t at = 0; at + size <= code.len; at += size) {
		struct slice rest = { code.at + at, size };

		slice_eat(&rest, "\xf3\x0f\x1e\xfa"); /* endbr64 */
		slice_eat(&rest, "\xf2");	      /* bnd */
		if (!slice_eat(&rest, "\xff\x25") || rest.len < sizeof(int32_t))
			continue;
		uint64_t next_instruction = header.sh_addr + (uint64_t)(rest.at - code.at) + sizeof(int32_t);
		uint64_t distance = extend(load_u32(rest.at, HOST_IS_BIG_ENDIAN), sizeof(int32_t), true);

		add_entry(reader, header.sh_addr + at, size, idmap_find(&reader->slots, next_instruction + distance));
	}
}

/* These machines have a heading and then one entry for each relocation, in order. The size shows whether that holds. */
static void read_ordered_entries(struct plt_reader *reader, unsigned machine)
{
	static const struct {
		unsigned machine, heading, entry;
	} layouts[] = { { EM_AARCH64, 32, 16 }, { EM_AARCH64, 32, 24 }, { EM_RISCV, 32, 16 }, { EM_S390, 32, 32 } };
	GElf_Shdr header;

	if (!elf_named_section(reader->elf, ".plt", &header))
		return;
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		uint64_t heading = layouts[i].heading, entry = layouts[i].entry;

		if (layouts[i].machine != machine || header.sh_size != heading + entry * reader->targets.count)
			continue;
		for (uint32_t slot = 0; slot < reader->targets.count; slot++)
			add_entry(reader, header.sh_addr + heading + entry * slot, entry, slot);
	}
}

void plt_add_entries(struct function_table *table, Elf *elf)
{
	GElf_Ehdr file_header;
	GElf_Shdr header;
	Elf_Scn *section = gelf_getehdr(elf, &file_header) ? elf_next_section(elf, NULL, SHT_DYNSYM, &header) : NULL;

	if (!section)
		return;
	struct slice names = elf_section_bytes(elf_getscn(elf, header.sh_link));
	struct plt_reader reader = { .elf = elf,
				     .table = table,
				     .dynamic_names = arena_string(&table->arena, names),
				     .dynamic_names_size = names.len };
	Elf_Data *symbols = elf_getdata(section, NULL);

	read_slots(&reader, symbols, ".rela.plt", false);
	if (file_header.e_machine == EM_X86_64) {
		read_slots(&reader, symbols, ".rela.dyn", true);
		read_x86_64_entries(&reader, ".plt");
		read_x86_64_entries(&reader, ".plt.sec");
		read_x86_64_entries(&reader, ".plt.got");
	} else {
		read_ordered_entries(&reader, file_header.e_machine);
	}
	vec_each(entry, reader.entries)
		vec_push(table->all, *entry);
	if (reader.entries.count)
		function_table_sort(table);
	vec_free(reader.entries);
	vec_free(reader.targets);
	idmap_free(&reader.slots);
}
