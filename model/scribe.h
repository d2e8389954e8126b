/* What one thread needs to turn rows into text: a printer, and the task names that it has met lately. */
#pragma once

#include "loader/event/frames.h"
#include "model/trace.h"

enum { SHOWN_NAME_SIZE = 5 * TASK_NAME_SIZE + TEXT_SLACK, NAME_CACHE_SIZE = 512 };

struct task_label {
	const struct source *source;
	int32_t task;
	struct name_answer answer;
	struct span shown; /* escaped, with readable slack; "<...>" if the name is not known */
	char storage[SHOWN_NAME_SIZE];
	/* The task's column in a report, once that has made it. */
	uint8_t column_len;
	char column[TEXT_SLACK];
};

struct scribe {
	struct trace *trace;
	struct printer printer;
	bool has_met_provisional; /* set by any name or task that may yet change; its user clears it */
	struct text scratch[2];
	struct task_label labels[NAME_CACHE_SIZE];
	struct task_label own_label; /* of the latest row that has a name but no task id */
	struct scribe *next_idle;
};

/* Scribes are kept between uses, so that their caches stay warm. */
struct scribe *scribe_borrow(struct trace *trace, enum print_style style);
void scribe_return(struct scribe *scribe);
void scribes_free(struct trace *trace);

void scribe_fetch_label(struct scribe *scribe, struct task_label *label, const struct source *source, int32_t task,
			const struct position *position);

/* Valid until the next call. */
static inline const struct task_label *scribe_label(struct scribe *scribe, const struct source *source, int32_t task,
						    const struct position *position)
{
	struct task_label *label = &scribe->labels[(uint32_t)task % NAME_CACHE_SIZE];

	if (UNLIKELY(label->task != task || label->source != source || !label->answer.is_final ||
		     position->time <= label->answer.after || position->time >= label->answer.before))
		scribe_fetch_label(scribe, label, source, task, position);
	return label;
}

const struct task_label *scribe_own_label(struct scribe *scribe, const struct row *row);

static inline const struct task_label *scribe_row_label(struct scribe *scribe, const struct row *row)
{
	if (UNLIKELY(type_names_unknown_task(row->type, row->task)))
		return scribe_own_label(scribe, row);
	return scribe_label(scribe, row->stream->source, row->task, &row->position);
}

/* The printer, made ready for this row's buffer. */
static inline struct printer *scribe_printer(struct scribe *scribe, const struct row *row)
{
	scribe->printer.target = row->stream->buffer->target;
	scribe->printer.relocation = row->stream->buffer->relocation;
	return &scribe->printer;
}

static inline void scribe_text(struct scribe *scribe, const struct row *row, struct text *out)
{
	print_event(scribe_printer(scribe, row), row->type, row->payload, out);
}

/* Of a stack event, or of a row that has a call chain. */
struct frames scribe_frames(struct scribe *scribe, const struct row *row);

/* "cyclictest-231" */
void scribe_task(struct scribe *scribe, const struct row *row, struct text *out);

/* "CPU 1 lost 461 events", or what the damage is and where. */
void mark_describe(const struct stream *stream, const struct mark *mark, struct text *out);

/* "(top)" or its name, after that of its file if there are several. */
void buffer_full_title(const struct buffer *buffer, struct text *out);

/* "sched:sched_switch" */
void type_full_name(const struct event_type *type, struct text *out);
