#include "export/perf/moments.h"

struct moved_moment {
	int64_t original, written;
};

void moments_ask(struct moments *moments, int64_t original)
{
	vec_push(moments->all, (struct moved_moment){ .original = original });
}

static int by_original(const void *left, const void *right)
{
	const struct moved_moment *a = left, *b = right;

	return COMPARE(a->original, b->original);
}

void moments_start(struct moments *moments)
{
	vec_sort(moments->all, by_original);
}

void moments_pass(struct moments *moments, int64_t original, int64_t latest)
{
	while (moments->settled < moments->all.count && moments->all.at[moments->settled].original < original)
		moments->all.at[moments->settled++].written = latest;
}

int64_t moments_answer(const struct moments *moments, int64_t original)
{
	size_t index = vec_count_leading(one, moments->all, one->original < original);

	return index < moments->settled ? moments->all.at[index].written : original;
}

void moments_free(struct moments *moments)
{
	vec_free(moments->all);
}
