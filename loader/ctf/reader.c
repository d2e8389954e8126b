#include "loader/ctf/reader.h"

#include "loader/ctf/blocks.h"
#include "loader/ctf/ctf.h"
#include "loader/ctf/facts.h"
#include "loader/ctf/folders.h"
#include "loader/ctf/growth.h"
#include "loader/ctf/loaded_files.h"
#include "loader/ctf/streams.h"
#include "loader/symbols/mappings.h"

/* What is known only while the traces are being opened. */
struct opening {
	struct ctf *ctf;
	struct ctf_search search;
	uint32_t *trace_of_folder;	/* IDMAP_ABSENT if its metadata is of no use */
	struct string_table identities; /* from a trace's UUID, or else its folder, to its number */
	VEC(struct error) failures;
};

static void opening_free(struct opening *opening)
{
	ctf_search_free(&opening->search);
	free(opening->trace_of_folder);
	string_table_free(&opening->identities);
	vec_free(opening->failures);
}

bool ctf_is_trace_file(const char *name, struct slice head)
{
	return strcmp(name, CTF_METADATA_FILE) == 0 ? ctf_metadata_recognise(head) : ctf_is_stream(head);
}

static bool recognise(struct slice head)
{
	return ctf_is_stream(head) || ctf_metadata_recognise(head);
}

static bool can_grow(const struct source *source)
{
	return source->options.follows == FOLLOWS_ALL && !source->file.is_pipe;
}

static bool recognise_folder(const char *folder)
{
	SCOPED(ctf_search) search = { .wants_one = true };

	ctf_search_run(&search, folder);
	return search.folders.count;
}

static void note_failure(struct opening *opening, const char *folder, struct error *fault)
{
	error_wrap(fault, "%s" CTF_METADATA_FILE, folder);
	vec_push(opening->failures, *fault);
}

/*
 * Takes over @trace, and returns its number. The chunks of a rotated trace share a UUID and become one trace. Metadata
 * only grows, so the chunk with the most event classes serves them all.
 */
static uint32_t add_or_merge_trace(struct opening *opening, struct ctf_trace *trace)
{
	struct ctf *ctf = opening->ctf;
	const struct ctf_metadata *metadata = &trace->metadata;
	uint32_t number = string_table_add(
		&opening->identities, metadata->has_uuid ? (struct slice){ (const char *)metadata->uuid, CTF_UUID_SIZE }
							 : slice_of(trace->folder));

	trace->number = number;
	if (number == ctf->traces.count) {
		vec_push(ctf->traces, trace);
		return number;
	}
	struct ctf_trace *redundant = trace;

	if (metadata->event_classes.count > ctf->traces.at[number]->metadata.event_classes.count) {
		redundant = ctf->traces.at[number];
		ctf->traces.at[number] = trace;
	}
	ctf_report_faults(ctf, redundant);
	ctf_trace_free(redundant);
	return number;
}

static uint32_t load_trace(struct opening *opening, const struct ctf_folder *folder)
{
	struct ctf_trace *trace = NEW(struct ctf_trace);
	SCOPED(text) path = { 0 };
	SCOPED(text) stored = { 0 };
	struct error fault = { 0 };

	trace->folder = folder->path + opening->search.prefix;
	text_printf(&path, "%s" CTF_METADATA_FILE, folder->path);
	if (ctf_read_metadata(opening->ctf->source, text_terminated(&path), &stored, &fault) &&
	    ctf_metadata_parse(&trace->metadata, text_slice(&stored), &fault))
		return add_or_merge_trace(opening, trace);
	note_failure(opening, trace->folder, &fault);
	ctf_trace_free(trace);
	return IDMAP_ABSENT;
}

/* Returns false if none of the traces can be read. */
static bool plan_traces(struct opening *opening)
{
	bool has_any = false;

	vec_each(trace, opening->ctf->traces) {
		struct error fault = { 0 };

		if (ctf_plan_trace(opening->ctf, *trace, &fault)) {
			ctf_report_faults(opening->ctf, *trace);
			has_any = true;
		} else {
			note_failure(opening, (*trace)->folder, &fault);
		}
	}
	return has_any;
}

static void take_files(struct opening *opening)
{
	const struct ctf_search *search = &opening->search;
	struct ctf *ctf = opening->ctf;

	for (size_t i = 0; i < search->folders.count; i++) {
		const struct ctf_folder *folder = &search->folders.at[i];
		uint32_t number = opening->trace_of_folder[i];

		if (number == IDMAP_ABSENT || !ctf->traces.at[number]->streams.count)
			continue;
		for (size_t file = folder->first_file; file < folder->first_file + folder->file_count; file++) {
			struct ctf_file *kept = arena_copy(&ctf->arena, &search->files.at[file], sizeof(*kept));

			kept->trace = ctf->traces.at[number];
			ctf_take_file(ctf, kept);
		}
	}
}

/* The user has named one file of a trace, so the whole directory that holds it is opened. */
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
	SCOPED(opening) opening = { .ctf = ctf };

	ctf->source = source;
	ctf->grouping = ctf_grouping_new(ctf);
	if (!source->folder && !find_folder(ctf, err))
		return false;
	if (source->options.follows)
		return ctf_growth_open(ctf, err);
	ctf_search_run(&opening.search, source->folder);
	ctf->paths = opening.search.arena;
	opening.search.arena = (struct arena){ 0 };
	opening.trace_of_folder = NEW_ARRAY(uint32_t, opening.search.folders.count);
	for (size_t i = 0; i < opening.search.folders.count; i++)
		opening.trace_of_folder[i] = load_trace(&opening, &opening.search.folders.at[i]);
	if (ctf->traces.count && !ctf_take_origin(ctf, err))
		return false;
	if (!plan_traces(&opening))
		return opening.failures.count
			       ? error_set(err, opening.failures.at[0].offset, "%s", opening.failures.at[0].text)
			       : error_set(err, NO_OFFSET,
					   "is part of a CTF trace, but has no file called \"metadata\" "
					   "beside it");
	take_files(&opening);
	ctf_declare_buffers(ctf);
	if (!ctf_add_streams(ctf, err))
		return false;
	vec_each(trouble, opening.search.troubles)
		source_add_damage(source, trouble);
	ctf_add_failure_rows(ctf, opening.failures.at, opening.failures.count);
	ctf_describe(ctf);
	ctf_offer_mappings(ctf);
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

static const char *data_path(const struct source *source, size_t index)
{
	const struct ctf *ctf = source->reader_state;

	return index < ctf->files.count ? ctf->files.at[index]->path : NULL;
}

static void close_traces(struct source *source)
{
	struct ctf *ctf = source->reader_state;

	ctf_growth_free(ctf->growth);
	ctf_grouping_free(ctf->grouping);
	vec_each(stream, ctf->streams)
		ctf_lister_release(*stream);
	vec_each(trace, ctf->traces)
		ctf_trace_free(*trace);
	vec_free(ctf->traces);
	vec_free(ctf->files);
	vec_free(ctf->streams);
	vec_free(ctf->types);
	if (ctf->mappings)
		mappings_free(ctf->mappings);
	free(ctf->mappings);
	string_table_free(&ctf->signatures);
	arena_free(&ctf->paths);
	arena_free(&ctf->arena);
	free(ctf);
}

const struct reader_ops ctf_reader = {
	.name = "CTF",
	.recognise = recognise,
	.can_grow = can_grow,
	.recognise_folder = recognise_folder,
	.open = open_traces,
	.extend = ctf_extend,
	.decode = ctf_decode,
	.data_path = data_path,
	.load_text = load_text,
	.close = close_traces,
};
