#include "tui/filter_prompt.h"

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

static void preview(void *context, const char *text, struct error *fault)
{
	struct filtering *filtering = context;
	SCOPED(choices) wanted = with_typed(filtering, text);

	filtering_preview(filtering, &wanted, fault);
}

static void cancel(void *context)
{
	struct filtering *filtering = context;

	filtering_preview(filtering, &filtering->chosen, &(struct error){ 0 });
}

static const char *remark_on_typed(const struct filtering *filtering)
{
	bool is_typed = filtering->stack->layers.count >= MAX(filtering->chosen.list.count, filtering->edited + 1);

	return is_typed ? filter_remark(filtering->stack->layers.at[filtering->edited].filter) : NULL;
}

static bool accept(void *context, const char *text, struct error *fault)
{
	struct filtering *filtering = context;
	SCOPED(choices) wanted = with_typed(filtering, text);

	if (filtering->edited == filtering->chosen.list.count && filtering->edited == wanted.list.count) {
		cancel(filtering);
		return true;
	}
	if (!filtering_preview(filtering, &wanted, fault))
		return false;
	if (remark_on_typed(filtering))
		notify(filtering->document, ROLE_TEXT, "%s", remark_on_typed(filtering));
	return filtering_choose(filtering, &wanted, fault);
}

static void describe(void *context, const char *text, struct line *out)
{
	const struct filtering *filtering = context;

	(void)text;
	filtering_describe_count(filtering, out);
	if (remark_on_typed(filtering))
		line_printf(out, ROLE_ACCENT, "  %s", remark_on_typed(filtering));
}

static void complete(void *context, struct slice typed, struct completion *out)
{
	const struct document *document = ((const struct filtering *)context)->document;

	filter_complete(document->trace, document->event_counts, typed, out);
}

void filter_prompt_open(struct prompt *prompt, struct filtering *filtering, size_t index)
{
	static const struct prompt_ops ops = { .label = "filter: ",
					       .history_kind = 'f',
					       .preview = preview,
					       .accept = accept,
					       .cancel = cancel,
					       .complete = complete,
					       .describe = describe };

	filtering->edited = index;
	prompt_open(prompt, &ops, filtering,
		    index < filtering->chosen.list.count ? filtering->chosen.list.at[index].text : "");
}
