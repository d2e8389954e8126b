#include "model/spans/by_key.h"

#include "model/merge.h"
#include "model/spans/by_state.h"
#include "model/spans/steps.h"

enum { NO_OPENING = UINT32_MAX, LEAST_TO_SWEEP = 256 };

struct opening {
	struct half half;
	uint32_t outer; /* that it nests in */
	uint16_t life;
	bool is_open;
};

/* What the facts have told of a task. */
struct task_notes {
	struct position waking;		   /* its latest */
	struct position wakeup, switch_in; /* of its latest wakeup span */
	int64_t lost_until;		   /* the latest time at which it may have been on an unrecorded CPU */
};

struct source_notes {
	struct joiner *joiner;
	uint16_t source;
	bool lacks_events;	      /* it is a cut that has left out some that might have been halves */
	VEC(struct task_notes) tasks; /* by the machine's slots */
};

struct joiner {
	const struct half_reader *reader;
	const struct pair_sink *sink;
	struct replay replay;
	struct source_notes *sources;
	int64_t now;
	struct idmap keys;
	VEC(uint32_t) innermost; /* by key */
	VEC(struct opening) openings;
	size_t open_count;
};

struct vocabulary_scope scope_for_halves(const struct half_reader *reader, bool tells_lives_apart)
{
	if (reader->has_scheduler_events)
		return (struct vocabulary_scope){ .tasks = ALL_TASK_FACTS, .wants_wakings = true };
	return (struct vocabulary_scope){ .tasks = tells_lives_apart ? ONLY_BIRTHS : NO_TASK_FACTS };
}

static struct pair pair_of(const struct half *begin, const struct half *end)
{
	return (struct pair){ .begin = begin->position,
			      .end = end->position,
			      .part = PART_UNKNOWN,
			      .task = begin->task,
			      .label = begin->label,
			      .cpu = end->cpu,
			      .source = end->source };
}

static const struct buffer *buffer_at(const struct trace *trace, const struct position *position)
{
	return recording_stream(trace->recording, position->stream)->buffer;
}

/* Files that are opened together are taken to share a time line, but one file's instances say what theirs are. */
static bool has_one_clock(const struct trace *trace, const struct pair *pair)
{
	const struct buffer *a = buffer_at(trace, &pair->begin), *b = buffer_at(trace, &pair->end);

	return a == b ||
	       (a->is_in_ticks == b->is_in_ticks && (a->source != b->source || strcmp(a->clock, b->clock) == 0));
}

static void set_apart(const struct joiner *joiner, struct pair pair, enum doubt doubt)
{
	joiner->sink->set_apart(joiner->sink->context, &pair, doubt);
}

static void open_half(struct joiner *joiner, const struct half *half, uint16_t life)
{
	uint32_t key = idmap_add(&joiner->keys, half->key);

	if (key == joiner->innermost.count)
		vec_push(joiner->innermost, NO_OPENING);
	vec_push(joiner->openings,
		 (struct opening){ .half = *half, .outer = joiner->innermost.at[key], .life = life, .is_open = true });
	joiner->innermost.at[key] = (uint32_t)joiner->openings.count - 1;
	joiner->open_count++;
}

/* NULL if none is open. */
static const struct opening *close_innermost(struct joiner *joiner, uint64_t key)
{
	uint32_t number = idmap_find(&joiner->keys, key);

	if (number == IDMAP_ABSENT || joiner->innermost.at[number] == NO_OPENING)
		return NULL;
	struct opening *opening = &joiner->openings.at[joiner->innermost.at[number]];

	joiner->innermost.at[number] = opening->outer;
	joiner->open_count--;
	opening->is_open = false;
	return opening;
}

/* Forget the closed ones, and their keys. With @gives_up, the open ones are to have no end. */
static void sweep(struct joiner *joiner, bool gives_up)
{
	size_t count = joiner->openings.count;

	idmap_clear(&joiner->keys);
	joiner->innermost.count = joiner->openings.count = joiner->open_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct opening opening = joiner->openings.at[i];

		if (opening.is_open && gives_up)
			set_apart(joiner, pair_of(&opening.half, &opening.half), DOUBT_NO_END);
		else if (opening.is_open)
			open_half(joiner, &opening.half, opening.life);
	}
}

static struct task_notes *notes_on(struct source_notes *notes, const struct task_state *task)
{
	size_t slot = (size_t)(task - notes->joiner->replay.machines[notes->source].tasks.at);

	while (notes->tasks.count <= slot)
		vec_push(notes->tasks, (struct task_notes){ .lost_until = NO_TIME });
	return &notes->tasks.at[slot];
}

static void status_ended(void *context, const struct task_state *task, const struct fact *by)
{
	struct source_notes *source = context;
	struct task_notes *notes = notes_on(source, task);

	if (!by)
		notes->lost_until = source->joiner->now;
	if (wakeup_span_ends(task, by)) {
		notes->wakeup = task->wakeup;
		notes->switch_in = by->position;
	}
}

static void task_born(void *context, const struct task_state *task, const struct fact *fork)
{
	const struct source_notes *notes = context;
	const struct pair_sink *sink = notes->joiner->sink;

	(void)fork;
	if (sink->life_ended)
		sink->life_ended(sink->context, notes->source, task);
}

static struct task_state *task_of(struct joiner *joiner, const struct half *half)
{
	return machine_task(&joiner->replay.machines[half->source], half->task);
}

/* A task that is still running can be woken too, and then waits for nothing. */
static bool is_wakeup_span(struct joiner *joiner, const struct half *begin, const struct half *end)
{
	const struct task_notes *notes = notes_on(&joiner->sources[begin->source], task_of(joiner, begin));

	if (!position_equal(&notes->switch_in, &end->position))
		return false;
	if (begin->effect == EFFECT_WAKEUP)
		return position_equal(&notes->wakeup, &begin->position);
	return position_equal(&notes->waking, &begin->position) &&
	       !coverage_has_hole(&joiner->replay.vocabulary->sources[begin->source], HOLE_WAKER, begin->task,
				  begin->position.time, end->position.time);
}

/* Does a cut hold all the events that this join could have paired with those that it does hold? */
static bool has_complete_types(const struct half_reader *reader, const struct coverage *coverage)
{
	vec_each(type, reader->trace->recording->catalog.types) {
		const struct cut_type *held =
			reader->members[(*type)->number] ? coverage_find_type(coverage, *type) : NULL;

		if (held && !held->is_complete && !(reader->is_by_cpu && held->is_complete_by_cpu) &&
		    !(reader->is_by_task && held->is_complete_by_task))
			return false;
	}
	return true;
}

static bool has_hole(const struct half_reader *reader, const struct coverage *coverage, const struct half *begin,
		     const struct half *end)
{
	return reader->kind != SPAN_CUSTOM && coverage_has_hole(coverage, half_reader_holes(reader), begin->subject,
								begin->position.time, end->position.time);
}

/* May the true end, and another beginning, be among events that were left out, with no gap to tell of it? */
static bool may_lack_halves(struct joiner *joiner, const struct half *begin, const struct half *end)
{
	const struct coverage *coverage = &joiner->replay.vocabulary->sources[begin->source];

	if (has_hole(joiner->reader, coverage, begin, end) || joiner->sources[begin->source].lacks_events ||
	    joiner->sources[end->source].lacks_events)
		return true;
	if (!coverage->has_unrecorded_cpus || joiner->reader->is_by_cpu)
		return false;
	return !begin->is_of_thread || !coverage->has_kind[FACT_SWITCH] ||
	       notes_on(&joiner->sources[begin->source], task_of(joiner, begin))->lost_until > begin->position.time;
}

static unsigned gaps_that_matter(const struct half_reader *reader)
{
	return LOST_ANY | (reader->has_scheduler_events ? CONTRADICTED : 0) | (reader->is_by_cpu ? ON_OWN_CPU : 0);
}

static void take_pair(struct joiner *joiner, const struct opening *opening, const struct half *end)
{
	const struct half *begin = &opening->half;
	struct pair pair = pair_of(begin, end);
	bool is_wait = begin->effect && end->effect && begin->task == end->task && begin->source == end->source;

	pair.life = opening->life;
	if (is_wait && !is_wakeup_span(joiner, begin, end))
		set_apart(joiner, pair_of(begin, begin), DOUBT_NO_END);
	else if (!has_one_clock(joiner->reader->trace, &pair) || (!is_wait && may_lack_halves(joiner, begin, end)))
		set_apart(joiner, pair, DOUBT_CROSSES_GAP);
	else
		joiner->sink->take(joiner->sink->context, &pair, gaps_that_matter(joiner->reader));
}

static void take_half(struct joiner *joiner, const struct half *half)
{
	const struct opening *open = half->role == HALF_NESTS ? NULL : close_innermost(joiner, half->key);

	if (half->role == HALF_ENDS) {
		if (open)
			take_pair(joiner, open, half);
		else
			set_apart(joiner, pair_of(half, half), DOUBT_NO_BEGINNING);
		return;
	}
	if (open)
		set_apart(joiner, pair_of(&open->half, &open->half), DOUBT_NO_END);
	if (joiner->openings.count > 2 * joiner->open_count + LEAST_TO_SWEEP)
		sweep(joiner, false);
	open_half(joiner, half, (uint16_t)task_of(joiner, half)->life);
}

static void take_fact(struct joiner *joiner, const struct fact *fact)
{
	struct machine_state *machine = &joiner->replay.machines[fact->source];

	joiner->now = fact->position.time;
	replay_apply(&joiner->replay, fact);
	if (fact->kind == FACT_WAKING || (fact->kind == FACT_WAKEUP && machine->coverage->wakes_early))
		notes_on(&joiner->sources[fact->source], machine_task(machine, fact->task))->waking = fact->position;
}

static bool take_steps(void *joiner, const struct step *steps, size_t count)
{
	for (const struct step *step = steps; step < steps + count; step++) {
		if (step->reader)
			take_half(joiner, &step->half);
		else
			take_fact(joiner, &step->fact);
	}
	return true;
}

bool pair_by_key(const struct half_reader *reader, struct vocabulary *vocabulary, bool is_first_pass,
		 const struct pair_sink *sink, const struct progress *progress)
{
	size_t count = reader->trace->recording->sources.count;
	struct joiner joiner = { .reader = reader,
				 .sink = sink,
				 .replay = replay_new(vocabulary),
				 .sources = NEW_ARRAY(struct source_notes, count) };

	if (is_first_pass)
		replay_start_learning(&joiner.replay);
	for (size_t i = 0; i < count; i++) {
		const struct coverage *coverage = &vocabulary->sources[i];

		joiner.sources[i] = (struct source_notes){
			.joiner = &joiner,
			.source = (uint16_t)i,
			.lacks_events = reader->kind == SPAN_CUSTOM && !has_complete_types(reader, coverage),
		};
		joiner.replay.machines[i].observer = (struct observer){ .status_ended = status_ended,
									.task_born = task_born,
									.context = &joiner.sources[i] };
	}
	struct step_pass pass = { .vocabulary = vocabulary,
				  .readers = { reader },
				  .from = POSITION_START,
				  .to = POSITION_END,
				  .take = take_steps,
				  .context = &joiner };
	bool is_done = step_pass_run(&pass, progress);

	replay_finish(&joiner.replay);
	sweep(&joiner, true);
	replay_free(&joiner.replay);
	for (size_t i = 0; i < count; i++)
		vec_free(joiner.sources[i].tasks);
	free(joiner.sources);
	idmap_free(&joiner.keys);
	vec_free(joiner.innermost);
	vec_free(joiner.openings);
	return is_done;
}

static bool find_beginning(const struct half_reader *reader, struct scribe *scribe, const struct half *end,
			   int64_t deadline, struct half *begin)
{
	SCOPED(merge) merge = merge_start(reader->trace, reader->selection, end->position, BACKWARD, deadline);
	struct half halves[2];
	struct row row;

	for (size_t depth = 0; clock_now() < deadline && merge_next(&merge, &row) == MERGE_ROW;) {
		for (size_t i = half_reader_read(reader, scribe, &row, halves); i-- > 0;) {
			if (halves[i].key != end->key)
				continue;
			if (halves[i].role != HALF_ENDS && !depth) {
				*begin = halves[i];
				return true;
			}
			if (halves[i].role == HALF_BEGINS)
				return false;
			depth = halves[i].role == HALF_ENDS ? depth + 1 : depth - 1;
		}
	}
	return false;
}

bool pair_by_looking_back(const struct half_reader *reader, const struct vocabulary *vocabulary,
			  const struct position *end, int64_t deadline, struct pair *pair)
{
	SCOPED(held_row) held = trace_row(reader->trace, end);
	const struct coverage *coverage = &vocabulary->sources[held.row.stream->source->number];
	struct scribe *scribe = scribe_borrow(reader->trace, PRINT_ONE_LINE);
	struct half halves[2], begin;
	/* Only a pass can tell whether its task has been on an unrecorded CPU. */
	bool is_found = !coverage->has_unrecorded_cpus && half_reader_read(reader, scribe, &held.row, halves) &&
			halves[0].role == HALF_ENDS && find_beginning(reader, scribe, &halves[0], deadline, &begin);

	scribe_return(scribe);
	if (!is_found)
		return false;
	*pair = pair_of(&begin, &halves[0]);
	return has_one_clock(reader->trace, pair) && !has_hole(reader, coverage, &begin, &halves[0]) &&
	       !pair_crosses_gap(coverage, pair, LOST_ANY);
}
