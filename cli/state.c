#include "cli/commands.h"
#include "export/states.h"
#include "model/merge.h"
#include "model/state/saved_chronicle.h"
#include "model/times.h"

static bool add_state(const struct arguments *arguments, const struct chronicle *chronicle, struct replay *replay,
		      struct position position, int64_t time, uint64_t events)
{
	SCOPED(text) text = { 0 };

	chronicle_seek(chronicle, replay, &position);
	states_add(arguments->format, chronicle, replay, time, events, &text);
	return output(text_span(&text));
}

static bool add_every(const struct arguments *arguments, const struct chronicle *chronicle, struct replay *replay)
{
	struct trace *trace = chronicle->vocabulary->trace;
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	double total = (double)selection_count(trace, NULL).events;
	struct row row;

	for (uint64_t events = 0; merge_next(&merge, &row) == MERGE_ROW;) {
		if (row.mark || ++events % arguments->every)
			continue;
		progress_show((double)events / total);
		if (!add_state(arguments, chronicle, replay, position_after(row.position), row.position.time, events))
			return false;
	}
	progress_hide();
	return true;
}

static void complain_of_caveat(void *source, const char *caveat)
{
	complain("%s: %s", ((struct source *)source)->path, caveat);
}

static bool print_states(const struct arguments *arguments, const struct chronicle *chronicle, int64_t time)
{
	SCOPED(replay) replay = { 0 };
	SCOPED(text) beginning = { 0 };
	SCOPED(text) end = { 0 };

	states_begin(arguments->format, &beginning);
	states_end(arguments->format, &end);
	return output(text_span(&beginning)) &&
	       (arguments->every ? add_every(arguments, chronicle, &replay)
				 : add_state(arguments, chronicle, &replay, position_after_time(time), time, 0)) &&
	       output(text_span(&end));
}

enum exit_status command_state(const struct arguments *arguments, struct trace *trace)
{
	int64_t time = 0;

	if (!trace_has_time(trace)) {
		complain("%s has no times, so no state can be told", trace->recording->name);
		return EXIT_USAGE;
	}
	if (arguments->at && !read_time_within(trace, "--at", arguments->at, &time))
		return EXIT_USAGE;
	wait_counted(trace, NULL);
	struct chronicle *chronicle = chronicle_get(trace, &shown_progress);

	progress_hide();
	bool is_written = print_states(arguments, chronicle, time);

	/* The text has them as notes. */
	vec_each(source, trace->recording->sources)
		if (is_written && arguments->format != FORMAT_TEXT)
			vocabulary_visit_caveats(chronicle->vocabulary, *source, complain_of_caveat, *source);
	chronicle_free(chronicle);
	return is_written ? report_damage(trace) : output_failure();
}
