#include "tui/saving.h"

#include "base/text/number.h"
#include "base/threads/background_task.h"
#include "export/staged_file.h"
#include "report/rows.h"
#include "tui/state.h"

/* Terminals drop a longer OSC 52 in silence: this is 100,000 bytes as base64. */
enum { MOST_BYTES_COPIED = 74994 };

struct saving {
	struct filter_stack filters; /* a copy, as the user may change theirs meanwhile */
	struct row_writer writer;
	struct ordered_pass ordered_pass;
	struct staged_file file; /* no path for the clipboard */
	struct export export;	 /* instead of the three above, if it has a format */
	struct text copied;
	uint64_t lines;
	struct error fault;
	bool is_lone_row;

	struct background_task task;
};

static bool consume(void *context, struct slice text)
{
	struct saving *saving = context;

	for (struct slice rest = text; rest.len; saving->lines++)
		slice_cut(&rest, '\n');

	if (saving->file.path)
		return staged_file_write(&saving->file, text, &saving->fault);
	text_add(&saving->copied, text);
	return saving->copied.len <= MOST_BYTES_COPIED ||
	       error_set(&saving->fault, NO_OFFSET, "over %s is too much for a clipboard; use :write FILE",
			 byte_size(MOST_BYTES_COPIED).text);
}

static void note_stop(struct saving *saving)
{
	error_set(&saving->fault, NO_OFFSET, "stopped; nothing was saved");
}

/* It leaves no result but the fault, in which the first cause that is set stays. */
static void *run(void *context, const struct progress *progress)
{
	struct saving *saving = context;
	bool is_saved;

	if (saving->export.options.format) {
		saving->export.progress = progress;
		is_saved = export_run(&saving->export);
	} else {
		is_saved = ordered_pass_run(&saving->ordered_pass, progress) &&
			   (!saving->file.path || staged_file_commit(&saving->file, &saving->fault));
	}
	if (saving->export.fault.is_set)
		error_set(&saving->fault, NO_OFFSET, "%s", saving->export.fault.text);
	if (!is_saved)
		note_stop(saving);
	return NULL;
}

void saving_free(struct saving *saving)
{
	if (!saving)
		return;
	background_task_reset(&saving->task);
	staged_file_free(&saving->file);
	export_free(&saving->export);
	row_writer_free(&saving->writer);
	filter_stack_free(&saving->filters);
	text_free(&saving->copied);
	free(saving);
}

static bool copy_filters(struct browser *browser, struct filter_stack *copy, struct error *err)
{
	*copy = (struct filter_stack){ .trace = browser->trace,
				       .stacks_follow_owners = browser->filtering.stack->stacks_follow_owners };
	vec_each(layer, browser->filtering.stack->layers) {
		if (layer->is_off || browser->filtering.is_peeking)
			continue;
		struct filter *filter = filter_parse(browser->trace, slice_of(layer->text), err);

		if (!filter)
			return false;
		filter_stack_push(copy, layer->text, filter, layer->is_inverted);
	}
	return true;
}

/* NULL if it cannot begin. */
static struct saving *saving_new(struct browser *browser, struct error *err)
{
	if (browser->saving) {
		error_set(err, NO_OFFSET, "the last copy or write is not done yet");
		return NULL;
	}
	struct saving *saving = NEW(struct saving);

	saving->task = (struct background_task){ .run = run, .context = saving };

	if (copy_filters(browser, &saving->filters, err))
		return saving;
	saving_free(saving);
	return NULL;
}

bool saving_start_export(struct browser *browser, const struct export_options *options, struct position from,
			 struct position to, const char *path, struct error *err)
{
	struct saving *saving = saving_new(browser, err);

	if (!saving)
		return false;
	saving->export = (struct export){ .options = *options, .filters = &saving->filters, .from = from, .to = to };
	if (export_open(&saving->export, path)) {
		browser->saving = saving;
		return true;
	}
	error_set(err, NO_OFFSET, "%s", saving->export.fault.text);
	saving_free(saving);
	return false;
}

bool saving_start(struct browser *browser, enum extent extent, const char *path, bool may_replace, struct error *err)
{
	const struct position *cursor = viewport_cursor(&browser->viewport);

	if (!cursor)
		return error_set(err, NO_OFFSET, "there are no rows to save");
	struct saving *saving = saving_new(browser, err);

	if (!saving || (path && !staged_file_open(&saving->file, path, may_replace, browser->trace->recording, err))) {
		saving_free(saving);
		return false;
	}
	saving->writer = (struct row_writer){ .format = FORMAT_TEXT, .has_nanoseconds = true };
	row_writer_prepare(&saving->writer, browser->trace);
	saving->ordered_pass = row_writer_ordered_pass(&saving->writer, filter_stack_top(&saving->filters));
	saving->ordered_pass.consume = consume;
	saving->ordered_pass.consume_context = saving;
	saving->ordered_pass.includes_losses = path;
	saving->is_lone_row = extent == EXTENT_MARKED && !browser->marks.active;
	if (extent != EXTENT_ALL)
		marks_range(extent == EXTENT_MARKED ? &browser->marks : &(struct marks){ 0 }, cursor,
			    &saving->ordered_pass.range.from, &saving->ordered_pass.range.to);
	browser->saving = saving;
	return true;
}

static void report_export(struct browser *browser, const struct export *export)
{
	SCOPED(text) omitted = { 0 };

	omissions_describe(&export->omissions, &omitted);
	export_describe_damage(export, EARLIER_DAMAGE_LABEL, &omitted);
	notify(browser, ROLE_TEXT, "exported %s event%s to %s", grouped(export->events).text, plural(export->events),
	       export->output.path);
	if (!omitted.len)
		return;
	text_view_show(browser, "Not exported", text_slice(&omitted));
	browser->is_quitting = false;
}

static void report(struct browser *browser, const struct saving *saving)
{
	struct short_text lines = grouped(saving->lines);

	if (saving->fault.is_set) {
		notify(browser, ROLE_TROUBLE, "%s", saving->fault.text);
		/* The user must see this before the program ends. */
		browser->is_quitting = false;
	} else if (saving->export.options.format) {
		report_export(browser, &saving->export);
	} else if (saving->file.path) {
		notify(browser, ROLE_TEXT, "wrote %s line%s to %s%s", lines.text, plural(saving->lines),
		       saving->file.path, saving->is_lone_row ? "; mark a range, or :writeall, for more" : "");
	} else {
		terminal_copy(text_slice(&saving->copied));
		notify(browser, ROLE_TEXT, "sent %s line%s to the clipboard", lines.text, plural(saving->lines));
	}
}

enum pace saving_work(struct browser *browser)
{
	struct saving *saving = browser->saving;

	if (!saving)
		return PACE_DONE;
	/* An ordered pass cannot be stopped while it waits for the index, so do that waiting here. */
	bool is_ready = saving->export.options.format || trace_is_indexed(browser->trace) ||
			browser->trace->indexer.horizon > saving->ordered_pass.range.to.time;

	if (saving->task.stage == TASK_NOT_BEGUN && saving->task.is_stopping)
		note_stop(saving);
	else if (!is_ready || !background_task_poll(&saving->task))
		return PACE_WAITING;
	report(browser, saving);
	saving_free(saving);
	browser->saving = NULL;
	return PACE_DONE;
}

static const char *verb_of(const struct saving *saving)
{
	if (saving->export.options.format)
		return "exporting";
	return saving->file.path ? "writing" : "copying";
}

void saving_describe(const struct saving *saving, struct line *out)
{
	line_printf(out, ROLE_ACCENT, "%s %d%%", verb_of(saving), saving->task.percent);
}

bool saving_stop(struct saving *saving)
{
	return saving && background_task_interrupt(&saving->task);
}
