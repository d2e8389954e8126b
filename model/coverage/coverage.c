#include "model/coverage/coverage.h"

/* The bounds on the gaps of each kind: for all CPUs together, and the least that one CPU may keep. */
enum { MOST_GAPS = 1 << 16, LEAST_GAPS_OF_A_CPU = 64 };

static void free_gap_sets(struct gap_sets *sets)
{
	for (size_t i = 0; i < GAP_KIND_COUNT; i++)
		gap_set_free(&sets->by_kind[i]);
}

void coverage_free(struct coverage *coverage)
{
	vec_each(cpu, coverage->cpus)
		free_gap_sets(&cpu->gaps);
	vec_free(coverage->cpus);
	free_gap_sets(&coverage->any_cpu);
	vec_free(coverage->revisions);
	vec_free(coverage->holes);
	vec_free(coverage->holes_by_subject);
	string_table_free(&coverage->type_names);
	vec_free(coverage->types);
	*coverage = (struct coverage){ 0 };
}

struct cpu_coverage *coverage_cpu(struct coverage *coverage, size_t cpu)
{
	while (coverage->cpus.count <= cpu)
		vec_push(coverage->cpus, (struct cpu_coverage){ 0 });
	return &coverage->cpus.at[cpu];
}

static void add_to_sets(struct gap_sets *sets, unsigned kinds, struct gap gap, size_t most)
{
	for (; kinds; kinds &= kinds - 1)
		gap_set_add(&sets->by_kind[__builtin_ctz(kinds)], gap, most);
}

void coverage_add_gap(struct coverage *coverage, unsigned kinds, uint16_t cpu, struct gap gap)
{
	size_t most = MAX(MOST_GAPS / (coverage->cpus.count + 1), LEAST_GAPS_OF_A_CPU);

	if (kinds != OFFLINE)
		coverage->earliest_new_gap = MIN(coverage->earliest_new_gap, gap.from.time);
	add_to_sets(&coverage->any_cpu, kinds & ~OFFLINE, gap, MOST_GAPS);
	if (cpu < coverage->cpus.count)
		add_to_sets(&coverage->cpus.at[cpu].gaps, kinds, gap, most);
	for (size_t i = 0; cpu == CPU_UNKNOWN && i < coverage->cpus.count; i++)
		add_to_sets(&coverage->cpus.at[i].gaps, kinds, gap, most);
}

static void copy_learned_gaps(struct gap_sets *sets, const struct gap_sets *learned)
{
	for (unsigned kinds = LEARNED_GAPS; kinds; kinds &= kinds - 1) {
		struct gap_set *set = &sets->by_kind[__builtin_ctz(kinds)];

		vec_copy(set->gaps, gaps_of_kind(learned, kinds)->gaps);
	}
}

void coverage_copy_learned(struct coverage *coverage, const struct coverage *learned)
{
	coverage->seems_filtered = learned->seems_filtered;
	vec_copy(coverage->revisions, learned->revisions);
	copy_learned_gaps(&coverage->any_cpu, &learned->any_cpu);
	for (size_t cpu = 0; cpu < learned->cpus.count; cpu++)
		copy_learned_gaps(&coverage_cpu(coverage, cpu)->gaps, &learned->cpus.at[cpu].gaps);
}

static int by_subject_only(const struct hole *a, const struct hole *b)
{
	return COMPARE(a->kind, b->kind) ?: COMPARE(a->subject, b->subject);
}

static int by_time(const void *left, const void *right)
{
	const struct hole *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: by_subject_only(a, b) ?: COMPARE(a->depth, b->depth);
}

static int by_subject(const void *left, const void *right)
{
	const struct hole *a = left, *b = right;

	return by_subject_only(a, b) ?: COMPARE(a->time, b->time);
}

static int by_start(const void *left, const void *right)
{
	const struct revision *a = left, *b = right;

	return position_order(&a->since, &b->since) ?: COMPARE(a->task, b->task);
}

void coverage_sort(struct coverage *coverage)
{
	vec_sort(coverage->revisions, by_start);
	if (!coverage->holes.count)
		return;
	vec_sort(coverage->holes, by_time);
	coverage->holes_by_subject.count = 0;
	vec_each(hole, coverage->holes)
		vec_push(coverage->holes_by_subject, *hole);
	vec_sort(coverage->holes_by_subject, by_subject);
}

const struct hole *coverage_find_holes(const struct coverage *coverage, enum hole_kind kind, int32_t subject,
				       int64_t from, int64_t to, size_t *count)
{
	struct hole first = { .time = from, .subject = subject, .kind = kind };
	struct hole last = { .time = to, .subject = subject, .kind = kind };
	size_t start = vec_count_leading(hole, coverage->holes_by_subject, by_subject(hole, &first) < 0);
	size_t end = vec_count_leading(hole, coverage->holes_by_subject, by_subject(hole, &last) <= 0);

	*count = end - MIN(start, end);
	return *count ? &coverage->holes_by_subject.at[start] : NULL;
}

bool coverage_has_hole(const struct coverage *coverage, enum hole_kind kind, int32_t subject, int64_t from, int64_t to)
{
	size_t count;

	return coverage_find_holes(coverage, kind, subject, from, to, &count);
}

const struct revision *coverage_find_revision(const struct coverage *coverage, int32_t task,
					      const struct position *since)
{
	struct revision wanted = { .since = *since, .task = task };
	size_t earlier = vec_count_leading(revision, coverage->revisions, by_start(revision, &wanted) < 0);

	if (earlier == coverage->revisions.count)
		return NULL;
	const struct revision *found = &coverage->revisions.at[earlier];

	return !by_start(found, &wanted) ? found : NULL;
}

struct cut_type *coverage_add_type(struct coverage *coverage, struct slice plain_name)
{
	uint32_t number = string_table_add(&coverage->type_names, plain_name);

	if (number == coverage->types.count)
		vec_push(coverage->types, (struct cut_type){ .is_complete = true,
							     .is_complete_by_cpu = true,
							     .is_complete_by_task = true });
	return &coverage->types.at[number];
}

const struct cut_type *coverage_find_type(const struct coverage *coverage, const struct event_type *type)
{
	uint32_t number = string_table_find(&coverage->type_names, slice_of(type->plain_name));

	return number == IDMAP_ABSENT ? NULL : &coverage->types.at[number];
}
