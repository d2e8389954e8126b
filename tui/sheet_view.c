#include "tui/sheet_view.h"

enum { LEAST_ROOM = 16, LABEL_GAP = 2 };

static int indent_of(const struct sheet_row *row)
{
	return 1 + 2 * (int)row->depth;
}

/* Break at a space where there is one, and never inside a character. */
static struct span take_piece(struct span *text, size_t room)
{
	struct span piece = { text->at, MIN(text->len, room) };
	const char *space = piece.len < text->len ? memrchr(text->at, ' ', piece.len + 1) : NULL;

	if (space && space > text->at)
		piece.len = (size_t)(space - text->at);
	while (piece.len < text->len && (text->at[piece.len] & 0xc0) == 0x80)
		piece.len++;
	*text = span_from(*text, piece.len);
	span_eat(text, " ");
	return piece;
}

void sheet_view_show(struct sheet_view *view, const struct sheet *sheet, bool wraps_values)
{
	view->sheet = sheet;
	view->pieces.count = 0;
	for (size_t i = 0; i < sheet->rows.count; i++) {
		const struct sheet_row *row = &sheet->rows.at[i];
		int label_width = row->label[0] && row->value[0]
					  ? MAX(sheet_label_width(sheet, i), (int)strlen(row->label)) + LABEL_GAP
					  : 0;
		bool wraps = (wraps_values && label_width) || (row->tone == TONE_TROUBLE && !row->link);
		int room = MAX(view->view.area.width - indent_of(row) - label_width, LEAST_ROOM);
		struct span rest = span_of(row->value);

		do
			vec_push(view->pieces,
				 (struct sheet_piece){ i, take_piece(&rest, wraps ? (size_t)room : rest.len),
						       label_width });
		while (rest.len);
	}
}

const struct sheet_row *sheet_view_current(const struct sheet_view *view)
{
	return view->view.cursor < view->pieces.count ? &view->sheet->rows.at[view->pieces.at[view->view.cursor].row]
						      : NULL;
}

size_t sheet_view_row_count(const struct view *view)
{
	return ((const struct sheet_view *)view)->pieces.count;
}

void sheet_view_format_row(const struct view *view, size_t row, struct line *out)
{
	static const enum role roles[] = { [TONE_PLAIN] = ROLE_TEXT,
					   [TONE_HEADING] = ROLE_HEADING,
					   [TONE_QUIET] = ROLE_QUIET,
					   [TONE_TROUBLE] = ROLE_TROUBLE };
	const struct sheet_view *shown = (const struct sheet_view *)view;
	const struct sheet_piece *piece = &shown->pieces.at[row];
	const struct sheet_row *source = &shown->sheet->rows.at[piece->row];
	bool is_plain_label = source->tone == TONE_PLAIN && source->value[0];

	line_pad(out, indent_of(source));
	if (piece->value.at == source->value)
		line_string(out,
			    !is_plain_label ? roles[source->tone]
			    : source->link  ? ROLE_ACCENT
					    : ROLE_QUIET,
			    source->label);
	line_pad(out, indent_of(source) + piece->label_width);
	line_add(out, roles[source->tone], piece->value);
}

void sheet_view_release(struct view *view)
{
	struct sheet_view *shown = (struct sheet_view *)view;

	sheet_free(&shown->own);
	vec_free(shown->pieces);
}
