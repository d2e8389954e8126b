#include "loader/binaries/debug_info.h"

#include <elfutils/libdwelf.h>

#include "loader/binaries/search.h"

enum { LARGEST_DEBUG_FILE = 1 << 30 };

struct debug_info {
	struct elf_file file, shared_file;
	bool has_frames, is_read;
	Dwarf *dwarf, *shared;
};

static bool has_section(const struct elf_file *file, const char *name)
{
	return elf_named_section(file->elf, name, &(GElf_Shdr){ 0 });
}

static struct elf_file open_file_with_dwarf(const struct binary *binary)
{
	struct elf_file mapped = search_mapped_file(binary, &(enum namelessness){ 0 });

	if (!mapped.elf || has_section(&mapped, ".debug_info") || has_section(&mapped, ".debug_frame"))
		return mapped;
	struct elf_file debug = search_debug_file(binary, mapped.elf);

	elf_file_free(&mapped);
	return debug;
}

/* libdw 0.188 reads past a table of strings whose last one has no end. Call this once it has unpacked them. */
static bool strings_have_ends(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) < 0)
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

		if (!name || !(strstr(name, "debug_str") || strstr(name, "debug_line_str")) || strstr(name, "_offsets"))
			continue;
		struct slice strings = elf_section_bytes(section);

		if (strings.len && strings.at[strings.len - 1])
			return false;
	}
	return true;
}

static Dwarf *read_dwarf(struct elf_file *file)
{
	struct stat status;
	bool fits = file->has_fd && fstat(file->fd, &status) == 0 && status.st_size <= LARGEST_DEBUG_FILE;
	Dwarf *dwarf = fits ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;

	if (dwarf && !strings_have_ends(file->elf)) {
		dwarf_end(dwarf);
		dwarf = NULL;
	}
	elf_file_stop_reading(file);
	return dwarf;
}

/* libdw would open any path that the file names for its shared part, so it gets a proven one or is not used. */
static bool join_shared_part(const struct binary *binary, struct debug_info *info)
{
	const char *path;
	const void *id_bytes;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &path, &id_bytes);

	if (id_size <= 0)
		return !id_size;
	struct build_id id = build_id_from((struct slice){ id_bytes, (size_t)id_size });

	info->shared_file = search_shared_debug_file(binary, path, &id);
	info->shared = has_section(&info->shared_file, ".gnu_debugaltlink") ? NULL : read_dwarf(&info->shared_file);
	dwarf_setalt(info->dwarf, info->shared);
	return info->shared;
}

static struct debug_info *looked_for(struct binary *binary)
{
	if (!binary->debug_info) {
		SCOPED(elf_file) file = open_file_with_dwarf(binary);

		binary->debug_info = NEW(struct debug_info);
		binary->debug_info->has_frames = has_section(&file, ".debug_frame");
	}
	return binary->debug_info;
}

Dwarf *debug_info_of(struct binary *binary)
{
	struct debug_info *info = looked_for(binary);

	if (info->is_read)
		return info->dwarf;
	info->is_read = true;
	info->file = open_file_with_dwarf(binary);
	info->dwarf = read_dwarf(&info->file);
	if (info->dwarf && !join_shared_part(binary, info)) {
		dwarf_end(info->dwarf);
		info->dwarf = NULL;
	}
	return info->dwarf;
}

Dwarf_CFI *debug_info_frames(struct binary *binary)
{
	return looked_for(binary)->has_frames ? dwarf_getcfi(debug_info_of(binary)) : NULL;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	dwarf_end(info->dwarf);
	dwarf_end(info->shared);
	elf_file_free(&info->file);
	elf_file_free(&info->shared_file);
	free(info);
}
