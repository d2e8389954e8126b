/*
 * An event's text: its print format, as the kernel defines it, applied to its payload. A value that the recording does
 * not hold is printed as "?", never guessed. Each thread needs a printer of its own.
 */
#pragma once

#include "loader/event/catalog.h"

enum print_style {
	PRINT_ONE_LINE,	 /* escaped, and a stack on one line: for the screen, filters and CSV */
	PRINT_LINES,	 /* escaped, but the format's own tabs stay and a stack takes a line a frame */
	PRINT_UNESCAPED, /* for a caller that escapes it */
};

enum { SYMBOL_CACHE_SIZE = 2048 };

struct printer {
	struct catalog *catalog;
	enum print_style style;
	struct target *target;		     /* of the event in hand; whatever takes a type sets it */
	const struct relocation *relocation; /* of the buffer in hand, or NULL */
	/* The printer's own. */
	struct text *out;
	bool is_printk;	    /* trace_printk() messages read as the kernel prints them, events as trace-cmd does */
	size_t newline_end; /* where in @out the latest newline from the recording ended */
	struct cached_symbol *symbols;
	struct cached_frame *frames;
};

static inline struct printer printer_for(struct catalog *catalog, enum print_style style)
{
	return (struct printer){ .catalog = catalog, .style = style };
}

void printer_free(struct printer *printer);

void print_event(struct printer *printer, const struct event_type *type, struct slice payload, struct text *out);

/* " name=value" for every field that is not a common one, as `trace-cmd report -R` has them. */
void print_raw_event(struct printer *printer, const struct event_type *type, struct slice payload, struct text *out);

/* The value as it is stored: a number, a string, or "{1,2}". */
void print_raw_field(struct printer *printer, const struct field *field, struct slice payload, struct text *out);

/* The field as the event's text shows it. False, with nothing written, unless the text shows all of it by itself. */
bool print_shown_field(struct printer *printer, const struct event_type *type, const struct field *field,
		       struct slice payload, struct text *out);

/* As the text shows it, or else as it is stored. A string is always as it is stored. */
void print_field(struct printer *printer, const struct event_type *type, const struct field *field,
		 struct slice payload, struct text *out);

/* Does print_field() give this array in a form of the event's own, as an IP address, and not as "{1,2}"? */
bool array_has_own_form(const struct event_type *type, const struct field *array);

/* A recorded address, as the target's symbols and strings have it; 0 if that is not known. */
static inline uint64_t printer_relocate(const struct printer *printer, uint64_t address)
{
	return relocation_apply(printer->relocation, address);
}

/* NULL if the address has none. Valid until the next call. */
const struct symbol *printer_symbol(struct printer *printer, uint64_t address);

/* The addresses in a stack event, as the target's longs. */
struct slice stack_words(const struct event_type *type, struct slice payload);

/* Is it an array of char that holds bytes, and no text? @field may be a copy. */
bool field_is_binary(const struct event_type *type, const struct field *field);

/*
 * A stack's format declares eight frames, whatever it holds, and a buffer is declared as a string is. For these two,
 * this gives @resized, else @field.
 */
static inline const struct field *field_as_recorded(const struct event_type *type, const struct field *field,
						    struct slice payload, struct field *resized)
{
	if (field->kind == FIELD_STRING && UNLIKELY(!type->has_only_text_strings) && field_is_binary(type, field)) {
		*resized = *field;
		resized->is_binary = true;
		return resized;
	}
	if (LIKELY(!type_is_stack(type)) || field->kind != FIELD_ARRAY || field->place == PLACE_WIDE_LOC)
		return field;
	*resized = *field;
	resized->place = PLACE_FIXED;
	resized->element_size = (uint8_t)type->target->long_size;
	resized->size = (uint32_t)stack_words(type, payload).len;
	return resized;
}

/* Call @visit for each name that the type's format can show for the field; a word of the format's has no value. */
typedef void name_visitor(void *context, struct slice name, bool has_value, uint64_t value);
void field_visit_names(struct catalog *catalog, const struct event_type *type, const struct field *field,
		       name_visitor *visit, void *context);
