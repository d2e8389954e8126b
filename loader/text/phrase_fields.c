#include "loader/text/phrase_fields.h"

#include "loader/message/message.h"

/* The order of a template's words depends on the timing of threads, so every comparison ends with the names. */
static int compare_names(const struct template_word *a, const struct template_word *b)
{
	return slice_order(a->key, b->key) ?: COMPARE(a->repeat, b->repeat);
}

static int compare_by_lines(const void *left, const void *right)
{
	const struct template_word *a = *(const struct template_word *const *)left;
	const struct template_word *b = *(const struct template_word *const *)right;

	return COMPARE(b->lines, a->lines) ?: compare_names(a, b);
}

static int compare_by_place(const void *left, const void *right)
{
	const struct template_word *a = *(const struct template_word *const *)left;
	const struct template_word *b = *(const struct template_word *const *)right;

	return COMPARE(a->place, b->place) ?: compare_names(a, b);
}

/* Such a word ends the value before it. A word that is in most lines is the template's too, if it names a field. */
static bool is_fixed(const struct template *template, const struct template_word *word)
{
	return word->lines == template->lines ||
	       (word->lines > template->lines / 2 && template_word_is_field(template, word));
}

static struct spelling settled_spelling(const struct template_word *word)
{
	struct spelling spelling = word->spelling;

	if (spelling_is_doubtful(spelling))
		spelling.traits |= VALUE_IS_TEXT | VALUE_CASTS_DOUBT;
	return spelling;
}

void phrase_fields_choose(const struct template *template, struct phrase_fields *chosen)
{
	VEC(const struct template_word *) words = { 0 };

	chosen->template = template;
	chosen->signature = 0;
	vec_each(word, template->words) {
		if (template_word_is_field(template, word))
			vec_push(words, word);
		if (is_fixed(template, word))
			chosen->signature += slice_hash(word->key);
	}
	if (words.count > MOST_PHRASE_FIELDS)
		qsort(words.at, words.count, sizeof(const struct template_word *), compare_by_lines);
	chosen->count = (unsigned)MIN(words.count, MOST_PHRASE_FIELDS);
	for (unsigned i = 0; i < chosen->count; i++) {
		chosen->words[i] = words.at[i];
		chosen->signature += hash_mixed(slice_hash(words.at[i]->key) + words.at[i]->repeat,
						settled_spelling(words.at[i]).traits);
	}
	qsort(chosen->words, chosen->count, sizeof(const struct template_word *), compare_by_place);
	vec_free(words);
}

static const struct idmap *keep_fixed_words(const struct template *template, struct arena *arena)
{
	SCOPED(idmap) words = { 0 };

	vec_each(word, template->words)
		if (is_fixed(template, word))
			idmap_add(&words, slice_hash(word->key));
	struct idmap *kept = arena_copy(arena, &words, sizeof(words));

	if (words.slots)
		kept->slots = arena_copy(arena, words.slots, (words.mask + (size_t)1) * sizeof(*words.slots));
	return kept;
}

void phrase_fields_add(const struct phrase_fields *chosen, const struct known_event *known, struct catalog *catalog,
		       struct event_type *type, struct field *fields)
{
	if (!chosen->count)
		return;
	const struct idmap *fixed_words = keep_fixed_words(chosen->template, &catalog->arena);
	SCOPED(text) name = { 0 };

	for (unsigned i = 0; i < chosen->count; i++) {
		const struct template_word *word = chosen->words[i];

		name.len = 0;
		template_word_name(word, &name);
		struct slice rest = text_slice(&name);

		if (type_declared_field(type, rest) || slice_eat(&rest, "common_"))
			continue;
		struct message_field *how = ARENA_NEW(&catalog->arena, struct message_field);

		*how = (struct message_field){ .key = arena_slice(&catalog->arena, word->key),
					       .repeat = word->repeat,
					       .source = type->text,
					       .fixed_words = fixed_words,
					       .is_bare_hex = known_key_is_bare_hex(known, word->key) };
		fields[type->field_count] = message_field_new(how, settled_spelling(word));
		fields[type->field_count++].name = catalog_name(catalog, text_slice(&name));
	}
}
