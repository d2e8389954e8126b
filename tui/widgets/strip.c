#include "tui/widgets/strip.h"

#include "tui/state.h"

enum { MARGIN = 1, LABEL_WIDTH = 7, LEVELS = GLYPH_LEVEL_8 - GLYPH_LEVEL_1 + 1 };

static struct selection *matches_of(const struct browser *browser)
{
	return browser->search.selection ?: filter_stack_top(browser->filtering.stack);
}

static void forget(struct density **density)
{
	density_free(*density);
	*density = NULL;
}

void strip_forget_matches(struct strip *strip)
{
	forget(&strip->matches);
}

void strip_free(struct strip *strip)
{
	forget(&strip->matches);
	forget(&strip->all);
	vec_free(strip->troubles);
}

int strip_height(const struct browser *browser)
{
	return matches_of(browser) ? 2 : 1;
}

static bool is_ready(struct browser *browser, struct density **density, struct selection *selection)
{
	size_t intervals = (size_t)MAX(browser->strip.area.width - MARGIN - LABEL_WIDTH, 1);

	if (*density && ((*density)->interval_count != intervals || (*density)->survey.selection != selection))
		forget(density);
	if (!*density) {
		*density = density_new(browser->trace, selection, intervals);
		(*density)->survey.is_awaited = true;
	}
	/* While its count is stopped, there is nothing to wait for. */
	return survey_poll(&(*density)->survey) || !(*density)->survey.is_started;
}

static void find_troubles(struct browser *browser)
{
	struct recording *recording = browser->trace->recording;
	struct strip *strip = &browser->strip;

	strip->troubles.count = 0;
	while (strip->troubles.count < strip->all->interval_count)
		vec_push(strip->troubles, false);
	for (uint32_t number = 0; number < recording->stream_count; number++) {
		struct stream *stream = recording_stream(recording, number);

		for (uint32_t block = 0; block < stream->block_count; block++) {
			const struct summary *summary = block_summary(stream_block(stream, block));

			for (uint32_t mark = 0; mark < summary->gap_row_count; mark++)
				strip->troubles.at[density_interval(strip->all, summary->gap_rows[mark].time)] = true;
		}
	}
}

enum pace strip_work(struct browser *browser)
{
	struct strip *strip = &browser->strip;

	if (!browser->knows_index || !strip->area.height)
		return PACE_DONE;
	bool has_all = is_ready(browser, &strip->all, NULL);
	bool has_matches = !matches_of(browser) || is_ready(browser, &strip->matches, matches_of(browser));

	if (strip->troubles.count != strip->all->interval_count)
		find_troubles(browser);
	return has_all && has_matches ? PACE_DONE : PACE_WAITING;
}

/* By the square root, so that one burst does not flatten all the rest. */
static const char *level_of(uint64_t count, uint64_t most)
{
	int level = 1;

	while (level < LEVELS && (double)level * level * (double)most < (double)count * LEVELS * LEVELS)
		level++;
	return count ? glyph(GLYPH_LEVEL_1 + level - 1) : " ";
}

static void draw_row(struct browser *browser, int row, const struct density *density, enum role role, const char *label)
{
	const struct position *cursor = viewport_cursor(&browser->viewport);
	SCOPED(line) line = { 0 };
	uint64_t most = 0;

	line_pad(&line, MARGIN);
	if (density && density->survey.is_done) {
		size_t here = cursor && row == 0 ? density_interval(density, cursor->time) : SIZE_MAX;

		for (size_t i = 0; i < density->interval_count; i++)
			most = MAX(most, density->counts[i]);
		for (size_t i = 0; i < density->interval_count; i++) {
			if (i == here)
				line_string(&line, ROLE_ACCENT, glyph(GLYPH_HERE));
			else if (density == browser->strip.all && browser->strip.troubles.at[i])
				line_string(&line, ROLE_TROUBLE, glyph(GLYPH_GAP));
			else
				line_string(&line, role, level_of(density->counts[i], most));
		}
	}
	line_pad(&line, browser->strip.area.width - LABEL_WIDTH + 1);
	line_string(&line, ROLE_QUIET, label);
	canvas_line(&browser->strip.area, row, &line, EMPHASIS_NONE);
}

void strip_draw(struct browser *browser)
{
	const struct strip *strip = &browser->strip;

	if (!matches_of(browser) || strip->area.height > 1)
		draw_row(browser, 0, strip->all, ROLE_QUIET, "all");
	if (matches_of(browser))
		draw_row(browser, strip->area.height - 1, strip->matches, ROLE_ACCENT,
			 browser->search.selection ? "found" : "shown");
}

void strip_click(struct browser *browser, int x)
{
	const struct density *all = browser->strip.all;
	int interval = x - browser->strip.area.x - MARGIN;

	if (all && interval >= 0 && (size_t)interval < all->interval_count)
		jump_to_edge(browser, position_at_time(density_interval_start(all, (size_t)interval)), FORWARD);
}
