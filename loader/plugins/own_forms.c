#include "loader/plugins/own_forms.h"

#include <linux/futex.h>

#include "base/text/number.h"
#include "loader/btf/call_text.h"
#include "loader/print/convert.h"

/* What a form's function gets. The values are those of its fields, with no sign, as the plugins read them. */
struct form_input {
	const struct own_form *form;
	struct printer *printer;
	struct slice payload;
	uint64_t values[MOST_FORM_FIELDS];
};

struct form_spec {
	const char *plugin, *system, *event;
	const char *fields; /* with spaces between */
	bool (*print)(const struct form_input *input, struct text *out);
	bool may_decline; /* @print may return false */
};

/* Prints "name:pid", from the fields at @first and after it. */
static void put_task(const struct form_input *input, size_t first, struct text *out)
{
	struct slice name = slice_of("");

	field_string(input->form->fields[first], input->payload, &name);
	put_recorded(input->printer, name);
	text_char(out, ':');
	text_unsigned(out, input->values[first + 1]);
}

/* The plugin has the letters of kernels before 4.14, whatever the recording's kernel means by the bits. */
static void put_state(uint64_t state, struct text *out)
{
	static const char letters[] = "SDTtZXxW";
	size_t start = out->len;

	for (size_t bit = 0; letters[bit]; bit++) {
		if (!(state >> bit & 1))
			continue;
		if (out->len > start)
			text_char(out, '|');
		text_char(out, letters[bit]);
	}
	if (out->len == start)
		text_char(out, 'R');
}

static bool print_switch(const struct form_input *input, struct text *out)
{
	put_task(input, 0, out);
	text_string(out, " [");
	text_signed(out, (int32_t)input->values[2]);
	text_string(out, "] ");
	put_state(input->values[3], out);
	text_string(out, " ==> ");
	put_task(input, 4, out);
	text_string(out, " [");
	text_signed(out, (int32_t)input->values[6]);
	text_char(out, ']');
	return true;
}

static bool print_wakeup(const struct form_input *input, struct text *out)
{
	put_task(input, 0, out);
	text_string(out, " [");
	text_unsigned(out, input->values[2]);
	text_char(out, ']');
	if (input->form->fields[4]) {
		text_string(out, " success=");
		text_unsigned(out, input->values[4]);
	}
	text_string(out, " CPU:");
	text_padded_decimal(out, input->values[3], 3);
	return true;
}

static void put_hex(const char *label, uint64_t value, int digits, struct text *out)
{
	text_string(out, label);
	text_hex(out, value, digits);
}

static void put_decimal(const char *label, uint64_t value, struct text *out)
{
	text_string(out, label);
	text_unsigned(out, value);
}

/* Returns false, and writes nothing, if the address has no symbol. */
static bool put_function(const struct form_input *input, uint64_t address, struct text *out)
{
	const struct symbol *symbol = printer_symbol(input->printer, address);

	if (!symbol)
		return false;
	text_add_padded(out, symbol->name);
	if (input->form->shows_offset) {
		put_hex("+0x", printer_relocate(input->printer, address) - symbol->address, 1, out);
		text_char(out, ' ');
	}
	return true;
}

/* The arguments are as trace-cmd 3.4 has them. No earlier version saves the BTF that they need. */
static bool print_function(const struct form_input *input, struct text *out)
{
	if (!put_function(input, input->values[0], out))
		put_hex("0x", input->values[0], 1, out);
	if (input->form->type->call) {
		struct call call = call_of_event(input->printer, input->form->type, input->payload);

		call_print_argument_list(&call, ARGUMENTS_AS_DECLARED, out);
	}
	if (!input->form->shows_parent)
		return true;
	text_string(out, " <-- ");
	if (!put_function(input, input->values[1], out))
		put_hex("0x", input->values[1], 1, out);
	return true;
}

/* The plugin goes on to the end of the record, whatever the stack's size. */
static bool print_kernel_stack(const struct form_input *input, struct text *out)
{
	const struct event_type *type = input->form->type;
	struct slice words = slice_from(input->payload, input->form->fields[0]->offset);
	unsigned size = type->target->long_size;

	if (input->printer->style == PRINT_ONE_LINE) {
		print_event(input->printer, type, input->payload, out);
		return true;
	}
	text_string(out, "<stack trace >");
	for (; words.len >= size; words = slice_from(words, size)) {
		uint64_t address = load_unsigned(words.at, size, type->target->swap);

		if ((uint32_t)address == UINT32_MAX)
			break;
		text_string(out, "\n=> ");
		bool has_name = put_function(input, address, out);

		put_hex(has_name ? " (" : "", address, 1, out);
		text_string(out, has_name ? ")" : "");
	}
	return true;
}

/* No plugin has this. trace-cmd prints it by its format, which has a line for each of eight frames. */
static bool print_user_stack(const struct form_input *input, struct text *out)
{
	const struct event_type *type = input->form->type;
	struct printer *printer = input->printer;
	enum print_style style = printer->style;
	SCOPED(text) lines = { 0 };

	if (style != PRINT_LINES) {
		print_event(printer, type, input->payload, out);
		return true;
	}
	printer->style = PRINT_UNESCAPED;
	print_program(printer, type, program_of_type(printer->catalog, type), input->payload, true, &lines);
	printer->style = style;
	printer->out = out;
	for (struct slice rest = text_slice(&lines); rest.len;) {
		put_unusual_literal(printer, slice_cut(&rest, '\n'));
		text_string(out, rest.len ? "\n" : "");
	}
	return true;
}

/* An address that is not the very start of a function is rare, and is left to the plugin. */
static bool put_timer_function(const struct form_input *input, uint64_t address, struct text *out)
{
	const struct symbol *symbol = printer_symbol(input->printer, address);

	text_string(out, " function=");
	if (!symbol) {
		put_hex("0x", address, 8, out);
		return true;
	}
	text_add_padded(out, symbol->name);
	text_string(out, "/0x0");
	return symbol->address == printer_relocate(input->printer, address);
}

static bool print_timer_start(const struct form_input *input, struct text *out)
{
	put_hex("hrtimer=0x", input->values[0], 1, out);
	bool is_usual = put_timer_function(input, input->values[1], out);

	put_decimal(" expires=", input->values[2], out);
	put_decimal(" softexpires=", input->values[3], out);
	return is_usual;
}

static bool print_timer_expiry(const struct form_input *input, struct text *out)
{
	put_hex("hrtimer=0x", input->values[0], 1, out);
	put_decimal(" now=", input->values[2], out);
	return put_timer_function(input, input->values[1], out);
}

static bool print_allocation(const struct form_input *input, struct text *out)
{
	const struct symbol *symbol = printer_symbol(input->printer, input->values[0]);

	if (symbol) {
		text_char(out, '(');
		text_add_padded(out, symbol->name);
		put_hex("+0x", (uint32_t)(printer_relocate(input->printer, input->values[0]) - symbol->address), 1,
			out);
		text_string(out, ") ");
	}
	print_event(input->printer, input->form->type, input->payload, out);
	return true;
}

static bool print_futex(const struct form_input *input, struct text *out)
{
	static const struct {
		const char *name;
		bool waits, has_bitset;
	} operations[] = {
		[FUTEX_WAIT] = { .name = "op=FUTEX_WAIT", .waits = true },
		[FUTEX_WAKE] = { .name = "op=FUTEX_WAKE" },
		[FUTEX_WAIT_BITSET] = { .name = "op=FUTEX_WAIT_BITSET", .waits = true, .has_bitset = true },
		[FUTEX_WAKE_BITSET] = { .name = "op=FUTEX_WAKE_BITSET", .has_bitset = true },
	};
	uint64_t flags = input->values[0], number = flags & ~(uint64_t)(FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME);

	if (number >= COUNT_OF(operations) || !operations[number].name)
		return false;
	text_string(out, operations[number].name);
	text_string(out, flags & FUTEX_PRIVATE_FLAG ? "|FUTEX_PRIVATE_FLAG" : "");
	text_string(out, flags & FUTEX_CLOCK_REALTIME ? "|FUTEX_CLOCK_REALTIME" : "");
	put_hex(" uaddr=0x", input->values[1], 8, out);
	if (operations[number].waits) {
		put_hex(" val=0x", input->values[2], 8, out);
		put_hex(" utime=0x", input->values[3], 8, out);
	} else {
		put_decimal(" val=", input->values[2], out);
	}
	if (operations[number].has_bitset)
		put_hex(" val3=0x", input->values[4], 8, out);
	return true;
}

// clang-format off
#define SCHEDULER(name, names, function) { .plugin = "plugin_sched_switch.so", .system = "sched", .event = (name), .fields = (names), .print = (function) }

/* A field whose name begins with ? may be missing. An event whose name is NULL is any that the plugin handles. */
static const struct form_spec specs[] = {
	SCHEDULER("sched_switch", "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio", print_switch),
	SCHEDULER("sched_wakeup", "comm pid prio target_cpu ?success", print_wakeup),
	SCHEDULER("sched_wakeup_new", "comm pid prio target_cpu ?success", print_wakeup),
	{ .plugin = "plugin_function.so", .system = "ftrace", .event = "function", .fields = "ip parent_ip", .print = print_function },
	{ .plugin = "plugin_function.so", .system = "ftrace", .event = "kernel_stack", .fields = "caller", .print = print_kernel_stack },
	{ .plugin = "", .system = "ftrace", .event = "user_stack", .fields = "caller", .print = print_user_stack },
	{ .plugin = "plugin_hrtimer.so", .system = "timer", .event = "hrtimer_start", .fields = "hrtimer function expires softexpires", .print = print_timer_start, .may_decline = true },
	{ .plugin = "plugin_hrtimer.so", .system = "timer", .event = "hrtimer_expire_entry", .fields = "hrtimer function now", .print = print_timer_expiry, .may_decline = true },
	{ .plugin = "plugin_kmem.so", .system = "kmem", .fields = "call_site", .print = print_allocation },
	{ .plugin = "plugin_futex.so", .system = "syscalls", .event = "sys_enter_futex", .fields = "op uaddr val utime val3", .print = print_futex, .may_decline = true },
};
// clang-format on

static bool bind_fields(struct own_form *form, const char *names)
{
	const struct field **field = form->fields;

	for (struct slice rest = slice_of(names); rest.len; field++) {
		struct slice name = slice_cut(&rest, ' ');
		bool is_optional = slice_eat(&name, "?");

		*field = type_declared_field(form->type, name);
		if (!*field && !is_optional)
			return false;
	}
	return true;
}

struct own_form own_form_bind(const struct event_type *type, const char *plugin, const struct plugin_options *options)
{
	struct own_form form = { .type = type,
				 .shows_parent = plugin_switch(options, "ftrace", "function", "parent", false),
				 .shows_offset = plugin_switch(options, "ftrace", "function", "offset", false) };

	for (const struct form_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++)
		if (strcmp(plugin, spec->plugin) == 0 && type_is(type, spec->system, spec->event ?: type->plain_name) &&
		    bind_fields(&form, spec->fields))
			form.spec = spec;
	return form;
}

bool own_form_print(const struct own_form *form, struct printer *printer, struct slice payload, struct text *out)
{
	struct form_input input = { .form = form, .printer = printer, .payload = payload };
	size_t start = out->len;

	for (size_t i = 0; i < MOST_FORM_FIELDS && form->fields[i]; i++) {
		const struct field *field = form->fields[i];

		if (field->kind == FIELD_INTEGER && !field_integer(field, payload, &input.values[i]))
			return false;
		input.values[i] = extend(input.values[i], field->element_size, false);
	}
	printer->out = out;
	if (form->spec->print(&input, out))
		return true;
	out->len = start;
	return false;
}

bool own_form_is_of_function(const struct own_form *form)
{
	return form->spec && form->spec->print == print_function;
}

bool own_form_is_enough(const struct own_form *form, struct printer *printer, struct slice payload)
{
	SCOPED(text) unused = { 0 };

	return !form->spec->may_decline || own_form_print(form, printer, payload, &unused);
}
