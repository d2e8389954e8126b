

#include "base/text/escape.h"
#include "export/writer.h"
#include "loader/ctf/folders.h"
#include "loader/text/reader.h"
#include "report/overview.h"

static bool is_ctf_file(const char *name, struct slice head)
{
	return strcmp(name, CTF_METADATA_FILE) == 0 ? ctf_metadata_recognise(head) : ctf_is_stream(head);
}

static const struct folder_kind ctf_folder = {
	.name = "a CTF trace",
	.main_member = CTF_METADATA_FILE,
	.recognise = is_ctf_file,
};

static const struct {
	bool (*check)(struct export *export);
	bool (*write)(struct export *export);
	const struct folder_kind *folder; /* NULL if it is a file */
	bool is_text;
} writers[] = {
	[EXPORT_DAT] = { .check = dat_export_check, .write = dat_export },
	[EXPORT_CTF] = { .check = ctf_export_check, .write = ctf_export, .folder = &ctf_folder },
	[EXPORT_FTRACE] = { .write = ftrace_export, .is_text = true },
	[EXPORT_FOLDED] = { .write = folded_export, .is_text = true },
};

bool export_choose_format(struct export_options *options, const char *word, struct error *err)
{
	struct slice words = slice_of(EXPORT_FORMAT_WORDS);

	for (options->format = EXPORT_DAT; words.len; options->format++)
		if (slice_is(slice_cut(&words, ' '), word))
			return true;
	options->format = EXPORT_UNCHOSEN;
	return error_set(err, 0, "\"%s\" is not dat, ctf, ftrace or folded", word);
}

bool export_choose_compression(struct export_options *options, const char *word, struct error *err)
{
	options->has_codec = strcmp(word, "any") != 0;
	return !options->has_codec || codec_by_name(slice_of(word), &options->codec) ||
	       error_set(err, 0, "\"%s\" is not none, zlib, zstd or any", word);
}

bool export_choose_file_version(struct export_options *options, const char *word, struct error *err)
{
	options->file_version = strcmp(word, "6") == 0 || strcmp(word, "7") == 0 ? word[0] - '0' : 0;
	return options->file_version || error_set(err, 0, "\"%s\" is not 6 or 7", word);
}

bool export_choose_names(struct export_options *options, const char *word, struct error *err)
{
	options->has_names = true;
	options->uses_lttng_names = strcmp(word, "lttng") == 0;
	return options->uses_lttng_names || strcmp(word, "recorded") == 0 ||
	       error_set(err, 0, "\"%s\" is not recorded or lttng", word);
}

enum export_format export_format_for_cut(const struct recording *recording)
{
	const struct source *source = recording->sources.at[0];
	bool is_all_text = true;

	if (recording_has_several(recording))
		return EXPORT_CTF;
	vec_each(buffer, recording->buffers)
		is_all_text &= (*buffer)->is_text || source->reader == &text_reader;
	if (is_all_text)
		return EXPORT_FTRACE;
	return dat_can_hold(source) ? EXPORT_DAT : EXPORT_CTF;
}

bool export_check_options(const struct export_options *options, bool is_printed, struct error *err)
{
	if (!options->format)
		return error_set(err, NO_OFFSET, "export needs --format dat, ctf, ftrace or folded");
	if (is_printed && !writers[options->format].is_text)
		return error_set(err, NO_OFFSET, "only ftrace and folded can go to standard output");
	if (options->format != EXPORT_DAT && (options->has_codec || options->file_version))
		return error_set(err, NO_OFFSET, "--compression and --file-version apply only to --format dat");
	if (options->format != EXPORT_CTF && (options->has_names || options->uses_time_of_day))
		return error_set(err, NO_OFFSET, "--names and --tod apply only to --format ctf");
	if (options->file_version == 6 && options->has_codec && options->codec != CODEC_NONE)
		return error_set(err, NO_OFFSET, "compression needs file version 7, so 6 and %s do not go together",
				 codec_name(options->codec));
	return true;
}

bool export_open(struct export *export, const char *path)
{
	const struct export_options *options = &export->options;
	const struct folder_kind *folder = writers[options->format].folder;

	export->trace = export->filters->trace;
	if (export->print)
		return true;
	if (writers[options->format].check && !writers[options->format].check(export))
		return false;
	if (folder)
		return staged_folder_open(&export->output, path, folder, options->may_replace, export->trace->recording,
					  &export->fault);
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

/* An empty output would say that nothing was selected. */
static bool check_holds_events(struct export *export)
{
	SCOPED(text) links = { 0 };

	if (export->events)
		return true;
	omissions_describe_events(&export->omissions, &links);
	return !links.len || error_set(&export->fault, NO_OFFSET, "%s: no event can be exported; %s",
				       export->trace->recording->name, text_terminated(&links));
}

bool export_run(struct export *export)
{
	if (!wait_indexed(export) || !writers[export->options.format].write(export) ||
	    !progress_report(&export->stage, 1))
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

static void list_line(struct damage_list *list, struct slice line)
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
		list_line(list, slice_of(description));
}

void export_describe_damage(const struct export *export, const char *prefix, struct text *out)
{
	struct damage_list list = { .prefix = prefix, .out = out };

	vec_each(source, export->trace->recording->sources)
		for (struct slice rest = (*source)->earlier_damage; rest.len;)
			list_line(&list, slice_cut(&rest, '\n'));
	if (overview_damage_count(export->trace))
		overview_visit_trouble(export->trace, list_damage, &list);
}

void export_free(struct export *export)
{
	staged_file_free(&export->output);
}

bool export_write(struct export *export, struct slice text)
{
	return export->print ? export->print(text) : staged_file_write(&export->output, text, &export->fault);
}

bool export_is_whole(const struct export *export)
{
	return !filter_stack_top(export->filters) && !position_before(&POSITION_START, &export->from) &&
	       !position_before(&export->to, &POSITION_END);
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
