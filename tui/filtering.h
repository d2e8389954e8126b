/* The user's filters: changing them, undoing that, and looking past them. */
#pragma once

#include "model/filter/filter_stack.h"
#include "tui/document.h"

struct choice {
	const char *text;
	bool is_inverted, is_off;
	bool is_from_pane; /* the next such filter replaces it, as two CPUs would leave nothing */
};

/* This is a stack of filters as the user would write it. It borrows the texts. */
struct choices {
	VEC(struct choice) list;
};

struct choices choices_copy(const struct choices *choices);
void choices_remove(struct choices *choices, size_t index);
void choices_free(struct choices *choices);

/* This is the stage of a selection's count, which runs on the pool and which the user can stop. */
enum counting { COUNTING_WANTED, COUNTING_BEGUN, COUNTING_STOPPED };

/* Begins the count once the trace is indexed, starting with the blocks that are @near. */
enum pace counting_work(enum counting *counting, struct trace *trace, struct selection *selection,
			const struct position *near);

/* Returns false if the count was not going on. */
bool counting_stop(enum counting *counting, struct trace *trace, struct selection *selection);

/* Whatever is built on the selection that is shown must be dropped before that changes, and built again afterwards. */
struct filtering_listener {
	void (*before_change)(void *context);
	void (*after_change)(void *context);
	void *context;
};

struct filtering {
	struct document *document;
	struct filtering_listener listener;
	struct filter_stack *stack; /* what is shown, which during a preview is not what is chosen */
	struct choices chosen;
	VEC(struct choices) undo_stack;
	struct arena texts;
	enum counting counting;

	bool is_peeking; /* the list shows all events for now, though the filters stay */

	size_t edited; /* the filter that the prompt is for */
};

void filtering_start(struct filtering *filtering, struct document *document, struct filter_stack *stack,
		     struct filtering_listener listener);
void filtering_free(struct filtering *filtering);

/* Shows these filters without choosing them. On failure nothing has changed. */
bool filtering_preview(struct filtering *filtering, const struct choices *wanted, struct error *err);

/* Shows these filters and keeps them, as one step that can be undone. */
bool filtering_choose(struct filtering *filtering, const struct choices *wanted, struct error *err);
void filtering_choose_or_notify(struct filtering *filtering, const struct choices *wanted);

void filtering_add(struct filtering *filtering, struct choice choice);
void filtering_undo(struct filtering *filtering);
void filtering_toggle_peek(struct filtering *filtering);
void filtering_toggle_side_band(struct filtering *filtering);
void filtering_resume_count(struct filtering *filtering);

/* Returns the rows that the list shows. */
static inline struct selection *filtering_shown(const struct filtering *filtering)
{
	return filtering->is_peeking ? NULL : filter_stack_top(filtering->stack);
}

/* Writes "311 of 3,267,850 events", or how far the counting has got. */
void filtering_describe_count(const struct filtering *filtering, struct line *out);

/* Returns the first filter that leaves no events; or NULL if there is none, or the counts are not final. */
const struct layer *filtering_emptying_layer(const struct filtering *filtering);

/* This tells what the filters might leave of a type. A stack that they rule out may still be shown with its event. */
enum admission { ADMITS_NONE, ADMITS_WITH_OWNER, ADMITS_SOME };
enum admission filtering_admits(const struct filtering *filtering, const struct event_type *type);

/* Writes the filter's text, as a negation if the filter hides what it matches. */
void layer_describe(const struct layer *layer, struct text *out);
