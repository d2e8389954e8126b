#include "loader/message/template.h"

#include <limits.h>

enum {
	/* More words than these are free text, of which only those in a good share of the lines can be fields. */
	MOST_WORDS = 4096,
	LEAST_SHARE_OF_FREE_TEXT = 1000,
	MOST_REPEATS = 16,
};

static uint64_t hash_of(struct slice key, unsigned repeat)
{
	return slice_hash(key) + repeat;
}

/* Returns NULL if it is new, and there is no room. */
static struct template_word *find_or_add(struct template *template, struct slice key, unsigned repeat)
{
	uint64_t hash = hash_of(key, repeat);
	uint32_t number = idmap_find(&template->numbers, hash);

	if (number != IDMAP_ABSENT)
		return &template->words.at[number];
	if (template->words.count >= MOST_WORDS)
		return NULL;
	idmap_add_new(&template->numbers, hash);
	vec_push(template->words, (struct template_word){ .key = arena_slice(&template->arena, key),
							  .repeat = repeat,
							  .place = UINT_MAX });
	return vec_last(template->words);
}

static void merge_word(struct template_word *sum, const struct template_word *part)
{
	sum->place = MIN(sum->place, part->place);
	sum->lines += part->lines;
	spelling_merge(&sum->spelling, part->spelling);
	sum->is_sure |= part->is_sure;
	sum->looks_like_value |= part->looks_like_value;
	sum->varies |= part->varies || (sum->first_value && part->first_value && sum->first_value != part->first_value);
	if (!sum->first_value)
		sum->first_value = part->first_value;
}

bool template_begin_line(struct template *template, uint32_t skeleton)
{
	uint32_t known = idmap_find(&template->skeletons, skeleton);

	template->lines++;
	if (known != IDMAP_ABSENT) {
		size_t end = known + 1 < template->list_starts.count ? template->list_starts.at[known + 1]
								     : template->listed_words.count;

		for (size_t i = template->list_starts.at[known]; i < end; i++)
			template->words.at[template->listed_words.at[i]].lines++;
		return false;
	}
	template->words_in_line = 0;
	template->is_listing = skeleton != IDMAP_ABSENT;
	if (template->is_listing) {
		idmap_add_new(&template->skeletons, skeleton);
		vec_push(template->list_starts, (uint32_t) template->listed_words.count);
	}
	return true;
}

/* Prose has only letters, and no capital but the first. */
static bool is_prose(struct slice word)
{
	for (size_t i = 0; i < word.len; i++)
		if ((unsigned)(word.at[i] | (i || word.len == 1 ? 0 : 0x20)) - 'a' >= 26 && word.at[i] != '-')
			return false;
	return true;
}

bool template_learn(void *context, const struct message_value *found)
{
	struct template *template = context;
	struct template_word *word = find_or_add(template, found->key, 0);
	struct template_word seen = { .place = template->words_in_line++, .lines = 1, .is_sure = found->is_sure };
	uint64_t number;

	if (!word)
		return true;
	word->repeats_so_far = word->last_line == template->lines ? word->repeats_so_far + 1 : 0;
	word->last_line = template->lines;
	if (word->repeats_so_far)
		word = word->repeats_so_far < MOST_REPEATS ? find_or_add(template, found->key, word->repeats_so_far)
							   : NULL;
	if (found->value.len) {
		seen.spelling = spelling_read(found->key, found->value, &number);
		seen.first_value = found->is_sure ? 0 : slice_hash(found->value) | 1;
		seen.looks_like_value = !found->is_sure && (found->is_alone || !is_prose(found->value));
	}
	if (!word)
		return true;
	merge_word(word, &seen);
	if (template->is_listing)
		vec_push(template->listed_words, (uint32_t)(word - template->words.at));
	return true;
}

void template_merge(struct template *sum, const struct template *part)
{
	sum->lines += part->lines;
	vec_each(word, part->words) {
		/* With no room left, a word that is common in this part must still get its place. */
		uint32_t number = idmap_add(&sum->numbers, hash_of(word->key, word->repeat));

		if (number == sum->words.count)
			vec_push(sum->words, (struct template_word){ .key = arena_slice(&sum->arena, word->key),
								     .repeat = word->repeat,
								     .place = UINT_MAX });
		merge_word(&sum->words.at[number], word);
	}
}

void template_free(struct template *template)
{
	vec_free(template->words);
	idmap_free(&template->numbers);
	idmap_free(&template->skeletons);
	vec_free(template->list_starts);
	vec_free(template->listed_words);
	arena_free(&template->arena);
}

bool template_word_is_field(const struct template *template, const struct template_word *word)
{
	if (template->words.count >= MOST_WORDS && word->lines <= template->lines / LEAST_SHARE_OF_FREE_TEXT + 1)
		return false;
	/* A second value under one key has a made-up name, which only a number is worth. */
	if (word->repeat && !word->spelling.unit)
		return false;
	return word->is_sure || word->varies || (word->looks_like_value && word->lines == template->lines);
}

static const struct template_word *field_word(const struct template *template, struct slice key, unsigned repeat)
{
	uint32_t number = idmap_find(&template->numbers, hash_of(key, repeat));

	if (number == IDMAP_ABSENT || !template_word_is_field(template, &template->words.at[number]))
		return NULL;
	return &template->words.at[number];
}

/* This undoes template_word_name(). */
static bool split_repeated_name(struct slice name, struct slice *key, unsigned *repeat)
{
	const char *bar = memrchr(name.at, '_', name.len);
	uint64_t number;

	if (!bar)
		return false;
	*key = (struct slice){ name.at, (size_t)(bar - name.at) };
	struct slice digits = slice_from(name, key->len + 1);

	if (!slice_eat_number(&digits, 10, &number) || digits.len || number < 2 || number > MOST_REPEATS)
		return false;
	*repeat = (unsigned)number - 1;
	return true;
}

const struct template_word *template_field(const struct template *template, struct slice name)
{
	const struct template_word *word = field_word(template, name, 0);
	struct slice key;
	unsigned repeat;

	return word || !split_repeated_name(name, &key, &repeat) ? word : field_word(template, key, repeat);
}

void template_word_name(const struct template_word *word, struct text *out)
{
	text_add(out, word->key);
	if (word->repeat)
		text_printf(out, "_%u", word->repeat + 1);
}
