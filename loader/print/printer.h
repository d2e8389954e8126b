/*
 * A printer makes an event's text, by applying its print format to its payload as the kernel would. A value that the
 * recording does not hold is printed as "?", never guessed. Each thread needs a printer of its own.
 */
#pragma once

#include "loader/event/catalog.h"
#include "loader/symbols/stand_in.h"

enum print_style {
	PRINT_ONE_LINE,	 /* escaped, and a stack on one line: for the screen, filters and CSV */
	PRINT_LINES,	 /* escaped, but the format's own tabs stay and each frame has a line */
	PRINT_UNESCAPED, /* for a caller that escapes it */
};

enum { SYMBOL_CACHE_SIZE = 2048 };

struct printer {
	struct catalog *catalog;
	enum print_style style;
	struct target *target;		     /* of the current event; functions that take a type set it */
	const struct relocation *relocation; /* of the current buffer, or NULL */
	bool prints_bare_message;     /* a trace_printk() has no function before it, and its numbers show their base */
	uint16_t sampled_place_width; /* the function of a sample is shortened to fit this; 0 for no limit */
	bool cannot_wait;	      /* it shows addresses until another thread has read the mappings */
	/* The members below are private. */
	struct text *out;
	bool is_printk;	    /* trace_printk() messages read as the kernel prints them, events as trace-cmd does */
	size_t newline_end; /* where in @out the latest newline from the recording ended */
	struct cached_symbol *symbols;
	struct cached_text *texts;
	struct cached_frame *frames;
	struct cached_rule *rules;
	struct text chain; /* the latest that had to be completed */
	struct cached_prototype *prototypes;
};

static inline struct printer printer_for(struct catalog *catalog, enum print_style style)
{
	return (struct printer){ .catalog = catalog, .style = style };
}

void printer_free(struct printer *printer);

void print_event(struct printer *printer, const struct event_type *type, struct slice payload, struct text *out);

/* Prints a part of the event's text, by a @program that has some of the steps of the type's own. */
void print_program(struct printer *printer, const struct event_type *type, const struct program *program,
		   struct slice payload, bool ends_text, struct text *out);

/* Prints " name=value" for every field that is not a common one, as `trace-cmd report -R` does. */
void print_raw_event(struct printer *printer, const struct event_type *type, struct slice payload, struct text *out);

/* Prints the function that @value stands in for, with any offset. Returns false, and writes nothing, if it is none. */
bool print_stand_in(struct printer *printer, uint64_t value, struct text *out);

/* Prints the value as it is stored: a number, a string, or "{1,2}". */
void print_raw_field(struct printer *printer, const struct field *field, struct slice payload, struct text *out);

/*
 * Prints the field as the event's text shows it. Returns false, and writes nothing, unless the text shows the whole
 * field, unmixed with others. Other fields may choose its name, though: see value_names.h.
 */
bool print_shown_field(struct printer *printer, const struct event_type *type, const struct field *field,
		       struct slice payload, struct text *out);

/*
 * Prints the field as the event's text shows it, or else as it is stored. A string is always printed as it is stored.
 */
void print_field(struct printer *printer, const struct event_type *type, const struct field *field,
		 struct slice payload, struct text *out);

/* Does print_field() give this array in a form of the event's own, as an IP address, and not as "{1,2}"? */
bool array_has_own_form(const struct event_type *type, const struct field *array);

/* Translates a recorded address to the boot that the target's symbols and strings are from. Returns 0 if it cannot. */
static inline uint64_t printer_relocate(const struct printer *printer, uint64_t address)
{
	return relocation_apply(printer->relocation, address);
}

/* Returns NULL if the address has no symbol. The result is valid until the next call. */
const struct symbol *printer_symbol(struct printer *printer, uint64_t address);

/*
 * This is printer_symbol() for the address at which a function is entered. One that lies far into a symbol belongs to a
 * function that the table lacks, as of a module that was unloaded, so it gets NULL.
 */
const struct symbol *printer_function(struct printer *printer, uint64_t address);

/* Returns the addresses in a stack event, which are the target's longs. */
struct slice stack_words(const struct event_type *type, struct slice payload);

/* Is this an array of char that holds bytes, and not text? @field may be a copy of one of the type's fields. */
bool field_is_binary(const struct event_type *type, const struct field *field);

/*
 * Two kinds of field are not what their format declares: a stack is declared with eight frames, whatever it holds, and
 * a binary buffer is declared as a string. For those, this fills in and returns @resized; otherwise it returns @field.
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

/*
 * print_event() calls this for a trace_printk() event. It returns false, and writes nothing, if the event lacks the
 * fields or the recording lacks the format.
 */
bool packed_print(struct printer *printer, const struct event_type *type, struct slice payload);
