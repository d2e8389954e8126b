#include <inttypes.h>

#include "loader/perfetto/perfetto.h"
#include "loader/print/listed.h"

/* An index stands for a text of any length, so these keep a row's size in proportion to its packet's. */
enum { DEEPEST_TRACK = 16, LONGEST_NAME = 1024, LONGEST_LIST = 4096 };

static struct track *track_of(struct tracks *tracks, uint64_t uuid)
{
	uint32_t number = idmap_add(&tracks->uuids, uuid);

	if (number == tracks->all.count)
		vec_push(tracks->all, (struct track){ 0 });
	return &tracks->all.at[number];
}

static struct slice shortened(struct slice name)
{
	return slice_until_nul((struct slice){ .at = name.at, .len = MIN(name.len, LONGEST_NAME) });
}

static char *copy_of(struct slice name)
{
	return memory_printf("%.*s", SLICE_ARGS(shortened(name)));
}

static void take_thread(struct perfetto *perfetto, struct track *track, struct slice thread)
{
	track->process = (int32_t)wire_number(thread, TRACK_OWNER_PID);
	track->thread = (int32_t)wire_number(thread, TRACK_OWNER_TID);
	trace_facts_take_thread(perfetto, track->thread, track->process, wire_bytes(thread, TRACK_THREAD_NAME));
}

void tracks_take_thread_of_sequence(struct perfetto *perfetto, struct sequence *sequence, const struct packet *packet)
{
	/* Writers choose their ids at random or count from 1, so no track is likely to have this one. */
	uint64_t uuid = hash_mixed(hash_mixed(0, PACKET_THREAD_DESCRIPTOR), wire_number(packet->data, TRACK_OWNER_TID));

	take_thread(perfetto, track_of(&perfetto->tracks, uuid), packet->data);
	sequence->thread_track = uuid;
}

void tracks_take_descriptor(struct perfetto *perfetto, const struct packet *packet)
{
	struct track *track = track_of(&perfetto->tracks, wire_number(packet->data, TRACK_UUID));

	wire_each(field, packet->data) {
		if (field.number == TRACK_NAME || field.number == TRACK_STATIC_NAME ||
		    field.number == TRACK_ATRACE_NAME) {
			free(track->name);
			track->name = copy_of(field.bytes);
		} else if (field.number == TRACK_PARENT) {
			track->parent = field.value;
		} else if (field.number == TRACK_PROCESS) {
			track->process = (int32_t)wire_number(field.bytes, TRACK_OWNER_PID);
		} else if (field.number == TRACK_THREAD) {
			take_thread(perfetto, track, field.bytes);
		} else if (field.number == TRACK_COUNTER) {
			track->is_incremental = wire_number(field.bytes, COUNTER_IS_INCREMENTAL);
			track->multiplier = (int64_t)wire_number(field.bytes, COUNTER_MULTIPLIER);
		}
	}
}

/* Returns the nearest track, from this one up, that is a thread's or a process's; or else the topmost. */
static const struct track *owner_of(const struct tracks *tracks, const struct track *track)
{
	for (int depth = 0; depth < DEEPEST_TRACK && !track->process && !track->thread && track->parent; depth++) {
		uint32_t parent = idmap_find(&tracks->uuids, track->parent);

		if (parent == IDMAP_ABSENT)
			break;
		track = &tracks->all.at[parent];
	}
	return track;
}

/* A text is either in the message itself, or is interned. */
static struct slice text_of(const struct sequence *sequence, struct slice message, uint32_t text_field,
			    uint32_t index_field, enum interned_field kind)
{
	struct wire_field index = wire_find(message, index_field);

	return shortened(index.number ? sequence_interned_text(sequence, kind, index.value)
				      : wire_bytes(message, text_field));
}

static void print_argument(const struct sequence *sequence, struct slice argument, struct text *out)
{
	text_add(out, text_of(sequence, argument, ANNOTATION_NAME, ANNOTATION_NAME_INDEX, INTERNED_ARGUMENT_NAME));
	text_char(out, '=');
	wire_each(field, argument) {
		switch (field.number) {
		case ANNOTATION_BOOL:
			text_string(out, field.value ? "true" : "false");
			return;
		case ANNOTATION_UNSIGNED:
			text_printf(out, "%" PRIu64, field.value);
			return;
		case ANNOTATION_SIGNED:
			text_printf(out, "%" PRId64, (int64_t)field.value);
			return;
		case ANNOTATION_POINTER:
			text_printf(out, "0x%" PRIx64, field.value);
			return;
		case ANNOTATION_REAL:
			print_real(wire_double(field.value), out);
			return;
		case ANNOTATION_STRING:
		case ANNOTATION_STRING_INDEX:
			text_add(out, text_of(sequence, argument, ANNOTATION_STRING, ANNOTATION_STRING_INDEX,
					      INTERNED_ARGUMENT_STRING));
			return;
		default:
			break;
		}
	}
	text_string(out, "{...}");
}

static void add_details(struct perfetto *perfetto, const struct sequence *sequence, struct slice event)
{
	struct text *list = &perfetto->tracks.scratch;

	list->len = 0;
	wire_each(field, event) {
		if ((field.number != TRACK_EVENT_CATEGORY && field.number != TRACK_EVENT_CATEGORY_INDEX) ||
		    list->len > LONGEST_LIST)
			continue;
		text_string(list, list->len ? "," : "");
		text_add(list, shortened(field.number == TRACK_EVENT_CATEGORY
						 ? field.bytes
						 : sequence_interned_text(sequence, INTERNED_CATEGORY, field.value)));
	}
	if (list->len)
		made_row_string(&perfetto->made_rows, slice_of("category"), text_slice(list));
	list->len = 0;
	wire_each(field, event) {
		if (field.number != TRACK_EVENT_ARGUMENT || list->len > LONGEST_LIST)
			continue;
		text_string(list, list->len ? " " : "");
		print_argument(sequence, field.bytes, list);
	}
	if (list->len)
		made_row_string(&perfetto->made_rows, slice_of("args"), text_slice(list));
}

/* The value is a real number only if it was recorded as one. */
static void add_value(struct perfetto *perfetto, const struct sequence *sequence, struct track *track,
		      struct slice event, const struct row_origin *origin)
{
	struct wire_field real = wire_find(event, TRACK_EVENT_REAL);
	uint64_t multiplier = (uint64_t)track->multiplier ?: 1;
	uint64_t integer = wire_number(event, TRACK_EVENT_INTEGER) * multiplier, bits;
	double value = wire_double(real.value) * (double)(int64_t)multiplier;

	if (track->generation != sequence->generation) {
		track->generation = sequence->generation;
		track->total = 0;
		track->real_total = 0;
	}
	if (track->is_incremental) {
		value = track->real_total += value;
		integer = track->total += integer;
	}
	memcpy(&bits, &value, sizeof(bits));
	made_row_string(&perfetto->made_rows, slice_of("name"), slice_of(track->name ?: ""));
	made_row_number(&perfetto->made_rows, slice_of("value"), real.number ? FORM_REAL : FORM_INT64,
			real.number ? bits : integer);
	made_row_add(perfetto, SHAPE_OF_TRACK_VALUE, "track_counter", origin);
}

bool tracks_take_event(struct perfetto *perfetto, const struct sequence *sequence, const struct packet *packet,
		       struct row_origin origin)
{
	struct tracks *tracks = &perfetto->tracks;
	struct wire_field uuid = wire_find(packet->data, TRACK_EVENT_TRACK);
	uint64_t id = uuid.number ? uuid.value : sequence->default_track ?: sequence->thread_track;
	struct track *track = track_of(tracks, id);
	const struct track *owner = owner_of(tracks, track);
	uint64_t kind = wire_number(packet->data, TRACK_EVENT_KIND);
	struct slice name =
		text_of(sequence, packet->data, TRACK_EVENT_NAME, TRACK_EVENT_NAME_INDEX, INTERNED_EVENT_NAME);
	uint32_t process = (uint32_t)owner->process;

	if (kind < TRACK_BEGIN || kind > TRACK_VALUE)
		return false;
	origin.task = owner->thread > 0 ? owner->thread : TASK_UNKNOWN;
	if (kind == TRACK_VALUE) {
		add_value(perfetto, sequence, track, packet->data, &origin);
		return true;
	}
	tracks->marker.len = 0;
	/* A descriptor may come after its track's first slices, whose ends must still be of their form. */
	track->is_asynchronous |= kind != TRACK_INSTANT && track->thread <= 0;
	if (kind != TRACK_INSTANT && track->is_asynchronous)
		text_printf(&tracks->marker, "%c|%u|%.*s|%" PRIu64, kind == TRACK_BEGIN ? 'S' : 'F', process,
			    SLICE_ARGS(name), id);
	else if (kind == TRACK_END)
		text_printf(&tracks->marker, "E|%u", process);
	else
		text_printf(&tracks->marker, "%c|%u|%.*s", kind == TRACK_BEGIN ? 'B' : 'I', process, SLICE_ARGS(name));
	made_row_string(&perfetto->made_rows, slice_of("buf"), text_slice(&tracks->marker));
	if (track->name)
		made_row_string(&perfetto->made_rows, slice_of("track"), slice_of(track->name));
	add_details(perfetto, sequence, packet->data);
	made_row_add(perfetto, SHAPE_OF_MARKER, "track_event", &origin);
	return true;
}

void tracks_free(struct tracks *tracks)
{
	vec_each(track, tracks->all)
		free(track->name);
	vec_free(tracks->all);
	idmap_free(&tracks->uuids);
	text_free(&tracks->marker);
	text_free(&tracks->scratch);
}
