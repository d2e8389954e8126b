#include "export/index_file.h"

#include "export/staged_file.h"
#include "loader/index/saved_index.h"
#include "model/state/saved_history.h"

struct sink {
	struct staged_file file;
	struct error *err;
};

static bool write_bytes(void *context, struct slice bytes)
{
	struct sink *sink = context;

	return staged_file_write(&sink->file, bytes, sink->err);
}

bool index_file_write(const struct state_history *history, struct error *err)
{
	struct recording *recording = history->event_map->trace->recording;
	const struct source *source = recording->sources.at[0];
	struct sink sink = { .err = err };
	SCOPED(text) path = { 0 };
	SCOPED(text) model = { 0 };

	if (!S_ISREG(source->file.status.st_mode))
		return error_set(err, NO_OFFSET, "%s: a pipe cannot have an index", source->path);
	saved_index_path(source, &path);
	state_history_save(history, &model);
	bool is_written = staged_file_open(&sink.file, text_terminated(&path), true, recording, err) &&
			  saved_index_write(recording, text_slice(&model), write_bytes, &sink) &&
			  staged_file_commit(&sink.file, err);

	staged_file_free(&sink.file);
	return is_written;
}
