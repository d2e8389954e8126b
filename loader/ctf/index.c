#include "loader/ctf/index.h"

enum { VERSION_AT = 4, ENTRY_SIZE_AT = 12, HEADER_SIZE = 16, LARGEST_INDEX = 256 << 20 };

/* An entry consists of these big-endian 64-bit words. In version 1.0 it ends before the instance. */
enum entry_word {
	WORD_OFFSET,
	WORD_PACKET_BITS,
	WORD_CONTENT_BITS,
	WORD_BEGIN,
	WORD_END,
	WORD_DISCARDED,
	WORD_STREAM_CLASS,
	WORD_INSTANCE,
	WORD_SEQUENCE_NUMBER,
	WORD_COUNT
};

static bool read_bytes(const struct ctf_file *of, struct text *out)
{
	struct slice name = slice_basename(slice_of(of->path));
	SCOPED(text) path = { 0 };
	struct error ignored = { 0 };
	struct stat status;
	struct file file;

	text_printf(&path, "%.*s" CTF_INDEX_FOLDER "%s" CTF_INDEX_SUFFIX, (int)(name.at - of->path), of->path, name.at);
	if (lstat(text_terminated(&path), &status) < 0 || !S_ISREG(status.st_mode) ||
	    !file_open(&file, path.at, &ignored))
		return false;
	bool is_loaded = file.size >= HEADER_SIZE && file.size <= LARGEST_INDEX &&
			 file_append(&file, 0, file.size, out, &ignored);

	file_close(&file);
	return is_loaded;
}

struct ctf_index ctf_index_load(const struct ctf_file *file)
{
	const bool swap = !HOST_IS_BIG_ENDIAN;
	struct ctf_index index = { 0 };

	if (!read_bytes(file, &index.bytes) || load_u32(index.bytes.at, swap) != CTF_INDEX_MAGIC ||
	    load_u32(index.bytes.at + VERSION_AT, swap) != 1)
		return index;
	index.entry_size = load_u32(index.bytes.at + ENTRY_SIZE_AT, swap);
	if (index.entry_size >= WORD_INSTANCE * sizeof(uint64_t))
		index.count = (index.bytes.len - HEADER_SIZE) / index.entry_size;
	return index;
}

struct ctf_index_entry ctf_index_entry(const struct ctf_index *index, size_t number)
{
	const char *at = index->bytes.at + HEADER_SIZE + number * index->entry_size;
	size_t count = MIN(index->entry_size / sizeof(uint64_t), (size_t)WORD_COUNT);
	uint64_t words[WORD_COUNT] = { 0 };

	for (size_t i = 0; i < count; i++)
		words[i] = load_u64(at + i * sizeof(uint64_t), !HOST_IS_BIG_ENDIAN);
	return (struct ctf_index_entry){
		.place = { .offset = words[WORD_OFFSET], .extent = words[WORD_PACKET_BITS] / 8 },
		.begin = words[WORD_BEGIN],
		.end = words[WORD_END],
		.stream_class = words[WORD_STREAM_CLASS],
		.has_instance = count == WORD_COUNT,
		.instance = words[WORD_INSTANCE],
		.sequence_number = words[WORD_SEQUENCE_NUMBER],
	};
}

void ctf_index_free(struct ctf_index *index)
{
	text_free(&index->bytes);
}
