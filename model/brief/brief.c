#include "model/brief/brief.h"

#include "model/brief/plans.h"
#include "model/brief/syscalls.h"

static size_t print_in_one_line(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t start = out->len, first_part = 0;

	if (brief_syscall(formatter, row, out, &first_part))
		return first_part;
	struct brief_plan *plan = brief_plan_of(formatter, row->type);

	if (plan->forms && forms_print(plan->forms, formatter, row, out, &first_part))
		return first_part;
	general_rule_print(&plan->general_rule, formatter, row, out);
	struct slice text = slice_from(text_slice(out), start);

	return slice_cut(&text, ' ').len;
}

size_t brief_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	enum print_style style = formatter->printer.style;

	formatter->printer.style = PRINT_ONE_LINE;
	size_t first_part = print_in_one_line(formatter, row, out);

	formatter->printer.style = style;
	return first_part;
}
