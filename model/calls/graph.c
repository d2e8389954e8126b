#include "model/calls/graph.h"

#include "base/text/number.h"
#include "loader/kernel/event_rules.h"
#include "model/calls/tree.h"

static const struct field *optional_field(const struct event_type *type, const char *name)
{
	return name ? type_field(type, slice_of(name)) : NULL;
}

static struct graph_fields fields_of(const struct event_type *type)
{
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	if (!rule || rule->exec_context != EXEC_FUNCTION)
		return (struct graph_fields){ .edge = EDGE_NONE };
	return (struct graph_fields){
		.edge = rule->kind == STATE_CALL ? EDGE_ENTRY : EDGE_EXIT,
		.function = fields[SLOT_NAME],
		.depth = fields[SLOT_OTHER],
		.began = optional_field(type, rule->began),
		.ended = optional_field(type, rule->ended),
		.duration = optional_field(type, rule->duration),
	};
}

struct graph_reader graph_reader_for(const struct catalog *catalog)
{
	struct graph_reader reader = { .types = NEW_ARRAY(struct graph_fields, catalog->types.count),
				       .members = NEW_ARRAY(bool, catalog->types.count) };

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		reader.types[i] = fields_of(catalog->types.at[i]);
		reader.members[i] = reader.types[i].edge != EDGE_NONE;
	}
	return reader;
}

void graph_reader_free(struct graph_reader *reader)
{
	free(reader->types);
	free(reader->members);
}

bool graph_read(const struct graph_reader *reader, const struct row *row, struct call_event *call)
{
	const struct graph_fields *fields = &reader->types[row->type->number];
	uint64_t function = 0, depth, began = 0, ended = 0;

	if (fields->edge && !fields->depth) {
		if (fields->function && field_integer(fields->function, row->payload, &function))
			function = extend(function, fields->function->size, false);
		*call = (struct call_event){ .edge = fields->edge,
					     .depth = 0,
					     .function = function,
					     .thread = thread_of_row(row),
					     .duration = NO_DURATION,
					     .lacks_depth = true };
		/* Without a thread id, the calls of all threads would be taken for one's. */
		return row->task > 0;
	}
	if (!fields->edge || !field_integer(fields->function, row->payload, &function) ||
	    !field_integer(fields->depth, row->payload, &depth) || depth >= DEEPEST_CALL)
		return false;
	bool is_timed = (fields->duration ? field_integer(fields->duration, row->payload, &ended)
					  : fields->began && fields->ended &&
						    field_integer(fields->began, row->payload, &began) &&
						    field_integer(fields->ended, row->payload, &ended)) &&
			ended - began <= INT64_MAX;

	*call = (struct call_event){ .edge = fields->edge,
				     .depth = (uint32_t)depth,
				     .function = extend(function, fields->function->size, false),
				     .thread = thread_of_row(row),
				     .duration = is_timed ? (int64_t)(ended - began) : NO_DURATION };
	return true;
}

void graph_print_function(struct formatter *formatter, const struct row *row, uint64_t function, struct text *out)
{
	const struct symbol *symbol = printer_function(formatter_printer(formatter, row), function);
	bool may_be_of_program = !symbol && row->stream->buffer->target->load_mappings;
	const struct frame *frame = may_be_of_program ? formatter_user_frame(formatter, row, function) : NULL;

	if (symbol)
		text_add_padded(out, symbol->name);
	else if (frame)
		frame_print_name(frame, out);
	else if (!function)
		text_string(out, UNKNOWN_FRAME);
	else
		text_prefixed_hex(out, function);
}
