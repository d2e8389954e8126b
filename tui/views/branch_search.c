#include "tui/views/branch_search.h"

#include <stdio.h>

uint32_t branch_search_next(struct view *view, struct outline *outline, uint32_t origin, int direction)
{
	uint32_t first = OUTLINE_ROOT, last = OUTLINE_ROOT, before = OUTLINE_ROOT, after = OUTLINE_ROOT;
	bool is_past = origin == OUTLINE_ROOT;

	while (outline->style.is_bottom_up && outline->branches.at[origin].depth > 1)
		origin = outline->branches.at[origin].parent;
	for (uint32_t number = outline_heaviest_child(outline, OUTLINE_ROOT);
	     number && view->pattern && !(after && direction == FORWARD);
	     number = outline_next(outline, number, !outline->style.is_bottom_up)) {
		if (branch_matches(&outline->branches.at[number], view->pattern)) {
			first = first ? first : number;
			last = number;
			before = is_past || number == origin ? before : number;
			after = is_past && !after ? number : after;
		}
		is_past |= number == origin;
	}
	uint32_t found = direction == FORWARD ? after : before;

	if (found)
		return found;
	if (first)
		notify_wrapped(view->document, direction);
	else
		notify(view->document, ROLE_TROUBLE, view->pattern ? "no match" : "nothing has been searched for here");
	return direction == FORWARD ? first : last;
}

struct short_text branch_search_total(struct outline *outline, const struct pattern *pattern)
{
	bool is_bottom_up = outline->style.is_bottom_up;
	struct short_text total;
	uint64_t weight = 0;

	for (uint32_t number = outline_heaviest_child(outline, OUTLINE_ROOT); number;) {
		bool is_match = branch_matches(&outline->branches.at[number], pattern);

		if (is_match)
			weight += outline_weight(outline, &outline->branches.at[number]);
		number = outline_next(outline, number, !is_match && !is_bottom_up);
	}
	snprintf(total.text, sizeof(total.text), "matches: %.1f%%%s", outline_percent(outline, weight),
		 is_bottom_up ? " self" : " in all");
	return total;
}
