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

enum { HEAD_SIZE = 256 };

/*
 * This lock is held while a temporary name is made or removed. Nothing may allocate under it, as the handler for
 * running out of memory takes it too.
 */
static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;
static struct staged_file *unfinished;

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
	return memory_printf("%.*s%s", (int)(slice_basename(slice_of(path)).at - path), path, name);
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
	struct slice rest = slice_of(inner ? inner : "");
	bool is_within = inner && outer && slice_eat(&rest, outer) && (!rest.len || rest.at[0] == '/');

	free(parent);
	free(inner);
	free(outer);
	return is_within;
}

/* If a recording is a directory, any file in it or below it counts as input. */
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

/* Returns false to end the walk. */
typedef bool member_visitor(void *context, int folder, const char *member);

/*
 * Unlike readdir(), this allocates nothing. It returns false if the visitor ended the walk, or with errno set if the
 * folder cannot be read.
 */
static bool visit_members(const char *path, member_visitor *visit, void *context)
{
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[4096];
	bool goes_on = true;
	ssize_t size = 0;

	if (folder < 0)
		return false;
	while (goes_on && (size = getdents64(folder, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; goes_on && at < size;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);

			if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
				goes_on = visit(context, folder, entry->d_name);
			at += entry->d_reclen;
		}
	}
	close(folder);
	return goes_on && size == 0;
}

static bool remove_member(void *context, int folder, const char *member)
{
	(void)context;
	unlinkat(folder, member, 0);
	return true;
}

static void remove_folder(const char *path)
{
	visit_members(path, remove_member, NULL);
	rmdir(path);
}

struct inspection {
	const struct staged_file *folder;
	const struct recording *input; /* may be NULL */
	struct error *err;
	bool has_members, has_main_member;
};

static bool is_recognised(const struct folder_kind *kind, int folder, const char *member)
{
	int fd = openat(folder, member, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char head[HEAD_SIZE];

	if (fd < 0)
		return false;
	ssize_t size = read(fd, head, sizeof(head));

	close(fd);
	return size >= 0 && kind->recognise(member, (struct slice){ head, (size_t)size });
}

static bool inspect_member(void *context, int folder, const char *member)
{
	struct inspection *inspection = context;
	const struct folder_kind *kind = inspection->folder->kind;
	SCOPED(text) path = { 0 };
	struct stat status;
	bool is_file = fstatat(folder, member, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode);

	inspection->has_members = true;
	inspection->has_main_member |= strcmp(member, kind->main_member) == 0;
	text_printf(&path, "%s/%s", inspection->folder->path, member);
	if (is_file && inspection->input && is_input(inspection->input, text_terminated(&path), &status))
		return fail(inspection->folder, "holds the recording itself", inspection->err);
	if (is_file && is_recognised(kind, folder, member))
		return true;
	return error_set(inspection->err, NO_OFFSET, "%s: exists, and holds \"%s\", which is not a file of %s",
			 inspection->folder->path, member, kind->name);
}

static bool check_folder(const struct staged_file *folder, const struct recording *input, struct error *err)
{
	struct inspection found = { .folder = folder, .input = input, .err = err };

	/* If the inspection has set a cause, that one stays, as the first error wins. */
	if (!visit_members(folder->path, inspect_member, &found))
		return staged_file_fail(folder, err);
	if (found.has_members && !found.has_main_member)
		return error_set(err, NO_OFFSET, "%s: exists, and is not %s, as it has no \"%s\"", folder->path,
				 folder->kind->name, folder->kind->main_member);
	return true;
}

/*
 * Narrows the output's readers to those who can read the file with this @status. What comes through a pipe may be
 * anyone's secret, so it allows none.
 */
static void limit_readers(struct staged_file *file, const struct stat *status)
{
	mode_t readers = S_ISREG(status->st_mode) ? status->st_mode & EVERYONE : 0;

	if (readers == EVERYONE)
		return;
	/* If the two groups differ, neither "group" nor "other" means the same people for both files. */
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

/* Every file is created private, and is opened to its readers here. If that fails, it stays private. */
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
	if (file->kind && !S_ISDIR(taken.st_mode))
		return fail(file, "exists, and is not a directory", err);
	if (!file->kind && !S_ISREG(taken.st_mode))
		return fail(file, "exists, and is not a regular file", err);
	if (file->kind && !check_folder(file, input, err))
		return false;
	/* limit_readers() looks only at regular files, so a folder is passed to it as one. */
	taken.st_mode = S_IFREG | (taken.st_mode & ACCESSPERMS);
	limit_readers(file, &taken);
	return file->may_replace || fail(file, "exists already", err);
}

/* On failure errno says why. */
static bool claim_temporary_name(struct staged_file *file)
{
	char *temporary = temporary_name(file->path);

	pthread_mutex_lock(&names_lock);
	if (!file->kind)
		file->fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
	bool is_made = file->kind ? mkdir(temporary, S_IRWXU) == 0 : file->fd >= 0;

	if (is_made) {
		file->temporary_path = temporary;
		file->next = unfinished;
		unfinished = file;
	}
	pthread_mutex_unlock(&names_lock);
	if (!is_made)
		free(temporary);
	return is_made;
}

/* The caller holds the lock, and has already renamed or removed the file. */
static void forget_temporary_name(struct staged_file *file)
{
	struct staged_file **link = &unfinished;

	while (*link != file)
		link = &(*link)->next;
	*link = file->next;
	free(file->temporary_path);
	file->temporary_path = NULL;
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
	return claim_temporary_name(file) || staged_file_fail(file, err);
}

bool staged_file_open(struct staged_file *file, const char *path, bool may_replace, const struct recording *input,
		      struct error *err)
{
	*file = (struct staged_file){ .path = memory_string(path), .fd = -1, .may_replace = may_replace };
	return stage(file, input, err);
}

bool staged_folder_open(struct staged_file *folder, const char *path, const struct folder_kind *kind, bool may_replace,
			const struct recording *input, struct error *err)
{
	*folder =
		(struct staged_file){ .path = memory_string(path), .fd = -1, .may_replace = may_replace, .kind = kind };
	for (size_t len = strlen(path); len > 1 && path[len - 1] == '/'; len--)
		folder->path[len - 1] = '\0';
	return stage(folder, input, err);
}

bool staged_file_write(struct staged_file *file, struct slice bytes, struct error *err)
{
	return file_write(file->fd, bytes) || staged_file_fail(file, err);
}

bool staged_file_patch(struct staged_file *file, uint64_t offset, struct slice bytes, struct error *err)
{
	return (lseek(file->fd, (off_t)offset, SEEK_SET) >= 0 && file_write(file->fd, bytes) &&
		lseek(file->fd, 0, SEEK_END) >= 0) ||
	       staged_file_fail(file, err);
}

bool staged_file_open_scratch(const struct staged_file *file, struct file *scratch, struct error *err)
{
	char *path = temporary_name(file->path);

	pthread_mutex_lock(&names_lock);
	*scratch = (struct file){ .fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE) };
	bool is_open = scratch->fd >= 0 && unlink(path) == 0;

	pthread_mutex_unlock(&names_lock);
	free(path);
	return is_open || staged_file_fail(file, err);
}

bool staged_folder_append(struct staged_file *folder, const char *member, struct slice bytes, struct error *err)
{
	char *path = memory_printf("%s/%s", folder->temporary_path, member);

	pthread_mutex_lock(&names_lock);
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, PRIVATE);

	pthread_mutex_unlock(&names_lock);
	free(path);
	if (fd < 0)
		return staged_file_fail(folder, err);
	admit_readers(folder, fd, false);
	bool is_written = file_write(fd, bytes) || staged_file_fail(folder, err);

	return (close(fd) == 0 || staged_file_fail(folder, err)) && is_written;
}

/* No folder can be renamed over one that has files, so the old one steps aside, and comes back after a failure. */
static bool replace_folder(const struct staged_file *folder, const char *aside)
{
	if (rename(folder->path, aside) < 0)
		return false;
	if (rename(folder->temporary_path, folder->path) == 0) {
		remove_folder(aside);
		return true;
	}
	int cause = errno;

	rename(aside, folder->path);
	errno = cause;
	return false;
}

/* On failure errno says why. */
static bool take_final_name(struct staged_file *file, bool replaces_folder)
{
	char *aside = temporary_name(file->path);

	pthread_mutex_lock(&names_lock);
	bool is_renamed = replaces_folder ? replace_folder(file, aside) : rename(file->temporary_path, file->path) == 0;

	if (is_renamed)
		forget_temporary_name(file);
	pthread_mutex_unlock(&names_lock);
	free(aside);
	return is_renamed;
}

bool staged_file_commit(struct staged_file *file, struct error *err)
{
	int fd = file->kind ? open(file->temporary_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : file->fd;

	file->fd = -1;
	admit_readers(file, fd, file->kind);
	if (fd >= 0 && close(fd) < 0)
		return staged_file_fail(file, err);
	/* RENAME_NOREPLACE would do this without a race, but network file systems refuse it. */
	bool is_taken = access(file->path, F_OK) == 0;
	bool replaces_folder = is_taken && file->kind;

	if (is_taken && !file->may_replace)
		return fail(file, "exists already", err);
	/* An export may take minutes, in which the folder can appear or gain files. */
	if (replaces_folder && !check_folder(file, NULL, err))
		return false;
	return take_final_name(file, replaces_folder) || staged_file_fail(file, err);
}

static void remove_temporary(const struct staged_file *file)
{
	if (file->kind)
		remove_folder(file->temporary_path);
	else
		unlink(file->temporary_path);
}

void staged_file_free(struct staged_file *file)
{
	if (file->temporary_path) {
		if (file->fd >= 0)
			close(file->fd);
		pthread_mutex_lock(&names_lock);
		remove_temporary(file);
		forget_temporary_name(file);
		pthread_mutex_unlock(&names_lock);
	}
	free(file->path);
	*file = (struct staged_file){ 0 };
}

void staged_files_abandon(void)
{
	/* The lock is never released, so other threads stop where they would make a name. */
	pthread_mutex_lock(&names_lock);
	for (const struct staged_file *file = unfinished; file; file = file->next)
		remove_temporary(file);
}
