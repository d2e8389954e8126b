/* Writes the line of trace-cmd 3.3, column for column, because other tools parse it. */
#include <inttypes.h>

#include "loader/kernel/context_flags.h"
#include "model/brief/brief.h"
#include "model/times.h"
#include "report/formats.h"
#include "report/plugin_layout.h"

enum {
	NAME_WIDTH = 16,
	LATENCY_NAME_WIDTH = 8,
	PID_WIDTH = 5,
	SECONDS_WIDTH = 5,
	TICKS_WIDTH = 12,
	EVENT_WIDTH = 20,
	DIFFERENCE_WIDTH = 8
};

void report_line_prepare(struct row_writer *writer)
{
	const struct recording *recording = writer->trace->recording;
	SCOPED(text) label = { 0 };
	int longest = 0, longest_file = 0;

	if (writer->has_plugin_layout)
		plugin_layout_prepare(writer);
	for (size_t i = 0; i < recording->catalog.types.count; i++) {
		const char *name = recording->catalog.types.at[i]->name;

		text_printf(&label, " %s: %*s", name, MAX(EVENT_WIDTH - (int)strlen(name), 0), "");
		writer->type_labels[i] = row_writer_keep(writer, &label);
	}
	vec_each(buffer, recording->buffers)
		longest = MAX(longest, (int)strlen((*buffer)->name));
	vec_each(source, recording->sources)
		longest_file = MAX(longest_file, (int)strlen((*source)->name));
	vec_each(buffer, recording->buffers) {
		if (recording_has_several(recording))
			text_printf(&label, "%*s: ", longest_file, (*buffer)->source->name);
		if (longest)
			text_printf(&label, "%*s%s ", longest, (*buffer)->name, (*buffer)->name[0] ? ":" : " ");
		writer->buffer_labels[(*buffer)->number] = row_writer_keep(writer, &label);
	}
}

void report_line_gap_row(const struct row *row, struct text *out)
{
	text_printf(out, row->event->cpu == CPU_UNKNOWN ? "CPU:? [" : "CPU:%u [", row->event->cpu);
	if (row->gap_row->damage && row->gap_row->offset == NO_OFFSET)
		text_printf(out, "DAMAGED: %s]\n", row->gap_row->damage);
	else if (row->gap_row->damage)
		text_printf(out, "DAMAGED at 0x%" PRIx64 ": %s]\n", row->gap_row->offset, row->gap_row->damage);
	else if (row->gap_row->lost == COUNT_UNKNOWN)
		text_string(out, "EVENTS DROPPED]\n");
	else
		text_printf(out, "%" PRId64 " EVENTS DROPPED]\n", row->gap_row->lost);
}

static inline void put_right_aligned(struct text *out, uint64_t value, bool is_negative, int width)
{
	int length = 1 + is_negative;

	for (uint64_t limit = 10; length < width && value >= limit; limit *= 10)
		length++;
	text_repeat(out, ' ', width - length);
	if (UNLIKELY(is_negative))
		text_char(out, '-');
	text_unsigned(out, value);
}

static void put_name_and_id(struct slice name, int32_t task, bool is_narrow, struct text *out)
{
	if (is_narrow && name.len > LATENCY_NAME_WIDTH)
		for (name.len = LATENCY_NAME_WIDTH; (name.at[name.len] & 0xc0) == 0x80;)
			name.len--;
	text_repeat(out, ' ', (is_narrow ? LATENCY_NAME_WIDTH : NAME_WIDTH) - (ptrdiff_t)name.len);
	text_add_padded(out, name);
	text_char(out, '-');
	size_t start = out->len;

	text_signed(out, MAX(task, TASK_RELEASED));
	text_repeat(out, ' ', PID_WIDTH + 1 - (ptrdiff_t)MIN(out->len - start, PID_WIDTH));
}

static inline void put_task(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
			    struct text *out)
{
	struct task_label *label = (struct task_label *)formatter_row_label(formatter, row);
	size_t start = out->len;

	if (LIKELY(label->column_len && !writer->is_latency_layout)) {
		text_add_padded(out, (struct slice){ label->column, label->column_len });
	} else {
		put_name_and_id(label->shown, row->task, writer->is_latency_layout, out);
		label->column_len =
			writer->is_latency_layout || out->len - start > TEXT_SLACK ? 0 : (uint8_t)(out->len - start);
		memcpy(label->column, out->at + start, label->column_len);
	}
	if (UNLIKELY(row->event->cpu == CPU_UNKNOWN)) {
		text_string(out, writer->is_latency_layout ? "---" : "[---] ");
	} else if (UNLIKELY(writer->is_latency_layout)) {
		put_right_aligned(out, row->event->cpu, false, 3);
	} else {
		text_char(out, '[');
		text_short_decimal(out, row->event->cpu, 3);
		text_string(out, "] ");
	}
}

/* Returns the time in the unit of the last digit that is shown. */
static inline uint64_t rounded(const struct row_writer *writer, uint64_t nanoseconds)
{
	return writer->has_nanoseconds ? nanoseconds : (nanoseconds + 500) / 1000;
}

static int64_t as_shown(const struct row_writer *writer, const struct row *row, int64_t time)
{
	if (time == NO_TIME)
		return NO_TIME;
	int64_t shown = time_difference(time, writer->time_origin);

	if (row->stream->buffer->is_in_ticks)
		return shown;
	return (int64_t)(shown < 0 ? -rounded(writer, -(uint64_t)shown) : rounded(writer, (uint64_t)shown));
}

/*
 * Writes "   13.960086". This is the fast path for nearly every line, so it makes eight digits at a time in a word,
 * and turns the leading zeros into spaces with a mask.
 */
static inline __attribute__((always_inline)) void put_short_time(uint32_t seconds, uint32_t part, bool has_nanoseconds,
								 struct text *out)
{
	const uint64_t zeros = 0x3030303030303030, spaces = 0x2020202020202020;
	uint64_t digits = number_eight_digits(seconds);
	uint64_t leading = ((uint64_t)1 << (__builtin_ctzll(digits | UINT64_C(1) << 56) & ~7)) - 1;
	char *at = text_room(out, sizeof("99999.123456789")), *end = at + sizeof("99999.") - 1;

	number_store(at, (digits | (spaces & leading) | (zeros & ~leading)) >> 24 | (uint64_t)'.' << 40);
	if (has_nanoseconds) {
		*end = (char)('0' + part / 100000000);
		number_store(end + 1, number_eight_digits(part % 100000000) | zeros);
		end += 9;
	} else {
		number_store(end, (number_eight_digits(part) | zeros) >> 16);
		end += 6;
	}
	out->len += (size_t)(end - at);
}

static inline __attribute__((always_inline)) void put_time(const struct row_writer *writer, const struct row *row,
							   struct text *out)
{
	int64_t time = row_writer_time(writer, row);
	uint64_t magnitude = time < 0 ? -(uint64_t)time : (uint64_t)time;

	if (UNLIKELY(row->event->time == NO_TIME)) {
		text_char(out, '-');
	} else if (UNLIKELY(row->stream->buffer->is_in_ticks)) {
		put_right_aligned(out, magnitude, time < 0, TICKS_WIDTH);
	} else {
		uint64_t unit = writer->has_nanoseconds ? SECOND : 1000000;
		uint64_t seconds = writer->has_nanoseconds ? magnitude / SECOND : rounded(writer, magnitude) / 1000000;
		uint32_t part = (uint32_t)(rounded(writer, magnitude) - seconds * unit);

		if (LIKELY(time >= 0 && seconds < 100000)) {
			put_short_time((uint32_t)seconds, part, writer->has_nanoseconds, out);
			return;
		}
		put_right_aligned(out, seconds, time < 0, SECONDS_WIDTH);
		text_char(out, '.');
		text_padded_decimal(out, part, writer->has_nanoseconds ? 9 : 6);
	}
}

void report_line_time(const struct row_writer *writer, const struct row *row, struct text *out)
{
	put_time(writer, row, out);
}

void report_line_difference(int64_t shown, int64_t shown_before, struct text *out)
{
	int64_t difference = time_difference(shown, shown_before);
	uint64_t magnitude = difference < 0 ? -(uint64_t)difference : (uint64_t)difference;
	size_t start = out->len;

	text_char(out, ' ');
	if (shown != NO_TIME && shown_before != NO_TIME) {
		text_string(out, difference < 0 ? "(-" : "(+");
		text_unsigned(out, magnitude);
		text_char(out, ')');
	}
	text_repeat(out, ' ', 1 + DIFFERENCE_WIDTH - (ptrdiff_t)(out->len - start));
}

/* The difference is between the rounded times that are shown, so that the column adds up. */
static void put_difference(const struct row_writer *writer, const struct row *row, int64_t previous_time,
			   struct text *out)
{
	int64_t shown = as_shown(writer, row, row->event->time);

	if (writer->has_plugin_layout)
		plugin_layout_difference(shown, out);
	else
		report_line_difference(shown, as_shown(writer, row, previous_time), out);
}

static void put_chain(struct formatter *formatter, const struct row *row, struct text *out)
{
	struct frames frames = formatter_frames(formatter, row);

	for (const struct frame *frame; (frame = frames_next(&frames));) {
		text_string(out, "\n\t=> ");
		frame_print_fully(frame, out);
	}
}

void report_line_format(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
			struct text *out)
{
	const struct row_writer *writer = context;
	size_t start = out->len;

	if (UNLIKELY(row->stream->buffer->is_text) && writer->copies_text_buffers)
		return;
	text_add_padded(out, writer->buffer_labels[row->stream->buffer->number]);
	if (UNLIKELY(row->gap_row)) {
		report_line_gap_row(row, out);
		return;
	}
	put_task(writer, formatter, row, out);
	context_flags_letters(context_flags_of(row->type, row->payload), out);
	if (LIKELY(!row->stream->buffer->is_in_ticks) || row->event->time == NO_TIME)
		text_char(out, ' ');
	put_time(writer, row, out);
	text_char(out, ':');
	if (UNLIKELY(writer->shows_time_difference))
		put_difference(writer, row, previous_time, out);
	text_add_padded(out, writer->type_labels[row->type->number]);
	if (writer->is_brief && !row_writer_is_raw(writer, row))
		brief_print(formatter, row, out);
	else if (LIKELY(!writer->graph_fields) || row_writer_is_raw(writer, row) ||
		 !plugin_layout_text(writer, formatter, row, start, out))
		row_writer_text(writer, formatter, row, out);
	if (row_has_chain(row))
		put_chain(formatter, row, out);
	text_char(out, '\n');
}
