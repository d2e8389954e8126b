#include "model/filter/filter_stack.h"

static struct selection *selection_below(const struct filter_stack *stack, size_t index)
{
	while (index--)
		if (stack->layers.at[index].selection)
			return stack->layers.at[index].selection;
	return NULL;
}

struct selection *filter_stack_top(const struct filter_stack *stack)
{
	return selection_below(stack, stack->layers.count);
}

static void drop_selections(struct filter_stack *stack, size_t from)
{
	for (size_t i = stack->layers.count; i-- > from;) {
		selection_free(stack->layers.at[i].selection);
		stack->layers.at[i].selection = NULL;
	}
}

static void build_selections(struct filter_stack *stack, size_t from)
{
	bool stacks_follow_owners = stack->stacks_follow_owners;

	for (size_t i = 0; i < stack->layers.count; i++) {
		struct layer *layer = &stack->layers.at[i];

		if (layer->is_off)
			continue;
		/* Once stacks have been asked for by name, later filters are about them too. */
		stacks_follow_owners &= layer->is_inverted || !filter_names_stacks(layer->filter);
		if (i >= from)
			layer->selection =
				selection_new(stack->trace, selection_below(stack, i),
					      &(struct selection_rule){ .filter = layer->filter,
									.is_inverted = layer->is_inverted,
									.stacks_follow_owners = stacks_follow_owners });
	}
}

void filter_stack_push(struct filter_stack *stack, const char *text, struct filter *filter, bool is_inverted)
{
	vec_push(stack->layers,
		 (struct layer){ .text = memory_string(text), .filter = filter, .is_inverted = is_inverted });
	build_selections(stack, stack->layers.count - 1);
}

void filter_stack_remove(struct filter_stack *stack, size_t index)
{
	struct layer *layer = &stack->layers.at[index];

	drop_selections(stack, index);
	filter_free(layer->filter);
	free(layer->text);
	memmove(layer, layer + 1, (--stack->layers.count - index) * sizeof(*layer));
	build_selections(stack, index);
}

void filter_stack_set(struct filter_stack *stack, size_t index, bool is_off, bool is_inverted)
{
	drop_selections(stack, index);
	stack->layers.at[index].is_off = is_off;
	stack->layers.at[index].is_inverted = is_inverted;
	build_selections(stack, index);
}

void filter_stack_show_side_band(struct filter_stack *stack, bool is_shown)
{
	drop_selections(stack, 0);
	stack->trace->recording->catalog.shows_side_band = is_shown;
	build_selections(stack, 0);
}

void filter_stack_drop_types(struct filter_stack *stack)
{
	drop_selections(stack, 0);
}

bool filter_stack_take_types(struct filter_stack *stack, struct error *err)
{
	vec_each(layer, stack->layers) {
		filter_free(layer->filter);
		layer->filter = filter_parse_or_none(stack->trace, slice_of(layer->text), err);
	}
	build_selections(stack, 0);
	return !err->is_set;
}

void filter_stack_free(struct filter_stack *stack)
{
	while (stack->layers.count)
		filter_stack_remove(stack, stack->layers.count - 1);
	vec_free(stack->layers);
}

bool filter_stack_gave_up(const struct filter_stack *stack)
{
	vec_each(layer, stack->layers)
		if (filter_gave_up(layer->filter))
			return true;
	return false;
}
