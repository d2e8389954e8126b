/* The text of an event's format; after a NUL, a trace_printk() format at address 0; after another, the payload. */
#include "loader/kernel/tracefs_format.h"
#include "loader/print/printer.h"
#include "loader/print/value_names.h"
#include "tests/fuzz/target.h"
#include "tests/support/kernel.h"
#include "tests/support/workout.h"

static void add_name(void *context, struct slice name, bool has_value, uint64_t value)
{
	(void)has_value, (void)value;
	text_add(context, name);
}

static void print_all_ways(struct catalog *catalog, const struct event_type *type, struct slice payload)
{
	SCOPED(printer) printer = printer_for(catalog, PRINT_ONE_LINE);
	SCOPED(text) text = { 0 };

	print_event(&printer, type, payload, &text);
	print_raw_event(&printer, type, payload, &text);
	for (size_t i = 0; i < type->field_count; i++)
		print_shown_field(&printer, type, &type->fields[i], payload, &text);
	check_is_safe_to_show(text_slice(&text));
	for (size_t i = 0; i < type->field_count; i++)
		field_visit_names(catalog, type, &type->fields[i], add_name, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice payload = { (const char *)data, size }, format = slice_cut(&payload, '\0'),
		     message = slice_cut(&payload, '\0');
	SCOPED(catalog) catalog = { 0 };
	SCOPED(target) target = { 0 };
	SCOPED(text) strings = { 0 };
	struct text symbols = { 0 };

	catalog_init(&catalog);
	target_init(&target);
	target.long_size = size & 1 ? 4 : 8;
	target.swap = size & 2;
	text_string(&symbols, kernel_symbols);
	target.symbols = symbols_parse(symbols);
	text_printf(&strings, "0x0 : \"%.*s\"\n", SLICE_ARGS(message));
	printk_strings_parse(&target.strings, text_slice(&strings), &catalog.arena);
	const struct event_type *type = tracefs_format_add(
		&catalog, &target, "ftrace", arena_slice(&catalog.arena, format), 0, &(struct error){ 0 });

	if (type)
		print_all_ways(&catalog, type, payload);
	return 0;
}
