#include "model/config.h"

#include <ctype.h>
#include <unistd.h>

#include "base/file.h"
#include "base/xdg.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_BYTES = 1 << 20 };

static const struct {
	const char *heading;
	enum config_section section;
} headings[] = {
	{ "[keys]", CONFIG_KEYS },	 { "[colours]", CONFIG_COLOURS }, { "[colors]", CONFIG_COLOURS },
	{ "[columns]", CONFIG_COLUMNS }, { "[filters]", CONFIG_FILTERS },
};

size_t config_name_length(struct span text)
{
	size_t len = 0;

	while (len < text.len && isascii(text.at[len]) &&
	       (isalnum(text.at[len]) || text.at[len] == '-' || text.at[len] == '_'))
		len++;
	return len;
}

const struct setting *config_find(const struct config *config, enum config_section section, struct span name)
{
	vec_each(setting, config->settings)
		if (setting->section == section && span_is_in_any_case(name, setting->name))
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
		return error_set(err, NO_OFFSET, "no %s \"%.*s\"; did you mean %.*s?", what, SPAN_ARGS(nearest->wanted),
				 SPAN_ARGS(nearest->best));
	return error_set(err, NO_OFFSET, "no %s \"%.*s\"", what, SPAN_ARGS(nearest->wanted));
}

static bool read_heading(struct span text, enum config_section *section, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(headings); i++) {
		*section = headings[i].section;
		if (span_is_in_any_case(text, headings[i].heading))
			return true;
	}
	return error_set(err, NO_OFFSET, "expected [keys], [colours], [columns] or [filters], alone on its line");
}

static bool read_setting(struct config *config, enum config_section section, struct span text, unsigned line)
{
	struct span name = { text.at, config_name_length(text) }, value = span_trim(span_from(text, name.len));
	const struct setting *earlier = config_find(config, section, name);

	if (!name.len || !span_eat(&value, "="))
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
	vec_push(config->settings,
		 (struct setting){ section, lowered, arena_string(&config->arena, span_trim(value)), line });
	return true;
}

/* It ends with LF, CR LF or CR. */
static struct span take_line(struct span *rest)
{
	struct span line = { rest->at, 0 };

	while (line.len < rest->len && line.at[line.len] != '\r' && line.at[line.len] != '\n')
		line.len++;
	*rest = span_from(*rest, line.len);
	span_eat(rest, "\r");
	span_eat(rest, "\n");
	return line;
}

static void parse(struct config *config, const char *path, struct span contents)
{
	enum config_section section = CONFIG_SECTION_COUNT;

	config->path = arena_string(&config->arena, span_of(path));
	span_eat(&contents, BYTE_ORDER_MARK);
	for (unsigned line = 1; contents.len && !config->fault.is_set; line++) {
		struct span text = span_trim(take_line(&contents));

		if (!text.len || text.at[0] == '#' || text.at[0] == ';')
			continue;
		if (span_until_nul(text).len < text.len)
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
		parse(config, path.at, text_span(&contents));
	else
		error_wrap(&config->fault, "%s", path.at);
}

void config_free(struct config *config)
{
	vec_free(config->settings);
	arena_free(&config->arena);
}
