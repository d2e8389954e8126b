#include "tui/views/property_view.h"

#include "tui/widgets/wrap.h"

enum { LEAST_ROOM = 16, LABEL_GAP = 2 };

static int indent_of(const struct property *row)
{
	return 1 + 2 * (int)row->depth;
}

void property_view_show(struct property_view *view, const struct property_list *properties, bool wraps_values)
{
	view->properties = properties;
	view->lines.count = 0;
	for (size_t i = 0; i < properties->rows.count; i++) {
		const struct property *row = &properties->rows.at[i];
		int label_width =
			row->label[0] && row->value[0]
				? MAX(property_list_label_width(properties, i), (int)strlen(row->label)) + LABEL_GAP
				: 0;
		bool wraps =
			row->is_prose || (wraps_values && label_width) || (row->tone == TONE_TROUBLE && !row->link);
		int room = MAX(view->view.area.width - indent_of(row) - label_width, LEAST_ROOM);
		struct slice rest = slice_of(row->value);

		do {
			struct slice value = wrap_take_line(&rest, wraps ? (size_t)room : rest.len);

			vec_push(view->lines,
				 (struct wrapped_line){ .row = i, .value = value, .label_width = label_width });
		} while (rest.len);
	}
}

const struct property *property_view_current(const struct property_view *view)
{
	return view->view.cursor < view->lines.count ? &view->properties->rows.at[view->lines.at[view->view.cursor].row]
						     : NULL;
}

size_t property_view_row_count(const struct view *view)
{
	return ((const struct property_view *)view)->lines.count;
}

void property_view_format_row(const struct view *view, size_t row, struct line *out)
{
	static const enum role roles[] = { [TONE_PLAIN] = ROLE_TEXT,
					   [TONE_HEADING] = ROLE_HEADING,
					   [TONE_QUIET] = ROLE_QUIET,
					   [TONE_TROUBLE] = ROLE_TROUBLE };
	const struct property_view *shown = (const struct property_view *)view;
	const struct wrapped_line *wrapped = &shown->lines.at[row];
	const struct property *source = &shown->properties->rows.at[wrapped->row];
	bool is_plain_label = source->tone == TONE_PLAIN && source->value[0];
	enum role plain_role = source->link ? ROLE_ACCENT : ROLE_QUIET;

	line_pad(out, indent_of(source));
	if (wrapped->value.at == source->value)
		line_string(out, is_plain_label ? plain_role : roles[source->tone], source->label);
	line_pad(out, indent_of(source) + wrapped->label_width);
	line_add(out, roles[source->tone], wrapped->value);
}

void property_view_release(struct view *view)
{
	struct property_view *shown = (struct property_view *)view;

	property_list_free(&shown->own);
	vec_free(shown->lines);
}
