#include "model/brief/writers.h"

#include "base/text/escape.h"
#include "loader/kernel/scheduler.h"
#include "loader/kernel/syscalls.h"
#include "loader/symbols/frames.h"
#include "model/brief/markers.h"

enum { MINOR_BITS = 20, LAST_NAMED_SIGNAL = 31, HIGH_ERRNO = 100 };

static bool if_set(const struct writer_input *input, struct text *out)
{
	(void)out;
	return input->numbers[0];
}

static bool unless_set(const struct writer_input *input, struct text *out)
{
	return !if_set(input, out);
}

static bool if_all_ones(const struct writer_input *input, struct text *out)
{
	(void)out;
	return (uint32_t)input->numbers[0] == UINT32_MAX;
}

static bool if_own_task(const struct writer_input *input, struct text *out)
{
	(void)out;
	input->formatter->has_met_provisional |= input->row->task == TASK_CARRIED;
	return input->row->task >= 0 && input->numbers[0] == (uint64_t)input->row->task;
}

static bool if_other_task(const struct writer_input *input, struct text *out)
{
	return !if_own_task(input, out);
}

static bool if_other_cpu(const struct writer_input *input, struct text *out)
{
	(void)out;
	return input->numbers[0] != input->row->event->cpu;
}

/* The idle task's own name, "swapper/1", is never the one that its row shows. */
static bool if_other_name(const struct writer_input *input, struct text *out)
{
	struct slice name = input->string;

	(void)out;
	if (input->row->task == 0 && slice_eat(&name, "swapper"))
		return false;
	return !formatter_row_has_name(input->formatter, input->row, name);
}

/* Older kernels print a workqueue's address, which a text cannot tell from a name by its kind. */
static bool if_not_address(const struct writer_input *input, struct text *out)
{
	struct slice rest = input->string;
	uint64_t address;

	(void)out;
	slice_eat(&rest, "0x");
	return rest.len < 8 || !slice_eat_number(&rest, 16, &address) || rest.len;
}

static bool write_number(const struct writer_input *input, struct text *out)
{
	text_integer(out, input->numbers[0], input->fields[0]->is_signed);
	return true;
}

static bool write_hex(const struct writer_input *input, struct text *out)
{
	text_prefixed_hex(out, extend(input->numbers[0], input->fields[0]->size, false));
	return true;
}

static bool write_string(const struct writer_input *input, struct text *out)
{
	escape_for_display(out, input->string);
	return input->string.len;
}

static bool write_shown(const struct writer_input *input, struct text *out)
{
	const struct row *row = input->row;
	size_t start = out->len;

	print_field(formatter_printer(input->formatter, row), row->type, input->fields[0], row->payload, out);
	return out->len > start;
}

/* A text has the function's name already. */
static bool write_address(const struct writer_input *input, struct text *out)
{
	struct printer *printer = formatter_printer(input->formatter, input->row);
	uint64_t address = input->numbers[0];

	if (address_print_symbol(input->address, input->formatter, input->row, out))
		return true;
	/* The kernel's text would name whichever symbol comes before. */
	if (input->address->field && printer_symbol(printer, address) && !printer_function(printer, address)) {
		text_prefixed_hex(out, address);
		return true;
	}
	return (input->fields[0]->kind == FIELD_STRING || address) && write_shown(input, out);
}

static bool write_sampled_place(const struct writer_input *input, struct text *out)
{
	const struct row *row = input->row;
	struct code_place place;

	if (row->type->role != ROLE_SAMPLE || row->payload.len < sizeof(place) || !input->numbers[0])
		return false;
	memcpy(&place, row->payload.at, sizeof(place));
	struct printer *printer = formatter_printer(input->formatter, row);

	frame_print_within(frame_at_place(printer, &place), printer->sampled_place_width, out);
	return true;
}

/* The kernel's own messages come by the same event, and their function is worth showing. */
static bool if_trace_marker(const struct writer_input *input, struct text *out)
{
	size_t start = out->len;

	write_shown(input, out);
	struct slice function = slice_from(text_slice(out), start);

	out->len = start;
	return slice_eat(&function, "tracing_mark_write") || slice_eat(&function, "0x");
}

static bool write_marker(const struct writer_input *input, struct text *out)
{
	marker_print(input->string, out);
	return true;
}

static bool write_task(const struct writer_input *input, struct text *out)
{
	if (input->numbers[1])
		escape_for_display(out, input->string);
	else
		text_string(out, "<idle>");
	text_char(out, '-');
	text_unsigned(out, input->numbers[1]);
	return input->numbers[1] <= INT32_MAX;
}

/* Larger numbers stand for "any CPU". */
static bool write_cpu(const struct writer_input *input, struct text *out)
{
	text_unsigned(out, input->numbers[0]);
	return input->numbers[0] < MAX_CPUS;
}

static int priority_of(const struct writer_input *input)
{
	return (int)(uint32_t)(input->numbers[0] - (uint64_t)(int64_t)input->fields[0]->bias);
}

static bool write_priority(const struct writer_input *input, struct text *out)
{
	struct short_text priority = priority_text(priority_of(input));

	text_string(out, priority.text);
	return priority.text[0];
}

static bool write_unusual_priority(const struct writer_input *input, struct text *out)
{
	return priority_of(input) != USUAL_PRIORITY && write_priority(input, out);
}

/* Writes "50 us" or "3.9 ms", with no printf(). Returns false for what can only be a negative number. */
static bool put_duration(uint64_t nanoseconds, struct text *out)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };
	uint64_t scale = 1, tenths = 10 * MIN(nanoseconds, 1000);
	size_t unit = 0;

	if (nanoseconds > INT64_MAX)
		return false;
	for (; tenths >= 10000 && unit + 1 < COUNT_OF(units); unit++) {
		scale *= 1000;
		tenths = (nanoseconds + scale / 20) / (scale / 10);
	}
	text_unsigned(out, tenths / 10);
	if (tenths % 10) {
		text_char(out, '.');
		text_unsigned(out, tenths % 10);
	}
	text_string(out, units[unit]);
	return true;
}

static bool write_duration(const struct writer_input *input, struct text *out)
{
	return put_duration(input->numbers[0], out);
}

static bool write_time_between(const struct writer_input *input, struct text *out)
{
	return input->numbers[0] != input->numbers[1] && put_duration(input->numbers[1] - input->numbers[0], out);
}

static bool write_jiffies_between(const struct writer_input *input, struct text *out)
{
	text_signed(out, (int64_t)extend(input->numbers[1] - input->numbers[0], input->fields[0]->size, true));
	return true;
}

/* ftrace records a request's operation as letters, and LTTng as bits of its own. */
static bool write_operation(const struct writer_input *input, struct text *out)
{
	static const struct {
		uint64_t bit;
		char letter;
	} lttng_bits[] = {
		{ .bit = 1 << 10, .letter = 'F' }, { .bit = 1 << 8, .letter = 'F' }, { .bit = 1 << 0, .letter = 'W' },
		{ .bit = 1 << 1, .letter = 'D' },  { .bit = 1 << 2, .letter = 'R' }, { .bit = 1 << 9, .letter = 'F' },
		{ .bit = 1 << 3, .letter = 'A' },  { .bit = 1 << 5, .letter = 'S' }, { .bit = 1 << 6, .letter = 'M' },
	};
	uint64_t unnamed = input->numbers[0];

	if (input->fields[0]->kind == FIELD_STRING)
		return write_string(input, out);
	for (size_t i = 0; i < COUNT_OF(lttng_bits); i++) {
		if (unnamed & lttng_bits[i].bit)
			text_char(out, lttng_bits[i].letter);
		unnamed &= ~lttng_bits[i].bit;
	}
	return input->numbers[0] && !unnamed;
}

/* The block layer's sectors have 512 bytes, whatever the disk's have. */
static bool write_sectors(const struct writer_input *input, struct text *out)
{
	uint64_t sectors = input->numbers[0];

	text_unsigned(out, sectors / 2);
	text_string(out, sectors % 2 ? ".5 KiB" : " KiB");
	return sectors;
}

static bool write_device(const struct writer_input *input, struct text *out)
{
	text_unsigned(out, input->numbers[0] >> MINOR_BITS);
	text_char(out, ',');
	text_unsigned(out, input->numbers[0] % (1 << MINOR_BITS));
	return true;
}

/* The architectures that have errnos of their own have their own numbers for signals too. */
static bool write_signal(const struct writer_input *input, struct text *out)
{
	uint64_t number = input->numbers[0];
	bool is_named = number <= LAST_NAMED_SIGNAL && !errno_may_differ(input->row->stream->source, HIGH_ERRNO);
	const char *name = is_named ? sigabbrev_np((int)number) : NULL;

	text_string(out, name ? "SIG" : "signal ");
	if (!name)
		return write_number(input, out);
	text_string(out, name);
	return true;
}

/* These are the kernel's TRACE_SIGNAL_* results. The first is the usual one: the signal was queued. */
static bool write_signal_fate(const struct writer_input *input, struct text *out)
{
	static const char *const fates[] = { "", "ignored", "already pending", "queue full", "siginfo lost" };

	if (input->numbers[0] >= COUNT_OF(fates))
		return false;
	text_string(out, fates[input->numbers[0]]);
	return input->numbers[0];
}

static bool write_signal_action(const struct writer_input *input, struct text *out)
{
	if (input->numbers[0] <= 1) {
		text_string(out, input->numbers[0] ? "ignored" : "default action");
		return true;
	}
	text_string(out, "handler ");
	return write_hex(input, out);
}

static const struct brief_writer writers[] = {
	/* These write nothing, and only decide whether their clause is there. */
	{ .name = "if", .takes = { TAKES_INTEGER }, .write = if_set },
	{ .name = "unless", .takes = { TAKES_INTEGER }, .write = unless_set },
	{ .name = "if_all_ones", .takes = { TAKES_INTEGER }, .write = if_all_ones },
	{ .name = "if_own_task", .takes = { TAKES_INTEGER }, .write = if_own_task },
	{ .name = "if_other_task", .takes = { TAKES_INTEGER }, .write = if_other_task },
	{ .name = "if_other_cpu", .takes = { TAKES_INTEGER }, .write = if_other_cpu },
	{ .name = "if_other_name", .takes = { TAKES_STRING }, .write = if_other_name },
	{ .name = "if_not_address", .takes = { TAKES_STRING }, .write = if_not_address },
	{ .name = "if_trace_marker", .takes = { TAKES_EITHER }, .write = if_trace_marker },

	{ .name = "number", .takes = { TAKES_INTEGER }, .write = write_number },
	{ .name = "hex", .takes = { TAKES_INTEGER }, .write = write_hex },
	{ .name = "string", .takes = { TAKES_STRING }, .write = write_string },
	{ .name = "shown", .takes = { TAKES_EITHER }, .write = write_shown },
	{ .name = "address", .takes = { TAKES_EITHER }, .names_address = true, .write = write_address },
	{ .name = "sampled_place", .takes = { TAKES_INTEGER }, .write = write_sampled_place },
	{ .name = "marker", .takes = { TAKES_STRING }, .write = write_marker },
	{ .name = "task", .takes = { TAKES_STRING, TAKES_INTEGER }, .write = write_task },
	{ .name = "cpu", .takes = { TAKES_INTEGER }, .write = write_cpu },
	{ .name = "priority", .takes = { TAKES_INTEGER }, .write = write_priority },
	{ .name = "unusual_priority", .takes = { TAKES_INTEGER }, .write = write_unusual_priority },
	{ .name = "duration", .takes = { TAKES_INTEGER }, .write = write_duration },
	{ .name = "time_between", .takes = { TAKES_INTEGER, TAKES_INTEGER }, .write = write_time_between },
	{ .name = "jiffies_between", .takes = { TAKES_INTEGER, TAKES_INTEGER }, .write = write_jiffies_between },
	{ .name = "operation", .takes = { TAKES_EITHER }, .write = write_operation },
	{ .name = "sectors", .takes = { TAKES_INTEGER }, .write = write_sectors },
	{ .name = "device", .takes = { TAKES_INTEGER }, .write = write_device },
	{ .name = "signal", .takes = { TAKES_INTEGER }, .write = write_signal },
	{ .name = "signal_fate", .takes = { TAKES_INTEGER }, .write = write_signal_fate },
	{ .name = "signal_action", .takes = { TAKES_INTEGER }, .write = write_signal_action },
};

const struct brief_writer *brief_writer_named(struct slice name)
{
	for (size_t i = 0; i < COUNT_OF(writers); i++)
		if (slice_is(name, writers[i].name))
			return &writers[i];
	return NULL;
}
