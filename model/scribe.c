#include "model/scribe.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/number.h"

struct scribe *scribe_borrow(struct trace *trace, enum print_style style)
{
	pthread_mutex_lock(&trace->scribes_lock);
	struct scribe *scribe = trace->idle_scribes;

	if (scribe)
		trace->idle_scribes = scribe->next_idle;
	pthread_mutex_unlock(&trace->scribes_lock);
	if (!scribe) {
		scribe = NEW(struct scribe);
		scribe->trace = trace;
		scribe->printer = printer_for(&trace->recording->catalog, style);
	}
	scribe->printer.style = style;
	scribe->has_met_provisional = false;
	return scribe;
}

void scribe_return(struct scribe *scribe)
{
	struct trace *trace = scribe->trace;

	pthread_mutex_lock(&trace->scribes_lock);
	scribe->next_idle = trace->idle_scribes;
	trace->idle_scribes = scribe;
	pthread_mutex_unlock(&trace->scribes_lock);
}

void scribes_free(struct trace *trace)
{
	for (struct scribe *scribe; (scribe = trace->idle_scribes); free(scribe)) {
		trace->idle_scribes = scribe->next_idle;
		printer_free(&scribe->printer);
		for (size_t i = 0; i < COUNT_OF(scribe->scratch); i++)
			text_free(&scribe->scratch[i]);
	}
}

static void fill_label(struct scribe *scribe, struct task_label *label, const struct source *source, int32_t task,
		       struct name_answer answer)
{
	/* The storage is large enough for any escaped name, so this text never grows. */
	struct text shown = { label->storage, .capacity = sizeof(label->storage) };

	label->source = source;
	label->column_len = 0;
	label->task = task;
	label->answer = answer;
	label->answer.is_final &= task != TASK_CARRIED;
	scribe->has_met_provisional |= !label->answer.is_final;
	escape_for_display(&shown, span_of(label->answer.is_known  ? label->answer.name.text
					   : task == TASK_RELEASED ? RELEASED_TASK
								   : UNNAMED_TASK));
	label->shown = text_span(&shown);
}

void scribe_fetch_label(struct scribe *scribe, struct task_label *label, const struct source *source, int32_t task,
			const struct position *position)
{
	fill_label(scribe, label, source, task, names_at(scribe->trace->names, source, task, position));
}

const struct task_label *scribe_own_label(struct scribe *scribe, const struct row *row)
{
	struct name_answer answer = { .is_final = true };
	struct span name;

	/* An export writes a stand-in where it knows no name. */
	answer.is_known = field_string(row->type->task_name, row->payload, &name) && name.len &&
			  !span_is(name, UNNAMED_TASK) && !span_is(name, RELEASED_TASK);
	if (answer.is_known)
		answer.name = task_name_from(name);
	fill_label(scribe, &scribe->own_label, row->stream->source, row->task, answer);
	return &scribe->own_label;
}

struct frames scribe_frames(struct scribe *scribe, const struct row *row)
{
	const struct sample *sample = row_sample(row);

	if (!sample)
		return frames_of_stack(scribe_printer(scribe, row), row->type, row->payload);
	return frames_of_sample(scribe_printer(scribe, row), row->type, &sample->place, row_chain(row, sample));
}

void buffer_full_title(const struct buffer *buffer, struct text *out)
{
	bool has_several = recording_has_several(buffer->source->recording);

	if (has_several)
		text_printf(out, "%s%s", buffer->source->name, buffer->name[0] ? ": " : "");
	text_string(out, has_several ? buffer->name : buffer_title(buffer));
}

void scribe_task(struct scribe *scribe, const struct row *row, struct text *out)
{
	text_add_padded(out, scribe_row_label(scribe, row)->shown);
	text_char(out, '-');
	if (row->task < 0)
		text_char(out, '?');
	else
		text_unsigned(out, (uint64_t)row->task);
}

void mark_describe(const struct stream *stream, const struct mark *mark, struct text *out)
{
	if (recording_has_several(stream->recording))
		text_printf(out, "%s: ", stream->source->name);
	if (stream->buffer->name[0])
		text_printf(out, "buffer %s, ", stream->buffer->name);
	if (mark->cpu != CPU_UNKNOWN)
		text_printf(out, mark->damage ? "CPU %u: " : "CPU %u ", mark->cpu);
	if (mark->damage)
		text_printf(out, mark->offset == NO_OFFSET ? "%s" : "%s (at %#" PRIx64 ")", mark->damage, mark->offset);
	else if (mark->lost == COUNT_UNKNOWN)
		text_string(out, "lost an unknown number of events");
	else
		text_printf(out, "lost %s event%s", grouped((uint64_t)mark->lost).text, plural((uint64_t)mark->lost));
}

void type_full_name(const struct event_type *type, struct text *out)
{
	if (type->system[0]) {
		text_string(out, type->system);
		text_char(out, ':');
	}
	text_string(out, type->name);
}
