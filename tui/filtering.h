/* The user's filters: changing them, undoing that, and looking past them. */
#pragma once

#include "model/filter/filter_stack.h"
#include "tui/events/viewport.h"

struct browser;

struct choice {
	const char *text;
	bool is_inverted, is_off;
	bool is_from_pane; /* the next such takes its place, as two CPUs would leave nothing */
};

/* A stack of filters as the user would write it. It borrows the texts. */
struct choices {
	VEC(struct choice) list;
};

struct choices choices_copy(const struct choices *choices);
void choices_remove(struct choices *choices, size_t index);
void choices_free(struct choices *choices);

/* A count on the pool, which the user can stop. */
enum counting { COUNTING_WANTED, COUNTING_BEGUN, COUNTING_STOPPED };

/* Begins it once the trace is indexed. */
enum pace counting_work(struct browser *browser, enum counting *counting, struct selection *selection);

/* False if it was not going on. */
bool counting_stop(struct browser *browser, enum counting *counting, struct selection *selection);

struct filtering {
	struct filter_stack *stack; /* what is shown, which during a preview is not what is chosen */
	struct choices chosen;
	VEC(struct choices) earlier;
	struct arena texts;
	enum counting counting;

	bool is_peeking;
	struct position peek_anchor;
	int peek_line;

	size_t edited; /* the filter that the prompt is for */
};

void filtering_start(struct browser *browser, struct filter_stack *stack);
void filtering_free(struct filtering *filtering);

/* Show these without choosing them. On failure nothing has changed. */
bool filtering_preview(struct browser *browser, const struct choices *wanted, struct error *err);

/* Show and keep them, as one step that can be undone. */
bool filtering_choose(struct browser *browser, const struct choices *wanted, struct error *err);
void filtering_choose_or_notify(struct browser *browser, const struct choices *wanted);

void filtering_add(struct browser *browser, struct choice choice);
void filtering_undo(struct browser *browser);
void filtering_toggle_peek(struct browser *browser);
void filtering_toggle_side_band(struct browser *browser);
void filtering_resume_count(struct filtering *filtering);

/* The first filter that leaves no events; NULL if there is none, or the counts are not final. */
const struct layer *filtering_emptier(const struct filtering *filtering);

/* What the filters might leave of a type: a stack that they rule out still goes with its event. */
enum admission { ADMITS_NONE, ADMITS_WITH_OWNER, ADMITS_SOME };
enum admission filtering_admits(const struct filtering *filtering, const struct event_type *type);

/* Its text, and whether it hides. */
void layer_describe(const struct layer *layer, struct text *out);
