#include "model/config.h"

#include <ctype.h>
#include <unistd.h>

#include "base/io/file.h"
#include "base/io/xdg.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_BYTES = 1 << 20 };

static const struct {
	const char *heading;
	enum config_section section;
} headings[] = {
	{ "[keys]", CONFIG_KEYS },	 { "[colours]", CONFIG_COLOURS }, { "[colors]", CONFIG_COLOURS },
	{ "[columns]", CONFIG_COLUMNS }, { "[filters]", CONFIG_FILTERS },
};

size_t config_name_length(struct slice text)
{
	size_t len = 0;

	while (len < text.len && isascii(text.at[len]) &&
	       (isalnum(text.at[len]) || text.at[len] == '-' || text.at[len] == '_'))
		len++;
	return len;
}

const struct setting *config_find(const struct config *config, enum config_section section, struct slice name)
{
	vec_each(setting, config->settings)
		if (setting->section == section && slice_is_in_any_case(name, setting->name))
			return setting;
	return NULL;
}

bool config_blame(const struct config *config, unsigned line, struct error *err)
{
	return error_wrap(err, "%s:%u", config->path, line);
}

bool config_fail_unknown(const char *what, const struct nearest *nearest, struct error *err)
{
	if (nearest->best.len)
		return error_set(err, NO_OFFSET, "no %s \"%.*s\"; did you mean %.*s?", what,
				 SLICE_ARGS(nearest->wanted), SLICE_ARGS(nearest->best));
	return error_set(err, NO_OFFSET, "no %s \"%.*s\"", what, SLICE_ARGS(nearest->wanted));
}

static bool read_heading(struct slice text, enum config_section *section, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(headings); i++) {
		*section = headings[i].section;
		if (slice_is_in_any_case(text, headings[i].heading))
			return true;
	}
	return error_set(err, NO_OFFSET, "expected [keys], [colours], [columns] or [filters], alone on its line");
}

static bool read_setting(struct config *config, enum config_section section, struct slice text, unsigned line)
{
	struct slice name = { text.at, config_name_length(text) }, value = slice_trim(slice_from(text, name.len));
	const struct setting *earlier = config_find(config, section, name);

	if (!name.len || !slice_eat(&value, "="))
		return error_set(&config->fault, NO_OFFSET,
				 "expected NAME = VALUE, with only letters, digits, - and _ in the name");
	if (section == CONFIG_SECTION_COUNT)
		return error_set(&config->fault, NO_OFFSET,
				 "a heading such as [keys] must come before the first setting");
	if (earlier)
		return error_set(&config->fault, NO_OFFSET, "%s is set on line %u already", earlier->name,
				 earlier->line);
	char *lowered = arena_string(&config->arena, name);

	for (char *letter = lowered; *letter; letter++)
		*letter = (char)tolower(*letter);
	vec_push(config->settings, (struct setting){ .section = section,
						     .name = lowered,
						     .value = arena_string(&config->arena, slice_trim(value)),
						     .line = line });
	return true;
}

/* A line ends with LF, CR LF or CR. */
static struct slice take_line(struct slice *rest)
{
	struct slice line = { rest->at, 0 };

	while (line.len < rest->len && line.at[line.len] != '\r' && line.at[line.len] != '\n')
		line.len++;
	*rest = slice_from(*rest, line.len);
	slice_eat(rest, "\r");
	slice_eat(rest, "\n");
	return line;
}

static void parse(struct config *config, const char *path, struct slice contents)
{
	enum config_section section = CONFIG_SECTION_COUNT;

	config->path = arena_string(&config->arena, slice_of(path));
	slice_eat(&contents, BYTE_ORDER_MARK);
	for (unsigned line = 1; contents.len && !config->fault.is_set; line++) {
		struct slice text = slice_trim(take_line(&contents));

		if (!text.len || text.at[0] == '#' || text.at[0] == ';')
			continue;
		if (slice_until_nul(text).len < text.len)
			error_set(&config->fault, NO_OFFSET,
				  "this is not UTF-8 text, but perhaps UTF-16; save it as UTF-8");
		else if (text.at[0] == '[')
			read_heading(text, &section, &config->fault);
		else
			read_setting(config, section, text, line);
		if (config->fault.is_set)
			config_blame(config, line, &config->fault);
	}
}

static bool read_file(const char *path, struct text *contents, struct error *err)
{
	struct file file;

	if (!file_open(&file, path, err))
		return false;
	if (file.size > MOST_BYTES)
		error_set(err, NO_OFFSET, "it is over the limit of %d bytes", MOST_BYTES);
	else
		file_append(&file, 0, (size_t)file.size, contents, err);
	file_close(&file);
	return !err->is_set;
}

void config_load(struct config *config)
{
	SCOPED(text) path = { 0 };
	SCOPED(text) contents = { 0 };

	/* Under sudo or su, the home folder may well be one that cannot be entered. */
	if (!xdg_path("XDG_CONFIG_HOME", ".config", "config", &path) || access(text_terminated(&path), F_OK) < 0)
		return;
	if (read_file(path.at, &contents, &config->fault))
		parse(config, path.at, text_slice(&contents));
	else
		error_wrap(&config->fault, "%s", path.at);
}

void config_free(struct config *config)
{
	vec_free(config->settings);
	arena_free(&config->arena);
}
