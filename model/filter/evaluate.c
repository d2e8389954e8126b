/*
 * Evaluates a filter in three values: yes, no and maybe. The same code answers for a type, a block's key, a gap row and
 * a decoded row, which differ only in how much of the subject is known.
 *
 * A value is *missing* if the event has no such thing, and then any test of it fails. It is *undecided* if the subject
 * does not tell it, and then the test gives MATCH_MAYBE, so that the caller asks again with more.
 */
#include <math.h>

#include "base/clock.h"
#include "base/text/escape.h"
#include "loader/kernel/context_flags.h"
#include "model/brief/brief.h"
#include "model/calls/function.h"
#include "model/filter/field_names.h"
#include "model/filter/node.h"
#include "model/syscalls/fields.h"
#include "model/times.h"

static const struct value missing = { .kind = VALUE_MISSING }, undecided = { .kind = VALUE_UNDECIDED };

static enum match match_of(bool holds)
{
	return holds ? MATCH_YES : MATCH_NO;
}

static enum match negate(enum match match)
{
	return match == MATCH_MAYBE ? match : match_of(match == MATCH_NO);
}

static struct value number_value(uint64_t bits, bool is_signed)
{
	return (struct value){ .kind = VALUE_NUMBER, .number = number_of(bits, is_signed) };
}

static struct value text_value(struct slice text)
{
	return (struct value){ .kind = VALUE_TEXT, .text = text };
}

static struct text *scratch(const struct subject *subject, int side)
{
	subject->formatter->scratch[side].len = 0;
	return &subject->formatter->scratch[side];
}

/*
 * Returns the built-in that the node stands for, if any. A field such as "pid" stands for one in the types that lack
 * it.
 */
static enum builtin builtin_of(const struct node *node, const struct subject *subject)
{
	if (node->kind == NODE_FIELD && (!subject->type || node->bindings[subject->type->number].field))
		return BUILTIN_NONE;
	return node->builtin;
}

/* The name is undecided for a block's key if the task is renamed within the block. */
static struct value name_of_task(const struct subject *subject, int32_t task, int side)
{
	const struct task_label *label =
		formatter_label(subject->formatter, subject->stream->source, task, &subject->position);
	struct text *copy = scratch(subject, side);

	if (!subject->row && subject->last_order >= label->answer.before)
		return undecided;
	text_add_padded(copy, label->shown);
	return text_value(text_slice(copy));
}

static struct value text_of_row(enum builtin builtin, const struct subject *subject, int side)
{
	struct text *text = scratch(subject, side);

	if (builtin == BUILTIN_BRIEF)
		brief_print(subject->formatter, subject->row, text);
	else
		formatter_text(subject->formatter, subject->row, text);
	return text_value(text_slice(text));
}

static void add_place(const struct node *search, const struct row *row, struct text *line)
{
	if (row->event->cpu != CPU_UNKNOWN) {
		text_unsigned(line, row->event->cpu);
		text_char(line, ' ');
	}
	if (recording_has_several(row->stream->recording)) {
		text_string(line, row->stream->source->name);
		text_char(line, ' ');
	}
	if (search->includes_buffer) {
		text_string(line, buffer_title(row->stream->buffer));
		text_char(line, ' ');
	}
}

/* Adds the columns before the event's text. */
static void add_columns(const struct node *search, const struct subject *subject, bool has_place, struct text *line)
{
	const struct row *row = subject->row;

	if (search->includes_time && row->event->time != NO_TIME) {
		text_time(line, row->event->time, row->stream->buffer->is_in_ticks);
		text_char(line, ' ');
	}
	if (has_place)
		add_place(search, row, line);
	formatter_task(subject->formatter, row, line);
	text_char(line, ' ');
	context_flags_letters(context_flags_of(row->type, row->payload), line);
	text_char(line, ' ');
	text_string(line, row->type->name);
	text_char(line, ' ');
}

/* A word cannot match across a space, so one line with both texts will do. */
static bool line_has_word(const struct node *search, const struct subject *subject)
{
	struct text *line = scratch(subject, 0);

	add_columns(search, subject, true, line);
	formatter_text(subject->formatter, subject->row, line);
	text_char(line, ' ');
	brief_print_new_words(subject->formatter, subject->row, line);
	return pattern_find(search->pattern, text_slice(line), 0, NULL);
}

/* Tries each of the texts after the columns that @line has. */
static bool either_text_matches(const struct node *search, struct text *line, struct slice kernel_text,
				struct slice brief)
{
	size_t columns_len = line->len;

	text_add(line, kernel_text);
	if (pattern_find(search->pattern, text_slice(line), 0, NULL))
		return true;
	if (slice_equal(brief, kernel_text))
		return false;
	line->len = columns_len;
	text_add(line, brief);
	return pattern_find(search->pattern, text_slice(line), 0, NULL);
}

static bool line_matches(const struct node *search, const struct subject *subject)
{
	if (search->is_one_word)
		return line_has_word(search, subject);
	struct text *line = scratch(subject, 0), *texts = scratch(subject, 1);

	formatter_text(subject->formatter, subject->row, texts);
	size_t kernel_len = texts->len;

	brief_print(subject->formatter, subject->row, texts);
	struct slice kernel_text = { .at = text_slice(texts).at, .len = kernel_len };
	struct slice brief = slice_from(text_slice(texts), kernel_len);

	add_columns(search, subject, true, line);
	if (either_text_matches(search, line, kernel_text, brief))
		return true;
	/* Which of the CPU, the file and the buffer stand before the task varies, so a pattern may leave them out. */
	line->len = 0;
	add_columns(search, subject, false, line);
	return either_text_matches(search, line, kernel_text, brief);
}

/* A sample has its address, and an event of LTTng's may have it as a context. */
static struct value object_of_row(struct formatter *formatter, const struct row *row)
{
	const struct sample *sample = row_sample(row);
	const struct frame *frame = NULL;
	uint64_t address;

	if (row->type->address && field_integer(row->type->address, row->payload, &address))
		frame = formatter_user_frame(formatter, row, address);
	else if (sample && sample->place.ip)
		frame = frame_at_place(formatter_printer(formatter, row), &sample->place);
	if (!frame)
		return missing;
	if (frame->module.len)
		return text_value(frame->module);
	return text_value(slice_of(sample && sample->place.privilege == PRIVILEGE_KERNEL ? "[kernel]" : "[unknown]"));
}

static struct value builtin_value(enum builtin builtin, const struct subject *subject, int side)
{
	if (!subject->formatter)
		return undecided;
	switch (builtin) {
	case BUILTIN_CPU:
		if (subject->cpu != CPU_UNKNOWN)
			return number_value(subject->cpu, false);
		return subject->type ? missing : undecided;
	case BUILTIN_TIME:
		if (subject->latest == NO_TIME)
			return missing;
		return subject->earliest == subject->latest ? number_value((uint64_t)subject->earliest, true)
							    : undecided;
	case BUILTIN_BUFFER:
		return text_value(slice_of(subject->stream->buffer->name));
	case BUILTIN_FILE:
		return text_value(slice_of(subject->stream->source->name));
	case BUILTIN_PID:
		subject->formatter->has_met_provisional |= subject->type && subject->task == TASK_CARRIED;
		if (!subject->type)
			return undecided;
		return !task_is_recorded(subject->task) ? missing : number_value((uint64_t)subject->task, true);
	case BUILTIN_OBJECT:
		if (subject->type && !subject->type->has_frames && !subject->type->address)
			return missing;
		return subject->row ? object_of_row(subject->formatter, subject->row) : undecided;
	case BUILTIN_COMM:
		if (UNLIKELY(subject->type && type_names_unknown_task(subject->type, subject->task)))
			return subject->row ? text_value(formatter_own_label(subject->formatter, subject->row)->shown)
					    : undecided;
		return subject->type ? name_of_task(subject, subject->task, side) : undecided;
	default:
		return subject->row ? text_of_row(builtin, subject, side) : undecided;
	}
}

/* Returns NULL unless the field is where a sample was taken, or an address in a program that the recording names. */
static const struct frame *frame_of_field(struct formatter *formatter, const struct row *row, const struct field *field)
{
	uint64_t value;

	if (LIKELY(!target_may_have_mappings(row->type->target)) || field->kind != FIELD_INTEGER ||
	    field->size != row->type->target->long_size || !field_integer(field, row->payload, &value))
		return NULL;
	if (row->type->role == ROLE_SAMPLE && row_sample(row) && value == row_sample(row)->place.ip)
		return frame_at_place(formatter_printer(formatter, row), &row_sample(row)->place);
	return formatter_user_frame(formatter, row, value);
}

/* An integer's text is the function that it points at, or else what the event's text shows for it. */
static struct value field_as_text(struct formatter *formatter, const struct row *row, const struct field *field,
				  bool is_as_shown, struct text *text)
{
	struct printer *printer = formatter_printer(formatter, row);
	const struct symbol *symbol;
	struct field resized;
	struct slice string;
	uint64_t value;

	if (field->place == PLACE_ELEMENT && !field_integer(field, row->payload, &value))
		return missing;
	if (field->kind == FIELD_ARRAY) {
		print_field(printer, row->type, field, row->payload, text);
		return text_value(text_slice(text));
	}
	if (field->kind == FIELD_STRING || field->place == PLACE_MESSAGE) {
		if (!field_whole_string(field_as_recorded(row->type, field, row->payload, &resized), row->payload,
					&string))
			return missing;
		/* Bytes that run to the end of the record have its padding after them. */
		while (field->place == PLACE_TAIL && string.len && !string.at[string.len - 1])
			string.len--;
		string.len -= string.len && string.at[string.len - 1] == '\n';
		escape_for_display(text, string);
		return text_value(text_slice(text));
	}
	if (syscall_field_print(formatter, row, field, text))
		return text_value(text_slice(text));
	const struct frame *frame = is_as_shown ? NULL : frame_of_field(formatter, row, field);

	if (frame && (frame->name.len || frame->module.len)) {
		frame_print_name(frame, text);
		return text_value(text_slice(text));
	}
	bool is_shown = print_shown_field(printer, row->type, field, row->payload, text);
	struct slice shown = text_slice(text);

	if (!is_as_shown && field->kind == FIELD_INTEGER && field->size == printer->target->long_size &&
	    field_integer(field, row->payload, &value) &&
	    (symbol = printer_symbol(printer, extend(value, field->size, false))) &&
	    (!is_shown || (shown.len && shown.at[0] == '0') || slice_equal(slice_cut(&shown, '+'), symbol->name)))
		return text_value(symbol->name);
	if (!is_shown)
		print_raw_field(printer, field, row->payload, text);
	return text_value(text_slice(text));
}

void filter_quote_field(struct formatter *formatter, const struct row *row, const struct field *field, struct text *out)
{
	SCOPED(text) text = { 0 };

	filter_quote(field_as_text(formatter, row, field, false, &text).text, out);
}

static struct value field_value(const struct node *node, const struct subject *subject, bool as_text, int side)
{
	const struct field *field = subject->type ? node->bindings[subject->type->number].field : NULL;
	struct field resolved;
	uint64_t bits;

	if (subject->type && !field)
		return missing;
	if (!subject->row)
		return undecided;
	field = formatter_field(subject->formatter, subject->row, field, &resolved);
	if (!field)
		return missing;
	if (as_text || field->kind != FIELD_INTEGER)
		return field_as_text(subject->formatter, subject->row, field, node->is_as_shown,
				     scratch(subject, side));
	if (!field_integer(field, subject->row->payload, &bits))
		return field_may_be_text(field) ? field_value(node, subject, true, side) : missing;
	return binding_value(&node->bindings[subject->type->number], field, bits);
}

static struct value constant_value(const struct node *node, const struct subject *subject)
{
	if (!subject->type)
		return undecided;
	const struct binding *binding = &node->bindings[subject->type->number];
	uint64_t value;

	if (!binding->has_value)
		return missing;
	if (LIKELY(!binding->field))
		return number_value(binding->value, binding->is_declared_signed);
	if (!subject->row)
		return undecided;
	if (!name_value_in_row(subject->formatter, subject->row, binding->field, node->source, &value))
		return missing;
	return number_value(value, false);
}

static struct value value_of(const struct node *node, const struct subject *subject, bool as_text, int side);

static struct value arithmetic(const struct node *node, const struct subject *subject, int side)
{
	struct value left = value_of(node->left, subject, false, side);
	struct value right = node->right ? value_of(node->right, subject, false, side) : left;

	if (left.kind == VALUE_MISSING || left.kind == VALUE_TEXT || right.kind == VALUE_MISSING ||
	    right.kind == VALUE_TEXT)
		return missing;
	if (left.kind == VALUE_UNDECIDED || right.kind == VALUE_UNDECIDED)
		return undecided;
	if (node->kind == NODE_COMPLEMENT)
		return number_value(~left.number.bits, true);
	return number_apply(node->operation, left.number, right.number, &left.number) ? left : missing;
}

/* Any text goes to the formatter's scratch number @side, so that both sides of a test can be held at once. */
static struct value value_of(const struct node *node, const struct subject *subject, bool as_text, int side)
{
	enum builtin builtin = builtin_of(node, subject);

	if (builtin)
		return builtin_value(builtin, subject, side);
	switch (node->kind) {
	case NODE_NUMBER:
		return (struct value){ .kind = VALUE_NUMBER, .number = node->number };
	case NODE_STRING:
		return text_value(node->string);
	case NODE_FIELD:
		return field_value(node, subject, as_text, side);
	case NODE_CONSTANT:
		return constant_value(node, subject);
	case NODE_ARITHMETIC:
	case NODE_COMPLEMENT:
		return arithmetic(node, subject, side);
	default: {
		enum match match = node_evaluate(node, subject);

		return match == MATCH_MAYBE ? undecided : number_value(match == MATCH_YES, false);
	}
	}
}

struct value node_value(const struct node *node, const struct subject *subject, bool as_text)
{
	return value_of(node, subject, as_text, 0);
}

/* In a field of some width, -1 and all ones are the same value, whichever way the field is declared. */
static bool have_same_bits(const struct node *node, const struct subject *subject, struct number a, struct number b)
{
	if (node->kind != NODE_FIELD || a.is_negative == b.is_negative || !subject->type ||
	    !node->bindings[subject->type->number].field)
		return false;
	struct number negative = a.is_negative ? a : b, positive = a.is_negative ? b : a;
	const struct binding *binding = &node->bindings[subject->type->number];
	unsigned size = binding->declared_size;
	struct field resolved;

	if (subject->row && formatter_field(subject->formatter, subject->row, binding->field, &resolved) == &resolved)
		size = resolved.size;
	return positive.bits == negative.bits || (extend(positive.bits, size, false) == positive.bits &&
						  extend(positive.bits, size, true) == negative.bits);
}

static bool is_field_of(enum field_kind kind, const struct node *node, const struct subject *subject)
{
	const struct field *field =
		node->kind == NODE_FIELD && subject->type ? node->bindings[subject->type->number].field : NULL;

	return field && field->kind == kind;
}

static bool has_flag(struct slice flags, struct slice flag)
{
	while (flags.len)
		if (slice_equal(slice_cut(&flags, '|'), flag))
			return true;
	return false;
}

/* The order of flags does not matter: "A|B" equals "B|A". */
static bool have_same_flags(struct slice shown, struct slice wanted)
{
	for (struct slice rest = shown; rest.len;)
		if (!has_flag(wanted, slice_cut(&rest, '|')))
			return false;
	return shown.len == wanted.len;
}

/* A real number's value is its text, which reads back exactly. A NaN is only unequal. */
static enum match test_real(const struct node *node, struct value left, struct value right, bool is_opposite)
{
	char digits[32] = "";
	double wanted = number_as_real(right.number) / (node->right->is_fraction ? (double)SECOND : 1);

	if (left.kind == VALUE_TEXT)
		memcpy(digits, left.text.at, MIN(left.text.len, sizeof(digits) - 1));
	double value = left.kind == VALUE_TEXT ? strtod(digits, NULL) : number_as_real(left.number);
	bool holds =
		isnan(value) ? node->operation == OP_UNEQUAL : operator_holds(node->operation, COMPARE(value, wanted));

	return match_of(holds != is_opposite);
}

/* Applies the node's test, or with @is_opposite its opposite, to two values. */
static enum match test(const struct node *node, const struct subject *subject, struct value left, struct value right,
		       bool is_opposite)
{
	int order;

	if (left.kind == VALUE_MISSING || right.kind == VALUE_MISSING)
		return MATCH_NO;
	if (left.kind == VALUE_UNDECIDED || right.kind == VALUE_UNDECIDED)
		return MATCH_MAYBE;
	if (node->kind == NODE_MATCH)
		return match_of(left.kind == VALUE_TEXT &&
				pattern_find(node->pattern, left.text, 0, NULL) != (node->is_negated != is_opposite));
	if (node->kind == NODE_IN_SET)
		return match_of(left.kind == VALUE_NUMBER && left.number.bits < MAX_CPUS &&
				node->members[left.number.bits]);
	if (right.kind == VALUE_NUMBER &&
	    (left.kind == VALUE_TEXT ? is_field_of(FIELD_REAL, node->left, subject) : node->right->is_fraction))
		return test_real(node, left, right, is_opposite);
	if (left.kind != right.kind)
		return MATCH_NO;
	if (left.kind == VALUE_TEXT && node->operation <= OP_UNEQUAL &&
	    is_field_of(FIELD_INTEGER, node->left, subject)) {
		order = !have_same_flags(left.text, right.text);
	} else if (left.kind == VALUE_TEXT) {
		order = slice_order(left.text, right.text);
	} else if (node->operation <= OP_UNEQUAL && have_same_bits(node->left, subject, left.number, right.number)) {
		order = 0;
	} else {
		order = number_order(left.number, right.number);
	}
	return match_of(operator_holds(node->operation, order) != is_opposite);
}

/* Is it != or !~? On TASK and STACK, which have several values, those mean that no value is equal or matches. */
static bool is_denial(const struct node *node)
{
	return node->kind == NODE_MATCH ? node->is_negated
					: node->kind == NODE_COMPARISON && node->operation == OP_UNEQUAL;
}

static enum match test_task(const struct node *node, const struct subject *subject, int32_t task, struct value right)
{
	struct value id = task < 0 ? missing : number_value((uint64_t)task, false);
	struct value left = right.kind == VALUE_TEXT ? name_of_task(subject, task, 0) : id;

	return test(node, subject, left, right, is_denial(node));
}

/* Does the test hold for the row's task, or for one that the event is about? */
static enum match any_task(const struct node *node, const struct subject *subject, struct value right)
{
	const struct event_type *type = subject->type;

	if (!subject->formatter || !type)
		return MATCH_MAYBE;
	subject->formatter->has_met_provisional |= subject->task == TASK_CARRIED;
	enum match match = test_task(node, subject, subject->task, right);
	uint64_t task;

	if (match == MATCH_YES || !type->mention_count)
		return match;
	if (!subject->row) {
		bool is_one_task =
			node->kind == NODE_COMPARISON && node->operation <= OP_UNEQUAL && right.kind == VALUE_NUMBER;

		return is_one_task && !summary_may_mention(subject->summary, (int32_t)right.number.bits) ? match
													 : MATCH_MAYBE;
	}
	for (unsigned i = 0; i < type->mention_count; i++)
		if (field_integer(type->mentions[i], subject->row->payload, &task) &&
		    test_task(node, subject, (int32_t)task, right) == MATCH_YES)
			return MATCH_YES;
	return MATCH_NO;
}

static bool frame_passes(const struct node *node, const struct subject *subject, const struct frame *frame,
			 struct value right)
{
	struct text *name = scratch(subject, 0);

	frame_print_name(frame, name);
	/* A name may be followed by its object, as in "process [liba.so]". */
	if (node->kind == NODE_COMPARISON && right.kind == VALUE_TEXT && right.text.len > name->len &&
	    right.text.at[name->len] == ' ')
		function_print_object(&(struct function){ .object = frame->module }, name);
	return test(node, subject, text_value(text_slice(name)), right, is_denial(node)) == MATCH_YES;
}

/* A sample with no call chain has one frame: where it was taken. */
static enum match any_frame(const struct node *node, const struct subject *subject, struct value right)
{
	const struct row *row = subject->row;

	if (subject->type && !type_is_stack(subject->type) && !subject->type->has_frames)
		return MATCH_NO;
	if (!row)
		return MATCH_MAYBE;
	if (row_sample(row) && !row_has_chain(row))
		return match_of(frame_passes(
			node, subject,
			frame_at_place(formatter_printer(subject->formatter, row), &row_sample(row)->place), right));
	struct frames frames = formatter_frames(subject->formatter, row);

	for (const struct frame *frame; (frame = frames_next(&frames));)
		if (frame_passes(node, subject, frame, right))
			return MATCH_YES;
	return MATCH_NO;
}

/* A whole block can lie on one side of a time. */
static enum match compare_time_range(const struct node *node, const struct subject *subject, struct number time)
{
	int first = number_order(number_of((uint64_t)subject->earliest, true), time);
	int last = number_order(number_of((uint64_t)subject->latest, true), time);
	bool holds = operator_holds(node->operation, first);

	if (holds != operator_holds(node->operation, last) || (first < 0 && last > 0 && node->operation <= OP_UNEQUAL))
		return MATCH_MAYBE;
	return match_of(holds);
}

static struct value absent_operand(const struct node *node)
{
	return node->kind == NODE_MATCH ? text_value(slice_of("")) : number_value(0, false);
}

/* The right side comes first, as its kind decides whether the left is taken as text or as a number. */
static enum match evaluate_test(const struct node *node, const struct subject *subject)
{
	struct value right = node->right ? value_of(node->right, subject, false, 1) : absent_operand(node);
	enum builtin builtin = builtin_of(node->left, subject);

	if (right.kind == VALUE_MISSING)
		return MATCH_NO;
	if (builtin == BUILTIN_TASK || builtin == BUILTIN_STACK) {
		if (right.kind == VALUE_UNDECIDED)
			return MATCH_MAYBE;
		enum match match = (builtin == BUILTIN_TASK ? any_task : any_frame)(node, subject, right);

		return is_denial(node) ? negate(match) : match;
	}
	if (builtin == BUILTIN_TIME && subject->formatter && subject->earliest != NO_TIME &&
	    node->kind == NODE_COMPARISON && right.kind == VALUE_NUMBER)
		return compare_time_range(node, subject, right.number);
	return test(node, subject, value_of(node->left, subject, right.kind == VALUE_TEXT, 0), right, false);
}

enum match node_evaluate(const struct node *node, const struct subject *subject)
{
	switch (node->kind) {
	case NODE_SELECTOR:
		return subject->type ? match_of(node->members[subject->type->number]) : MATCH_MAYBE;
	case NODE_SEARCH:
		return subject->row ? match_of(line_matches(node, subject)) : MATCH_MAYBE;
	case NODE_NOT:
		return negate(node_evaluate(node->left, subject));
	case NODE_ALL:
	case NODE_ANY: {
		/* One yes decides an "or", and one no an "and". Failing that, any maybe makes the whole a maybe. */
		enum match decisive = match_of(node->kind == NODE_ANY), match = negate(decisive);

		for (const struct node *term = node->left; term && match != decisive; term = term->next) {
			enum match found = node_evaluate(term, subject);

			if (found == decisive || found == MATCH_MAYBE)
				match = found;
		}
		return match;
	}
	case NODE_COMPARISON:
	case NODE_MATCH:
	case NODE_IN_SET:
		return evaluate_test(node, subject);
	default: {
		struct value value = value_of(node, subject, false, 0);

		return value.kind == VALUE_UNDECIDED ? MATCH_MAYBE : match_of(value.number.bits || value.text.len);
	}
	}
}
