#include "model/brief/brief.h"

#include "loader/btf/call_text.h"
#include "model/brief/plans.h"
#include "model/brief/syscalls.h"

/* The general rule does not say where its first part ends. */
#define FIRST_WORD SIZE_MAX

enum wanted { WANTS_ALL, WANTS_NEW_WORDS };

/* Returns false, and writes nothing, unless the BTF describes the row's arguments or result. */
static bool print_call(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t start = out->len;

	if (!call_print_event(formatter_printer(formatter, row), row->type, row->payload, ARGUMENTS_POINTERS_LAST, out))
		return false;
	/* The function tracer's format begins with a space. */
	if (out->len > start && out->at[start] == ' ')
		memmove(out->at + start, out->at + start + 1, --out->len - start);
	return true;
}

static inline size_t print_in_any_style(struct formatter *formatter, const struct row *row, enum wanted wanted,
					struct text *out)
{
	size_t first_part = 0;

	if (brief_syscall(formatter, row, out, &first_part))
		return first_part;
	if (UNLIKELY(row->type->call) && wanted == WANTS_ALL && print_call(formatter, row, out))
		return FIRST_WORD;
	struct brief_plan *plan = brief_plan_of(formatter, row->type);

	if (plan->forms && forms_print(plan->forms, formatter, row, out, &first_part))
		return first_part;
	/* The general rule cuts up a print format, which is not where a plugin's text comes from. */
	if (formatter_plugin_text(formatter, row, out))
		return FIRST_WORD;
	if (wanted == WANTS_ALL || general_rule_may_add_words(&plan->general_rule, row))
		general_rule_print(&plan->general_rule, formatter, row, out);
	return FIRST_WORD;
}

enum { SAMPLED_PLACE_WIDTH = 56 };

static inline size_t print_in_one_line(struct formatter *formatter, const struct row *row, enum wanted wanted,
				       struct text *out)
{
	enum print_style style = formatter->printer.style;

	formatter->printer.style = PRINT_ONE_LINE;
	formatter->printer.sampled_place_width = SAMPLED_PLACE_WIDTH;
	size_t first_part = print_in_any_style(formatter, row, wanted, out);

	formatter->printer.sampled_place_width = 0;
	formatter->printer.style = style;
	return first_part;
}

size_t brief_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t start = out->len;
	size_t first_part = print_in_one_line(formatter, row, WANTS_ALL, out);
	struct slice text = slice_from(text_slice(out), start);

	if (first_part != FIRST_WORD)
		return first_part;
	struct slice word = slice_cut(&text, ' ');

	/* A kernel pointer tells less than the duration that would cover it. */
	return slice_contains(word, "0xffff") ? 0 : word.len;
}

void brief_print(struct formatter *formatter, const struct row *row, struct text *out)
{
	print_in_one_line(formatter, row, WANTS_ALL, out);
}

void brief_print_new_words(struct formatter *formatter, const struct row *row, struct text *out)
{
	print_in_one_line(formatter, row, WANTS_NEW_WORDS, out);
}
