#include "tui/events/column_widths.h"

#include "base/memory.h"

enum {
	NARROWEST_NAME = 3,
	SHORT_NAME = 6,
	NARROWEST_TASK = 9,
	USUAL_TASK = 15,
	WIDEST_EVENT = 26,
	/* With the arrow, this holds "sched_switch  R+ → ", ten characters of a name, its id and the mark of a cut. */
	LEAST_FOR_TEXT = 39,
	BRIEF_DURATION = 9,
	WORDED_DURATION = 18,
};

static int preferred[LIST_COLUMN_COUNT];

void columns_prefer(enum list_column column, int choice)
{
	preferred[column] = choice;
}

struct sharing {
	const struct column_needs *needs;
	struct column_widths widths;
	int room; /* that is still to be shared out */
};

/* A width that the user has chosen comes first, and stays as it is. */
static void begin_column(struct sharing *sharing, enum list_column column, int least)
{
	int need = sharing->needs->widths[column], *width = &sharing->widths.of[column];

	if (!need || preferred[column] == COLUMN_OFF)
		*width = 0;
	else if (preferred[column] > 0)
		*width = preferred[column];
	else
		*width = column == LIST_FLAGS && preferred[column] == COLUMN_ON ? need : MIN(need, least);
	if (column != LIST_EVENT)
		sharing->room -= *width + !!*width;
}

static void widen(struct sharing *sharing, int *width, int most)
{
	int more = CLAMP(most - *width, 0, MAX(sharing->room, 0));

	*width += more;
	sharing->room -= more;
}

static void widen_column(struct sharing *sharing, enum list_column column, int most)
{
	int *width = &sharing->widths.of[column];

	if (preferred[column] == COLUMN_OFF || preferred[column] > 0 || !sharing->needs->widths[column])
		return;
	widen(sharing, width, MIN(most, sharing->needs->widths[column]));
}

/* The flags are blank until they fit with the space after them, so that the text never loses a column to them. */
static void make_room_for_flags(struct sharing *sharing)
{
	int need = sharing->needs->widths[LIST_FLAGS], *width = &sharing->widths.of[LIST_FLAGS];

	if (*width || !need || preferred[LIST_FLAGS] == COLUMN_OFF) {
		sharing->widths.shows_flags = *width >= need;
		return;
	}
	widen(sharing, width, need + 1);
	sharing->widths.shows_flags = *width > need;
	*width = MIN(*width, need);
}

static void widen_text(struct sharing *sharing, int more)
{
	sharing->room -= more;
}

struct column_widths column_widths_for(const struct column_needs *needs, int width)
{
	struct sharing sharing = { .needs = needs,
				   .widths = { .of = { [LIST_TEXT] = 1 }, .for_duration = BRIEF_DURATION },
				   .room = width - 1 - LEAST_FOR_TEXT - needs->arrow };

	begin_column(&sharing, LIST_TIME, needs->widths[LIST_TIME]);
	begin_column(&sharing, LIST_CPU, needs->widths[LIST_CPU]);
	begin_column(&sharing, LIST_FILE, NARROWEST_NAME);
	begin_column(&sharing, LIST_BUFFER, NARROWEST_NAME);
	begin_column(&sharing, LIST_TASK, NARROWEST_TASK);
	begin_column(&sharing, LIST_FLAGS, 0);
	begin_column(&sharing, LIST_EVENT, 1);

	widen_column(&sharing, LIST_FILE, SHORT_NAME);
	widen_column(&sharing, LIST_BUFFER, SHORT_NAME);
	/* Times are aligned to the right, so this sets them apart from a mark's letter in the gutter. */
	if (sharing.widths.of[LIST_TIME] && preferred[LIST_TIME] <= 0)
		widen(&sharing, &sharing.widths.of[LIST_TIME], needs->widths[LIST_TIME] + 1);
	if (needs->is_graph)
		widen_text(&sharing, 34);
	widen_column(&sharing, LIST_TASK, USUAL_TASK);
	widen_column(&sharing, LIST_FILE, width);
	widen_column(&sharing, LIST_BUFFER, width);
	widen_text(&sharing, 16);
	make_room_for_flags(&sharing);
	widen_text(&sharing, 6);
	widen_column(&sharing, LIST_TASK, width);
	widen_text(&sharing, 10);
	widen(&sharing, &sharing.widths.for_duration, WORDED_DURATION);
	widen_column(&sharing, LIST_EVENT, WIDEST_EVENT);
	return sharing.widths;
}
