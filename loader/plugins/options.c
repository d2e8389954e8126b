#include "loader/plugins/options.h"

#include <regex.h>
#include <strings.h>

#include "loader/plugins/protocol.h"

enum { PATTERN_FLAGS = REG_ICASE | REG_NOSUB, LONGEST_COMPLAINT = 128 };

bool plugins_are_available(void)
{
	return &host_is_linked;
}

bool plugin_switch(const struct plugin_options *options, const char *alias, const char *file, const char *name,
		   bool usual)
{
	bool is_on = usual;

	vec_each(setting, options->settings) {
		struct slice value = slice_of(*setting), key = slice_cut(&value, '=');
		struct slice plugin = slice_contains(key, ":") ? slice_cut(&key, ':') : slice_of(alias);

		if (slice_is(key, name) && (slice_is(plugin, alias) || slice_is(plugin, file)))
			is_on = !value.len || (strcmp(value.at, "0") != 0 && strcasecmp(value.at, "false") != 0);
	}
	return is_on;
}

bool plugin_pattern_check(const char *pattern, struct error *err)
{
	char complaint[LONGEST_COMPLAINT];
	regex_t regex;
	int failure = regcomp(&regex, pattern, PATTERN_FLAGS);

	if (!failure) {
		regfree(&regex);
		return true;
	}
	regerror(failure, &regex, complaint, sizeof(complaint));
	return error_set(err, NO_OFFSET, "%s", complaint);
}

static bool matches(const char *pattern, const char *name)
{
	SCOPED(text) anchored = { 0 };
	regex_t regex;

	text_printf(&anchored, "^%s$", pattern);
	if (regcomp(&regex, text_terminated(&anchored), PATTERN_FLAGS))
		return false;
	bool is_match = regexec(&regex, name, 0, NULL, 0) == 0;

	regfree(&regex);
	return is_match;
}

bool plugin_handler_is_ignored(const struct plugin_options *options, const char *system, const char *event)
{
	vec_each(pattern, options->unhandled_events)
		if (matches(*pattern, system) || matches(*pattern, event))
			return true;
	return false;
}
