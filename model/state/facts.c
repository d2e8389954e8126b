/* Reading one row as a fact. */
#include <inttypes.h>

#include "base/number.h"
#include "loader/event/context_flags.h"
#include "loader/syscalls.h"
#include "model/state/readings.h"

/* Of the statuses in LTTng's dump, the one that is sure: it does not tell a task that runs from one that could. */
enum { DUMPED_AS_WAITING = 5 };

static void name_syscall(const struct row *row, enum syscall_table table, int64_t number, struct text *out)
{
	if (!syscall_name(row->stream->source, table, number, out))
		text_printf(out, "syscall_%" PRId64, number);
}

static void word(const struct reading *reading, struct scribe *scribe, const struct row *row, uint64_t value,
		 struct text *out)
{
	const struct field *field = reading->fields[SLOT_NAME];
	struct printer *printer = scribe_printer(scribe, row);
	const struct symbol *symbol;

	switch (field && field->kind == FIELD_STRING ? WORDING_SHOWN : reading->term->wording) {
	case WORDING_STEM:
		text_add(out, reading->stem);
		break;
	case WORDING_SYSCALL:
		name_syscall(row, SYSCALLS_NATIVE, (int64_t)value, out);
		break;
	case WORDING_SYMBOL:
		symbol = printer_symbol(printer, extend(value, field->size, false));
		if (symbol)
			text_add(out, symbol->name);
		else
			text_prefixed_hex(out, extend(value, field->size, false));
		break;
	default:
		if (field->kind == FIELD_STRING || !print_shown_field(printer, row->type, field, row->payload, out))
			print_raw_field(printer, field, row->payload, out);
	}
}

static inline const struct known_label *label_of(struct vocabulary *vocabulary, const struct reading *reading,
						 struct scribe *scribe, const struct row *row)
{
	const struct field *field = reading->fields[SLOT_NAME];
	uint64_t value = 0;
	struct span string;

	if (field && !(field->kind == FIELD_STRING ? field_string(field, row->payload, &string)
						   : field_integer(field, row->payload, &value)))
		return NULL;
	if (UNLIKELY(field && field->kind == FIELD_STRING))
		value = span_hash(string);
	const struct known_label *known = labels_recall(&vocabulary->labels, row->type->number, value);

	if (LIKELY(known))
		return known;
	SCOPED(text) text = { 0 };

	word(reading, scribe, row, value, &text);
	return labels_remember(&vocabulary->labels, row->type->number, value, text_span(&text));
}

/* The letters are the recording's own, as the bits behind them differ between kernels. */
static bool read_switch(struct vocabulary *vocabulary, const struct reading *reading, const struct row *row,
			const struct known_label *letters, struct fact *fact)
{
	/* perf tells of each switch twice, as "in" and as "out" or "preempted", and has no letters. */
	if (UNLIKELY(!reading->fields[SLOT_TASK])) {
		fact->task = fact->actor;
		fact->label = NO_LABEL;
		fact->status = letters->initial == 'p' ? STATUS_RUNNABLE : STATUS_SLEEPING;
		return letters->initial != 'i';
	}
	if (letters->initial == 'P')
		fact->signs |= SIGN_PARKS;
	switch (letters->initial) {
	case 'R':
	case '0':
		fact->status = STATUS_RUNNABLE;
		break;
	case 'D':
		/* With "no load", it is what later kernels call idle. */
		fact->status = strchr(labels_text(&vocabulary->labels, letters->label), 'N') ? STATUS_SLEEPING
											     : STATUS_UNINTERRUPTIBLE;
		break;
	case 'x':
		/* trace-cmd's plugin has the letters of old kernels, and writes this one for a thread that parks. */
		fact->signs |= row->type->text ? SIGN_DIES_OR_PARKS | SIGN_PARKS : 0;
		fact->status = STATUS_DEAD;
		break;
	case 'X':
	case 'Z':
		fact->status = STATUS_DEAD;
		break;
	default:
		fact->status = letters->initial > '9' ? STATUS_SLEEPING : STATUS_UNKNOWN;
	}
	return true;
}

/* A 32-bit program's stack and libraries lie just under 4 GiB. The numbers above these pass for small negative ones. */
#define LOWEST_32_BIT_SIGN UINT64_C(0xf7000000)
#define HIGHEST_32_BIT_SIGN UINT64_C(0xffffe000)

static uint32_t compat_label_of(struct vocabulary *vocabulary, const struct row *row, int32_t number)
{
	/* A label is remembered by its type and value, and no call has such a number. */
	uint64_t value = UINT64_C(1) << 40 | (uint32_t)number;
	const struct known_label *known = labels_recall(&vocabulary->labels, row->type->number, value);
	SCOPED(text) text = { 0 };

	if (LIKELY(known))
		return known->label;
	name_syscall(row, SYSCALLS_COMPAT, number, &text);
	return labels_remember(&vocabulary->labels, row->type->number, value, text_span(&text))->label;
}

static inline void read_arguments(struct vocabulary *vocabulary, const struct field *field, const struct row *row,
				  struct fact *fact)
{
	if (UNLIKELY((size_t)field->offset + field->size > row->payload.len))
		return;
	for (size_t at = field->offset; at < (size_t)field->offset + field->size; at += sizeof(uint64_t)) {
		uint64_t argument = load_u64(row->payload.at + at, field->swap);

		if (argument > UINT32_MAX) {
			fact->signs = SIGN_64_BIT;
			return;
		}
		if (argument >= LOWEST_32_BIT_SIGN && argument < HIGHEST_32_BIT_SIGN)
			fact->signs = SIGN_32_BIT;
	}
	fact->compat_label = compat_label_of(vocabulary, row, fact->other);
}

static inline bool read_call(const struct vocabulary *vocabulary, const struct reading *reading, const struct row *row,
			     struct fact *fact)
{
	struct call_event call = { .duration = NO_DURATION };

	if (UNLIKELY(reading->needs_duration))
		graph_read(vocabulary->graph, row, &call);
	fact->value = (uint64_t)call.duration;
	if (LIKELY(reading->fields[SLOT_OTHER]))
		return (uint32_t)fact->other < DEEPEST_CALL;
	fact->other = DEPTH_UNTOLD;
	/* Without a thread id, the calls of all threads would be taken for one's. */
	return row->task > 0;
}

static void read_context(const struct row *row, struct fact *fact)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	if (context.is_known)
		fact->signs = context.flags & CONTEXT_IN_SOFTIRQ ? SIGN_IN_SOFTIRQ : SIGN_NOT_IN_SOFTIRQ;
	if (context.flags & (CONTEXT_IN_HARDIRQ | CONTEXT_IN_NMI))
		fact->signs |= SIGN_IN_HARDIRQ;
}

/* What only some kinds of fact have. False if it is no fact after all. */
static inline bool read_particulars(struct vocabulary *vocabulary, const struct reading *reading, const struct row *row,
				    const struct known_label *label, struct fact *fact)
{
	switch (fact->kind) {
	case FACT_SWITCH:
		return label && read_switch(vocabulary, reading, row, label, fact);
	case FACT_ENTER:
	case FACT_LEAVE:
		if (!reading->fields[SLOT_OTHER])
			fact->other = NUMBER_UNTOLD;
		if (reading->arguments)
			read_arguments(vocabulary, reading->arguments, row, fact);
		else if (UNLIKELY(fact->mode == MODE_WORK))
			read_context(row, fact);
		return true;
	case FACT_CALL:
	case FACT_RETURN:
		return read_call(vocabulary, reading, row, fact);
	case FACT_FORK:
		if (!reading->fields[SLOT_OTHER])
			fact->other = MAX(fact->actor, 0);
		return true;
	case FACT_WAKING:
	case FACT_WAKEUP:
		read_context(row, fact);
		return true;
	case FACT_ASLEEP:
		return fact->value == DUMPED_AS_WAITING;
	default:
		return true;
	}
}

bool vocabulary_read(struct vocabulary *vocabulary, struct scribe *scribe, const struct row *row, struct fact *fact)
{
	const struct buffer *buffer = row->stream->buffer;
	const struct reading *reading = &vocabulary->readings[row->type->number];
	const struct term *term = reading->term;
	const struct buffer_use *use = &vocabulary->buffers[buffer->number];
	uint64_t actor = (uint64_t)row->task;
	uint64_t slots[SLOT_NAME] = { [SLOT_PRIORITY] = (uint64_t)NO_PRIORITY,
				      [SLOT_OTHER_PRIORITY] = (uint64_t)NO_PRIORITY,
				      [SLOT_VALUE] = CPU_UNKNOWN };

	if (UNLIKELY(row->mark)) {
		*fact = (struct fact){ .position = row->position,
				       .value = use->losses,
				       .actor = TASK_UNKNOWN,
				       .cpu = row->event->cpu,
				       .source = (uint16_t)buffer->source->number,
				       .kind = FACT_LOSS };
		return use->losses;
	}
	/* Each process may have a buffer of its own, and those are not rivals. */
	if (!term ||
	    UNLIKELY(vocabulary->claims.count &&
		     !(use->is_heeded && (term_is_of_user_space(term) ||
					  is_claimed_by(vocabulary, row->type->number, row->event->cpu, buffer)))))
		return false;
	bool is_whole = !reading->actor || field_integer(reading->actor, row->payload, &actor);

	for (unsigned left = reading->slots; left; left &= left - 1)
		is_whole &=
			field_integer(reading->fields[__builtin_ctz(left)], row->payload, &slots[__builtin_ctz(left)]);
	const struct known_label *label = term->wording ? label_of(vocabulary, reading, scribe, row) : NULL;

	*fact = (struct fact){
		.position = row->position,
		.value = slots[SLOT_VALUE],
		.actor = (int32_t)actor,
		.task = (int32_t)slots[SLOT_TASK],
		.other = (int32_t)slots[SLOT_OTHER],
		.label = label ? label->label : NO_LABEL,
		.priority = (int16_t)(slots[SLOT_PRIORITY] - (uint64_t)reading->priority_bias),
		.other_priority = (int16_t)(slots[SLOT_OTHER_PRIORITY] - (uint64_t)reading->other_priority_bias),
		.cpu = row->event->cpu,
		.source = (uint16_t)buffer->source->number,
		.kind = term->kind,
		.mode = term->mode,
	};
	if (UNLIKELY(reading->is_recorders) && term->kind != FACT_SWITCH) {
		/* With no CPU it is made up for a task that was there already. Its stamp is not of the kernel's ids. */
		is_whole &= row->event->time > row->stream->source->options.time_offset;
		fact->actor = TASK_UNKNOWN;
	}
	if (UNLIKELY(!is_whole || (term->wording && !label)))
		return false;
	return read_particulars(vocabulary, reading, row, label, fact);
}
