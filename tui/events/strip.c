#include "tui/events/strip.h"

enum { MARGIN = 1, LABEL_WIDTH = 7, LEVELS = GLYPH_LEVEL_8 - GLYPH_LEVEL_1 + 1 };

void strip_forget_matches(struct strip *strip)
{
	renewal_forget(&strip->matches.counting);
}

void strip_free(struct strip *strip)
{
	strip_forget_matches(strip);
	renewal_forget(&strip->all.counting);
	vec_free(strip->has_gap_row);
}

static void *count(void *context, const struct progress *progress)
{
	const struct strip_row *row = context;

	return density_gather(row->trace, row->selection, row->interval_count, progress);
}

static void discard(void *row, void *density)
{
	(void)row;
	free(density);
}

static enum pace update_row(struct strip *strip, struct strip_row *row, struct selection *selection)
{
	struct trace *trace = strip->document->trace;
	size_t interval_count = (size_t)MAX(strip->area.width - MARGIN - LABEL_WIDTH, 1);

	if (row->interval_count != interval_count || row->selection != selection) {
		renewal_forget(&row->counting);
		*row = (struct strip_row){ .counting = { .task = { .run = count, .context = row }, .discard = discard },
					   .trace = trace,
					   .selection = selection,
					   .interval_count = interval_count };
	}
	/*
	 * The selection's own count goes first. The user may have stopped that, and then there is nothing to wait for.
	 */
	if (!selection_count(trace, selection).is_final)
		return PACE_DONE;
	if (renewal_keep_up(&row->counting, strip->document->rows_version) && !selection)
		strip->has_gap_row.count = 0;
	return renewal_pace(&row->counting, strip->document->rows_version);
}

/* Notes which intervals have a gap row. The summaries list those, so nothing is decoded. */
static void find_gap_rows(struct strip *strip, const struct density *all)
{
	struct recording *recording = strip->document->trace->recording;

	strip->has_gap_row.count = 0;
	while (strip->has_gap_row.count < all->interval_count)
		vec_push(strip->has_gap_row, false);
	for (uint32_t number = 0; number < recording->stream_count; number++) {
		struct stream *stream = recording_stream(recording, number);

		for (uint32_t block = 0; block < stream->block_count; block++) {
			const struct summary *summary = block_summary(stream_block(stream, block));

			for (uint32_t i = 0; i < summary->gap_row_count; i++)
				strip->has_gap_row.at[density_interval(all, summary->gap_rows[i].time)] = true;
		}
	}
}

enum pace strip_work(struct strip *strip, struct selection *matches)
{
	if (!strip->document->knows_index || !strip->area.height)
		return PACE_DONE;
	enum pace all_pace = update_row(strip, &strip->all, NULL);
	enum pace matches_pace = matches ? update_row(strip, &strip->matches, matches) : PACE_DONE;
	const struct density *all = strip->all.counting.result;

	if (all && strip->has_gap_row.count != all->interval_count)
		find_gap_rows(strip, all);
	return MAX(all_pace, matches_pace);
}

/* The height goes by the square root, so that one burst does not flatten all the rest. */
static const char *level_of(uint64_t count, uint64_t most)
{
	int level = 1;

	while (level < LEVELS && (double)level * level * (double)most < (double)count * LEVELS * LEVELS)
		level++;
	return count ? glyph(GLYPH_LEVEL_1 + level - 1) : " ";
}

static void format_levels(const struct strip *strip, const struct strip_row *row, const struct position *cursor,
			  struct line *out)
{
	const struct density *density = row->counting.result;
	bool is_all = row == &strip->all;
	uint64_t most = 0;

	if (!density)
		return;
	size_t here = cursor ? density_interval(density, cursor->time) : SIZE_MAX;

	for (size_t i = 0; i < density->interval_count; i++)
		most = MAX(most, (uint64_t)density->counts[i]);
	for (size_t i = 0; i < density->interval_count; i++) {
		if (i == here)
			line_string(out, ROLE_ACCENT, glyph(GLYPH_HERE));
		else if (is_all && strip->has_gap_row.at[i])
			line_string(out, ROLE_TROUBLE, glyph(GLYPH_GAP));
		else
			line_string(out, is_all ? ROLE_QUIET : ROLE_ACCENT, level_of(density->counts[i], most));
	}
}

static void draw_row(const struct strip *strip, int y, const struct strip_row *row, const char *label,
		     const struct position *cursor)
{
	SCOPED(line) line = { 0 };

	line_pad(&line, MARGIN);
	format_levels(strip, row, y == 0 ? cursor : NULL, &line);
	line_pad(&line, strip->area.width - LABEL_WIDTH + 1);
	line_string(&line, ROLE_QUIET, label);
	canvas_line(&strip->area, y, &line, EMPHASIS_NONE);
}

void strip_draw(const struct strip *strip, const char *matches_label, const struct position *cursor)
{
	if (!matches_label || strip->area.height > 1)
		draw_row(strip, 0, &strip->all, "all", cursor);
	if (matches_label)
		draw_row(strip, strip->area.height - 1, &strip->matches, matches_label, cursor);
}

bool strip_time_at(const struct strip *strip, int x, int64_t *time)
{
	const struct density *all = strip->all.counting.result;
	int interval = x - strip->area.x - MARGIN;

	if (!all || interval < 0 || (size_t)interval >= all->interval_count)
		return false;
	*time = density_interval_start(all, (size_t)interval);
	return true;
}
