#include "model/live/live.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/threads/thread.h"
#include "loader/reader.h"

/* Rounds are no closer than this, unless more is waiting. That keeps frames few and blocks large. */
#define ROUND_INTERVAL (35 * MILLISECOND)
/* Even the smallest block takes memory. So after hours of them, rounds are further apart. */
#define BLOCKS_AT_FULL_PACE 250000
#define LONGEST_ROUND_INTERVAL SECOND
/* Rows are expected for this long after later ones have come. It doubles whenever one comes later still. */
#define SHORTEST_LAG (30 * MILLISECOND)
#define LONGEST_LAG (2 * SECOND)
/* What follows a match often tells its cause. */
#define READING_AFTER_MATCH (250 * MILLISECOND)
/* A pipe's writer is given this long to end on Ctrl-C. perf writes what its buffers hold only then. */
#define WRITER_ENDING (500 * MILLISECOND)
/* A declaration has all that is shown worked out again, so they are kept apart by about the time that takes. */
#define REWORK_PER_EVENT 100

enum request { REQUEST_NONE, REQUEST_DECLARATION, REQUEST_PUBLICATION, REQUEST_END };

struct live {
	struct intake intake; /* first, so that a reader's call finds the rest */
	struct trace *trace;
	struct live_listener listener;
	struct stop_condition *condition;
	int stop_fd, taker_fd, server_fd; /* each wakes one thread */
	pthread_t receiver, taker;
	unsigned thread_count;

	_Atomic(enum reception) reception;
	struct error cause; /* the receiver's, until the reception is over */
	atomic_bool is_closing;

	/* These are by the clock, and 0 until then. */
	_Atomic(int64_t) received;    /* when the receiver last had news */
	_Atomic(int64_t) interrupted; /* when Ctrl-C reached the pipe's writer */
	_Atomic(int64_t) stopping;    /* when the reception is to be stopped */

	pthread_mutex_t lock;
	pthread_cond_t served;
	enum request request;
	void (*change)(struct intake *intake);

	/* The taker and the server use these in turn. */
	_Atomic(int64_t) latest;    /* the time of the last row */
	int64_t candidate, offered; /* a time that will be settled, and since when by the clock */
	int64_t lag, next_declaration;
	_Atomic(size_t) next_to_summarise;

	/* Only the server uses these. */
	struct error fault;
	uint32_t blocks_seen;
};

static void wake(int fd)
{
	eventfd_write(fd, 1);
}

/* Waits until @fd is woken or the clock is at @deadline. */
static void sleep_on(int fd, int64_t deadline)
{
	int64_t left = deadline - clock_now();

	poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1,
	     deadline == NO_DEADLINE ? -1 : (int)(MAX(left, 0) / MILLISECOND + 1));
	eventfd_read(fd, &(eventfd_t){ 0 });
}

static void *receive(void *context)
{
	struct live *live = context;
	struct source *source = live->intake.source;

	while (live->reception == RECEPTION_GOES_ON) {
		enum reception reception = source->growth.ops->receive(source, live->stop_fd, &live->cause);

		live->received = clock_now();
		live->reception = reception;
		wake(live->taker_fd);
	}
	return NULL;
}

static bool has_ended_on_interrupt(const struct live *live)
{
	return live->reception == RECEPTION_ENDED && live->interrupted &&
	       live->received < live->interrupted + 2 * WRITER_ENDING;
}

static enum reception reception_of(const struct live *live)
{
	enum reception reception = live->reception;

	return reception == RECEPTION_ENDED && has_ended_on_interrupt(live) ? RECEPTION_STOPPED : reception;
}

/* Has the server do something, and waits for that. Returns false if it never will. */
static bool ask(struct live *live, enum request request)
{
	pthread_mutex_lock(&live->lock);
	live->request = request;
	wake(live->server_fd);
	while (live->request && !live->is_closing)
		pthread_cond_wait(&live->served, &live->lock);
	pthread_mutex_unlock(&live->lock);
	return !live->is_closing;
}

static void rest_until(const struct live *live, int64_t deadline)
{
	enum { STEP = 10 * MILLISECOND };

	for (int64_t now; (now = clock_now()) < deadline && live->reception == RECEPTION_GOES_ON;)
		nanosleep(&(struct timespec){ .tv_nsec = MIN(deadline - now, STEP) }, NULL);
}

static bool declare(struct intake *intake, void (*change)(struct intake *intake))
{
	struct live *live = (struct live *)intake;

	rest_until(live, live->next_declaration);
	live->change = change;
	return ask(live, REQUEST_DECLARATION);
}

static bool summarise_step(void *context)
{
	struct live *live = context;
	struct recording *recording = live->trace->recording;
	size_t number = live->next_to_summarise++;

	if (number < recording->staged_blocks.count)
		block_summary(recording->staged_blocks.at[number]);
	return number + 1 < recording->staged_blocks.count && !live->is_closing;
}

static void summarise_staged(struct live *live)
{
	struct job job = { .step = summarise_step, .context = live, .urgency = URGENCY_INDEX };

	live->next_to_summarise = 0;
	if (live->trace->recording->staged_blocks.count > 1)
		pool_submit(live->trace->pool, &job);
	while (summarise_step(live))
		continue;
	pool_cancel(live->trace->pool, &job);
}

static void add_streams(struct intake *intake)
{
	struct recording *recording = intake->source->recording;

	recording->stream_count += recording->staged_stream_count;
	recording->staged_stream_count = 0;
}

/* Returns false after the last. */
static bool take_round(struct live *live)
{
	struct intake *intake = &live->intake;
	struct recording *recording = live->trace->recording;

	intake->reception = reception_of(live);
	intake->has_more = false;
	intake->source->growth.ops->take(intake);
	summarise_staged(live);
	if (recording->staged_stream_count)
		declare(intake, add_streams);
	if (recording->staged_blocks.count || intake->source->growth.names.count ||
	    live->trace->settled_until < live->latest)
		ask(live, REQUEST_PUBLICATION);
	return !live->is_closing && !intake->fault.is_set &&
	       (intake->has_more || intake->reception == RECEPTION_GOES_ON);
}

static void stop_when_due(struct live *live)
{
	if (!live->stopping && live->condition && stop_condition_match(live->condition))
		live->stopping = clock_now() + READING_AFTER_MATCH;
	if (live->stopping && clock_now() >= live->stopping)
		wake(live->stop_fd);
}

static void *take(void *context)
{
	struct live *live = context;

	for (int64_t began = clock_now(); take_round(live); began = clock_now()) {
		stop_when_due(live);
		if (live->intake.has_more)
			continue;
		rest_until(live,
			   began + CLAMP(ROUND_INTERVAL * live->trace->recording->block_count / BLOCKS_AT_FULL_PACE,
					 ROUND_INTERVAL, LONGEST_ROUND_INTERVAL));
		if (live->trace->settled_until >= live->latest && live->reception == RECEPTION_GOES_ON)
			sleep_on(live->taker_fd, live->stopping ?: NO_DEADLINE);
	}
	wake(live->stop_fd);
	while (live->reception == RECEPTION_GOES_ON)
		sleep_on(live->taker_fd, NO_DEADLINE);
	ask(live, REQUEST_END);
	return NULL;
}

static void note_last_time(void *context, struct block *block)
{
	struct live *live = context;

	live->latest = MAX(live->latest, block_last_order(block));
	if (block_summary(block)->row_count && block_first_order(block) <= live->trace->settled_until)
		live->lag = MIN(2 * live->lag, LONGEST_LAG);
}

/* More rows may have the time of the last one, so that is settled only once nothing has come for a while. */
static void settle(struct live *live)
{
	int64_t now = clock_now(), lag = live->lag, latest = live->latest;

	trace_visit_new_blocks(live->trace, &live->blocks_seen, note_last_time, live);
	live->lag = MIN(live->lag, 2 * lag);
	live->latest = MIN(live->latest, INT64_MAX - 1);
	if (now - live->offered < live->lag)
		return;
	bool is_quiet =
		live->candidate == latest && latest == live->latest && !live->trace->recording->staged_blocks.count;

	if (live->candidate != NO_TIME)
		live->trace->settled_until = MAX(live->trace->settled_until, live->candidate - !is_quiet);
	live->candidate = live->latest;
	live->offered = now;
}

static void append_staged(void *context)
{
	struct trace *trace = context;

	vec_each(block, trace->recording->staged_blocks) {
		(*block)->stream->staged_count--;
		indexer_append(&trace->indexer, *block);
	}
}

static void publish(struct live *live)
{
	struct trace *trace = live->trace;

	names_extend(trace->names, append_staged, trace);
	settle(live);
	trace->recording->staged_blocks.count = 0;
	if (live->condition)
		stop_condition_wake(live->condition);
}

static void end_growth(struct intake *intake)
{
	struct live *live = (struct live *)intake;
	struct recording *recording = live->trace->recording;

	recording->is_staging = false;
	recording->catalog.is_open_ended &= intake->source->growth.kind != GROWS_IN_PARTS;
	live->trace->settled_until = INT64_MAX;
	live->fault = intake->fault;
	if (intake->fault.is_set)
		source_add_damage(intake->source, &intake->fault);
	intake->changes_blocks = names_are_stale(live->trace->names);
}

static void tell_of_condition(void *context)
{
	struct live *live = context;

	wake(live->taker_fd);
	wake(live->server_fd);
}

static void run_declaration(struct live *live, void (*change)(struct intake *intake))
{
	struct trace *trace = live->trace;

	if (live->condition)
		stop_condition_pause(live->condition);
	live->listener.drop_types(live->listener.context);
	pool_cancel(trace->pool, &trace->symbol_loading);
	change(&live->intake);
	trace_renew_types(trace);
	if (live->intake.changes_blocks)
		trace_renew_index(trace);
	live->intake.changes_blocks = false;
	live->listener.take_types(live->listener.context);
	if (live->condition)
		stop_condition_run(live->condition, tell_of_condition, live);
	live->next_declaration = clock_now() + (int64_t)MIN(trace->indexer.events_done * REWORK_PER_EVENT, SECOND);
}

bool live_serve(struct live *live)
{
	if (eventfd_read(live->server_fd, &(eventfd_t){ 0 }) < 0)
		return false;
	pthread_mutex_lock(&live->lock);
	if (live->request == REQUEST_PUBLICATION)
		publish(live);
	else if (live->request)
		run_declaration(live, live->request == REQUEST_END ? end_growth : live->change);
	live->request = REQUEST_NONE;
	pthread_cond_signal(&live->served);
	pthread_mutex_unlock(&live->lock);
	return true;
}

struct live *live_start(struct trace *trace, struct stop_condition *condition, struct live_listener listener,
			struct error *err)
{
	enum { FLAGS = EFD_CLOEXEC | EFD_NONBLOCK };
	struct live *live = NEW(struct live);

	*live = (struct live){ .intake = { .source = trace->recording->sources.at[0], .declare = declare },
			       .trace = trace,
			       .listener = listener,
			       .condition = condition,
			       .stop_fd = eventfd(0, FLAGS),
			       .taker_fd = eventfd(0, FLAGS),
			       .server_fd = eventfd(0, FLAGS),
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .served = PTHREAD_COND_INITIALIZER,
			       .latest = NO_TIME,
			       .candidate = NO_TIME,
			       .lag = SHORTEST_LAG };
	trace_wait_indexed(trace);
	settle(live);
	if (live->stop_fd >= 0 && live->taker_fd >= 0 && live->server_fd >= 0 &&
	    thread_start(&live->receiver, receive, live, false))
		live->thread_count = 1 + thread_start(&live->taker, take, live, true);
	if (live->thread_count < 2) {
		error_set(err, NO_OFFSET, "cannot follow it: %s", strerror(errno));
		live_free(live);
		return NULL;
	}
	if (condition)
		stop_condition_run(condition, tell_of_condition, live);
	return live;
}

void live_free(struct live *live)
{
	if (!live)
		return;
	pthread_mutex_lock(&live->lock);
	live->is_closing = true;
	pthread_cond_signal(&live->served);
	pthread_mutex_unlock(&live->lock);
	wake(live->stop_fd);
	if (live->thread_count > 0)
		pthread_join(live->receiver, NULL);
	if (live->thread_count > 1)
		pthread_join(live->taker, NULL);
	stop_condition_free(live->condition);
	close(live->stop_fd);
	close(live->taker_fd);
	close(live->server_fd);
	free(live);
}

int live_descriptor(const struct live *live)
{
	return live->server_fd;
}

void live_settle_all(struct live *live)
{
	if (trace_grows(live->trace) && live->latest != NO_TIME)
		live->trace->settled_until = live->latest;
}

void live_stop(struct live *live)
{
	int64_t writer_ended = live->interrupted + WRITER_ENDING;

	if (live->interrupted && !live->stopping && clock_now() < writer_ended) {
		live->stopping = writer_ended;
		wake(live->taker_fd);
	} else {
		wake(live->stop_fd);
	}
}

void live_note_interrupt(struct live *live)
{
	/* The writer's end is often seen first, though not long before. */
	enum { NOTICING = 100 * MILLISECOND };
	int64_t now = clock_now();

	if (live->intake.source->growth.kind == GROWS_FROM_PIPE &&
	    (live->reception == RECEPTION_GOES_ON || now < live->received + NOTICING))
		live->interrupted = now;
}

struct live_outcome live_outcome(const struct live *live)
{
	struct live_outcome outcome = { .reception = reception_of(live),
					.is_interrupted = has_ended_on_interrupt(live) };
	bool has_ended = !trace_grows(live->trace);

	if (live->fault.is_set)
		outcome.cause = live->fault.text;
	else if (outcome.reception == RECEPTION_STOPPED && live->cause.is_set)
		outcome.cause = live->cause.text;
	outcome.is_over = has_ended && (!live->condition || stop_condition_has_ended(live->condition));
	if (live->condition) {
		outcome.match = stop_condition_match(live->condition);
		outcome.condition_fault = stop_condition_fault(live->condition);
	}
	return outcome;
}

double live_progress(const struct live *live)
{
	return MIN((double)live->trace->indexer.bytes_done / (double)(live->intake.source->file.size + 1), 0.99);
}
