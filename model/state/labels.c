#include "model/state/labels.h"

#include "base/text/escape.h"

void labels_init(struct labels *labels)
{
	pthread_mutex_init(&labels->lock, NULL);
	string_table_add(&labels->texts, slice_of(""));
}

void labels_free(struct labels *labels)
{
	string_table_free(&labels->texts);
	idmap_free(&labels->known_hashes);
	vec_free(labels->known);
}

uint32_t labels_add(struct labels *labels, struct slice text)
{
	SCOPED(text) shown = { 0 };

	escape_for_display(&shown, text);
	pthread_mutex_lock(&labels->lock);
	uint32_t label = string_table_add(&labels->texts, text_slice(&shown));
	pthread_mutex_unlock(&labels->lock);
	return label;
}

const char *labels_text(struct labels *labels, uint32_t label)
{
	pthread_mutex_lock(&labels->lock);
	const char *text = label < labels->texts.all.count ? labels->texts.all.at[label].at : "";
	pthread_mutex_unlock(&labels->lock);
	return text;
}

/*
 * Looks up the type and value, and adds @fresh for them if they are new and that is not NULL. Keys may collide, so it
 * tries consecutive ones.
 */
static const struct known_label *find(struct labels *labels, uint16_t type, uint64_t value,
				      const struct known_label *fresh)
{
	const struct known_label *known = NULL;
	uint64_t key = label_key(type, value);

	pthread_mutex_lock(&labels->lock);
	for (uint32_t number; !known && (number = idmap_find(&labels->known_hashes, key)) != IDMAP_ABSENT; key++)
		if (labels->known.at[number]->type == type && labels->known.at[number]->value == value)
			known = labels->known.at[number];
	if (!known && fresh) {
		idmap_add(&labels->known_hashes, key);
		known = arena_copy(&labels->texts.arena, fresh, sizeof(*fresh));
		vec_push(labels->known, known);
	}
	pthread_mutex_unlock(&labels->lock);
	if (known)
		labels->cache[idmap_hash(label_key(type, value)) % LABEL_CACHE_SIZE] = known;
	return known;
}

const struct known_label *labels_recall_locked(struct labels *labels, uint16_t type, uint64_t value)
{
	return find(labels, type, value, NULL);
}

const struct known_label *labels_remember_switch(struct labels *labels, uint16_t type, uint64_t value,
						 struct slice text, enum prev_state prev_state)
{
	struct known_label fresh = {
		.value = value, .type = type, .prev_state = prev_state, .label = labels_add(labels, text)
	};

	return find(labels, type, value, &fresh);
}

const struct known_label *labels_remember(struct labels *labels, uint16_t type, uint64_t value, struct slice text)
{
	return labels_remember_switch(labels, type, value, text, PREV_STATE_UNKNOWN);
}
