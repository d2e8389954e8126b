#include "loader/print/printer.h"

#include "base/text/number.h"
#include "loader/btf/arguments.h"
#include "loader/btf/call_text.h"
#include "loader/event/elements.h"
#include "loader/print/convert.h"
#include "loader/print/listed.h"
#include "loader/print/value_names.h"
#include "loader/symbols/frames.h"

struct cached_symbol {
	const struct target *target;
	uint64_t address;
	struct symbol symbol; /* its name is empty if the address has none */
};

/* What a step printed for one value. Flags, enums and functions take long to name, and few of their values occur. */
struct cached_text {
	const struct expr *argument; /* stands for the step, which may have been copied */
	uint64_t value;
	uint8_t style, len;
	char text[46];
};

enum { TEXT_CACHE_SIZE = 4096 };

void printer_free(struct printer *printer)
{
	free(printer->texts);
	printer->texts = NULL;
	free(printer->symbols);
	free(printer->frames);
	free(printer->rules);
	text_free(&printer->chain);
	free(printer->prototypes);
	printer->symbols = NULL;
	printer->frames = NULL;
	printer->rules = NULL;
	printer->prototypes = NULL;
}

static inline const struct symbol *find_symbol(struct printer *printer, uint64_t address)
{
	if (UNLIKELY(!printer->symbols))
		printer->symbols = NEW_ARRAY(struct cached_symbol, SYMBOL_CACHE_SIZE);
	struct cached_symbol *cached = &printer->symbols[idmap_hash(address) % SYMBOL_CACHE_SIZE];

	if (UNLIKELY(cached->address != address || cached->target != printer->target)) {
		cached->target = printer->target;
		cached->address = address;
		if (!symbols_find(target_symbols(printer->target), address, &cached->symbol))
			cached->symbol.name.len = 0;
	}
	return cached->symbol.name.len ? &cached->symbol : NULL;
}

const struct symbol *printer_symbol(struct printer *printer, uint64_t address)
{
	if (LIKELY(!printer->relocation))
		return find_symbol(printer, address);
	const struct moved_code *part = relocation_find(printer->relocation, address);
	const struct symbol *symbol = part ? find_symbol(printer, printer_relocate(printer, address)) : NULL;

	/* The earlier boot's list of modules has no sizes, so the address may have been moved into another module. */
	return symbol && slice_equal(symbol->module, part->module) ? symbol : NULL;
}

const struct symbol *printer_function(struct printer *printer, uint64_t address)
{
	/* A tracer's hook may come after the prologue. */
	enum { LONGEST_PROLOGUE = 256 };
	const struct symbol *symbol = printer_symbol(printer, address);

	if (!symbol || may_be_stand_in(address))
		return symbol;
	return printer_relocate(printer, address) - symbol->address < LONGEST_PROLOGUE ? symbol : NULL;
}

bool field_is_binary(const struct event_type *type, const struct field *field)
{
	uint64_t binary = program_of_type(type->catalog, type)->binary_fields;

	for (; UNLIKELY(binary); binary &= binary - 1)
		if (type->fields[__builtin_ctzll(binary)].name == field->name)
			return true;
	return false;
}

bool print_stand_in(struct printer *printer, uint64_t value, struct text *out)
{
	const struct symbol *symbol = may_be_stand_in(value) ? find_symbol(printer, value) : NULL;

	if (!symbol || !may_be_stand_in(symbol->address))
		return false;
	text_add(out, symbol->name);
	if (value > symbol->address) {
		text_char(out, '+');
		text_prefixed_hex(out, value - symbol->address);
	}
	return true;
}

void print_raw_field(struct printer *printer, const struct field *field, struct slice payload, struct text *out)
{
	struct slice bytes;
	uint64_t value;
	double real;

	printer->out = out;
	if (field->kind == FIELD_INTEGER && field_integer(field, payload, &value)) {
		if (UNLIKELY(may_be_stand_in(value)) && print_stand_in(printer, value, out))
			return;
		if (field->is_pointer)
			text_prefixed_hex(out, extend(value, field->size, false));
		else
			text_integer(out, value, field->is_signed);
	} else if (field->kind == FIELD_REAL && field_real(field, payload, &real)) {
		print_real(real, out);
	} else if (!field_may_be_text(field) || !field_bytes(field, payload, &bytes)) {
		text_char(out, '?');
	} else if (field->kind != FIELD_ARRAY) {
		put_recorded(printer, field->is_binary ? bytes : slice_until_nul(bytes));
	} else {
		text_char(out, '{');
		for (size_t i = 0; i < bytes.len / field->element_size; i++) {
			if (i)
				text_char(out, ',');
			value = extend(field_element(field, bytes, i), field->element_size, false);
			if (!print_stand_in(printer, value, out))
				text_prefixed_hex(out, value);
		}
		text_char(out, '}');
	}
}

static void put_fields(struct printer *printer, const struct event_type *type, struct slice payload, uint64_t wanted,
		       size_t start)
{
	struct text *out = printer->out;

	for (const struct field *field = type->fields + type->common_count; field < type->fields + type->field_count;
	     field++) {
		if (!(wanted & expr_field_bit(type, field)))
			continue;
		if (out->len > start)
			text_char(out, ' ');
		text_string(out, field->name);
		text_char(out, '=');
		print_raw_field(printer, field, payload, out);
	}
}

static void convert_step(struct printer *printer, const struct print_step *step, struct slice payload)
{
	struct conversion how = step->conversion;
	uint64_t value;

	if (step->width && expr_integer(step->width, payload, &value))
		conversion_set_width(&how, value);
	if (step->precision && expr_integer(step->precision, payload, &value))
		conversion_set_precision(&how, value);
	convert_expr(printer, &how, step->value, payload);
}

static void convert_and_remember(struct printer *printer, const struct print_step *step, struct slice payload,
				 uint64_t value, struct cached_text *cached)
{
	size_t start = printer->out->len;

	convert_expr(printer, &step->conversion, step->value, payload);
	struct slice text = slice_from(text_slice(printer->out), start);

	if (text.len > sizeof(cached->text) || printer->newline_end == printer->out->len)
		return;
	*cached = (struct cached_text){
		.argument = step->value, .value = value, .style = (uint8_t)printer->style, .len = (uint8_t)text.len
	};
	memcpy(cached->text, text.at, text.len);
}

static inline bool put_name(struct printer *printer, const struct print_step *step, struct slice payload)
{
	uint64_t value;

	if (UNLIKELY(printer->relocation) || !field_integer(step->named_field, payload, &value))
		return false;
	if (UNLIKELY(!printer->texts))
		printer->texts = NEW_ARRAY(struct cached_text, TEXT_CACHE_SIZE);
	struct cached_text *cached = &printer->texts[idmap_hash(value + (uintptr_t)step->value) % TEXT_CACHE_SIZE];

	if (LIKELY(cached->argument == step->value && cached->value == value && cached->style == printer->style))
		text_add_padded(printer->out, (struct slice){ cached->text, cached->len });
	else
		convert_and_remember(printer, step, payload, value, cached);
	return true;
}

/* Returns false if the step needs the general path after all. */
static inline bool take_shortcut(struct printer *printer, const struct print_step *step, struct slice payload)
{
	const struct conversion *how = &step->conversion;
	struct slice string;
	uint64_t value;

	switch (step->shortcut) {
	case SHORTCUT_DECIMAL:
		if (!expr_integer(step->value, payload, &value))
			return false;
		value = extend(value, how->size, how->letter == 'd');
		if (how->letter == 'd' && (int64_t)value < 0) {
			text_char(printer->out, '-');
			text_padded_decimal(printer->out, -value, MAX(step->min_digits, 2U) - 1);
		} else {
			text_padded_decimal(printer->out, value, step->min_digits);
		}
		return true;
	case SHORTCUT_HEX:
		if (!expr_integer(step->value, payload, &value))
			return false;
		text_hex(printer->out, extend(value, how->size, false), step->min_digits);
		return true;
	case SHORTCUT_POINTER:
		if (!expr_integer(step->value, payload, &value) || !extend(value, how->size, false))
			return false;
		text_string(printer->out, "0x");
		text_hex(printer->out, extend(value, how->size, false), 1);
		return true;
	case SHORTCUT_NAME:
		return put_name(printer, step, payload);
	case SHORTCUT_STRING:
		if (!field_string(step->value->field, payload, &string))
			return false;
		put_recorded(printer, string);
		return true;
	default:
		return step->shortcut == SHORTCUT_LITERAL;
	}
}

static void run_program(struct printer *printer, const struct event_type *type, const struct program *program,
			struct slice payload)
{
	size_t start = printer->out->len;

	for (const struct print_step *step = program->steps; step < program->steps + program->step_count; step++) {
		put_literal(printer, step);
		if (!take_shortcut(printer, step, payload))
			convert_step(printer, step, payload);
	}
	if (UNLIKELY(program->unshown_fields))
		put_fields(printer, type, payload, program->unshown_fields, start);
}

struct slice stack_words(const struct event_type *type, struct slice payload)
{
	const struct field *size = type_field(type, slice_of("size"));
	const struct field *caller = type_field(type, slice_of("caller"));
	struct slice words = slice_from(payload, caller->offset);
	unsigned word_size = type->target->long_size;
	uint64_t declared;

	if (caller->place == PLACE_WIDE_LOC && !field_bytes(caller, payload, &words))
		words.len = 0;
	size_t limit = words.len / word_size, count = 0;

	if (size && size->kind == FIELD_INTEGER && field_integer(size, payload, &declared) && declared)
		limit = MIN(limit, declared);
	for (; count < limit; count++) {
		uint64_t word = load_unsigned(words.at + count * word_size, word_size, type->target->swap);

		if (!word || word == extend(UINT64_MAX, word_size, false))
			break;
	}
	return (struct slice){ words.at, count * word_size };
}

static void put_stack(struct printer *printer, const struct event_type *type, struct slice payload)
{
	bool is_one_line = printer->style == PRINT_ONE_LINE;

	frames_print(frames_of_stack(printer, type, payload), is_one_line ? "" : "\t=> ",
		     is_one_line ? " <- " : "\n\t=> ", printer->out);
}

static void put_sample(struct printer *printer, const struct event_type *type, struct slice payload)
{
	size_t start = printer->out->len;
	struct code_place place;

	memcpy(&place, payload.at, sizeof(place));
	if (place.ip) {
		const struct frame *frame = frame_at_place(printer, &place);

		if (frame->name.len || frame->module.len)
			frame_print_within(frame, printer->sampled_place_width ?: SIZE_MAX, printer->out);
	}
	put_fields(printer, type, payload, UINT64_MAX, start);
}

/* A message usually ends with a newline, which is not part of its text. When escaped, it takes two bytes. */
static void drop_final_newline(struct printer *printer)
{
	if (printer->newline_end == printer->out->len)
		printer->out->len -= printer->style == PRINT_UNESCAPED ? 1 : 2;
}

static void begin(struct printer *printer, const struct event_type *type, struct text *out)
{
	printer->target = type->target;
	printer->out = out;
	printer->newline_end = SIZE_MAX;
}

void print_event(struct printer *printer, const struct event_type *type, struct slice payload, struct text *out)
{
	if (UNLIKELY(type->call) && call_print_event(printer, type, payload, ARGUMENTS_AS_DECLARED, out))
		return;
	begin(printer, type, out);
	if (UNLIKELY(type->text))
		print_raw_field(printer, type->text, payload, out);
	else if (type->lists_fields && type->role == ROLE_PLAIN)
		print_listed_fields(printer, type, payload, out->len);
	else if (LIKELY(type->role == ROLE_PLAIN))
		run_program(printer, type, program_of_type(printer->catalog, type), payload);
	else if (type_is_stack(type))
		put_stack(printer, type, payload);
	else if (type->role == ROLE_SAMPLE)
		put_sample(printer, type, payload);
	else if (type->role != ROLE_PACKED_PRINTK || !packed_print(printer, type, payload))
		put_fields(printer, type, payload, UINT64_MAX, out->len);
	drop_final_newline(printer);
}

void print_program(struct printer *printer, const struct event_type *type, const struct program *program,
		   struct slice payload, bool ends_text, struct text *out)
{
	begin(printer, type, out);
	run_program(printer, type, program, payload);
	if (ends_text)
		drop_final_newline(printer);
}

static const struct print_step *step_that_prints(const struct program *program, const struct field *field)
{
	for (const struct print_step *step = program->steps; step < program->steps + program->step_count; step++)
		if (step->value &&
		    (step->value->kind == EXPR_CAST ? step->value->operands[0] : step->value)->field == field)
			return step;
	return NULL;
}

static bool begins_with_stand_in(const struct field *array, struct slice bytes)
{
	return bytes.len >= array->element_size && may_be_stand_in(field_element(array, bytes, 0));
}

/* This follows trace-cmd: arrays are printed byte by byte, and a long is in hex unless it is signed and has 64 bits. */
static void put_unformatted(struct printer *printer, const struct field *field, struct slice payload, struct text *out)
{
	bool is_hex = strstr(field->declared_type, "long") && !(field->is_signed && field->size == 8);
	struct slice bytes;
	uint64_t value;

	if (field->kind == FIELD_INTEGER && is_hex && field_integer(field, payload, &value) &&
	    !may_be_stand_in(value)) {
		text_prefixed_hex(out, extend(value, field->size, false));
	} else if (field->kind == FIELD_ARRAY && field_bytes(field, payload, &bytes) &&
		   !begins_with_stand_in(field, bytes)) {
		text_string(out, "ARRAY[");
		for (size_t i = 0; i < bytes.len; i++) {
			text_string(out, i ? ", " : "");
			text_hex(out, (uint8_t)bytes.at[i], 2);
		}
		text_char(out, ']');
	} else {
		print_raw_field(printer, field, payload, out);
	}
}

void print_raw_event(struct printer *printer, const struct event_type *type, struct slice payload, struct text *out)
{
	const struct program *program = program_of_type(printer->catalog, type);

	begin(printer, type, out);
	for (const struct field *field = type->fields + type->common_count; field < type->fields + type->field_count;
	     field++) {
		const struct print_step *step = type_is_stack(type) ? NULL : step_that_prints(program, field);
		struct field resized;

		if (field_is_absent(field, payload))
			continue;
		text_char(out, ' ');
		text_string(out, field->name);
		text_char(out, '=');
		if (step && step->literal.len >= 2 && slice_is(slice_from(step->literal, step->literal.len - 2), "0x"))
			text_string(out, "0x");
		if (step)
			convert_step(printer, step, payload);
		else
			put_unformatted(printer, field_as_recorded(type, field, payload, &resized), payload, out);
	}
	drop_final_newline(printer);
}

/* Does the expression read one element of an array, or begin after the first? */
static bool takes_part_of_array(const struct expr *expr)
{
	if (expr->kind == EXPR_ELEMENT ||
	    (expr->kind == EXPR_BYTES_FROM && (expr->operands[1]->kind != EXPR_CONSTANT || expr->operands[1]->value)))
		return true;
	for (size_t i = 0; i < EXPR_MAX_OPERANDS && expr->operands[i]; i++)
		if (takes_part_of_array(expr->operands[i]))
			return true;
	return false;
}

/* Returns the steps that print the field. The range is empty unless they show all of it. */
static struct step_range steps_that_show(const struct event_type *type, const struct field *field)
{
	const struct program *program = program_of_type(type->catalog, type);
	const struct print_step *end = program->steps + program->step_count;
	const struct print_step *first = program->steps;

	while (first < end && !step_shows_only(first, type, field))
		first++;
	/* "vec=%u [action=%s]" shows the field twice, and the name says more than the number. */
	for (const struct print_step *step = first; step < end && first->value->class == VALUE_INTEGER; step++)
		if (step_shows_only(step, type, field) && step->value->class != VALUE_INTEGER)
			first = step;
	if (first == end)
		return (struct step_range){ 0 };
	struct step_range range = { .first = first, .end = first + 1 };

	/* One value may take several conversions, as in "%d,%d" for a device. */
	while (range.end < end && step_shows_only(range.end, type, field) && step_adjoins(range.end))
		range.end++;
	if (field->kind != FIELD_ARRAY || (first->value->class != VALUE_INTEGER && !takes_part_of_array(first->value)))
		return range;
	/* "%u.%u.%u.%u" is all of an address, but the first of "(%lx, %lx, ...)" is only one of the arguments. */
	return (size_t)(range.end - first) == field_fixed_length(type, field) ? range : (struct step_range){ 0 };
}

bool print_shown_field(struct printer *printer, const struct event_type *type, const struct field *field,
		       struct slice payload, struct text *out)
{
	if (type->lists_fields) {
		begin(printer, type, out);
		print_listed_value(printer, field, payload);
		return true;
	}
	if (field->place == PLACE_ARGUMENT) {
		argument_print_shown(printer, field, payload, out);
		return true;
	}
	struct step_range range = steps_that_name(type, field, payload);

	if (!range.first)
		range = steps_that_show(type, field);
	if (!range.first)
		return false;
	begin(printer, type, out);
	if (range.first->conversion.letter == 'x' && !range.first->conversion.is_alternate)
		text_string(out, "0x");
	convert_step(printer, range.first, payload);
	for (const struct print_step *step = range.first + 1; step < range.end; step++) {
		put_literal(printer, step);
		convert_step(printer, step, payload);
	}
	drop_final_newline(printer);
	return true;
}

void print_field(struct printer *printer, const struct event_type *type, const struct field *field,
		 struct slice payload, struct text *out)
{
	struct field resized;

	if (field->kind == FIELD_STRING || type_is_stack(type) ||
	    !print_shown_field(printer, type, field, payload, out))
		print_raw_field(printer, field_as_recorded(type, field, payload, &resized), payload, out);
}

bool array_has_own_form(const struct event_type *type, const struct field *array)
{
	const struct print_step *first =
		type->lists_fields || type_is_stack(type) ? NULL : steps_that_show(type, array).first;

	return first && first->value->kind != EXPR_ARRAY;
}
