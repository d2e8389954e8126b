/* trnav report with an option such as --stat or -f: prints a listing in place of the events. */
#include "base/text/escape.h"
#include "cli/commands/report.h"
#include "cli/select.h"
#include "report/listings.h"

struct filter_listing {
	const struct catalog *catalog;
	struct text *out;
};

static void list_filter(void *context, const char *text, struct filter *filter)
{
	const struct filter_listing *listing = context;

	(void)text;
	vec_each(type, listing->catalog->types) {
		enum match match = filter_evaluate_type(filter, (*type)->number);
		SCOPED(text) conditions = { 0 };

		if (match == MATCH_NO || !type_is_listed(*type))
			continue;
		if (match == MATCH_YES)
			text_string(&conditions, "TRUE");
		else
			filter_describe_for_type(filter, *type, &conditions);
		text_printf(listing->out, " '%s: ", (*type)->name);
		escape_for_display(listing->out, text_slice(&conditions));
		text_string(listing->out, "'\n");
	}
	filter_free(filter);
}

static bool list_filters(const struct arguments *arguments, struct trace *trace, struct text *out)
{
	struct filter_listing listing = { .catalog = &trace->recording->catalog, .out = out };

	return select_visit_filters(arguments, trace, false, list_filter, &listing) &&
	       select_visit_filters(arguments, trace, true, list_filter, &listing);
}

/* Returns false after a message. */
static bool list_matching_formats(const struct arguments *arguments, const struct source *source, struct text *out)
{
	struct format_pattern pattern;
	struct error err = { 0 };

	if (!format_pattern_compile(&pattern, arguments->format_pattern ?: "", &err))
		return complain("--event: %s", err.text);
	bool has_formats = list_formats(source, &pattern, out);

	format_pattern_free(&pattern);
	return has_formats || complain("%s: it has no formats of the kernel's; -E lists its events", source->path);
}

static bool lacks(const struct source *source, const char *what)
{
	return complain("%s: it has no %s; trnav dump shows what it has", source->path, what);
}

/* Returns false after a message. */
static bool list_source(const struct arguments *arguments, struct trace *trace, struct source *source, struct text *out)
{
	struct cpu_listing cpus = { .has_first_times = arguments->lists_first_times,
				    .has_last_times = arguments->lists_last_times,
				    .has_nanoseconds = arguments->has_nanoseconds };

	switch (arguments->listing) {
	case LIST_STATISTICS:
		return list_statistics(source, out) || lacks(source, "statistics of the kernel's buffers");
	case LIST_UNAME:
		list_uname(source, out);
		return true;
	case LIST_CPUS:
		list_cpus(trace, source, cpus, out);
		return true;
	case LIST_PRINTK_FORMATS:
		return list_printk_formats(source, out) || lacks(source, "formats of trace_printk()");
	case LIST_SYMBOLS:
		return list_symbols(source, out) || lacks(source, "table of symbols");
	case LIST_FAULTY_FORMATS:
		return list_faulty_formats(source, out) || lacks(source, "formats of the kernel's");
	case LIST_FORMATS:
		return list_matching_formats(arguments, source, out);
	default:
		return list_byte_order(source, out) || lacks(source, "one byte order");
	}
}

/* With several files, each one's listing begins with its name. That of the CPUs has the name anyway. */
static bool list_sources(const struct arguments *arguments, struct trace *trace, struct text *out)
{
	bool is_labelled = recording_has_several(trace->recording) && arguments->listing != LIST_CPUS;
	bool begins_with_fact = arguments->listing == LIST_STATISTICS || arguments->listing == LIST_UNAME ||
				arguments->listing == LIST_BYTE_ORDER;
	int width = 0;

	vec_each(source, trace->recording->sources)
		width = MAX(width, (int)strlen((*source)->name));
	vec_each(source, trace->recording->sources) {
		SCOPED(text) listing = { 0 };

		if (!list_source(arguments, trace, *source, &listing))
			return false;
		if (is_labelled && listing.len)
			text_printf(out, "%*s:%c", width, (*source)->name, begins_with_fact ? ' ' : '\n');
		text_add(out, text_slice(&listing));
	}
	return true;
}

/* Such damage may have cost a listing some lines. Damage among the events is not looked for, as that is slow. */
static bool has_damaged_header(struct recording *recording)
{
	bool is_damaged = false;

	pthread_mutex_lock(&recording->lock);
	vec_each(remark, recording->remarks)
		is_damaged |= remark->is_damage;
	pthread_mutex_unlock(&recording->lock);
	return is_damaged;
}

enum exit_status report_listing(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(text) text = { 0 };

	if (arguments->listing == LIST_EVENT_NAMES)
		list_event_names(&trace->recording->catalog, &text);
	else if (!(arguments->listing == LIST_FILTERS ? list_filters : list_sources)(arguments, trace, &text))
		return EXIT_USAGE;
	if (!output(text_slice(&text)))
		return output_failure();
	if (arguments->listing == LIST_FAULTY_FORMATS && text.len)
		return EXIT_DAMAGED;
	if (arguments->listing != LIST_FAULTY_FORMATS && !text.len)
		warn_user("%s: there is nothing to list", trace->recording->name);
	return has_damaged_header(trace->recording) ? report_damage(trace) : EXIT_DONE;
}
