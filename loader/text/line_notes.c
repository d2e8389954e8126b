#include "loader/text/line_notes.h"

struct line_notes *note_taker_finish(struct note_taker *taker, uint32_t lines)
{
	struct line_notes *taken = &taker->notes, *copy = NULL;

	if (lines && taker->lines == lines) {
		copy = NEW(struct line_notes);
		copy->kinds.at = memory_copy(taken->kinds.at, taken->kinds.count, sizeof(struct noted_kind));
		copy->kinds.count = copy->kinds.capacity = taken->kinds.count;
		copy->bytes = (struct text){ .at = memory_copy(taken->bytes.at, taken->bytes.len, 1),
					     .len = taken->bytes.len,
					     .capacity = taken->bytes.len };
	}
	idmap_clear(&taker->numbers);
	taken->kinds.count = taken->bytes.len = 0;
	taker->moment = taker->lines = taker->first_number = 0;
	return copy;
}

void note_taker_free(struct note_taker *taker)
{
	idmap_free(&taker->numbers);
	vec_free(taker->notes.kinds);
	text_free(&taker->notes.bytes);
}

void line_notes_free(struct line_notes *notes)
{
	if (!notes)
		return;
	vec_free(notes->kinds);
	text_free(&notes->bytes);
	free(notes);
}
