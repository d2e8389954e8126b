#include "loader/btf/calls.h"

#include "base/text/number.h"

/* Padding can put one word after an event that has no arguments, but no kernel records so few. */
enum { FEWEST_REGISTERS = 2 };

struct cached_prototype {
	const struct target *target;
	const struct relocation *relocation;
	uint64_t address;
	const struct prototype *prototype;
};

static const struct {
	const char *name;
	bool is_of_graph;
} call_events[] = {
	{ .name = "function" },
	{ .name = "funcgraph_entry", .is_of_graph = true },
	{ .name = "fgraph_retaddr_entry", .is_of_graph = true },
	{ .name = "funcgraph_exit", .is_of_graph = true },
};

/* Returns NULL unless the field is made of the kernel's longs. */
static const struct field *field_of_longs(const struct event_type *type, const char *name, enum field_kind kind)
{
	const struct field *field = type_declared_field(type, slice_of(name));

	return field && field->kind == kind && field->element_size == type->target->long_size ? field : NULL;
}

static void find_layout(struct event_type *type, bool is_of_graph)
{
	struct call_layout layout = { .function = field_of_longs(type, is_of_graph ? "func" : "ip", FIELD_INTEGER),
				      .is_of_graph = is_of_graph,
				      .registers = field_of_longs(type, "args", FIELD_ARRAY) };

	if (!layout.registers)
		layout.result = field_of_longs(type, "retval", FIELD_INTEGER);
	if (layout.function && (layout.registers || layout.result))
		type->call = arena_copy(&type->catalog->arena, &layout, sizeof(layout));
}

void calls_find_layouts(struct catalog *catalog, const struct target *target)
{
	vec_each(type, catalog->types)
		for (size_t i = 0; (*type)->target == target && i < COUNT_OF(call_events); i++)
			if (type_is(*type, "ftrace", call_events[i].name))
				find_layout(*type, call_events[i].is_of_graph);
}

static const struct prototype *find_prototype(struct printer *printer, uint64_t address)
{
	const struct symbol *symbol = printer_function(printer, address);

	/* The BTF is only the kernel's, and a module may have another function of the same name. */
	if (!symbol || symbol->module.len)
		return NULL;
	return btf_index_prototype(target_btf(printer->target), symbol->name);
}

static const struct prototype *prototype_at(struct printer *printer, uint64_t address)
{
	if (UNLIKELY(!printer->prototypes))
		printer->prototypes = NEW_ARRAY(struct cached_prototype, SYMBOL_CACHE_SIZE);
	struct cached_prototype *cached = &printer->prototypes[idmap_hash(address) % SYMBOL_CACHE_SIZE];

	if (UNLIKELY(cached->address != address || cached->target != printer->target ||
		     cached->relocation != printer->relocation))
		*cached = (struct cached_prototype){ .target = printer->target,
						     .relocation = printer->relocation,
						     .address = address,
						     .prototype = find_prototype(printer, address) };
	return cached->prototype;
}

bool call_find_registers(const struct event_type *type, struct slice payload, struct slice *registers)
{
	const struct call_layout *layout = type->call;

	if (!layout->registers)
		return field_bytes(layout->result, payload, registers);
	return field_bytes(layout->registers, payload, registers) &&
	       registers->len >= (size_t)FEWEST_REGISTERS * type->target->long_size;
}

struct call call_of_event(struct printer *printer, const struct event_type *type, struct slice payload)
{
	const struct call_layout *layout = type->call;
	struct call call = { 0 };
	uint64_t address;

	if (!layout || !call_find_registers(type, payload, &call.registers) ||
	    !field_integer(layout->function, payload, &address))
		return call;
	unsigned long_size = type->target->long_size;

	printer->target = type->target;
	call.prototype = prototype_at(printer, address);
	call.is_exit = !layout->registers;
	if (call.prototype && !call.is_exit)
		call.argument_count = MIN(call.prototype->parameter_count, (uint32_t)call.registers.len / long_size);
	return call;
}

/* As the kernel does, this writes a signed number in decimal, an unsigned one in hex, and an enum with its name. */
static inline void print_value(const struct call *call, const struct parameter *parameter, struct text *out)
{
	const struct field *field = &parameter->field;
	uint64_t value;

	if (!field->size || !field_integer(field, call->registers, &value)) {
		text_char(out, '?');
	} else if (field->value_names.count) {
		const struct value_name *name = value_name_of(field->value_names, value, field->is_signed);

		text_integer(out, value, field->is_signed);
		if (name) {
			text_string(out, " [");
			text_string(out, name->name);
			text_char(out, ']');
		}
	} else if (field->is_signed) {
		text_signed(out, (int64_t)value);
	} else {
		text_prefixed_hex(out, value);
	}
}

/* @start is where the list begins in @out. */
static inline void print_argument(const struct call *call, const struct parameter *parameter, size_t start,
				  struct text *out)
{
	if (out->len > start)
		text_string(out, ", ");
	text_add_padded(out, parameter->label);
	print_value(call, parameter, out);
}

bool call_print_arguments(const struct call *call, enum argument_order order, struct text *out)
{
	if (!call->prototype || call->is_exit)
		return false;
	const struct parameter *parameters = call->prototype->parameters;
	bool moves_pointers = order == ARGUMENTS_POINTERS_LAST;
	size_t start = out->len;

	for (unsigned i = 0; i < call->argument_count; i++)
		if (!moves_pointers || !parameters[i].field.is_pointer)
			print_argument(call, &parameters[i], start, out);
	for (unsigned i = 0; moves_pointers && i < call->argument_count; i++)
		if (parameters[i].field.is_pointer)
			print_argument(call, &parameters[i], start, out);
	if (call->prototype->has_more || call->argument_count < call->prototype->parameter_count)
		text_string(out, out->len > start ? ", ..." : "...");
	return true;
}

bool call_print_result(const struct call *call, struct text *out)
{
	if (!call->prototype || !call->is_exit || call->prototype->is_void)
		return false;
	print_value(call, &call->prototype->result, out);
	return true;
}
