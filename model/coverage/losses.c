#include "model/coverage/losses.h"

#include "loader/reader.h"

#include "base/clock.h"
#include "model/order/seek.h"

static bool is_event_of(const struct key *key, uint16_t cpu)
{
	return !type_number_is_gap_row(key->type) && (cpu == CPU_UNKNOWN || key->cpu == cpu);
}

static bool has_event_of(const struct summary *summary, uint16_t cpu)
{
	if (cpu != CPU_UNKNOWN && !(summary->cpu_bits & summary_cpu_bit(cpu)))
		return false;
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (is_event_of(&summary->dictionary[i], cpu))
			return true;
	return false;
}

/* Returns the CPU's nearest event from @row on, in @direction, or a row outside the block if there is none. */
static int64_t find_in_block(const struct summary *summary, uint16_t cpu, int64_t row, int direction)
{
	while (row >= 0 && row < summary->row_count &&
	       !is_event_of(&summary->dictionary[summary_key(summary, (size_t)row)], cpu))
		row += direction;
	return row;
}

static struct position position_of_row(struct trace *trace, struct block *block, uint32_t row)
{
	struct position position = {
		.time = block_last_order(block), .stream = block->stream->number, .block = block->number, .row = row
	};

	if (row + 1 == block_summary(block)->row_count)
		return position;
	SCOPED(held_row) held = trace_row(trace, &position);

	return held.row.position;
}

/* Returns the block in which the gap row is, or would be. That may be the one after the last. */
static uint32_t block_of_place(struct stream *stream, const struct position *gap_row)
{
	uint32_t number = gap_row->block;

	if (stream->number != gap_row->stream)
		seek_block(stream, gap_row, NO_DEADLINE, &number);
	return number;
}

/*
 * Returns its row in that block. This may decode the block, so ask only if the block has the CPU: there can be a stream
 * for each CPU, and more of those than the cache has room for.
 */
static uint32_t row_of_place(struct trace *trace, struct block *block, const struct position *gap_row)
{
	return block->stream->number == gap_row->stream ? gap_row->row : seek_row(trace, block, gap_row);
}

/* Moves the start of the stretch up to the stream's last event of that CPU, if that is later. */
static void look_back(struct trace *trace, struct stream *stream, struct loss *loss)
{
	uint32_t place = block_of_place(stream, &loss->row);

	for (uint32_t number = MIN(place + 1, stream->block_count); number-- > 0;) {
		struct block *block = stream_block(stream, number);
		const struct summary *summary = block_summary(block);

		if (summary->row_count && block_last_order(block) < loss->stretch.from.time)
			return;
		if (!has_event_of(summary, loss->cpu))
			continue;
		int64_t rows = number == place ? row_of_place(trace, block, &loss->row) : summary->row_count;
		int64_t row = find_in_block(summary, loss->cpu, rows - 1, BACKWARD);

		if (row >= 0) {
			struct position after = position_after(position_of_row(trace, block, (uint32_t)row));

			loss->stretch.from = position_max(loss->stretch.from, after);
			return;
		}
	}
}

static bool has_later_event(struct trace *trace, struct stream *stream, const struct loss *loss)
{
	uint32_t place = block_of_place(stream, &loss->row), number = place;

	for (struct block *block; (block = stream_find_block(stream, number)); number++) {
		const struct summary *summary = block_summary(block);

		if (!has_event_of(summary, loss->cpu))
			continue;
		int64_t row = number == place ? row_of_place(trace, block, &loss->row) : 0;

		if (find_in_block(summary, loss->cpu, row, FORWARD) < summary->row_count)
			return true;
	}
	return false;
}

/* Some formats deal their blocks out to streams by time and not by CPU, so a CPU's events may be in any of them. */
static bool shares_cpus(const struct stream *stream, const struct stream *home)
{
	return stream != home && stream->buffer == home->buffer && stream->cpu == CPU_UNKNOWN;
}

struct loss loss_of_gap_row(struct trace *trace, struct block *block, const struct gap_row *gap_row)
{
	struct stream *home = block->stream;
	struct loss loss = {
		.row = position_of_row(trace, block, gap_row->row),
		.buffer = home->buffer,
		.cpu = gap_row->cpu,
		.stretch.from = POSITION_START,
	};
	bool resumes = has_later_event(trace, home, &loss);

	look_back(trace, home, &loss);
	for (uint32_t i = 0; home->cpu == CPU_UNKNOWN && i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		if (!shares_cpus(stream, home))
			continue;
		look_back(trace, stream, &loss);
		resumes = resumes || has_later_event(trace, stream, &loss);
	}
	loss.stretch.to = resumes ? loss.row : POSITION_END;
	return loss;
}

static int by_row(const void *left, const void *right)
{
	const struct loss *a = left, *b = right;

	return position_order(&a->row, &b->row);
}

struct loss_list loss_list_find(struct trace *trace, int64_t until)
{
	struct loss_list losses = { 0 };

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);
		struct stream_totals totals = indexer_totals(&trace->indexer, stream);

		uint32_t count = totals_have_gap_rows(&totals) ? trace_blocks_until(stream, until) : 0;

		for (uint32_t number = 0; number < count; number++) {
			struct block *block = stream_block(stream, number);
			const struct summary *summary = block_summary(block);

			for (uint32_t gap_row = 0; gap_row < summary->gap_row_count; gap_row++)
				vec_push(losses.all, loss_of_gap_row(trace, block, &summary->gap_rows[gap_row]));
		}
	}
	vec_sort(losses.all, by_row);
	return losses;
}

void loss_list_free(struct loss_list *losses)
{
	vec_free(losses->all);
}

int64_t trace_plainly_whole_until(struct trace *trace)
{
	struct recording *recording = trace->recording;
	const struct source *source = recording->sources.at[0];
	/* The horizon is read first, as the totals then reach at least as far. */
	int64_t known_until = trace_known_until(trace);

	if (recording->buffers.count != 1 || !recording->buffers.at[0]->page_size || !source->reader->dat ||
	    source->cut_record.len || source->cut_filter || recording->stream_count != source->cpu_count)
		return INT64_MIN;
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream_totals totals = indexer_totals(&trace->indexer, recording_stream(recording, i));

		if (!totals.events || totals_have_gap_rows(&totals))
			return INT64_MIN;
	}
	return known_until;
}
