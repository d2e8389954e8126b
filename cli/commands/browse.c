/* Starting the browser. While a large text is being opened, the browser already shows its beginning. */
#include "base/clock.h"
#include "cli/commands/commands.h"
#include "cli/select.h"
#include "report/overview.h"
#include "tui/browser.h"

#define TURN_INTERVAL (5 * MILLISECOND)

/* The browser on the beginning of a recording, while the rest is opened. */
struct preview {
	const struct arguments *arguments;
	struct filter_stack stack;
	struct browser_loop *loop; /* NULL if there is none */
	struct text progress;
	int64_t next_turn;
	bool is_cancelled;
};

static void show_preview(void *context, struct recording *beginning)
{
	struct preview *preview = context;

	preview->stack.trace = trace_start(beginning, &preview->arguments->trace);
	progress_hide();
	trace_wait_indexed(preview->stack.trace);
	preview->loop = browser_start(&preview->stack, preview->arguments->is_ascii, &(struct error){ 0 });
}

/* The opening runs on this thread, so its reports of progress give the preview its turns to take keys and draw. */
static bool follow_opening(void *context, const char *doing, uint64_t done, uint64_t total)
{
	struct preview *preview = context;

	if (!preview->loop)
		return progress_of_opening(NULL, doing, done, total);
	if (clock_now() < preview->next_turn)
		return true;
	preview->progress.len = 0;
	overview_opening(doing, done, total, &preview->progress);
	preview->is_cancelled = !browser_preview(preview->loop, text_terminated(&preview->progress));
	preview->next_turn = clock_now() + TURN_INTERVAL;
	return !preview->is_cancelled;
}

static void preview_free(struct preview *preview)
{
	filter_stack_free(&preview->stack);
	if (preview->stack.trace)
		trace_close(preview->stack.trace);
	text_free(&preview->progress);
}

/* @loop is the preview's, or NULL. */
static enum exit_status browse(const struct arguments *arguments, struct trace *trace, struct browser_loop *loop)
{
	SCOPED(filter_stack) stack = { .trace = trace, .stacks_follow_owners = true };
	struct error err = { 0 };

	if (!select_from_arguments(arguments, &stack))
		return EXIT_USAGE;
	if (loop)
		browser_change(loop, &stack);
	else
		loop = browser_start(&stack, arguments->is_ascii, &err);
	if (!loop) {
		complain("%s", err.text);
		return EXIT_CANNOT;
	}
	bool is_all_saved = browser_run(loop, &err);

	browser_end(loop);
	if (!is_all_saved)
		complain("%s", err.text);
	return EXIT_DONE;
}

enum exit_status command_browse(const struct arguments *arguments)
{
	SCOPED(preview) preview = { .arguments = arguments, .stack = { .stacks_follow_owners = true } };
	struct trace_options options = arguments->trace;
	struct error err = { 0 };
	/* With several files or a filter, the first screen of the preview would not be that of the recording. */
	bool may_preview = arguments->files.count == 1 && select_is_empty(arguments);

	options.is_interactive = options.open.wants_guesses = true;
	options.open.watcher = (struct open_watcher){ .report = follow_opening,
						      .preview = may_preview ? show_preview : NULL,
						      .context = &preview };
	progress_allow_beside_output();
	struct trace *trace = trace_open(arguments->files.at, arguments->files.count, &options, &err);

	progress_hide();
	if (!trace) {
		browser_end(preview.loop);
		if (preview.is_cancelled)
			return EXIT_DONE;
		complain_of_opening(arguments->files.at, &err);
		return EXIT_CANNOT;
	}
	enum exit_status status = browse(arguments, trace, preview.loop);

	trace_close(trace);
	return status;
}
