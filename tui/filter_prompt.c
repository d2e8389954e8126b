#include "tui/filter_prompt.h"

#include "tui/state.h"

/* An empty text takes the filter away. */
static struct choices with_typed(const struct filtering *filtering, const char *text)
{
	struct choices wanted = choices_copy(&filtering->chosen);

	if (filtering->edited == wanted.list.count)
		vec_push(wanted.list, (struct choice){ 0 });
	struct choice *choice = &wanted.list.at[filtering->edited];

	*choice = (struct choice){ .text = text, .is_inverted = choice->is_inverted };
	if (!slice_trim(slice_of(text)).len)
		choices_remove(&wanted, filtering->edited);
	return wanted;
}

static void preview(struct browser *browser, const char *text, struct error *fault)
{
	SCOPED(choices) wanted = with_typed(&browser->filtering, text);

	filtering_preview(browser, &wanted, fault);
}

static void cancel(struct browser *browser)
{
	filtering_preview(browser, &browser->filtering.chosen, &(struct error){ 0 });
}

static const char *remark_on_typed(const struct browser *browser)
{
	const struct filtering *filtering = &browser->filtering;
	bool is_typed = filtering->stack->layers.count >= MAX(filtering->chosen.list.count, filtering->edited + 1);

	return is_typed ? filter_remark(filtering->stack->layers.at[filtering->edited].filter) : NULL;
}

static bool accept(struct browser *browser, const char *text, struct error *fault)
{
	struct filtering *filtering = &browser->filtering;
	SCOPED(choices) wanted = with_typed(filtering, text);

	if (filtering->edited == filtering->chosen.list.count && filtering->edited == wanted.list.count) {
		cancel(browser);
		return true;
	}
	if (!filtering_preview(browser, &wanted, fault))
		return false;
	if (remark_on_typed(browser))
		notify(browser, ROLE_TEXT, "%s", remark_on_typed(browser));
	return filtering_choose(browser, &wanted, fault);
}

static void describe(struct browser *browser, struct line *out)
{
	status_describe_count(browser, out);
	if (remark_on_typed(browser))
		line_printf(out, ROLE_ACCENT, "  %s", remark_on_typed(browser));
}

void filter_prompt_complete(struct browser *browser, struct slice typed, struct completion *out)
{
	filter_complete(browser->trace, survey_poll(&browser->event_counts->survey) ? browser->event_counts : NULL,
			typed, out);
}

void filter_prompt_open(struct browser *browser, size_t index)
{
	static const struct prompt_ops ops = { .label = "filter: ",
					       .history_kind = 'f',
					       .preview = preview,
					       .accept = accept,
					       .cancel = cancel,
					       .complete = filter_prompt_complete,
					       .describe = describe };
	struct filtering *filtering = &browser->filtering;

	filtering->edited = index;
	prompt_open(browser, &ops, index < filtering->chosen.list.count ? filtering->chosen.list.at[index].text : "");
}
