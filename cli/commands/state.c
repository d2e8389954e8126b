/* `trnav state` prints what each CPU and task was doing at one time, or every so many events. */
#include "cli/commands/commands.h"
#include "model/order/merge.h"
#include "model/state/saved_history.h"
#include "model/times.h"
#include "report/caveats.h"
#include "report/states.h"

static bool add_state(const struct arguments *arguments, const struct state_history *history, struct replay *replay,
		      struct position position, int64_t time, uint64_t events)
{
	SCOPED(text) text = { 0 };

	state_history_seek(history, replay, &position);
	states_add(arguments->format, history, replay, time, events, &text);
	return output(text_slice(&text));
}

static bool add_every(const struct arguments *arguments, const struct state_history *history, struct replay *replay)
{
	struct trace *trace = history->event_map->trace;
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	double total = (double)selection_count(trace, NULL).events;
	struct row row;

	for (uint64_t events = 0; merge_next(&merge, &row) == MERGE_ROW;) {
		if (row.gap_row || ++events % arguments->every)
			continue;
		progress_show((double)events / total);
		if (!add_state(arguments, history, replay, position_after(row.position), row.position.time, events))
			return false;
	}
	progress_hide();
	return true;
}

static void complain_of_caveat(void *source, const char *caveat)
{
	complain("%s: %s", ((struct source *)source)->path, caveat);
}

static bool print_states(const struct arguments *arguments, const struct state_history *history, int64_t time)
{
	SCOPED(replay) replay = { 0 };
	SCOPED(text) beginning = { 0 };
	SCOPED(text) end = { 0 };

	states_begin(arguments->format, &beginning);
	states_end(arguments->format, &end);
	return output(text_slice(&beginning)) &&
	       (arguments->every ? add_every(arguments, history, &replay)
				 : add_state(arguments, history, &replay, position_after_time(time), time, 0)) &&
	       output(text_slice(&end));
}

enum exit_status command_state(const struct arguments *arguments, struct trace *trace)
{
	int64_t time = 0;

	if (!trace_has_time(trace)) {
		complain("%s has no times, so no state can be told", trace->recording->name);
		return EXIT_USAGE;
	}
	if (!read_time(trace, "--at", arguments->at, &time))
		return EXIT_USAGE;
	struct state_history *history = state_history_get(trace, &shown_progress);

	progress_hide();
	if (arguments->at && !check_within_recording(trace, "--at", time)) {
		state_history_free(history);
		return EXIT_USAGE;
	}
	bool is_written = print_states(arguments, history, time);

	/* Text has the caveats as notes. Records have no place for them, so they go to standard error. */
	vec_each(source, trace->recording->sources)
		if (is_written && arguments->format != FORMAT_TEXT)
			caveats_visit(history->event_map, *source, complain_of_caveat, *source);
	state_history_free(history);
	return is_written ? report_damage(trace) : output_failure();
}
