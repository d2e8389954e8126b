#include "model/spans/join.h"

#include "base/text/nearest.h"
#include "model/messages.h"

/* This is where one side gets its part of a key: from a field, or else from the row's own task or CPU. */
struct key_source {
	const struct field **fields; /* by type */
	bool is_task, is_cpu, has_field;
};

struct join_key {
	struct key_source sides[2];
};

/* For an event of the scheduler's, this is the field with the task that it wakes or brings in. */
struct scheduling_field {
	const struct field *task;
	enum edge_effect effect;
};

static bool may_match(const struct filter *filter, const struct event_type *type)
{
	return filter_evaluate_type(filter, type->number) != MATCH_NO;
}

bool join_may_match(const struct join *join, const struct event_type *type)
{
	return may_match(join->sides[JOIN_BEGIN], type) || may_match(join->sides[JOIN_END], type);
}

static void find_effect(struct join *join, const struct event_type *type)
{
	struct scheduling_field *known = &join->scheduling[type->number];
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	if (!rule || (rule->kind != STATE_SWITCH && rule->kind != STATE_WAKEUP))
		return;
	join->has_scheduler_events = true;
	known->task = fields[rule->kind == STATE_SWITCH ? SLOT_OTHER : SLOT_TASK];
	if (rule->kind == STATE_SWITCH)
		known->effect = EFFECT_SWITCH_IN;
	else
		known->effect = rule->is_early ? EFFECT_WAKING : EFFECT_WAKEUP;
}

/* Looks up @name as a filter would: "pid" and "cpu" mean the event's field if it has one, and else the row's own. */
static bool bind_key(const struct join *join, enum join_part side, struct slice name, size_t offset,
		     struct key_source *source, struct error *err)
{
	const struct catalog *catalog = &join->trace->recording->catalog;
	struct nearest nearest = { .wanted = name };

	*source = (struct key_source){ .fields = NEW_ARRAY(const struct field *, catalog->types.count),
				       .is_task = slice_is(name, "PID") || slice_is(name, "pid"),
				       .is_cpu = slice_is(name, "CPU") || slice_is(name, "cpu") };
	if (!source->is_task && !source->is_cpu)
		messages_learn_for(join->trace, name);
	vec_each(type, catalog->types) {
		if (!may_match(join->sides[side], *type))
			continue;
		source->fields[(*type)->number] = trace_field(join->trace, *type, name);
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

static bool bind_keys(struct join *join, const char *keys, struct error *err)
{
	for (struct slice rest = slice_of(keys); rest.len;) {
		struct slice last = slice_cut(&rest, ',');
		size_t offset = (size_t)(last.at - keys), length = last.len;
		struct slice first = slice_cut(&last, '=');
		bool has_two = first.len < length;

		vec_push(join->keys, (struct join_key){ 0 });
		struct key_source *sides = vec_last(join->keys)->sides;

		if (!bind_key(join, JOIN_BEGIN, slice_trim(first), offset, &sides[JOIN_BEGIN], err) ||
		    !bind_key(join, JOIN_END, slice_trim(has_two ? last : first),
			      has_two ? offset + first.len + 1 : offset, &sides[JOIN_END], err))
			return false;
		bool is_of_rows = !sides[JOIN_BEGIN].has_field && !sides[JOIN_END].has_field;

		join->is_by_cpu |= is_of_rows && sides[JOIN_BEGIN].is_cpu && sides[JOIN_END].is_cpu;
		join->is_by_task |= is_of_rows && sides[JOIN_BEGIN].is_task && sides[JOIN_END].is_task;
	}
	return true;
}

struct join *join_new(struct trace *trace, const struct join_text *text, enum join_part *faulty, struct error *err)
{
	const struct catalog *catalog = &trace->recording->catalog;
	struct join *join = NEW(struct join);

	join->trace = trace;
	for (*faulty = JOIN_BEGIN; *faulty < JOIN_KEYS; ++*faulty) {
		join->sides[*faulty] =
			filter_parse_patiently(trace, slice_of(*faulty == JOIN_BEGIN ? text->begin : text->end), err);
		if (!join->sides[*faulty])
			break;
	}
	if (*faulty != JOIN_KEYS || !bind_keys(join, text->keys, err)) {
		join_free(join);
		return NULL;
	}
	join->scheduling = NEW_ARRAY(struct scheduling_field, catalog->types.count);
	vec_each(type, catalog->types)
		if ((catalog->shows_side_band || !(*type)->is_side_band) && join_may_match(join, *type))
			find_effect(join, *type);
	return join;
}

void join_free(struct join *join)
{
	if (!join)
		return;
	filter_free(join->sides[JOIN_BEGIN]);
	filter_free(join->sides[JOIN_END]);
	vec_each(key, join->keys) {
		free(key->sides[JOIN_BEGIN].fields);
		free(key->sides[JOIN_END].fields);
	}
	vec_free(join->keys);
	free(join->scheduling);
	free(join);
}

bool join_gave_up(const struct join *join)
{
	return filter_gave_up(join->sides[JOIN_BEGIN]) || filter_gave_up(join->sides[JOIN_END]);
}

static bool read_key_part(const struct key_source *source, struct formatter *formatter, const struct row *row,
			  uint64_t *part)
{
	const struct field *field = source->fields[row->type->number];
	struct field resolved;
	struct slice bytes;

	if (!field) {
		*part = source->is_task ? (uint64_t)row->task : row->event->cpu;
		return source->is_task ? task_is_recorded(row->task) : source->is_cpu && *part != CPU_UNKNOWN;
	}
	field = formatter_field(formatter, row, field, &resolved);
	if (!field)
		return false;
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

/*
 * Decides which task an edge is about. For a wakeup or a switch, that is the task which is woken or brought in, and not
 * the one that was running. If a key holds a task's id, that task wins.
 */
static void read_effect(const struct join *join, enum join_part side, struct formatter *formatter,
			const struct row *row, struct span_edge *edge)
{
	const struct scheduling_field *fields = &join->scheduling[row->type->number];
	bool concerns_scheduled = side == JOIN_END ? fields->effect == EFFECT_SWITCH_IN
						   : fields->effect == EFFECT_WAKING || fields->effect == EFFECT_WAKEUP;
	uint64_t task;

	if (concerns_scheduled && field_integer(fields->task, row->payload, &task)) {
		edge->task = (int32_t)task;
		edge->effect = fields->effect;
	}
	vec_each(key, join->keys) {
		const struct key_source *source = &key->sides[side];
		const struct field *field = source->fields[row->type->number];

		if ((field ? !is_mention(row->type, field) : !source->is_task) ||
		    !read_key_part(source, formatter, row, &task))
			continue;
		if (edge->task != (int32_t)task)
			edge->effect = EFFECT_NONE;
		edge->task = (int32_t)task;
		return;
	}
}

static bool read_side(const struct join *join, enum join_part side, struct formatter *formatter, const struct row *row,
		      struct span_edge *edge)
{
	if (!may_match(join->sides[side], row->type) || !filter_matches(join->sides[side], formatter, row))
		return false;
	edge->key = 0;
	vec_each(key, join->keys) {
		uint64_t part;

		if (!read_key_part(&key->sides[side], formatter, row, &part))
			return false;
		edge->key = hash_mixed(edge->key, part);
	}
	edge->role = side == JOIN_BEGIN ? EDGE_BEGINS : EDGE_ENDS;
	edge->is_of_thread = join->is_by_task;
	read_effect(join, side, formatter, row, edge);
	return true;
}

static uint32_t label_of_type(struct labels *labels, const struct event_type *type)
{
	const struct known_label *known = labels_recall(labels, type->number, 0);

	return (known ? known : labels_remember(labels, type->number, 0, slice_of(type->name)))->label;
}

size_t join_read(const struct join *join, struct formatter *formatter, const struct row *row, struct labels *labels,
		 struct span_edge edges[MOST_EDGES])
{
	size_t count = read_side(join, JOIN_END, formatter, row, edges);

	count += read_side(join, JOIN_BEGIN, formatter, row, &edges[count]);
	for (size_t i = 0; i < count; i++)
		edges[i].label = label_of_type(labels, row->type);
	return count;
}
