#include "loader/event/task_fields.h"

enum { CLONE_THREAD_FLAG = 0x10000 };

struct task_name task_name_from(struct slice name)
{
	struct task_name result = { 0 };

	if (name.len)
		memcpy(result.text, name.at, MIN(name.len, sizeof(result.text) - 1));
	return result;
}

/*
 * Copies the kernel's array of 16 bytes, in which anything may follow the NUL, and clears what follows. Every switch
 * has two of these, so it works on whole words and has no branch.
 */
static struct task_name task_name_in_array(const char *array)
{
	const uint64_t ones = UINT64_C(0x0101010101010101), last_byte = UINT64_C(0xff) << 56;
	uint64_t words[2] = { load_u64(array, HOST_IS_BIG_ENDIAN),
			      load_u64(array + 8, HOST_IS_BIG_ENDIAN) & ~last_byte };
	uint64_t goes_on = UINT64_MAX;
	struct task_name name;

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		/* The lowest bit that is set in this is the top bit of the word's first NUL. */
		uint64_t nuls = (words[i] - ones) & ~words[i] & ones << 7;

		store_unsigned(name.text + 8 * i, words[i] & (nuls ^ (nuls - 1)) & goes_on, 8, HOST_IS_BIG_ENDIAN);
		goes_on = nuls ? 0 : UINT64_MAX;
	}
	return name;
}

bool naming_read(const struct naming *naming, struct slice payload, int32_t *task, struct task_name *name)
{
	struct slice text;
	uint64_t id, parent, flags;

	if (!field_integer(naming->task, payload, &id) || (int32_t)id <= 0)
		return false;
	*task = (int32_t)id;
	if (UNLIKELY(naming_tells_parent(naming->kind))) {
		bool has_parent = field_integer(naming->name, payload, &parent);

		*name = (struct task_name){ .parent = has_parent ? (int32_t)parent : 0 };
		return naming->kind != NAMING_THREAD ||
		       (field_integer(naming->clone_flags, payload, &flags) && flags & CLONE_THREAD_FLAG);
	}
	if (LIKELY(naming->name->place == PLACE_FIXED && naming->name->size == TASK_NAME_SIZE &&
		   (size_t)naming->name->offset + TASK_NAME_SIZE <= payload.len && naming->kind != NAMING_EXECUTED &&
		   payload.at[naming->name->offset] != '<')) {
		*name = task_name_in_array(payload.at + naming->name->offset);
		return payload.at[naming->name->offset];
	}
	/* An export writes a placeholder where it knew no name. */
	if (!field_string(naming->name, payload, &text) || !text.len ||
	    (text.at[0] == '<' && (slice_is(text, UNNAMED_TASK) || slice_is(text, RELEASED_TASK))))
		return false;
	if (naming->kind == NAMING_EXECUTED) {
		/* What a program run from a descriptor is called depends on the kernel. */
		if (slice_eat(&text, "/dev/fd/"))
			return false;
		text = slice_basename(text);
	}
	*name = task_name_from(text);
	return true;
}
