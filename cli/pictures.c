#include "cli/pictures.h"

#include "cli/messages.h"
#include "export/staged_file.h"

bool picture_check_options(const struct arguments *arguments)
{
	const char *path = arguments->output;

	if (!path)
		return !arguments->export.may_replace || complain("--force goes with -o FILE.svg");
	if (arguments->format != FORMAT_TEXT)
		return complain("-o draws a picture, so it takes no --format");
	const char *suffix = strrchr(path, '.');

	return strcmp(path, "-") == 0 || (suffix && strcasecmp(suffix, ".svg") == 0) ||
	       complain("-o: the picture is SVG, so its name must end in .svg");
}

bool picture_save(const struct arguments *arguments, const struct trace *trace, struct slice picture)
{
	struct staged_file file = { 0 };
	struct error err = { 0 };

	if (strcmp(arguments->output, "-") == 0)
		return output(picture);
	bool is_saved =
		staged_file_open(&file, arguments->output, arguments->export.may_replace, trace->recording, &err) &&
		staged_file_write(&file, picture, &err) && staged_file_commit(&file, &err);

	staged_file_free(&file);
	return is_saved || complain_of_writing(&err);
}
