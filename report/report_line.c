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
}

static void put_cpu(const struct row_writer *writer, const struct row *row, struct text *out)
{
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

/* A time as it is shown. */
struct shown_time {
	uint64_t seconds;
	uint32_t fraction;
	bool is_negative;
};

static inline struct shown_time shown_time_of(const struct row_writer *writer, const struct row *row)
{
	int64_t time = row_writer_time(writer, row);
	uint64_t units = rounded(writer, time < 0 ? -(uint64_t)time : (uint64_t)time);

	if (writer->has_nanoseconds)
		return (struct shown_time){ units / SECOND, (uint32_t)(units % SECOND), time < 0 };
	return (struct shown_time){ units / 1000000, (uint32_t)(units % 1000000), time < 0 };
}

static void put_seconds(struct shown_time time, struct text *out)
{
	put_right_aligned(out, time.seconds, time.is_negative, SECONDS_WIDTH);
	text_char(out, '.');
}

static inline void put_fraction(const struct row_writer *writer, uint32_t fraction, struct text *out)
{
	if (writer->has_nanoseconds) {
		text_char(out, (char)('0' + fraction / 100000000));
		text_short_decimal(out, fraction % 100000000, 8);
	} else {
		text_short_decimal(out, fraction, 6);
	}
}

void report_line_time(const struct row_writer *writer, const struct row *row, struct text *out)
{
	if (row->event->time == NO_TIME) {
		text_char(out, '-');
	} else if (row->stream->buffer->is_in_ticks) {
		int64_t ticks = row_writer_time(writer, row);

		put_right_aligned(out, ticks < 0 ? -(uint64_t)ticks : (uint64_t)ticks, ticks < 0, TICKS_WIDTH);
	} else {
		struct shown_time time = shown_time_of(writer, row);

		put_seconds(time, out);
		put_fraction(writer, time.fraction, out);
	}
}

/* Writes "[002] d.h2.    13.960086". All but the fraction is the same in many lines, so it is cached. */
static inline void put_cpu_flags_and_time(const struct row_writer *writer, struct formatter *formatter,
					  const struct row *row, struct text *out)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	if (UNLIKELY(row->event->time == NO_TIME || row->stream->buffer->is_in_ticks)) {
		put_cpu(writer, row, out);
		context_flags_letters(context, out);
		text_repeat(out, ' ', row->event->time == NO_TIME);
		report_line_time(writer, row, out);
		return;
	}
	struct shown_time time = shown_time_of(writer, row);
	uint64_t rest = (uint64_t)row->event->cpu << 32 | (uint32_t)context.flags << 16 | context.preempt_count << 8 |
			context.is_known << 3 | context.lacks_count << 2 | time.is_negative << 1 |
			writer->is_latency_layout;
	struct line_middle *cached = &formatter->middles[idmap_hash(rest) % MIDDLE_CACHE_SIZE];
	size_t start = out->len;

	if (LIKELY(cached->seconds == time.seconds && cached->rest == rest && cached->len)) {
		text_add_padded(out, (struct slice){ cached->text, cached->len });
	} else {
		put_cpu(writer, row, out);
		context_flags_letters(context, out);
		text_char(out, ' ');
		put_seconds(time, out);
		*cached = (struct line_middle){ .seconds = time.seconds,
						.rest = rest,
						.len = (uint8_t)(out->len - start) };
		memcpy(cached->text, out->at + start, sizeof(cached->text));
	}
	put_fraction(writer, time.fraction, out);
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
	put_cpu_flags_and_time(writer, formatter, row, out);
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
