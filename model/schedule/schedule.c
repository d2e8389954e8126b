/* The questions that a schedule answers from its pages. */
#include "loader/kernel/scheduler.h"
#include "model/schedule/page_cache.h"
#include "model/times.h"

struct birth {
	int32_t task;
	int64_t time;
};

struct schedule {
	struct page_cache cache;
	size_t latest; /* the page that was last looked up by time */

	struct replay probe; /* for looking at checkpoints */
	VEC(struct birth) births;
	bool knows_births;
};

struct schedule *schedule_new(const struct state_history *history, const struct source *source,
			      const struct progress *progress)
{
	struct schedule *schedule = NEW(struct schedule);

	page_cache_start(&schedule->cache, history, source, progress);
	return schedule;
}

void schedule_free(struct schedule *schedule)
{
	if (!schedule)
		return;
	page_cache_free(&schedule->cache);
	vec_free(schedule->births);
	replay_free(&schedule->probe);
	free(schedule);
}

const struct schedule_subject *schedule_subject(const struct schedule *schedule)
{
	return &schedule->cache.maker.subject;
}

static int64_t begin_of(const struct schedule *schedule, size_t number)
{
	return page_begin(&schedule->cache.maker.subject, number);
}

static int64_t end_of(const struct schedule *schedule, size_t number)
{
	return page_end(&schedule->cache.maker.subject, number);
}

/* Returns the page that has the moment just after @time. */
static size_t page_number_at(struct schedule *schedule, int64_t time)
{
	if (time < begin_of(schedule, schedule->latest) || time >= end_of(schedule, schedule->latest)) {
		struct position after = position_of_absent_event(time);

		schedule->latest = state_history_checkpoint_before(schedule->cache.maker.subject.history, &after);
	}
	return schedule->latest;
}

void schedule_expect(struct schedule *schedule, int64_t from, int64_t to)
{
	size_t first = page_number_at(schedule, from);

	page_cache_expect(&schedule->cache, first, page_number_at(schedule, to) + 1);
}

static const struct page *page_at(struct schedule *schedule, size_t number)
{
	return page_cache_get(&schedule->cache, number);
}

/* Returns the first gap of the @kinds that has some time between @from and @to, or NULL. */
static const struct gap *first_gap(const struct schedule *schedule, unsigned kinds, uint16_t cpu, int64_t from,
				   int64_t to)
{
	const struct gap_sets *sets = coverage_gaps(schedule->cache.maker.subject.coverage, cpu);
	struct position after = position_after_time(from);
	const struct gap *first = NULL;

	for (; kinds; kinds &= kinds - 1) {
		const struct gap_set *set = gaps_of_kind(sets, kinds);
		const struct gap *gap = UNLIKELY(set->gaps.count) ? gap_set_find(set, &after) : NULL;

		if (gap && gap->from.time < to && (!first || gap->from.time < first->from.time))
			first = gap;
	}
	return first;
}

static struct stretch unknown_stretch(int32_t task, int64_t begin, int64_t end)
{
	return (struct stretch){ .begin = begin,
				 .end = end,
				 .since = position_of_absent_event(begin),
				 .task = task,
				 .priority = NO_PRIORITY,
				 .cpu = CPU_UNKNOWN,
				 .status = STATUS_UNKNOWN };
}

/*
 * In a gap the task may have been woken, or have run; so its status is known only up to the first one since it began.
 */
static struct stretch clip_to_coverage(const struct schedule *schedule, struct stretch stretch, int64_t time)
{
	bool is_running = stretch.status == STATUS_RUNNING;
	const struct gap *gap = first_gap(schedule, is_running ? GAPS_IN_RUNNING : GAPS_IN_SCHEDULING,
					  is_running ? stretch.cpu : CPU_UNKNOWN, stretch.since.time, stretch.end);

	if (LIKELY(!gap))
		return stretch;
	if (gap->from.time <= time)
		return unknown_stretch(stretch.task, time, stretch.end);
	stretch.end = gap->from.time;
	stretch.ending = STRETCH_IS_LOST;
	return stretch;
}

static const struct stretch *first_ending_after(const struct page *page, int32_t task, int64_t time)
{
	uint32_t number = idmap_find(&page->task_numbers, (uint32_t)task);

	if (number == IDMAP_ABSENT)
		return NULL;
	const struct stretch_list *list = &page->stretches.at[number];
	size_t earlier = vec_count_leading(stretch, list->all, stretch->end <= time);

	return earlier < list->all.count ? &list->all.at[earlier] : NULL;
}

/* Is the task in the same sleep, or the same run, at the start of that page as it was at @time? */
static bool is_unchanged(struct schedule *schedule, int32_t task, int64_t time, bool is_asleep, size_t number)
{
	const struct schedule_subject *subject = &schedule->cache.maker.subject;

	state_history_seek(subject->history, &schedule->probe, &subject->history->checkpoints.at[number].position);
	const struct task_state *state =
		system_state_find_task(&schedule->probe.systems[subject->source->number], task);

	if (!state || state->since.time > time)
		return false;
	return is_asleep ? status_is_asleep(state->status) : state->status == STATUS_RUNNING;
}

/* The task is unchanged up to page @low. This gallops over the checkpoints to the last page where it still is. */
static size_t last_unchanged_page(struct schedule *schedule, int32_t task, int64_t time, bool is_asleep, size_t low)
{
	size_t high = schedule->cache.page_count - 1;

	for (size_t stride = 1; low < high; stride = MIN(2 * stride, high)) {
		size_t probe = low + MIN(stride, (high - low + 1) / 2);

		if (is_unchanged(schedule, task, time, is_asleep, probe))
			low = probe;
		else
			high = probe - 1;
	}
	return low;
}

/* A stretch takes in its part in the next page, so that it does not matter where a page ends. */
static struct stretch joined_stretch(struct schedule *schedule, size_t number, struct stretch stretch)
{
	if (stretch.ending != STRETCH_GOES_ON || stretch.end != end_of(schedule, number))
		return stretch;
	const struct stretch *rest = first_ending_after(page_at(schedule, number + 1), stretch.task, stretch.end);

	if (!rest || rest->begin != stretch.end || !position_equal(&rest->since, &stretch.since) ||
	    rest->cpu != stretch.cpu || rest->priority != stretch.priority)
		return stretch;
	struct stretch joined = *rest;

	joined.begin = stretch.begin;
	return joined;
}

struct stretch schedule_stretch(struct schedule *schedule, int32_t task, int64_t time)
{
	if (time >= end_of(schedule, schedule->cache.page_count - 1))
		return unknown_stretch(task, time, INT64_MAX);
	for (size_t number = page_number_at(schedule, time);;) {
		const struct stretch *found = first_ending_after(page_at(schedule, number), task, time);

		if (UNLIKELY(schedule->cache.is_stopped))
			return unknown_stretch(task, time, INT64_MAX);
		if (found && found->begin <= time)
			return clip_to_coverage(schedule, joined_stretch(schedule, number, *found), time);
		if (found)
			return unknown_stretch(task, time, found->begin);
		/* It is asleep or not known at the end of this page. A sleep is in the page where it ends. */
		if (++number == schedule->cache.page_count)
			return unknown_stretch(task, time, INT64_MAX);
		if (schedule->cache.pages[number])
			continue;
		if (!is_unchanged(schedule, task, time, true, number))
			return unknown_stretch(task, time, MAX(begin_of(schedule, number), time + 1));
		number = last_unchanged_page(schedule, task, time, true, number);
	}
}

static size_t turn_number_at(const struct cpu_page *cpu, int64_t time)
{
	return vec_count_leading(turn, cpu->turns, turn->end <= time);
}

/* Makes one turn of two, if only the edge of a page lies between them. Returns false if they are different turns. */
static bool join_turns(struct turn *first, const struct turn *second)
{
	if (first->task != second->task || !position_equal(&first->since, &second->since) ||
	    (first->priority != second->priority && !second->has_raised_priority))
		return false;
	/* A call that crosses the edge has its whole length in the second. */
	if (second->longest.label && time_difference(second->longest_end, second->longest_begin) >=
					     time_difference(first->longest_end, first->longest_begin)) {
		first->longest = second->longest;
		first->longest_begin = second->longest_begin;
		first->longest_end = second->longest_end;
	}
	first->end = second->end;
	first->priority = second->priority;
	first->has_raised_priority = second->has_raised_priority;
	return true;
}

/* A task's turn takes in its parts in the two neighbouring pages, so that it does not matter where a page ends. */
static struct turn joined_turn(struct schedule *schedule, uint16_t cpu, size_t number, struct turn turn)
{
	if (turn.task > 0 && number && turn.begin == begin_of(schedule, number)) {
		const struct page *page = page_at(schedule, number - 1);
		struct turn earlier = cpu < page->cpus.count ? *vec_last(page->cpus.at[cpu].turns) : (struct turn){ 0 };

		if (join_turns(&earlier, &turn))
			turn = earlier;
	}
	if (turn.task > 0 && number + 1 < schedule->cache.page_count && turn.end == end_of(schedule, number)) {
		const struct page *page = page_at(schedule, number + 1);

		if (cpu < page->cpus.count)
			join_turns(&turn, page->cpus.at[cpu].turns.at);
	}
	return turn;
}

struct turn schedule_turn(struct schedule *schedule, uint16_t cpu, int64_t time)
{
	size_t number = page_number_at(schedule, time);
	const struct page *page = page_at(schedule, number);
	struct turn unknown = { .begin = time,
				.end = INT64_MAX,
				.since = position_of_absent_event(time),
				.task = TASK_UNKNOWN,
				.priority = NO_PRIORITY,
				.preempted_priority = NO_PRIORITY };

	if (cpu >= page->cpus.count || time >= end_of(schedule, number))
		return unknown;
	struct turn turn = joined_turn(schedule, cpu, number,
				       page->cpus.at[cpu].turns.at[turn_number_at(&page->cpus.at[cpu], time)]);
	/* Where interrupts may be lost, it is not known that the task had the CPU to itself. */
	const struct gap *gap = first_gap(schedule, GAPS_IN_RUNNING | LOST_CONTEXTS, cpu, time, turn.end);

	if (turn.begin > time) {
		unknown.end = turn.begin;
		return unknown;
	}
	if (gap && gap->from.time <= time) {
		unknown.end = MIN(gap->to.time, turn.end);
		return unknown;
	}
	if (gap)
		turn.end = gap->from.time;
	return turn;
}

struct turn schedule_turn_against(struct schedule *schedule, uint16_t cpu, int64_t time, int16_t rival)
{
	struct turn turn = schedule_turn(schedule, cpu, time);
	if (turn.task <= 0 || !priority_outranks(rival, turn.priority))
		return turn;
	size_t number = page_number_at(schedule, turn.end - 1);

	if (turn.end != end_of(schedule, number))
		return turn;
	/* The turn goes on in later pages, and only the last of them has the switch that ends it. */
	size_t last = last_unchanged_page(schedule, turn.task, time, false, number);
	const struct page *page = page_at(schedule, last);

	if (last == number || cpu >= page->cpus.count)
		return turn;
	const struct turn *rest = page->cpus.at[cpu].turns.at;

	if (rest->task == turn.task && rest->has_raised_priority && priority_outranks(rest->priority, turn.priority))
		turn.priority = rest->priority;
	return turn;
}

static void join_interrupts(struct interrupt *first, const struct interrupt *second)
{
	if (second->time_in_that >= first->time_in_that) {
		first->mostly_in = second->mostly_in;
		first->time_in_that = second->time_in_that;
	}
	first->end = second->end;
}

/* Returns the part with which an interrupt goes on in this page, or NULL if none does. */
static const struct interrupt *continued_interrupt(struct schedule *schedule, uint16_t cpu, size_t number)
{
	const struct page *page = number && number < schedule->cache.page_count ? page_at(schedule, number) : NULL;
	const struct interrupt *first = page && cpu < page->cpus.count ? page->cpus.at[cpu].interrupts.at : NULL;

	return first && first->began.stream == NOT_IN_RECORDING ? first : NULL;
}

/* An interrupt takes in its parts in other pages. */
static struct interrupt joined_interrupt(struct schedule *schedule, uint16_t cpu, size_t number,
					 struct interrupt interrupt)
{
	for (size_t before = number; before-- > 0 && interrupt.began.stream == NOT_IN_RECORDING;) {
		const struct page *page = page_at(schedule, before);

		if (cpu >= page->cpus.count || !page->cpus.at[cpu].interrupts.count)
			break;
		struct interrupt earlier = *vec_last(page->cpus.at[cpu].interrupts);

		if (earlier.end != interrupt.began.time)
			break;
		join_interrupts(&earlier, &interrupt);
		interrupt = earlier;
	}
	for (const struct interrupt *rest;
	     interrupt.end == end_of(schedule, number) && (rest = continued_interrupt(schedule, cpu, number + 1));
	     number++)
		join_interrupts(&interrupt, rest);
	return interrupt;
}

bool schedule_interrupt(struct schedule *schedule, uint16_t cpu, int64_t from, int64_t to, struct interrupt *found)
{
	for (size_t number = page_number_at(schedule, from);
	     number < schedule->cache.page_count && begin_of(schedule, number) < to; number++) {
		const struct page *page = page_at(schedule, number);

		if (cpu >= page->cpus.count)
			return false;
		const struct cpu_page *of_cpu = &page->cpus.at[cpu];
		size_t earlier = vec_count_leading(interrupt, of_cpu->interrupts, interrupt->end <= from);

		if (earlier < of_cpu->interrupts.count) {
			*found = joined_interrupt(schedule, cpu, number, of_cpu->interrupts.at[earlier]);
			return found->began.time < to;
		}
	}
	return false;
}

/* Returns the idle time from the start of the page up to @time. */
static int64_t idle_up_to(const struct cpu_page *cpu, int64_t time)
{
	size_t number = MIN(turn_number_at(cpu, time), cpu->turns.count - 1);
	const struct turn *turn = &cpu->turns.at[number];

	return cpu->idle_before.at[number] +
	       (turn->task ? 0 : time_difference(CLAMP(time, turn->begin, turn->end), turn->begin));
}

int64_t schedule_idle_time(struct schedule *schedule, uint16_t cpu, int64_t from, int64_t to)
{
	int64_t idle = 0;

	if (first_gap(schedule, GAPS_IN_RUNNING, cpu, from, to))
		return 0;
	for (size_t number = page_number_at(schedule, from);
	     number < schedule->cache.page_count && begin_of(schedule, number) < to; number++) {
		const struct page *page = page_at(schedule, number);

		if (cpu < page->cpus.count)
			idle += idle_up_to(&page->cpus.at[cpu], to) - idle_up_to(&page->cpus.at[cpu], from);
	}
	return idle;
}

static const struct clue *latest_clue(const struct page *page, uint64_t key, int64_t time)
{
	uint32_t number = idmap_find(&page->clue_numbers, key);

	if (number == IDMAP_ABSENT)
		return NULL;
	const struct clue_list *list = &page->clues.at[number];
	size_t count = vec_count_leading(clue, list->all, clue->position.time <= time);

	return count ? &list->all.at[count - 1] : NULL;
}

bool schedule_clue(struct schedule *schedule, enum clue_kind kind, uint64_t subject, int64_t from, int64_t to,
		   struct clue *found)
{
	if (!schedule->cache.maker.subject.has_clue[kind])
		return false;
	for (size_t number = page_number_at(schedule, to) + 1; number-- > 0 && end_of(schedule, number) >= from;) {
		const struct clue *clue = latest_clue(page_at(schedule, number), clue_key(kind, subject), to);

		if (!clue)
			continue;
		*found = *clue;
		/* A later one may have been lost. */
		return clue->position.time >= from &&
		       !first_gap(schedule, GAPS_IN_SCHEDULING | LOST_ANY, CPU_UNKNOWN, clue->position.time, to);
	}
	return false;
}

static int by_task_and_time(const void *left, const void *right)
{
	const struct birth *a = left, *b = right;

	return COMPARE(a->task, b->task) ?: COMPARE(a->time, b->time);
}

static void list_births(struct schedule *schedule)
{
	const struct schedule_subject *subject = &schedule->cache.maker.subject;

	vec_each(stats, subject->history->task_stats)
		if (stats->was_born && stats->source == subject->source->number)
			vec_push(schedule->births, (struct birth){ .task = stats->id, .time = stats->first_time });
	vec_sort(schedule->births, by_task_and_time);
	schedule->knows_births = true;
}

int64_t schedule_birth(struct schedule *schedule, int32_t task, int64_t time)
{
	struct birth wanted = { .task = task, .time = time };

	if (!schedule->knows_births)
		list_births(schedule);
	size_t count = vec_count_leading(birth, schedule->births, by_task_and_time(birth, &wanted) <= 0);

	return count && schedule->births.at[count - 1].task == task ? schedule->births.at[count - 1].time : INT64_MIN;
}

static int by_end(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return COMPARE(a->end, b->end) ?: position_order(&a->until, &b->until);
}

/* The visitor gets copies, as its own questions may cost the page its place. */
static void visit_stretches(struct schedule *schedule, size_t number, int64_t from, int64_t to,
			    const struct schedule_visitor *visitor)
{
	const struct page *page = page_at(schedule, number);
	VEC(struct stretch) copies = { 0 };

	vec_each(list, page->stretches)
		vec_each(stretch, list->all)
			if (stretch->status != STATUS_RUNNING && stretch->ending != STRETCH_GOES_ON &&
			    stretch->end >= from && stretch->end <= to)
				vec_push(copies, *stretch);
	if (visitor->is_ordered)
		vec_sort(copies, by_end);
	vec_each(stretch, copies)
		visitor->stretch(visitor->context, stretch);
	vec_free(copies);
}

static void visit_interrupts(struct schedule *schedule, size_t number, int64_t from, int64_t to,
			     const struct schedule_visitor *visitor)
{
	for (size_t cpu = 0; cpu < page_at(schedule, number)->cpus.count; cpu++) {
		const struct cpu_page *of_cpu = &page_at(schedule, number)->cpus.at[cpu];
		VEC(struct interrupt) copies = { 0 };

		vec_each(interrupt, of_cpu->interrupts)
			if (interrupt->end >= from && interrupt->end <= to)
				vec_push(copies, *interrupt);
		vec_each(part, copies) {
			/* One that goes on is visited in the page where it ends. */
			if (part->end == end_of(schedule, number) &&
			    continued_interrupt(schedule, (uint16_t)cpu, number + 1))
				continue;
			struct interrupt whole = joined_interrupt(schedule, (uint16_t)cpu, number, *part);

			visitor->interrupt(visitor->context, (uint16_t)cpu, &whole);
		}
		vec_free(copies);
	}
}

bool schedule_visit(struct schedule *schedule, int64_t from, int64_t to, const struct schedule_visitor *visitor)
{
	schedule_expect(schedule, from, to);
	for (size_t number = schedule->cache.first_expected;
	     number < schedule->cache.end_expected && !schedule->cache.is_stopped; number++) {
		if (visitor->stretch)
			visit_stretches(schedule, number, from, to, visitor);
		if (visitor->interrupt)
			visit_interrupts(schedule, number, from, to, visitor);
	}
	return !schedule->cache.is_stopped;
}

struct task_name schedule_task_name(const struct schedule *schedule, int32_t task, int64_t time)
{
	const struct schedule_subject *subject = &schedule->cache.maker.subject;
	struct position position = position_of_absent_event(time);
	struct name_answer answer = names_at(subject->trace->names, subject->source, task, &position);

	return answer.is_known ? answer.name : (struct task_name){ 0 };
}
