#include "model/filter/selector.h"

#include <ctype.h>
#include <strings.h>

#include "base/text/pattern.h"

struct name_test {
	struct slice name;
	struct pattern *pattern; /* NULL for a plain name */
};

size_t selector_length(struct slice text)
{
	size_t len = 0;

	while (len < text.len && text.at[len] && isascii(text.at[len]) &&
	       (isalnum(text.at[len]) || strchr("_/:-,.*", text.at[len]))) {
		/* trace-cmd allows a space after a comma. */
		if (text.at[len++] == ',')
			while (len < text.len && text.at[len] == ' ')
				len++;
	}
	return len;
}

static struct name_test name_test_for(struct slice name, struct error *err)
{
	if (!slice_contains(name, "*"))
		return (struct name_test){ .name = name };
	return (struct name_test){ .name = name,
				   .pattern = pattern_compile(
					   name, slice_contains(name, ".*") ? PATTERN_NAME_REGEX : PATTERN_NAME_GLOB,
					   err) };
}

static void name_test_free(struct name_test *test)
{
	pattern_free(test->pattern);
}

static bool passes(const struct name_test *test, const char *name)
{
	if (test->pattern)
		return pattern_find(test->pattern, slice_of(name), 0, NULL);
	return strncasecmp(name, test->name.at, test->name.len) == 0 && !name[test->name.len];
}

static bool fail_with_nearest(const struct catalog *catalog, struct slice item, struct slice name, struct error *err)
{
	struct nearest nearest = { .wanted = name };

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		const struct event_type *type = catalog->types.at[i];

		if (slice_is(name, type->name) && type->system[0])
			return error_set(err, 0, "no event \"%.*s\" in this recording; did you mean %s:%s?",
					 SLICE_ARGS(item), type->system, type->name);
		nearest_offer(&nearest, slice_of(type_short_name(type)));
		nearest_offer(&nearest, slice_of(type->system));
	}
	if (nearest.best.len)
		return error_set(err, 0, "no event or system \"%.*s\" in this recording; did you mean %.*s?",
				 SLICE_ARGS(item), SLICE_ARGS(nearest.best));
	return error_set(err, 0, "no event or system \"%.*s\" in this recording", SLICE_ARGS(item));
}

static bool passes_either(const struct name_test *test, const struct event_type *type)
{
	return passes(test, type->name) || (type->plain_name != type->name && passes(test, type->plain_name));
}

static bool resolve_item(const struct catalog *catalog, struct slice item, bool *members, struct error *err)
{
	struct slice second = item, probe = item;
	/* A slash after the colon belongs to the event's name, as in "sched:sched_switch/period=9/". */
	struct slice first = slice_cut(&second, slice_contains(slice_cut(&probe, ':'), "/") ? '/' : ':');
	bool has_system = first.len < item.len, has_any = false, has_hidden = false;

	if (!first.len || (has_system && !second.len))
		return error_set(err, 0, "expected the name of an event or a system");
	SCOPED(name_test) system = name_test_for(first, err);
	SCOPED(name_test) event = name_test_for(has_system ? second : first, err);
	SCOPED(name_test) whole = name_test_for(item, err);

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count && !err->is_set; i++) {
		const struct event_type *type = catalog->types.at[i];
		bool is_named;

		if (!has_system)
			is_named = passes(&system, type_plain_system(type)) || passes_either(&event, type);
		else if (type->system[0])
			is_named = passes(&system, type->system) && passes_either(&event, type);
		else
			is_named = passes(&whole, type->name) ||
				   (type_plain_system(type)[0] && passes(&system, type_plain_system(type)) &&
				    passes_either(&event, type));

		members[i] |= is_named;
		*(type->is_side_band && !catalog->shows_side_band ? &has_hidden : &has_any) |= is_named;
	}
	if (has_hidden && !has_any)
		return error_set(err, 0,
				 "\"%.*s\" is in the side band, which is hidden; --all shows it, or S in the browser",
				 SLICE_ARGS(item));
	return !err->is_set && (has_any || fail_with_nearest(catalog, item, event.name, err));
}

bool selector_resolve(const struct catalog *catalog, struct slice selector, bool *members, struct error *err)
{
	struct slice rest = selector;
	bool has_any = false;

	do {
		size_t offset = selector.len - rest.len;
		struct error fault = { 0 };

		if (resolve_item(catalog, slice_trim(slice_cut(&rest, ',')), members, &fault))
			has_any = true;
		else
			error_set(err, fault.offset + offset, "%s", fault.text);
	} while (rest.len);
	/* The other events of the list may yet come. */
	if (has_any && catalog->is_open_ended && !slice_contains(selector, ":"))
		*err = (struct error){ 0 };
	return !err->is_set;
}
