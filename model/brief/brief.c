#include "model/brief/brief.h"

#include "model/brief/plans.h"
#include "model/brief/syscalls.h"

/* Returns false if the general rule applied, which leaves @first_part as it was. */
static inline bool print_in_any_style(struct formatter *formatter, const struct row *row, struct text *out,
				      size_t *first_part)
{
	if (brief_syscall(formatter, row, out, first_part))
		return true;
	struct brief_plan *plan = brief_plan_of(formatter, row->type);

	if (plan->forms && forms_print(plan->forms, formatter, row, out, first_part))
		return true;
	general_rule_print(&plan->general_rule, formatter, row, out);
	return false;
}

static inline bool print_in_one_line(struct formatter *formatter, const struct row *row, struct text *out,
				     size_t *first_part)
{
	enum print_style style = formatter->printer.style;

	formatter->printer.style = PRINT_ONE_LINE;
	bool knows_first_part = print_in_any_style(formatter, row, out, first_part);

	formatter->printer.style = style;
	return knows_first_part;
}

void brief_print(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t first_part;

	print_in_one_line(formatter, row, out, &first_part);
}

size_t brief_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t start = out->len, first_part = 0;

	if (print_in_one_line(formatter, row, out, &first_part))
		return first_part;
	struct slice text = slice_from(text_slice(out), start);

	return slice_cut(&text, ' ').len;
}
