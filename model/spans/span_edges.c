#include "model/spans/span_edges.h"

#include <inttypes.h>

#include "base/text/nearest.h"

enum { MINOR_BITS = 20 };

/* One side's part of a key: a field, or else the row's own task or CPU. */
struct key_source {
	const struct field **fields; /* by type */
	bool is_task, is_cpu, has_field;
};

struct join_key {
	struct key_source sides[2];
};

struct known_fields {
	const struct field *text, *device, *sector, *sector_count; /* the text is a marker's, or a request's flags */
	bool is_completion;
	/* In a join: the task that an event of the scheduler's wakes, or brings in. */
	const struct field *scheduled;
	enum edge_effect effect;
};

static const struct field *field_of_kind(const struct event_type *type, const char *name, enum field_kind kind)
{
	const struct field *field = type_field(type, slice_of(name));

	return field && field->kind == kind ? field : NULL;
}

static bool find_known_fields(enum span_kind kind, const struct event_type *type, struct known_fields *fields)
{
	const char *name = type->plain_name;

	if (kind == SPAN_MARKER) {
		fields->text = field_of_kind(type, "buf", FIELD_STRING);
		return fields->text && (strcmp(name, "print") == 0 || strcmp(name, "tracing_mark_write") == 0);
	}
	*fields = (struct known_fields){ .text = field_of_kind(type, "rwbs", FIELD_STRING),
					 .device = field_of_kind(type, "dev", FIELD_INTEGER),
					 .sector = field_of_kind(type, "sector", FIELD_INTEGER),
					 .sector_count = field_of_kind(type, "nr_sector", FIELD_INTEGER),
					 .is_completion = strcmp(name, "block_rq_complete") == 0 };
	return fields->device && fields->sector && fields->sector_count &&
	       (fields->is_completion || strcmp(name, "block_rq_issue") == 0);
}

bool type_may_end_keyed_span(const struct event_type *type)
{
	struct known_fields fields;

	return find_known_fields(SPAN_MARKER, type, &fields) ||
	       (find_known_fields(SPAN_BLOCK, type, &fields) && fields.is_completion);
}

static struct edge_reader *reader_new(struct trace *trace, enum span_kind kind, struct labels *labels)
{
	struct edge_reader *reader = NEW(struct edge_reader);

	*reader = (struct edge_reader){ .trace = trace, .kind = kind, .labels = labels };
	reader->fields = NEW_ARRAY(struct known_fields, trace->recording->catalog.types.count);
	return reader;
}

static bool may_match(const struct filter *filter, const struct event_type *type)
{
	return filter_evaluate_type(filter, type->number) != MATCH_NO;
}

static void find_effect(struct edge_reader *reader, const struct event_type *type)
{
	struct known_fields *known = &reader->fields[type->number];
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	if (!rule || (rule->kind != STATE_SWITCH && rule->kind != STATE_WAKEUP))
		return;
	reader->has_scheduler_events = true;
	known->scheduled = fields[rule->kind == STATE_SWITCH ? SLOT_OTHER : SLOT_TASK];
	if (rule->kind == STATE_SWITCH)
		known->effect = EFFECT_SWITCH_IN;
	else
		known->effect = rule->is_early ? EFFECT_WAKING : EFFECT_WAKEUP;
}

static struct edge_reader *select_types(struct edge_reader *reader)
{
	struct catalog *catalog = &reader->trace->recording->catalog;

	reader->members = NEW_ARRAY(bool, catalog->types.count);
	vec_each(entry, catalog->types) {
		const struct event_type *type = *entry;
		bool *is_member = &reader->members[type->number];

		if (type->is_side_band && !catalog->shows_side_band)
			continue;
		if (reader->kind != SPAN_CUSTOM)
			*is_member = find_known_fields(reader->kind, type, &reader->fields[type->number]);
		else
			*is_member =
				may_match(reader->sides[JOIN_BEGIN], type) || may_match(reader->sides[JOIN_END], type);
		if (*is_member)
			find_effect(reader, type);
	}
	reader->types = filter_for_types(reader->trace, reader->members);
	reader->selection = selection_new(reader->trace, NULL, &(struct selection_rule){ .filter = reader->types });
	return reader;
}

struct edge_reader *edge_reader_new(struct trace *trace, enum span_kind kind, struct labels *labels)
{
	return select_types(reader_new(trace, kind, labels));
}

/* The names are as in filters: in lower case, a field comes before the row's own. */
static bool bind_key(const struct edge_reader *reader, enum join_part side, struct slice name, size_t offset,
		     struct key_source *source, struct error *err)
{
	const struct catalog *catalog = &reader->trace->recording->catalog;
	struct nearest nearest = { .wanted = name };

	*source = (struct key_source){ .fields = NEW_ARRAY(const struct field *, catalog->types.count),
				       .is_task = slice_is(name, "PID") || slice_is(name, "pid"),
				       .is_cpu = slice_is(name, "CPU") || slice_is(name, "cpu") };
	vec_each(type, catalog->types) {
		if (!may_match(reader->sides[side], *type))
			continue;
		source->fields[(*type)->number] = type_field(*type, name);
		source->has_field |= !!source->fields[(*type)->number];
		for (size_t i = 0; i < (*type)->field_count; i++)
			nearest_offer(&nearest, slice_of((*type)->fields[i].name));
	}
	if (source->has_field || source->is_task || source->is_cpu)
		return true;
	if (!name.len)
		return error_set(err, offset, "expected a field, as in dev,sector or pid=next_pid");
	return error_set(err, offset, "no event that %s a span has a field \"%.*s\"%s%.*s%s",
			 side == JOIN_BEGIN ? "begins" : "ends", SLICE_ARGS(name),
			 nearest.best.len ? "; did you mean " : "", (int)nearest.best.len,
			 nearest.best.len ? nearest.best.at : "", nearest.best.len ? "?" : "");
}

static bool bind_keys(struct edge_reader *reader, const char *keys, struct error *err)
{
	for (struct slice rest = slice_of(keys); rest.len;) {
		struct slice last = slice_cut(&rest, ',');
		size_t offset = (size_t)(last.at - keys), length = last.len;
		struct slice first = slice_cut(&last, '=');
		bool has_two = first.len < length;

		vec_push(reader->keys, (struct join_key){ 0 });
		struct key_source *sides = vec_last(reader->keys)->sides;

		if (!bind_key(reader, JOIN_BEGIN, slice_trim(first), offset, &sides[JOIN_BEGIN], err) ||
		    !bind_key(reader, JOIN_END, slice_trim(has_two ? last : first),
			      has_two ? offset + first.len + 1 : offset, &sides[JOIN_END], err))
			return false;
		bool is_of_rows = !sides[JOIN_BEGIN].has_field && !sides[JOIN_END].has_field;

		reader->is_by_cpu |= is_of_rows && sides[JOIN_BEGIN].is_cpu && sides[JOIN_END].is_cpu;
		reader->is_by_task |= is_of_rows && sides[JOIN_BEGIN].is_task && sides[JOIN_END].is_task;
	}
	return true;
}

struct edge_reader *edge_reader_join(struct trace *trace, const struct join_text *text, struct labels *labels,
				     enum join_part *faulty, struct error *err)
{
	struct edge_reader *reader = reader_new(trace, SPAN_CUSTOM, labels);

	for (*faulty = JOIN_BEGIN; *faulty < JOIN_KEYS; ++*faulty) {
		reader->sides[*faulty] =
			filter_parse(trace, slice_of(*faulty == JOIN_BEGIN ? text->begin : text->end), err);
		if (!reader->sides[*faulty])
			break;
	}
	if (*faulty == JOIN_KEYS && bind_keys(reader, text->keys, err))
		return select_types(reader);
	edge_reader_free(reader);
	return NULL;
}

void edge_reader_free(struct edge_reader *reader)
{
	if (!reader)
		return;
	selection_free(reader->selection);
	filter_free(reader->types);
	filter_free(reader->sides[JOIN_BEGIN]);
	filter_free(reader->sides[JOIN_END]);
	vec_each(key, reader->keys) {
		free(key->sides[JOIN_BEGIN].fields);
		free(key->sides[JOIN_END].fields);
	}
	vec_free(reader->keys);
	free(reader->fields);
	free(reader->members);
	free(reader);
}

bool edge_reader_gave_up(const struct edge_reader *reader)
{
	return reader->kind == SPAN_CUSTOM &&
	       (filter_gave_up(reader->sides[JOIN_BEGIN]) || filter_gave_up(reader->sides[JOIN_END]));
}

static bool read_request(const struct edge_reader *reader, const struct row *row, struct span_edge *edge)
{
	const struct known_fields *fields = &reader->fields[row->type->number];
	struct slice flags = slice_of("");
	uint64_t device, sector, sector_count;

	if (!field_integer(fields->device, row->payload, &device) ||
	    !field_integer(fields->sector, row->payload, &sector) ||
	    !field_integer(fields->sector_count, row->payload, &sector_count) ||
	    (fields->text && !field_string(fields->text, row->payload, &flags)))
		return false;
	/* One with no data, such as a flush, is issued with one sector and completed with another. */
	edge->key = hash_mixed(hash_mixed(edge->source, device), sector_count ? sector : slice_hash(flags));
	edge->subject = sector_count ? (int32_t)sector : 0;
	edge->role = fields->is_completion ? EDGE_ENDS : EDGE_BEGINS;
	if (edge->role == EDGE_ENDS)
		return true;
	SCOPED(text) name = { 0 };

	text_printf(&name, "%" PRIu64 ",%" PRIu64 "%s%.*s", device >> MINOR_BITS, device & ((1 << MINOR_BITS) - 1),
		    flags.len ? " " : "", SLICE_ARGS(flags));
	edge->label = labels_add(reader->labels, text_slice(&name));
	return true;
}

/* atrace's B|pid|name and E|pid nest within a thread. S|pid|name|cookie goes with the F that has the same text. */
static bool read_marker(const struct edge_reader *reader, const struct row *row, struct span_edge *edge)
{
	struct slice text;
	uint64_t process;

	if (!field_string(reader->fields[row->type->number].text, row->payload, &text))
		return false;
	while (text.len && text.at[text.len - 1] == '\n')
		text.len--;
	struct slice letter = slice_cut(&text, '|'), name = text;
	bool is_named = slice_eat_number(&name, 10, &process) && slice_eat(&name, "|");
	const char *cookie = memrchr(name.at, '|', name.len);

	if (slice_is(letter, "E") || (is_named && slice_is(letter, "B"))) {
		edge->key = hash_mixed(hash_mixed(edge->source, 'B'), (uint32_t)row->task);
		edge->subject = row->task;
		edge->is_of_thread = true;
		edge->role = slice_is(letter, "E") ? EDGE_ENDS : EDGE_NESTS;
	} else if (is_named && cookie && (slice_is(letter, "S") || slice_is(letter, "F"))) {
		edge->key = hash_mixed(hash_mixed(edge->source, 'S'), slice_hash(text));
		edge->subject = (int32_t)(process | UINT32_C(1) << 31);
		edge->role = slice_is(letter, "F") ? EDGE_ENDS : EDGE_BEGINS;
		name.len = (size_t)(cookie - name.at);
	} else {
		return false;
	}
	if (edge->role != EDGE_ENDS)
		edge->label = labels_add(reader->labels, name);
	return true;
}

static bool read_key_part(const struct key_source *source, const struct row *row, uint64_t *part)
{
	const struct field *field = source->fields[row->type->number];
	struct slice bytes;

	if (!field) {
		*part = source->is_task ? (uint64_t)row->task : row->event->cpu;
		return source->is_task ? task_is_recorded(row->task) : source->is_cpu && *part != CPU_UNKNOWN;
	}
	if (field->kind == FIELD_INTEGER)
		return field_integer(field, row->payload, part);
	if (!(field->kind == FIELD_STRING ? field_string : field_bytes)(field, row->payload, &bytes))
		return false;
	*part = slice_hash(bytes);
	return true;
}

static bool is_mention(const struct event_type *type, const struct field *field)
{
	for (size_t i = 0; i < type->mention_count; i++)
		if (type->mentions[i] == field)
			return true;
	return false;
}

/* A wakeup is about the task that it wakes, whoever was running; but a key that is a task's id knows best. */
static void read_effect(const struct edge_reader *reader, enum join_part side, const struct row *row,
			struct span_edge *edge)
{
	const struct known_fields *fields = &reader->fields[row->type->number];
	bool concerns_scheduled = side == JOIN_END ? fields->effect == EFFECT_SWITCH_IN
						   : fields->effect == EFFECT_WAKING || fields->effect == EFFECT_WAKEUP;
	uint64_t task;

	if (concerns_scheduled && field_integer(fields->scheduled, row->payload, &task)) {
		edge->task = (int32_t)task;
		edge->effect = fields->effect;
	}
	vec_each(key, reader->keys) {
		const struct key_source *source = &key->sides[side];
		const struct field *field = source->fields[row->type->number];

		if ((field ? !is_mention(row->type, field) : !source->is_task) || !read_key_part(source, row, &task))
			continue;
		if (edge->task != (int32_t)task)
			edge->effect = EFFECT_NONE;
		edge->task = (int32_t)task;
		return;
	}
}

static bool read_side(const struct edge_reader *reader, enum join_part side, struct formatter *formatter,
		      const struct row *row, struct span_edge *edge)
{
	if (!may_match(reader->sides[side], row->type) || !filter_matches(reader->sides[side], formatter, row))
		return false;
	edge->key = 0;
	vec_each(key, reader->keys) {
		uint64_t part;

		if (!read_key_part(&key->sides[side], row, &part))
			return false;
		edge->key = hash_mixed(edge->key, part);
	}
	edge->role = side == JOIN_BEGIN ? EDGE_BEGINS : EDGE_ENDS;
	edge->is_of_thread = reader->is_by_task;
	read_effect(reader, side, row, edge);
	const struct known_label *known = labels_recall(reader->labels, row->type->number, 0);

	edge->label = (known ? known : labels_remember(reader->labels, row->type->number, 0, slice_of(row->type->name)))
			      ->label;
	return true;
}

size_t edge_reader_read(const struct edge_reader *reader, struct formatter *formatter, const struct row *row,
			struct span_edge edges[2])
{
	if (!reader->members[row->type->number] || row->gap_row || row->stream->buffer->has_no_time)
		return 0;
	edges[0] = edges[1] = (struct span_edge){ .position = row->position,
						  .task = row->task,
						  .cpu = row->event->cpu,
						  .source = (uint16_t)row->stream->source->number };
	if (reader->kind != SPAN_CUSTOM)
		return (reader->kind == SPAN_BLOCK ? read_request : read_marker)(reader, row, edges);
	size_t count = read_side(reader, JOIN_END, formatter, row, edges);

	return count + read_side(reader, JOIN_BEGIN, formatter, row, &edges[count]);
}
