#include "loader/ctf/growth.h"

#include <time.h>

#include "loader/ctf/blocks.h"
#include "loader/ctf/facts.h"
#include "loader/ctf/folders.h"
#include "loader/ctf/growing_file.h"
#include "loader/ctf/growing_metadata.h"
#include "loader/ctf/streams.h"
#include "loader/live.h"

/* Metadata that is of no use is waited for until it is this old. */
enum { SECONDS_TO_WRITE_METADATA = 3 };

struct ctf_growth {
	struct folder_watch watch;
	atomic_bool needs_look;

	/* Only the taker uses these. */
	struct string_table folder_paths, file_paths; /* index the folders of @metadata, and @files */
	struct growing_metadata metadata;
	VEC(struct growing_file) files;
	bool is_last_look;
};

void ctf_growth_free(struct ctf_growth *growth)
{
	if (!growth)
		return;
	folder_watch_close(&growth->watch);
	string_table_free(&growth->folder_paths);
	string_table_free(&growth->file_paths);
	growing_metadata_free(&growth->metadata);
	vec_free(growth->files);
	free(growth);
}

static size_t note_folder(struct ctf *ctf, const char *path, size_t prefix)
{
	struct ctf_growth *growth = ctf->growth;
	uint32_t number = string_table_add(&growth->folder_paths, slice_of(path));
	SCOPED(text) metadata_path = { 0 };

	if (number < growth->metadata.folders.count)
		return number;
	text_printf(&metadata_path, "%s" CTF_METADATA_FILE, path);
	vec_push(growth->metadata.folders,
		 (struct growing_folder){ .name = growth->folder_paths.all.at[number].at + prefix,
					  .metadata_path = arena_string(&ctf->paths, text_slice(&metadata_path)),
					  .trace = IDMAP_ABSENT });
	return number;
}

static void note_file(struct ctf *ctf, const struct ctf_file *found, size_t folder, size_t prefix)
{
	struct ctf_growth *growth = ctf->growth;
	uint32_t number = string_table_add(&growth->file_paths, slice_of(found->path));

	if (number < growth->files.count)
		return;
	const char *path = growth->file_paths.all.at[number].at;
	struct ctf_file *file = ARENA_NEW(&ctf->arena, struct ctf_file);

	*file = (struct ctf_file){ .path = path, .name = path + prefix, .status = found->status, .may_grow = true };
	vec_push(growth->files, (struct growing_file){ .file = file, .folder = folder });
}

/*
 * The order matters. A file is measured after its successor was found, and so has all its packets; and the metadata is
 * read after the packets that it must describe.
 */
static bool find_changes(struct ctf *ctf, struct error *err)
{
	struct ctf_growth *growth = ctf->growth;
	SCOPED(ctf_search) search = { .watch = &growth->watch };

	ctf_search_run(&search, ctf->source->folder);
	vec_each(folder, search.folders) {
		size_t number = note_folder(ctf, folder->path, search.prefix);

		for (size_t i = folder->first_file; i < folder->first_file + folder->file_count; i++)
			if (!search.files.at[i].absence)
				note_file(ctf, &search.files.at[i], number, search.prefix);
	}
	for (size_t i = 0; growth->is_last_look && i < search.troubles.count; i++)
		source_add_damage(ctf->source, &search.troubles.at[i]);
	vec_each(file, growth->files)
		growing_file_look(file, err);
	return !err->is_set && growing_metadata_look(&growth->metadata, ctf, err);
}

/* Returns NULL while the file's metadata is of no use. */
static const struct ctf_trace *trace_of(const struct ctf *ctf, const struct growing_file *file)
{
	uint32_t number = ctf->growth->metadata.folders.at[file->folder].trace;

	return number != IDMAP_ABSENT && ctf->traces.at[number]->streams.count ? ctf->traces.at[number] : NULL;
}

/* Gives the file the latest form of its trace. Returns true if that tells the tasks of its events in another way. */
static bool renew_trace(const struct ctf *ctf, struct growing_file *growing)
{
	struct ctf_file *file = growing->file;
	const struct ctf_trace *trace = trace_of(ctf, growing);
	const struct ctf_stream_plan *old = file->plan;
	uint32_t number = trace && old ? idmap_find(&trace->stream_ids, old->class->id) : IDMAP_ABSENT;

	if (!trace || trace == file->trace || (old && number == IDMAP_ABSENT))
		return false;
	growing->has_news = true;
	file->trace = trace;
	file->plan = old ? &trace->streams.at[number] : NULL;
	return old && old->follows_switches != file->plan->follows_switches;
}

static bool has_damaged_blocks(const struct ctf *ctf)
{
	vec_each(stream, ctf->streams)
		if ((*stream)->totals.damages)
			return true;
	return false;
}

static void renew_blocks(struct intake *intake, bool is_final)
{
	struct ctf *ctf = intake->source->reader_state;

	vec_each(stream, ctf->streams)
		ctf_renew_blocks(*stream, is_final);
	intake->changes_blocks = true;
}

static void declare_facts(struct intake *intake)
{
	struct source *source = intake->source;
	struct stat status;

	ctf_declare_buffers(source->reader_state);
	source->header.rows.count = source->settings.rows.count = source->recording->texts.count = 0;
	ctf_describe(source->reader_state);
	if (fstat(source->file.fd, &status) == 0)
		source->file.size = (uint64_t)status.st_size;
}

static void declare_classes(struct intake *intake)
{
	struct ctf *ctf = intake->source->reader_state;
	struct ctf_growth *growth = ctf->growth;
	bool changes_tasks = false;

	growing_metadata_declare(&growth->metadata, ctf, growth->is_last_look, &intake->fault);
	vec_each(file, growth->files)
		changes_tasks |= renew_trace(ctf, file);
	/* What looked like damage may be events of the new classes. */
	if (changes_tasks || has_damaged_blocks(ctf))
		renew_blocks(intake, false);
	declare_facts(intake);
}

static void declare_end(struct intake *intake)
{
	struct ctf *ctf = intake->source->reader_state;

	/* The metadata's faults are told only now, as one that is half written always has some. */
	vec_each(trace, ctf->traces)
		if ((*trace)->streams.count)
			ctf_report_faults(ctf, *trace);
	/* Where damage ends depends on the packets after it. */
	if (intake->fault.is_set || has_damaged_blocks(ctf))
		renew_blocks(intake, true);
	declare_facts(intake);
}

/* Lists the new packets of the files that have been measured. */
static void take_packets(struct intake *intake)
{
	struct ctf *ctf = intake->source->reader_state;
	struct ctf_growth *growth = ctf->growth;

	vec_each(file, growth->files) {
		if (file->is_taken || !trace_of(ctf, file))
			continue;
		renew_trace(ctf, file);
		if (file->has_news || growth->is_last_look)
			growing_file_take(file, ctf, growth->is_last_look);
	}
	if ((ctf_buffers_are_behind(ctf) && !intake->declare(intake, declare_facts)) ||
	    !ctf_add_streams(ctf, &intake->fault))
		return;
	vec_each(file, growth->files) {
		if (file->is_taken && file->file->may_grow &&
		    (file->has_news || file->file->next || growth->is_last_look))
			growing_file_advance(file, growth->is_last_look);
		file->has_news = false;
	}
	vec_each(stream, ctf->streams)
		ctf_list_new_packets(*stream);
}

static void look(struct intake *intake)
{
	struct ctf *ctf = intake->source->reader_state;
	struct ctf_growth *growth = ctf->growth;

	if (!find_changes(ctf, &intake->fault))
		return;
	if (growing_metadata_has_news(&growth->metadata, ctf, growth->is_last_look) &&
	    !intake->declare(intake, declare_classes))
		return;
	if (!intake->fault.is_set)
		take_packets(intake);
}

static struct error failure_of(const struct growing_folder *folder)
{
	struct error failure = folder->failure;

	error_wrap(&failure, "%s" CTF_METADATA_FILE, folder->name);
	return failure;
}

/* Tells of the folders that have stream files, but whose metadata never came to be of use. */
static void add_failure_rows(struct ctf *ctf)
{
	VEC(struct error) failures = { 0 };

	vec_each(file, ctf->growth->files) {
		struct growing_folder *folder = &ctf->growth->metadata.folders.at[file->folder];

		if (trace_of(ctf, file) || !folder->failure.is_set)
			continue;
		vec_push(failures, failure_of(folder));
		folder->failure.is_set = false;
	}
	ctf_add_failure_rows(ctf, failures.at, failures.count);
	vec_free(failures);
}

static void take(struct intake *intake)
{
	struct ctf *ctf = intake->source->reader_state;
	struct ctf_growth *growth = ctf->growth;

	/* The end has a round of its own, as it must know whether the last blocks are damaged. */
	if (growth->is_last_look) {
		intake->declare(intake, declare_end);
		return;
	}
	growth->is_last_look = intake->has_more = intake->reception != RECEPTION_GOES_ON;
	if (atomic_exchange(&growth->needs_look, false) || growth->is_last_look)
		look(intake);
	if (intake->fault.is_set)
		intake->declare(intake, declare_end);
	else if (growth->is_last_look)
		add_failure_rows(ctf);
}

static enum reception receive(struct source *source, int stop_fd, struct error *cause)
{
	struct ctf_growth *growth = ((struct ctf *)source->reader_state)->growth;
	bool goes_on = folder_watch_wait(&growth->watch, stop_fd);

	(void)cause;
	growth->needs_look = true;
	return goes_on ? RECEPTION_GOES_ON : RECEPTION_STOPPED;
}

static bool has_usable_trace(const struct ctf *ctf)
{
	vec_each(trace, ctf->traces)
		if ((*trace)->streams.count)
			return true;
	return false;
}

/* Returns false, with @err set, if no folder's metadata is empty, young or merely without events so far. */
static bool may_get_metadata(const struct ctf_growth *growth, struct error *err)
{
	vec_each(folder, growth->metadata.folders)
		if (!folder->failure.is_set || !folder->status.st_size ||
		    llabs(time(NULL) - folder->status.st_mtime) <= SECONDS_TO_WRITE_METADATA)
			return true;
	if (!growth->metadata.folders.count)
		return error_set(err, NO_OFFSET, "is a directory that holds no recording");
	*err = failure_of(&growth->metadata.folders.at[0]);
	return false;
}

bool ctf_growth_open(struct ctf *ctf, struct error *err)
{
	static const struct growth_ops ops = { .receive = receive, .take = take };
	struct source *source = ctf->source;
	struct intake intake = intake_for_opening(source);

	ctf->growth = NEW(struct ctf_growth);
	folder_watch_open(&ctf->growth->watch);
	source->growth = (struct growth){ .ops = &ops, .kind = GROWS_AS_WRITTEN };
	source->recording->catalog.is_open_ended = true;
	for (look(&intake); !intake.fault.is_set && !has_usable_trace(ctf); look(&intake)) {
		if (!may_get_metadata(ctf->growth, err) ||
		    !source_goes_on(source, "waiting for the metadata", 0, 0, err))
			return false;
		folder_watch_wait(&ctf->growth->watch, -1);
	}
	if (intake.fault.is_set)
		return error_set(err, intake.fault.offset, "%s", intake.fault.text);
	declare_facts(&intake);
	return true;
}
