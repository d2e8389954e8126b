#include "loader/symbols/elf_symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text/escape.h"
#include "base/text/number.h"

struct segment {
	uint64_t offset, size, address;
};

struct function {
	uint64_t address, size;
	struct slice name;
	int rank, index; /* its rank among the names of one address; its index in the symbol table */
};

struct elf_file {
	int fd;
	Elf *elf; /* NULL if the file is missing, or is not the recorded one */
};

struct build_id build_id_from(struct slice bytes)
{
	struct build_id id = { .len = (uint8_t)MIN(bytes.len, LONGEST_BUILD_ID) };

	memcpy(id.bytes, bytes.at, id.len);
	return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->len && b->len && memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id build_id_in_notes(struct slice notes)
{
	for (GElf_Nhdr note; notes.len >= sizeof(note);) {
		memcpy(&note, notes.at, sizeof(note));
		struct slice name = slice_from(notes, sizeof(note));
		struct slice body = slice_from(name, ((size_t)note.n_namesz + 3) & ~(size_t)3);

		if (note.n_type == NT_GNU_BUILD_ID && slice_is(slice_until_nul(name), "GNU") &&
		    note.n_descsz <= body.len)
			return build_id_from((struct slice){ body.at, note.n_descsz });
		notes = slice_from(body, ((size_t)note.n_descsz + 3) & ~(size_t)3);
	}
	return (struct build_id){ 0 };
}

static void elf_file_free(struct elf_file *file)
{
	if (file->elf) {
		elf_end(file->elf);
		close(file->fd);
	}
	file->elf = NULL;
}

/* Returns the next section of this type after @section, or the first if @section is NULL. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, unsigned type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)) && !(gelf_getshdr(section, header) && header->sh_type == type))
		continue;
	return section;
}

static struct build_id build_id_of(Elf *elf)
{
	struct build_id id = { 0 };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; !id.len && (section = next_section(elf, section, SHT_NOTE, &header));) {
		const Elf_Data *data = elf_getdata(section, NULL);

		if (data && data->d_buf)
			id = build_id_in_notes((struct slice){ data->d_buf, data->d_size });
	}
	return id;
}

/*
 * Opens only a regular file, as opening a device can have side effects. If @wanted is given, the file must have that
 * build id. It empties @path.
 */
static struct elf_file open_elf(struct text *path, const struct build_id *wanted)
{
	struct stat status;
	struct elf_file file = { .fd = -1 };

	if (stat(text_terminated(path), &status) == 0 && S_ISREG(status.st_mode))
		file.fd = open(path->at, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	path->len = 0;
	if (file.fd < 0)
		return file;
	file.elf = elf_begin(file.fd, ELF_C_READ, NULL);
	if (!file.elf)
		close(file.fd);
	struct build_id id = file.elf ? build_id_of(file.elf) : (struct build_id){ 0 };

	if (elf_kind(file.elf) != ELF_K_ELF || (wanted && !build_id_equal(&id, wanted)))
		elf_file_free(&file);
	return file;
}

/* perf's cache and debug packages keep files as ROOT/FOLDER/.build-id/ab/cdef...END. */
static struct elf_file open_by_id(const char *root, const char *folder, const struct build_id *id, const char *end)
{
	SCOPED(text) path = { 0 };

	if (!root || !id->len)
		return (struct elf_file){ .fd = -1 };
	text_printf(&path, "%s%s/.build-id/%02x/", root, folder, id->bytes[0]);
	text_hex_bytes(&path, (struct slice){ (const char *)id->bytes + 1, id->len - 1U }, '\0');
	text_string(&path, end);
	return open_elf(&path, id);
}

static int64_t nanoseconds_of(struct statx_timestamp time)
{
	return nanoseconds_since_1970(time.tv_sec, time.tv_nsec);
}

/*
 * Is this the same inode that was mapped, and unwritten since? Either the recording's date shows that, or the inode's
 * generation shows that it existed by then and its times show no change since it was created.
 */
static bool is_unchanged(const struct binary *binary, const struct binary_search *search, int fd)
{
	const struct recording_date *date = &search->date;
	struct statx status;
	long generation = 0;

	if (!search->is_same_host || statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_CTIME | STATX_BTIME, &status) < 0 ||
	    status.stx_ino != binary->inode)
		return false;
	bool has_generation = binary->generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0;
	int64_t made = status.stx_mask & STATX_BTIME ? nanoseconds_of(status.stx_btime) : 0;
	int64_t changed = nanoseconds_of(status.stx_ctime);
	int64_t mapped = (int64_t)((uint64_t)binary->first_mapped + (uint64_t)date->time_of_day_offset);

	if ((has_generation && (uint32_t)generation != (uint32_t)binary->generation) || changed > date->not_after)
		return false;
	if (date->certainty == DATE_KNOWN && changed <= mapped)
		return true;
	bool seems_rewritten = date->certainty != DATE_UNKNOWN && made <= mapped && mapped < changed;

	return has_generation && changed - made <= SECOND && !seems_rewritten;
}

static struct elf_file open_mapped(const struct binary *binary, const struct binary_search *search)
{
	static const char *const cached_names[] = { "/elf", "/vdso", "" };
	const struct build_id *id = binary->build_id.len ? &binary->build_id : NULL;
	struct elf_file file = { .fd = -1 };
	SCOPED(text) path = { 0 };

	text_printf(&path, "%s%s", search->symfs ? search->symfs : "", binary->path);
	if (binary->path[0] == '/')
		file = open_elf(&path, id);
	if (file.elf && !id && !search->symfs && !is_unchanged(binary, search, file.fd))
		elf_file_free(&file);
	for (size_t i = 0; !file.elf && i < COUNT_OF(cached_names); i++)
		file = open_by_id(getenv("HOME"), "/.debug", &binary->build_id, cached_names[i]);
	return file;
}

/* Names are ranked as perf does: not weak, then global, then with fewer leading underscores, then longer. */
static int rank_of_name(const GElf_Sym *symbol, struct slice name)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return (symbol->st_size > 0) << 30 | (binding != STB_WEAK) << 29 | (binding == STB_GLOBAL) << 28 |
	       (int)(255 - MIN(strspn(name.at, "_"), 255)) << 16 | (int)MIN(name.len, UINT16_MAX);
}

static bool read_functions(struct binary *binary, Elf *elf, unsigned table_type)
{
	GElf_Ehdr file_header;
	GElf_Shdr header;
	Elf_Scn *section = elf && gelf_getehdr(elf, &file_header) ? next_section(elf, NULL, table_type, &header) : NULL;
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	SCOPED(text) shown = { 0 };
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!name || !name[0] || symbol.st_shndx == SHN_UNDEF || !symbol.st_size ||
		    (type != STT_FUNC && type != STT_GNU_IFUNC))
			continue;
		shown.len = 0;
		escape_for_display(&shown, slice_of(name));
		/* The lowest bit of an ARM address tells the instruction set. */
		vec_push(binary->functions,
			 (struct function){ .address = symbol.st_value &
						       ~(file_header.e_machine == EM_ARM ? UINT64_C(1) : 0),
					    .size = symbol.st_size,
					    .name = arena_slice(&binary->names, text_slice(&shown)),
					    .rank = rank_of_name(&symbol, slice_of(name)),
					    .index = i });
	}
	return binary->functions.count;
}

/* The best name of an address comes last. */
static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : b->index - a->index;
}

static void load(struct binary *binary, const struct binary_search *search)
{
	elf_version(EV_CURRENT);
	SCOPED(elf_file) mapped = open_mapped(binary, search);
	GElf_Phdr header;

	if (!mapped.elf)
		return;
	for (int i = 0; gelf_getphdr(mapped.elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec_push(binary->segments,
				 (struct segment){ header.p_offset, header.p_filesz, header.p_vaddr });
	/* A stripped file may have a separate debug file. Failing that, it still has its dynamic symbols. */
	if (!read_functions(binary, mapped.elf, SHT_SYMTAB)) {
		struct build_id id = build_id_of(mapped.elf);
		SCOPED(elf_file) debug =
			open_by_id(search->symfs ? search->symfs : "", "/usr/lib/debug", &id, ".debug");

		if (!debug.elf)
			debug = open_by_id(getenv("HOME"), "/.debug", &id, "/debug");
		if (!read_functions(binary, debug.elf, SHT_SYMTAB))
			read_functions(binary, mapped.elf, SHT_DYNSYM);
	}
	if (binary->functions.at)
		qsort(binary->functions.at, binary->functions.count, sizeof(struct function), compare_functions);
}

static const struct function *function_at(const struct binary *binary, uint64_t address)
{
	size_t low = vec_count_leading(one, binary->functions, one->address <= address);
	const struct function *function = low ? &binary->functions.at[low - 1] : NULL;

	return function && address - function->address < function->size ? function : NULL;
}

bool binary_find(struct binary *binary, const struct binary_search *search, pthread_mutex_t *lock, uint64_t offset,
		 struct symbol *found)
{
	if (!binary->is_loaded) {
		pthread_mutex_lock(lock);
		if (!binary->is_loaded)
			load(binary, search);
		binary->is_loaded = true;
		pthread_mutex_unlock(lock);
	}
	vec_each(segment, binary->segments) {
		uint64_t address = offset - segment->offset + segment->address;
		const struct function *function =
			offset - segment->offset < segment->size ? function_at(binary, address) : NULL;

		if (function) {
			*found = (struct symbol){ .name = function->name,
						  .module = binary->name,
						  .address = offset - (address - function->address),
						  .size = function->size };
			return true;
		}
	}
	return false;
}

void binary_free(struct binary *binary)
{
	vec_free(binary->segments);
	vec_free(binary->functions);
	arena_free(&binary->names);
}
