#include "loader/event/catalog.h"

#include "base/escape.h"
#include "loader/event/meaning.h"

enum { LONGEST_NAME = 255 };

void catalog_init(struct catalog *catalog)
{
	*catalog = (struct catalog){ .long_size = 8 };
	pthread_mutex_init(&catalog->lock, NULL);
	pthread_mutex_init(&catalog->symbols_lock, NULL);
	catalog_add(catalog, &(struct event_type){ .system = "", .name = "lost", .role = ROLE_MARK });
	catalog_add(catalog, &(struct event_type){ .system = "", .name = "damage", .role = ROLE_MARK });
}

void catalog_free(struct catalog *catalog)
{
	symbols_free(catalog->symbols);
	printk_strings_free(&catalog->strings);
	vec_free(catalog->types);
	arena_free(&catalog->arena);
	text_free(&catalog->scratch);
}

const char *catalog_name(struct catalog *catalog, struct span name)
{
	catalog->scratch.len = 0;
	escape_for_display(&catalog->scratch, (struct span){ name.at, MIN(name.len, LONGEST_NAME) });
	return arena_string(&catalog->arena, text_span(&catalog->scratch));
}

struct event_type *catalog_add(struct catalog *catalog, const struct event_type *type)
{
	if (catalog->types.count == MAX_TYPES)
		return NULL;
	struct event_type *added = arena_copy(&catalog->arena, type, sizeof(*type));

	added->number = (uint16_t)catalog->types.count;
	meaning_assign(added);
	vec_push(catalog->types, added);
	return added;
}

const struct symbols *catalog_symbols(struct catalog *catalog)
{
	if (LIKELY(catalog->symbols))
		return catalog->symbols;
	pthread_mutex_lock(&catalog->symbols_lock);
	if (!catalog->symbols) {
		struct text kallsyms = { 0 };

		if (catalog->load_kallsyms)
			catalog->load_kallsyms(catalog->kallsyms_source, &kallsyms);
		catalog->symbols = symbols_parse(kallsyms);
	}
	pthread_mutex_unlock(&catalog->symbols_lock);
	return catalog->symbols;
}
