#include "loader/perfetto/bundle.h"

#include "base/containers/string_table.h"
#include "loader/recording.h"

/* The recorder writes the time, the task and the body in that order. Other writers need the loop. */
static inline bool parse_event(struct slice bytes, struct ftrace_event *event)
{
	struct wire wire = wire_of(bytes);
	struct wire_field field;
	uint64_t time = 0, task = 0;

	if (LIKELY(bytes.len && *wire.at == WIRE_TAG(EVENT_TIME, WIRE_VARINT))) {
		wire.at++;
		time = wire_varint(&wire);
	}
	if (LIKELY(wire.at < wire.end && *wire.at == WIRE_TAG(EVENT_TASK, WIRE_VARINT))) {
		wire.at++;
		task = wire_varint(&wire);
	}
	event->number = 0;
	while (wire_next(&wire, &field)) {
		if (LIKELY(field.type == WIRE_BYTES)) {
			event->number = field.number;
			event->body = field.bytes;
		} else if (field.number == EVENT_TIME) {
			time = field.value;
		} else if (field.number == EVENT_TASK) {
			task = field.value;
		}
	}
	event->is_generic = event->number == EVENT_GENERIC;
	event->time = (int64_t)time;
	event->task = MAX((int32_t)task, TASK_UNKNOWN);
	return !wire.has_failed && time <= LATEST_READING;
}

struct compact_columns {
	struct slice times, tasks, priorities, names, others, flags;
};

/* Each column has one number for each event, except that the flags may be left out. */
static bool parse_columns(const struct compact_columns *columns, size_t name_count, struct compact_events *events)
{
	struct wire times = wire_of(columns->times), tasks = wire_of(columns->tasks), names = wire_of(columns->names);
	struct wire priorities = wire_of(columns->priorities), others = wire_of(columns->others);
	struct wire flags = wire_of(columns->flags);
	uint64_t time = 0;

	vec_reserve(events->all, columns->tasks.len);
	while (tasks.at < tasks.end) {
		uint64_t name = wire_varint(&names);

		time += wire_varint(&times);
		if (UNLIKELY(name >= name_count || time > LATEST_READING))
			return false;
		struct compact_event *event = &events->all.at[events->all.count++];

		event->time = (int64_t)time;
		event->name = (uint32_t)name;
		event->task = (int32_t)wire_varint(&tasks);
		event->priority = (int32_t)wire_varint(&priorities);
		event->other = (int64_t)wire_varint(&others);
		event->flags = columns->flags.len ? (uint32_t)wire_varint(&flags) : 0;
	}
	return times.at == times.end && !(times.has_failed || tasks.has_failed || names.has_failed ||
					  priorities.has_failed || others.has_failed || flags.has_failed);
}

static bool parse_compact(struct bundle *bundle, struct slice bytes)
{
	struct slice columns[COMPACT_FIELD_COUNT] = { 0 };
	struct wire wire = wire_of(bytes);
	struct wire_field field;

	while (wire_next(&wire, &field)) {
		if (field.number == COMPACT_NAME)
			vec_push(bundle->names, field.bytes);
		else if (field.number < COMPACT_FIELD_COUNT)
			columns[field.number] = field.bytes;
	}
	struct compact_columns switches = { .times = columns[COMPACT_SWITCH_TIMES],
					    .tasks = columns[COMPACT_SWITCH_TASKS],
					    .priorities = columns[COMPACT_SWITCH_PRIORITIES],
					    .names = columns[COMPACT_SWITCH_NAMES],
					    .others = columns[COMPACT_SWITCH_STATES] };
	struct compact_columns wakings = { .times = columns[COMPACT_WAKING_TIMES],
					   .tasks = columns[COMPACT_WAKING_TASKS],
					   .priorities = columns[COMPACT_WAKING_PRIORITIES],
					   .names = columns[COMPACT_WAKING_NAMES],
					   .others = columns[COMPACT_WAKING_CPUS],
					   .flags = columns[COMPACT_WAKING_FLAGS] };

	bundle->head.has_waking_flags = wakings.flags.len;
	return !wire.has_failed && parse_columns(&switches, bundle->names.count, &bundle->switches) &&
	       parse_columns(&wakings, bundle->names.count, &bundle->wakings);
}

static void add_descriptor(struct bundle *bundle, uint64_t number, struct slice bytes)
{
	if (idmap_add(&bundle->described, number) == bundle->descriptors.count)
		vec_push(bundle->descriptors,
			 (struct descriptor){ .bytes = bytes, .key = slice_hash(bytes) | KEY_IS_HASH });
}

static const char *take_other_field(struct bundle *bundle, const struct wire_field *field, struct slice *compact)
{
	struct bundle_head *head = &bundle->head;

	switch (field->number) {
	case BUNDLE_CPU:
		head->cpu = (uint16_t)field->value;
		return field->value < MAX_CPUS ? NULL : "its CPU's number is over the limit";
	case BUNDLE_LOST_EVENTS:
		head->follows_overrun = field->value;
		break;
	case BUNDLE_COMPACT:
		*compact = field->bytes;
		break;
	case BUNDLE_CLOCK:
		head->clock = field->value < FTRACE_CLOCK_COUNT ? (enum ftrace_clock)field->value : FTRACE_UNKNOWN;
		break;
	case BUNDLE_CLOCK_READING:
		head->clock_reading = field->value;
		break;
	case BUNDLE_BOOT_READING:
		head->boot_reading = field->value;
		break;
	case BUNDLE_ERROR:
		vec_push(bundle->error_times, (int64_t)wire_number(field->bytes, BUNDLE_ERROR_TIME));
		break;
	case BUNDLE_LAST_READ_TIME:
		head->last_read_time = field->value;
		break;
	case BUNDLE_PREVIOUS_TIME:
		head->previous_time = field->value;
		head->tells_previous_time = true;
		break;
	case BUNDLE_DESCRIPTOR:
		add_descriptor(bundle, wire_number(field->bytes, DESCRIPTOR_NUMBER), field->bytes);
		break;
	case OWN_MESSAGE:
		head->own = field->bytes;
		break;
	default:
		break;
	}
	return NULL;
}

/* Gives the events their own types. Those that have none, and the compact ones, are for Perfetto alone. */
static const char *take_own_message(struct bundle *bundle)
{
	wire_each(field, bundle->head.own) {
		if (field.number == OWN_HAS_NO_CPU && field.value)
			bundle->head.cpu = CPU_UNKNOWN;
		else if (field.number == OWN_TYPE)
			add_descriptor(bundle, EVENT_FIRST_DESCRIBED + wire_number(field.bytes, OWN_TYPE_NUMBER),
				       field.bytes);
	}
	size_t kept = 0;

	vec_each(event, bundle->events) {
		struct wire wire = wire_of(event->body);
		struct wire_field type;

		if (!wire_next(&wire, &type) || type.number != OWN_FIELD_TYPE)
			continue;
		if (type.value > UINT16_MAX)
			return "an event's type is over the limit";
		event->number =
			type.value == OWN_TYPE_OF_LOSS ? EVENT_OWN_LOSS : EVENT_FIRST_DESCRIBED + (uint32_t)type.value;
		event->body = (struct slice){ .at = wire.at, .len = (size_t)(wire.end - wire.at) };
		if (event->number != EVENT_OWN_LOSS && !bundle_descriptor(bundle, event))
			return "an event's type is not described";
		bundle->events.at[kept++] = *event;
	}
	bundle->events.count = kept;
	return NULL;
}

const char *bundle_parse(struct bundle *bundle, struct slice bytes)
{
	struct wire wire = wire_of(bytes);
	struct slice compact = { 0 };

	bundle->head = (struct bundle_head){ 0 };
	bundle->events.count = bundle->switches.all.count = bundle->wakings.all.count = 0;
	bundle->names.count = bundle->error_times.count = bundle->descriptors.count = 0;
	idmap_clear(&bundle->described);
	while (wire.at < wire.end) {
		if (LIKELY(*wire.at == WIRE_TAG(BUNDLE_EVENT, WIRE_BYTES))) {
			wire.at++;
			vec_reserve(bundle->events, bundle->events.count + 1);
			struct ftrace_event *event = &bundle->events.at[bundle->events.count];

			if (UNLIKELY(!parse_event(wire_take(&wire, wire_varint(&wire)), event)))
				return "an event makes no sense";
			bundle->events.count += event->number != 0;
			continue;
		}
		struct wire_field field;
		const char *fault = wire_next(&wire, &field) ? take_other_field(bundle, &field, &compact) : NULL;

		if (fault)
			return fault;
	}
	if (wire.has_failed)
		return "its fields make no sense";
	if (bundle->head.own.len)
		return take_own_message(bundle);
	return parse_compact(bundle, compact) ? NULL : "the columns of its compact events do not agree";
}

void bundle_free(struct bundle *bundle)
{
	vec_free(bundle->events);
	vec_free(bundle->switches.all);
	vec_free(bundle->wakings.all);
	vec_free(bundle->names);
	vec_free(bundle->error_times);
	vec_free(bundle->descriptors);
	idmap_free(&bundle->described);
}

const struct descriptor *bundle_descriptor(const struct bundle *bundle, const struct ftrace_event *event)
{
	uint32_t place = idmap_find(&bundle->described, event->number);

	return event->number < EVENT_FIRST_DESCRIBED || place == IDMAP_ABSENT ? NULL : &bundle->descriptors.at[place];
}

struct slice generic_field_read(struct slice field, struct wire_field *value)
{
	struct slice name = { .at = "" };

	*value = (struct wire_field){ 0 };
	wire_each(part, field) {
		if (part.number == GENERIC_FIELD_NAME)
			name = part.bytes;
		else if (part.number >= GENERIC_STRING && part.number <= GENERIC_UNSIGNED)
			*value = part;
	}
	return name;
}

uint64_t bundle_generic_key(const struct bundle *bundle, const struct ftrace_event *event)
{
	const struct descriptor *descriptor = bundle_descriptor(bundle, event);
	uint64_t key = 0;

	if (event->number != EVENT_GENERIC)
		return descriptor ? descriptor->key : event->number;
	wire_each(field, event->body) {
		struct wire_field value = { 0 };
		struct slice name =
			field.number == GENERIC_FIELD ? generic_field_read(field.bytes, &value) : field.bytes;

		key = hash_mixed(key + value.number + ((uint64_t)field.number << 8), slice_hash(name));
	}
	return key | KEY_IS_HASH;
}
