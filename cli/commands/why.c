/* `trnav why` explains the wait that a task was in at one time, or all its time in a range. */
#include "report/why.h"

#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/select.h"
#include "model/state/saved_history.h"
#include "report/overview.h"

enum { MOST_TASKS = 16 };

/* A wait is asked for with both times the same. */
struct question {
	const struct arguments *arguments;
	int64_t since, until;
};

/* The lives of the chosen tasks. An id that was used again has only the one that is nearest to the question. */
struct lives {
	VEC(const struct task_stats *) all;
};

static void lives_free(struct lives *lives)
{
	vec_free(lives->all);
}

static bool is_chosen(const struct question *question, const struct trace *trace, const struct task_stats *stats)
{
	const struct source *source = trace->recording->sources.at[stats->source];
	/* A task often takes its name a little after it is born, so its last name counts too. */
	struct position asked = position_of_absent_event(CLAMP(question->until, stats->first_time, stats->last.time));
	const struct position *namings[] = { &asked, &stats->last };

	for (size_t i = 0; i < COUNT_OF(namings); i++) {
		struct name_answer answer = question->arguments->tasks.name
						    ? names_at(trace->names, source, stats->id, namings[i])
						    : (struct name_answer){ 0 };

		if (task_choice_has(&question->arguments->tasks, stats->id, answer.is_known ? answer.name.text : "",
				    NO_PRIORITY))
			return true;
	}
	return false;
}

static bool lives_then(const struct question *question, const struct task_stats *stats)
{
	return (!stats->was_born || stats->first_time <= question->until) &&
	       (!stats->has_died || stats->last.time >= question->since);
}

/* Each file has tasks of its own. Those that did not live at the time are chosen only if no other did. */
static struct lives choose_lives(const struct question *question, const struct state_history *history)
{
	struct lives lives = { 0 };
	struct idmap ids = { 0 };

	for (int round = 0; round < 2 && !lives.all.count; round++) {
		vec_each(stats, history->task_stats) {
			bool is_wanted = (round || lives_then(question, stats)) &&
					 is_chosen(question, history->event_map->trace, stats);

			if (is_wanted &&
			    idmap_add(&ids, (uint64_t)stats->source << 32 | (uint32_t)stats->id) == lives.all.count)
				vec_push(lives.all, stats);
		}
	}
	idmap_free(&ids);
	return lives;
}

/* The timerlat and osnoise tracers' threads can be explained with no switches, and so with no known life. */
static bool find_sampler(struct trace *trace, int64_t time, struct task_stats *sampler)
{
	vec_each(source, trace->recording->sources) {
		struct noise_sample sample;

		if (find_sample_of_task(trace, *source, sampler->id, time, &sample)) {
			noise_sample_free(&sample);
			sampler->source = (uint16_t)(*source)->number;
			return true;
		}
	}
	return false;
}

static bool check_lives(const struct task_choice *choice, const struct recording *recording, const struct lives *lives)
{
	if (lives->all.count > MOST_TASKS)
		return complain(
			"--task: %zu tasks are named \"%s\"; give one of the ids that `trnav tasks --task` lists",
			lives->all.count, choice->name ?: "so");
	if (lives->all.count)
		return true;
	if (choice->name)
		return complain("--task: %s has no switch or wakeup of a task named \"%s\"", recording->name,
				choice->name);
	return complain("--task: %s has no switch or wakeup of task %" PRId32, recording->name, choice->id);
}

static struct explanation explain(const struct question *question, const struct state_history *history,
				  const struct task_stats *life)
{
	const struct arguments *arguments = question->arguments;
	const struct source *source = history->event_map->trace->recording->sources.at[life->source];
	const struct source_record *record = &history->sources[life->source];
	struct inquiry inquiry = { .history = history, .progress = &shown_progress };
	struct position position = position_after_time(question->since);

	if (arguments->at) {
		struct explanation explanation =
			explanation_of_wait(&inquiry, why_at(&inquiry, source, life->id, &position));
		struct noise_sample sample;

		if (find_sample_of_task(history->event_map->trace, source, life->id, question->since, &sample))
			explanation.sample = sample;
		return explanation;
	}
	int64_t last = life->has_died ? life->last.time : record->last_time;
	/* Time beyond the recording would only drown the rest as unknown. */
	int64_t until = arguments->until ? MIN(question->until, history->last_time) : last;
	int64_t since = arguments->since ? MAX(question->since, history->first_time) : MIN(life->first_time, until);

	return explanation_of_range(&inquiry, source, life->id, since, until);
}

struct printing {
	struct explanation_output output;
	bool has_failed;
};

static void drain(struct explanation_output *drained)
{
	struct printing *printing = (struct printing *)drained;

	progress_hide();
	printing->has_failed = printing->has_failed || !output(text_slice(&drained->text));
	drained->text.len = 0;
}

static enum exit_status answer(const struct question *question, const struct state_history *history)
{
	const struct arguments *arguments = question->arguments;
	struct trace *trace = history->event_map->trace;
	struct printing printing = { .output = { .format = arguments->format, .drain = drain } };
	SCOPED(lives) lives = choose_lives(question, history);
	struct task_stats sampler = { .id = arguments->tasks.id };

	if (!lives.all.count && arguments->at && find_sampler(trace, question->since, &sampler))
		vec_push(lives.all, &sampler);
	if (!check_lives(&arguments->tasks, trace->recording, &lives))
		return EXIT_USAGE;
	explanation_write_heading(&printing.output, trace->recording, arguments->at);
	vec_each(life, lives.all) {
		SCOPED(explanation) explanation = explain(question, history, *life);

		if (life > lives.all.at && arguments->format == FORMAT_TEXT)
			text_char(&printing.output.text, '\n');
		explanation_write(&printing.output, &explanation);
	}
	drain(&printing.output);
	text_free(&printing.output.text);
	if (printing.has_failed)
		return output_failure();
	return state_history_is_whole(history) ? report_damage(trace) : EXIT_DONE;
}

static bool read_times(struct trace *trace, struct question *question)
{
	const struct arguments *arguments = question->arguments;

	if (arguments->at) {
		bool is_read = read_time(trace, "--at", arguments->at, &question->since);

		question->until = question->since;
		return is_read;
	}
	return read_time_range(arguments, trace, &question->since, &question->until);
}

static bool check_times(struct trace *trace, const struct question *question)
{
	return question->arguments->at ? check_within_recording(trace, "--at", question->since)
				       : check_time_range(question->arguments, trace, question->since, question->until);
}

/* Would the rest of the recording leave the answer as it is? If there is damage to tell of, it is all read. */
static bool is_enough(void *context, const struct state_history *history)
{
	const struct question *question = context;
	struct trace *trace = history->event_map->trace;
	struct inquiry inquiry = { .history = history };
	struct position end = position_after_time(question->until);
	SCOPED(lives) lives = choose_lives(question, history);

	if (question->until < history->first_time || overview_damage_count(trace) || !lives.all.count ||
	    !lives_then(question, lives.all.at[0]))
		return false;
	SCOPED(why) wait = why_at(&inquiry, trace->recording->sources.at[0], question->arguments->tasks.id, &end);

	return why_is_settled(&wait);
}

/* A name may be that of any task in the recording, and so may an id in one of several files. */
static struct state_history *get_history(struct trace *trace, struct question *question)
{
	if (question->arguments->tasks.name || recording_has_several(trace->recording))
		return state_history_get(trace, &shown_progress);
	return state_history_get_enough(trace, question->until, is_enough, question, &shown_progress);
}

enum exit_status command_why(const struct arguments *arguments, struct trace *trace)
{
	struct question question = { .arguments = arguments };

	if (!read_times(trace, &question))
		return EXIT_USAGE;
	struct state_history *history = get_history(trace, &question);

	progress_hide();
	enum exit_status status = check_times(trace, &question) ? answer(&question, history) : EXIT_USAGE;

	state_history_free(history);
	return status;
}
