/* What the files of the Diff view share. */
#pragma once

#include "model/diff/paired_outlines.h"
#include "report/diff_table.h"
#include "tui/views/analysis.h"
#include "tui/views/flame_page.h"
#include "tui/views/property_view.h"

enum diff_page { DIFF_FINDINGS, DIFF_TABLE, DIFF_HISTOGRAMS, DIFF_FLAME, DIFF_PAGE_COUNT };

struct diff_view {
	struct property_view shown; /* its lines are those of the findings */
	struct analysis analysis;
	struct run_query queries[SIDE_COUNT]; /* without the selection and the history, which the analysis has */
	struct text why_empty;
	int width; /* for which the findings and the table were laid out */

	enum diff_page page;
	struct diff_place {
		size_t cursor, top;
	} places[DIFF_PAGE_COUNT];
	enum side side; /* the run that Enter goes to, and that the flame graph is of */

	struct diff_table changes;
	const char *kind; /* of the table's rows; NULL for all */

	const struct diff_item
		*item; /* the one that was last under the cursor, which the later pages show; may be NULL */
	const struct diff_item *flame_item; /* the one that the flame graph last went to */

	struct paired_outlines outlines; /* all zeros if the runs have no profile in common */
	size_t profile;
	struct flame_page graph;
};

static inline const struct diff *diff_of(const struct diff_view *self)
{
	return self->analysis.result;
}

/* diff_charts.c: Returns the rows that the histograms of the item take, with their heading; or 0 if it has none. */
int diff_histograms_height(const struct diff_item *item);
void diff_histograms_format_heading(const struct diff_view *self, struct line *out);
void diff_histograms_format_row(const struct diff_view *self, size_t row, struct line *out);

/* diff_charts.c: Shows that one of the common profiles, or else the first. */
void diff_flame_choose_profile(struct diff_view *self, size_t number);

/* diff_charts.c: Puts the cursor on the function of @item, in a run that has it. */
void diff_flame_go_to_item(struct diff_view *self);

/* diff_charts.c: Chooses the other run. The flame graph's cursor stays on its branch, or on the nearest caller. */
void diff_change_sides(struct diff_view *self);

void diff_flame_draw(struct view *view, enum emphasis cursor);
void diff_flame_step(struct view *view, int64_t steps, bool scrolls);
void diff_flame_click(struct view *view, int x, int row);
void diff_flame_find(struct view *view, int direction);
bool diff_flame_perform(struct diff_view *self, enum action action);
