#include "tui/events/marks.h"

void marks_free(struct marks *marks)
{
	vec_free(marks->all);
}

struct user_mark *marks_find(const struct marks *marks, char letter)
{
	vec_each(mark, marks->all)
		if (mark->letter == letter)
			return mark;
	return NULL;
}

void marks_set(struct marks *marks, struct user_mark mark)
{
	struct user_mark *earlier = marks_find(marks, mark.letter);

	if (earlier)
		*earlier = mark;
	else
		vec_push(marks->all, mark);
	marks->active = mark.letter;
}

const struct user_mark *marks_active(const struct marks *marks)
{
	return marks_find(marks, marks->active);
}

char marks_letter_at(const struct marks *marks, const struct position *position)
{
	char letter = '\0';

	vec_each(mark, marks->all)
		if (position_same_row(&mark->position, position) && (!letter || mark->letter == marks->active))
			letter = mark->letter;
	return letter;
}

void marks_range(const struct marks *marks, const struct position *cursor, struct position *from, struct position *to)
{
	const struct position *other = marks->active ? &marks_active(marks)->position : cursor;
	bool is_mark_first = position_before(other, cursor);

	*from = is_mark_first ? *other : *cursor;
	*to = position_after(is_mark_first ? *cursor : *other);
}
