#include "model/live/stop_condition.h"

#include "base/threads/background_task.h"
#include "model/spans/by_key.h"
#include "model/spans/by_state.h"
#include "model/spans/timers.h"
#include "model/state/history_maker.h"

/* A search that must begin again at the first row rests for so many times as long as it took. */
enum { REST_PER_WORK = 3 };

struct stop_condition {
	struct trace *trace;
	const char *filter_text;
	const struct span_kind *kind; /* NULL for a filter */
	int64_t length;
	const struct task_choice *tasks;
	char *warning;
	struct error fault;

	struct background_task task;
	void (*tell)(void *context);
	void *context;
	pthread_mutex_t lock;
	pthread_cond_t changed;

	struct position match;
	atomic_bool is_met, has_ended;

	/* Only the task uses these. */
	bool has_candidate;
	uint32_t blocks_seen;
	struct selection *selection;
	struct event_map *event_map;
	struct event_map_scope scope;
};

/* Waits until the trace is settled beyond @time, or has more than @block_count. Returns false if it is to stop. */
static bool await_growth(struct stop_condition *condition, int64_t time, uint32_t block_count)
{
	struct trace *trace = condition->trace;

	pthread_mutex_lock(&condition->lock);
	while (!condition->task.is_stopping && trace_grows(trace) && trace->settled_until <= time &&
	       trace->recording->block_count <= block_count)
		pthread_cond_wait(&condition->changed, &condition->lock);
	pthread_mutex_unlock(&condition->lock);
	return !condition->task.is_stopping;
}

static void offer(struct stop_condition *condition, const struct position *position)
{
	if (!condition->has_candidate || position_before(position, &condition->match))
		condition->match = *position;
	condition->has_candidate = true;
}

static void filter_new_block(void *context, struct block *block)
{
	struct stop_condition *condition = context;

	if (condition->task.is_stopping ||
	    (condition->has_candidate && block_first_order(block) > condition->match.time))
		return;
	const struct row_bitmap *selected = selection_bitmap(condition->selection, block);
	uint32_t count = block_summary(block)->row_count;
	int64_t row = selected == &row_bitmap_none ? count : row_bitmap_find(selected, count, 0, FORWARD);

	if (row < count) {
		SCOPED(held_row) held = trace_row(condition->trace, &(struct position){ .stream = block->stream->number,
											.block = block->number,
											.row = (uint32_t)row });

		offer(condition, &held.row.position);
	}
}

static void look_for_event(struct stop_condition *condition)
{
	struct trace *trace = condition->trace;
	struct filter *filter = filter_parse_or_none(trace, slice_of(condition->filter_text), &(struct error){ 0 });

	condition->selection =
		selection_new(trace, NULL, &(struct selection_rule){ .filter = filter, .gap_rows = GAP_ROWS_DROPPED });
	do {
		uint32_t seen = condition->blocks_seen;

		trace_visit_new_blocks(trace, &seen, filter_new_block, condition);
		/* A pause drops the candidate, so its block must be looked at again. */
		if (!condition->task.is_stopping && !condition->has_candidate)
			condition->blocks_seen = seen;
	} while (!condition->has_candidate && trace_grows(trace) &&
		 await_growth(condition, INT64_MAX, condition->blocks_seen));
	selection_free(condition->selection);
	filter_free(filter);
}

static void take_span(void *context, const struct span *span, unsigned gap_kinds)
{
	struct stop_condition *condition = context;
	struct trace *trace = condition->trace;

	if (LIKELY(span_duration(span) <= condition->length) ||
	    span_crosses_gap(condition->event_map->sources, span, gap_kinds))
		return;
	struct name_answer answer = names_at(trace->names, trace->recording->sources.at[0], span->task, &span->end);

	if (task_choice_has(condition->tasks, span->task, answer.is_known ? answer.name.text : "", span->priority))
		offer(condition, &span->end);
}

static void ignore_span(void *context, const struct span *span, enum doubt doubt)
{
	(void)context, (void)span, (void)doubt;
}

static bool confirm_guess(struct stop_condition *condition)
{
	struct event_map *guess = condition->event_map;
	struct event_map *truth = event_map_until(condition->trace, condition->scope, guess->until);
	struct position reached = event_map_end(guess);
	bool is_sound = event_map_confirm(guess, truth, &reached);

	event_map_free(truth);
	return is_sound;
}

/* A span counts only once the guess that it was found with is confirmed. */
static bool goes_on(void *context)
{
	struct stop_condition *condition = context;
	struct event_map *event_map = condition->event_map;

	if (!event_map->is_guess)
		return false;
	event_map->is_refuted = !confirm_guess(condition);
	if (event_map->is_refuted || condition->has_candidate || !await_growth(condition, event_map->until, UINT32_MAX))
		return false;
	int64_t until = condition->trace->settled_until;

	event_map->is_refuted = trace_earliest_new_time(condition->trace, &condition->blocks_seen) <= event_map->until;
	event_map->until = until;
	return !event_map->is_refuted;
}

/* Follows the trace until a span is found, or the guess of its event map turns out wrong. */
static void follow_spans(struct stop_condition *condition, const struct span_sink *sink,
			 const struct progress *progress)
{
	struct trace *trace = condition->trace;
	const struct span_kind *kind = condition->kind;
	struct labels labels = { 0 };

	labels_init(&labels);
	struct edge_reader *reader = kind->edges ? edge_reader_new(trace, kind->edges, &labels) : NULL;
	condition->blocks_seen = trace->recording->block_count;
	condition->scope = reader ? scope_for_edges(reader, true) : scope_for_state(kind);
	condition->event_map = (trace_grows(trace) ? event_map_guess : event_map_new)(trace, condition->scope);

	bool is_done = reader ? find_spans_by_key(reader, condition->event_map, true, sink, progress)
			      : find_spans_by_state(condition->event_map, kind, true, sink, progress);

	condition->has_candidate &= is_done && !condition->event_map->is_refuted;
	event_map_free(condition->event_map);
	edge_reader_free(reader);
	labels_free(&labels);
}

/* A timer's span is found in the state history, which cannot be followed so. */
static void search_timers(struct stop_condition *condition, const struct span_sink *sink, struct history_maker *maker,
			  const struct progress *progress)
{
	if (!history_maker_advance(maker, UINT64_MAX, progress))
		return;
	struct state_history *history = history_maker_take(maker);

	condition->event_map = history->event_map;
	find_timer_spans(history, sink, progress);
	state_history_free(history);
}

static void rest(struct stop_condition *condition, const struct progress *progress, int64_t length)
{
	int64_t deadline = clock_now() + length;

	pthread_mutex_lock(&condition->lock);
	while (clock_now() < deadline && progress_wait(progress, 0, &condition->changed, &condition->lock))
		continue;
	pthread_mutex_unlock(&condition->lock);
}

static void look_for_span(struct stop_condition *condition, const struct progress *progress)
{
	struct trace *trace = condition->trace;
	struct span_sink sink = {
		.take = take_span, .set_apart = ignore_span, .goes_on = goes_on, .context = condition
	};
	SCOPED(history_maker) maker = { .trace = trace, .options = { .period = WHOLE_PERIOD } };

	for (int64_t until = INT64_MIN; await_growth(condition, until, UINT32_MAX);) {
		int64_t began = clock_now();

		until = trace->settled_until;
		if (condition->kind->is_timer)
			search_timers(condition, &sink, &maker, progress);
		else
			follow_spans(condition, &sink, progress);
		if (condition->has_candidate || !trace_grows(trace))
			return;
		if (condition->kind->is_timer)
			rest(condition, progress, REST_PER_WORK * (clock_now() - began));
	}
}

static void *look(void *context, const struct progress *progress)
{
	struct stop_condition *condition = context;

	condition->has_candidate = false;
	if (condition->kind)
		look_for_span(condition, progress);
	else
		look_for_event(condition);
	if (condition->task.is_stopping)
		return NULL;
	condition->is_met = condition->has_candidate;
	condition->has_ended = true;
	condition->tell(condition->context);
	return NULL;
}

/* Returns false if @text is not of the form "KIND>LENGTH". */
static bool parse_span(struct stop_condition *condition, const char *text, struct error *err)
{
	struct slice length = slice_of(text);
	SCOPED(text) name = { 0 };

	text_add(&name, slice_trim(slice_cut(&length, '>')));
	length = slice_trim(length);
	/* With no unit it is a filter, as in "irq>5". */
	if (!length.len || length.at[length.len - 1] != 's' ||
	    !(condition->kind = span_kind_named(text_terminated(&name))))
		return false;
	if (!duration_parse(length, false, &condition->length, err))
		err->offset += (size_t)(length.at - text);
	return true;
}

static void check_filter(struct stop_condition *condition, struct error *err)
{
	struct filter *filter = filter_parse(condition->trace, slice_of(condition->filter_text), err);

	if (filter && filter_warning(filter))
		condition->warning = memory_string(filter_warning(filter));
	filter_free(filter);
}

struct stop_condition *stop_condition_new(struct trace *trace, const char *text, const struct task_choice *tasks,
					  struct error *err)
{
	struct stop_condition *condition = NEW(struct stop_condition);

	*condition = (struct stop_condition){ .trace = trace,
					      .filter_text = text,
					      .tasks = tasks,
					      .task = { .run = look, .context = condition },
					      .lock = PTHREAD_MUTEX_INITIALIZER,
					      .changed = PTHREAD_COND_INITIALIZER };
	if (!parse_span(condition, text, err))
		check_filter(condition, err);
	if (!condition->kind && task_choice_narrows(tasks))
		error_set(err, 0,
			  "--task and --real-time go with a span, such as wakeup>5ms; a filter can name a task itself");
	if (!err->is_set)
		return condition;
	stop_condition_free(condition);
	return NULL;
}

void stop_condition_free(struct stop_condition *condition)
{
	if (!condition)
		return;
	stop_condition_pause(condition);
	free(condition->warning);
	free(condition);
}

const char *stop_condition_warning(const struct stop_condition *condition)
{
	return condition->warning;
}

const char *stop_condition_fault(const struct stop_condition *condition)
{
	return condition->fault.is_set ? condition->fault.text : NULL;
}

void stop_condition_run(struct stop_condition *condition, void (*tell)(void *context), void *context)
{
	condition->tell = tell;
	condition->context = context;
	if (condition->is_met)
		return;
	if (!condition->kind)
		filter_free(filter_parse(condition->trace, slice_of(condition->filter_text), &condition->fault));
	background_task_poll(&condition->task);
}

void stop_condition_pause(struct stop_condition *condition)
{
	background_task_interrupt(&condition->task);
	stop_condition_wake(condition);
	background_task_reset(&condition->task);
}

void stop_condition_wake(struct stop_condition *condition)
{
	pthread_mutex_lock(&condition->lock);
	pthread_cond_broadcast(&condition->changed);
	pthread_mutex_unlock(&condition->lock);
}

const struct position *stop_condition_match(const struct stop_condition *condition)
{
	return condition->is_met ? &condition->match : NULL;
}

bool stop_condition_has_ended(const struct stop_condition *condition)
{
	return condition->has_ended;
}
