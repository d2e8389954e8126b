#include "tui/settings.h"

#include <ctype.h>

#include "tui/events/columns.h"
#include "tui/keys.h"

enum { COLOUR_COUNT = 256, NARROWEST_COLUMN = 4, WIDEST_COLUMN = 200 };

static struct slice take_word(struct slice *rest)
{
	struct slice word = { rest->at, 0 };

	while (word.len < rest->len && !isblank((unsigned char)word.at[word.len]))
		word.len++;
	*rest = slice_trim(slice_from(*rest, word.len));
	return word;
}

static bool is_number_within(struct slice text, uint64_t least, uint64_t most, uint64_t *number)
{
	return slice_eat_number(&text, 10, number) && !text.len && *number >= least && *number <= most;
}

static bool set_keys(const struct setting *setting, bool is_chosen[ACT_NONE], struct error *err)
{
	struct nearest nearest = { .wanted = slice_of(setting->name) };
	struct action_name names[ACT_NONE];
	enum action action = 0;

	for (; action < ACT_NONE; action++) {
		names[action] = action_name(action);
		if (strcmp(names[action].text, setting->name) == 0)
			break;
		nearest_offer(&nearest, slice_of(names[action].text));
	}
	if (action == ACT_NONE)
		return config_fail_unknown("action", &nearest, err);
	keys_unbind(action);
	is_chosen[action] = true;
	for (struct slice rest = slice_of(setting->value); rest.len;)
		if (!keys_bind(action, take_word(&rest), is_chosen, err))
			return false;
	return true;
}

static bool parse_colour(struct slice word, short *colour, struct error *err)
{
	static const char *const names[] = { "default", "black",   "red",  "green", "yellow",
					     "blue",	"magenta", "cyan", "white" };
	uint64_t number;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		*colour = (short)(COLOUR_OF_TERMINAL + (int)i);
		if (slice_is_in_any_case(word, names[i]))
			return true;
	}
	if (!is_number_within(word, 0, COLOUR_COUNT - 1, &number))
		return error_set(err, NO_OFFSET,
				 "no colour \"%.*s\"; expected 0 to 255, default, black, red, green, yellow, blue, "
				 "magenta, cyan or white",
				 SLICE_ARGS(word));
	*colour = (short)number;
	return true;
}

/* A list that is shorter than the palette is repeated. */
static bool set_palette(struct slice list, struct error *err)
{
	short colours[HUE_COUNT];
	size_t count = 0;

	do {
		if (count == HUE_COUNT)
			return error_set(err, NO_OFFSET, "a palette has at most %d colours", HUE_COUNT);
		if (!parse_colour(take_word(&list), &colours[count++], err))
			return false;
	} while (list.len);
	for (unsigned hue = 0; hue < HUE_COUNT; hue++)
		style_prefer_colour(role_of_identity(hue), colours[hue % count]);
	return true;
}

static bool set_colour(const struct setting *setting, struct error *err)
{
	static const struct {
		const char *name;
		enum role role;
	} uses[] = {
		{ "quiet", ROLE_QUIET },    { "heading", ROLE_HEADING }, { "accent", ROLE_ACCENT },
		{ "accent", ROLE_CURRENT }, { "accent", ROLE_BAR },	 { "trouble", ROLE_TROUBLE },
		{ "trouble", ROLE_FAULT },  { "match", ROLE_MATCH_BIT },
	};
	bool is_known = false;
	short colour;

	if (strcmp(setting->name, "palette") == 0)
		return set_palette(slice_of(setting->value), err);
	for (size_t i = 0; i < COUNT_OF(uses); i++) {
		if (strcmp(uses[i].name, setting->name) != 0)
			continue;
		if (!parse_colour(slice_of(setting->value), &colour, err))
			return false;
		style_prefer_colour(uses[i].role, colour);
		is_known = true;
	}
	return is_known ||
	       error_set(err, NO_OFFSET, "expected quiet, heading, accent, trouble, match or palette, not %s",
			 setting->name);
}

static bool set_column(const struct setting *setting, struct error *err)
{
	static const struct {
		const char *name;
		bool takes_width;
	} columns[LIST_TEXT] = {
		[LIST_TIME] = { .name = "time" },
		[LIST_CPU] = { .name = "cpu" },
		[LIST_FILE] = { .name = "file", .takes_width = true },
		[LIST_BUFFER] = { .name = "buffer", .takes_width = true },
		[LIST_TASK] = { .name = "task", .takes_width = true },
		[LIST_FLAGS] = { .name = "flags" },
		[LIST_EVENT] = { .name = "event", .takes_width = true },
	};
	struct slice value = slice_of(setting->value);
	enum list_column column = 0;
	uint64_t width;

	while (column < LIST_TEXT && strcmp(columns[column].name, setting->name) != 0)
		column++;
	if (column == LIST_TEXT)
		return error_set(err, NO_OFFSET, "expected time, cpu, file, buffer, task, flags or event, not %s",
				 setting->name);
	if (column == LIST_TIME && slice_is_in_any_case(value, "nanoseconds"))
		columns_prefer_nanoseconds();
	else if (slice_is_in_any_case(value, "on"))
		columns_prefer(column, COLUMN_ON);
	else if (slice_is_in_any_case(value, "off"))
		columns_prefer(column, COLUMN_OFF);
	else if (slice_is_in_any_case(value, "auto"))
		columns_prefer(column, COLUMN_AUTO);
	else if (!columns[column].takes_width)
		return error_set(err, NO_OFFSET, "%s is auto, on or off%s", setting->name,
				 column == LIST_TIME ? ", or nanoseconds" : "");
	else if (is_number_within(value, NARROWEST_COLUMN, WIDEST_COLUMN, &width))
		columns_prefer(column, (int)width);
	else
		return error_set(err, NO_OFFSET, "%s is auto, on, off, or a width from %d to %d", setting->name,
				 NARROWEST_COLUMN, WIDEST_COLUMN);
	return true;
}

bool settings_apply(const struct config *config, struct error *err)
{
	bool is_chosen[ACT_NONE] = { 0 };

	if (config->fault.is_set)
		return error_set(err, NO_OFFSET, "%s", config->fault.text);
	vec_each(setting, config->settings) {
		if (setting->section == CONFIG_KEYS)
			set_keys(setting, is_chosen, err);
		else if (setting->section == CONFIG_COLOURS)
			set_colour(setting, err);
		else if (setting->section == CONFIG_COLUMNS)
			set_column(setting, err);
		if (err->is_set)
			return config_blame(config, setting->line, err);
	}
	return true;
}
