#include "loader/ctf/growing_metadata.h"

#include "loader/ctf/facts.h"

static void drop_parsed(struct growing_folder *folder)
{
	if (folder->parsed)
		ctf_trace_free(folder->parsed);
	folder->parsed = NULL;
}

void growing_metadata_free(struct growing_metadata *growing)
{
	vec_each(folder, growing->folders)
		drop_parsed(folder);
	vec_free(growing->folders);
	string_table_free(&growing->identities);
	vec_each(trace, growing->retired)
		ctf_trace_free(*trace);
	vec_free(growing->retired);
}

static bool is_as_before(const struct stat *now, const struct stat *then)
{
	return now->st_ino == then->st_ino && now->st_size == then->st_size &&
	       now->st_mtim.tv_sec == then->st_mtim.tv_sec && now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static bool has_only_grown(const struct growing_folder *folder, struct slice stored)
{
	return stored.len >= folder->stored_size &&
	       slice_hash((struct slice){ stored.at, folder->stored_size }) == folder->stored_hash;
}

static bool look_at_folder(struct growing_folder *folder, struct ctf *ctf, struct error *err)
{
	SCOPED(text) stored = { 0 };
	struct stat now = { 0 };

	if (lstat(folder->metadata_path, &now) == 0 && is_as_before(&now, &folder->status))
		return true;
	folder->status = now;
	folder->failure = (struct error){ 0 };
	bool is_read = ctf_read_metadata(ctf->source, folder->metadata_path, &stored, &folder->failure);

	if (folder->trace != IDMAP_ABSENT && !(is_read && has_only_grown(folder, text_slice(&stored))))
		return error_set(err, NO_OFFSET, "%s" CTF_METADATA_FILE " was truncated, replaced or removed",
				 folder->name);
	folder->stored_size = stored.len;
	folder->stored_hash = slice_hash(text_slice(&stored));
	drop_parsed(folder);
	folder->parsed = NEW(struct ctf_trace);
	folder->parsed->folder = folder->name;
	if (!is_read || !ctf_metadata_parse(&folder->parsed->metadata, text_slice(&stored), &folder->failure))
		drop_parsed(folder);
	return true;
}

bool growing_metadata_look(struct growing_metadata *growing, struct ctf *ctf, struct error *err)
{
	vec_each(folder, growing->folders)
		if (!look_at_folder(folder, ctf, err))
			return false;
	return true;
}

static struct slice identity_of(const struct ctf_trace *trace)
{
	const struct ctf_metadata *metadata = &trace->metadata;

	return metadata->has_uuid ? (struct slice){ (const char *)metadata->uuid, CTF_UUID_SIZE }
				  : slice_of(trace->folder);
}

static size_t class_count(const struct ctf_trace *trace)
{
	return trace->metadata.stream_classes.count + trace->metadata.event_classes.count;
}

/* A tracer writes its environment and clocks before the first event class, so from then on they can be believed. */
static bool has_news(const struct growing_folder *folder, const struct ctf *ctf, bool is_last)
{
	const struct ctf_trace *parsed = folder->parsed;

	if (!parsed || is_last)
		return parsed;
	if (folder->trace == IDMAP_ABSENT)
		return parsed->metadata.event_classes.count;
	return class_count(parsed) > class_count(ctf->traces.at[folder->trace]);
}

bool growing_metadata_has_news(const struct growing_metadata *growing, const struct ctf *ctf, bool is_last)
{
	vec_each(folder, growing->folders)
		if (has_news(folder, ctf, is_last))
			return true;
	return false;
}

/* The chunks of a rotated trace share a UUID, and the one with the most classes serves them all. */
static void put_in_place(struct growing_metadata *growing, struct ctf *ctf, struct growing_folder *folder)
{
	struct ctf_trace *trace = folder->parsed;

	if (folder->trace == IDMAP_ABSENT)
		folder->trace = string_table_add(&growing->identities, identity_of(trace));
	trace->number = folder->trace;
	if (trace->number == ctf->traces.count) {
		vec_push(ctf->traces, trace);
		return;
	}
	struct ctf_trace *old = ctf->traces.at[trace->number];

	if (trace->folder != old->folder && class_count(trace) <= class_count(old)) {
		drop_parsed(folder);
		return;
	}
	vec_push(growing->retired, old);
	ctf->traces.at[trace->number] = trace;
}

void growing_metadata_declare(struct growing_metadata *growing, struct ctf *ctf, bool is_last, struct error *err)
{
	vec_each(folder, growing->folders) {
		if (!has_news(folder, ctf, is_last))
			continue;
		put_in_place(growing, ctf, folder);
		struct ctf_trace *trace = folder->parsed;

		folder->parsed = NULL;
		if (!trace)
			continue;
		if (!ctf_take_origin(ctf, err))
			return;
		/* The limit on the work is for one reading of the metadata. */
		ctf->binding_work = 0;
		ctf_plan_trace(ctf, trace, &folder->failure);
	}
}
