#include "export/index_file.h"

#include <unistd.h>

#include "export/staged_file.h"
#include "loader/saved_index.h"
#include "model/state/saved_chronicle.h"

struct sink {
	struct staged_file file;
	struct error *err;
};

static bool write_bytes(void *context, struct span bytes)
{
	struct sink *sink = context;

	return staged_file_write(&sink->file, bytes, sink->err);
}

/* A recording in a directory is as private as that is, but the index lies outside it. */
static mode_t readers_of(const struct source *source, int fd)
{
	const struct stat *status = &source->file.status;
	mode_t others = status->st_mode & (S_IRGRP | S_IROTH);
	struct stat folder;

	if (source->folder &&
	    (stat(source->folder, &folder) < 0 || (folder.st_mode & (S_IXGRP | S_IXOTH)) != (S_IXGRP | S_IXOTH)))
		return 0;
	/* With another group, each of the two classes may hold people of the other. */
	return fchown(fd, (uid_t)-1, status->st_gid) == 0 || others == (S_IRGRP | S_IROTH) ? others : 0;
}

bool index_file_write(const struct chronicle *chronicle, struct error *err)
{
	struct recording *recording = chronicle->vocabulary->trace->recording;
	const struct source *source = recording->sources.at[0];
	struct sink sink = { .err = err };
	SCOPED(text) path = { 0 };
	SCOPED(text) model = { 0 };

	if (!S_ISREG(source->file.status.st_mode))
		return error_set(err, NO_OFFSET, "%s: a pipe cannot have an index", source->path);
	saved_index_path(source, &path);
	chronicle_save(chronicle, &model);
	/* Private from its first moment: whoever opened it then could read on. */
	mode_t mask = umask(S_IRWXG | S_IRWXO);
	bool is_open = staged_file_open(&sink.file, text_terminated(&path), true, recording, err);

	umask(mask);
	if (is_open)
		fchmod(sink.file.fd, (S_IRUSR | S_IWUSR | readers_of(source, sink.file.fd)) & ~mask);
	bool is_written = is_open && saved_index_write(recording, text_span(&model), write_bytes, &sink) &&
			  staged_file_commit(&sink.file, err);

	staged_file_free(&sink.file);
	return is_written;
}
