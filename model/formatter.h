/* What one thread needs to turn rows into text: a printer, and the task names that it has met lately. */
#pragma once

#include "base/containers/string_table.h"
#include "loader/btf/arguments.h"
#include "loader/symbols/frames.h"
#include "model/syscalls/abi_guess.h"
#include "model/trace.h"

enum { SHOWN_NAME_SIZE = 5 * TASK_NAME_SIZE + TEXT_SLACK, NAME_CACHE_SIZE = 2048, MIDDLE_CACHE_SIZE = 2048 };

struct task_label {
	const struct source *source;
	int32_t task;
	struct name_answer answer;
	/* A report keeps the task's column here, once it has made it. */
	uint8_t column_len;
	char column[TEXT_SLACK];
	struct slice shown; /* escaped, with readable slack; "<...>" if the name is not known */
	char storage[SHOWN_NAME_SIZE];
};

/* A report keeps the middle of a line here: the CPU, the flags and the whole seconds. They always fit. */
struct line_middle {
	uint64_t seconds, rest; /* what it was made from */
	uint8_t len;
	char text[TEXT_SLACK];
};

struct formatter {
	struct trace *trace;
	struct printer printer;
	bool has_met_provisional; /* set on meeting a name or task that may yet change; the user clears it */
	struct text scratch[2];
	struct task_label labels[NAME_CACHE_SIZE];
	struct line_middle middles[MIDDLE_CACHE_SIZE];
	struct task_label own_label;	 /* the label of the latest row that has a name but no task id */
	struct brief_plans *brief_plans; /* NULL until the first short text */
	struct abi_guess abi_guesses[ABI_GUESS_COUNT];
	uint32_t blocks_seen; /* the labels are as of when the recording had so many */
	struct formatter *next_idle;
};

/* Formatters are kept between uses, so that their caches stay warm. */
struct formatter *formatter_borrow(struct trace *trace, enum print_style style);
void formatter_return(struct formatter *formatter);
void formatters_free(struct trace *trace);

void formatter_fetch_label(struct formatter *formatter, struct task_label *label, const struct source *source,
			   int32_t task, const struct position *position);

/* Returns the task's name at that position. The label is valid until the next call. */
static inline const struct task_label *formatter_label(struct formatter *formatter, const struct source *source,
						       int32_t task, const struct position *position)
{
	struct task_label *label = &formatter->labels[(uint32_t)task % NAME_CACHE_SIZE];

	if (UNLIKELY(label->task != task || label->source != source || !label->answer.is_final ||
		     position->time <= label->answer.after || position->time >= label->answer.before))
		formatter_fetch_label(formatter, label, source, task, position);
	return label;
}

/* Does the same, but has the index made as far as it takes for the name to be final. */
const struct task_label *formatter_final_label(struct formatter *formatter, const struct source *source, int32_t task,
					       const struct position *position);

/* Returns the name that the row itself holds, for a row with no task id. */
const struct task_label *formatter_own_label(struct formatter *formatter, const struct row *row);

static inline const struct task_label *formatter_row_label(struct formatter *formatter, const struct row *row)
{
	if (UNLIKELY(type_names_unknown_task(row->type, row->task)))
		return formatter_own_label(formatter, row);
	return formatter_label(formatter, row->stream->source, row->task, &row->position);
}

/* Is @name, as an event has recorded it, the one that the row shows for its task? */
static inline bool formatter_row_has_name(struct formatter *formatter, const struct row *row, struct slice name)
{
	const struct name_answer *answer = &formatter_row_label(formatter, row)->answer;

	return answer->is_known && slice_is(name, answer->name.text);
}

/* Returns the printer, made ready for this row's buffer. */
static inline struct printer *formatter_printer(struct formatter *formatter, const struct row *row)
{
	formatter->printer.target = row->stream->buffer->target;
	formatter->printer.relocation = row->stream->buffer->relocation;
	return &formatter->printer;
}

/* Appends the text that a plugin gives the row. Returns false, and writes nothing, if none does. */
static inline bool formatter_plugin_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	struct plugins *plugins = formatter->trace->plugins;

	return UNLIKELY(plugins_plan(plugins, row->type)->origin == ORIGIN_PLUGIN) &&
	       plugins_print(plugins, formatter_printer(formatter, row), row->events, row->event, out);
}

static inline void formatter_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	if (!formatter_plugin_text(formatter, row, out))
		print_event(formatter_printer(formatter, row), row->type, row->payload, out);
}

/* Returns the row's arguments or result, for call_print_arguments() and call_print_result(). Any event will do. */
static inline struct call formatter_call(struct formatter *formatter, const struct row *row)
{
	if (LIKELY(!row->type->call))
		return (struct call){ 0 };
	return call_of_event(formatter_printer(formatter, row), row->type, row->payload);
}

/* This is field_in_event() for a row. Whatever reads a field that a user has named must call it first. */
static inline const struct field *formatter_field(struct formatter *formatter, const struct row *row,
						  const struct field *field, struct field *resolved)
{
	if (LIKELY(!row->type->call))
		return field;
	return field_in_event(formatter_printer(formatter, row), row->type, field, row->payload, resolved);
}

/* @row must be a stack event, or have a call chain. This may unwind it, and the frames last until the next call. */
struct frames formatter_frames(struct formatter *formatter, const struct row *row);

/* Appends the row's task, as in "cyclictest-231". */
void formatter_task(struct formatter *formatter, const struct row *row, struct text *out);

/* Appends "CPU 1 lost 461 events", or what the damage is and where. */
void gap_row_describe(const struct stream *stream, const struct gap_row *gap_row, struct text *out);

/* Appends "(top)" or the buffer's name, after that of its file if there are several. */
void buffer_full_title(const struct buffer *buffer, struct text *out);

/* Appends the type's system and name, as in "sched:sched_switch". */
void type_full_name(const struct event_type *type, struct text *out);

/*
 * Returns the frame of an address in the row's process, or NULL unless the recording tells what was mapped there. It is
 * valid until the formatter is next used.
 */
const struct frame *formatter_user_frame(struct formatter *formatter, const struct row *row, uint64_t address);

/* Returns a number that stands for the code at this address: processes can have different code at one address. */
static inline uint64_t formatter_code_key(struct formatter *formatter, const struct row *row, uint64_t address)
{
	const struct frame *frame =
		UNLIKELY(row->type->target->load_mappings) ? formatter_user_frame(formatter, row, address) : NULL;

	return frame ? hash_mixed((uintptr_t)frame->binary, frame->file_offset) : address;
}
