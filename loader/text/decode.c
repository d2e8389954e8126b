/* This turns one buffer's lines of a chunk into rows, in time order. */
#include "base/threads/per_thread.h"
#include "loader/index/reorder.h"
#include "loader/text/types.h"

struct found_row {
	struct event event;
	union {
		struct {
			int64_t lost;
			uint64_t offset;
			const char *damage;
			uint32_t damage_length;
			enum flaw flaw;
		};
		struct {
			uint32_t chain_at, chain_length; /* as in a struct sample */
			uint64_t period;
		};
	};
};

struct workspace {
	struct text bytes;
	struct call_memory memory;
	struct line_reader reader;
	struct sorter sorter; /* an item for each of @rows */
	VEC(struct found_row) rows;
	VEC(const struct text_type *) noted_types;
	struct idmap cpus;
	VEC(uint32_t) leaf_exits; /* by @cpus: its last row, if that is the exit of a leaf call; else 0 */
};

static void release_workspace(struct workspace *work)
{
	text_free(&work->bytes);
	call_memory_free(&work->memory);
	line_reader_free(&work->reader);
	sorter_free(&work->sorter);
	vec_free(work->rows);
	vec_free(work->noted_types);
	idmap_free(&work->cpus);
	vec_free(work->leaf_exits);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

struct decoder {
	const struct text_trace *text_trace;
	const struct text_block *text_block;
	struct workspace *work;
	struct events *out;
	bool has_no_time;
	size_t waiting_gap_rows; /* the last rows, which will take the moment of the next event */
};

static inline void add_row(struct decoder *decoder, const struct found_row *row, int64_t moment)
{
	struct workspace *work = decoder->work;

	vec_push(work->sorter.items, (struct timed_item){ moment, (uint32_t)work->rows.count });
	vec_push(work->rows, *row);
}

static void add_gap_row(struct decoder *decoder, const struct text_line *line, enum flaw flaw, uint64_t offset)
{
	bool is_damage = line->kind == LINE_DAMAGE;

	/* One row stands for all the flawed lines between two events. */
	if (flaw && decoder->waiting_gap_rows && vec_last(decoder->work->rows)->flaw)
		return;
	add_row(decoder,
		&(struct found_row){ .event = { .type = is_damage ? TYPE_DAMAGE : TYPE_LOSS, .cpu = line->cpu },
				     .lost = line->lost,
				     .offset = offset,
				     .damage = line->body.at,
				     .damage_length = (uint32_t)line->body.len,
				     .flaw = flaw },
		decoder->text_block->latest);
	decoder->waiting_gap_rows++;
}

/* Fills a slot for each value: a number, or for a string its length and offset in the text, as a __data_loc. */
static inline void put_values(const struct decoder *decoder, const struct text_type *type, struct parsed_event *parsed,
			      struct text *data)
{
	size_t text_at = sizeof(struct text_payload) + (size_t)type->value_count * SLOT_SIZE;
	char *slot = text_room(data, (size_t)type->value_count * SLOT_SIZE);

	for (unsigned i = 0; i < type->value_count; i++, slot += SLOT_SIZE) {
		const struct text_value *value = &parsed->values[i];
		uint64_t number = UNLIKELY(value->traits & VALUE_IS_FUNCTION)
					  ? function_address(decoder->text_trace, value)
					  : value->number;

		store_unsigned(slot, number, SLOT_SIZE, false);
		if (type->traits[i] & VALUE_IS_TEXT) {
			size_t data_loc = 0;

			if (value->text.len)
				data_loc =
					value->text.len << 16 | (text_at + (size_t)(value->text.at - parsed->text.at));
			store_unsigned(slot, data_loc, sizeof(uint32_t), false);
		}
	}
	data->len += (size_t)type->value_count * SLOT_SIZE;
}

/* Returns the number of frames. */
static uint32_t put_frames(const struct decoder *decoder, struct line_reader *reader)
{
	struct text_value frame;
	uint32_t count = 0;

	for (; line_reader_frame(reader, &frame); count++)
		text_binary(&decoder->out->data, function_address(decoder->text_trace, &frame), SLOT_SIZE, false);
	return count;
}

/* Of an event whose values tell nothing of tasks, a summary needs at most the name that its line gives. */
static inline void put_name_for_summary(const struct decoder *decoder, int32_t task, struct slice name)
{
	if (UNLIKELY(decoder->text_trace->names_by_line)) {
		struct text_payload start = { .task = task, .name = task_name_from(name) };

		text_add(&decoder->out->data, (struct slice){ (const char *)&start, sizeof(start) });
	}
}

/* Appends the event's payload and returns its type, or NULL if the prescan has not seen such a line. */
static inline const struct text_type *put_payload(const struct decoder *decoder, struct line_reader *reader)
{
	const struct text_trace *text_trace = decoder->text_trace;
	const struct text_line *line = &reader->line;
	struct parsed_event *parsed = &reader->parsed;
	struct text *data = &decoder->out->data;
	const struct text_type *type = NULL;
	struct slice name = line->is_name_cut ? slice_of("") : line->name;

	if (decoder->out->is_for_summary &&
	    (type = text_type_find(&text_trace->by_event, key_with_columns(parsed->event_key, line)))) {
		put_name_for_summary(decoder, line->task, name);
		return type;
	}
	parsed_event_read_values(parsed);
	type = text_type_find(&text_trace->by_shape, key_with_columns(parsed->shape_key, line));
	if (UNLIKELY(!type || type->value_count != parsed->value_count))
		return NULL;
	struct text_payload start;

	/* The padding is cleared too, as a payload's bytes can be shown. */
	memset(&start, 0, sizeof(start));
	start.flags = line->context.flags;
	start.preempt_count = line->context.preempt_count;
	start.task = line->task;
	start.process = line->process;
	if (UNLIKELY(text_trace->names_by_line))
		start.name = task_name_from(name);
	text_add(data, (struct slice){ (const char *)&start, sizeof(start) });
	put_values(decoder, type, parsed, data);
	if (LIKELY(parsed->known->syntax != SYNTAX_STACK))
		text_add(data, parsed->text);
	else
		put_frames(decoder, reader);
	return type;
}

/*
 * A leaf call has only one line, so its exit comes its duration after the entry. Times are rounded, so the exit is held
 * back to the next line of its CPU, and to the end of the block.
 */
static int64_t time_in_graph(const struct decoder *decoder, const struct line_reader *reader)
{
	struct workspace *work = decoder->work;
	const struct text_line *line = &reader->line;
	uint32_t number = idmap_add(&work->cpus, line->cpu);
	bool is_leaf_exit = reader->leaf_duration >= 0 && line->time_step;

	if (number == work->leaf_exits.count)
		vec_push(work->leaf_exits, 0);
	uint32_t exit = work->leaf_exits.at[number];

	if (exit && line->time >= work->sorter.items.at[exit - 1].moment)
		work->sorter.items.at[exit].moment = MIN(work->sorter.items.at[exit].moment, line->time);
	work->leaf_exits.at[number] = is_leaf_exit ? (uint32_t)work->rows.count : 0;
	if (!is_leaf_exit || line->time < 0)
		return line->time;
	return line->time +
	       MIN(reader->leaf_duration / line->time_step * line->time_step, decoder->text_block->latest - line->time);
}

static inline bool add_event(struct decoder *decoder, struct line_reader *reader)
{
	const struct text_line *line = &reader->line;
	size_t start = decoder->out->data.len;
	const struct text_type *type = put_payload(decoder, reader);
	int64_t moment = line_reader_moment(reader);

	if (UNLIKELY(!type || moment < decoder->text_block->earliest || moment > decoder->text_block->latest))
		return false;
	if (UNLIKELY(reader->chunk->has_graph) && !decoder->has_no_time)
		moment = time_in_graph(decoder, reader);
	for (; UNLIKELY(decoder->waiting_gap_rows); decoder->waiting_gap_rows--)
		decoder->work->sorter.items.at[decoder->work->rows.count - decoder->waiting_gap_rows].moment = moment;
	add_row(decoder,
		&(struct found_row){ .event = { .time = 0,
						.offset = (uint32_t)start,
						.size = (uint32_t)(decoder->out->data.len - start),
						.task = line->task,
						.type = type->number,
						.cpu = line->cpu } },
		moment);
	if (UNLIKELY(line->has_chain) && !decoder->out->is_for_summary) {
		struct found_row *row = vec_last(decoder->work->rows);

		row->chain_at = (uint32_t)decoder->out->data.len;
		row->chain_length = put_frames(decoder, reader);
		row->period = line->period;
	}
	return true;
}

/* A summary needs no frames, so the reader is shown only the first of them. @size is as for line_reader_skip(). */
static bool add_noted_event(struct decoder *decoder, size_t size)
{
	struct line_reader *reader = &decoder->work->reader;
	struct slice all = reader->rest, later = all;

	if (UNLIKELY(size)) {
		slice_cut(&later, decoder->text_trace->line_end);
		struct slice frame = slice_cut(&later, decoder->text_trace->line_end);

		if (peek(frame) == '\t' && peek_last(frame) == ')')
			reader->rest.len = (size_t)(frame.at + frame.len - all.at);
	}
	bool is_added = line_reader_next(reader) && reader->line.kind == LINE_EVENT && add_event(decoder, reader);

	if (UNLIKELY(size))
		reader->rest = slice_from(all, size);
	return is_added;
}

/* Only the lines that tell of tasks are parsed again. Returns false if they are not those that the prescan saw. */
static bool find_noted_rows(struct decoder *decoder, const struct line_notes *notes)
{
	struct workspace *work = decoder->work;
	struct line_reader *reader = &work->reader;
	struct varints in = { .rest = text_slice(&notes->bytes) };

	work->noted_types.count = 0;
	vec_each(kind, notes->kinds)
		vec_push(work->noted_types, text_type_find(&decoder->text_trace->by_shape, kind->shape_key));
	for (uint64_t moment = 0; in.rest.len;) {
		size_t number = (size_t)varint_take(&in);
		const struct noted_kind *kind = &notes->kinds.at[number];
		const struct text_type *type = work->noted_types.at[number];

		moment += varint_take(&in);
		size_t size = UNLIKELY(kind->has_frames) ? (size_t)varint_take(&in) : 0;

		if (type && !type->tells_of_tasks) {
			size_t start = decoder->out->data.len;
			struct slice name = slice_from(reader->bytes, kind->name_at);

			name.len = MIN(name.len, kind->name_length);
			put_name_for_summary(decoder, kind->task, name);
			line_reader_skip(reader, size);
			add_row(decoder,
				&(struct found_row){ .event = { .offset = (uint32_t)start,
								.size = (uint32_t)(decoder->out->data.len - start),
								.task = kind->task,
								.type = type->number,
								.cpu = kind->cpu } },
				(int64_t)moment);
		} else if (!add_noted_event(decoder, size)) {
			return false;
		}
	}
	return true;
}

/* Returns false if the lines are not those that the prescan saw. @notes may be NULL. */
static bool find_rows(struct decoder *decoder, const struct line_notes *notes)
{
	const struct text_block *text_block = decoder->text_block;
	struct workspace *work = decoder->work;
	struct line_reader *reader = &work->reader;
	const struct text_line *line = &reader->line;

	work->rows.count = work->sorter.items.count = work->leaf_exits.count = 0;
	idmap_clear(&work->cpus);
	work->memory.functions = &decoder->text_trace->functions;
	call_memory_load(&work->memory, text_block->chunk);
	line_reader_start(reader, decoder->text_trace, text_block->chunk, text_slice(&work->bytes), &work->memory);
	if (notes && decoder->out->is_for_summary && !text_block->overwritten)
		return find_noted_rows(decoder, notes);
	if (text_block->overwritten)
		add_gap_row(decoder,
			    &(struct text_line){
				    .kind = LINE_LOSS, .cpu = CPU_UNKNOWN, .lost = (int64_t)text_block->overwritten },
			    FLAW_NONE, NO_OFFSET);
	while (line_reader_next(reader)) {
		if (!slice_equal(line->buffer, text_block->buffer))
			continue;
		if (LIKELY(line->kind == LINE_EVENT)) {
			if (!add_event(decoder, reader))
				return false;
		} else if (line->kind == LINE_LOSS || line->kind == LINE_DAMAGE ||
			   (line->kind == LINE_COMMENT && decoder->text_trace->has_overwritten &&
			    line_take_late_start(&reader->line))) {
			add_gap_row(decoder, line, reader->flaw, line_reader_offset(reader));
		}
	}
	return reader->lines == text_block->chunk->lines;
}

static int64_t shown_time(const struct text_block *text_block, int64_t moment)
{
	const struct open_options *options = &text_block->text_trace->source->options;

	return moment == NO_TIME || options->raw_times ? moment
						       : (int64_t)((uint64_t)moment + (uint64_t)options->time_offset);
}

/* All frames are the kernel's to the model, as the text's functions are the symbols of its target. */
static void put_samples(const struct decoder *decoder, const struct timed_item *items)
{
	for (size_t i = 0; i < decoder->work->rows.count; i++) {
		const struct found_row *row = &decoder->work->rows.at[items[i].place];
		struct sample sample = { .place.privilege = PRIVILEGE_KERNEL };

		if (!type_number_is_gap_row(row->event.type)) {
			sample.chain_at = row->chain_at;
			sample.chain_length = row->chain_length;
			sample.period = row->period;
		}
		vec_push(decoder->out->samples, sample);
	}
}

static void put_rows(const struct decoder *decoder)
{
	const struct text_block *text_block = decoder->text_block;
	struct workspace *work = decoder->work;
	struct events *out = decoder->out;
	const struct timed_item *items = sorter_sort(&work->sorter);

	for (size_t i = 0; i < work->rows.count; i++) {
		const struct found_row *row = &work->rows.at[items[i].place];
		int64_t time = UNLIKELY(decoder->has_no_time) ? NO_TIME : shown_time(text_block, items[i].moment);
		struct error cause;
		if (UNLIKELY(decoder->has_no_time))
			vec_push(out->order, items[i].moment);
		if (LIKELY(!type_number_is_gap_row(row->event.type))) {
			vec_push(out->rows, row->event);
			vec_last(out->rows)->time = time;
		} else if (row->event.type == TYPE_LOSS) {
			events_add_loss(out, row->event.cpu, time, row->lost, row->offset);
		} else {
			cause = (struct error){ 0 };
			error_set(&cause, row->offset, "%.*s", (int)row->damage_length, row->damage);
			/* Each flaw is counted once, among the source's remarks. */
			events_add_damage(out, row->event.cpu, time, &cause)->is_repeat = row->flaw;
		}
	}
	if (text_block->chunk->has_chains)
		put_samples(decoder, items);
}

void text_trace_decode(const struct block *block, struct events *out)
{
	const struct text_block *text_block = block->reader_data;
	struct decoder decoder = { .text_trace = text_block->text_trace,
				   .text_block = text_block,
				   .work = thread_workspace(),
				   .out = out,
				   .has_no_time = block->stream->buffer->has_no_time };
	struct line_notes *notes = atomic_exchange(&text_block->chunk->notes, NULL);
	struct error fault = { 0 };

	if (chunk_read(text_block->text_trace, text_block->chunk, &decoder.work->bytes, &fault) &&
	    !find_rows(&decoder, notes))
		error_set(&fault, text_block->chunk->start, "the file has changed since it was opened");
	if (fault.is_set)
		events_add_damage(out, CPU_UNKNOWN,
				  decoder.has_no_time ? NO_TIME : shown_time(text_block, text_block->earliest), &fault);
	else
		put_rows(&decoder);
	line_notes_free(notes);
}
