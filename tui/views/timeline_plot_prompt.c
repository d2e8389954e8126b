/* The prompt at which a plot is asked for: a level, or else "rate", a kind of span or an expression, and any keys. */
#include "model/filter/complete.h"
#include "tui/views/timeline_parts.h"
#include "tui/views/timeline_view.h"

#define BEFORE_KEYS " by "
#define RATE_WORD "rate"

void timeline_format_offers(const struct timeline_view *self, struct line *out)
{
	for (enum level level = 0; level < LEVEL_NONE; level++)
		if (plots_may_offer(&self->lanes.plots, level))
			line_printf(out, ROLE_TEXT, "%s, ", level_names[level]);
}

static bool specify_level(struct timeline_view *self, enum level level, struct plot_spec *spec, struct error *fault)
{
	const char *faulty;

	return (level_specify(level, self->lanes.trace, spec) &&
		plot_spec_check(spec, self->lanes.trace, &faulty, &(struct error){ 0 })) ||
	       error_set(fault, 0, "there is nothing to plot; record %s", level_events(level));
}

static bool specify(struct timeline_view *self, const char *typed, struct plot_spec *spec, struct error *fault)
{
	const char *keys = strstr(typed, BEFORE_KEYS), *faulty;
	struct slice subject = slice_trim((struct slice){ typed, keys ? (size_t)(keys - typed) : strlen(typed) });
	const char *name = arena_string(&spec->arena, subject);

	if (level_named(subject) != LEVEL_NONE && keys)
		return error_set(fault, (size_t)(keys - typed) + 1, "a level has its own keys");
	if (level_named(subject) != LEVEL_NONE)
		return specify_level(self, level_named(subject), spec, fault);
	if (span_kind_named(name))
		plot_spec_set_spans(spec, span_kind_named(name), &(struct latency_query){ 0 });
	else if (!slice_is(subject, RATE_WORD))
		plot_spec_set_value(spec, name);
	keys = keys ? keys + strlen(BEFORE_KEYS) : NULL;
	spec->by = plot_spec_keep(spec, keys);
	plot_spec_add_filters(spec, host_filtering(&self->view)->stack);
	if (plot_spec_check(spec, self->lanes.trace, &faulty, fault))
		return true;
	if (fault->offset != NO_OFFSET)
		fault->offset += (size_t)((keys && faulty == spec->by ? keys : subject.at) - typed);
	return false;
}

static bool accept(void *context, const char *typed, struct error *fault)
{
	struct timeline_view *self = context;
	struct slice words = slice_trim(slice_of(typed));
	SCOPED(plot_spec) spec = { 0 };

	if (words.len && specify(self, typed, &spec, fault))
		timeline_view_add_plot(&self->view, &spec, level_named(words));
	return !fault->is_set;
}

static void complete(void *context, struct slice typed, struct completion *out)
{
	const struct document *document = ((struct timeline_view *)context)->view.document;
	const char *space = typed.len ? memrchr(typed.at, ' ', typed.len) : NULL;
	bool is_at_keys = slice_contains(typed, BEFORE_KEYS);
	size_t start = space ? (size_t)(space + 1 - typed.at) : 0;

	/* With nothing typed, the few words below would be lost among the fields. */
	if (typed.len)
		filter_complete(document->trace, document->event_counts, slice_from(typed, start), out);
	out->start += start;
	for (const char *const *name = group_key_names; is_at_keys && *name; name++)
		completion_offer(out, typed, slice_of(*name));
	if (!start) {
		completion_offer(out, typed, slice_of(RATE_WORD));
		for (enum level level = 0; level < LEVEL_NONE; level++)
			completion_offer(out, typed, slice_of(level_names[level]));
		for (const struct span_kind *kind = span_kinds; kind->name; kind++)
			completion_offer(out, typed, slice_of(kind->name));
	}
	completion_sort(out);
}

static void describe(void *context, const char *typed, struct line *out)
{
	(void)typed;
	line_string(out, ROLE_QUIET, " ");
	timeline_format_offers(context, out);
	line_string(out, ROLE_QUIET, "rate, a span kind or a field; by KEYS");
}

void timeline_ask_for_plot(struct timeline_view *self)
{
	static const struct prompt_ops ops = {
		.label = "plot: ", .history_kind = 'V', .accept = accept, .complete = complete, .describe = describe
	};

	prompt_open(host_prompt(&self->view), &ops, self, "");
}
