#include "loader/btf/types.h"

#include "base/io/bytes.h"

enum { LONGEST_NAME = 512, LONGEST_CHAIN = 32 };

static bool is_name_letter(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

const char *identifier_at(const struct btf *btf, uint32_t offset)
{
	const char *name = btf__name_by_offset(btf, offset);
	size_t len = 0;

	while (name && len < LONGEST_NAME && is_name_letter(name[len]))
		len++;
	return len && !name[len] ? name : NULL;
}

const struct btf_type *underlying_type(const struct btf *btf, uint32_t *id)
{
	for (int steps = 0; steps < LONGEST_CHAIN; steps++) {
		const struct btf_type *type = btf__type_by_id(btf, *id);

		if (!type || !(btf_is_mod(type) || btf_is_typedef(type)))
			return type;
		*id = type->type;
	}
	return NULL;
}

bool points_at_chars(const struct btf *btf, const struct btf_type *pointer)
{
	uint32_t id = pointer->type;
	const struct btf_type *type = underlying_type(btf, &id);

	return type && btf_is_int(type) && type->size == 1;
}

const char *enumerator_name(const struct btf *btf, const struct btf_type *type, unsigned index)
{
	if (btf_is_enum64(type))
		return identifier_at(btf, btf_enum64(type)[index].name_off);
	return identifier_at(btf, btf_enum(type)[index].name_off);
}

uint64_t enumerator_value(const struct btf_type *type, unsigned index)
{
	if (btf_is_enum64(type))
		return btf_enum64_value(&btf_enum64(type)[index]);
	return extend((uint32_t)btf_enum(type)[index].val, sizeof(uint32_t), btf_kflag(type));
}
