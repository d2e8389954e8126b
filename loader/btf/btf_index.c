#include "loader/btf/btf_index.h"

#include <bpf/libbpf.h>

#include "base/containers/string_table.h"
#include "loader/btf/types.h"
#include "loader/event/target.h"

struct function {
	uint32_t id;
	bool is_ambiguous;
	atomic_bool is_decoded;
	const struct prototype *prototype;
};

struct constant {
	struct enum_constant constant;
	bool is_ambiguous;
};

/* Most recordings need only the functions or only the constants, so each table is filled on its first use. */
struct btf_index {
	struct btf *btf;

	pthread_mutex_t lock;
	atomic_bool has_functions, has_constants;
	struct string_table function_names, constant_names;
	VEC(struct function) functions; /* by the number of the name */
	VEC(struct constant) constants; /* likewise */
	VEC(const struct prototype *) used;
	struct prototype_decoder decoder;
};

/* libbpf takes any offset for the types, and then reads them as aligned words. */
static bool has_aligned_types(struct slice bytes, const struct target *target)
{
	if (bytes.len < sizeof(struct btf_header))
		return false;
	uint32_t header_size = load_u32(bytes.at + offsetof(struct btf_header, hdr_len), target->swap);

	return load_unsigned(bytes.at, sizeof(uint16_t), target->swap) == BTF_MAGIC &&
	       header_size % sizeof(uint32_t) == 0;
}

struct btf_index *btf_index_parse(struct slice bytes, const struct target *target, struct error *err)
{
	libbpf_set_print(NULL);
	struct btf *btf = has_aligned_types(bytes, target) ? btf__new(bytes.at, (uint32_t)bytes.len) : NULL;

	if (!btf) {
		error_set(err, NO_OFFSET, "it is damaged, or too new for libbpf %s", libbpf_version_string());
		return NULL;
	}
	struct btf_index *index = NEW(struct btf_index);

	index->btf = btf;
	index->decoder = (struct prototype_decoder){ .btf = btf, .target = target };
	pthread_mutex_init(&index->lock, NULL);
	return index;
}

void btf_index_free(struct btf_index *index)
{
	if (!index)
		return;
	btf__free(index->btf);
	string_table_free(&index->function_names);
	string_table_free(&index->constant_names);
	vec_free(index->functions);
	vec_free(index->constants);
	vec_free(index->used);
	prototype_decoder_free(&index->decoder);
	free(index);
}

const struct btf *btf_index_types(const struct btf_index *index)
{
	return index ? index->btf : NULL;
}

static void add_function(struct btf_index *index, uint32_t id, const struct btf_type *type)
{
	const char *name = btf_is_func(type) ? identifier_at(index->btf, type->name_off) : NULL;

	if (!name)
		return;
	uint32_t number = string_table_add(&index->function_names, slice_of(name));

	if (number == index->functions.count)
		vec_push(index->functions, (struct function){ .id = id });
	else if (btf__type_by_id(index->btf, index->functions.at[number].id)->type != type->type)
		index->functions.at[number].is_ambiguous = true;
}

static void add_constants(struct btf_index *index, uint32_t id, const struct btf_type *type)
{
	(void)id;
	for (unsigned i = 0; btf_is_any_enum(type) && i < btf_vlen(type); i++) {
		const char *name = enumerator_name(index->btf, type, i);
		struct enum_constant constant = { .value = enumerator_value(type, i) };

		if (!name)
			continue;
		uint32_t number = string_table_add(&index->constant_names, slice_of(name));

		constant.is_negative = btf_kflag(type) && (int64_t)constant.value < 0;
		if (number == index->constants.count)
			vec_push(index->constants, (struct constant){ .constant = constant });
		else if (index->constants.at[number].constant.value != constant.value)
			index->constants.at[number].is_ambiguous = true;
	}
}

static void fill_once(struct btf_index *index, atomic_bool *is_filled,
		      void (*add)(struct btf_index *index, uint32_t id, const struct btf_type *type))
{
	if (*is_filled)
		return;
	pthread_mutex_lock(&index->lock);
	for (uint32_t id = 1, end = *is_filled ? 0 : btf__type_cnt(index->btf); id < end; id++)
		add(index, id, btf__type_by_id(index->btf, id));
	*is_filled = true;
	pthread_mutex_unlock(&index->lock);
}

static void decode_once(struct btf_index *index, struct function *function)
{
	if (function->is_decoded)
		return;
	pthread_mutex_lock(&index->lock);
	if (!function->is_decoded) {
		function->prototype = prototype_decode(&index->decoder, function->id);
		if (function->prototype)
			vec_push(index->used, function->prototype);
		function->is_decoded = true;
	}
	pthread_mutex_unlock(&index->lock);
}

const struct prototype *btf_index_prototype(struct btf_index *index, struct slice function)
{
	if (!index)
		return NULL;
	fill_once(index, &index->has_functions, add_function);
	uint32_t number = string_table_find(&index->function_names, function);

	if (number == IDMAP_ABSENT || index->functions.at[number].is_ambiguous)
		return NULL;
	decode_once(index, &index->functions.at[number]);
	return index->functions.at[number].prototype;
}

void btf_index_visit_used(struct btf_index *index, void (*visit)(void *context, const struct prototype *prototype),
			  void *context)
{
	if (!index)
		return;
	pthread_mutex_lock(&index->lock);
	vec_each(prototype, index->used)
		visit(context, *prototype);
	pthread_mutex_unlock(&index->lock);
}

bool btf_index_has_parameter(const struct btf_index *index, struct slice name)
{
	for (uint32_t id = 1, end = index && name.len ? btf__type_cnt(index->btf) : 0; id < end; id++) {
		const struct btf_type *type = btf__type_by_id(index->btf, id);

		for (unsigned i = 0; btf_is_func_proto(type) && i < btf_vlen(type); i++) {
			const char *parameter = identifier_at(index->btf, btf_params(type)[i].name_off);

			if (parameter && slice_is(name, parameter))
				return true;
		}
	}
	return false;
}

bool btf_index_constant(struct btf_index *index, struct slice name, struct enum_constant *found)
{
	if (!index)
		return false;
	fill_once(index, &index->has_constants, add_constants);
	uint32_t number = string_table_find(&index->constant_names, name);

	if (number == IDMAP_ABSENT || index->constants.at[number].is_ambiguous)
		return false;
	*found = index->constants.at[number].constant;
	return true;
}
