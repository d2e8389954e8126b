#include "loader/ctf/folders.h"

#include <dirent.h>
#include <errno.h>

#include "loader/ctf/index.h"
#include "loader/index/saved_index.h"

enum { HEAD_SIZE = 16, MOST_FILES_PROBED = 4 };

struct listing {
	struct dirent **entries;
	int count;
};

static void listing_free(struct listing *listing)
{
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
}

bool ctf_is_stream(struct slice head)
{
	return head.len >= 4 &&
	       (load_u32(head.at, false) == CTF_PACKET_MAGIC || load_u32(head.at, true) == CTF_PACKET_MAGIC);
}

static bool begins_as(const char *path, bool (*test)(struct slice head))
{
	struct error fault = { 0 };
	char head[HEAD_SIZE];
	struct file file;

	if (!file_open(&file, path, &fault))
		return false;
	size_t size = MIN(file.size, sizeof(head));
	bool passes = file_read(&file, 0, size, head, &fault) && test((struct slice){ head, size });

	file_close(&file);
	return passes;
}

static const char *path_of(struct text *path, size_t stem, const struct dirent *entry)
{
	path->len = stem;
	text_string(path, entry->d_name);
	return text_terminated(path);
}

static bool is_metadata(const struct dirent *entry)
{
	return strcmp(entry->d_name, CTF_METADATA_FILE) == 0;
}

/*
 * A name is not enough, as many things are called "metadata". A stream file counts too, so that a trace whose metadata
 * is damaged or gone is still reported.
 */
static bool is_trace(const struct listing *listing, struct text *path, bool is_top)
{
	size_t stem = path->len, probed = 0;
	bool is_found = false;
	struct stat status;

	for (int i = 0; i < listing->count && !is_found; i++) {
		const struct dirent *entry = listing->entries[i];

		if ((probed >= MOST_FILES_PROBED && !is_metadata(entry)) ||
		    lstat(path_of(path, stem, entry), &status) < 0 || S_ISDIR(status.st_mode))
			continue;
		probed++;
		is_found = is_metadata(entry) && (is_top || S_ISLNK(status.st_mode));
		is_found |= S_ISREG(status.st_mode) &&
			    begins_as(path->at, is_metadata(entry) ? ctf_metadata_recognise : ctf_is_stream);
	}
	path->len = stem;
	return is_found;
}

/* Past the limit, each new error replaces the last. */
static struct error *new_error(struct ctf_search *search)
{
	search->troubles.count = MIN(search->troubles.count, (size_t)CTF_MOST_FAULTS - 1);
	vec_push(search->troubles, (struct error){ 0 });
	return vec_last(search->troubles);
}

static void pass_over_link(struct ctf_search *search, const char *path)
{
	error_set(new_error(search), NO_OFFSET, "%s is a symbolic link, which is not followed", path + search->prefix);
}

/* Could a trace be behind this link that the search does not reach in another way? */
static bool may_hide_traces(const struct ctf_search *search, const char *link)
{
	struct stat status;

	if (stat(link, &status) < 0)
		return true;
	char *target = S_ISDIR(status.st_mode) ? realpath(link, NULL) : NULL;
	struct slice rest = slice_of(target ? target : "");
	bool is_inside = search->real_root && slice_eat(&rest, search->real_root) &&
			 (!rest.len || (rest.at[0] == '/' && !slice_contains(rest, "/.")));

	free(target);
	return S_ISDIR(status.st_mode) && !is_inside;
}

static struct ctf_file file_at(struct ctf_search *search, const struct text *path)
{
	const char *kept = arena_string(&search->arena, text_slice(path));

	return (struct ctf_file){ .path = kept, .name = kept + search->prefix };
}

/* Returns why there is nothing to read at @path, or NULL if there is something. */
static const char *absence_of(const char *path)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return "is missing";
	if (S_ISLNK(status.st_mode))
		return "is a symbolic link, which is not followed";
	if (!S_ISREG(status.st_mode))
		return "is not a file";
	return status.st_size ? NULL : "is empty";
}

static bool has_indexed_packets(const struct ctf_file *file)
{
	SCOPED(ctf_index) index = ctf_index_load(file);

	return index.count;
}

/* Adds the stream files that have an index, but are missing or empty. @path is the trace's folder. */
static void add_absent_files(struct ctf_search *search, struct text *path)
{
	SCOPED(listing) indexes = { 0 };
	size_t stem = path->len;

	text_string(path, CTF_INDEX_FOLDER);
	indexes.count = scandir(text_terminated(path), &indexes.entries, folder_entry_is_part, versionsort);
	for (int i = 0; i < indexes.count; i++) {
		const char *suffix = strrchr(indexes.entries[i]->d_name, '.');

		if (!suffix || strcmp(suffix, CTF_INDEX_SUFFIX) != 0)
			continue;
		path_of(path, stem, indexes.entries[i]);
		path->len -= strlen(suffix);
		const char *absence = absence_of(text_terminated(path));

		if (!absence)
			continue;
		struct ctf_file file = file_at(search, path);

		file.absence = absence;
		if (has_indexed_packets(&file))
			vec_push(search->files, file);
	}
	path->len = stem;
}

static void add_folder(struct ctf_search *search, const struct listing *listing, struct text *path)
{
	struct ctf_folder folder = { .path = arena_string(&search->arena, text_slice(path)),
				     .first_file = search->files.count };
	size_t stem = path->len;
	struct stat status;

	for (int i = 0; i < listing->count && !search->wants_one; i++) {
		if (is_metadata(listing->entries[i]) || lstat(path_of(path, stem, listing->entries[i]), &status) < 0)
			continue;
		struct ctf_file file = file_at(search, path);

		file.status = status;
		if (S_ISREG(status.st_mode) && status.st_size)
			vec_push(search->files, file);
		else if (S_ISLNK(status.st_mode) && !has_indexed_packets(&file))
			pass_over_link(search, file.path);
	}
	path->len = stem;
	if (!search->wants_one)
		add_absent_files(search, path);
	folder.file_count = search->files.count - folder.first_file;
	vec_push(search->folders, folder);
}

/* @path ends with a slash. */
static void visit(struct ctf_search *search, struct text *path, unsigned depth)
{
	SCOPED(listing) listing = { 0 };
	size_t stem = path->len;
	struct stat status;

	if (depth > CTF_DEEPEST_FOLDER || ++search->visits > CTF_MOST_FOLDERS) {
		error_set(new_error(search), NO_OFFSET, "there are folders beyond the limit of %d, or of %d levels",
			  CTF_MOST_FOLDERS, CTF_DEEPEST_FOLDER);
		return;
	}
	if (search->watch)
		folder_watch_add(search->watch, text_terminated(path));
	if ((listing.count = scandir(text_terminated(path), &listing.entries, folder_entry_is_part, versionsort)) < 0) {
		const char *cause = strerror(errno);

		error_set(new_error(search), NO_OFFSET, "%s: %s", path->at + search->prefix, cause);
	}
	bool has_trace = is_trace(&listing, path, !depth);

	if (has_trace)
		add_folder(search, &listing, path);
	for (int i = 0; i < listing.count && !(search->wants_one && search->folders.count); i++) {
		const struct dirent *entry = listing.entries[i];

		if (entry->d_type == DT_REG || lstat(path_of(path, stem, entry), &status) < 0)
			continue;
		/* add_folder() has already reported the links in a trace's own folder. */
		if (S_ISLNK(status.st_mode) && !has_trace && may_hide_traces(search, path->at))
			pass_over_link(search, path->at);
		if (!S_ISDIR(status.st_mode))
			continue;
		text_char(path, '/');
		visit(search, path, depth + 1);
	}
}

void ctf_search_run(struct ctf_search *search, const char *directory)
{
	SCOPED(text) path = { 0 };

	text_string(&path, directory);
	if (path.at[path.len - 1] != '/')
		text_char(&path, '/');
	search->prefix = path.len;
	search->real_root = realpath(directory, NULL);
	visit(search, &path, 0);
}

void ctf_search_free(struct ctf_search *search)
{
	vec_free(search->folders);
	vec_free(search->files);
	vec_free(search->troubles);
	free(search->real_root);
	arena_free(&search->arena);
}
