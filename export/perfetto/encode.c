#include "export/perfetto/encode.h"

#include "base/text/number.h"
#include "export/perfetto/wire_writer.h"
#include "loader/kernel/context_flags.h"

enum { KERNEL_MINOR_BITS = 20, MOST_FRAMES = 8192 };

/* The bits of prev_state in Linux 4.14 and later. */
enum {
	BIT_S = 1,
	BIT_D = 2,
	BIT_STOPPED = 4,
	BIT_TRACED = 8,
	BIT_X = 16,
	BIT_Z = 32,
	BIT_P = 64,
	BIT_I = 128,
	BIT_PREEMPTED = 256
};

struct encoder {
	const struct plan *plan;
	struct formatter *formatter;
	const struct row *row;
	struct text *out, *functions, *scratch;
	size_t body; /* where it starts in @out */
	uint16_t frames;
};

/* Leaves room for the index of a function, which as a stand-in always takes the longest varint. */
static void add_function(struct encoder *encoder, struct slice name, uint64_t offset_in_function)
{
	struct function_place place = { .offset = (uint32_t)(encoder->out->len - encoder->body),
					.name_size = (uint32_t)name.len,
					.offset_in_function = (uint32_t)MIN(offset_in_function, UINT32_MAX) };

	text_repeat(encoder->out, 0, LONGEST_VARINT);
	text_add(encoder->functions, (struct slice){ .at = (const char *)&place, .len = sizeof(place) });
	text_add(encoder->functions, name);
}

/* Ends a field that may hold functions, whose places move if its length takes more than a byte. */
static void end_field_with_functions(struct encoder *encoder, size_t start, size_t first_function)
{
	size_t before = encoder->out->len;
	struct function_place place;

	field_end(encoder->out, start);
	for (size_t at = first_function; at < encoder->functions->len; at += sizeof(place) + place.name_size) {
		memcpy(&place, encoder->functions->at + at, sizeof(place));
		place.offset += (uint32_t)(encoder->out->len - before);
		memcpy(encoder->functions->at + at, &place, sizeof(place));
	}
}

static const struct symbol *symbol_at(const struct encoder *encoder, const struct put *put, uint64_t address)
{
	struct printer *printer = formatter_printer(encoder->formatter, encoder->row);

	if (!address)
		return NULL;
	return put->is_entry ? printer_function(printer, address) : printer_symbol(printer, address);
}

/* Perfetto looks a function up by its exact index, so no offset is added in a field that Perfetto reads. */
static inline void add_value(struct encoder *encoder, const struct put *put, uint64_t value)
{
	const struct symbol *symbol =
		UNLIKELY(put->kind == PUT_FUNCTION || may_be_stand_in(value)) ? symbol_at(encoder, put, value) : NULL;

	uint64_t offset = symbol ? printer_relocate(&encoder->formatter->printer, value) - symbol->address : 0;

	if (symbol && !(offset >> STAND_IN_OFFSET_BITS))
		add_function(encoder, symbol->name, put->number < FIRST_OWN_FIELD ? 0 : offset);
	else
		text_varint(encoder->out, value);
}

static uint64_t device_of_user_space(uint64_t device)
{
	uint64_t major = device >> KERNEL_MINOR_BITS, minor = device & ((1 << KERNEL_MINOR_BITS) - 1);

	return (minor & 0xff) | major << 8 | (minor & ~UINT64_C(0xff)) << 12;
}

static inline bool put_integer(struct encoder *encoder, const struct put *put)
{
	uint64_t value;

	if (UNLIKELY(!field_integer(put->field, encoder->row->payload, &value)))
		return false;
	value -= (uint64_t)(int64_t)put->field->bias;
	if (LIKELY(put->kind == PUT_INTEGER && !may_be_stand_in(value))) {
		if (value || !put->skips_zero)
			put_number(encoder->out, put->number, value);
	} else if (put->kind == PUT_DEVICE) {
		put_number(encoder->out, put->number, device_of_user_space(value));
	} else {
		text_varint(encoder->out, WIRE_TAG(put->number, WIRE_VARINT));
		add_value(encoder, put, value);
	}
	return true;
}

static bool put_array(struct encoder *encoder, const struct put *put)
{
	size_t first_function = encoder->functions->len;
	struct slice bytes;

	if (!field_bytes(put->field, encoder->row->payload, &bytes))
		return false;
	size_t count = bytes.len / put->field->element_size;

	if (put->kind == PUT_ARGUMENTS) {
		for (size_t i = 0; i < count; i++)
			put_number(encoder->out, put->number,
				   extend(field_element(put->field, bytes, i), put->field->element_size, false));
		return true;
	}
	size_t start = field_begin(encoder->out, put->number);

	for (size_t i = 0; i < count; i++)
		add_value(encoder, put, field_element(put->field, bytes, i));
	end_field_with_functions(encoder, start, first_function);
	return true;
}

static void add_frame(struct encoder *encoder, const struct frame *frame)
{
	encoder->scratch->len = 0;
	frame_print_name(frame, encoder->scratch);
	add_function(encoder, text_slice(encoder->scratch), frame->name.len ? frame->offset : 0);
}

/* A sample with no chain has its address as its one frame. */
static void put_frames(struct encoder *encoder, const struct put *put)
{
	const struct row *row = encoder->row;
	size_t first_function = encoder->functions->len, start = field_begin(encoder->out, put->number);
	uint16_t count = 0;

	if (type_is_stack(row->type) || row_has_chain(row)) {
		struct frames frames = formatter_frames(encoder->formatter, row);

		for (const struct frame *frame; count < MOST_FRAMES && (frame = frames_next(&frames)); count++)
			add_frame(encoder, frame);
	} else if (row->type->role == ROLE_SAMPLE && row_sample(row)->place.ip) {
		add_frame(encoder, frame_at_place(formatter_printer(encoder->formatter, row), &row_sample(row)->place));
		count++;
	}
	end_field_with_functions(encoder, start, first_function);
	if (put->number == OWN_FIELD_CHAIN)
		encoder->frames = count;
}

/* Returns a switch's state, and puts its letters into the scratch text. They are empty if the state is not known. */
static enum prev_state read_state(struct encoder *encoder, const struct field *field)
{
	static const char *const usual[] = {
		[PREV_STATE_RUNNABLE] = "R", [PREV_STATE_SLEEPING] = "S", [PREV_STATE_UNINTERRUPTIBLE] = "D",
		[PREV_STATE_PARKED] = "P",   [PREV_STATE_DEAD] = "X",	  [PREV_STATE_NONE] = NULL
	};
	const struct row *row = encoder->row;
	enum prev_state state = prev_state_read(encoder->plan->rule, row->type, field, row->payload);
	struct text *letters = encoder->scratch;

	letters->len = 0;
	if (!usual[state])
		return state;
	print_field(formatter_printer(encoder->formatter, row), row->type, field, row->payload, letters);
	if (!letters->len || letters->at[0] <= '9') {
		letters->len = 0;
		text_string(letters, usual[state]);
	}
	return state;
}

static uint64_t state_bits(enum prev_state state, struct slice letters)
{
	switch (state) {
	case PREV_STATE_RUNNABLE:
		return slice_contains(letters, "+") ? BIT_PREEMPTED : 0;
	case PREV_STATE_UNINTERRUPTIBLE:
		return BIT_D;
	case PREV_STATE_PARKED:
		return BIT_P;
	case PREV_STATE_DEAD:
		return slice_contains(letters, "Z") ? BIT_Z : BIT_X;
	default:
		break;
	}
	if (slice_contains(letters, "I") || slice_contains(letters, "N"))
		return BIT_I;
	if (slice_is(letters, "T") || slice_is(letters, "t"))
		return slice_is(letters, "T") ? BIT_STOPPED : BIT_TRACED;
	return BIT_S;
}

static void write_function_name(struct encoder *encoder, const struct put *put)
{
	uint64_t address = 0;

	field_integer(put->field, encoder->row->payload, &address);
	const struct symbol *symbol = symbol_at(encoder, put, address);

	if (symbol)
		text_add(encoder->out, symbol->name);
	else
		text_prefixed_hex(encoder->out, address);
}

/* Writes a value that is made as text. */
static void put_made_text(struct encoder *encoder, const struct put *put)
{
	struct formatter *formatter = encoder->formatter;
	const struct row *row = encoder->row;
	struct text *out = encoder->out;
	size_t start = field_begin(out, put->number);

	if (put->kind == PUT_TASK_NAME) {
		const struct name_answer *answer = &formatter_row_label(formatter, row)->answer;

		text_string(out, answer->is_known ? answer->name.text : "");
	} else if (put->kind == PUT_STEM) {
		text_add(out, encoder->plan->stem);
	} else if (put->kind == PUT_STATE_LETTERS) {
		read_state(encoder, put->field);
		text_add(out, text_slice(encoder->scratch));
	} else if (put->kind == PUT_FUNCTION_NAME) {
		write_function_name(encoder, put);
	} else if (put->kind == PUT_FRAME_NAMES) {
		frames_print(formatter_frames(formatter, row), "", " <- ", out);
	} else if (put->kind == PUT_SHOWN) {
		print_field(formatter_printer(formatter, row), row->type, put->field, row->payload, out);
	} else {
		formatter_text(formatter, row, out);
	}
	field_end(out, start);
}

static bool put_rare_value(struct encoder *encoder, const struct put *put)
{
	const struct row *row = encoder->row;
	uint64_t bits;
	double real;

	switch (put->kind) {
	case PUT_ARRAY:
	case PUT_ARGUMENTS:
		return put_array(encoder, put);
	case PUT_REAL:
		if (!field_real(put->field, row->payload, &real))
			return false;
		memcpy(&bits, &real, sizeof(bits));
		put_fixed64(encoder->out, put->number, bits);
		return true;
	case PUT_STATE_BITS: {
		enum prev_state state = read_state(encoder, put->field);

		put_number(encoder->out, put->number, state_bits(state, text_slice(encoder->scratch)));
		return true;
	}
	case PUT_CONSTANT:
		put_number(encoder->out, put->number, put->constant);
		return true;
	case PUT_PERIOD:
		put_number(encoder->out, put->number, row_sample(row)->period);
		return true;
	case PUT_FRAMES:
		put_frames(encoder, put);
		return true;
	default:
		put_made_text(encoder, put);
		return true;
	}
}

/* Returns false if the field lies outside the payload. */
static inline bool put_value(struct encoder *encoder, const struct put *put)
{
	struct slice bytes;

	if (LIKELY(put->kind <= PUT_DEVICE))
		return put_integer(encoder, put);
	if (put->kind != PUT_STRING && put->kind != PUT_BYTES)
		return put_rare_value(encoder, put);
	if (!field_bytes(put->field, encoder->row->payload, &bytes))
		return false;
	put_bytes(encoder->out, put->number, put->kind == PUT_STRING ? slice_until_nul(bytes) : bytes);
	return true;
}

static inline bool put_body(struct encoder *encoder)
{
	text_add_padded(encoder->out, encoder->plan->prefix);
	vec_each(put, encoder->plan->puts) {
		size_t first_function = encoder->functions->len, start = 0;

		if (put->generic_name.len) {
			start = field_begin(encoder->out, GENERIC_FIELD);
			text_add_padded(encoder->out, put->generic_name);
		}
		if (UNLIKELY(!put_value(encoder, put)))
			return false;
		if (start)
			end_field_with_functions(encoder, start, first_function);
	}
	return true;
}

static void put_loss(const struct gap_row *gap_row, struct text *out)
{
	put_number(out, OWN_FIELD_TYPE, OWN_TYPE_OF_LOSS);
	put_signed(out, OWN_LOSS_COUNT, gap_row->damage ? 0 : gap_row->lost + 1);
	put_number(out, OWN_LOSS_IS_REPEAT, gap_row->is_repeat);
}

static int32_t task_in(const struct field *field, const struct row *row)
{
	uint64_t task;

	return field && field_integer(field, row->payload, &task) ? (int32_t)task : TASK_UNKNOWN;
}

static int32_t detail_of(const struct plan *plan, const struct row *row)
{
	if (plan->role == PLAN_SWITCH)
		return task_in(plan->next_task, row);
	if (plan->role != PLAN_WAKING && plan->role != PLAN_WAKEUP)
		return 0;
	struct context_flags context = context_flags_of(row->type, row->payload);

	return context.is_known ? context.flags : FLAGS_UNKNOWN;
}

static int32_t process_of(const struct row *row)
{
	if (UNLIKELY(row->type->has_frames) && row_sample(row)->place.process > 0)
		return row_sample(row)->place.process;
	return task_in(row->type->process, row);
}

/* Several buffers may have recorded one event, and Perfetto must draw it only once. */
static bool is_duplicate(const struct plans *plans, struct formatter *formatter, const struct row *row)
{
	const struct recording *recording = row->stream->recording;
	struct state_event event;

	return recording->buffers.count > recording->sources.count && plans->by_type[row->type->number].is_drawn &&
	       !event_map_read(plans->event_map, formatter, row, &event);
}

static void count_changes(const struct plan *plan, const struct row *row, struct omissions *omissions)
{
	if (UNLIKELY(row->event->cpu == CPU_UNKNOWN) && plan->number != OWN_MESSAGE)
		omit(omissions, OMITTED_CPU_AS_ZERO);
	if (UNLIKELY(row->event->time != row->position.time))
		omit(omissions, row->event->time == NO_TIME ? OMITTED_TIME_MADE_UP : OMITTED_OUT_OF_ORDER);
	if (UNLIKELY(plan->drops_sample_parts))
		omit(omissions, OMITTED_SAMPLE_PARTS);
	if (UNLIKELY(row->stream->buffer->is_in_ticks))
		omit(omissions, OMITTED_TICKS_IN_VIEWER);
}

static bool encode_event(const struct plans *plans, struct omissions *omissions, struct encoder *encoder,
			 struct record_head *head)
{
	const struct row *row = encoder->row;

	if (UNLIKELY(row->type->is_side_band))
		return omit(omissions, OMITTED_SIDE_BAND);
	if (UNLIKELY(row->position.time == NO_TIME || row->stream->buffer->has_no_time))
		return omit(omissions, OMITTED_NO_TIME);
	if (UNLIKELY(row->position.time < 0))
		return omit(omissions, OMITTED_NEGATIVE_TIME);
	if (UNLIKELY(!put_body(encoder)))
		return omit(omissions, OMITTED_MISFIT);
	*head = (struct record_head){ .detail = detail_of(encoder->plan, row),
				      .subject = task_in(encoder->plan->subject, row),
				      .process = process_of(row),
				      .frames = encoder->frames,
				      .is_hidden = is_duplicate(plans, encoder->formatter, row) };
	count_changes(encoder->plan, row, omissions);
	return true;
}

bool perfetto_encode(const struct plans *plans, struct omissions *omissions, struct formatter *formatter,
		     const struct row *row, struct encoded_event *encoded_event, struct text *out)
{
	struct record_head head = { 0 };
	size_t start = out->len;
	struct encoder encoder = { .plan = &plans->by_type[row->type->number],
				   .formatter = formatter,
				   .row = row,
				   .out = out,
				   .functions = &formatter->scratch[0],
				   .scratch = &formatter->scratch[1],
				   .body = start + sizeof(head) };
	uint64_t actor;

	encoder.functions->len = 0;
	text_room(out, sizeof(head));
	out->len += sizeof(head);
	encoded_event->time = MAX(row->position.time, 0);
	if (UNLIKELY(row->gap_row)) {
		if (row->gap_row->damage)
			omit(omissions, OMITTED_DAMAGE);
		if (row->position.time == NO_TIME)
			encoded_event->time = NO_TIME;
		encoded_event->type = LOSS_RECORD;
		put_loss(row->gap_row, out);
	} else if (!encode_event(plans, omissions, &encoder, &head)) {
		return false;
	}
	if (UNLIKELY(encoder.plan->actor) && field_integer(encoder.plan->actor, row->payload, &actor))
		encoded_event->task = (int32_t)actor;
	head.body_size = (uint32_t)(out->len - encoder.body);
	memcpy(out->at + start, &head, sizeof(head));
	if (UNLIKELY(encoder.functions->len))
		text_add(out, text_slice(encoder.functions));
	return true;
}
