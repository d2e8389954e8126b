#include "tui/events/marks.h"

#include "base/text/escape.h"

void marks_free(struct marks *marks)
{
	vec_each(mark, marks->all)
		free(mark->note);
	vec_free(marks->all);
	vec_free(marks->strays);
	vec_free(marks->deleted);
}

static void note_change(struct marks *marks, struct user_mark *mark)
{
	mark->is_changed = true;
	marks->needs_saving = true;
}

struct user_mark *marks_add(struct marks *marks, struct trace *trace, const struct position *position, char letter)
{
	SCOPED(held_row) held = trace_row(trace, position);
	struct user_mark added = {
		.letter = letter, .position = *position, .time = held.row.event->time, .serial = ++marks->last_serial
	};
	size_t index = vec_count_leading(other, marks->all, !position_before(position, &other->position));

	vec_reserve(marks->all, marks->all.count + 1);
	struct user_mark *mark = &marks->all.at[index];

	memmove(mark + 1, mark, (marks->all.count++ - index) * sizeof(*mark));
	*mark = added;
	return mark;
}

static void forget_saved(struct marks *marks, const struct recalled_mark *saved)
{
	if (!saved->source)
		return;
	vec_push(marks->deleted, *saved);
	marks->needs_saving = true;
}

void marks_delete(struct marks *marks, const struct user_mark *mark)
{
	size_t index = (size_t)(mark - marks->all.at);

	if (mark->letter == marks->active)
		marks->active = '\0';
	forget_saved(marks, &mark->saved);
	free(mark->note);
	memmove(&marks->all.at[index], mark + 1, (--marks->all.count - index) * sizeof(*mark));
}

void marks_delete_stray(struct marks *marks, size_t index)
{
	struct recalled_mark *stray = &marks->strays.at[index];

	forget_saved(marks, stray);
	memmove(stray, stray + 1, (--marks->strays.count - index) * sizeof(*stray));
}

/* Takes a mark's letter away. Returns the one that it gets instead, or NUL if the mark is gone. */
static char displace(struct marks *marks, struct user_mark *mark)
{
	if (!mark->note) {
		marks_delete(marks, mark);
		return '\0';
	}
	mark->letter = marks_free_letter(marks);
	note_change(marks, mark);
	return mark->letter;
}

static struct user_mark *find_unlettered(const struct marks *marks, const struct position *position)
{
	vec_each(mark, marks->all)
		if (mark->letter == NO_LETTER && position_same_row(&mark->position, position))
			return mark;
	return NULL;
}

char marks_set(struct marks *marks, struct trace *trace, const struct position *position, char letter)
{
	struct user_mark *earlier = marks_find(marks, letter);
	char displaced = '\0';

	if (!earlier || !position_same_row(&earlier->position, position)) {
		if (earlier)
			displaced = displace(marks, earlier);
		struct user_mark *mark = find_unlettered(marks, position) ?: marks_add(marks, trace, position, letter);

		mark->letter = letter;
		note_change(marks, mark);
	}
	marks->active = letter;
	return displaced;
}

void marks_set_note(struct marks *marks, struct user_mark *mark, struct slice note)
{
	SCOPED(text) safe = { 0 };

	escape_for_display(&safe, note);
	free(mark->note);
	mark->note = safe.len ? memory_string(text_terminated(&safe)) : NULL;
	note_change(marks, mark);
}

static int compare_positions(const void *a, const void *b)
{
	const struct position *first = &((const struct user_mark *)a)->position;
	const struct position *second = &((const struct user_mark *)b)->position;

	return position_order(first, second);
}

void marks_renew(struct marks *marks)
{
	vec_sort(marks->all, compare_positions);
	vec_each(mark, marks->all)
		note_change(marks, mark);
}

char marks_free_letter(const struct marks *marks)
{
	for (const char *letter = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"; *letter; letter++)
		if (!marks_find(marks, *letter))
			return *letter;
	return NO_LETTER;
}

struct user_mark *marks_find(const struct marks *marks, char letter)
{
	if (!letter_names_mark(letter))
		return NULL;
	vec_each(mark, marks->all)
		if (mark->letter == letter)
			return mark;
	return NULL;
}

struct user_mark *marks_find_serial(const struct marks *marks, uint64_t serial)
{
	vec_each(mark, marks->all)
		if (mark->serial == serial)
			return mark;
	return NULL;
}

const struct user_mark *marks_active(const struct marks *marks)
{
	return marks_find(marks, marks->active);
}

const struct user_mark *marks_at(const struct marks *marks, const struct position *position)
{
	const struct user_mark *found = NULL;

	vec_each(mark, marks->all)
		if (position_same_row(&mark->position, position) && (!found || (mark->note && !found->note)))
			found = mark;
	return found;
}

char marks_letter_at(const struct marks *marks, const struct position *position)
{
	const struct user_mark *mark = marks_active(marks);

	if (!mark || !position_same_row(&mark->position, position))
		mark = marks_at(marks, position);
	if (!mark)
		return '\0';
	return mark->letter;
}

void marks_range(const struct marks *marks, const struct position *cursor, struct position *from, struct position *to)
{
	const struct position *other = marks->active ? &marks_active(marks)->position : cursor;
	bool is_mark_first = position_before(other, cursor);

	*from = is_mark_first ? *other : *cursor;
	*to = position_after(is_mark_first ? *cursor : *other);
}
