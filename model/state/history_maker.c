#include "model/state/history_maker.h"

enum {
	MOST_REFUTATIONS = 2, /* after these, a file's whole index is waited for */
	FIRST_ROUND_ROWS = 1 << 19,
	ROUND_GROWTH = 7, /* a wrong guess mostly shows early, so later rounds are much longer */
};

static const struct event_map_scope scope = { .contexts = ALL_CONTEXTS };

static void forget_truth(struct history_maker *maker)
{
	/* A pass that needed no guess has the truth as its own map. */
	if (!maker->pass || maker->truth != history_pass_replay(maker->pass)->event_map)
		event_map_free(maker->truth);
	maker->truth = NULL;
}

static void drop_pass(struct history_maker *maker)
{
	forget_truth(maker);
	history_pass_free(maker->pass);
	maker->pass = NULL;
}

void history_maker_free(struct history_maker *maker)
{
	drop_pass(maker);
	if (maker->is_leading)
		indexer_release(&maker->trace->indexer);
	*maker = (struct history_maker){ .trace = maker->trace, .options = maker->options };
}

static bool start_pass(struct history_maker *maker, const struct progress *progress)
{
	struct trace *trace = maker->trace;
	bool needs_index = maker->refutations >= MOST_REFUTATIONS || event_map_needs_whole_index(trace) ||
			   trace->recording->saved_index;

	if (!maker->is_leading)
		indexer_lead(&trace->indexer);
	maker->is_leading = true;
	if (!(needs_index ? indexer_wait_done : indexer_await_sample)(&trace->indexer, progress))
		return false;
	bool is_whole = trace_known_until(trace) == INT64_MAX;

	maker->blocks_seen = trace->recording->block_count;
	maker->pass = history_pass_new((is_whole ? event_map_new : event_map_guess)(trace, scope), &maker->options);
	return true;
}

/* Returns false if the pass so far would have gone otherwise with what is known up to @until. */
static bool confirm(struct history_maker *maker, int64_t until)
{
	struct replay *replay = history_pass_replay(maker->pass);

	maker->truth = event_map_until(maker->trace, scope, until);
	return event_map_confirm(replay->event_map, maker->truth, &replay->position) &&
	       history_pass_has_true_start(maker->pass);
}

/* An event that comes late belongs where the pass has been already. */
static bool has_missed_rows(struct history_maker *maker)
{
	int64_t earliest = trace_earliest_new_time(maker->trace, &maker->blocks_seen);

	return earliest < history_pass_replay(maker->pass)->passed.end.time;
}

enum outcome { ROUND_DONE, ROUND_STOPPED, ROUND_REFUTED };

static enum outcome run_round(struct history_maker *maker, uint64_t rows, const struct progress *progress)
{
	struct trace *trace = maker->trace;
	struct replay *replay = history_pass_replay(maker->pass);
	struct event_map *event_map = replay->event_map;
	bool grows = trace_grows(trace);

	if (!event_map->is_guess) {
		maker->truth = event_map;
		return history_pass_run(maker->pass, UINT64_MAX, progress) ? ROUND_DONE : ROUND_STOPPED;
	}
	event_map->until = trace->settled_until;
	if (grows && has_missed_rows(maker))
		return ROUND_REFUTED;
	if (!history_pass_run(maker->pass, rows, progress))
		return event_map->is_refuted ? ROUND_REFUTED : ROUND_STOPPED;
	if (replay->passed.has_all && !grows)
		event_map->until = INT64_MAX;
	indexer_reach(&trace->indexer, event_map->until);
	return confirm(maker, event_map->until) ? ROUND_DONE : ROUND_REFUTED;
}

bool history_maker_advance(struct history_maker *maker, uint64_t rows, const struct progress *progress)
{
	for (;;) {
		forget_truth(maker);
		if (!maker->pass && !start_pass(maker, progress))
			return false;
		uint64_t rows_before = history_maker_rows(maker);
		enum outcome outcome = run_round(maker, rows, progress);

		if (outcome == ROUND_DONE)
			return true;
		drop_pass(maker);
		if (outcome == ROUND_STOPPED || !progress_report(progress, 0))
			return false;
		/* The new pass makes up for the old one, so that no history is shorter than an earlier. */
		rows += MIN(rows_before, UINT64_MAX - rows);
		maker->refutations++;
	}
}

uint64_t history_maker_rows(const struct history_maker *maker)
{
	return maker->pass ? history_pass_replay(maker->pass)->passed.rows : 0;
}

int64_t history_maker_until(const struct history_maker *maker)
{
	return maker->truth->until;
}

struct state_history *history_maker_take(struct history_maker *maker)
{
	struct event_map *truth = maker->truth;
	struct history_pass *pass = maker->pass;

	maker->truth = NULL;
	if (truth->until != INT64_MAX)
		return history_pass_snapshot(pass, truth);
	maker->pass = NULL;
	return history_pass_finish(pass, truth);
}

struct state_history *state_history_make_with(struct trace *trace, struct history_options options,
					      const struct progress *progress)
{
	SCOPED(history_maker) maker = { .trace = trace, .options = options };

	do {
		if (!history_maker_advance(&maker, MAX(ROUND_GROWTH * history_maker_rows(&maker), FIRST_ROUND_ROWS),
					   progress))
			return NULL;
	} while (history_maker_until(&maker) != INT64_MAX);
	return history_maker_take(&maker);
}
