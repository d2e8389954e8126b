#include "export/staged_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE = S_IRUSR | S_IWUSR, EVERYONE = S_IRGRP | S_IROTH };
#define ANY_GROUP ((gid_t)-1)

static bool fail(const struct staged_file *file, const char *cause, struct error *err)
{
	return error_set(err, NO_OFFSET, "%s: %s", file->path, cause);
}

bool staged_file_fail(const struct staged_file *file, struct error *err)
{
	return fail(file, strerror(errno), err);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static char *name_beside(const char *path, const char *name)
{
	return memory_printf("%.*s%s", (int)(span_basename(span_of(path)).at - path), path, name);
}

static char *temporary_name(const char *path)
{
	char name[sizeof(".trnav-12345678")];

	snprintf(name, sizeof(name), ".trnav-%08x", arc4random());
	return name_beside(path, name);
}

static bool stat_symbols(const struct source *source, struct stat *status)
{
	return source->options.kallsyms_path && stat(source->options.kallsyms_path, status) == 0;
}

static bool lies_within(const char *path, const char *folder)
{
	char *parent = name_beside(path, ".");
	char *inner = realpath(parent, NULL), *outer = realpath(folder, NULL);
	struct span rest = span_of(inner ? inner : "");
	bool is_within = inner && outer && span_eat(&rest, outer) && (!rest.len || rest.at[0] == '/');

	free(parent);
	free(inner);
	free(outer);
	return is_within;
}

/* Of a recording that is a directory, any file in it or below it counts. */
static bool is_input(const struct recording *input, const char *path, const struct stat *taken)
{
	struct stat own;
	bool is_found = false;

	vec_each(source, input->sources)
		is_found |= is_same_file(&(*source)->file.status, taken) ||
			    (stat_symbols(*source, &own) && is_same_file(&own, taken)) ||
			    ((*source)->folder && lies_within(path, (*source)->folder));
	return is_found;
}

static int is_member(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Returns how many there are, or -1. */
static int visit_members(const char *folder, void (*visit)(void *context, const char *path), void *context)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_member, NULL);

	for (int i = 0; i < count; i++) {
		char *path = memory_printf("%s/%s", folder, entries[i]->d_name);

		visit(context, path);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return count;
}

static void remove_member(void *context, const char *path)
{
	(void)context;
	unlink(path);
}

static void remove_folder(const char *path)
{
	visit_members(path, remove_member, NULL);
	rmdir(path);
}

struct inspection {
	const struct recording *input;
	const char *main_member;
	bool has_main_member, has_input, has_more_than_files;
};

static void inspect_member(void *context, const char *path)
{
	struct inspection *inspection = context;
	struct stat member;

	if (lstat(path, &member) < 0 || !S_ISREG(member.st_mode))
		inspection->has_more_than_files = true;
	else
		inspection->has_input |= is_input(inspection->input, path, &member);
	inspection->has_main_member |= span_is(span_basename(span_of(path)), inspection->main_member);
}

static bool check_folder(const struct staged_file *folder, const struct recording *input, struct error *err)
{
	struct inspection found = { input, folder->main_member };
	int count = visit_members(folder->path, inspect_member, &found);

	if (count < 0)
		return staged_file_fail(folder, err);
	if (found.has_input)
		return fail(folder, "holds the recording itself", err);
	return !count || (found.has_main_member && !found.has_more_than_files) ||
	       fail(folder, "exists, and holds something else than an earlier export", err);
}

/* What comes through a pipe may be anyone's secret. */
static void limit_readers(struct staged_file *file, const struct stat *status)
{
	mode_t readers = S_ISREG(status->st_mode) ? status->st_mode & EVERYONE : 0;

	if (readers == EVERYONE)
		return;
	/* With another group, each of the two classes may hold people of the other. */
	file->readers &= file->group == ANY_GROUP || file->group == status->st_gid ? readers : 0;
	file->group = status->st_gid;
}

static void limit_readers_to_those_of(struct staged_file *file, const struct source *source)
{
	struct stat status;

	limit_readers(file, &source->file.status);
	if (stat_symbols(source, &status))
		limit_readers(file, &status);
	if (source->folder &&
	    (stat(source->folder, &status) < 0 || (status.st_mode & (S_IXGRP | S_IXOTH)) != (S_IXGRP | S_IXOTH)))
		file->readers = 0;
}

/* All is made private, and opened up by this. If that fails, it stays private. */
static void admit_readers(const struct staged_file *file, int fd, bool is_folder)
{
	mode_t mode = PRIVATE | file->readers;
	mode_t search = S_IXUSR | (mode & S_IRGRP ? S_IXGRP : 0) | (mode & S_IROTH ? S_IXOTH : 0);

	if (file->readers && (file->group == ANY_GROUP || fchown(fd, (uid_t)-1, file->group) == 0))
		fchmod(fd, is_folder ? mode | search : mode);
}

static bool check_name(struct staged_file *file, const struct recording *input, struct error *err)
{
	struct stat taken;

	if (lstat(file->path, &taken) < 0)
		return errno == ENOENT || staged_file_fail(file, err);
	if (is_input(input, file->path, &taken))
		return fail(file, "is the recording itself, or its symbols", err);
	if (file->main_member && !S_ISDIR(taken.st_mode))
		return fail(file, "exists, and is not a directory", err);
	if (!file->main_member && !S_ISREG(taken.st_mode))
		return fail(file, "exists, and is not a regular file", err);
	if (file->main_member && !check_folder(file, input, err))
		return false;
	/* A folder's readers are judged as a file's. */
	taken.st_mode = S_IFREG | (taken.st_mode & ACCESSPERMS);
	limit_readers(file, &taken);
	return file->may_replace || fail(file, "exists already", err);
}

static bool stage(struct staged_file *file, const struct recording *input, struct error *err)
{
	mode_t mask = umask(S_IRWXG | S_IRWXO);

	umask(mask);
	file->readers = EVERYONE & ~mask;
	file->group = ANY_GROUP;
	vec_each(source, input->sources)
		limit_readers_to_those_of(file, *source);
	if (!check_name(file, input, err))
		return false;
	char *temporary = temporary_name(file->path);

	if (file->main_member ? mkdir(temporary, S_IRWXU) < 0
			      : (file->fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE)) < 0) {
		staged_file_fail(file, err);
		free(temporary);
		return false;
	}
	file->temporary_path = temporary;
	return true;
}

bool staged_file_open(struct staged_file *file, const char *path, bool may_replace, const struct recording *input,
		      struct error *err)
{
	*file = (struct staged_file){ memory_string(path), NULL, -1, may_replace };
	return stage(file, input, err);
}

bool staged_folder_open(struct staged_file *folder, const char *path, const char *main_member, bool may_replace,
			const struct recording *input, struct error *err)
{
	*folder = (struct staged_file){ memory_string(path), NULL, -1, may_replace, main_member };
	for (size_t len = strlen(path); len > 1 && path[len - 1] == '/'; len--)
		folder->path[len - 1] = '\0';
	return stage(folder, input, err);
}

bool staged_file_write(struct staged_file *file, struct span bytes, struct error *err)
{
	return file_write(file->fd, bytes) || staged_file_fail(file, err);
}

bool staged_file_patch(struct staged_file *file, uint64_t offset, struct span bytes, struct error *err)
{
	return (lseek(file->fd, (off_t)offset, SEEK_SET) >= 0 && file_write(file->fd, bytes) &&
		lseek(file->fd, 0, SEEK_END) >= 0) ||
	       staged_file_fail(file, err);
}

bool staged_file_open_scratch(const struct staged_file *file, struct file *scratch, struct error *err)
{
	char *path = temporary_name(file->path);

	*scratch = (struct file){ open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE) };
	bool is_open = (scratch->fd >= 0 && unlink(path) == 0) || staged_file_fail(file, err);

	free(path);
	return is_open;
}

bool staged_folder_append(struct staged_file *folder, const char *member, struct span bytes, struct error *err)
{
	SCOPED(text) path = { 0 };

	text_printf(&path, "%s/%s", folder->temporary_path, member);
	int fd = open(text_terminated(&path), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, PRIVATE);

	if (fd < 0)
		return staged_file_fail(folder, err);
	admit_readers(folder, fd, false);
	bool is_written = file_write(fd, bytes) || staged_file_fail(folder, err);

	return (close(fd) == 0 || staged_file_fail(folder, err)) && is_written;
}

/* No folder can be renamed over one that has files, so the old one steps aside, and comes back after a failure. */
static bool replace_folder(const struct staged_file *folder, struct error *err)
{
	char *aside = temporary_name(folder->path);
	bool is_aside = rename(folder->path, aside) == 0;
	bool is_replaced =
		(is_aside && rename(folder->temporary_path, folder->path) == 0) || staged_file_fail(folder, err);

	if (is_replaced)
		remove_folder(aside);
	else if (is_aside)
		rename(aside, folder->path);
	free(aside);
	return is_replaced;
}

bool staged_file_commit(struct staged_file *file, struct error *err)
{
	int fd = file->main_member ? open(file->temporary_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : file->fd;

	file->fd = -1;
	admit_readers(file, fd, file->main_member);
	if (fd >= 0 && close(fd) < 0)
		return staged_file_fail(file, err);
	/* Not RENAME_NOREPLACE, which network file systems refuse. */
	bool is_taken = access(file->path, F_OK) == 0;

	if (is_taken && !file->may_replace)
		return fail(file, "exists already", err);
	if (is_taken && file->main_member ? !replace_folder(file, err) : rename(file->temporary_path, file->path) < 0)
		return staged_file_fail(file, err);
	free(file->temporary_path);
	file->temporary_path = NULL;
	return true;
}

void staged_file_free(struct staged_file *file)
{
	if (file->temporary_path && file->fd >= 0)
		close(file->fd);
	if (file->temporary_path && file->main_member)
		remove_folder(file->temporary_path);
	else if (file->temporary_path)
		unlink(file->temporary_path);
	free(file->temporary_path);
	free(file->path);
	*file = (struct staged_file){ 0 };
}
