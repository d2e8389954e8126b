/* trnav index: saves FILE.trnav beside each file. */
#include "cli/commands/commands.h"
#include "export/index_file.h"
#include "model/state/history_maker.h"

static enum exit_status index_one(const struct arguments *arguments, struct source_request *file)
{
	struct trace_options options = arguments->trace;
	struct error err = { 0 };

	if (strcmp(file->path, "-") == 0) {
		complain("standard input has no place to keep an index beside");
		return EXIT_CANNOT;
	}
	options.open.index_use = INDEX_TO_BE_SAVED;
	struct trace *trace = open_or_complain(file, 1, &options);

	if (!trace)
		return EXIT_CANNOT;

	struct state_history *history = state_history_make(trace, 0, &shown_progress);
	bool is_saved = index_file_write(history, &err) || complain("%s", err.text);
	enum exit_status status = is_saved ? report_damage(trace) : EXIT_CANNOT;

	progress_hide();
	state_history_free(history);
	trace_close(trace);
	return status;
}

enum exit_status command_index(const struct arguments *arguments)
{
	enum exit_status worst = EXIT_DONE;

	vec_each(file, arguments->files) {
		enum exit_status status = index_one(arguments, file);

		if (status != EXIT_DONE && worst != EXIT_CANNOT)
			worst = status;
	}
	return worst;
}
