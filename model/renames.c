#include "model/renames.h"

typedef bool candidate_test(const struct rename *rename, const struct rename_candidate *candidate);

static bool may_have_old_name(const struct rename *rename, const struct rename_candidate *candidate)
{
	return !candidate->now || task_name_equal(candidate->now, &rename->old_name);
}

static bool is_saved_under_new_name(const struct rename *rename, const struct rename_candidate *candidate)
{
	return candidate->saved && task_name_equal(candidate->saved, &rename->new_name);
}

static bool may_have_lost_old_name(const struct rename *rename, const struct rename_candidate *candidate)
{
	return !rename->are_saved_names_last || !candidate->saved ||
	       !task_name_equal(candidate->saved, &rename->old_name);
}

static bool is_created_thread(const struct rename *rename, const struct rename_candidate *candidate)
{
	(void)rename;
	return !candidate->is_renamer;
}

static size_t count_passing(const struct rename *rename, candidate_test *test)
{
	size_t count = 0;

	vec_each(candidate, rename->candidates)
		count += test(rename, candidate);
	return count;
}

static void keep_passing(struct rename *rename, candidate_test *test)
{
	size_t kept = 0;

	vec_each(candidate, rename->candidates)
		if (test(rename, candidate))
			rename->candidates.at[kept++] = *candidate;
	rename->candidates.count = kept;
}

void rename_narrow(struct rename *rename)
{
	keep_passing(rename, may_have_old_name);
	keep_passing(rename, may_have_lost_old_name);
	if (count_passing(rename, is_saved_under_new_name))
		keep_passing(rename, is_saved_under_new_name);
	/* Programs usually create a thread and then name it. */
	if (count_passing(rename, is_created_thread) == 1)
		keep_passing(rename, is_created_thread);
}
