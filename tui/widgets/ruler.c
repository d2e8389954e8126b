#include "tui/widgets/ruler.h"

#include "model/times.h"

enum { LEAST_TICK_DISTANCE = 10, SPACE_AFTER_TIME = 3, SHORTEST_NOTE = 8 };

#define CURSOR_SIGN '|'

void ruler_free(struct ruler *ruler)
{
	vec_free(ruler->marks);
}

static bool leaves_room(const struct ruler *ruler, uint64_t interval)
{
	const struct scale *scale = &ruler->zoom->scale;
	size_t first = strlen(round_time_text(scale->start, interval, ruler->is_in_ticks).text);
	size_t last = strlen(round_time_text(scale_time(scale, scale->count), interval, ruler->is_in_ticks).text);

	return interval / scale->step >= MAX(MAX(first, last) + 1 + SPACE_AFTER_TIME, LEAST_TICK_DISTANCE);
}

/* Returns the least of 1, 2, 5, 10, 20 and so on that leaves room for each time. */
static int64_t tick_interval(const struct ruler *ruler)
{
	static const int64_t factors[] = { 1, 2, 5 };

	for (int64_t power = 1;; power *= 10) {
		for (size_t i = 0; i < COUNT_OF(factors); i++)
			if (leaves_room(ruler, (uint64_t)(factors[i] * power)))
				return factors[i] * power;
		if (power > INT64_MAX / 10)
			return power;
	}
}

/* Finds the multiple of @interval that lies in a column. */
static bool find_tick(const struct scale *scale, size_t column, int64_t interval, int64_t *tick)
{
	int64_t begin = scale_time(scale, column), past = begin % interval;
	int64_t ahead = past > 0 ? interval - past : -past;

	return (uint64_t)ahead < scale->step && !__builtin_add_overflow(begin, ahead, tick);
}

void ruler_format(const struct ruler *ruler, struct line *out)
{
	const struct scale *scale = &ruler->zoom->scale;
	int64_t interval = tick_interval(ruler), tick;
	SCOPED(text) signs = { 0 };
	int start = out->width;

	/* One more sign takes whatever is out of sight. */
	text_insert_fill(&signs, 0, ' ', (ptrdiff_t)scale->count + 1);
	vec_each(mark, ruler->marks)
		signs.at[zoom_column(ruler->zoom, mark->time)] = mark->letter;
	signs.at[ruler->here] = CURSOR_SIGN;
	signs.len = scale->count;
	for (size_t i = 0; (i = (size_t)(out->width - start)) < scale->count;) {
		if (signs.at[i] == CURSOR_SIGN) {
			line_string(out, ROLE_ACCENT, glyph(GLYPH_HERE));
		} else if (signs.at[i] != ' ' || !find_tick(scale, i, interval, &tick)) {
			line_add(out, ROLE_ACCENT, (struct slice){ signs.at + i, 1 });
		} else {
			struct short_text time = round_time_text(tick, (uint64_t)interval, ruler->is_in_ticks);
			size_t room = strspn(text_terminated(&signs) + i, " ");
			/* A mark's letter may be a digit, so it must not touch the time. */
			bool fits = strlen(time.text) + 1 + (i + room < scale->count) <= room;

			if (fits)
				line_printf(out, ROLE_QUIET, "%s%s", glyph(GLYPH_TICK), time.text);
			else
				line_string(out, ROLE_QUIET, " ");
		}
	}
}

static int by_time(const void *left, const void *right)
{
	const struct ruler_mark *a = left, *b = right;

	return a->time == b->time ? a->letter - b->letter : COMPARE(a->time, b->time);
}

/* Returns the first mark from @index on that is in sight and has a note, or NULL. */
static const struct ruler_mark *next_note(const struct ruler *ruler, size_t index)
{
	for (; index < ruler->marks.count; index++) {
		const struct ruler_mark *mark = &ruler->marks.at[index];

		if (mark->note && zoom_column(ruler->zoom, mark->time) < ruler->zoom->scale.count)
			return mark;
	}
	return NULL;
}

void ruler_format_notes(struct ruler *ruler, struct line *out)
{
	int width = (int)ruler->zoom->scale.count;
	SCOPED(line) row = { 0 };

	vec_sort(ruler->marks, by_time);
	for (const struct ruler_mark *mark = next_note(ruler, 0), *next; mark; mark = next) {
		SCOPED(line) note = { 0 };

		next = next_note(ruler, (size_t)(mark - ruler->marks.at) + 1);
		line_printf(&note, ROLE_ACCENT, "%c:", mark->letter);
		line_printf(&note, ROLE_TEXT, " %s", mark->note);
		int end = next ? MIN((int)zoom_column(ruler->zoom, next->time), width - SHORTEST_NOTE) - 1 : width;
		int begin = MIN((int)zoom_column(ruler->zoom, mark->time), end - note.width);

		begin = MAX(begin, row.width ? row.width + 1 : 0);
		if (end - begin < MIN(note.width, SHORTEST_NOTE))
			continue;
		line_pad(&row, begin);
		line_append(&row, &note);
		line_cut(&row, end);
	}
	line_append(out, &row);
}
