#include "model/task_choice.h"

#include "loader/kernel/scheduler.h"

/* The kernel keeps only this much of a name. */
enum { LONGEST_NAME = 15 };

bool task_choice_parse(struct task_choice *choice, const char *typed)
{
	struct slice rest = slice_of(typed + (typed[0] == '-'));
	uint64_t number = 0;
	bool is_number = strspn(rest.at, "0123456789") == rest.len;

	if (is_number && (typed[0] == '-' || !slice_eat_number(&rest, 10, &number) || number > INT32_MAX))
		return false;
	choice->has_id = is_number;
	choice->id = (int32_t)number;
	choice->name = is_number ? NULL : typed;
	return true;
}

static bool is_named(const char *typed, int32_t id, const char *name)
{
	struct slice rest = slice_of(typed);
	uint64_t number;

	if (!name[0] || !slice_eat(&rest, name))
		return false;
	if (!rest.len)
		return true;
	if (slice_eat(&rest, "-") && slice_eat_number(&rest, 10, &number) && !rest.len)
		return number == (uint64_t)id;
	return strlen(name) == LONGEST_NAME;
}

bool task_choice_has(const struct task_choice *choice, int32_t id, const char *name, int priority)
{
	return (!choice->has_id || choice->id == id) && (!choice->name || is_named(choice->name, id, name)) &&
	       (!choice->is_real_time_only || priority_is_real_time(priority));
}
