#include "loader/index/saved_index.h"

#include <dirent.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/string_table.h"
#include "base/io/codec.h"
#include "loader/binaries/build_id.h"
#include "loader/index/summary.h"
#include "loader/reader.h"

#define SIGNATURE "trnav index\n"

enum { VERSION = 1, BLOCKS_PER_FRAME = 64, TRAILER_SIZE = 16, LARGEST_FRAME = 1 << 30 };

struct frame_place {
	uint64_t offset, size, plain_size;
};

struct saved_stream {
	VEC(struct frame_place) frames;
};

struct saved_index {
	struct source *source;
	struct file file;
	struct string_table strings;
	struct frame_place model;
	VEC(struct saved_stream) streams;
	atomic_bool is_damaged;
};

void saved_index_path(const struct source *source, struct text *out)
{
	struct slice path = slice_of(source->folder ? source->folder : source->path);

	while (path.len > 1 && path.at[path.len - 1] == '/')
		path.len--;
	text_printf(out, "%.*s" SAVED_INDEX_SUFFIX, SLICE_ARGS(path));
}

/* dl_iterate_phdr() visits the program itself first, and stops there because we return 1. */
static int add_build_id(struct dl_phdr_info *program, size_t size, void *out)
{
	(void)size;
	for (const ElfW(Phdr) *header = program->dlpi_phdr; header < program->dlpi_phdr + program->dlpi_phnum;
	     header++) {
		if (header->p_type != PT_NOTE)
			continue;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader tells addresses as integers */
		struct build_id id = build_id_in_notes(
			(struct slice){ (const char *)(program->dlpi_addr + header->p_vaddr), header->p_memsz });

		text_add(out, (struct slice){ (const char *)id.bytes, id.len });
	}
	return 1;
}

/* The ctime is included because, unlike the mtime, it cannot be set back. */
static void add_status(const struct stat *status, struct text *out)
{
	const uint64_t facts[] = { status->st_ino,
				   (uint64_t)status->st_size,
				   (uint64_t)status->st_mtim.tv_sec,
				   (uint64_t)status->st_mtim.tv_nsec,
				   (uint64_t)status->st_ctim.tv_sec,
				   (uint64_t)status->st_ctim.tv_nsec };

	for (size_t i = 0; i < COUNT_OF(facts); i++)
		text_varint(out, facts[i]);
}

int folder_entry_is_part(const struct dirent *entry)
{
	struct slice name = slice_of(entry->d_name);

	return name.at[0] != '.' &&
	       !slice_is(slice_from(name, name.len - MIN(name.len, strlen(SAVED_INDEX_SUFFIX))), SAVED_INDEX_SUFFIX);
}

static void add_folder(const char *folder, struct text *out)
{
	struct dirent **entries = NULL;
	SCOPED(text) path = { 0 };
	struct stat status;

	for (int count = scandir(folder, &entries, folder_entry_is_part, alphasort), i = 0; i < count;
	     free(entries[i++]), path.len = 0) {
		text_printf(&path, "%s/%s", folder, entries[i]->d_name);
		if (stat(text_terminated(&path), &status) == 0 && S_ISREG(status.st_mode))
			add_status(&status, out);
		else if (lstat(path.at, &status) == 0 && S_ISDIR(status.st_mode))
			add_folder(path.at, out);
	}
	free(entries);
}

/* An index depends on these three. If several differ, the note names the first. */
enum identity { IDENTITY_PROGRAM, IDENTITY_RECORDING, IDENTITY_OPTIONS, IDENTITY_COUNT };

static void identify(const struct source *source, enum identity which, struct text *out)
{
	const struct open_options *options = &source->options;

	out->len = 0;
	if (which == IDENTITY_PROGRAM) {
		text_varint(out, VERSION);
		dl_iterate_phdr(add_build_id, out);
	} else if (which == IDENTITY_RECORDING) {
		add_status(&source->file.status, out);
		if (source->folder)
			add_folder(source->folder, out);
	} else {
		text_signed_varint(out, options->time_offset);
		text_varint(out, options->clock_rate);
		text_varint(out, options->raw_times * 2U + options->ignore_date);
	}
}

static void put_summary(const struct block *block, struct string_table *strings, struct text *out)
{
	const struct summary *summary = block_known_summary(block);
	/* The struct is stored as it is, without its pointers. That is safe, as only this build will read it. */
	struct summary fixed = *summary;

	fixed.time_index = NULL;
	fixed.dictionary = NULL;
	fixed.keys = fixed.mentions = NULL;
	fixed.gap_rows = NULL;
	fixed.name_runs = NULL;
	fixed.cpu_shares = NULL;
	text_varint(out, block->offset);
	text_counted(out, (struct slice){ (const char *)&fixed, sizeof(fixed) });
	text_counted(out, (struct slice){ (const char *)(summary + 1), summary_arrays_size(summary) });
	text_counted(out, (struct slice){ (const char *)summary->cpu_shares,
					  summary->cpu_share_count * sizeof(struct cpu_share) });
	for (uint32_t i = 0; i < summary->gap_row_count; i++) {
		const struct gap_row *gap_row = &summary->gap_rows[i];
		const uint64_t numbers[] = { gap_row->row,
					     gap_row->cpu,
					     gap_row->is_repeat,
					     gap_row->untimed_rows,
					     (uint64_t)gap_row->time,
					     (uint64_t)gap_row->lost,
					     gap_row->offset,
					     gap_row->damage ? 1 + string_table_add(strings, slice_of(gap_row->damage))
							     : 0 };

		for (size_t n = 0; n < COUNT_OF(numbers); n++)
			text_varint(out, numbers[n]);
	}
	for (uint32_t i = 0; i < summary->name_run_count; i++) {
		const struct name_run *run = &summary->name_runs[i];
		const uint64_t numbers[] = { (uint64_t)run->first_order - (uint64_t)summary->first_order,
					     (uint64_t)run->last_order - (uint64_t)run->first_order,
					     run->first,
					     run->last,
					     (uint32_t)run->task,
					     run->kind,
					     string_table_add(strings, (struct slice){ run->name.text,
										       sizeof(run->name.text) }) };

		for (size_t n = 0; n < COUNT_OF(numbers); n++)
			text_varint(out, numbers[n]);
	}
}

struct writer {
	bool (*write)(void *context, struct slice bytes);
	void *context;
	uint64_t offset;
	bool has_failed;
};

static void put_bytes(struct writer *writer, struct slice bytes)
{
	writer->has_failed = writer->has_failed || !writer->write(writer->context, bytes);
	writer->offset += bytes.len;
}

/* Writes a frame, and appends its place to @contents. */
static void put_frame(struct writer *writer, struct slice plain, struct text *contents)
{
	SCOPED(text) packed = { 0 };

	codec_pack_checked(plain, &packed);
	text_varint(contents, writer->offset);
	text_varint(contents, packed.len);
	text_varint(contents, plain.len);
	put_bytes(writer, text_slice(&packed));
}

bool saved_index_write(struct recording *recording, struct slice model,
		       bool (*write)(void *context, struct slice bytes), void *context)
{
	struct writer writer = { .write = write, .context = context };
	SCOPED(string_table) strings = { 0 };
	SCOPED(text) contents = { 0 };
	SCOPED(text) plain = { 0 };

	put_bytes(&writer, slice_of(SIGNATURE));
	for (enum identity which = 0; which < IDENTITY_COUNT; which++) {
		identify(recording->sources.at[0], which, &plain);
		text_counted(&contents, text_slice(&plain));
	}
	put_frame(&writer, model, &contents);
	text_varint(&contents, recording->stream_count);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		text_varint(&contents, (stream->block_count + BLOCKS_PER_FRAME - 1) / BLOCKS_PER_FRAME);
		for (uint32_t first = 0; first < stream->block_count; first += BLOCKS_PER_FRAME) {
			plain.len = 0;
			for (uint32_t number = first; number < MIN(first + BLOCKS_PER_FRAME, stream->block_count);
			     number++)
				put_summary(stream_block(stream, number), &strings, &plain);
			put_frame(&writer, text_slice(&plain), &contents);
		}
	}
	string_table_save(&strings, &contents);
	uint64_t trailer[] = { writer.offset, contents.len };

	put_frame(&writer, text_slice(&contents), &plain);
	put_bytes(&writer, (struct slice){ (const char *)trailer, sizeof(trailer) });
	return !writer.has_failed;
}

static bool ignore(const struct saved_index *index, const char *why)
{
	source_add_note(index->source, "its saved index %s, and is ignored; `trnav index` makes a new one", why);
	return false;
}

static bool load_frame(const struct saved_index *index, const struct frame_place *place, struct text *out)
{
	SCOPED(text) packed = { 0 };
	struct error fault = { 0 };

	return place->size <= index->file.size && place->plain_size <= LARGEST_FRAME &&
	       file_append(&index->file, place->offset, place->size, &packed, &fault) &&
	       codec_unpack(CODEC_ZSTD, text_slice(&packed), place->plain_size, place->offset, out, &fault);
}

static struct frame_place take_place(struct varints *in)
{
	struct frame_place place = { .offset = varint_take(in) };

	place.size = varint_take(in);
	place.plain_size = varint_take(in);
	return place;
}

static bool read_contents(struct saved_index *index)
{
	static const char *const differences[] = { "is of another version of trnav", "is stale",
						   "was made with other options for times" };
	uint64_t end = index->file.size - MIN(index->file.size, TRAILER_SIZE), trailer[2];
	char signature[sizeof(SIGNATURE)] = "";
	SCOPED(text) contents = { 0 };
	SCOPED(text) own = { 0 };
	struct error fault = { 0 };

	if (!file_read(&index->file, 0, strlen(SIGNATURE), signature, &fault) || strcmp(signature, SIGNATURE) != 0 ||
	    !file_read(&index->file, end, sizeof(trailer), trailer, &fault) ||
	    !load_frame(index, &(struct frame_place){ trailer[0], end - trailer[0], trailer[1] }, &contents))
		return ignore(index, "is damaged");
	struct varints in = { .rest = text_slice(&contents) };

	for (enum identity which = 0; which < IDENTITY_COUNT; which++) {
		identify(index->source, which, &own);
		if (!slice_equal(varint_take_counted(&in), text_slice(&own)))
			return ignore(index, differences[which]);
	}
	index->model = take_place(&in);
	for (size_t streams = varint_take_count(&in, 1); streams; streams--) {
		vec_push(index->streams, (struct saved_stream){ 0 });
		for (size_t frames = varint_take_count(&in, 3); frames; frames--)
			vec_push(vec_last(index->streams)->frames, take_place(&in));
	}
	string_table_load(&index->strings, &in);
	return !in.has_failed || ignore(index, "is damaged");
}

/*
 * Whoever can write the index can make it say anything. So its owner must be us, root, or the owner of the recording.
 */
static bool is_trusted(const struct saved_index *index)
{
	uid_t owner = index->file.status.st_uid;

	return owner == geteuid() || owner == index->source->file.status.st_uid || owner == 0 ||
	       ignore(index, "belongs to someone else");
}

void saved_index_open(struct recording *recording)
{
	struct source *source = recording->sources.at[0];
	SCOPED(text) path = { 0 };
	struct error fault = { 0 };

	saved_index_path(source, &path);
	if (recording_has_several(recording) || source->options.index_use != INDEX_IF_SAVED ||
	    strcmp(source->path, "-") == 0 || access(text_terminated(&path), F_OK) < 0)
		return;
	struct saved_index *index = NEW(struct saved_index);

	index->source = source;
	if ((file_open(&index->file, path.at, &fault) || ignore(index, "cannot be read")) && is_trusted(index) &&
	    read_contents(index))
		recording->saved_index = index;
	else
		saved_index_close(index);
}

void saved_index_close(struct saved_index *index)
{
	if (!index)
		return;
	vec_each(stream, index->streams)
		vec_free(stream->frames);
	vec_free(index->streams);
	string_table_free(&index->strings);
	file_close(&index->file);
	free(index);
}

static struct slice take_string(const struct saved_index *index, struct varints *in, uint64_t number)
{
	return number < index->strings.all.count ? index->strings.all.at[number]
						 : (struct slice){ "", (size_t)varints_fail(in) };
}

static void take_gap_row(const struct saved_index *index, struct varints *in, uint32_t row_count,
			 struct gap_row *gap_row)
{
	gap_row->row = (uint32_t)varint_take_below(in, row_count);
	gap_row->cpu = (uint16_t)varint_take(in);
	gap_row->is_repeat = varint_take(in);
	gap_row->untimed_rows = (uint32_t)varint_take(in);
	gap_row->time = (int64_t)varint_take(in);
	gap_row->lost = (int64_t)varint_take(in);
	gap_row->offset = varint_take(in);
	uint64_t damage = varint_take(in);

	gap_row->damage = damage ? memory_string(take_string(index, in, damage - 1).at) : NULL;
}

static void take_run(const struct saved_index *index, struct varints *in, const struct summary *summary,
		     struct name_run *run)
{
	run->first_order = (int64_t)((uint64_t)summary->first_order + varint_take(in));
	run->last_order = (int64_t)((uint64_t)run->first_order + varint_take(in));
	run->first = (uint32_t)varint_take_below(in, summary->row_count);
	run->last = (uint32_t)varint_take_below(in, summary->row_count);
	run->task = (int32_t)varint_take(in);
	run->kind = (enum naming_kind)varint_take(in);
	struct slice name = take_string(index, in, varint_take(in));

	memcpy(run->name.text, name.at, MIN(name.len, sizeof(run->name.text) - 1));
}

/* Returns NULL if the bytes make no sense. */
static struct summary *take_summary(const struct saved_index *index, struct varints *in)
{
	struct slice fixed = varint_take_counted(in), arrays = varint_take_counted(in),
		     shares = varint_take_counted(in);
	struct summary shape = { 0 };

	memcpy(&shape, fixed.at, MIN(fixed.len, sizeof(shape)));
	if (fixed.len != sizeof(shape) || arrays.len != summary_arrays_size(&shape) ||
	    shares.len != shape.cpu_share_count * sizeof(struct cpu_share) ||
	    (uint64_t)shape.gap_row_count + shape.name_run_count > in->rest.len)
		return NULL;
	struct summary *summary = summary_new(&shape);

	memcpy(summary + 1, arrays.at, arrays.len);
	summary->cpu_shares = shares.len ? memory_copy(shares.at, shares.len, 1) : NULL;
	summary->gap_rows = shape.gap_row_count ? NEW_ARRAY(struct gap_row, shape.gap_row_count) : NULL;
	summary->name_runs = shape.name_run_count ? NEW_ARRAY(struct name_run, shape.name_run_count) : NULL;
	for (uint32_t i = 0; i < shape.gap_row_count; i++)
		take_gap_row(index, in, shape.row_count, &summary->gap_rows[i]);
	for (uint32_t i = 0; i < shape.name_run_count; i++)
		take_run(index, in, summary, &summary->name_runs[i]);
	if (in->has_failed)
		summary_free(summary);
	return in->has_failed ? NULL : summary;
}

static bool load_summaries(const struct saved_index *index, struct stream *stream, uint32_t frame)
{
	SCOPED(text) plain = { 0 };

	if (stream->number >= index->streams.count || frame >= index->streams.at[stream->number].frames.count ||
	    !load_frame(index, &index->streams.at[stream->number].frames.at[frame], &plain))
		return false;
	struct varints in = { .rest = text_slice(&plain) };
	struct block *block;

	/* A scan may not have found all of the frame's blocks yet. */
	for (uint32_t number = frame * BLOCKS_PER_FRAME; in.rest.len && (block = stream_find_block(stream, number));
	     number++) {
		struct summary *none = NULL,
			       *summary = varint_take(&in) == block->offset ? take_summary(index, &in) : NULL;

		if (!summary)
			return false;
		if (!atomic_compare_exchange_strong(&block->summary, &none, summary))
			summary_free(summary);
	}
	return true;
}

void saved_index_summarise(struct saved_index *index, struct block *block)
{
	if (!index->is_damaged && !load_summaries(index, block->stream, block->number / BLOCKS_PER_FRAME))
		saved_index_reject(index);
}

void saved_index_reject(struct saved_index *index)
{
	index->is_damaged = true;
	ignore(index, "is damaged");
}

bool saved_index_model(struct saved_index *index, struct text *out)
{
	if (!index->is_damaged && !load_frame(index, &index->model, out))
		saved_index_reject(index);
	return !index->is_damaged;
}
