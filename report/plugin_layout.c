#include "report/plugin_layout.h"

#include "base/clock.h"
#include "base/containers/string_table.h"
#include "base/text/number.h"
#include "report/formats.h"

enum { MARK_BYTE = 1, FUNCTION_INDENT = 3, GRAPH_INDENT = 2, DEEPEST = 1000, DURATION_WIDTH = 7 };

enum mark_kind {
	MARK_FUNCTION,	 /* its indentation goes here */
	MARK_ENTRY,	 /* the rest of the line is for a call that stays open */
	MARK_EXIT,	 /* it begins a line; first comes the duration for a leaf, and then the exit's own line */
	MARK_DIFFERENCE, /* the column of --ts-diff goes here */
};

struct mark {
	uint64_t subject; /* a hash of the function's name, or of what pairs a graph's entry and exit */
	union {
		uint64_t parent;
		int64_t time; /* as it is shown */
	};
	uint32_t size; /* of the rest of the line */
	uint32_t
		lead_size; /* of the duration's column, which an entry has at the start of that and an exit before it */
	uint32_t brace_at; /* where an entry's " {" is in the rest of the line */
	uint16_t cpu;
	uint8_t kind;
};

/* The function plugin's guess at a CPU's call stack, by the hashes of the names. */
struct caller_list {
	VEC(uint64_t) names;
};

struct graph_fields {
	const struct field *function, *depth;
	const struct field *began, *ended; /* NULL in an entry */
};

void plugin_layout_prepare(struct row_writer *writer)
{
	const struct plugin_options *options = &writer->trace->plugin_options;
	const struct catalog *catalog = &writer->trace->recording->catalog;
	struct graph_fields *graphs = arena_alloc(&writer->arena, catalog->types.count * sizeof(*graphs));

	writer->graph_fields = graphs;
	writer->indents_functions = plugin_switch(options, "ftrace", "function", "indent", true);
	writer->shows_graph_tail = plugin_switch(options, "fgraph", "ftrace", "tailprint", false);
	writer->shows_graph_depth = plugin_switch(options, "fgraph", "ftrace", "depth", false);
	vec_each(each, catalog->types) {
		const struct event_type *type = *each;
		struct graph_fields fields = { .function = type_field_of_kind(type, "func", FIELD_INTEGER),
					       .depth = type_field_of_kind(type, "depth", FIELD_INTEGER),
					       .began = type_field_of_kind(type, "calltime", FIELD_INTEGER),
					       .ended = type_field_of_kind(type, "rettime", FIELD_INTEGER) };
		bool is_entry =
			type_is(type, "ftrace", "funcgraph_entry") || type_is(type, "ftrace", "fgraph_retaddr_entry");
		bool is_exit = type_is(type, "ftrace", "funcgraph_exit") && fields.began && fields.ended;

		if ((is_entry || is_exit) && fields.depth && !type->text &&
		    !plugin_handler_is_ignored(options, type->system, type->name))
			graphs[type->number] = fields;
	}
}

static void put_mark(char *at, const struct mark *mark)
{
	*at = MARK_BYTE;
	memcpy(at + 1, mark, sizeof(*mark));
}

static size_t reserve_mark(struct text *out)
{
	text_room(out, 1 + sizeof(struct mark));
	out->len += 1 + sizeof(struct mark);
	return out->len;
}

void plugin_layout_difference(int64_t shown, struct text *out)
{
	size_t start = out->len;

	reserve_mark(out);
	put_mark(out->at + start, &(struct mark){ .kind = MARK_DIFFERENCE, .time = shown });
}

static uint64_t value_of(const struct field *field, const struct row *row)
{
	uint64_t value = 0;

	field_integer(field, row->payload, &value);
	return extend(value, field->element_size, false);
}

static uint64_t name_hash(struct formatter *formatter, const struct row *row, const struct field *field)
{
	const struct symbol *symbol = printer_symbol(formatter_printer(formatter, row), value_of(field, row));

	return symbol ? slice_hash(symbol->name) | 1 : 0;
}

static void put_function(struct formatter *formatter, const struct row *row, const struct own_form *form,
			 struct text *out)
{
	struct mark mark = { .kind = MARK_FUNCTION,
			     .subject = name_hash(formatter, row, form->fields[0]),
			     .parent = name_hash(formatter, row, form->fields[1]),
			     .cpu = row->event->cpu };
	size_t start = out->len;

	if (mark.parent) {
		reserve_mark(out);
		put_mark(out->at + start, &mark);
	}
	formatter_text(formatter, row, out);
}

static char overhead_mark(uint64_t duration)
{
	if (duration > SECOND)
		return '$';
	if (duration > MILLISECOND)
		return '#';
	if (duration > 100 * MICROSECOND)
		return '!';
	return duration > 10 * MICROSECOND ? '+' : ' ';
}

static void put_duration(uint64_t duration, struct text *out)
{
	text_char(out, overhead_mark(duration));
	text_char(out, ' ');
	size_t start = out->len;

	text_unsigned(out, duration / MICROSECOND);
	if (out->len - start < DURATION_WIDTH) {
		text_char(out, '.');
		text_padded_decimal(out, duration % MICROSECOND, 3);
	}
	ptrdiff_t padding = DURATION_WIDTH - (ptrdiff_t)(out->len - start);

	text_string(out, " us ");
	text_repeat(out, ' ', padding);
}

static void put_duration_column(const struct row_writer *writer, const struct row *row, struct text *out)
{
	const struct graph_fields *fields = &writer->graph_fields[row->type->number];

	if (fields->began)
		put_duration(value_of(fields->ended, row) - value_of(fields->began, row), out);
	else
		text_string(out, "             ");
}

/* Writes what follows the duration's column. Returns where an entry's " {" is in @out. */
static size_t put_call(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
		       struct text *out)
{
	const struct graph_fields *fields = &writer->graph_fields[row->type->number];
	uint64_t address = value_of(fields->function, row), depth = value_of(fields->depth, row);
	const struct symbol *symbol = printer_symbol(formatter_printer(formatter, row), address);
	size_t brace_at = 0;

	text_string(out, "|  ");
	text_repeat(out, ' ', depth > DEEPEST ? 0 : (ptrdiff_t)depth * GRAPH_INDENT);
	if (fields->began) {
		text_char(out, '}');
		if (writer->shows_graph_tail && symbol)
			text_printf(out, " /* %.*s */", SLICE_ARGS(symbol->name));
	} else {
		struct call call = formatter_call(formatter, row);

		if (symbol)
			text_add_padded(out, symbol->name);
		else
			text_hex(out, address, 1);
		text_char(out, '(');
		call_print_arguments(&call, ARGUMENTS_AS_DECLARED, out);
		text_char(out, ')');
		brace_at = out->len;
		text_string(out, " {");
	}
	if (writer->shows_graph_depth) {
		text_string(out, " (");
		text_unsigned(out, depth);
		text_char(out, ')');
	}
	return brace_at;
}

/* Under a filter, lines that follow each other need not be of rows that do. */
static uint64_t call_hash(const struct row_writer *writer, const struct row *row, bool is_exit)
{
	uint64_t hash = hash_mixed(hash_mixed(row->stream->buffer->number, (uint32_t)row->task),
				   value_of(writer->graph_fields[row->type->number].function, row));
	uint32_t exit_row = is_exit ? row->position.row : (uint32_t)((row->position.row + 1) % row->events->rows.count);

	return writer->is_filtered ? hash_mixed(hash_mixed(hash, row->stream->number), exit_row) : hash;
}

static void put_entry(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
		      struct text *out)
{
	size_t mark_at = out->len, start = reserve_mark(out);

	put_duration_column(writer, row, out);
	size_t lead_size = out->len - start, brace_at = put_call(writer, formatter, row, out);

	put_mark(out->at + mark_at, &(struct mark){ .kind = MARK_ENTRY,
						    .subject = call_hash(writer, row, false),
						    .lead_size = (uint32_t)lead_size,
						    .brace_at = (uint32_t)(brace_at - start),
						    .size = (uint32_t)(out->len - start + strlen("\n")) });
}

static void put_exit(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
		     size_t line_start, struct text *out)
{
	struct text *columns = &formatter->scratch[0];

	columns->len = 0;
	text_add(columns, slice_from(text_slice(out), line_start));
	out->len = line_start;
	size_t leaf_start = reserve_mark(out);

	put_duration_column(writer, row, out);
	size_t own_start = out->len;

	text_add(out, text_slice(columns));
	put_duration_column(writer, row, out);
	put_call(writer, formatter, row, out);
	put_mark(out->at + line_start, &(struct mark){ .kind = MARK_EXIT,
						       .subject = call_hash(writer, row, true),
						       .lead_size = (uint32_t)(own_start - leaf_start),
						       .size = (uint32_t)(out->len - own_start + strlen("\n")) });
}

bool plugin_layout_text(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
			size_t line_start, struct text *out)
{
	const struct graph_fields *graph = &writer->graph_fields[row->type->number];
	const struct plugin_plan *plan = plugins_plan(formatter->trace->plugins, row->type);

	if (own_form_is_of_function(&plan->own_form) && writer->indents_functions)
		put_function(formatter, row, &plan->own_form, out);
	else if (!graph->function || plan->origin == ORIGIN_PLUGIN || row_has_chain(row))
		return false;
	else if (graph->began)
		put_exit(writer, formatter, row, line_start, out);
	else
		put_entry(writer, formatter, row, out);
	return true;
}

static void set_caller(struct caller_list *list, size_t depth, uint64_t name)
{
	if (!name || depth > DEEPEST)
		return;
	if (depth == list->names.count)
		vec_push(list->names, name);
	list->names.at[depth] = name;
}

/* A function goes under the outermost entry with its parent's name. Deeper entries are never cleared. */
static size_t depth_of_function(struct plugin_layout *layout, const struct mark *mark)
{
	while (layout->callers.count <= mark->cpu)
		vec_push(layout->callers, (struct caller_list){ 0 });
	struct caller_list *list = &layout->callers.at[mark->cpu];
	size_t depth = 0;

	while (depth < list->names.count && list->names.at[depth] != mark->parent)
		depth++;
	if (depth == list->names.count) {
		depth = 0;
		set_caller(list, 0, mark->parent);
	}
	set_caller(list, depth + 1, mark->subject);
	return depth;
}

static void release_held(struct plugin_layout *layout)
{
	text_add(&layout->settled, text_slice(&layout->held));
	layout->held.len = 0;
}

/* The held entry becomes a leaf: it gets its exit's duration, and a semicolon in place of its brace. */
static void release_as_leaf(struct plugin_layout *layout, struct slice duration)
{
	struct slice entry = text_slice(&layout->held), before_brace = { entry.at, layout->held_brace_at };

	text_add(&layout->settled, duration);
	text_add(&layout->settled, slice_from(before_brace, layout->held_lead_size));
	text_char(&layout->settled, ';');
	text_add(&layout->settled, slice_from(entry, before_brace.len + strlen(" {")));
	layout->held.len = 0;
}

/* @lines begins after the mark. Returns how much of it is dealt with. */
static size_t settle_mark(struct plugin_layout *layout, const struct mark *mark, struct slice lines)
{
	if (mark->kind == MARK_FUNCTION) {
		text_repeat(&layout->settled, ' ', (ptrdiff_t)depth_of_function(layout, mark) * FUNCTION_INDENT);
		return 0;
	}
	if (mark->kind == MARK_DIFFERENCE) {
		report_line_difference(mark->time, layout->has_shown_time ? layout->last_shown_time : NO_TIME,
				       &layout->settled);
		layout->last_shown_time = mark->time;
		layout->has_shown_time = true;
		return 0;
	}
	if (mark->kind == MARK_ENTRY) {
		text_add(&layout->held, (struct slice){ lines.at, mark->size });
		layout->held_call = mark->subject;
		layout->held_lead_size = mark->lead_size;
		layout->held_brace_at = mark->brace_at;
		return mark->size;
	}
	/* An exit that does not close the held entry keeps its own line. */
	if (!layout->held.len || layout->held_call != mark->subject)
		return mark->lead_size;
	release_as_leaf(layout, (struct slice){ lines.at, mark->lead_size });
	return mark->lead_size + mark->size;
}

struct slice plugin_layout_settle(struct plugin_layout *layout, struct slice lines)
{
	layout->settled.len = 0;
	while (lines.len) {
		const char *found = memchr(lines.at, MARK_BYTE, lines.len);
		struct slice plain = { lines.at, found ? (size_t)(found - lines.at) : lines.len };
		struct mark mark;

		if (!found && !layout->settled.len && !layout->held.len)
			return lines;
		if (plain.len)
			release_held(layout);
		text_add(&layout->settled, plain);
		if (!found)
			break;
		memcpy(&mark, found + 1, sizeof(mark));
		lines = slice_from(lines, plain.len + 1 + sizeof(mark));
		lines = slice_from(lines, settle_mark(layout, &mark, lines));
	}
	return text_slice(&layout->settled);
}

struct slice plugin_layout_finish(struct plugin_layout *layout)
{
	layout->settled.len = 0;
	release_held(layout);
	return text_slice(&layout->settled);
}

void plugin_layout_free(struct plugin_layout *layout)
{
	vec_each(list, layout->callers)
		vec_free(list->names);
	vec_free(layout->callers);
	text_free(&layout->held);
	text_free(&layout->settled);
}
