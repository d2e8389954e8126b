#include "loader/binaries/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

int open_regular_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static struct elf_file only_if_elf(struct elf_file file)
{
	if (elf_kind(file.elf) != ELF_K_ELF)
		elf_file_free(&file);
	return file;
}

struct elf_file elf_file_of_descriptor(int fd)
{
	if (fd < 0)
		return (struct elf_file){ 0 };
	elf_version(EV_CURRENT);
	return only_if_elf((struct elf_file){ .elf = elf_begin(fd, ELF_C_READ, NULL), .fd = fd, .has_fd = true });
}

struct elf_file elf_file_of_image(struct text image)
{
	elf_version(EV_CURRENT);
	return only_if_elf((struct elf_file){ .elf = elf_memory(image.at, image.len), .image = image });
}

void elf_file_stop_reading(struct elf_file *file)
{
	if (!file->has_fd)
		return;
	elf_cntl(file->elf, ELF_C_FDDONE);
	close(file->fd);
	file->has_fd = false;
}

void elf_file_free(struct elf_file *file)
{
	elf_file_stop_reading(file);
	elf_end(file->elf);
	text_free(&file->image);
	*file = (struct elf_file){ 0 };
}

Elf_Scn *elf_next_section(Elf *elf, Elf_Scn *section, unsigned type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)) && !(gelf_getshdr(section, header) && header->sh_type == type))
		continue;
	return section;
}

Elf_Scn *elf_named_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *own = gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;

		if (own && header->sh_type != SHT_NOBITS && strcmp(own, name) == 0)
			return section;
	}
	return NULL;
}

struct slice elf_section_bytes(Elf_Scn *section)
{
	const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	return data && data->d_buf ? (struct slice){ data->d_buf, data->d_size } : slice_of("");
}

struct build_id elf_build_id(Elf *elf)
{
	struct build_id id = { 0 };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; !id.len && (section = elf_next_section(elf, section, SHT_NOTE, &header));)
		id = build_id_in_notes(elf_section_bytes(section));
	return id;
}
