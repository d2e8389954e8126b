#include "loader/kernel/c_type.h"

#include "base/memory.h"

/* In the table, this stands for the size of the target's long. */
enum { LONG_SIZE = 255 };

static const struct {
	const char *name;
	struct c_type type;
} typedefs[] = {
	{ "u8", { 1, false } },
	{ "s8", { 1, true } },
	{ "u16", { 2, false } },
	{ "s16", { 2, true } },
	{ "u32", { 4, false } },
	{ "s32", { 4, true } },
	{ "u64", { 8, false } },
	{ "s64", { 8, true } },
	{ "uint8_t", { 1, false } },
	{ "int8_t", { 1, true } },
	{ "uint16_t", { 2, false } },
	{ "int16_t", { 2, true } },
	{ "uint32_t", { 4, false } },
	{ "int32_t", { 4, true } },
	{ "uint64_t", { 8, false } },
	{ "int64_t", { 8, true } },
	{ "be16", { 2, false } },
	{ "be32", { 4, false } },
	{ "be64", { 8, false } },
	{ "le16", { 2, false } },
	{ "le32", { 4, false } },
	{ "le64", { 8, false } },
	{ "bool", { 1, false } },
	{ "_Bool", { 1, false } },
	{ "uint", { 4, false } },
	{ "pid_t", { 4, true } },
	{ "dev_t", { 4, false } },
	{ "gfp_t", { 4, false } },
	{ "loff_t", { 8, true } },
	{ "ktime_t", { 8, true } },
	{ "size_t", { LONG_SIZE, false } },
	{ "ssize_t", { LONG_SIZE, true } },
	{ "ulong", { LONG_SIZE, false } },
	{ "uintptr_t", { LONG_SIZE, false } },
	{ "cpumask_t", { LONG_SIZE, false } },
};

static bool is_qualifier(struct slice word)
{
	return slice_is(word, "const") || slice_is(word, "volatile");
}

bool c_type_keyword(struct slice word)
{
	static const char *const keywords[] = { "char",	    "short", "int",    "long",	"signed",
						"unsigned", "void",  "struct", "union", "enum" };

	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (slice_is(word, keywords[i]))
			return true;
	return is_qualifier(word);
}

static struct c_type by_typedef(struct slice name, unsigned long_size)
{
	struct c_type type = { 0 };

	slice_eat(&name, "__");
	for (size_t i = 0; i < COUNT_OF(typedefs) && !type.size; i++)
		if (slice_is(name, typedefs[i].name))
			type = typedefs[i].type;
	if (type.size == LONG_SIZE)
		type.size = (uint8_t)long_size;
	return type;
}

struct c_type c_type_by_name(struct slice name, unsigned long_size)
{
	struct c_type type = { 4, true };
	unsigned longs = 0;

	while (name.len) {
		struct slice word = slice_cut(&name, ' ');

		if (slice_is(word, "unsigned"))
			type.is_signed = false;
		else if (slice_is(word, "char"))
			type.size = 1;
		else if (slice_is(word, "short"))
			type.size = 2;
		else if (slice_is(word, "long"))
			type.size = (uint8_t)(longs++ ? 8 : long_size);
		else if (slice_is(word, "enum"))
			return type;
		else if (!slice_is(word, "int") && !slice_is(word, "signed") && !is_qualifier(word))
			return by_typedef(word, long_size);
	}
	return type;
}
