#include "model/filter/complete_arguments.h"

#include "loader/btf/arguments.h"

struct offer {
	struct completion *completion;
	struct slice typed;
	const struct event_type *type;
};

static void offer_function(void *context, const struct prototype *prototype)
{
	const struct offer *offer = context;

	completion_offer(offer->completion, offer->typed, slice_of(prototype->name));
}

static void offer_arguments(void *context, const struct prototype *prototype)
{
	const struct offer *offer = context;
	SCOPED(text) name = { 0 };

	for (unsigned i = 0; i < prototype->parameter_count; i++) {
		name.len = 0;
		argument_spell(offer->type, &prototype->parameters[i], &name);
		if (prototype->parameters[i].field.size)
			completion_offer(offer->completion, offer->typed, text_slice(&name));
	}
}

void completion_offer_functions(struct completion *completion, struct slice typed, const struct event_type *type)
{
	struct offer offer = { .completion = completion, .typed = typed, .type = type };

	if (type->call)
		btf_index_visit_used(target_btf(type->target), offer_function, &offer);
}

void completion_offer_arguments(struct completion *completion, struct slice typed, const struct event_type *type,
				struct slice function)
{
	struct offer offer = { .completion = completion, .typed = typed, .type = type };

	if (!type->call || !type->call->registers)
		return;
	const struct prototype *prototype = btf_index_prototype(target_btf(type->target), function);

	if (prototype)
		offer_arguments(&offer, prototype);
	else
		btf_index_visit_used(target_btf(type->target), offer_arguments, &offer);
}
