#include "model/brief/plans.h"

static struct brief_plans *plans_new(const struct catalog *catalog)
{
	struct brief_plans *plans = NEW(struct brief_plans);

	plans->type_count = catalog->types.count;
	plans->by_type = arena_alloc(&plans->arena, plans->type_count * sizeof(struct brief_plan *));
	return plans;
}

struct brief_plan *brief_plan_make(struct formatter *formatter, const struct event_type *type)
{
	if (!formatter->brief_plans)
		formatter->brief_plans = plans_new(type->catalog);
	struct brief_plans *plans = formatter->brief_plans;
	struct brief_plan *plan = ARENA_NEW(&plans->arena, struct brief_plan);

	plan->forms = forms_bind(type, &plans->arena);
	plan->general_rule = general_rule_bind(type, &plans->arena);
	plans->by_type[type->number] = plan;
	return plan;
}

void brief_plans_free(struct brief_plans *plans)
{
	if (!plans)
		return;
	for (size_t i = 0; i < plans->type_count; i++)
		if (plans->by_type[i])
			general_rule_free(&plans->by_type[i]->general_rule);
	arena_free(&plans->arena);
	free(plans);
}
