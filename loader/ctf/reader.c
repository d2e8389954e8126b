#include "loader/ctf/reader.h"

#include <errno.h>

#include "loader/ctf/blocks.h"
#include "loader/ctf/ctf.h"
#include "loader/ctf/facts.h"
#include "loader/ctf/folders.h"

/* What is known only while the traces are being opened. */
struct gathering {
	struct ctf *ctf;
	struct ctf_search search;
	uint32_t *trace_of_folder;	/* IDMAP_ABSENT if its metadata is of no use */
	struct string_table identities; /* numbers the traces */
	VEC(struct error) failures;
};

static void gathering_free(struct gathering *gathering)
{
	ctf_search_free(&gathering->search);
	free(gathering->trace_of_folder);
	string_table_free(&gathering->identities);
	vec_free(gathering->failures);
}

static bool recognise(struct slice head)
{
	return ctf_is_stream(head) || ctf_metadata_recognise(head);
}

static bool recognise_folder(const char *folder)
{
	SCOPED(ctf_search) search = { .wants_one = true };

	ctf_search_run(&search, folder);
	return search.folders.count;
}

static bool read_metadata(struct source *source, const char *path, struct text *out, struct error *err)
{
	struct stat status;
	struct file file;

	if (lstat(path, &status) < 0)
		return error_set(err, NO_OFFSET, "%s; the streams cannot be read without it", strerror(errno));
	if (S_ISLNK(status.st_mode))
		return error_set(err, NO_OFFSET,
				 "is a symbolic link, which is not followed; cp -rL makes a plain copy");
	if (!file_open(&file, path, err))
		return false;
	if (file.size > CTF_LARGEST_METADATA)
		error_set(err, NO_OFFSET, "is larger than the limit of %d MiB", CTF_LARGEST_METADATA >> 20);
	else
		file_append(&file, 0, file.size, out, err);
	if (source->file.fd < 0)
		source->file = file;
	else
		file_close(&file);
	return !err->is_set;
}

static void note_failure(struct gathering *gathering, const char *folder, struct error *fault)
{
	error_wrap(fault, "%s" CTF_METADATA_FILE, folder);
	vec_push(gathering->failures, *fault);
}

static void report_faults(struct ctf *ctf, struct ctf_trace *trace)
{
	vec_each(fault, trace->metadata.faults) {
		error_wrap(fault, "%s" CTF_METADATA_FILE, trace->folder);
		source_add_damage(ctf->source, fault);
	}
}

/* Metadata only grows, so of a trace's chunks the one with the most serves them all. */
static uint32_t adopt_trace(struct gathering *gathering, struct ctf_trace *trace)
{
	struct ctf *ctf = gathering->ctf;
	const struct ctf_metadata *metadata = &trace->metadata;
	uint32_t number =
		string_table_add(&gathering->identities,
				 metadata->has_uuid ? (struct slice){ (const char *)metadata->uuid, CTF_UUID_SIZE }
						    : slice_of(trace->folder));

	if (number == ctf->traces.count) {
		vec_push(ctf->traces, trace);
		return number;
	}
	struct ctf_trace *spare = trace;

	if (metadata->event_classes.count > ctf->traces.at[number]->metadata.event_classes.count) {
		spare = ctf->traces.at[number];
		ctf->traces.at[number] = trace;
	}
	report_faults(ctf, spare);
	ctf_trace_free(spare);
	return number;
}

static uint32_t load_trace(struct gathering *gathering, const struct ctf_folder *folder)
{
	struct ctf_trace *trace = NEW(struct ctf_trace);
	SCOPED(text) path = { 0 };
	SCOPED(text) stored = { 0 };
	struct error fault = { 0 };

	trace->folder = folder->path + gathering->search.prefix;
	text_printf(&path, "%s" CTF_METADATA_FILE, folder->path);
	if (read_metadata(gathering->ctf->source, text_terminated(&path), &stored, &fault) &&
	    ctf_metadata_parse(&trace->metadata, text_slice(&stored), &fault))
		return adopt_trace(gathering, trace);
	note_failure(gathering, trace->folder, &fault);
	ctf_trace_free(trace);
	return IDMAP_ABSENT;
}

/* False if none can be read. */
static bool plan_traces(struct gathering *gathering)
{
	bool has_any = false;

	vec_each(trace, gathering->ctf->traces) {
		struct error fault = { 0 };

		if (ctf_plan_trace(gathering->ctf, *trace, &fault)) {
			report_faults(gathering->ctf, *trace);
			has_any = true;
		} else {
			note_failure(gathering, (*trace)->folder, &fault);
		}
	}
	return has_any;
}

static void take_files(struct gathering *gathering)
{
	const struct ctf_search *search = &gathering->search;
	struct ctf *ctf = gathering->ctf;

	for (size_t i = 0; i < search->folders.count; i++) {
		const struct ctf_folder *folder = &search->folders.at[i];
		uint32_t number = gathering->trace_of_folder[i];

		if (number == IDMAP_ABSENT || !ctf->traces.at[number]->streams.count)
			continue;
		for (size_t file = folder->first_file; file < folder->first_file + folder->file_count; file++) {
			vec_push(ctf->files, search->files.at[file]);
			vec_last(ctf->files)->trace = ctf->traces.at[number];
		}
	}
}

/* A trace that cannot be read at all gets a row that says why. */
static void mark_failures(struct gathering *gathering)
{
	struct source *source = gathering->ctf->source;
	struct stream *stream = NULL;

	vec_each(trouble, gathering->search.troubles)
		source_add_damage(source, trouble);
	vec_each(buffer, source->recording->buffers)
		if (gathering->failures.count && !stream && (*buffer)->source == source)
			stream = source_add_stream(source, &(struct stream){ .buffer = *buffer, .cpu = CPU_UNKNOWN });
	vec_each(failure, gathering->failures) {
		if (stream)
			stream_end_damaged(stream, failure);
		else
			source_add_damage(source, failure);
	}
}

/* One file stands for the trace that it is part of. */
static bool find_folder(struct ctf *ctf, struct error *err)
{
	struct source *source = ctf->source;
	struct slice path = slice_of(source->path), name = slice_basename(path);
	struct stat status;

	if (stat(source->path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size != source->file.size)
		return error_set(err, NO_OFFSET, "is one file of a CTF trace; name the directory that holds them all");
	source->folder = arena_string(&ctf->arena, name.len < path.len ? (struct slice){ path.at, path.len - name.len }
								       : slice_of("."));
	if (!slice_is(name, CTF_METADATA_FILE))
		source_add_note(source, "this is one file of a CTF trace; the whole trace in its directory is shown");
	return true;
}

static bool open_traces(struct source *source, struct error *err)
{
	struct ctf *ctf = source->reader_state = NEW(struct ctf);
	SCOPED(gathering) gathering = { .ctf = ctf };

	ctf->source = source;
	if (!source->folder && !find_folder(ctf, err))
		return false;
	ctf_search_run(&gathering.search, source->folder);
	ctf->paths = gathering.search.arena;
	gathering.search.arena = (struct arena){ 0 };
	gathering.trace_of_folder = NEW_ARRAY(uint32_t, gathering.search.folders.count);
	for (size_t i = 0; i < gathering.search.folders.count; i++)
		gathering.trace_of_folder[i] = load_trace(&gathering, &gathering.search.folders.at[i]);
	if (ctf->traces.count && !ctf_take_origin(ctf, err))
		return false;
	if (!plan_traces(&gathering))
		return gathering.failures.count
			       ? error_set(err, gathering.failures.at[0].offset, "%s", gathering.failures.at[0].text)
			       : error_set(err, NO_OFFSET,
					   "is part of a CTF trace, but has no file called \"metadata\" "
					   "beside it");
	take_files(&gathering);
	if (!ctf_add_streams(ctf, err))
		return false;
	mark_failures(&gathering);
	ctf_describe(ctf);
	return true;
}

static bool load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	const struct ctf *ctf = source->reader_state;

	(void)err;
	for (struct slice rest = text_slice(&ctf->traces.at[number]->metadata.text); rest.len;)
		text_add(out, slice_cut(&rest, CTF_FRAGMENT_SEPARATOR));
	return true;
}

static void close_traces(struct source *source)
{
	struct ctf *ctf = source->reader_state;

	vec_each(stream, ctf->streams)
		ctf_lister_release(*stream);
	vec_each(trace, ctf->traces)
		ctf_trace_free(*trace);
	vec_free(ctf->traces);
	vec_free(ctf->files);
	vec_free(ctf->streams);
	vec_free(ctf->types);
	string_table_free(&ctf->signatures);
	arena_free(&ctf->paths);
	arena_free(&ctf->arena);
	free(ctf);
}

const struct reader_ops ctf_reader = {
	.recognise = recognise,
	.recognise_folder = recognise_folder,
	.open = open_traces,
	.extend = ctf_extend,
	.decode = ctf_decode,
	.load_text = load_text,
	.close = close_traces,
};
