/* The layout of the kernel's `trace` file, with the nop tracer and its default options. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text/escape.h"
#include "export/cut.h"
#include "export/notes.h"
#include "export/probe_site.h"
#include "export/profile_parts.h"
#include "export/writer.h"
#include "loader/btf/call_text.h"
#include "loader/kernel/context_flags.h"
#include "loader/kernel/tracing_data.h"
#include "loader/reader.h"
#include "model/times.h"

enum { NAME_WIDTH = 16, PID_WIDTH = 7, SECONDS_WIDTH = 5, TICKS_WIDTH = 12 };

/* The kernel prints some events by code of their own, and not by their formats. */
enum layout { LAYOUT_NAMED, LAYOUT_BARE, LAYOUT_FUNCTION, LAYOUT_STACK, LAYOUT_SYSCALL_ENTRY, LAYOUT_SYSCALL_EXIT };

/* How the events of one type are printed. The label comes first, and the layout says what the two fields are. */
struct style {
	enum layout layout;
	struct slice label;
	const struct field *first, *second;
	struct probe_site site;
};

struct writing {
	struct export *export;
	struct style *styles; /* by type */
	struct arena arena;
};

static const char damage_comment[] = "# " EARLIER_DAMAGE_LABEL;
static const char legend[] = "#\n"
			     "#                                _-----=> irqs-off/BH-disabled\n"
			     "#                               / _----=> need-resched\n"
			     "#                              | / _---=> hardirq/softirq\n"
			     "#                              || / _--=> preempt-depth\n"
			     "#                              ||| / _-=> migrate-disable\n"
			     "#                              |||| /     delay\n"
			     "#           TASK-PID     CPU#  |||||  TIMESTAMP  FUNCTION\n"
			     "#              | |         |   |||||     |         |\n";

/* The text of a new kernel has the names of some flags in place of their numbers, and is then best left as it is. */
static bool has_only_integers(const struct event_type *type)
{
	for (unsigned i = type->common_count; type->text && i < type->field_count; i++)
		if (type->fields[i].kind != FIELD_INTEGER)
			return false;
	return true;
}

static struct style style_of(const struct event_type *type, struct text *label)
{
	struct slice name = slice_of(type_short_name(type));
	bool is_ftrace = strcmp(type->system, TRACING_FTRACE_SYSTEM) == 0;
	bool is_syscall = strcmp(type->system, "syscalls") == 0 && type->common_count;
	const struct field *ip = type_field_of_kind(type, "ip", FIELD_INTEGER);
	const struct field *caller = type_field_of_kind(type, "parent_ip", FIELD_INTEGER);
	const struct field *result = type_field_of_kind(type, "ret", FIELD_INTEGER);

	if (type_is_stack(type)) {
		text_string(label, type->role == ROLE_KERNEL_STACK ? "<stack trace>" : "<user stack trace>");
		return (struct style){ .layout = LAYOUT_STACK };
	}
	if (is_ftrace && (slice_is(name, "print") || slice_is(name, "bprint") || slice_is(name, "bputs")))
		return (struct style){ .layout = LAYOUT_BARE };
	if (is_ftrace && slice_is(name, "function") && ip && caller)
		return (struct style){ .layout = LAYOUT_FUNCTION, .first = ip, .second = caller };
	if (is_syscall && has_only_integers(type) && slice_eat(&name, "sys_enter_")) {
		text_printf(label, "sys_%s(", name.at);
		return (struct style){ .layout = LAYOUT_SYSCALL_ENTRY };
	}
	if (is_syscall && result && slice_eat(&name, "sys_exit_")) {
		text_printf(label, "sys_%s -> 0x", name.at);
		return (struct style){ .layout = LAYOUT_SYSCALL_EXIT, .first = result };
	}
	text_printf(label, "%s: ", name.at);
	return (struct style){ .layout = LAYOUT_NAMED, .site = probe_site_of(type) };
}

/* Aligns the text from @start on to the right, in a column of this @width. */
static void pad_before(struct text *out, size_t start, int width)
{
	text_insert_fill(out, start, ' ', width - (ptrdiff_t)(out->len - start));
}

static void put_time(const struct row *row, struct text *out)
{
	int64_t time = row->event->time;
	uint64_t microseconds = ((time < 0 ? -(uint64_t)time : (uint64_t)time) + MICROSECOND / 2) / MICROSECOND;
	size_t start = out->len;

	if (UNLIKELY(row->stream->buffer->is_in_ticks)) {
		text_signed(out, time);
		pad_before(out, start, TICKS_WIDTH);
		return;
	}
	if (UNLIKELY(time < 0))
		text_char(out, '-');
	text_unsigned(out, microseconds / 1000000);
	pad_before(out, start, SECONDS_WIDTH);
	text_char(out, '.');
	text_short_decimal(out, (uint32_t)(microseconds % 1000000), 6);
}

static void put_context(struct formatter *formatter, const struct row *row, struct text *out)
{
	struct slice name = row->task ? formatter_row_label(formatter, row)->shown : slice_of("<idle>");

	text_repeat(out, ' ', NAME_WIDTH - (ptrdiff_t)name.len);
	text_add(out, name);
	text_char(out, '-');
	size_t start = out->len;

	text_signed(out, MAX(row->task, TASK_RELEASED));
	text_repeat(out, ' ', PID_WIDTH - (ptrdiff_t)(out->len - start));
	text_string(out, " [");
	text_short_decimal(out, row->event->cpu, 3);
	text_string(out, "] ");
	struct context_flags context = context_flags_of(row->type, row->payload);

	/* Other readers know only the kernel's letters, which cannot say that a count is missing. */
	context.lacks_count = false;
	context_flags_letters(context, out);
	text_char(out, ' ');
	put_time(row, out);
	text_string(out, ": ");
}

static void put_hex(const struct field *field, const struct row *row, struct text *out)
{
	uint64_t value;

	if (field->kind == FIELD_INTEGER && field_integer(field, row->payload, &value))
		text_hex(out, extend(value, field->element_size, false), 1);
	else
		text_char(out, '?');
}

static void put_function(const struct field *field, struct formatter *formatter, const struct row *row,
			 struct text *out)
{
	uint64_t address;
	const struct symbol *symbol = field_integer(field, row->payload, &address)
					      ? printer_symbol(formatter_printer(formatter, row), address)
					      : NULL;

	text_add(out, symbol ? symbol->name : slice_of("0x"));
	if (!symbol)
		put_hex(field, row, out);
}

static void put_call(const struct style *style, struct formatter *formatter, const struct row *row, struct text *out)
{
	struct call call = formatter_call(formatter, row);

	put_function(style->first, formatter, row, out);
	call_print_argument_list(&call, ARGUMENTS_AS_DECLARED, out);
	text_string(out, " <-");
	put_function(style->second, formatter, row, out);
}

static void put_arguments(const struct row *row, struct text *out)
{
	const struct event_type *type = row->type;
	/* Unless they were read from a text, the first field of its own is the call's number. */
	unsigned first = type->common_count + !type->text;

	for (unsigned i = first; i < type->field_count; i++) {
		text_string(out, i > first ? ", " : "");
		text_string(out, row->type->fields[i].name);
		text_string(out, ": ");
		put_hex(&row->type->fields[i], row, out);
	}
	text_char(out, ')');
}

static void put_frames(struct formatter *formatter, const struct row *row, struct text *out)
{
	frames_print(formatter_frames(formatter, row), "\n => ", "\n => ", out);
}

static void put_body(const struct style *style, struct formatter *formatter, const struct row *row, struct text *out)
{
	text_add_padded(out, style->label);
	switch (style->layout) {
	case LAYOUT_FUNCTION:
		put_call(style, formatter, row, out);
		break;
	case LAYOUT_STACK:
		put_frames(formatter, row, out);
		break;
	case LAYOUT_SYSCALL_ENTRY:
		put_arguments(row, out);
		break;
	case LAYOUT_SYSCALL_EXIT:
		put_hex(style->first, row, out);
		break;
	default:
		if (style->site.place)
			probe_print(&style->site, formatter, row, out);
		else
			formatter_text(formatter, row, out);
	}
}

static void put_gap_row(const struct row *row, struct omissions *omissions, struct text *out)
{
	if (row->event->cpu == CPU_UNKNOWN) {
		omit(omissions, OMITTED_LOSS);
		return;
	}
	if (row->gap_row->damage)
		omit(omissions, OMITTED_DAMAGE);
	if (row->gap_row->lost == COUNT_UNKNOWN)
		text_printf(out, "CPU:%u [LOST EVENTS]\n", row->event->cpu);
	else
		text_printf(out, "CPU:%u [LOST %" PRId64 " EVENTS]\n", row->event->cpu, row->gap_row->lost);
}

/* Returns why the event can have no line, or OMISSION_COUNT if it can have one. */
static enum omission reason_to_omit(const struct row *row)
{
	if (row->event->cpu == CPU_UNKNOWN)
		return OMITTED_NO_CPU;
	return row->event->time == NO_TIME ? OMITTED_NO_TIME : OMISSION_COUNT;
}

static bool has_line(const struct row *row)
{
	return reason_to_omit(row) == OMISSION_COUNT;
}

static void format(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		   struct text *out)
{
	const struct writing *writing = context;
	struct omissions *omissions = &writing->export->omissions;

	(void)previous_time;
	if (UNLIKELY(row->gap_row)) {
		put_gap_row(row, omissions, out);
		return;
	}
	note_lost_profile_parts(omissions, row, has_line(row) ? KEEPS_NAMES : KEEPS_NO_FRAMES);
	if (UNLIKELY(!has_line(row))) {
		omit(omissions, reason_to_omit(row));
		return;
	}
	if (UNLIKELY(row->stream->buffer->number))
		omit(omissions, OMITTED_INSTANCE);
	put_context(formatter, row, out);
	put_body(&writing->styles[row->type->number], formatter, row, out);
	if (row_has_chain(row)) {
		text_char(out, '\n');
		put_context(formatter, row, out);
		text_string(out, "<stack trace>");
		put_frames(formatter, row, out);
	}
	text_char(out, '\n');
}

static bool consume(void *export, struct slice text)
{
	return export_write(export, text);
}

/* A latency tracer's text is already what the kernel's file held, so it is copied. */
static bool write_text_buffer(struct export *export)
{
	struct recording *recording = export->trace->recording;
	SCOPED(text) text = { 0 };
	SCOPED(text) escaped = { 0 };
	/* The text is written as it is, so its times lack the user's offset. */
	const struct open_options *opened = &recording->sources.at[0]->options;
	struct time_map times = { .shift = opened->raw_times ? 0 : time_difference(0, opened->time_offset) };

	if (!recording_load_text(recording, recording->buffers.at[0]->text, &text, &(struct error){ 0 }))
		omit(&export->omissions, OMITTED_DAMAGED_TEXT);
	escape_lines(&escaped, text_slice(&text));
	export_describe_damage(export, damage_comment, &escaped);
	export_write_note_comments(export, times, "# ", &escaped);
	return export_write(export, text_slice(&escaped));
}

/* The counts for the header's line "entries-in-buffer/entries-written". */
struct tally {
	uint64_t events, lost;
};

static size_t tally_row(const struct tally *sum, struct formatter *formatter, const struct row *row, struct tally *own)
{
	(void)sum, (void)formatter;
	if (row->gap_row)
		*own = (struct tally){ .lost = (uint64_t)MAX(row->gap_row->lost, 0) };
	else
		*own = (struct tally){ .events = has_line(row) };
	return 1;
}

static bool add_tallies(struct tally *sum, const struct tally *rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		sum->events += rows[i].events;
		sum->lost += rows[i].lost;
	}
	return true;
}

DEFINE_ITEM_PASS(run_tally, struct tally, struct tally, 1, tally_row, add_tallies)

/* If this is true, every event has a CPU and a time, and so gets a line. */
static bool has_only_cpu_streams(struct recording *recording)
{
	for (uint32_t i = 0; i < recording->stream_count; i++)
		if (recording_stream(recording, i)->cpu == CPU_UNKNOWN ||
		    recording_stream(recording, i)->buffer->has_no_time)
			return false;
	return true;
}

/* The header comes first, so the events are counted beforehand: by the index if it can tell, or else by a pass. */
static bool count_events(struct export *export, struct tally *tally)
{
	struct recording *recording = export->trace->recording;

	if (export_is_whole(export) && recording->sources.count == 1 && has_only_cpu_streams(recording)) {
		tally->events = trace_totals(export->trace).events;
		tally->lost = trace_totals(export->trace).lost;
		return true;
	}
	export_begin_stage(export, 0.2);
	return run_tally(export_ordered_pass(export), tally, &export->stage);
}

static bool write_header(struct export *export, const struct cut *cut)
{
	SCOPED(text) header = { 0 };
	struct tally tally = { 0 };

	if (!count_events(export, &tally))
		return false;
	export->events = tally.events;
	text_printf(&header, "# tracer: nop\n#\n# entries-in-buffer/entries-written: %" PRIu64 "/%" PRIu64 "   #P:%u\n",
		    tally.events, tally.events + tally.lost, export->trace->recording->cpu_count);
	export_describe_damage(export, damage_comment, &header);
	cut_write_filter(cut, "# ", &header);
	text_string(&header, legend);
	return export_write(export, text_slice(&header));
}

static bool write_rows(struct export *export)
{
	const struct catalog *catalog = &export->trace->recording->catalog;
	struct writing writing = { .export = export, .styles = NEW_ARRAY(struct style, catalog->types.count) };
	struct ordered_pass ordered_pass = export_ordered_pass(export);

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		SCOPED(text) label = { 0 };

		writing.styles[i] = style_of(catalog->types.at[i], &label);
		writing.styles[i].label = arena_slice(&writing.arena, text_slice(&label));
	}
	ordered_pass.format = format;
	ordered_pass.format_context = &writing;
	ordered_pass.consume = consume;
	ordered_pass.consume_context = export;
	export_begin_stage(export, 1);
	bool is_written = ordered_pass_run(&ordered_pass, &export->stage);

	free(writing.styles);
	arena_free(&writing.arena);
	return is_written;
}

static bool write_ftrace(struct export *export)
{
	const struct recording *recording = export->trace->recording;

	if (export_is_whole(export) && recording->buffers.count == 1 && recording->buffers.at[0]->is_text)
		return write_text_buffer(export);
	struct time_map times = { .step = trace_is_in_ticks(export->trace) ? 0 : MICROSECOND };
	SCOPED(cut) cut = { 0 };
	SCOPED(text) ending = { 0 };

	if (cut_is_needed(export) && !cut_make(export, times, 0.3, &cut))
		return false;
	/* The cut record comes last, so that a person who opens the file sees the events first. */
	cut_write_record(&cut, "# ", &ending);
	export_write_note_comments(export, times, "# ", &ending);
	return write_header(export, &cut) && write_rows(export) && export_write(export, text_slice(&ending));
}

/* What was read from a text is best kept as one. */
static enum writer_fit fit_for_cut(const struct recording *recording, const char *path)
{
	(void)path;
	if (recording_has_several(recording))
		return FIT_NONE;
	vec_each(buffer, recording->buffers)
		if (!(*buffer)->is_text && !(*buffer)->source->reader->is_text)
			return FIT_NONE;
	return FIT_BEST;
}

const struct writer ftrace_writer = {
	.name = "ftrace",
	.traits = WRITER_IS_TEXT | WRITER_MERGES_BUFFERS | WRITER_NAMES_TASK_ON_EACH_LINE,
	.fit_for_cut = fit_for_cut,
	.write = write_ftrace,
};
