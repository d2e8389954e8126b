#include "report/detail.h"

#include <inttypes.h>
#include <time.h>

#include "loader/binaries/source_lines.h"
#include "loader/event/elements.h"
#include "loader/kernel/context_flags.h"
#include "loader/kernel/syscalls.h"
#include "loader/message/message.h"
#include "model/brief/brief.h"
#include "model/messages.h"
#include "model/times.h"
#include "report/missing_names.h"

enum { MAX_ERRNO = 4095, MOST_BYTES_SHOWN = 65536, MOST_ELEMENTS_LISTED = 16 };

static void describe_date(const struct row *row, struct property_list *properties)
{
	const struct source *source = row->stream->source;
	int64_t recorded =
		time_difference(row->event->time, source->options.raw_times ? 0 : source->options.time_offset);
	int64_t since_1970;
	struct tm parts;
	char date[sizeof("1970-01-01 00:00:00")];

	if (source->provenance.knows_time_of_day && row->event->time != NO_TIME &&
	    !__builtin_add_overflow(recorded, source->provenance.time_of_day_offset, &since_1970) && since_1970 >= 0 &&
	    gmtime_r(&(time_t){ (time_t)(since_1970 / SECOND) }, &parts) &&
	    strftime(date, sizeof(date), "%F %T", &parts))
		property_list_add(properties, 0, "Date", "%s.%09d UTC", date, (int)(since_1970 % SECOND));
}

static void describe_texts(struct formatter *formatter, const struct row *row, struct property_list *properties)
{
	SCOPED(text) brief = { 0 };
	SCOPED(text) text = { 0 };

	brief_print(formatter, row, &brief);
	formatter_text(formatter, row, &text);
	if (brief.len && !slice_equal(text_slice(&brief), text_slice(&text)))
		property_list_add(properties, 0, "Brief", "%s", text_terminated(&brief));
	if (text.len)
		property_list_add(properties, 0, "Text", "%s", text_terminated(&text));
	if (formatter_plugin_text(formatter, row, &text)) {
		const char *plugin = plugins_plan(formatter->trace->plugins, row->type)->plugin;

		property_list_toned(property_list_add(properties, 0, "Text from",
						      "libtraceevent's %s; -N shows the print format's",
						      plugin[0] ? plugin : "plugins"),
				    TONE_QUIET);
	}
}

static void describe_place(struct formatter *formatter, const struct row *row, struct property_list *properties)
{
	const struct buffer *buffer = row->stream->buffer;
	struct context_flags context = context_flags_of(row->type, row->payload);
	SCOPED(text) text = { 0 };

	type_full_name(row->type, &text);
	property_list_toned(
		property_list_add(properties, 0, "Event", "%s (id %" PRIu32 ")", text_terminated(&text), row->type->id),
		TONE_HEADING);
	if (row->event->time != NO_TIME)
		property_list_add(properties, 0, "Time", "%s%s", time_text(row->event->time, buffer->is_in_ticks).text,
				  row->event->time == row->position.time ? "" : ", out of step with its neighbours");
	describe_date(row, properties);
	if (recording_has_several(row->stream->recording))
		property_list_add(properties, 0, "File", "%s", row->stream->source->path);
	text.len = 0;
	formatter_task(formatter, row, &text);
	if (!formatter_row_label(formatter, row)->answer.is_final)
		text_string(&text, " (provisional)");
	if (row_sample(row) && row_sample(row)->place.process > 0 && row_sample(row)->place.process != row->task)
		text_printf(&text, " of process %" PRId32, row_sample(row)->place.process);
	if (row->event->cpu != CPU_UNKNOWN)
		text_printf(&text, " on CPU %u", row->event->cpu);
	if (buffer->name[0])
		text_printf(&text, ", in buffer %s", buffer->name);
	property_list_add(properties, 0, "Task", "%s", text_terminated(&text));
	text.len = 0;
	if (context.is_known) {
		context_flags_letters(context, &text);
		text_string(&text, "  ");
		context_flags_words(context, &text);
		property_list_add(properties, 0, "Flags", "%s", text_terminated(&text));
	}
	if (!type_is_stack(row->type))
		describe_texts(formatter, row, properties);
}

static const char *error_name(const struct source *source, const struct field *field, int64_t value)
{
	bool is_error = field->is_signed && value < 0 && value >= -MAX_ERRNO &&
			(strcmp(field->name, "ret") == 0 || strcmp(field->name, "retval") == 0);

	return is_error && !errno_may_differ(source, (int)-value) ? strerrorname_np((int)-value) : NULL;
}

/* Adds the forms of a number that @out does not show yet, in brackets: its errno name, its decimal and its hex. */
static void explain_integer(const struct source *source, const struct field *field, uint64_t value, struct text *out)
{
	SCOPED(text) decimal = { 0 };
	SCOPED(text) hex = { 0 };
	const char *error = error_name(source, field, (int64_t)value);
	size_t start = out->len;

	text_integer(&decimal, value, field->is_signed);
	text_prefixed_hex(&hex, extend(value, field->size, false));
	bool wants_decimal = !field->is_pointer && !slice_equal(text_slice(&decimal), text_slice(out)) &&
			     (field->is_signed || value >> 48 == 0);
	bool wants_hex = !slice_equal(text_slice(&hex), text_slice(out)) && value > 9;

	if (error)
		text_printf(out, ", -%s", error);
	if (wants_decimal)
		text_printf(out, ", %s", text_terminated(&decimal));
	if (wants_hex)
		text_printf(out, ", %s", text_terminated(&hex));
	if (out->len > start) {
		memcpy(out->at + start, " (", 2);
		text_insert_fill(out, start, ' ', 1);
		text_char(out, ')');
	}
}

static struct property *describe_value(struct formatter *formatter, const struct row *row, const struct field *field,
				       struct property_list *properties)
{
	SCOPED(text) text = { 0 };
	uint64_t value;

	print_field(formatter_printer(formatter, row), row->type, field, row->payload, &text);
	if (field->kind == FIELD_INTEGER && field_integer(field, row->payload, &value) && !may_be_stand_in(value)) {
		/* A sample's text has its function already. */
		bool is_address = row->type->role != ROLE_SAMPLE && (field->is_pointer || field == row->type->address);
		const struct frame *frame = is_address ? formatter_user_frame(formatter, row, value) : NULL;

		explain_integer(row->stream->source, field, value, &text);
		if (frame && frame->name.len) {
			text_string(&text, "  ");
			frame_print_fully(frame, &text);
		}
	}
	struct property *added = property_list_add(properties, field->place == PLACE_ELEMENT ? 2 : 1, field->name, "%s",
						   text.len ? text_terminated(&text) : "\"\"");

	property_list_link(added, LINK_FIELD, 0);
	return added;
}

/* Gives each element a row to filter on, unless there are many, or they are only bytes or stack frames. */
static void describe_elements(struct formatter *formatter, const struct row *row, const struct field *array,
			      struct property_list *properties)
{
	const struct event_type *type = row->type;
	uint64_t value;

	if (type_is_stack(type) || !field_has_elements(type, array) || element_of(type, array, 0)->size == 1 ||
	    field_integer(element_of(type, array, MOST_ELEMENTS_LISTED), row->payload, &value))
		return;
	for (size_t i = 0; field_integer(element_of(type, array, i), row->payload, &value); i++)
		describe_value(formatter, row, element_of(type, array, i), properties);
}

static void describe_field(struct formatter *formatter, const struct row *row, const struct field *field,
			   struct property_list *properties)
{
	bool is_common = field < row->type->fields + row->type->common_count;
	struct field resolved;

	field = formatter_field(formatter, row, field, &resolved);
	if (!field)
		return;
	describe_value(formatter, row, field, properties)->tone = is_common ? TONE_QUIET : TONE_PLAIN;
	describe_elements(formatter, row, field, properties);
}

static bool note_key(void *keys, const struct message_value *found)
{
	string_table_add(keys, found->key);
	return true;
}

static void describe_message(struct formatter *formatter, const struct row *row, struct property_list *properties)
{
	SCOPED(string_table) keys = { 0 };

	if (!type_is_message(row->type))
		return;
	struct message_field layout = message_layout(row->type);

	message_visit(&layout, row->payload, note_key, &keys);
	vec_each(key, keys.all) {
		const struct field *field = trace_field(formatter->trace, row->type, *key);

		if (field && field->place == PLACE_MESSAGE && !field_is_absent(field, row->payload))
			describe_value(formatter, row, field, properties);
	}
}

/* Each has the name by which a filter finds it. */
static void describe_arguments(struct formatter *formatter, const struct row *row, struct property_list *properties)
{
	struct call call = formatter_call(formatter, row);

	if (call.argument_count)
		property_list_toned(property_list_add(properties, 0, "", "Arguments"), TONE_HEADING);
	for (unsigned i = 0; i < call.argument_count; i++) {
		const struct parameter *parameter = &call.prototype->parameters[i];
		SCOPED(text) name = { 0 };
		struct field resolved = { 0 };

		argument_spell(row->type, parameter, &name);
		if (formatter_field(formatter, row, argument_placeholder(row->type, text_slice(&name), true),
				    &resolved))
			describe_value(formatter, row, &resolved, properties);
		else
			property_list_add(properties, 1, parameter->field.name,
					  "?  (no register holds it as a number)");
	}
}

static const char *stack_title(const struct row *row)
{
	if (row_has_chain(row))
		return "Call chain";
	return row->type->role == ROLE_KERNEL_STACK ? "Kernel stack" : "User stack";
}

/* A return address is that of the instruction after the call, which may be on another line. */
static void describe_source(const struct frame *frame, bool is_return_address, int width,
			    struct property_list *properties)
{
	enum { BEFORE_NAME = sizeof("    stl_vector.h:1234 in inlined "), SHORTEST_NAME = 32 };
	SCOPED(text) lines = { 0 };

	source_lines_print(frame->binary, frame->file_offset - is_return_address,
			   (size_t)MAX(width - BEFORE_NAME, SHORTEST_NAME), &lines);
	for (struct slice rest = text_slice(&lines); rest.len;) {
		struct slice line = slice_cut(&rest, '\n');

		property_list_toned(property_list_add(properties, 2, "", "%.*s", SLICE_ARGS(line)), TONE_QUIET);
	}
}

struct stack_description {
	struct property_list *properties;
	struct idmap explained; /* the binaries whose lack of names has been told */
	int width;
	bool has_user_frame;
};

static void describe_frame(struct stack_description *stack, const struct frame *frame)
{
	SCOPED(text) text = { 0 };
	uint32_t explained_before = stack->explained.count;

	frame_print_within(frame, (size_t)MAX(stack->width - (int)sizeof("    "), 0), &text);
	property_list_add(stack->properties, 1, "", "%s", text_terminated(&text));
	if (!frame->binary)
		return;
	describe_source(frame, stack->has_user_frame, stack->width, stack->properties);
	stack->has_user_frame = true;
	text.len = 0;
	if (!frame->name.len && idmap_add(&stack->explained, (uintptr_t)frame->binary) == explained_before &&
	    missing_names_explain(frame->binary, &text))
		property_list_toned(property_list_add(stack->properties, 2, "", "%s", text_terminated(&text)),
				    TONE_TROUBLE)
			->is_prose = true;
}

static void describe_stack(struct formatter *formatter, const struct row *row, int width,
			   struct property_list *properties)
{
	struct frames frames = formatter_frames(formatter, row);
	struct stack_description stack = { .properties = properties, .width = width };

	property_list_toned(property_list_add(properties, 0, "", "%s", stack_title(row)), TONE_HEADING);
	for (const struct frame *frame; (frame = frames_next(&frames));)
		describe_frame(&stack, frame);
	idmap_free(&stack.explained);
}

/* A sample with no call chain still has the place where it was taken. */
static void describe_sampled_place(struct formatter *formatter, const struct row *row, int width,
				   struct property_list *properties)
{
	const struct frame *frame = frame_at_place(formatter_printer(formatter, row), &row_sample(row)->place);
	struct stack_description stack = { .properties = properties, .width = width };

	if (!frame->binary)
		return;
	property_list_toned(property_list_add(properties, 0, "", "Code"), TONE_HEADING);
	describe_frame(&stack, frame);
	idmap_free(&stack.explained);
}

/* An event may be followed by a kernel stack and a user stack. */
static void describe_stacks(struct formatter *formatter, const struct row *row, int width,
			    struct property_list *properties)
{
	SCOPED(held_row) next = { 0 };
	struct position at = row->position;

	if (type_is_stack(row->type) || row_has_chain(row)) {
		describe_stack(formatter, row, width, properties);
		return;
	}
	if (row_sample(row) && row_sample(row)->place.ip)
		describe_sampled_place(formatter, row, width, properties);
	for (int kinds = 2; kinds && trace_neighbour(formatter->trace, at, FORWARD, &next) &&
			    type_is_stack(next.row.type) && next.row.task == row->task;
	     kinds--) {
		describe_stack(formatter, &next.row, width, properties);
		at = next.row.position;
	}
}

static void describe_bytes(struct slice payload, int width, struct property_list *properties)
{
	size_t per_line = width >= 76 ? 16 : 8;
	SCOPED(text) line = { 0 };

	property_list_toned(property_list_add(properties, 0, "", "%zu bytes", payload.len), TONE_HEADING);
	for (size_t at = 0; at < MIN(payload.len, MOST_BYTES_SHOWN); at += per_line) {
		struct slice bytes = { payload.at + at, MIN(payload.len - at, per_line) };

		line.len = 0;
		text_hex_bytes(&line, bytes, ' ');
		text_repeat(&line, ' ', (ptrdiff_t)(3 * per_line + 1 - line.len));
		for (size_t i = 0; i < bytes.len; i++)
			text_char(&line, (char)(bytes.at[i] >= ' ' && bytes.at[i] <= '~' ? bytes.at[i] : '.'));
		property_list_add(properties, 1, "", "%04zx  %s", at, text_terminated(&line));
	}
}

void detail_describe(struct formatter *formatter, const struct row *row, int width, struct property_list *properties)
{
	const struct event_type *type = row->type;

	if (row->gap_row) {
		SCOPED(text) text = { 0 };

		gap_row_describe(row->stream, row->gap_row, &text);
		property_list_add(properties, 0, row->gap_row->damage ? "Damage" : "Loss", "%s",
				  text_terminated(&text));
		if (!row->gap_row->damage)
			property_list_add(
				properties, 0, "Cause",
				"The ring buffer filled before it was read. A larger one helps: -b for trace-cmd, -m "
				"for perf, --subbuf-size for LTTng.");
		return;
	}
	describe_place(formatter, row, properties);
	describe_arguments(formatter, row, properties);
	property_list_toned(property_list_add(properties, 0, "", "Fields"), TONE_HEADING);
	for (unsigned i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[(i + type->common_count) % type->field_count];

		if (field == type->fields)
			describe_message(formatter, row, properties);
		if (field != type->text && !field_is_absent(field, row->payload))
			describe_field(formatter, row, field, properties);
	}
	describe_stacks(formatter, row, width, properties);
	/* The bytes are shown only if they are the file's own. Other payloads are made up by their reader. */
	if (type->role != ROLE_SAMPLE && !type->lists_fields &&
	    row->stream->buffer->target == &row->stream->source->target)
		describe_bytes(row->payload, width, properties);
}
