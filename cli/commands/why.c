/* `trnav why` explains the wait that one task was in at one time. */
#include "report/why.h"

#include <inttypes.h>

#include "cli/commands/commands.h"
#include "model/state/saved_history.h"

static bool has_task(const struct state_history *history, const struct source *source, int32_t task)
{
	vec_each(stats, history->task_stats)
		if (stats->id == task && stats->source == source->number)
			return true;
	return false;
}

/* Each file has tasks of its own, so there is one answer for each file that has this task. */
static enum exit_status explain(const struct arguments *arguments, const struct state_history *history, int64_t time)
{
	struct recording *recording = history->event_map->trace->recording;
	struct position position = position_after_time(time);
	SCOPED(text) text = { 0 };

	why_begin(arguments->format, recording, &text);
	bool is_found = false;

	vec_each(source, recording->sources) {
		if (!has_task(history, *source, arguments->tasks.id))
			continue;
		SCOPED(why) why =
			why_at(&(struct inquiry){ .history = history }, *source, arguments->tasks.id, &position);

		why_write(arguments->format, &why, &text);
		is_found = true;
	}
	if (!is_found) {
		complain("--task: %s has no switch or wakeup of task %" PRId32, recording->name, arguments->tasks.id);
		return EXIT_USAGE;
	}
	return output(text_slice(&text)) ? report_damage(history->event_map->trace) : output_failure();
}

enum exit_status command_why(const struct arguments *arguments, struct trace *trace)
{
	int64_t time;

	if (!read_time_within(trace, "--at", arguments->at, &time))
		return EXIT_USAGE;
	struct state_history *history = state_history_get(trace, &shown_progress);

	progress_hide();
	enum exit_status status = explain(arguments, history, time);

	state_history_free(history);
	return status;
}
