#include "loader/binaries/search.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/text/number.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define PERF_CACHE "/.debug"

/* A recording's time of day may be this far off, if it was worked out from this boot's. */
#define DATE_MARGIN (5 * SECOND)

static const char *root_of(const struct binary *binary)
{
	return binary->search->symfs ? binary->search->symfs : "";
}

/* It empties @path. */
static struct elf_file open_elf(struct text *path)
{
	int fd = open_regular_file(text_terminated(path));

	path->len = 0;
	return elf_file_of_descriptor(fd);
}

static struct elf_file only_with_id(struct elf_file file, const struct build_id *wanted)
{
	struct build_id id = elf_build_id(file.elf);

	if (!build_id_equal(&id, wanted))
		elf_file_free(&file);
	return file;
}

/* perf's cache and debug packages keep files as ROOT/FOLDER/.build-id/ab/cdef...END. */
static struct elf_file open_by_id(const char *root, const char *folder, const struct build_id *id, const char *end)
{
	SCOPED(text) path = { 0 };

	if (!root || !id->len)
		return (struct elf_file){ 0 };
	text_printf(&path, "%s%s/.build-id/%02x/", root, folder, id->bytes[0]);
	text_hex_bytes(&path, (struct slice){ (const char *)id->bytes + 1, id->len - 1U }, '\0');
	text_string(&path, end);
	return only_with_id(open_elf(&path), id);
}

static int64_t nanoseconds_of(struct statx_timestamp time)
{
	return nanoseconds_since_1970(time.tv_sec, time.tv_nsec);
}

static int64_t time_of_day_mapped(const struct binary *binary)
{
	return (int64_t)((uint64_t)binary->first_mapped + (uint64_t)binary->search->date.time_of_day_offset);
}

/*
 * Is this the same inode that was mapped, and unwritten since? Either the recording's date shows that, or the inode's
 * generation shows that it existed by then and its times show no change since it was created.
 */
static bool is_unchanged(const struct binary *binary, int fd)
{
	const struct recording_date *date = &binary->search->date;
	struct statx status;
	long generation = 0;

	if (!binary->search->is_same_host ||
	    statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_CTIME | STATX_BTIME, &status) < 0 ||
	    status.stx_ino != binary->inode)
		return false;
	bool has_generation = binary->generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0;
	int64_t made = status.stx_mask & STATX_BTIME ? nanoseconds_of(status.stx_btime) : 0;
	int64_t changed = nanoseconds_of(status.stx_ctime);
	int64_t mapped = time_of_day_mapped(binary);

	if ((has_generation && (uint32_t)generation != (uint32_t)binary->generation) || changed > date->not_after)
		return false;
	if (date->certainty == DATE_KNOWN && changed <= mapped)
		return true;
	bool seems_rewritten = date->certainty != DATE_UNKNOWN && made <= mapped && mapped < changed;

	return has_generation && changed - made <= SECOND && !seems_rewritten;
}

static struct elf_file open_at_own_path(const struct binary *binary, enum namelessness *why_not)
{
	SCOPED(text) path = { 0 };

	text_printf(&path, "%s%s", root_of(binary), binary->path);
	int fd = binary->path[0] == '/' ? open_regular_file(text_terminated(&path)) : -1;
	struct elf_file file = elf_file_of_descriptor(fd);

	if (!file.elf) {
		*why_not = fd < 0 ? NAMELESS_ABSENT : NAMELESS_DAMAGED;
	} else if (binary->build_id.len) {
		*why_not = elf_nextscn(file.elf, NULL) ? NAMELESS_REBUILT : NAMELESS_DAMAGED;
		file = only_with_id(file, &binary->build_id);
	} else if (!binary->search->symfs && !is_unchanged(binary, file.fd)) {
		*why_not = NAMELESS_UNPROVEN;
		elf_file_free(&file);
	}
	return file;
}

/* The kernel maps the same vdso into every process, and so into this one. Its section headers come last. */
static struct elf_file open_own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
	struct text image = { 0 };

	if (!header)
		return (struct elf_file){ 0 };
	text_add(&image, (struct slice){ (const char *)header,
					 header->e_shoff + (size_t)header->e_shnum * header->e_shentsize });
	return elf_file_of_image(image);
}

struct build_id search_own_vdso_id(void)
{
	SCOPED(elf_file) vdso = open_own_vdso();

	return elf_build_id(vdso.elf);
}

struct elf_file search_mapped_file(const struct binary *binary, enum namelessness *why_not)
{
	static const char *const cached_names[] = { "/elf", "/vdso", "" };
	struct elf_file file = open_at_own_path(binary, why_not);

	for (size_t i = 0; !file.elf && i < COUNT_OF(cached_names); i++)
		file = open_by_id(getenv("HOME"), PERF_CACHE, &binary->build_id, cached_names[i]);
	if (!file.elf && strcmp(binary->path, VDSO_PATH) == 0)
		file = only_with_id(open_own_vdso(), &binary->build_id);
	return file;
}

static bool has_checksum(int fd, uint32_t wanted)
{
	Bytef bytes[64 << 10];
	uLong sum = 0;
	off_t offset = 0;

	for (ssize_t count; (count = pread(fd, bytes, sizeof(bytes), offset)) > 0; offset += count)
		sum = crc32(sum, bytes, (uInt)count);
	return sum == wanted;
}

/* The section .gnu_debuglink names a file, which is looked for where gdb does. */
static struct elf_file open_linked(const struct binary *binary, Elf *mapped, const struct build_id *id)
{
	static const struct {
		const char *before, *after;
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_FOLDER, "" } };
	GElf_Word checksum;
	const char *name = dwelf_elf_gnu_debuglink(mapped, &checksum);
	struct slice folder = slice_of(binary->path);
	struct elf_file file = { 0 };
	SCOPED(text) path = { 0 };

	folder.len -= slice_basename(folder).len;
	for (size_t i = 0; name && folder.len && !file.elf && i < COUNT_OF(places); i++) {
		text_printf(&path, "%s%s%.*s%s%s", root_of(binary), places[i].before, SLICE_ARGS(folder),
			    places[i].after, name);
		file = id->len ? only_with_id(open_elf(&path), id) : open_elf(&path);
		/* A link may have the program's own name, and so lead back to it. */
		if (file.elf && (!elf_next_section(file.elf, NULL, SHT_SYMTAB, &(GElf_Shdr){ 0 }) ||
				 (!id->len && !has_checksum(file.fd, checksum))))
			elf_file_free(&file);
	}
	return file;
}

struct elf_file search_debug_file(const struct binary *binary, Elf *mapped)
{
	struct build_id id = elf_build_id(mapped);
	struct elf_file file = open_by_id(root_of(binary), DEBUG_FOLDER, &id, ".debug");

	if (!file.elf)
		file = open_by_id(getenv("HOME"), PERF_CACHE, &id, "/debug");
	return file.elf ? file : open_linked(binary, mapped, &id);
}

struct elf_file search_shared_debug_file(const struct binary *binary, const char *path, const struct build_id *id)
{
	struct elf_file file = open_by_id(root_of(binary), DEBUG_FOLDER, id, ".debug");
	SCOPED(text) whole = { 0 };

	text_printf(&whole, "%s%s", root_of(binary), path);
	return file.elf || path[0] != '/' ? file : only_with_id(open_elf(&whole), id);
}

/*
 * Anyone can write to /tmp, and process ids are reused. So a map must be the user's or root's, must have been there
 * when the recording ended, and must have been written since the process got its first code.
 */
static bool is_map_of_recording(const struct binary *binary, int fd)
{
	const struct recording_date *date = &binary->search->date;
	struct statx status;

	if (!binary->search->is_same_host ||
	    statx(fd, "", AT_EMPTY_PATH, STATX_UID | STATX_MTIME | STATX_BTIME, &status) < 0)
		return false;
	int64_t written = nanoseconds_of(status.stx_mtime);
	int64_t made = status.stx_mask & STATX_BTIME ? nanoseconds_of(status.stx_btime) : written;
	bool is_stale = !binary->is_older && date->certainty != DATE_UNKNOWN &&
			written < time_of_day_mapped(binary) - DATE_MARGIN;

	return (!status.stx_uid || status.stx_uid == geteuid()) && made <= date->not_after && !is_stale;
}

int search_jit_map(const struct binary *binary, enum namelessness *why_not)
{
	SCOPED(text) path = { 0 };

	text_printf(&path, "%s%s", root_of(binary), binary->path);
	int fd = open_regular_file(text_terminated(&path));

	*why_not = fd < 0 ? NAMELESS_NO_MAP : NAMELESS_FOREIGN_MAP;
	if (fd < 0 || binary->search->symfs || is_map_of_recording(binary, fd))
		return fd;
	close(fd);
	return -1;
}
