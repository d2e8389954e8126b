#include "model/spans/edge_reader.h"

/* A binding holds the role of one event type in a format, and the fields that the format reads from it. */
struct edge_binding {
	enum edge_role role;
	const struct field *fields[MOST_EDGE_FIELDS];
};

static const struct edge_event *find_event(const struct edge_format *format, const struct event_type *type)
{
	for (size_t i = 0; i < MOST_EDGE_EVENTS && format->events[i].name; i++)
		if (strcmp(format->events[i].name, type->plain_name) == 0)
			return &format->events[i];
	return NULL;
}

static bool bind_type(const struct edge_format *format, const struct event_type *type, struct edge_binding *binding)
{
	const struct edge_event *event = find_event(format, type);

	if (!event)
		return false;
	binding->role = event->role;
	for (size_t i = 0; i < MOST_EDGE_FIELDS && format->fields[i].name; i++) {
		binding->fields[i] = edge_field_find(&format->fields[i], type);
		if (!binding->fields[i] && !format->fields[i].is_optional)
			return false;
	}
	return true;
}

bool edge_format_has_type(const struct edge_format *format, const struct event_type *type)
{
	return find_event(format, type);
}

bool edge_format_may_end_at(const struct edge_format *format, const struct event_type *type)
{
	struct edge_binding binding;

	return bind_type(format, type, &binding) && binding.role == EDGE_ENDS;
}

static struct edge_reader *select_types(struct edge_reader prototype)
{
	const struct catalog *catalog = &prototype.trace->recording->catalog;
	struct edge_reader *reader = NEW(struct edge_reader);

	*reader = prototype;
	reader->members = NEW_ARRAY(bool, catalog->types.count);
	reader->bindings = NEW_ARRAY(struct edge_binding, catalog->types.count);
	vec_each(entry, catalog->types) {
		const struct event_type *type = *entry;

		if (type->is_side_band && !catalog->shows_side_band)
			continue;
		reader->members[type->number] =
			reader->format ? bind_type(reader->format, type, &reader->bindings[type->number])
				       : join_may_match(reader->join, type);
	}
	reader->types = filter_for_types(reader->trace, reader->members);
	reader->selection = selection_new(reader->trace, NULL, &(struct selection_rule){ .filter = reader->types });
	return reader;
}

struct edge_reader *edge_reader_new(struct trace *trace, const struct edge_format *format, struct labels *labels)
{
	return select_types((struct edge_reader){ .trace = trace, .format = format, .labels = labels });
}

struct edge_reader *edge_reader_for_join(struct trace *trace, struct join *join, struct labels *labels)
{
	return select_types((struct edge_reader){ .trace = trace, .join = join, .labels = labels });
}

void edge_reader_free(struct edge_reader *reader)
{
	if (!reader)
		return;
	selection_free(reader->selection);
	filter_free(reader->types);
	join_free(reader->join);
	free(reader->bindings);
	free(reader->members);
	free(reader);
}

size_t edge_reader_read(const struct edge_reader *reader, struct formatter *formatter, const struct row *row,
			struct span_edge edges[MOST_EDGES])
{
	const struct edge_binding *binding = &reader->bindings[row->type->number];

	if (!reader->members[row->type->number] || row->gap_row || row->stream->buffer->has_no_time)
		return 0;
	edges[0] = edges[1] = (struct span_edge){ .position = row->position,
						  .task = row->task,
						  .cpu = row->event->cpu,
						  .source = (uint16_t)row->stream->source->number,
						  .role = binding->role };
	if (reader->join)
		return join_read(reader->join, formatter, row, reader->labels, edges);
	struct edge_input input = {
		.row = row, .fields = binding->fields, .formatter = formatter, .labels = reader->labels
	};

	if (!reader->format->read(&input, edges))
		return 0;
	/* Each file has tasks and devices of its own, so only a join pairs edges across files. */
	if (edges->role != EDGE_IS_WHOLE)
		edges->key = hash_mixed(hash_mixed(0, edges->source), edges->key);
	return 1;
}
