#include "loader/event/target.h"

#include "loader/btf/btf_index.h"

void target_init(struct target *target)
{
	*target = (struct target){ .long_size = 8 };
	pthread_mutex_init(&target->symbols_lock, NULL);
	pthread_mutex_init(&target->btf_lock, NULL);
	pthread_mutex_init(&target->mappings_lock, NULL);
}

void target_free(struct target *target)
{
	symbols_free(target->symbols);
	btf_index_free(target->btf);
	printk_strings_free(&target->strings);
}

const struct symbols *target_symbols(struct target *target)
{
	if (LIKELY(target->symbols))
		return target->symbols;
	pthread_mutex_lock(&target->symbols_lock);
	if (!target->symbols)
		target->symbols = target->load_symbols ? target->load_symbols(target->symbols_context)
						       : symbols_parse((struct text){ 0 });
	pthread_mutex_unlock(&target->symbols_lock);
	return target->symbols;
}

struct btf_index *target_btf(struct target *target)
{
	if (LIKELY(target->has_tried_btf) || !target->load_btf)
		return target->btf;
	pthread_mutex_lock(&target->btf_lock);
	if (!target->has_tried_btf)
		target->btf = target->load_btf(target->btf_context);
	target->has_tried_btf = true;
	pthread_mutex_unlock(&target->btf_lock);
	return target->btf;
}

struct mappings *target_mappings(struct target *target)
{
	if (LIKELY(target->mappings) || !target->load_mappings)
		return target->mappings;
	pthread_mutex_lock(&target->mappings_lock);
	if (!target->mappings)
		target->mappings = target->load_mappings(target->symbols_context);
	pthread_mutex_unlock(&target->mappings_lock);
	return target->mappings;
}
