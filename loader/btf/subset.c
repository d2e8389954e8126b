#include "loader/btf/subset.h"

#include "loader/btf/types.h"
#include "loader/event/target.h"

/* libbpf fails to add a type only for want of memory or if it is damaged, and then the whole subset is dropped. */
struct copier {
	const struct btf *from;
	struct btf *to;
	struct idmap old_ids;
	VEC(int) new_ids; /* by the number of the old id */
	bool has_failed;
};

static void copier_free(struct copier *copier)
{
	btf__free(copier->to);
	idmap_free(&copier->old_ids);
	vec_free(copier->new_ids);
}

void btf_subset_free(struct btf_subset *subset)
{
	idmap_free(&subset->function_ids);
	vec_free(subset->functions);
	string_table_free(&subset->constants);
}

void btf_subset_add_function(struct btf_subset *subset, const struct prototype *prototype)
{
	if (idmap_add(&subset->function_ids, prototype->function_id) == subset->functions.count)
		vec_push(subset->functions, prototype->function_id);
}

void btf_subset_add_constant(struct btf_subset *subset, struct slice name)
{
	string_table_add(&subset->constants, name);
}

static int checked(struct copier *copier, int result)
{
	copier->has_failed |= result < 0;
	return MAX(result, 0);
}

static void drop_stray_name(const struct copier *copier, uint32_t *name_offset)
{
	if (!btf__name_by_offset(copier->from, *name_offset))
		*name_offset = 0;
}

/* libbpf crashes on a name that lies outside the strings, so it gets a copy of the type in which such names are empty.
 */
static int add_number_type(struct copier *copier, const struct btf_type *type)
{
	size_t member_size = btf_is_enum64(type) ? sizeof(struct btf_enum64) : sizeof(struct btf_enum);
	size_t member_count = btf_is_any_enum(type) ? btf_vlen(type) : 0;
	size_t encoding_size = btf_is_int(type) ? sizeof(uint32_t) : 0;
	struct btf_type *copy = memory_copy(type, 1, sizeof(*type) + encoding_size + member_count * member_size);

	drop_stray_name(copier, &copy->name_off);
	for (size_t i = 0; i < member_count; i++)
		drop_stray_name(copier,
				btf_is_enum64(copy) ? &btf_enum64(copy)[i].name_off : &btf_enum(copy)[i].name_off);
	int id = btf__add_type(copier->to, copier->from, copy);

	free(copy);
	return id;
}

static int copy_type(struct copier *copier, uint32_t id);

static int add_simplified(struct copier *copier, const struct btf_type *type)
{
	if (btf_is_ptr(type))
		return btf__add_ptr(copier->to,
				    points_at_chars(copier->from, type) ? copy_type(copier, type->type) : 0);
	if (btf_is_int(type) || btf_is_any_enum(type) || btf_is_float(type))
		return add_number_type(copier, type);
	return btf__add_struct(copier->to, NULL, btf_is_composite(type) ? type->size : 0);
}

/* Returns the type's id in the subset. */
static int copy_type(struct copier *copier, uint32_t id)
{
	const struct btf_type *type = underlying_type(copier->from, &id);

	if (!type || !id)
		return 0;
	uint32_t number = idmap_find(&copier->old_ids, id);

	if (number != IDMAP_ABSENT)
		return copier->new_ids.at[number];
	int new_id = checked(copier, add_simplified(copier, type));

	idmap_add_new(&copier->old_ids, id);
	vec_push(copier->new_ids, new_id);
	return new_id;
}

static void copy_function(struct copier *copier, uint32_t id)
{
	const struct btf_type *function = btf__type_by_id(copier->from, id);
	const struct btf_type *signature = btf__type_by_id(copier->from, function->type);
	const struct btf_param *parameters = btf_params(signature);
	/* One more than can be recorded shows that there are more. */
	unsigned count = MIN(btf_vlen(signature), MOST_PARAMETERS + 1);
	int types[MOST_PARAMETERS + 1];

	/* No other type may be added between a signature and its parameters. */
	for (unsigned i = 0; i < count; i++)
		types[i] = copy_type(copier, parameters[i].type);
	int new_signature = checked(copier, btf__add_func_proto(copier->to, copy_type(copier, signature->type)));

	for (unsigned i = 0; i < count; i++)
		checked(copier,
			btf__add_func_param(copier->to, identifier_at(copier->from, parameters[i].name_off), types[i]));
	checked(copier, btf__add_func(copier->to, identifier_at(copier->from, function->name_off), BTF_FUNC_STATIC,
				      new_signature));
}

/* Every enum that has one of the names is kept, so that a name with several values still has them all. */
static void copy_enums(struct copier *copier, const struct string_table *names)
{
	for (uint32_t id = 1; names->all.count && id < btf__type_cnt(copier->from); id++) {
		const struct btf_type *type = btf__type_by_id(copier->from, id);

		for (unsigned i = 0; btf_is_any_enum(type) && i < btf_vlen(type); i++) {
			const char *name = enumerator_name(copier->from, type, i);

			if (name && string_table_find(names, slice_of(name)) != IDMAP_ABSENT)
				copy_type(copier, id);
		}
	}
}

bool btf_subset_write(const struct btf_subset *subset, struct target *target, struct text *out)
{
	if ((!subset->functions.count && !subset->constants.all.count) || !target_btf(target))
		return true;
	SCOPED(copier) copier = { .from = btf_index_types(target_btf(target)), .to = btf__new_empty() };
	uint32_t size = 0;

	if (!copier.to)
		return false;
	btf__set_endianness(copier.to, btf__endianness(copier.from));
	vec_each(id, subset->functions)
		copy_function(&copier, *id);
	copy_enums(&copier, &subset->constants);
	const char *bytes = btf__raw_data(copier.to, &size);

	if (copier.has_failed || !bytes)
		return false;
	/* The count includes void. */
	if (btf__type_cnt(copier.to) > 1)
		text_add(out, (struct slice){ bytes, size });
	return true;
}
