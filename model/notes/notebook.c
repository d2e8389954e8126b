#include "model/notes/notebook.h"

#include <ctype.h>

void notebook_free(struct notebook *notebook)
{
	vec_free(notebook->marks.list);
	vec_free(notebook->dismissed.list);
	vec_free(notebook->places);
	arena_free(&notebook->arena);
}

bool letter_names_mark(char letter)
{
	return isascii(letter) && isalnum(letter);
}

bool kept_mark_equal(const struct kept_mark *a, const struct kept_mark *b)
{
	return bookmark_equal(&a->at, &b->at) && a->letter == b->letter && strcmp(a->note ?: "", b->note ?: "") == 0;
}

bool kept_marks_have(const struct kept_marks *marks, const struct kept_mark *mark)
{
	vec_each(other, marks->list)
		if (kept_mark_equal(other, mark))
			return true;
	return false;
}

void kept_marks_remove(struct kept_marks *marks, const struct kept_mark *mark)
{
	size_t count = 0;

	vec_each(other, marks->list)
		if (!kept_mark_equal(other, mark))
			marks->list.at[count++] = *other;
	marks->list.count = count;
}

void kept_marks_add(struct kept_marks *marks, const struct kept_mark *mark)
{
	kept_marks_remove(marks, mark);
	vec_push(marks->list, *mark);
}
