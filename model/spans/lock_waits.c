/*
 * A lock's span runs from a task's contention_begin to its contention_end.
 *
 * A mutex begins again with new flags each time that it turns from spinning to sleeping or back, and ends only once.
 * A lock that sleeps also has a spinlock inside it, which may have the same address and be contended meanwhile.
 */
#include "model/spans/lock_waits.h"

#include "loader/kernel/context_flags.h"
#include "model/spans/edge_names.h"

enum { ADDRESS, FLAGS };

/* This is the kernel's LCB_F_SPIN. A plain spinlock has no other flag. */
enum { FLAG_SPIN = 1 };

static bool read_address(const struct edge_input *input, uint64_t *address)
{
	const struct field *field = input->fields[ADDRESS];

	if (field)
		return field_integer(field, input->row->payload, address);
	SCOPED(text) word = { 0 };

	if (!edge_print_word_after(input, "", &word))
		return false;
	struct slice digits = text_slice(&word);

	slice_eat(&digits, "0x");
	return slice_eat_number(&digits, 16, address);
}

static bool is_plain_spinlock(const struct edge_input *input)
{
	const struct field *flags = input->fields[FLAGS];

	return edge_field_identity(input, flags) ==
	       (flags->kind == FIELD_STRING ? slice_hash(slice_of("SPIN")) : FLAG_SPIN);
}

static void print_name(const struct edge_input *input, struct text *out)
{
	SCOPED(text) flags = { 0 };
	uint64_t address = 0;

	read_address(input, &address);
	edge_print_symbol(input, address, out);
	edge_print_shown(input, input->fields[FLAGS], &flags);
	if (flags.len)
		text_printf(out, " %s", text_terminated(&flags));
}

/* An interrupt can wait for the same lock as the task that it has interrupted. All idle tasks have the id 0. */
static uint64_t waiter_of(const struct row *row)
{
	uint64_t interrupts = context_flags_of(row->type, row->payload).flags &
			      (CONTEXT_IN_SOFTIRQ | CONTEXT_IN_HARDIRQ | CONTEXT_IN_NMI);
	uint64_t cpu = row->task > 0 ? 0 : row->event->cpu;

	return interrupts << 48 | cpu << 32 | (uint32_t)row->task;
}

bool lock_event_read(const struct edge_input *input, bool is_beginning, struct lock_event *event)
{
	*event = (struct lock_event){ .label = NO_LABEL };
	if (!read_address(input, &event->address))
		return false;
	if (!is_beginning)
		return true;
	if (!input->fields[FLAGS])
		return false;
	uint64_t identity = hash_mixed(hash_mixed(0, event->address), edge_field_identity(input, input->fields[FLAGS]));

	event->label = edge_label(input, identity, print_name);
	return true;
}

static bool read_contention(const struct edge_input *input, struct span_edge *edge)
{
	bool is_beginning = edge->role != EDGE_ENDS;
	struct lock_event event;

	if (!lock_event_read(input, is_beginning, &event))
		return false;
	edge->key = hash_mixed(hash_mixed(0, waiter_of(input->row)), event.address);
	edge->label = event.label;
	edge->is_of_thread = true;
	if (is_beginning && is_plain_spinlock(input))
		edge->role = EDGE_NESTS;
	return true;
}

const struct edge_format lock_wait_edges = {
	.events = { { .name = "contention_begin", .role = EDGE_BEGINS_OR_GOES_ON },
		    { .name = "contention_end", .role = EDGE_ENDS } },
	.fields = { [ADDRESS] = { .name = "lock_addr", .kind = FIELD_INTEGER, .is_optional = true },
		    [FLAGS] = { .name = "flags", .is_of_any_kind = true, .is_optional = true } },
	.read = read_contention,
};

void lock_event_find_fields(const struct event_type *type, const struct field *fields[LOCK_FIELD_COUNT])
{
	for (size_t i = 0; i < LOCK_FIELD_COUNT; i++)
		fields[i] = edge_field_find(&lock_wait_edges.fields[i], type);
}
