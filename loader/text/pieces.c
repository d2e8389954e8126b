#include "loader/text/pieces.h"

enum { FIRST_LOOK = 2 << 10, LAST_LOOK = 64 << 10 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool transcript_read(const struct transcript *transcript, uint64_t offset, size_t size, struct text *out,
		     struct error *err)
{
	size = (size_t)MIN(size, transcript->size - offset);
	out->len = 0;
	if (!transcript->buffer)
		return file_append(&transcript->source->file, offset, size, out, err);
	text_add(out, (struct span){ text_span(&transcript->memory).at + offset, size });
	return true;
}

/* The start of the first whole line of @bytes that does not belong to the one before it; 0 if there is none. */
static size_t first_fresh_line(struct span bytes, char line_end)
{
	struct span rest = bytes;

	for (span_cut(&rest, line_end); rest.len;) {
		struct span line = span_cut(&rest, line_end), frame = line_trimmed(line);

		if (rest.len && frame.len && !line_eat_arrow(&frame))
			return (size_t)(line.at - bytes.at);
	}
	return 0;
}

static uint64_t boundary(const struct transcript *transcript, size_t number, struct error *err)
{
	uint64_t offset = (uint64_t)number * PIECE_SIZE;
	SCOPED(text) bytes = { 0 };

	if (!number) {
		transcript_read(transcript, 0, strlen(BYTE_ORDER_MARK), &bytes, err);
		return span_is(text_span(&bytes), BYTE_ORDER_MARK) ? bytes.len : 0;
	}
	for (size_t size = FIRST_LOOK; offset < transcript->size && size <= LAST_LOOK; size *= 2) {
		size_t start = transcript_read(transcript, offset, size, &bytes, err)
				       ? first_fresh_line(text_span(&bytes), transcript->line_end)
				       : 0;

		if (start)
			return offset + start;
	}
	/* In a line that is too long to be an event's, unless it is the last. */
	return MIN(offset + LAST_LOOK, transcript->size);
}

bool piece_locate(struct transcript *transcript, size_t number, struct error *err)
{
	struct piece *piece = &transcript->pieces.at[number];

	piece->start = boundary(transcript, number, err);
	piece->size = (uint32_t)(boundary(transcript, number + 1, err) - piece->start);
	return !err->is_set;
}

bool piece_read(const struct transcript *transcript, const struct piece *piece, struct text *bytes, struct error *err)
{
	return transcript_read(transcript, piece->start, piece->size, bytes, err);
}

void pieces_free(struct transcript *transcript)
{
	vec_each(piece, transcript->pieces) {
		vec_free(piece->shares);
		vec_free(piece->inheritance);
	}
	vec_free(transcript->pieces);
}
