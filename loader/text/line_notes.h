/*
 * A summary needs only each row's time, type, CPU, task and its name, and the fields of the few events that tell of
 * tasks. The prescan has parsed all that already. So for a chunk in which every line is of a plain event, it leaves a
 * note of a few bytes for each event, and the chunk's first decoding uses them up.
 */
#pragma once

#include "base/containers/idmap.h"
#include "base/containers/vec.h"
#include "base/io/varint.h"

struct noted_kind {
	uint64_t shape_key;
	int32_t task;
	uint16_t cpu;
	bool has_frames;     /* so its notes have its size in bytes too */
	uint8_t name_length; /* of the task's name; 0 if the line does not have all of it */
	uint32_t name_at;    /* in the chunk */
};

struct line_notes {
	VEC(struct noted_kind) kinds;
	struct text bytes; /* for each event, its kind's number and its distance in time from the one before */
};

/* A zeroed struct is ready for a chunk. */
struct note_taker {
	struct line_notes notes;
	struct idmap numbers;
	uint32_t first_number; /* of the kinds in @numbers */
	uint64_t moment;
	uint32_t lines; /* that its notes stand for */
};

/* @shape_number may be any that stands for the kind's shape throughout the chunk. */
static inline void note_taker_add(struct note_taker *taker, uint32_t shape_number, struct noted_kind kind,
				  int64_t moment)
{
	uint64_t key = (uint64_t)shape_number << 49 | (uint64_t)!kind.name_length << 48 | (uint64_t)kind.cpu << 32 |
		       (uint32_t)kind.task;
	uint32_t number = taker->first_number + idmap_add(&taker->numbers, key);

	if (UNLIKELY(number == taker->notes.kinds.count))
		vec_push(taker->notes.kinds, kind);
	text_varint(&taker->notes.bytes, number);
	text_varint(&taker->notes.bytes, (uint64_t)moment - taker->moment);
	taker->moment = (uint64_t)moment;
	taker->lines++;
}

/* Call this when a task's name changes, as its kinds have the old one. */
static inline void note_taker_forget_kinds(struct note_taker *taker)
{
	idmap_clear(&taker->numbers);
	taker->first_number = (uint32_t)taker->notes.kinds.count;
}

/* Call this next for a kind that has frames, with the size of all its lines, and how many follow the first. */
static inline void note_taker_add_frames(struct note_taker *taker, size_t size, uint32_t lines)
{
	text_varint(&taker->notes.bytes, size);
	taker->lines += lines;
}

/*
 * Returns a copy of the notes if they are of all the @lines, and else NULL. The taker is then ready for another chunk.
 */
struct line_notes *note_taker_finish(struct note_taker *taker, uint32_t lines);
void note_taker_free(struct note_taker *taker);

/* Accepts NULL. */
void line_notes_free(struct line_notes *notes);
