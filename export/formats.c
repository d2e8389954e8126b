#include "export/formats.h"

#include "base/text/list_separator.h"
#include "base/text/number.h"
#include "export/writer.h"

#define WRITER_ADDRESS(name) &name##_writer,
static const struct writer *const writers[] = { EXPORT_FORMATS(WRITER_ADDRESS, WRITER_ADDRESS, WRITER_ADDRESS) };

bool export_choose_format(struct export_options *options, const char *word, struct error *err)
{
	options->format = NULL;
	for (size_t i = 0; i < COUNT_OF(writers); i++)
		if (strcmp(word, writers[i]->name) == 0)
			options->format = writers[i];
	return options->format || error_set(err, 0, "\"%s\" is not " EXPORT_FORMAT_CHOICES, word);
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

bool export_choose_explained_task(struct export_options *options, const char *word, struct error *err)
{
	struct slice rest = slice_of(word);
	uint64_t task;

	if (!slice_eat_number(&rest, 10, &task) || rest.len || !task || task > INT32_MAX)
		return error_set(err, 0, "\"%s\" is not the id of a task", word);
	options->explained_task = (int32_t)task;
	return true;
}

const struct writer *export_format_for_cut(const struct recording *recording, const char *path)
{
	const struct writer *best = NULL;
	enum writer_fit best_fit = FIT_NONE;

	for (size_t i = 0; i < COUNT_OF(writers); i++) {
		enum writer_fit fit = writers[i]->fit_for_cut ? writers[i]->fit_for_cut(recording, path) : FIT_NONE;

		if (fit > best_fit) {
			best = writers[i];
			best_fit = fit;
		}
	}
	return best;
}

/* Puts the names of the formats that have @trait into @names, and returns them as a string. */
static const char *formats_with(enum writer_trait trait, const char *conjunction, struct text *names)
{
	size_t count = 0, listed = 0;

	for (size_t i = 0; i < COUNT_OF(writers); i++)
		count += writer_has(writers[i], trait);
	for (size_t i = 0; i < COUNT_OF(writers); i++) {
		if (!writer_has(writers[i], trait))
			continue;
		text_list_separator(names, listed++, count, conjunction);
		text_string(names, writers[i]->name);
	}
	return text_terminated(names);
}

bool export_check_options(const struct export_options *options, bool is_printed, struct error *err)
{
	const struct writer *writer = options->format;
	SCOPED(text) names = { 0 };

	if (!writer)
		return error_set(err, NO_OFFSET, "export needs --format " EXPORT_FORMAT_CHOICES);
	if (is_printed && !writer_has(writer, WRITER_IS_TEXT))
		return error_set(err, NO_OFFSET, "only %s can go to standard output",
				 formats_with(WRITER_IS_TEXT, "and", &names));
	if ((options->has_codec || options->file_version) && !writer_has(writer, WRITER_TAKES_COMPRESSION))
		return error_set(err, NO_OFFSET, "--compression and --file-version apply only to --format %s",
				 formats_with(WRITER_TAKES_COMPRESSION, "or", &names));
	if ((options->has_names || options->uses_time_of_day) && !writer_has(writer, WRITER_TAKES_NAMES))
		return error_set(err, NO_OFFSET, "--names and --tod apply only to --format %s",
				 formats_with(WRITER_TAKES_NAMES, "or", &names));
	if (options->weighing != WEIGH_EVENTS && !writer_has(writer, WRITER_WEIGHS_STACKS))
		return error_set(err, NO_OFFSET, "--off-cpu and --wall apply only to --format %s",
				 formats_with(WRITER_WEIGHS_STACKS, "or", &names));
	if (options->explained_task && !writer_has(writer, WRITER_DRAWS_PATHS))
		return error_set(err, NO_OFFSET, "--why applies only to --format %s",
				 formats_with(WRITER_DRAWS_PATHS, "or", &names));
	if (options->file_version == 6 && options->has_codec && options->codec != CODEC_NONE)
		return error_set(err, NO_OFFSET, "compression needs file version 7, so 6 and %s do not go together",
				 codec_name(options->codec));
	return true;
}
