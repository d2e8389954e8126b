/* The one list of export formats, and the options that choose among them. */
#pragma once

#include "base/io/codec.h"
#include "model/calls/weighing.h"

/*
 * Each row NAME stands for a `const struct writer NAME_writer` (export/writer.h) whose name is "NAME". The first and
 * last rows are told apart only so that a sentence can be made of the names.
 */
#define EXPORT_FORMATS(FIRST, NEXT, LAST) \
	FIRST(dat)                        \
	NEXT(perf)                        \
	NEXT(perfetto)                    \
	NEXT(ctf)                         \
	NEXT(ftrace)                      \
	LAST(folded)

#define FORMAT_ALONE(name) #name
#define FORMAT_AFTER_SPACE(name) " " #name
#define FORMAT_AFTER_COMMA(name) ", " #name
#define FORMAT_AFTER_OR(name) " or " #name

/* These are string literals, so that static tables can hold them: "a b c" for completion, "a, b or c" for prose. */
#define EXPORT_FORMAT_WORDS EXPORT_FORMATS(FORMAT_ALONE, FORMAT_AFTER_SPACE, FORMAT_AFTER_SPACE)
#define EXPORT_FORMAT_CHOICES EXPORT_FORMATS(FORMAT_ALONE, FORMAT_AFTER_COMMA, FORMAT_AFTER_OR)

struct recording;
struct writer;

/* A member that is zero has the format's default. */
struct export_options {
	const struct writer *format; /* NULL until one is chosen */
	bool may_replace;
	unsigned file_version;
	bool has_codec;
	enum codec codec;
	bool has_names, uses_lttng_names, uses_time_of_day;
	enum weighing weighing;
	int32_t explained_task; /* whose path is drawn; 0 for none */
};

/* Each of these takes an option's value as the user typed it. */
bool export_choose_format(struct export_options *options, const char *word, struct error *err);
bool export_choose_compression(struct export_options *options, const char *word, struct error *err);
bool export_choose_file_version(struct export_options *options, const char *word, struct error *err);
bool export_choose_names(struct export_options *options, const char *word, struct error *err);
bool export_choose_explained_task(struct export_options *options, const char *word, struct error *err);

/*
 * Returns the format that best holds a part of @recording, for when the user names none but the file's @path. It is
 * never NULL.
 */
const struct writer *export_format_for_cut(const struct recording *recording, const char *path);

/* Checks that a format is chosen, and that the options go with it and with each other. */
bool export_check_options(const struct export_options *options, bool is_printed, struct error *err);
