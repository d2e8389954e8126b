#include "loader/io/unzip.h"

#include <unzip.h>

#include "base/text/escape.h"
#include "loader/io/spool.h"
#include "loader/io/unwrap.h"
#include "loader/reader.h"

enum { STEP_SIZE = 1 << 20, LONGEST_NAME = 256, MOST_NAMES_SHOWN = 3, IS_ENCRYPTED = 1 };

/* minizip reads through these calls, as the file may be a temporary copy that has no name. */
struct archive_input {
	const struct file *file;
	uint64_t offset;
};

static voidpf open_input(voidpf input, const void *name, int mode)
{
	(void)name, (void)mode;
	return input;
}

static uLong read_input(voidpf unused, voidpf stream, void *out, uLong wanted)
{
	struct archive_input *input = stream;
	size_t size = (size_t)MIN(wanted, input->file->size - MIN(input->offset, input->file->size));

	(void)unused;
	if (!file_read(input->file, input->offset, size, out, &(struct error){ 0 }))
		return 0;
	input->offset += size;
	return size;
}

static ZPOS64_T tell_input(voidpf unused, voidpf stream)
{
	(void)unused;
	return ((struct archive_input *)stream)->offset;
}

static long seek_input(voidpf unused, voidpf stream, ZPOS64_T offset, int origin)
{
	struct archive_input *input = stream;

	(void)unused;
	if (origin != ZLIB_FILEFUNC_SEEK_CUR)
		input->offset = origin == ZLIB_FILEFUNC_SEEK_END ? input->file->size : 0;
	input->offset += offset;
	return 0;
}

static int do_nothing(voidpf unused, voidpf stream)
{
	(void)unused, (void)stream;
	return 0;
}

/* Folders do not count, and nor does what macOS adds to its archives. */
static bool is_content(struct slice name)
{
	return name.len && name.at[name.len - 1] != '/' && !slice_is(slice_basename(name), ".DS_Store") &&
	       !slice_eat(&name, "__MACOSX/");
}

/* Makes the archive's only file the current one, and opens it. */
static bool open_only_file(unzFile archive, struct error *err)
{
	SCOPED(text) names = { 0 };
	unz_file_info64 info, only = { 0 };
	unz64_file_pos place;
	size_t count = 0;
	int status;

	for (status = unzGoToFirstFile(archive); status == UNZ_OK; status = unzGoToNextFile(archive)) {
		char name[LONGEST_NAME + 1] = "";

		if (unzGetCurrentFileInfo64(archive, &info, name, LONGEST_NAME, NULL, 0, NULL, 0) != UNZ_OK ||
		    !is_content(slice_of(name)))
			continue;
		if (count++ < MOST_NAMES_SHOWN) {
			text_string(&names, count > 1 ? ", " : "");
			escape_for_display(&names, slice_basename(slice_of(name)));
		}
		only = info;
		unzGetFilePos64(archive, &place);
	}
	if (status != UNZ_END_OF_LIST_OF_FILE)
		return error_set(err, NO_OFFSET, "is a zip archive whose list of files is damaged");
	if (!count)
		return error_set(err, NO_OFFSET, "is a zip archive that holds no file");
	if (count > 1)
		return error_set(err, NO_OFFSET,
				 "is a zip archive of %zu files; unpack it with unzip, and open one of %s%s", count,
				 text_terminated(&names), count > MOST_NAMES_SHOWN ? ", ..." : "");
	if (only.flag & IS_ENCRYPTED)
		return error_set(err, NO_OFFSET, "is a zip archive with a password; unpack it with unzip");
	if ((only.compression_method && only.compression_method != Z_DEFLATED) ||
	    unzGoToFilePos64(archive, &place) != UNZ_OK || unzOpenCurrentFile(archive) != UNZ_OK)
		return error_set(err, NO_OFFSET,
				 "is a zip archive that is damaged, or not made with deflate; try unzip");
	return true;
}

/* After @damage the copy so far is still usable; after @err it is not. */
static void copy_out(struct source *source, unzFile archive, const struct archive_input *input, struct spool *copy,
		     struct error *damage, struct error *err)
{
	SCOPED(text) plain = { 0 };
	int size;

	while ((size = unzReadCurrentFile(archive, text_room(&plain, STEP_SIZE), STEP_SIZE)) > 0)
		if (!spool_append(copy, (struct slice){ .at = plain.at, .len = (size_t)size }, &(uint64_t){ 0 }, err) ||
		    !unpacked_size_is_sane(copy->end, source->file.size, err) ||
		    !source_goes_on(source, "unpacking", input->offset, source->file.size, err))
			return;
	if (size < 0)
		error_set(damage, NO_OFFSET, "its zip compression is damaged");
	if (unzCloseCurrentFile(archive) == UNZ_CRCERROR)
		error_set(damage, NO_OFFSET, "its zip checksum is wrong, so any value may be");
}

bool source_unzip(struct source *source, struct error *err)
{
	struct slice head = text_slice(&source->head);

	if (!slice_eat(&head, "PK\3\4"))
		return true;
	if (source->file.is_pipe && !source_copy_pipe(source, err))
		return false;
	struct archive_input input = { .file = &source->file };
	zlib_filefunc64_def calls = { .zopen64_file = open_input,
				      .zread_file = read_input,
				      .ztell64_file = tell_input,
				      .zseek64_file = seek_input,
				      .zclose_file = do_nothing,
				      .zerror_file = do_nothing,
				      .opaque = &input };
	unzFile archive = unzOpen2_64("", &calls);
	struct error damage = { 0 };
	struct spool copy;

	if (!archive)
		return error_set(err, NO_OFFSET, "is a zip archive whose list of files is cut off or damaged");
	if (open_only_file(archive, err) && spool_open(&copy, err)) {
		copy_out(source, archive, &input, &copy, &damage, err);
		source_take_unpacked(source, &copy, &damage, err);
	}
	unzClose(archive);
	return !err->is_set;
}
