/*
 * A template is what many lines of one event have shown about their phrases: which words stay the same, and which of
 * those are followed by something that varies. Those are the event's fields. Templates of parts can be merged, in any
 * order. A zeroed struct has seen no line.
 */
#pragma once

#include "loader/message/phrases.h"
#include "loader/message/spelling.h"

/* What has been seen after one word. */
struct template_word {
	struct slice key;
	unsigned repeat; /* how often the key has come before in the line */
	unsigned place;	 /* the earliest that it has had among a line's words */
	uint64_t lines;
	struct spelling spelling;
	uint64_t first_value; /* its hash; 0 while all were empty */
	bool is_sure, varies, looks_like_value;

	/* These count the repeats in the line that is being learnt. */
	uint64_t last_line;
	unsigned repeats_so_far;
};

struct template
{
	VEC(struct template_word) words;
	struct idmap numbers;
	struct arena arena;
	uint64_t lines;
	unsigned words_in_line;

	/* These remember which words each skeleton has; see skeleton.h. Its list ends where that of the next one
	 * begins. */
	struct idmap skeletons;
	VEC(uint32_t) list_starts, listed_words;
	bool is_listing;
};

/*
 * Call the first for each line, with what skeletons_add() gives for it. If it returns true, hand the line's values to
 * the second, which is a value_visitor.
 */
bool template_begin_line(struct template *template, uint32_t skeleton);
bool template_learn(void *template, const struct message_value *found);

void template_merge(struct template *sum, const struct template *part);
void template_free(struct template *template);

bool template_word_is_field(const struct template *template, const struct template_word *word);

/* Returns the word that gives the field @name, or NULL. */
const struct template_word *template_field(const struct template *template, struct slice name);

/* A key that comes again in a line names the fields "size", "size_2" and so on. */
void template_word_name(const struct template_word *word, struct text *out);
