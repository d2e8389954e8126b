#include "loader/ctf/loaded_files.h"

#include "loader/symbols/mappings.h"

enum news { NEWS_NONE, NEWS_DUMP_BEGINS, NEWS_LOADED, NEWS_BUILD_ID, NEWS_UNLOADED };

static const struct {
	const char *system, *name;
	enum news news;
} tellers[] = {
	{ "lttng_ust_statedump", "start", NEWS_DUMP_BEGINS },
	{ "lttng_ust_statedump", "bin_info", NEWS_LOADED },
	{ "lttng_ust_statedump", "build_id", NEWS_BUILD_ID },
	{ "lttng_ust_lib", "load", NEWS_LOADED },
	{ "lttng_ust_lib", "build_id", NEWS_BUILD_ID },
	{ "lttng_ust_lib", "unload", NEWS_UNLOADED },
	{ "lttng_ust_dl", "dlopen", NEWS_LOADED },
	{ "lttng_ust_dl", "dlmopen", NEWS_LOADED },
	{ "lttng_ust_dl", "build_id", NEWS_BUILD_ID },
	{ "lttng_ust_dl", "dlclose", NEWS_UNLOADED },
};

struct item {
	enum news news;
	int32_t process;
	int64_t time;
	uint64_t base, size;
	struct slice bytes; /* the path or the build id */
};

struct gathering {
	VEC(struct item) items;
	enum news *news_of_type;
	struct arena arena;
};

static enum news news_of(const struct event_type *type)
{
	for (size_t i = 0; type->process && i < COUNT_OF(tellers); i++)
		if (type_is(type, tellers[i].system, tellers[i].name))
			return tellers[i].news;
	return NEWS_NONE;
}

static uint64_t integer_named(const struct event_type *type, const char *name, struct slice payload)
{
	const struct field *field = type_field(type, slice_of(name));
	uint64_t value;

	return field && field->kind == FIELD_INTEGER && field_integer(field, payload, &value) ? value : 0;
}

static void take_event(struct gathering *gathering, const struct event_type *type, int64_t time, struct slice payload)
{
	struct item item = { .news = gathering->news_of_type[type->number],
			     .time = time,
			     .base = integer_named(type, "baddr", payload),
			     .size = integer_named(type, "memsz", payload) };
	const struct field *field = type_field(type, slice_of(item.news == NEWS_LOADED ? "path" : "build_id"));
	struct slice bytes = slice_of("");
	uint64_t process;

	if (!field_integer(type->process, payload, &process) || !process || process > INT32_MAX)
		return;
	if (field)
		field_bytes(field, payload, &bytes);
	item.process = (int32_t)process;
	item.bytes = arena_slice(&gathering->arena, item.news == NEWS_LOADED ? slice_until_nul(bytes) : bytes);
	vec_push(gathering->items, item);
}

static void gather_stream(struct gathering *gathering, struct stream *stream)
{
	SCOPED(events) events = { 0 };
	const struct block *block;

	for (uint32_t number = 0; (block = stream_find_block(stream, number)); number++) {
		block_decode(block, &events);
		vec_each(event, events.rows)
			if (gathering->news_of_type[event->type])
				take_event(gathering, recording_type(stream->recording, event->type), event->time,
					   events_payload(&events, event));
	}
}

/* This brings together what is told of one address in one process, in time order. */
static int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (a->process != b->process)
		return a->process < b->process ? -1 : 1;
	if (a->base != b->base)
		return a->base < b->base ? -1 : 1;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (int)a->news - (int)b->news;
}

/* The file's build id and its unloading are among the items that follow the load. */
static void add_loaded(struct mappings *mappings, const struct item *load, const struct item *end)
{
	struct binary identity = { .counts_in_memory = true };
	const struct item *unload = NULL;
	struct mapping mapping = { .process = load->process,
				   .kind = MAPPING_FILE,
				   .moment = load->time,
				   .start = load->base,
				   .size = load->size };

	for (const struct item *item = load + 1;
	     item < end && item->process == load->process && item->base == load->base && item->news != NEWS_LOADED;
	     item++) {
		if (item->news == NEWS_BUILD_ID && !identity.build_id.len)
			identity.build_id = build_id_from(item->bytes);
		if (item->news == NEWS_UNLOADED && !unload)
			unload = item;
	}
	mapping.binary = mappings_binary(mappings, load->bytes, slice_basename(load->bytes), &identity);
	mappings_add(mappings, mapping);
	if (unload) {
		mapping.kind = MAPPING_UNNAMED;
		mapping.moment = unload->time;
		mappings_add(mappings, mapping);
	}
}

static void add_items(struct mappings *mappings, struct item *items, size_t count)
{
	qsort(items, count, sizeof(*items), compare_items);
	for (const struct item *item = items; item < items + count; item++) {
		if (item->news == NEWS_LOADED)
			add_loaded(mappings, item, items + count);
		/* A process dumps its state again after an exec, and so does a new one with the same id. */
		if (item->news == NEWS_DUMP_BEGINS)
			mappings_add(mappings, (struct mapping){ .process = item->process,
								 .kind = MAPPING_FRESH,
								 .moment = item->time });
	}
}

static struct mappings *load_mappings(void *context)
{
	struct source *source = context;
	struct ctf *ctf = source->reader_state;
	struct gathering gathering = { .news_of_type = NEW_ARRAY(enum news, source->recording->catalog.types.count) };

	mappings_init(ctf->mappings = NEW(struct mappings));
	ctf->mappings->search.symfs = source->options.symfs;
	vec_each(type, ctf->types)
		gathering.news_of_type[(*type)->number] = news_of(*type);
	vec_each(stream, ctf->streams)
		gather_stream(&gathering, *stream);
	if (gathering.items.count)
		add_items(ctf->mappings, gathering.items.at, gathering.items.count);
	mappings_finish(ctf->mappings);
	vec_free(gathering.items);
	free(gathering.news_of_type);
	arena_free(&gathering.arena);
	return ctf->mappings;
}

void ctf_offer_mappings(struct ctf *ctf)
{
	vec_each(type, ctf->types)
		if (news_of(*type) == NEWS_LOADED)
			ctf->source->target.load_mappings = load_mappings;
}
