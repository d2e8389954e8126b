/* Filters applied one on top of another. Each selects from what those below it have left. */
#pragma once

#include "model/filter/selection.h"

struct layer {
	char *text;
	struct filter *filter;
	bool is_inverted, is_off;
	struct selection *selection; /* NULL while it is off */
};

/* The caller sets the first two members; the rest starts as zeros. */
struct filter_stack {
	struct trace *trace;
	bool stacks_follow_owners;
	VEC(struct layer) layers;
};

/*
 * Call the first before a declaration and the second after it, to parse the filters again. One that now fails matches
 * nothing, and the second then returns false.
 */
void filter_stack_drop_types(struct filter_stack *stack);
bool filter_stack_take_types(struct filter_stack *stack, struct error *err);

void filter_stack_free(struct filter_stack *stack);

/* Takes over @filter. */
void filter_stack_push(struct filter_stack *stack, const char *text, struct filter *filter, bool is_inverted);

/* These free the selections from that layer up, so anything built on those must be freed first. */
void filter_stack_remove(struct filter_stack *stack, size_t index);
void filter_stack_set(struct filter_stack *stack, size_t index, bool is_off, bool is_inverted);

/*
 * This frees all the layers' selections. No other selection of the trace may exist, but for those that include the side
 * band.
 */
void filter_stack_show_side_band(struct filter_stack *stack, bool is_shown);

/* Returns what is left after all the layers, or NULL if none is on. */
struct selection *filter_stack_top(const struct filter_stack *stack);

bool filter_stack_gave_up(const struct filter_stack *stack);
