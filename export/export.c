/* The steps of an export that are the same for every format. */
#include "base/text/escape.h"
#include "export/notes.h"
#include "export/writer.h"
#include "report/overview.h"

bool export_open(struct export *export, const char *path)
{
	const struct export_options *options = &export->options;
	const struct writer *writer = options->format;

	export->trace = export->filters->trace;
	if (export->print)
		return true;
	if (writer->check && !writer->check(export))
		return false;
	if (writer->folder)
		return staged_folder_open(&export->output, path, writer->folder, options->may_replace,
					  export->trace->recording, &export->fault);
	return staged_file_open(&export->output, path, options->may_replace, export->trace->recording, &export->fault);
}

void export_begin_stage(struct export *export, double share)
{
	double start = export->stage_end;

	export->stage_end += (1 - start) * share;
	export->stage = progress_part(export->progress, start, export->stage_end);
}

static bool wait_indexed(struct export *export)
{
	export_begin_stage(export, trace_is_indexed(export->trace) ? 0 : 0.25);
	return indexer_wait_done(&export->trace->indexer, &export->stage);
}

/* Fails if the format could hold none of the events, as an empty output would suggest that none was selected. */
static bool check_holds_events(struct export *export)
{
	SCOPED(text) causes = { 0 };

	if (export->events)
		return true;
	omissions_describe_events(&export->omissions, &causes);
	return !causes.len || error_set(&export->fault, NO_OFFSET, "%s: no event can be exported; %s",
					export->trace->recording->name, text_terminated(&causes));
}

bool export_run(struct export *export)
{
	if (!wait_indexed(export))
		return false;
	if (export->recalls_notes && !writer_has(export->options.format, WRITER_TAKES_NO_NOTES))
		export_recall_notes(export);
	if (!export->options.format->write(export) || !progress_report(&export->stage, 1))
		return false;
	if (filter_stack_gave_up(export->filters))
		return error_set(&export->fault, NO_OFFSET,
				 "a pattern took too many steps on some events, so some might be missing; simplify it");
	return check_holds_events(export) && (export->print || staged_file_commit(&export->output, &export->fault));
}

struct damage_list {
	const char *prefix;
	struct text *out;
	size_t count;
};

static void add_damage_line(struct damage_list *list, struct slice line)
{
	if (++list->count > MOST_EARLIER_DAMAGE_LINES)
		return;
	text_string(list->out, list->prefix);
	escape_for_display(list->out, list->count < MOST_EARLIER_DAMAGE_LINES ? line : slice_of("and more"));
	text_char(list->out, '\n');
}

static void list_damage(void *list, bool is_damage, const char *description)
{
	if (is_damage)
		add_damage_line(list, slice_of(description));
}

void export_describe_damage(const struct export *export, const char *prefix, struct text *out)
{
	struct damage_list list = { .prefix = prefix, .out = out };

	vec_each(source, export->trace->recording->sources)
		for (struct slice rest = (*source)->earlier_damage; rest.len;)
			add_damage_line(&list, slice_cut(&rest, '\n'));
	if (overview_damage_count(export->trace))
		overview_visit_trouble(export->trace, list_damage, &list);
}

void export_free(struct export *export)
{
	staged_file_free(&export->output);
	vec_each(note, export->notes)
		free(note->text);
	vec_free(export->notes);
	vec_free(export->bare_marks);
}

bool export_write(struct export *export, struct slice text)
{
	return export->print ? export->print(text) : staged_file_write(&export->output, text, &export->fault);
}

bool export_flush(struct export *export, struct text *pending)
{
	bool is_written = export_write(export, text_slice(pending));

	pending->len = 0;
	return is_written;
}

bool export_is_whole(const struct export *export)
{
	return !filter_stack_top(export->filters) && !position_before(&POSITION_START, &export->from) &&
	       !position_before(&export->to, &POSITION_END);
}

bool export_has_several_clocks(const struct export *export)
{
	const struct recording *recording = export->trace->recording;

	vec_each(buffer, recording->buffers)
		if (strcmp((*buffer)->clock, recording->buffers.at[0]->clock) != 0)
			return true;
	return false;
}

struct event_range export_range(const struct export *export)
{
	return (struct event_range){ .trace = export->trace,
				     .selection = filter_stack_top(export->filters),
				     .from = export->from,
				     .to = export->to };
}

struct ordered_pass export_ordered_pass(const struct export *export)
{
	return (struct ordered_pass){ .range = export_range(export), .style = PRINT_ONE_LINE, .includes_losses = true };
}
