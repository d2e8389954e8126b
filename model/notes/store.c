#include "model/notes/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/io/xdg.h"

enum { LOCK_TRIES = 300, MICROSECONDS_BETWEEN_TRIES = 10000, PRIVATE = S_IRUSR | S_IWUSR };

static bool find_path(enum shelf shelf, const char *name, const char *suffix, struct text *path)
{
	if (!xdg_path("XDG_STATE_HOME", ".local/state", shelf == SHELF_MARKS ? "notes" : "places", path))
		return false;
	text_printf(path, "/%s%s", name, suffix);
	text_terminated(path);
	return true;
}

/* The cause comes first, as the status row may have no room for the whole path. */
static bool fail(const char *cause, const char *path, struct error *err)
{
	return error_set(err, NO_OFFSET, "%s: %s", cause, path);
}

static bool read_file(const char *path, struct notebook *out, struct error *err)
{
	SCOPED(text) json = { 0 };
	struct error cause = { 0 };
	struct file file;

	if (access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR))
		return true;
	if (file_open(&file, path, &cause)) {
		file_append(&file, 0, file.size, &json, &cause);
		file_close(&file);
	}
	return (!cause.is_set && notebook_parse(out, text_slice(&json), &cause)) || fail(cause.text, path, err);
}

bool store_read(enum shelf shelf, struct fingerprint fingerprint, struct notebook *out, struct error *err)
{
	SCOPED(text) path = { 0 };

	return !find_path(shelf, fingerprint_text(fingerprint).text, ".json", &path) || read_file(path.at, out, err);
}

/* One stored notebook, from when it is locked and read until it is written back. */
struct update {
	struct text path, new_path;
	int lock; /* a descriptor, or -1 */
	struct notebook notebook;
};

static void update_free(struct update *update)
{
	if (update->lock >= 0)
		close(update->lock);
	text_free(&update->path);
	text_free(&update->new_path);
	notebook_free(&update->notebook);
}

/* The wait has an end, as a browser that was stopped with the lock must not hang all the others. */
static bool take_lock(struct update *update, const char *path, struct error *err)
{
	update->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE);
	if (update->lock < 0)
		return fail(strerror(errno), path, err);
	for (int i = 0; i < LOCK_TRIES; i++) {
		if (flock(update->lock, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (errno != EWOULDBLOCK)
			return fail(strerror(errno), path, err);
		usleep(MICROSECONDS_BETWEEN_TRIES);
	}
	return fail("another program keeps the lock", path, err);
}

static bool update_begin(struct update *update, enum shelf shelf, struct fingerprint fingerprint, struct error *err)
{
	SCOPED(text) lock_path = { 0 };

	if (!find_path(shelf, fingerprint_text(fingerprint).text, ".json", &update->path) ||
	    !find_path(shelf, ".new", "", &update->new_path) || !find_path(shelf, ".lock", "", &lock_path))
		return error_set(err, NO_OFFSET, "neither XDG_STATE_HOME nor HOME is set");
	xdg_make_folders(lock_path.at);
	return take_lock(update, lock_path.at, err) && read_file(update->path.at, &update->notebook, err);
}

/* The new file is on the disk before it replaces the old, so that a crash leaves one of them whole. */
static bool update_commit(struct update *update, struct error *err)
{
	SCOPED(text) json = { 0 };

	notebook_print(&update->notebook, &json);
	unlink(update->new_path.at);
	int fd = open(update->new_path.at, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
	bool is_written = fd >= 0 && file_write(fd, text_slice(&json)) && fsync(fd) == 0 &&
			  rename(update->new_path.at, update->path.at) == 0;

	if (!is_written) {
		fail(strerror(errno), update->path.at, err);
		unlink(update->new_path.at);
	}
	if (fd >= 0)
		close(fd);
	return is_written;
}

bool store_change_mark(struct fingerprint fingerprint, const struct mark_change *change, struct error *err)
{
	SCOPED(update) update = { .lock = -1 };

	if (!update_begin(&update, SHELF_MARKS, fingerprint, err))
		return false;
	if (change->before && change->was_carried)
		kept_marks_add(&update.notebook.dismissed, change->before);
	else if (change->before)
		kept_marks_remove(&update.notebook.marks, change->before);
	if (change->after)
		kept_marks_add(&update.notebook.marks, change->after);
	return update_commit(&update, err);
}

static bool is_same_place(const struct kept_place *a, const struct kept_place *b)
{
	bool is_same =
		bookmark_equal(&a->at, &b->at) && strcmp(a->file, b->file) == 0 && a->filter_count == b->filter_count;

	for (size_t i = 0; is_same && i < a->filter_count; i++)
		is_same = strcmp(a->filters[i].text, b->filters[i].text) == 0 &&
			  a->filters[i].is_inverted == b->filters[i].is_inverted &&
			  a->filters[i].is_off == b->filters[i].is_off;
	return is_same;
}

bool store_add_place(struct fingerprint fingerprint, const struct kept_place *place, struct error *err)
{
	SCOPED(update) update = { .lock = -1 };
	struct kept_place latest[MOST_PLACES] = { *place };
	size_t count = 1;

	if (!update_begin(&update, SHELF_PLACES, fingerprint, err))
		return false;
	vec_each(earlier, update.notebook.places)
		if (count < MOST_PLACES && !is_same_place(earlier, place))
			latest[count++] = *earlier;
	update.notebook.places.count = 0;
	for (size_t i = 0; i < count; i++)
		vec_push(update.notebook.places, latest[i]);
	return update_commit(&update, err);
}
