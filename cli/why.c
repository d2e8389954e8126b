#include "export/why.h"

#include <inttypes.h>

#include "cli/commands.h"
#include "model/state/saved_chronicle.h"

static bool has_task(const struct chronicle *chronicle, const struct source *source, int32_t task)
{
	vec_each(life, chronicle->lives)
		if (life->id == task && life->source == source->number)
			return true;
	return false;
}

/* Each file has tasks of its own, so each that has this one gives an answer. */
static enum exit_status explain(const struct arguments *arguments, const struct chronicle *chronicle, int64_t time)
{
	struct recording *recording = chronicle->vocabulary->trace->recording;
	struct position position = position_after_time(time);
	SCOPED(text) text = { 0 };

	why_begin(arguments->format, recording, &text);
	bool is_found = false;

	vec_each(source, recording->sources) {
		if (!has_task(chronicle, *source, arguments->task))
			continue;
		SCOPED(why) why = why_at(&(struct inquiry){ chronicle, &(struct progress){ 0 } }, *source,
					 arguments->task, &position);

		why_write(arguments->format, &why, &text);
		is_found = true;
	}
	if (!is_found) {
		complain("--task: %s has no switch or wakeup of task %" PRId32, recording->name, arguments->task);
		return EXIT_USAGE;
	}
	return output(text_span(&text)) ? report_damage(chronicle->vocabulary->trace) : output_failure();
}

enum exit_status command_why(const struct arguments *arguments, struct trace *trace)
{
	int64_t time;

	if (!read_time_within(trace, "--at", arguments->at, &time))
		return EXIT_USAGE;
	struct chronicle *chronicle = chronicle_get(trace, &shown_progress);

	progress_hide();
	enum exit_status status = explain(arguments, chronicle, time);

	chronicle_free(chronicle);
	return status;
}
