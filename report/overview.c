#include "report/overview.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "model/formatter.h"
#include "model/times.h"

void error_describe(const struct error *err, struct text *out)
{
	escape_for_display(out, slice_of(err->text));
	if (err->offset != NO_OFFSET)
		text_printf(out, " (at 0x%" PRIx64 ")", err->offset);
}

/* perf's own clock is ftrace's "local". */
static bool share_clock(const struct buffer *a, const struct buffer *b)
{
	bool is_across_files = a->source != b->source;
	const char *first = is_across_files && strcmp(a->clock, "perf") == 0 ? "local" : a->clock;
	const char *second = is_across_files && strcmp(b->clock, "perf") == 0 ? "local" : b->clock;

	if (is_across_files && (a->follows_host || b->follows_host))
		return a->is_in_ticks == b->is_in_ticks;
	return strcmp(first, second) == 0 && a->is_in_ticks == b->is_in_ticks && !a->has_no_time;
}

static bool warn_of_clocks(struct recording *recording, struct text *out)
{
	const struct buffer *first = NULL;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct buffer *buffer = recording_stream(recording, i)->buffer;

		if (!recording_stream(recording, i)->stored_size || buffer == first)
			continue;
		if (first && !share_clock(first, buffer)) {
			text_string(out, recording_has_several(recording) ? "" : "buffers ");
			buffer_full_title(first, out);
			text_string(out, " and ");
			buffer_full_title(buffer, out);
			text_printf(out,
				    " run on different clocks (%s, %s): the order between their events means nothing",
				    first->clock, buffer->clock);
			return true;
		}
		first = first && buffer->follows_host ? first : buffer;
	}
	return false;
}

struct file_span {
	const struct source *source;
	struct stream_totals totals;
};

static int by_first_time(const void *left, const void *right)
{
	const struct stream_totals *a = &((const struct file_span *)left)->totals,
				   *b = &((const struct file_span *)right)->totals;

	return COMPARE(a->first_time, b->first_time);
}

static bool warn_of_gap(struct trace *trace, struct text *out)
{
	struct recording *recording = trace->recording;
	struct file_span *spans = NEW_ARRAY(struct file_span, recording->sources.count);
	const struct file_span *latest = NULL;
	bool has_gap = false;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct stream *stream = recording_stream(recording, i);

		spans[stream->source->number].source = stream->source;
		if (!stream->is_side_band)
			totals_add(&spans[stream->source->number].totals, &stream->totals);
	}
	qsort(spans, recording->sources.count, sizeof(*spans), by_first_time);
	for (const struct file_span *span = spans; span < spans + recording->sources.count && !has_gap; span++) {
		if (!span->totals.events)
			continue;
		has_gap = latest && latest->totals.last_time < span->totals.first_time;
		if (has_gap)
			text_printf(out,
				    "%s and %s do not overlap in time: the first ends %s before the second begins; "
				    "trnav diff compares them, and --ts-offset moves a file",
				    latest->source->name, span->source->name,
				    duration_text(time_difference(span->totals.first_time, latest->totals.last_time),
						  trace_is_in_ticks(trace))
					    .text);
		if (!latest || span->totals.last_time > latest->totals.last_time)
			latest = span;
	}
	free(spans);
	return has_gap;
}

const char *overview_clock_warning(struct trace *trace, struct text *out)
{
	if (warn_of_clocks(trace->recording, out))
		return "different clocks";
	return recording_has_several(trace->recording) && trace_is_indexed(trace) && warn_of_gap(trace, out)
		       ? "no overlap"
		       : NULL;
}

bool overview_losses(const struct stream_totals *totals, struct text *out)
{
	if (!totals->losses)
		return false;
	if (totals->uncounted_losses == totals->losses)
		text_string(out, "events");
	else
		text_printf(out, "%s%s event%s", totals->uncounted_losses ? "over " : "", grouped(totals->lost).text,
			    plural(totals->lost));
	text_printf(out, " lost in %s place%s", grouped(totals->losses).text, plural(totals->losses));
	return true;
}

static void visit_remarks(struct recording *recording, bool is_damage, trouble_visitor *visit, void *context)
{
	SCOPED(text) text = { 0 };

	pthread_mutex_lock(&recording->lock);
	vec_each(remark, recording->remarks) {
		text.len = 0;
		error_describe(&remark->what, &text);
		if (remark->is_damage == is_damage)
			visit(context, is_damage, text_terminated(&text));
	}
	pthread_mutex_unlock(&recording->lock);
}

void overview_visit_notes(struct trace *trace, trouble_visitor *visit, void *context)
{
	visit_remarks(trace->recording, false, visit, context);
}

void overview_visit_trouble(struct trace *trace, trouble_visitor *visit, void *context)
{
	struct recording *recording = trace->recording;
	SCOPED(text) text = { 0 };

	visit_remarks(recording, true, visit, context);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		struct stream_totals totals = indexer_totals(&trace->indexer, stream);

		for (uint32_t number = 0; (totals.losses || totals.damages) && number < stream->stitched; number++) {
			const struct summary *summary = block_summary(stream_block(stream, number));

			for (const struct gap_row *gap_row = summary->gap_rows;
			     gap_row && gap_row < summary->gap_rows + summary->gap_row_count; gap_row++) {
				if (gap_row->is_repeat)
					continue;
				text.len = 0;
				gap_row_describe(stream, gap_row, &text);
				if (!gap_row->damage && gap_row->time != NO_TIME)
					text_printf(&text, " before %s",
						    time_text(gap_row->time, stream->buffer->is_in_ticks).text);
				visit(context, gap_row->damage, text_terminated(&text));
			}
		}
	}
}

uint64_t overview_damage_count(struct trace *trace)
{
	uint64_t count = trace_totals(trace).damages;

	pthread_mutex_lock(&trace->recording->lock);
	vec_each(remark, trace->recording->remarks)
		count += remark->is_damage;
	pthread_mutex_unlock(&trace->recording->lock);
	return count;
}

static void verify_text(struct recording *recording, uint32_t number)
{
	SCOPED(text) text = { 0 };

	recording_load_text(recording, number, &text, &(struct error){ 0 });
}

void overview_verify_texts(struct trace *trace)
{
	struct recording *recording = trace->recording;

	vec_each(row, recording->header.rows)
		if (row->link == LINK_TEXT)
			verify_text(recording, row->number);
}

void overview_opening(const char *doing, uint64_t done, uint64_t total, struct text *out)
{
	if (total)
		text_printf(out, "%s %d%%", doing, (int)(100 * (double)MIN(done, total) / (double)total));
	else
		text_printf(out, "%s %s", doing, byte_size(done).text);
}
