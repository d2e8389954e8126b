/* Reads one row as a state event, by the rule that the event map has bound to its type. */
#include "base/text/number.h"
#include "loader/kernel/context_flags.h"
#include "model/calls/tree.h"
#include "model/state/event_map_private.h"
#include "model/syscalls/numbers.h"

const char *const exec_context_names[EXEC_COUNT] = { "syscall", "work", "softirq", "hardirq", "timer", "function" };
const char *const status_names[STATUS_COUNT] = {
	"unknown", "running", "runnable", "sleeping", "uninterruptible", "dead"
};

static void print_label(const struct bound_rule *bound, struct formatter *formatter, const struct row *row,
			uint64_t value, struct text *out)
{
	const struct field *field = bound->fields[SLOT_NAME];
	struct printer *printer = formatter_printer(formatter, row);
	const struct symbol *symbol;
	const struct frame *frame;

	switch (field && field->kind == FIELD_STRING ? LABEL_SHOWN : bound->rule->label_source) {
	case LABEL_STEM:
		text_add(out, bound->stem);
		break;
	case LABEL_SYSCALL:
		syscall_print_name(
			syscall_numbered(formatter->trace, row->stream->source, SYSCALLS_NATIVE, (int64_t)value),
			(int64_t)value, out);
		break;
	case LABEL_SYMBOL:
		symbol = printer_function(printer, extend(value, field->size, false));
		frame = symbol ? NULL : formatter_user_frame(formatter, row, value);
		if (symbol)
			text_add(out, symbol->name);
		else if (frame)
			frame_print_name(frame, out);
		else if (!value && bound->rule->exec_context == EXEC_FUNCTION)
			text_string(out, UNKNOWN_FRAME);
		else
			text_prefixed_hex(out, extend(value, field->size, false));
		break;
	default:
		if (field->kind == FIELD_STRING || !print_shown_field(printer, row->type, field, row->payload, out))
			print_raw_field(printer, field, row->payload, out);
	}
}

static const struct known_label *make_label(struct event_map *event_map, const struct bound_rule *bound,
					    struct formatter *formatter, const struct row *row, uint64_t value,
					    uint64_t key)
{
	SCOPED(text) text = { 0 };

	print_label(bound, formatter, row, value, &text);
	if (bound->rule->kind != STATE_SWITCH)
		return labels_remember(&event_map->labels, row->type->number, key, text_slice(&text));
	enum prev_state prev_state = prev_state_read(bound->rule, row->type, bound->fields[SLOT_NAME], row->payload);

	return labels_remember_switch(&event_map->labels, row->type->number, value, text_slice(&text), prev_state);
}

/* A label is made once for each value of its field, or hash of its string. Returns NULL if the field is cut off. */
static inline const struct known_label *label_of(struct event_map *event_map, const struct bound_rule *bound,
						 struct formatter *formatter, const struct row *row)
{
	const struct field *field = bound->fields[SLOT_NAME];
	uint64_t value = 0;
	struct slice string;

	if (field && !(field->kind == FIELD_STRING ? field_string(field, row->payload, &string)
						   : field_integer(field, row->payload, &value)))
		return NULL;
	if (UNLIKELY(field && field->kind == FIELD_STRING))
		value = slice_hash(string);
	uint64_t key = bound->rule->label_source == LABEL_SYMBOL ? formatter_code_key(formatter, row, value) : value;
	const struct known_label *known = labels_recall(&event_map->labels, row->type->number, key);

	return LIKELY(known) ? known : make_label(event_map, bound, formatter, row, value, key);
}

static inline bool read_switch(const struct event_rule *rule, enum prev_state prev_state, struct state_event *event)
{
	static const struct {
		uint8_t status, signs;
	} effects[] = {
		[PREV_STATE_UNKNOWN] = { .status = STATUS_UNKNOWN },
		[PREV_STATE_RUNNABLE] = { .status = STATUS_RUNNABLE },
		[PREV_STATE_SLEEPING] = { .status = STATUS_SLEEPING },
		[PREV_STATE_UNINTERRUPTIBLE] = { .status = STATUS_UNINTERRUPTIBLE },
		[PREV_STATE_PARKED] = { .status = STATUS_SLEEPING, .signs = SIGN_PARKS },
		[PREV_STATE_DEAD] = { .status = STATUS_DEAD },
		[PREV_STATE_DEAD_OR_PARKED] = { .status = STATUS_DEAD, .signs = SIGN_DIES_OR_PARKS | SIGN_PARKS },
	};

	if (UNLIKELY(prev_state == PREV_STATE_NONE))
		return false;
	event->status = effects[prev_state].status;
	event->signs = effects[prev_state].signs;
	if (UNLIKELY(rule->lacks_prev_state)) {
		event->task = event->actor;
		event->label = NO_LABEL;
	}
	return true;
}

static uint32_t compat_label_of(struct event_map *event_map, const struct row *row, int32_t number)
{
	/* Labels are remembered by type and value. Bit 40 keeps these apart from those of the native calls. */
	uint64_t value = UINT64_C(1) << 40 | (uint32_t)number;
	const struct known_label *known = labels_recall(&event_map->labels, row->type->number, value);
	SCOPED(text) text = { 0 };

	if (LIKELY(known))
		return known->label;
	syscall_print_name(syscall_numbered(event_map->trace, row->stream->source, SYSCALLS_COMPAT, number), number,
			   &text);
	return labels_remember(&event_map->labels, row->type->number, value, text_slice(&text))->label;
}

/* raw_syscalls does not say which table of numbers a program uses, so that is guessed from its arguments. */
static inline void read_arguments(struct event_map *event_map, const struct field *field, const struct row *row,
				  struct state_event *event)
{
	if (UNLIKELY((size_t)field->offset + field->size > row->payload.len))
		return;
	for (size_t at = field->offset; at < (size_t)field->offset + field->size; at += sizeof(uint64_t)) {
		uint64_t argument = load_u64(row->payload.at + at, field->swap);

		if (argument_shows_64_bits(argument)) {
			event->signs = SIGN_64_BIT;
			return;
		}
		if (argument_shows_32_bits(argument))
			event->signs = SIGN_32_BIT;
	}
	event->compat_label = compat_label_of(event_map, row, event->other);
}

static inline bool read_call(const struct event_map *event_map, const struct bound_rule *bound, const struct row *row,
			     struct state_event *event)
{
	struct call_event call = { .duration = NO_DURATION };

	if (UNLIKELY(bound->needs_duration))
		graph_read(event_map->graph, row, &call);
	event->value = (uint64_t)call.duration;
	if (LIKELY(bound->fields[SLOT_OTHER]))
		return (uint32_t)event->other < DEEPEST_CALL;
	event->other = DEPTH_UNTOLD;
	/* Without a thread id, the calls of all threads would be taken for one's. */
	return row->task > 0;
}

static void read_context(const struct row *row, struct state_event *event)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	if (context.is_known)
		event->signs = context.flags & CONTEXT_IN_SOFTIRQ ? SIGN_IN_SOFTIRQ : SIGN_NOT_IN_SOFTIRQ;
	if (context.flags & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_NMI))
		event->signs |= SIGN_IN_HARDIRQ;
}

/* Reads what only some kinds of state event have. Returns false if it is no state event after all. */
static inline bool read_details(struct event_map *event_map, const struct bound_rule *bound, const struct row *row,
				const struct known_label *label, struct state_event *event)
{
	switch (event->kind) {
	case STATE_SWITCH:
		if (UNLIKELY(!bound->fields[SLOT_TASK]))
			event->task = TASK_UNKNOWN;
		return label && read_switch(bound->rule, label->prev_state, event);
	case STATE_ENTER:
	case STATE_LEAVE:
		if (!bound->fields[SLOT_OTHER])
			event->other = NUMBER_UNTOLD;
		if (bound->arguments)
			read_arguments(event_map, bound->arguments, row, event);
		else if (UNLIKELY(event->exec_context == EXEC_WORK))
			read_context(row, event);
		return true;
	case STATE_CALL:
	case STATE_RETURN:
		return read_call(event_map, bound, row, event);
	case STATE_FORK:
		if (!bound->fields[SLOT_OTHER])
			event->other = MAX(event->actor, 0);
		return true;
	case STATE_WAKING:
	case STATE_WAKEUP:
		read_context(row, event);
		return true;
	case STATE_ASLEEP:
		return event->value == bound->rule->asleep_value;
	default:
		return true;
	}
}

/* The wakeup tracers store a priority in an unsigned byte, where a deadline task's -1 does not fit. */
static void mark_as_of_tracer(struct state_event *event)
{
	event->signs |= SIGN_OF_TRACER;
	if (event->priority == UINT8_MAX)
		event->priority = -1;
	if (event->other_priority == UINT8_MAX)
		event->other_priority = -1;
}

bool event_map_read(struct event_map *event_map, struct formatter *formatter, const struct row *row,
		    struct state_event *event)
{
	const struct buffer *buffer = row->stream->buffer;
	const struct bound_rule *bound = &event_map->bound_rules[row->type->number];
	const struct event_rule *rule = bound->rule;
	const struct buffer_use *use = &event_map->buffers[buffer->number];
	uint64_t actor = (uint64_t)row->task;
	uint64_t slots[SLOT_NAME] = { [SLOT_PRIORITY] = (uint64_t)NO_PRIORITY,
				      [SLOT_OTHER_PRIORITY] = (uint64_t)NO_PRIORITY,
				      [SLOT_VALUE] = CPU_UNKNOWN };

	if (UNLIKELY(row->gap_row)) {
		*event = (struct state_event){ .position = row->position,
					       .value = use->losses,
					       .actor = TASK_UNKNOWN,
					       .cpu = row->event->cpu,
					       .source = (uint16_t)buffer->source->number,
					       .kind = STATE_LOSS };
		return use->losses;
	}
	/* In user space each process may have a buffer of its own, and those buffers are all used. */
	if (!rule ||
	    UNLIKELY(event_map->busiest_numbers.count &&
		     !(use->is_used && (rule_is_of_user_space(rule) ||
					is_busiest_buffer(event_map, row->type->number, row->event->cpu, buffer)))))
		return false;
	bool is_whole = !bound->actor || field_integer(bound->actor, row->payload, &actor);

	for (unsigned left = bound->slots; left; left &= left - 1)
		is_whole &=
			field_integer(bound->fields[__builtin_ctz(left)], row->payload, &slots[__builtin_ctz(left)]);
	const struct known_label *label = rule->label_source ? label_of(event_map, bound, formatter, row) : NULL;

	*event = (struct state_event){
		/* The row has only just been written, and a copy in larger pieces than that would stall. */
		.position = { .time = row->position.time,
			      .stream = row->position.stream,
			      .block = row->position.block,
			      .row = row->position.row },
		.value = slots[SLOT_VALUE],
		.actor = (int32_t)actor,
		.task = (int32_t)slots[SLOT_TASK],
		.other = (int32_t)slots[SLOT_OTHER],
		.label = label ? label->label : NO_LABEL,
		.priority = (int16_t)(slots[SLOT_PRIORITY] - (uint64_t)bound->priority_bias),
		.other_priority = (int16_t)(slots[SLOT_OTHER_PRIORITY] - (uint64_t)bound->other_priority_bias),
		.cpu = row->event->cpu,
		.source = (uint16_t)buffer->source->number,
		.kind = rule->kind,
		.exec_context = rule->exec_context,
	};
	if (UNLIKELY(rule->may_be_synthesized)) {
		/* A record that was made up for an existing task has time 0, plus any offset that the user gave. */
		is_whole &= row->event->time > row->stream->source->options.time_offset;
		event->actor = TASK_UNKNOWN;
	}
	if (UNLIKELY(!is_whole || (rule->label_source && !label)))
		return false;
	if (!read_details(event_map, bound, row, label, event))
		return false;
	if (UNLIKELY(rule->is_of_tracer))
		mark_as_of_tracer(event);
	return true;
}
