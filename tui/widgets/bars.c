#include "tui/widgets/bars.h"

enum { SHORTEST_NESTED_BAR = 3 };

/* Gives each column its bar. Bars that follow one another may meet in a column, which the longer one then gets. */
static void fill_columns(const struct bars *bars, const struct scale *scale, const struct bar **columns)
{
	for (size_t i = bars->count; i-- > 0;) {
		const struct bar *bar = &bars->at[i];
		size_t first = scale_index(scale, bar->begin);
		size_t end = MIN(scale_index(scale, bar->end - (bar->end > bar->begin)) + 1, scale->count);

		for (size_t column = first; column < end; column++) {
			const struct bar *other = columns[column];
			bool is_nested = other && other->begin <= bar->begin && bar->end <= other->end;

			if (!other || (is_nested ? end - first >= SHORTEST_NESTED_BAR
						 : (uint64_t)bar->end - (uint64_t)bar->begin >
							   (uint64_t)other->end - (uint64_t)other->begin))
				columns[column] = bar;
		}
	}
}

/* Draws the part of a bar that has the columns from the line's width up to @end. */
static void format_part(const struct bar *bar, const char *name, const struct scale *scale, size_t end,
			struct line *out)
{
	size_t first = (size_t)out->width;
	enum role role = role_of_identity((uint32_t)slice_hash(slice_of(name)));
	/* Its own first or last column may have gone to a neighbour. */
	bool opens = bar->has_begin && bar->begin >= scale->start && scale_index(scale, bar->begin) + 1 >= first;
	bool closes = bar->has_end && scale_index(scale, bar->end) <= MIN(end, scale->count - 1);

	if (end - first == 1) {
		line_string(out, role, opens || closes ? glyph(GLYPH_BAR) : glyph(GLYPH_RULE));
		return;
	}
	if (opens)
		line_string(out, role, "[");
	int inner_end = (int)end - closes;

	if (inner_end - out->width >= MIN(text_width(slice_of(name)), SHORTEST_NAMED_BAR - 2)) {
		line_string(out, role, name);
		line_cut(out, inner_end);
	}
	line_fill(out, role, glyph(GLYPH_RULE), inner_end);
	if (closes)
		line_string(out, role, "]");
}

void bars_format(const struct bars *bars, struct labels *labels, const struct scale *scale, struct line *out)
{
	const struct bar **columns = NEW_ARRAY(const struct bar *, scale->count);
	SCOPED(line) row = { 0 };

	fill_columns(bars, scale, columns);
	for (size_t first = 0, end = 0; first < scale->count; first = end) {
		const struct bar *bar = columns[first];

		while (end < scale->count && columns[end] == bar)
			end++;
		if (bar)
			format_part(bar, labels_text(labels, bar->label), scale, end, &row);
		line_pad(&row, (int)end);
	}
	line_append(out, &row);
	free(columns);
}
