#include "model/brief/bound_forms.h"

#include "model/brief/forms.h"
#include "model/brief/writers.h"

/* A clause is a list of these. */
struct piece {
	struct slice literal;		   /* with readable slack */
	const struct brief_writer *writer; /* NULL if the literal ends the clause */
	const struct field *fields[MOST_WRITER_FIELDS];
	struct address_field address;
	const struct piece *next;
};

struct bound_form {
	const struct piece *first;
	const struct piece *later[MOST_LATER_CLAUSES];
	size_t later_count;
	const struct bound_form *next;
};

static bool is_taken(enum writer_takes takes, const struct field *field)
{
	if (!field)
		return false;
	if (field->kind == FIELD_INTEGER)
		return takes != TAKES_STRING;
	return field->kind == FIELD_STRING && takes != TAKES_INTEGER;
}

/* @call is what stands between the braces. */
static bool bind_writer(struct piece *piece, const struct event_type *type, struct slice call)
{
	piece->writer = brief_writer_named(slice_cut(&call, ' '));
	if (!piece->writer)
		return false;
	for (size_t i = 0; i < MOST_WRITER_FIELDS && piece->writer->takes[i]; i++) {
		piece->fields[i] = type_plain_field(type, slice_cut(&call, ' '));
		if (!is_taken(piece->writer->takes[i], piece->fields[i]))
			return false;
	}
	if (piece->writer->names_address)
		piece->address = address_field_of(type, piece->fields[0]);
	return true;
}

/* Returns NULL if the type lacks one of the clause's fields. */
static const struct piece *bind_clause(const struct event_type *type, const char *clause, struct arena *arena)
{
	const struct piece *first = NULL, **link = &first;

	for (struct slice rest = slice_of(clause); rest.len;) {
		struct piece *piece = ARENA_NEW(arena, struct piece);

		piece->literal = arena_slice(arena, slice_cut(&rest, '{'));
		if (rest.len && !bind_writer(piece, type, slice_cut(&rest, '}')))
			return NULL;
		*link = piece;
		link = &piece->next;
	}
	return first;
}

/* A text does not tell the systems of all its events. */
static bool is_form_of(const struct brief_form *form, const struct event_type *type)
{
	const char *system = type_plain_system(type);

	if (system[0] && strcmp(system, form->system) != 0)
		return false;
	if (form->unless_field && type_declared_field(type, slice_of(form->unless_field)))
		return false;
	for (struct slice events = slice_of(form->events); events.len;)
		if (slice_is(slice_cut(&events, ' '), type->plain_name))
			return true;
	return false;
}

const struct bound_form *forms_bind(const struct event_type *type, struct arena *arena)
{
	const struct bound_form *forms = NULL, **link = &forms;

	for (const struct brief_form *form = brief_forms; form->system; form++) {
		const struct piece *first = is_form_of(form, type) ? bind_clause(type, form->first, arena) : NULL;

		if (!first)
			continue;
		struct bound_form *bound = ARENA_NEW(arena, struct bound_form);

		bound->first = first;
		for (size_t i = 0; i < MOST_LATER_CLAUSES && form->later[i]; i++) {
			const struct piece *clause = bind_clause(type, form->later[i], arena);

			if (clause)
				bound->later[bound->later_count++] = clause;
		}
		*link = bound;
		link = &bound->next;
	}
	return forms;
}

static bool read_fields(const struct piece *piece, struct writer_input *input)
{
	for (size_t i = 0; i < MOST_WRITER_FIELDS && piece->fields[i]; i++) {
		const struct field *field = piece->fields[i];

		if (field->kind == FIELD_STRING ? !field_string(field, input->row->payload, &input->string)
						: !field_integer(field, input->row->payload, &input->numbers[i]))
			return false;
	}
	return true;
}

/* Returns false if the clause is to be left out, which the caller does. */
static bool print_clause(const struct piece *piece, struct formatter *formatter, const struct row *row,
			 struct text *out)
{
	for (; piece; piece = piece->next) {
		struct writer_input input = {
			.formatter = formatter, .row = row, .fields = piece->fields, .address = &piece->address
		};

		text_add_padded(out, piece->literal);
		if (piece->writer && !(read_fields(piece, &input) && piece->writer->write(&input, out)))
			return false;
	}
	return true;
}

bool forms_print(const struct bound_form *forms, struct formatter *formatter, const struct row *row, struct text *out,
		 size_t *first_part)
{
	const struct bound_form *form = forms;
	size_t start = out->len;

	for (; form && !print_clause(form->first, formatter, row, out); form = form->next)
		out->len = start;
	if (!form)
		return false;
	*first_part = out->len - start;
	for (size_t i = 0; i < form->later_count; i++) {
		size_t end = out->len;

		if (end > start)
			text_string(out, ", ");
		if (!print_clause(form->later[i], formatter, row, out))
			out->len = end;
	}
	return true;
}
