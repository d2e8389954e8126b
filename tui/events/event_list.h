/*
 * The event list, put together from its parts. Each part knows only those before it in the struct. events_view.c draws
 * them and takes their keys.
 */
#pragma once

#include "tui/events/columns.h"
#include "tui/events/durations.h"

/* The struct must not move, as its parts point to each other. */
struct event_list {
	struct document *document;
	struct filtering *filtering;
	struct navigation navigation;
	struct strip strip;
	struct search search;
	struct graph_rows graph;
	struct columns columns;
	struct durations durations;

	/* The number of the cursor's event can be slow to find, so it is kept. */
	bool knows_rank;
	struct jump held_jump; /* the one that a declaration has interrupted */
	struct position ranked;
	uint64_t rank;
};

void event_list_start(struct event_list *list, struct filtering *filtering);
/* These go before and after a declaration; see model/live/live.h. */
void event_list_drop_types(struct event_list *list);
void event_list_take_types(struct event_list *list);

/* Call it when the trace has grown by rows from @earliest on. */
void event_list_take_in_rows(struct event_list *list, int64_t earliest);

void event_list_free(struct event_list *list);

/* Call the first before the selection that is shown changes, and the second after that. */
void event_list_drop_selection(struct event_list *list);
void event_list_use_selection(struct event_list *list);

/* Returns the rows that a search has found, or else those that the filters leave; or NULL if there is neither. */
struct selection *event_list_matches(const struct event_list *list);

void event_list_draw_strip(const struct event_list *list);

/* Gives a turn to finding the number of the cursor's event among those that are shown. */
enum pace event_list_find_rank(struct event_list *list, int64_t deadline);

/* Returns true if @rank is the number of the event under the cursor. */
bool event_list_has_rank(const struct event_list *list);

/* Returns true if the cursor could still move without a key being pressed. */
bool event_list_is_unsettled(const struct event_list *list);

/*
 * The first stops a jump, and the second the scans that fill and count the list. Both return false if none was going
 * on.
 */
bool event_list_stop_jump(struct event_list *list);
bool event_list_stop_scans(struct event_list *list);
