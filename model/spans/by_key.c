#include "model/spans/by_key.h"

#include "model/order/merge.h"
#include "model/spans/by_state.h"
#include "model/spans/digests.h"
#include "model/spans/steps.h"

enum { NO_OPENING = UINT32_MAX, LEAST_TO_COMPACT = 256 };

/* An opening is a beginning that has been seen. Closed ones stay in the list until it is compacted. */
struct opening {
	struct span_edge edge;
	uint64_t digest;
	uint32_t outer; /* the opening that it nests in, or NO_OPENING */
	uint16_t generation;
	int16_t priority;
	bool is_open;
};

/* These are the facts about one task that the state events have given so far. */
struct task_notes {
	struct position waking;		   /* its latest sched_waking */
	struct position wakeup, switch_in; /* of its latest wakeup span */
	int64_t lost_until;		   /* the latest time at which it may have been on an unrecorded CPU */
};

struct source_notes {
	struct joiner *joiner;
	uint16_t source;
	bool lacks_events;	      /* the source is a cut that left out possible edges */
	VEC(struct task_notes) tasks; /* by the system state's slots */
};

struct joiner {
	const struct edge_reader *reader;
	const struct span_sink *sink;
	struct replay replay;
	struct source_notes *sources;
	int64_t now;
	struct idmap keys;
	VEC(uint32_t) innermost; /* by key: its innermost opening, or NO_OPENING */
	VEC(struct opening) openings;
	size_t open_count;
};

static bool has_scheduler_events(const struct edge_reader *reader)
{
	return reader->join && reader->join->has_scheduler_events;
}

static bool is_by_cpu(const struct edge_reader *reader)
{
	return reader->join && reader->join->is_by_cpu;
}

static bool has_holes(const struct edge_reader *reader)
{
	return reader->format && reader->format->has_holes;
}

struct event_map_scope scope_for_edges(const struct edge_reader *reader, bool follows_tasks)
{
	if (has_scheduler_events(reader))
		return (struct event_map_scope){ .tasks = ALL_TASK_EVENTS, .wants_wakings = true };
	return (struct event_map_scope){ .tasks = follows_tasks ? ALL_TASK_EVENTS : NO_TASK_EVENTS };
}

static struct span span_of(const struct span_edge *begin, const struct span_edge *end)
{
	return (struct span){ .begin = begin->position,
			      .end = end->position,
			      .part = PART_UNKNOWN,
			      .task = begin->task,
			      .label = begin->label,
			      .priority = NO_PRIORITY,
			      .cpu = end->cpu,
			      .source = end->source };
}

/* Returns the span from one opening to itself, which stands for an edge that has found no partner. */
static struct span lone_span(const struct opening *opening)
{
	struct span span = span_of(&opening->edge, &opening->edge);

	span.digest = digest_of_span(opening->digest, opening->digest);
	span.generation = opening->generation;
	span.priority = opening->priority;
	return span;
}

static const struct buffer *buffer_at(const struct trace *trace, const struct position *position)
{
	return recording_stream(trace->recording, position->stream)->buffer;
}

/*
 * Returns true if a span's two times can be compared. Files that are opened together are taken to share a time line,
 * but the instances of one file must name the same clock.
 */
static bool has_one_clock(const struct trace *trace, const struct span *span)
{
	const struct buffer *a = buffer_at(trace, &span->begin), *b = buffer_at(trace, &span->end);

	return a == b ||
	       (a->is_in_ticks == b->is_in_ticks && (a->source != b->source || strcmp(a->clock, b->clock) == 0));
}

static void set_apart(const struct joiner *joiner, struct span span, enum doubt doubt)
{
	joiner->sink->set_apart(joiner->sink->context, &span, doubt);
}

static void open_edge(struct joiner *joiner, struct opening opening)
{
	uint32_t key = idmap_add(&joiner->keys, opening.edge.key);

	if (key == joiner->innermost.count)
		vec_push(joiner->innermost, NO_OPENING);
	opening.outer = joiner->innermost.at[key];
	opening.is_open = true;
	vec_push(joiner->openings, opening);
	joiner->innermost.at[key] = (uint32_t)joiner->openings.count - 1;
	joiner->open_count++;
}

/* Returns the key's number, or IDMAP_ABSENT if no span is open with it. */
static uint32_t find_open_key(const struct joiner *joiner, uint64_t key)
{
	uint32_t number = idmap_find(&joiner->keys, key);

	return number == IDMAP_ABSENT || joiner->innermost.at[number] == NO_OPENING ? IDMAP_ABSENT : number;
}

/* Returns the opening that was closed, or NULL if none with that key is open. */
static const struct opening *close_innermost(struct joiner *joiner, uint64_t key)
{
	uint32_t number = find_open_key(joiner, key);

	if (number == IDMAP_ABSENT)
		return NULL;
	struct opening *opening = &joiner->openings.at[joiner->innermost.at[number]];

	joiner->innermost.at[number] = opening->outer;
	joiner->open_count--;
	opening->is_open = false;
	return opening;
}

/* Forgets the closed openings and their keys. If it @gives_up, the open ones go too, and count as having no end. */
static void compact_openings(struct joiner *joiner, bool gives_up)
{
	size_t count = joiner->openings.count;

	idmap_clear(&joiner->keys);
	joiner->innermost.count = joiner->openings.count = joiner->open_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct opening opening = joiner->openings.at[i];

		if (opening.is_open && gives_up)
			set_apart(joiner, lone_span(&opening), DOUBT_NO_END);
		else if (opening.is_open)
			open_edge(joiner, opening);
	}
}

static struct task_notes *notes_on(struct source_notes *notes, const struct task_state *task)
{
	size_t slot = (size_t)(task - notes->joiner->replay.systems[notes->source].tasks.at);

	while (notes->tasks.count <= slot)
		vec_push(notes->tasks, (struct task_notes){ .lost_until = NO_TIME });
	return &notes->tasks.at[slot];
}

static void status_ended(void *context, const struct task_state *task, const struct state_event *by)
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

static void task_born(void *context, const struct task_state *task, const struct state_event *fork)
{
	const struct source_notes *notes = context;
	const struct span_sink *sink = notes->joiner->sink;

	(void)fork;
	if (sink->id_reused)
		sink->id_reused(sink->context, notes->source, task);
}

static struct task_state *task_of(struct joiner *joiner, const struct span_edge *edge)
{
	return system_state_task(&joiner->replay.systems[edge->source], edge->task);
}

/*
 * Returns true if the state agrees that the task waited from @begin to @end. A task that is still running can be woken
 * too, and then waits for nothing.
 */
static bool is_wakeup_span(struct joiner *joiner, const struct span_edge *begin, const struct span_edge *end)
{
	const struct task_notes *notes = notes_on(&joiner->sources[begin->source], task_of(joiner, begin));

	if (!position_equal(&notes->switch_in, &end->position))
		return false;
	if (begin->effect == EFFECT_WAKEUP)
		return position_equal(&notes->wakeup, &begin->position);
	return position_equal(&notes->waking, &begin->position) &&
	       !coverage_has_hole(&joiner->replay.event_map->sources[begin->source], HOLE_WAKER, begin->task,
				  begin->position.time, end->position.time);
}

/* Returns true for a cut that has left out events which might have been edges, and has no holes to say where. */
static bool lacks_events(const struct edge_reader *reader, const struct coverage *coverage)
{
	bool is_by_task = reader->join && reader->join->is_by_task;

	if (has_holes(reader))
		return false;
	vec_each(type, reader->trace->recording->catalog.types) {
		const struct cut_type *held =
			reader->members[(*type)->number] ? coverage_find_type(coverage, *type) : NULL;

		if (held && !held->is_complete && !(is_by_cpu(reader) && held->is_complete_by_cpu) &&
		    !(is_by_task && held->is_complete_by_task))
			return true;
	}
	return false;
}

static bool has_hole(const struct edge_reader *reader, const struct coverage *coverage, const struct span_edge *begin,
		     const struct span_edge *end)
{
	return has_holes(reader) && coverage_has_hole(coverage, reader->format->holes, begin->subject,
						      begin->position.time, end->position.time);
}

/* Returns true if the real end, and another beginning, may be among events that are missing with no gap to say so. */
static bool may_lack_edges(struct joiner *joiner, const struct span_edge *begin, const struct span_edge *end)
{
	const struct coverage *coverage = &joiner->replay.event_map->sources[begin->source];

	if (has_hole(joiner->reader, coverage, begin, end) || joiner->sources[begin->source].lacks_events ||
	    joiner->sources[end->source].lacks_events)
		return true;
	if (!coverage->has_unrecorded_cpus || is_by_cpu(joiner->reader))
		return false;
	return !begin->is_of_thread || !coverage->has_kind[STATE_SWITCH] ||
	       notes_on(&joiner->sources[begin->source], task_of(joiner, begin))->lost_until > begin->position.time;
}

static unsigned gaps_that_matter(const struct edge_reader *reader)
{
	return LOST_ANY | (has_scheduler_events(reader) ? CONTRADICTED : 0) | (is_by_cpu(reader) ? ON_OWN_CPU : 0);
}

static void take_span(struct joiner *joiner, const struct opening *opening, const struct opening *closing)
{
	const struct span_edge *begin = &opening->edge, *end = &closing->edge;
	struct span span = span_of(begin, end);
	bool has_one_task = begin->task == end->task && begin->source == end->source;
	bool is_wait = begin->effect && end->effect && has_one_task;

	span.digest = digest_of_span(opening->digest, closing->digest);
	span.generation = opening->generation;
	span.priority = (has_one_task ? closing : opening)->priority;
	if (is_wait && !is_wakeup_span(joiner, begin, end))
		set_apart(joiner, lone_span(opening), DOUBT_NO_END);
	else if (!has_one_clock(joiner->reader->trace, &span) || (!is_wait && may_lack_edges(joiner, begin, end)))
		set_apart(joiner, span, DOUBT_CROSSES_GAP);
	else
		joiner->sink->take(joiner->sink->context, &span, gaps_that_matter(joiner->reader));
}

static void take_edge(struct joiner *joiner, const struct span_edge *edge, uint64_t digest)
{
	if (edge->role == EDGE_BEGINS_OR_GOES_ON && find_open_key(joiner, edge->key) != IDMAP_ABSENT)
		return;
	const struct task_state *task = task_of(joiner, edge);
	struct opening seen = { .edge = *edge,
				.digest = digest,
				.generation = (uint16_t)task->generation,
				.priority = span_priority_of(task) };

	if (edge->role == EDGE_IS_WHOLE) {
		struct span span = lone_span(&seen);

		span_reach_back(&span, edge->duration);
		joiner->sink->take(joiner->sink->context, &span, 0);
		return;
	}
	const struct opening *open = edge->role == EDGE_NESTS ? NULL : close_innermost(joiner, edge->key);

	if (edge->role == EDGE_ENDS) {
		if (open)
			take_span(joiner, open, &seen);
		else
			set_apart(joiner, lone_span(&seen), DOUBT_NO_BEGINNING);
		return;
	}
	if (open)
		set_apart(joiner, lone_span(open), DOUBT_NO_END);
	if (joiner->openings.count > 2 * joiner->open_count + LEAST_TO_COMPACT)
		compact_openings(joiner, false);
	open_edge(joiner, seen);
}

static void take_event(struct joiner *joiner, const struct state_event *event)
{
	struct system_state *system = &joiner->replay.systems[event->source];

	joiner->now = event->position.time;
	replay_apply(&joiner->replay, event);
	if (event->kind == STATE_WAKING || (event->kind == STATE_WAKEUP && system->coverage->wakes_early))
		notes_on(&joiner->sources[event->source], system_state_task(system, event->task))->waking =
			event->position;
}

static bool take_steps(void *joiner, const struct step *steps, size_t count)
{
	for (const struct step *step = steps; step < steps + count; step++) {
		if (step->reader)
			take_edge(joiner, &step->edge, step->digest);
		else
			take_event(joiner, &step->event);
	}
	return true;
}

bool find_spans_by_key(struct edge_reader *reader, struct event_map *event_map, bool is_first_pass,
		       const struct span_sink *sink, const struct progress *progress)
{
	size_t count = reader->trace->recording->sources.count;
	struct joiner joiner = { .reader = reader,
				 .sink = sink,
				 .replay = replay_new(event_map),
				 .sources = NEW_ARRAY(struct source_notes, count) };

	if (is_first_pass)
		replay_start_learning(&joiner.replay);
	for (size_t i = 0; i < count; i++) {
		const struct coverage *coverage = &event_map->sources[i];

		joiner.sources[i] = (struct source_notes){
			.joiner = &joiner,
			.source = (uint16_t)i,
			.lacks_events = lacks_events(reader, coverage),
		};
		joiner.replay.systems[i].observer = (struct observer){ .status_ended = status_ended,
								       .task_born = task_born,
								       .context = &joiner.sources[i] };
	}
	struct step_pass pass = { .event_map = event_map,
				  .readers = { reader },
				  .keys = sink->keys,
				  .from = POSITION_START,
				  .to = event_map_end(event_map),
				  .take = take_steps,
				  .context = &joiner };
	bool is_done;

	while ((is_done = step_pass_run(&pass, progress)) && sink->goes_on && sink->goes_on(sink->context)) {
		pass.from = pass.to;
		pass.to = event_map_end(event_map);
	}
	replay_finish(&joiner.replay);
	compact_openings(&joiner, true);
	replay_free(&joiner.replay);
	for (size_t i = 0; i < count; i++)
		vec_free(joiner.sources[i].tasks);
	free(joiner.sources);
	idmap_free(&joiner.keys);
	vec_free(joiner.innermost);
	vec_free(joiner.openings);
	return is_done;
}

/* This is how far a walk back from an end has come. */
struct walk_back {
	size_t depth; /* of the nested spans that it is in */
	bool has_begin;
	struct span_edge begin;
};

/* Takes the next earlier edge that has the end's key. Returns true if no earlier one can matter. */
static bool step_back(struct walk_back *walk, const struct span_edge *edge)
{
	if (edge->role == EDGE_ENDS) {
		walk->depth++;
		return false;
	}
	if (!walk->depth) {
		walk->begin = *edge;
		walk->has_begin = true;
		return edge->role != EDGE_BEGINS_OR_GOES_ON;
	}
	walk->depth--;
	return edge->role != EDGE_NESTS;
}

/* Walks back from @end to the edge with the same key that it closes. */
static bool find_beginning(const struct edge_reader *reader, struct formatter *formatter, const struct span_edge *end,
			   int64_t deadline, struct span_edge *begin)
{
	SCOPED(merge) merge = merge_start(reader->trace, reader->selection, end->position, BACKWARD, deadline);
	struct span_edge edges[MOST_EDGES];
	struct walk_back walk = { 0 };
	struct row row;

	for (bool is_settled = false; !is_settled;) {
		enum merge_status status = clock_now() < deadline ? merge_next(&merge, &row) : MERGE_OUT_OF_TIME;

		if (status == MERGE_END)
			break;
		if (status != MERGE_ROW)
			return false;
		for (size_t i = edge_reader_read(reader, formatter, &row, edges); !is_settled && i-- > 0;)
			is_settled = edges[i].key == end->key && step_back(&walk, &edges[i]);
	}
	*begin = walk.begin;
	return walk.has_begin;
}

bool find_span_by_looking_back(const struct edge_reader *reader, const struct event_map *event_map,
			       const struct position *end, int64_t deadline, struct span *span)
{
	SCOPED(held_row) held = trace_row(reader->trace, end);
	const struct coverage *coverage = &event_map->sources[held.row.stream->source->number];
	struct formatter *formatter = formatter_borrow(reader->trace, PRINT_ONE_LINE);
	struct span_edge edges[MOST_EDGES], begin;
	/*
	 * Where some CPUs were not recorded, only a whole pass can tell whether the span's task has run on one of them.
	 */
	bool is_found = !coverage->has_unrecorded_cpus && edge_reader_read(reader, formatter, &held.row, edges) &&
			edges[0].role == EDGE_ENDS && find_beginning(reader, formatter, &edges[0], deadline, &begin);

	formatter_return(formatter);
	if (!is_found)
		return false;
	*span = span_of(&begin, &edges[0]);
	return has_one_clock(reader->trace, span) && !has_hole(reader, coverage, &begin, &edges[0]) &&
	       !lacks_events(reader, coverage) && !span_crosses_gap(coverage, span, LOST_ANY);
}

bool find_end_by_looking_ahead(const struct edge_reader *reader, const struct position *begin, struct position *end)
{
	SCOPED(held_row) held = trace_row(reader->trace, begin);
	SCOPED(merge) merge =
		merge_start(reader->trace, reader->selection, position_after(*begin), FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(reader->trace, PRINT_ONE_LINE);
	struct span_edge first[MOST_EDGES], edges[MOST_EDGES];
	bool is_beginning = !held.row.gap_row && reader->members[held.row.type->number] &&
			    edge_reader_read(reader, formatter, &held.row, first) && first[0].role != EDGE_ENDS &&
			    first[0].role != EDGE_IS_WHOLE;
	size_t depth = is_beginning;

	for (struct row row; depth && merge_next(&merge, &row) == MERGE_ROW; *end = row.position) {
		if (!edge_reader_read(reader, formatter, &row, edges) || edges[0].key != first[0].key)
			continue;
		depth += edges[0].role == EDGE_NESTS;
		depth -= edges[0].role == EDGE_ENDS;
	}
	formatter_return(formatter);
	return is_beginning && !depth;
}
