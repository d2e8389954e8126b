#include "loader/event/catalog.h"

#include "base/text/escape.h"
#include "loader/kernel/event_rules.h"

enum { LONGEST_NAME = 255 };

void catalog_init(struct catalog *catalog)
{
	*catalog = (struct catalog){ 0 };
	pthread_mutex_init(&catalog->lock, NULL);
	catalog_add(catalog, &(struct event_type){ .system = "", .name = "lost", .role = ROLE_GAP_ROW }, NULL);
	catalog_add(catalog, &(struct event_type){ .system = "", .name = "damage", .role = ROLE_GAP_ROW }, NULL);
}

void catalog_free(struct catalog *catalog)
{
	vec_free(catalog->types);
	vec_free(catalog->concerns_tasks);
	arena_free(&catalog->arena);
	text_free(&catalog->scratch);
}

const char *catalog_name(struct catalog *catalog, struct slice name)
{
	catalog->scratch.len = 0;
	escape_for_display(&catalog->scratch, (struct slice){ name.at, MIN(name.len, LONGEST_NAME) });
	return arena_string(&catalog->arena, text_slice(&catalog->scratch));
}

struct event_type *catalog_replace(struct catalog *catalog, uint16_t number, const struct event_type *type)
{
	struct event_type *added = arena_copy(&catalog->arena, type, sizeof(*type));

	added->catalog = catalog;
	added->number = number;
	added->plain_name = type->plain_name ? type->plain_name : type->name;
	event_rules_apply(added);
	return catalog->types.at[number] = added;
}

struct event_type *catalog_add(struct catalog *catalog, const struct event_type *type, struct error *err)
{
	if (catalog->types.count == MAX_TYPES) {
		error_set(err, NO_OFFSET, "there are more event formats than the limit of %d",
			  MAX_TYPES - TYPE_FIRST_EVENT);
		return NULL;
	}
	vec_push(catalog->types, NULL);
	return catalog_replace(catalog, (uint16_t)(catalog->types.count - 1), type);
}
