/* The listings of event types and their formats. */
#include "base/text/escape.h"
#include "loader/kernel/tracefs_format.h"
#include "loader/kernel/tracing_data.h"
#include "loader/print/program.h"
#include "model/formatter.h"
#include "report/listings.h"

static int compare_types(const void *left, const void *right)
{
	const struct event_type *a = *(struct event_type *const *)left, *b = *(struct event_type *const *)right;
	int order = strcmp(a->system, b->system);

	return order ? order : strcmp(a->name, b->name);
}

bool type_is_listed(const struct event_type *type)
{
	return (type->system[0] || type->has_frames || type->lists_fields) &&
	       (type->catalog->shows_side_band || !type->is_side_band);
}

void list_event_names(const struct catalog *catalog, struct text *out)
{
	struct event_type **types = memory_copy(catalog->types.at, catalog->types.count, sizeof(struct event_type *));

	qsort(types, catalog->types.count, sizeof(struct event_type *), compare_types);
	for (size_t i = 0; i < catalog->types.count; i++)
		if (type_is_listed(types[i]) && (!i || compare_types(&types[i - 1], &types[i]))) {
			type_full_name(types[i], out);
			text_char(out, '\n');
		}
	free(types);
}

static bool compile(regex_t *regex, struct slice source, struct error *err)
{
	SCOPED(text) terminated = { 0 };
	char cause[128];

	text_add(&terminated, source);
	int fault = regcomp(regex, text_terminated(&terminated), REG_ICASE | REG_NOSUB);

	if (!fault)
		return true;
	regerror(fault, regex, cause, sizeof(cause));
	return error_set(err, NO_OFFSET, "%s", cause);
}

bool format_pattern_compile(struct format_pattern *pattern, const char *typed, struct error *err)
{
	struct slice event = slice_of(typed), system = slice_cut(&event, ':');

	pattern->needs_both = strchr(typed, ':');
	if (!compile(&pattern->system, system, err))
		return false;
	if (compile(&pattern->event, pattern->needs_both ? event : system, err))
		return true;
	regfree(&pattern->system);
	return false;
}

void format_pattern_free(struct format_pattern *pattern)
{
	regfree(&pattern->system);
	regfree(&pattern->event);
}

static struct slice name_in(const struct stored_format *format)
{
	return slice_trim(tracefs_format_line(format->text, "name:"));
}

static bool matches(const struct format_pattern *pattern, const struct stored_format *format)
{
	SCOPED(text) name = { 0 };

	text_add(&name, name_in(format));
	bool has_system = regexec(&pattern->system, format->system, 0, NULL, 0) == 0;
	bool has_event = regexec(&pattern->event, text_terminated(&name), 0, NULL, 0) == 0;

	return pattern->needs_both ? has_system && has_event : has_system || has_event;
}

bool list_formats(const struct source *source, const struct format_pattern *pattern, struct text *out)
{
	/* The formats of ftrace come first, and have no heading. */
	const char *system = TRACING_FTRACE_SYSTEM;
	struct stored_format format;

	if (!source->reader->get_format)
		return false;
	for (size_t i = 0; source->reader->get_format(source, i, &format); i++) {
		if (!matches(pattern, &format))
			continue;
		if (strcmp(format.system, system) != 0) {
			text_string(out, "\nsystem: ");
			escape_for_display(out, slice_of(format.system));
			text_char(out, '\n');
		}
		system = format.system;
		escape_lines(out, format.text);
		text_char(out, '\n');
	}
	return true;
}

bool list_faulty_formats(const struct source *source, struct text *out)
{
	struct target target = { .long_size = source->target.long_size, .swap = source->target.swap };
	struct stored_format format;
	struct catalog catalog;

	if (!source->reader->get_format)
		return false;
	/* The recording's own catalog lacks the formats that failed, and for perf those that no event uses. */
	catalog_init(&catalog);
	for (size_t i = 0; source->reader->get_format(source, i, &format); i++) {
		struct error fault = { 0 };
		const struct event_type *type =
			tracefs_format_add(&catalog, &target, format.system, format.text, NO_OFFSET, &fault);

		if (type && !program_of_type(&catalog, type)->has_syntax_error)
			continue;
		escape_for_display(out, slice_of(format.system));
		text_char(out, ':');
		escape_for_display(out, name_in(&format));
		text_string(out, ": ");
		escape_for_display(out, slice_of(type ? "its print format cannot be parsed" : fault.text));
		text_char(out, '\n');
	}
	catalog_free(&catalog);
	return true;
}
