#include "tui/widgets/history.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/file.h"
#include "base/io/xdg.h"

enum { MOST_BYTES_READ = 128 << 10 };

static bool find_path(struct text *path)
{
	return xdg_path("XDG_STATE_HOME", ".local/state", "history", path);
}

static void remember(struct history *history, char kind, struct slice text)
{
	vec_push(history->entries, (struct history_entry){ .kind = kind, .text = arena_string(&history->arena, text) });
}

void history_load(struct history *history)
{
	SCOPED(text) path = { 0 };
	SCOPED(text) contents = { 0 };
	struct error ignored = { 0 };
	struct file file;

	if (history->is_loaded)
		return;
	history->is_loaded = true;
	if (!find_path(&path) || !file_open(&file, text_terminated(&path), &ignored))
		return;
	uint64_t skipped = file.size - MIN(file.size, MOST_BYTES_READ);

	file_append(&file, skipped, (size_t)(file.size - skipped), &contents, &ignored);
	file_close(&file);
	struct slice rest = text_slice(&contents);

	if (skipped)
		slice_cut(&rest, '\n');
	while (rest.len) {
		struct slice line = slice_cut(&rest, '\n');

		line = slice_cut(&line, '\r');
		if (line.len > 2 && line.at[1] == ' ')
			remember(history, line.at[0], slice_from(line, 2));
	}
}

static bool is_latest(const struct history *history, char kind, const char *text)
{
	for (size_t i = history->entries.count; i-- > 0;)
		if (history->entries.at[i].kind == kind)
			return strcmp(history->entries.at[i].text, text) == 0;
	return false;
}

bool history_add(struct history *history, char kind, const char *text, struct error *err)
{
	SCOPED(text) path = { 0 };
	SCOPED(text) line = { 0 };

	if (is_latest(history, kind, text))
		return true;
	remember(history, kind, slice_of(text));
	if (!find_path(&path))
		return true;
	text_terminated(&path);
	xdg_make_folders(path.at);
	/* The line is appended in one write, so that browsers that run at once lose none of each other's lines. */
	int fd = open(path.at, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);

	text_printf(&line, "%c %s\n", kind, text);
	if (fd < 0 || !file_write(fd, text_slice(&line)))
		error_set(err, NO_OFFSET, "%s: %s", path.at, strerror(errno));
	if (fd >= 0)
		close(fd);
	return !err->is_set;
}

void history_free(struct history *history)
{
	vec_free(history->entries);
	arena_free(&history->arena);
}
