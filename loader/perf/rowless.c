#include "loader/perf/rowless.h"

#include "base/containers/heap.h"
#include "loader/perf/records.h"

enum { CHUNK_SIZE = 1 << 20 };

/* This is the offset of the chunk that is still in memory. It is after all others, but leaves room to add to it. */
#define IN_MEMORY (UINT64_C(1) << 63)

struct rowless_item {
	int64_t moment;
	uint64_t offset; /* breaks ties */
	char *bytes;
};

enum fate { FATE_SKIPPED, FATE_NOT_NEEDED, FATE_KEPT_FIRST, FATE_KEPT_IN_ORDER };

static enum fate fate_of(uint32_t type)
{
	switch (type) {
	case RECORD_NAMESPACES:
	case RECORD_BPF_EVENT:
	case RECORD_CGROUP:
	case RECORD_TEXT_POKE:
	case RECORD_CALLCHAIN_DEFERRED:
		return FATE_KEPT_IN_ORDER;
	case RECORD_ID_INDEX:
	case RECORD_THREAD_MAP:
	case RECORD_CPU_MAP:
	case RECORD_EVENT_UPDATE:
	case RECORD_TIME_CONV:
	case RECORD_BPF_METADATA:
		return FATE_KEPT_FIRST;
	/* An export says the same in its own way, in its header or from the gap rows. */
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
	case RECORD_ATTR ... RECORD_FINISHED_ROUND:
	case RECORD_FEATURE ... RECORD_COMPRESSED2:
		return FATE_NOT_NEEDED;
	default:
		return FATE_SKIPPED;
	}
}

/* A failure harms only an export, so it is kept until there is one. */
static void write_chunk(struct rowless_store *store)
{
	struct rowless_chunk chunk = { .size = store->latest.len, .earliest = store->earliest };

	if (!store->fault.is_set && (store->chunks.count || spool_open(&store->spool, &store->fault))) {
		spool_append(&store->spool, text_slice(&store->latest), &chunk.offset, &store->fault);
		vec_push(store->chunks, chunk);
	}
	store->latest.len = 0;
}

static void keep(struct rowless_store *store, const struct perf_record *record, int64_t moment)
{
	store->has_deferred_chains |= record->type == RECORD_CALLCHAIN_DEFERRED;
	store->earliest = store->latest.len ? MIN(store->earliest, moment) : moment;
	text_binary(&store->latest, (uint64_t)moment, sizeof(moment), false);
	text_add(&store->latest, record->bytes);
	if (store->latest.len >= CHUNK_SIZE)
		write_chunk(store);
}

void rowless_take(struct perf *perf, const struct perf_record *record, int64_t moment)
{
	/* A build id is read, and so listed in an export's header, only if it comes before the first sample. */
	enum fate fate = record->type == RECORD_BUILD_ID && perf->is_open ? FATE_SKIPPED : fate_of(record->type);

	if (fate == FATE_NOT_NEEDED)
		return;
	int64_t time = fate == FATE_KEPT_IN_ORDER ? record_place(perf, record).time : NO_TIME;

	pthread_mutex_lock(&perf->lock);
	if (fate == FATE_SKIPPED)
		perf->rowless.skipped++;
	else if (fate == FATE_KEPT_FIRST)
		keep(&perf->rowless, record, INT64_MIN);
	else
		keep(&perf->rowless, record, time == NO_TIME ? moment : time);
	pthread_mutex_unlock(&perf->lock);
}

void rowless_store_free(struct rowless_store *store)
{
	if (store->chunks.count)
		spool_close(&store->spool);
	vec_free(store->chunks);
	text_free(&store->latest);
}

static inline bool item_is_before(const struct rowless_item *a, const struct rowless_item *b)
{
	return a->moment != b->moment ? a->moment < b->moment : a->offset < b->offset;
}

DEFINE_HEAP(items, struct rowless_item, item_is_before)

static int latest_first(const void *left, const void *right)
{
	const struct rowless_chunk *a = left, *b = right;

	return COMPARE(b->earliest, a->earliest);
}

/* The reader works on copies, as the scan of a pipe that is followed goes on adding records. */
struct rowless_reader rowless_reader_start(struct perf *perf)
{
	const struct rowless_store *store = &perf->rowless;
	struct rowless_reader reader = { .perf = perf };

	pthread_mutex_lock(&perf->lock);
	reader.fault = store->fault;
	text_add(&reader.latest, text_slice(&store->latest));
	vec_each(chunk, store->chunks)
		vec_push(reader.unread, *chunk);
	vec_push(reader.unread, (struct rowless_chunk){ .offset = IN_MEMORY, .earliest = store->earliest });
	pthread_mutex_unlock(&perf->lock);
	qsort(reader.unread.at, reader.unread.count, sizeof(struct rowless_chunk), latest_first);
	return reader;
}

void rowless_reader_free(struct rowless_reader *reader)
{
	vec_each(item, reader->items)
		free(item->bytes);
	vec_free(reader->items);
	vec_free(reader->unread);
	text_free(&reader->latest);
	free(reader->given);
}

static void read_chunk(struct rowless_reader *reader, struct rowless_chunk chunk)
{
	SCOPED(text) stored = { 0 };

	if (chunk.offset != IN_MEMORY &&
	    !file_append(&reader->perf->rowless.spool.file, chunk.offset, chunk.size, &stored, &reader->fault))
		return;
	struct slice all = text_slice(chunk.offset == IN_MEMORY ? &reader->latest : &stored);

	for (size_t at = 0; at < all.len;) {
		struct slice bytes = record_at(reader->perf, all.at + at + sizeof(int64_t)).bytes;

		vec_push(reader->items, (struct rowless_item){ .moment = (int64_t)load_u64(all.at + at, false),
							       .offset = chunk.offset + at,
							       .bytes = memory_copy(bytes.at, bytes.len, 1) });
		items_rise(reader->items.at, reader->items.count);
		at += sizeof(int64_t) + bytes.len;
	}
}

bool rowless_next(struct rowless_reader *reader, int64_t until, struct slice *record)
{
	while (reader->unread.count && !reader->fault.is_set &&
	       (!reader->items.count || vec_last(reader->unread)->earliest <= reader->items.at[0].moment))
		read_chunk(reader, reader->unread.at[--reader->unread.count]);
	if (!reader->items.count || reader->items.at[0].moment >= until)
		return false;
	free(reader->given);
	reader->given = reader->items.at[0].bytes;
	items_pop(reader->items.at, &reader->items.count);
	*record = record_at(reader->perf, reader->given).bytes;
	return true;
}
