/* How each event type's short text is made. A formatter works that out when it first meets the type, and keeps it. */
#pragma once

#include "model/brief/bound_forms.h"
#include "model/brief/general_rule.h"

struct brief_plan {
	const struct bound_form *forms;
	struct general_rule general_rule;
};

struct brief_plans {
	struct brief_plan **by_type;
	size_t type_count;
	struct arena arena;
};

struct brief_plan *brief_plan_make(struct formatter *formatter, const struct event_type *type);

/* This accepts NULL. */
void brief_plans_free(struct brief_plans *plans);

static inline struct brief_plan *brief_plan_of(struct formatter *formatter, const struct event_type *type)
{
	const struct brief_plans *plans = formatter->brief_plans;

	return LIKELY(plans && plans->by_type[type->number]) ? plans->by_type[type->number]
							     : brief_plan_make(formatter, type);
}
