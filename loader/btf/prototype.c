#include "loader/btf/prototype.h"

#include "loader/btf/types.h"
#include "loader/event/target.h"

static bool is_big_endian(const struct target *target)
{
	return target->swap != HOST_IS_BIG_ENDIAN;
}

static bool fits_register(const struct btf_type *type, const struct target *target)
{
	return is_integer_size(type->size) && type->size <= target->long_size;
}

void prototype_decoder_free(struct prototype_decoder *decoder)
{
	idmap_free(&decoder->enum_ids);
	vec_free(decoder->enums);
	arena_free(&decoder->arena);
}

static struct value_names names_of_enum(struct prototype_decoder *decoder, const struct btf_type *type, uint32_t id)
{
	uint32_t number = idmap_add(&decoder->enum_ids, id);

	if (number < decoder->enums.count)
		return decoder->enums.at[number];
	struct value_name *names = arena_alloc(&decoder->arena, btf_vlen(type) * sizeof(*names));
	size_t count = 0;

	for (unsigned i = 0; i < btf_vlen(type); i++) {
		const char *name = enumerator_name(decoder->btf, type, i);
		uint64_t value = enumerator_value(type, i);

		if (name)
			names[count++] = (struct value_name){ .name = name, .first = value, .last = value };
	}
	vec_push(decoder->enums, (struct value_names){ .at = names, .count = count });
	return decoder->enums.at[number];
}

/* Returns a parameter of no size unless the type is a number or a pointer that one register holds. */
static struct parameter value_in_register(struct prototype_decoder *decoder, const struct btf_type *type,
					  uint32_t type_id, unsigned register_number)
{
	const struct target *target = decoder->target;
	struct parameter value = { .field = { .declared_type = "", .place = PLACE_ARGUMENT, .swap = target->swap } };
	struct field *field = &value.field;

	if (btf_is_ptr(type)) {
		field->size = target->long_size;
		field->is_pointer = true;
		value.is_string = points_at_chars(decoder->btf, type);
	} else if (btf_is_int(type) && fits_register(type, target)) {
		field->size = type->size;
		field->is_signed = btf_int_encoding(type) & BTF_INT_SIGNED;
	} else if (btf_is_any_enum(type) && fits_register(type, target)) {
		field->size = type->size;
		field->is_signed = btf_kflag(type);
		field->value_names = names_of_enum(decoder, type, type_id);
	}
	field->element_size = (uint8_t)field->size;
	/* Only the low bytes are read, as the rest of the register may hold anything. */
	field->offset = register_number * target->long_size;
	if (is_big_endian(target))
		field->offset += target->long_size - field->size;
	return value;
}

/*
 * A large result is written to an address, which some architectures pass before the first argument. Only the 64-bit
 * little-endian ones all return small structs in registers.
 */
static bool may_shift_arguments(const struct btf_type *result, const struct target *target)
{
	unsigned largest_in_registers = target->long_size == 8 && !is_big_endian(target) ? 16 : 0;

	if (btf_is_composite(result))
		return result->size > largest_in_registers;
	return btf_is_int(result) && result->size > MAX(largest_in_registers, sizeof(uint64_t));
}

/* Returns false if the parameters are damaged. */
static bool decode_parameters(struct prototype_decoder *decoder, const struct btf_type *signature,
			      struct prototype *prototype)
{
	struct arena *arena = &decoder->arena;
	unsigned most = MIN(btf_vlen(signature), MOST_PARAMETERS);
	struct parameter *parameters = arena_alloc(arena, most * sizeof(*parameters));

	prototype->parameters = parameters;
	for (unsigned i = 0; i < most; i++) {
		uint32_t type_id = btf_params(signature)[i].type;

		/* This is the "..." of a variadic function. */
		if (!type_id)
			break;
		const struct btf_type *type = underlying_type(decoder->btf, &type_id);
		const char *name = identifier_at(decoder->btf, btf_params(signature)[i].name_off);
		SCOPED(text) label = { 0 };

		if (!type || !name)
			return false;
		text_printf(&label, "%s=", name);
		parameters[i] = value_in_register(decoder, type, type_id, i);
		parameters[i].field.name = name;
		parameters[i].label = arena_slice(arena, text_slice(&label));
		prototype->parameter_count++;
		/* A small struct takes one register everywhere. How many a larger value takes depends on the ABI. */
		if (!parameters[i].field.size && !(btf_is_composite(type) && fits_register(type, decoder->target)))
			break;
	}
	return true;
}

const struct prototype *prototype_decode(struct prototype_decoder *decoder, uint32_t function_id)
{
	const struct btf *btf = decoder->btf;
	const struct btf_type *function = btf__type_by_id(btf, function_id);
	const struct btf_type *signature = btf__type_by_id(btf, function->type);

	if (!signature || !btf_is_func_proto(signature))
		return NULL;
	uint32_t result_id = signature->type;
	const struct btf_type *result = underlying_type(btf, &result_id);

	if (!result)
		return NULL;
	struct prototype prototype = { .name = identifier_at(btf, function->name_off),
				       .function_id = function_id,
				       .is_void = !result_id,
				       .result = value_in_register(decoder, result, result_id, 0) };

	if (!may_shift_arguments(result, decoder->target) && !decode_parameters(decoder, signature, &prototype))
		return NULL;
	prototype.has_more = prototype.parameter_count < btf_vlen(signature);
	return arena_copy(&decoder->arena, &prototype, sizeof(prototype));
}

const struct parameter *prototype_parameter(const struct prototype *prototype, struct slice name)
{
	for (unsigned i = 0; i < prototype->parameter_count; i++)
		if (slice_is(name, prototype->parameters[i].field.name))
			return &prototype->parameters[i];
	return NULL;
}
