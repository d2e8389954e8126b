#include "loader/print/program.h"

#include <ctype.h>

#include "base/text/escape.h"
#include "loader/print/parser.h"
#include "loader/print/value_names.h"

enum { LONGEST_FORMAT = 1 << 20 };

struct steps {
	VEC(struct print_step) list;
};

static int eat_count(struct slice *format, bool *is_argument)
{
	uint64_t count = 0;

	*is_argument = slice_eat(format, "*");
	slice_eat_number(format, 10, &count);
	return (int)MIN(count, MAX_WIDTH);
}

static uint8_t eat_length(struct slice *format, unsigned long_size)
{
	if (slice_eat(format, "hh"))
		return 1;
	if (slice_eat(format, "h"))
		return 2;
	if (slice_eat(format, "ll") || slice_eat(format, "L") || slice_eat(format, "q") || slice_eat(format, "j"))
		return 8;
	if (slice_eat(format, "l") || slice_eat(format, "z") || slice_eat(format, "Z") || slice_eat(format, "t"))
		return (uint8_t)long_size;
	return 4;
}

/* @format is what follows a %. It is left unchanged if that is not a conversion. */
static bool eat_conversion(struct slice *format, unsigned long_size, struct conversion *out)
{
	struct conversion conversion = { .precision = NO_PRECISION };
	struct slice rest = *format;

	for (; rest.len && rest.at[0] && strchr("-0+ #", rest.at[0]); rest = slice_from(rest, 1)) {
		conversion.is_left |= rest.at[0] == '-';
		conversion.is_zero_padded |= rest.at[0] == '0';
		conversion.has_plus |= rest.at[0] == '+';
		conversion.has_space |= rest.at[0] == ' ';
		conversion.is_alternate |= rest.at[0] == '#';
	}
	conversion.width = eat_count(&rest, &conversion.takes_width);
	if (slice_eat(&rest, "."))
		conversion.precision = eat_count(&rest, &conversion.takes_precision);
	conversion.size = eat_length(&rest, long_size);
	if (!rest.len || !rest.at[0] || !strchr("diuxXocsp", rest.at[0]))
		return false;
	conversion.letter = (char)(rest.at[0] == 'i' ? 'd' : rest.at[0]);
	rest = slice_from(rest, 1);
	if (conversion.letter == 'p') {
		conversion.size = (uint8_t)long_size;
		conversion.extension.at = rest.at;
		for (; rest.len && isascii(rest.at[0]) && isalnum(rest.at[0]); rest = slice_from(rest, 1))
			conversion.extension.len++;
	}
	*format = rest;
	*out = conversion;
	return true;
}

static void add_step(struct steps *steps, struct arena *arena, struct text *literal, struct conversion conversion)
{
	SCOPED(text) escaped = { 0 };

	escape_for_display(&escaped, text_slice(literal));
	vec_push(steps->list, (struct print_step){ .shortcut = conversion.letter ? SHORTCUT_NONE : SHORTCUT_LITERAL,
						   .is_literal_plain = escaped.len == literal->len,
						   .literal = arena_slice(arena, text_slice(literal)),
						   .conversion = conversion });
	literal->len = 0;
}

/* @format must outlive the steps. */
static void split_format(struct steps *steps, struct catalog *catalog, const struct target *target, struct slice format)
{
	SCOPED(text) literal = { 0 };
	struct conversion conversion;

	while (format.len) {
		if (!slice_eat(&format, "%")) {
			text_char(&literal, format.at[0]);
			format = slice_from(format, 1);
		} else if (!slice_eat(&format, "%") && eat_conversion(&format, target->long_size, &conversion)) {
			add_step(steps, &catalog->arena, &literal, conversion);
		} else {
			text_char(&literal, '%');
		}
	}
	if (literal.len || !steps->list.count)
		add_step(steps, &catalog->arena, &literal, (struct conversion){ 0 });
}

static struct program *finish(struct steps *steps, struct arena *arena)
{
	struct program *program = ARENA_NEW(arena, struct program);

	program->steps = arena_copy(arena, steps->list.at, steps->list.count * sizeof(struct print_step));
	program->step_count = steps->list.count;
	vec_free(steps->list);
	return program;
}

/* Returns the shortcut of a conversion that prints a number or a string as it is, or else SHORTCUT_NONE. */
static enum shortcut plain_shortcut(const struct print_step *step)
{
	const struct conversion *how = &step->conversion;
	bool pads_with_zeros = how->is_zero_padded && !how->is_left && how->width <= 16;

	if (how->takes_width || how->precision != NO_PRECISION || how->has_plus || how->has_space || how->is_alternate)
		return SHORTCUT_NONE;
	if (how->letter == 's')
		return !how->width && step->value->kind == EXPR_FIELD_BYTES ? SHORTCUT_STRING : SHORTCUT_NONE;
	if (step->value->class != VALUE_INTEGER || (how->width && !pads_with_zeros))
		return SHORTCUT_NONE;
	if (how->letter == 'p')
		return how->extension.len || how->width ? SHORTCUT_NONE : SHORTCUT_POINTER;
	if (how->letter == 'd' || how->letter == 'u')
		return SHORTCUT_DECIMAL;
	return how->letter == 'x' ? SHORTCUT_HEX : SHORTCUT_NONE;
}

/* Returns NULL unless the step's text depends on nothing but one integer field. */
static const struct field *only_field_of(const struct print_step *step, const struct event_type *type)
{
	uint64_t fields = step->value->fields;

	if (step->width || step->precision || step->value->has_unknown || __builtin_popcountll(fields) != 1 ||
	    fields >> EXPR_LATER_FIELDS)
		return NULL;
	const struct field *field = &type->fields[__builtin_ctzll(fields)];

	return field->kind == FIELD_INTEGER && field->place == PLACE_FIXED ? field : NULL;
}

static void choose_shortcut(struct print_step *step, const struct event_type *type)
{
	const struct conversion *how = &step->conversion;

	/* A cast that keeps all the bytes that the conversion prints changes nothing. */
	while (!strchr("sp", how->letter) && step->value->kind == EXPR_CAST && step->value->type.size >= how->size)
		step->value = step->value->operands[0];
	step->shortcut = plain_shortcut(step);
	step->min_digits = (uint8_t)MAX(how->width, 1);
	if (step->shortcut == SHORTCUT_NONE && strchr("spc", how->letter) &&
	    (step->named_field = only_field_of(step, type)))
		step->shortcut = SHORTCUT_NAME;
}

static const struct expr *next_argument(struct parser *parser)
{
	return lexer_eat(&parser->lexer, ",") ? parser_argument(parser) : build_unknown(&parser->builder);
}

static bool shows_as_text(const struct print_step *step)
{
	const struct conversion *how = &step->conversion;
	enum expr_kind kind = step->value->kind;

	if (how->letter == 's')
		return kind != EXPR_HEX && kind != EXPR_ARRAY && kind != EXPR_BITMASK;
	return how->letter == 'c' || (how->extension.len && how->extension.at[0] == 'E');
}

/* Only the print format tells a binary buffer or a UUID from a string, as a string may have any bytes after its NUL. */
static uint64_t find_binary_fields(const struct program *program, const struct event_type *type)
{
	uint64_t as_text = 0, as_bytes = 0, strings = 0;

	for (const struct print_step *step = program->steps; step < program->steps + program->step_count; step++) {
		if (step->value && shows_as_text(step))
			as_text |= step->value->fields;
		else if (step->value)
			as_bytes |= step->value->fields;
	}
	for (unsigned i = 0; i < MIN(type->field_count, EXPR_LATER_FIELDS); i++)
		if (type->fields[i].kind == FIELD_STRING)
			strings |= expr_field_bit(type, &type->fields[i]);
	return strings & as_bytes & ~as_text;
}

static struct program *compile(struct catalog *catalog, const struct event_type *type)
{
	struct parser parser = { .lexer = lexer_start(type->print_format),
				 .builder = { .arena = &catalog->arena,
					      .type = type,
					      .long_size = type->target->long_size,
					      .swap = type->target->swap } };
	SCOPED(text) format = { 0 };
	struct steps steps = { 0 };
	uint64_t shown = 0;
	bool has_string = parser.lexer.token.kind == TOKEN_STRING;
	bool is_incomplete = !has_string || type->print_format.len > LONGEST_FORMAT;

	if (!is_incomplete) {
		parser_string(&parser, &format);
		split_format(&steps, catalog, type->target, arena_slice(&catalog->arena, text_slice(&format)));
	}
	vec_each(step, steps.list) {
		if (!step->conversion.letter)
			continue;
		if (step->conversion.takes_width)
			step->width = next_argument(&parser);
		if (step->conversion.takes_precision)
			step->precision = next_argument(&parser);
		step->value = next_argument(&parser);
		choose_shortcut(step, type);
		if (step->value->has_unknown && step->value->kind != EXPR_FOREIGN_CALL)
			is_incomplete = true;
		else
			shown |= step->value->fields;
	}
	struct program *program = finish(&steps, &catalog->arena);

	program->free_names = parser.builder.free_names;
	program->unshown_fields = is_incomplete ? ~shown : 0;
	program->has_syntax_error = parser.has_skipped || (type->print_format.len && !has_string);
	program->binary_fields = find_binary_fields(program, type);
	program->conditional_fields = find_conditional_fields(program, type);
	return program;
}

const struct program *program_compile_type(struct catalog *catalog, struct event_type *type)
{
	pthread_mutex_lock(&catalog->lock);
	if (!type->program)
		type->program = compile(catalog, type);
	type->has_only_text_strings = !type->program->binary_fields;
	pthread_mutex_unlock(&catalog->lock);
	return type->program;
}

const struct program *program_of_printk(struct catalog *catalog, const struct target *target,
					struct printk_string *string)
{
	if (LIKELY(string->program))
		return string->program;
	pthread_mutex_lock(&catalog->lock);
	if (!string->program) {
		struct steps steps = { 0 };

		split_format(&steps, catalog, target, string->text);
		string->program = finish(&steps, &catalog->arena);
	}
	pthread_mutex_unlock(&catalog->lock);
	return string->program;
}
