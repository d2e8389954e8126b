#include "model/formatter.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "model/brief/plans.h"

struct formatter *formatter_borrow(struct trace *trace, enum print_style style)
{
	pthread_mutex_lock(&trace->formatters_lock);
	struct formatter *formatter = trace->idle_formatters;

	if (formatter)
		trace->idle_formatters = formatter->next_idle;
	pthread_mutex_unlock(&trace->formatters_lock);
	if (!formatter) {
		formatter = NEW(struct formatter);
		formatter->trace = trace;
		formatter->printer = printer_for(&trace->recording->catalog, style);
	}
	/* In a recording that grows, a final name is only the best so far. */
	if (trace_grows(trace) && formatter->blocks_seen != trace->recording->block_count) {
		formatter->blocks_seen = trace->recording->block_count;
		for (size_t i = 0; i < NAME_CACHE_SIZE; i++)
			formatter->labels[i].answer.is_final = false;
	}
	formatter->printer.style = style;
	formatter->printer.cannot_wait = false;
	formatter->has_met_provisional = false;
	return formatter;
}

void formatter_return(struct formatter *formatter)
{
	struct trace *trace = formatter->trace;

	pthread_mutex_lock(&trace->formatters_lock);
	formatter->next_idle = trace->idle_formatters;
	trace->idle_formatters = formatter;
	pthread_mutex_unlock(&trace->formatters_lock);
}

void formatters_free(struct trace *trace)
{
	for (struct formatter *formatter; (formatter = trace->idle_formatters); free(formatter)) {
		trace->idle_formatters = formatter->next_idle;
		printer_free(&formatter->printer);
		brief_plans_free(formatter->brief_plans);
		for (size_t i = 0; i < COUNT_OF(formatter->scratch); i++)
			text_free(&formatter->scratch[i]);
	}
}

static void fill_label(struct formatter *formatter, struct task_label *label, const struct source *source, int32_t task,
		       struct name_answer answer)
{
	/* The storage is large enough for any escaped name, so this text never grows. */
	struct text shown = { .at = label->storage, .capacity = sizeof(label->storage) };

	label->source = source;
	label->column_len = 0;
	label->task = task;
	label->answer = answer;
	label->answer.is_final &= task != TASK_CARRIED;
	formatter->has_met_provisional |= !label->answer.is_final;
	const char *stand_in = task == TASK_RELEASED ? RELEASED_TASK : UNNAMED_TASK;

	escape_for_display(&shown, slice_of(label->answer.is_known ? label->answer.name.text : stand_in));
	label->shown = text_slice(&shown);
}

void formatter_fetch_label(struct formatter *formatter, struct task_label *label, const struct source *source,
			   int32_t task, const struct position *position)
{
	fill_label(formatter, label, source, task, names_at(formatter->trace->names, source, task, position));
}

const struct task_label *formatter_final_label(struct formatter *formatter, const struct source *source, int32_t task,
					       const struct position *position)
{
	const struct task_label *label = formatter_label(formatter, source, task, position);

	if (LIKELY(label->answer.is_final))
		return label;
	indexer_reach(&formatter->trace->indexer, position->time);
	/* A task that no event has named so far may yet be. */
	if (!formatter_label(formatter, source, task, position)->answer.is_final)
		trace_wait_indexed(formatter->trace);
	return formatter_label(formatter, source, task, position);
}

const struct task_label *formatter_own_label(struct formatter *formatter, const struct row *row)
{
	struct name_answer answer = { .is_final = true };
	struct slice name;

	/* An export writes a stand-in where it knows no name. */
	answer.is_known = field_string(row->type->task_name, row->payload, &name) && name.len &&
			  !slice_is(name, UNNAMED_TASK) && !slice_is(name, RELEASED_TASK);
	if (answer.is_known)
		answer.name = task_name_from(name);
	fill_label(formatter, &formatter->own_label, row->stream->source, row->task, answer);
	return &formatter->own_label;
}

static struct slice whole_chain(struct formatter *formatter, const struct row *row, const struct sample *sample)
{
	struct printer *printer = formatter_printer(formatter, row);
	const struct target *target = printer->target;

	if (LIKELY(!sample->is_chain_partial) || !target->mappings)
		return row_recorded_chain(row, sample);
	printer->chain.len = 0;
	target->complete_chain(target->symbols_context, printer, row->events->data.at + sample->record_at,
			       &sample->place, &printer->chain);
	return text_slice(&printer->chain);
}

struct frames formatter_frames(struct formatter *formatter, const struct row *row)
{
	const struct sample *sample = row_sample(row);

	if (!sample)
		return frames_of_stack(formatter_printer(formatter, row), row->type, row->payload);
	return frames_of_sample(formatter_printer(formatter, row), row->type, &sample->place,
				whole_chain(formatter, row, sample));
}

const struct frame *formatter_user_frame(struct formatter *formatter, const struct row *row, uint64_t address)
{
	const struct sample *sample = row_sample(row);
	struct code_place place = sample ? sample->place : (struct code_place){ .moment = row->event->time };
	uint64_t process;

	if (!target_may_have_mappings(row->type->target))
		return NULL;
	if (!sample && !(row->type->process && field_integer(row->type->process, row->payload, &process)))
		return NULL;
	if (!sample)
		place.process = (int32_t)process;
	place.ip = address;
	place.privilege = PRIVILEGE_USER;
	const struct frame *frame = frame_at_place(formatter_printer(formatter, row), &place);

	return frame->binary ? frame : NULL;
}

void buffer_full_title(const struct buffer *buffer, struct text *out)
{
	bool has_several = recording_has_several(buffer->source->recording);

	if (has_several)
		text_printf(out, "%s%s", buffer->source->name, buffer->name[0] ? ": " : "");
	text_string(out, has_several ? buffer->name : buffer_title(buffer));
}

void formatter_task(struct formatter *formatter, const struct row *row, struct text *out)
{
	text_add_padded(out, formatter_row_label(formatter, row)->shown);
	text_char(out, '-');
	if (row->task < 0)
		text_char(out, '?');
	else
		text_unsigned(out, (uint64_t)row->task);
}

void gap_row_describe(const struct stream *stream, const struct gap_row *gap_row, struct text *out)
{
	if (recording_has_several(stream->recording))
		text_printf(out, "%s: ", stream->source->name);
	if (stream->buffer->name[0])
		text_printf(out, "buffer %s, ", stream->buffer->name);
	if (gap_row->cpu != CPU_UNKNOWN)
		text_printf(out, gap_row->damage ? "CPU %u: " : "CPU %u ", gap_row->cpu);
	if (gap_row->damage)
		text_printf(out, gap_row->offset == NO_OFFSET ? "%s" : "%s (at %#" PRIx64 ")", gap_row->damage,
			    gap_row->offset);
	else if (gap_row->lost == COUNT_UNKNOWN)
		text_string(out, "lost an unknown number of events");
	else
		text_printf(out, "lost %s event%s", grouped((uint64_t)gap_row->lost).text,
			    plural((uint64_t)gap_row->lost));
}

void type_full_name(const struct event_type *type, struct text *out)
{
	if (type->system[0]) {
		text_string(out, type->system);
		text_char(out, ':');
	}
	text_string(out, type->name);
}
