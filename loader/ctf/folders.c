#include "loader/ctf/folders.h"

#include <dirent.h>
#include <errno.h>

#include "loader/ctf/blocks.h"
#include "loader/saved_index.h"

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

bool ctf_is_stream(struct span head)
{
	return head.len >= 4 &&
	       (load_u32(head.at, false) == CTF_PACKET_MAGIC || load_u32(head.at, true) == CTF_PACKET_MAGIC);
}

static bool begins_as(const char *path, bool (*test)(struct span head))
{
	struct error fault = { 0 };
	char head[HEAD_SIZE];
	struct file file;

	if (!file_open(&file, path, &fault))
		return false;
	size_t size = MIN(file.size, sizeof(head));
	bool passes = file_read(&file, 0, size, head, &fault) && test((struct span){ head, size });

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

/* Many things are called "metadata"; and a trace whose metadata is spoilt or gone must not vanish unremarked. */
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

static void add_folder(struct ctf_search *search, const struct listing *listing, struct text *path)
{
	struct ctf_folder folder = { arena_string(&search->arena, text_span(path)), search->files.count };
	size_t stem = path->len;

	for (int i = 0; i < listing->count && !search->wants_one; i++) {
		struct ctf_file file = { 0 };

		if (is_metadata(listing->entries[i]) ||
		    lstat(path_of(path, stem, listing->entries[i]), &file.status) < 0)
			continue;
		if (S_ISLNK(file.status.st_mode))
			error_set(&search->trouble, NO_OFFSET, "%s is a symbolic link, which is not followed",
				  path->at + search->prefix);
		if (!S_ISREG(file.status.st_mode))
			continue;
		file.path = arena_string(&search->arena, text_span(path));
		file.name = file.path + search->prefix;
		if (file.status.st_size)
			vec_push(search->files, file);
		else if (ctf_index_has_packets(&file))
			error_set(&search->trouble, NO_OFFSET, "%s is empty, but its index lists packets", file.name);
	}
	path->len = stem;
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
		error_set(&search->trouble, NO_OFFSET, "there are folders beyond the limit of %d, or of %d levels",
			  CTF_MOST_FOLDERS, CTF_DEEPEST_FOLDER);
		return;
	}
	if ((listing.count = scandir(text_terminated(path), &listing.entries, folder_entry_is_part, versionsort)) < 0)
		error_set(&search->trouble, NO_OFFSET, "%s: %s", path->at + search->prefix, strerror(errno));
	if (is_trace(&listing, path, !depth))
		add_folder(search, &listing, path);
	for (int i = 0; i < listing.count && !(search->wants_one && search->folders.count); i++) {
		const struct dirent *entry = listing.entries[i];

		if (entry->d_type == DT_REG || lstat(path_of(path, stem, entry), &status) < 0 ||
		    !S_ISDIR(status.st_mode))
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
	visit(search, &path, 0);
}

void ctf_search_free(struct ctf_search *search)
{
	vec_free(search->folders);
	vec_free(search->files);
	arena_free(&search->arena);
}
