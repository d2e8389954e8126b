#include "tui/saving.h"

#include "base/text/number.h"
#include "base/threads/background_task.h"
#include "export/notes.h"
#include "export/staged_file.h"
#include "report/graph_text.h"
#include "tui/term/terminal.h"

struct saving {
	struct filter_stack filters; /* a copy, as the user may change theirs meanwhile */
	struct row_writer writer;
	struct ordered_pass ordered_pass;
	struct graph_text graph; /* it takes the place of the pass if it has a trace, and its rows have calls */
	struct staged_file file; /* no path for the clipboard */
	struct export export;	 /* an export has this instead of the four above */
	struct text copied;
	uint64_t lines;
	struct error fault;
	bool is_lone_row;

	struct background_task task;
};

static bool is_export(const struct saving *saving)
{
	return saving->export.filters;
}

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

static bool write_rows(struct saving *saving, const struct progress *progress)
{
	if (saving->graph.range.trace && range_has_graph(&saving->graph.range))
		return graph_text_write(&saving->graph, progress);
	return ordered_pass_run(&saving->ordered_pass, progress);
}

/* The only result is the saving's fault, which keeps the first cause that is set. */
static void *run(void *context, const struct progress *progress)
{
	struct saving *saving = context;
	bool is_saved;

	if (is_export(saving)) {
		saving->export.progress = progress;
		is_saved = export_run(&saving->export);
	} else {
		is_saved = write_rows(saving, progress) &&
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

static bool copy_filters(const struct filtering *filtering, struct filter_stack *copy, struct error *err)
{
	*copy = (struct filter_stack){ .trace = filtering->stack->trace,
				       .stacks_follow_owners = filtering->stack->stacks_follow_owners };
	vec_each(layer, filtering->stack->layers) {
		if (layer->is_off || filtering->is_peeking)
			continue;
		struct filter *filter = filter_parse(filtering->stack->trace, slice_of(layer->text), err);

		if (!filter)
			return false;
		filter_stack_push(copy, layer->text, filter, layer->is_inverted);
	}
	return true;
}

/* Returns NULL if it cannot begin. */
static struct saving *saving_new(const struct saving *earlier, const struct filtering *filtering, struct error *err)
{
	if (earlier) {
		error_set(err, NO_OFFSET, "the last copy or write is not done yet");
		return NULL;
	}
	struct saving *saving = NEW(struct saving);

	saving->task = (struct background_task){ .run = run, .context = saving };
	if (copy_filters(filtering, &saving->filters, err))
		return saving;
	saving_free(saving);
	return NULL;
}

bool saving_start_export(struct saving **slot, const struct navigation *navigation,
			 const struct export_options *options, struct position from, struct position to,
			 const char *path, struct error *err)
{
	struct saving *saving = saving_new(*slot, navigation->filtering, err);

	if (!saving)
		return false;
	saving->export = (struct export){ .options = *options, .filters = &saving->filters, .from = from, .to = to };
	if (export_open(&saving->export, path)) {
		*slot = saving;
		return true;
	}
	error_set(err, NO_OFFSET, "%s", saving->export.fault.text);
	saving_free(saving);
	return false;
}

static void offer_graph(struct saving *saving, struct graph_rows *rows)
{
	const struct event_range *range = &saving->ordered_pass.range;

	if (rows->is_raw || !graph_rows_may_occur(rows))
		return;
	saving->graph = (struct graph_text){ .range = *range,
					     .read_until = graph_rows_hidden_end(rows, range),
					     .writer = &saving->writer,
					     .has_heading = saving->file.path,
					     .consume = consume,
					     .context = saving };
}

bool saving_start(struct saving **slot, struct graph_rows *rows, enum extent extent, const char *path, bool may_replace,
		  struct error *err)
{
	const struct navigation *navigation = rows->navigation;
	const struct position *cursor = navigation_cursor(navigation);

	if (!cursor)
		return error_set(err, NO_OFFSET, "there are no rows to save");
	struct saving *saving = saving_new(*slot, navigation->filtering, err);

	if (!saving || (path && !staged_file_open(&saving->file, path, may_replace,
						  navigation->document->trace->recording, err))) {
		saving_free(saving);
		return false;
	}
	saving->writer = (struct row_writer){ .format = FORMAT_TEXT, .has_nanoseconds = true };
	row_writer_prepare(&saving->writer, navigation->document->trace);
	saving->ordered_pass = row_writer_ordered_pass(&saving->writer, filter_stack_top(&saving->filters));
	saving->ordered_pass.consume = consume;
	saving->ordered_pass.consume_context = saving;
	saving->ordered_pass.includes_losses = path;
	saving->is_lone_row = extent == EXTENT_MARKED && !navigation->marks.active;
	if (extent != EXTENT_ALL)
		marks_range(extent == EXTENT_MARKED ? &navigation->marks : &(struct marks){ 0 }, cursor,
			    &saving->ordered_pass.range.from, &saving->ordered_pass.range.to);
	offer_graph(saving, rows);
	*slot = saving;
	return true;
}

static void tell_exported(const struct export *export, struct document *document)
{
	SCOPED(text) notes = { 0 };

	if (export->notes_carried)
		text_printf(&notes, " and %s note%s", grouped(export->notes_carried).text,
			    plural(export->notes_carried));
	notify(document, ROLE_TEXT, "exported %s event%s%s to %s", grouped(export->events).text, plural(export->events),
	       text_terminated(&notes), export->output.path);
}

bool saving_conclude(const struct saving *saving, struct document *document, struct text *omitted)
{
	const struct export *export = &saving->export;
	struct short_text lines = grouped(saving->lines);

	if (saving->fault.is_set) {
		notify(document, ROLE_TROUBLE, "%s", saving->fault.text);
	} else if (is_export(saving)) {
		omissions_describe(&export->omissions, omitted);
		export_describe_damage(export, EARLIER_DAMAGE_LABEL, omitted);
		tell_exported(export, document);
	} else if (saving->file.path) {
		notify(document, ROLE_TEXT, "wrote %s line%s to %s%s", lines.text, plural(saving->lines),
		       saving->file.path, saving->is_lone_row ? "; mark a range, or :writeall, for more" : "");
	} else {
		terminal_copy(text_slice(&saving->copied));
		notify(document, ROLE_TEXT, "sent %s line%s to the clipboard", lines.text, plural(saving->lines));
	}
	return !saving->fault.is_set;
}

static void offer_notes(struct export *export, const struct marks *marks)
{
	vec_each(mark, marks->all)
		export_offer_note(export, &mark->position, mark->letter, mark->note);
	vec_each(stray, marks->strays)
		if (stray->kept.note)
			omit(&export->omissions, OMITTED_STRAY_NOTE);
}

bool saving_poll(struct saving *saving, const struct marks *marks)
{
	const struct trace *trace = saving->filters.trace;
	/* An ordered pass cannot be stopped while it waits for the index, so that waiting is done here. */
	bool is_ready = trace_is_indexed(trace) || trace->indexer.horizon > saving->ordered_pass.range.to.time;

	if (saving->task.stage == TASK_NOT_BEGUN && saving->task.is_stopping) {
		note_stop(saving);
		return true;
	}
	if (is_export(saving))
		is_ready = marks->are_restored || trace_grows(trace);
	if (is_export(saving) && is_ready && saving->task.stage == TASK_NOT_BEGUN)
		offer_notes(&saving->export, marks);
	return is_ready && background_task_poll(&saving->task);
}

static const char *verb_of(const struct saving *saving)
{
	if (is_export(saving))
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

bool saving_has_kept_all(const struct saving *saving)
{
	return is_export(saving) && !saving->fault.is_set && !saving->filters.layers.count &&
	       saving->export.from.time == INT64_MIN && saving->export.to.time == INT64_MAX;
}
