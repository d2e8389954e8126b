#include "tui/widgets/branch_name.h"

#include "base/text/short_name.h"

/* The object is kept whole as long as this much is left for the name. */
enum { LEAST_BESIDE_OBJECT = 8 };

bool line_add_branch(struct line *line, enum role role, const struct branch *branch, int width)
{
	/* The usual mark of a cut is ">" in ASCII, which would read as a bracket here. */
	const char *mark = style_is_ascii() ? "~" : glyph(GLYPH_CUT);
	SCOPED(text) object = { 0 };
	SCOPED(text) name = { 0 };
	SCOPED(line) label = { 0 };

	if (branch->needs_object)
		function_print_object(&branch->function, &object);
	int room = width - text_width(text_slice(&object));

	short_name(branch->function.name, (size_t)MAX(room >= LEAST_BESIDE_OBJECT ? room : width, 0), mark, &name);
	line_add(&label, role, text_slice(&name));
	line_add(&label, role, text_slice(&object));
	bool is_whole = label.width <= width && slice_equal(text_slice(&name), branch->function.name);

	line_cut(&label, MAX(width, 0));
	line_append(line, &label);
	return is_whole;
}
