#include "export/dat/cut_option.h"

#include "export/dat/plan.h"
#include "model/state/replay.h"
#include "model/state/saved_state.h"

static bool is_bound_of_time(const struct layer *layer)
{
	struct span text = span_of(layer->text);

	return (span_eat(&text, "TIME >= ") || span_eat(&text, "TIME <= ")) &&
	       strspn(text.at, "-.0123456789") == text.len;
}

static void add_term(const char *term, bool is_inverted, size_t count, struct text *out)
{
	text_printf(out, count > 1 || is_inverted ? "%s%s(%s)" : "%s%s%s", out->len ? " && " : "",
		    is_inverted ? "!" : "", term);
}

void cut_describe_filter(const struct export *export, struct text *out)
{
	const char *inherited = export->trace->recording->sources.at[0]->cut_filter;
	size_t count = inherited != NULL;

	vec_each(layer, export->filters->layers)
		count += !layer->is_off && !is_bound_of_time(layer);
	if (inherited)
		add_term(inherited, false, count, out);
	vec_each(layer, export->filters->layers)
		if (!layer->is_off && !is_bound_of_time(layer))
			add_term(layer->text, layer->is_inverted, count, out);
}

static bool report_progress(void *export, double progress)
{
	return export_advance(export, progress);
}

static void name_tasks(struct trace *trace, struct machine_state *machine, const struct position *start,
		       struct usage *usage)
{
	vec_each(task, machine->tasks) {
		struct name_answer answer = names_at(trace->names, usage->source, task_shown_id(task), start);

		if (answer.is_known && machine_renew(machine, task))
			usage_add_task(usage, task_shown_id(task), &answer.name);
	}
}

/* Just before the first row, by all the events up to there, whether they are selected or not. */
static bool put_starting_state(struct export *export, struct usage *usage, struct text *out)
{
	struct position start;

	if (merge_first(export->trace, filter_stack_top(export->filters), export->from, FORWARD, NO_DEADLINE, &start) !=
	    MERGE_ROW)
		return true;
	struct vocabulary *vocabulary = vocabulary_new(export->trace);
	struct replay replay = replay_new(vocabulary);
	bool is_replayed = replay_pass_until(&replay, &start, &(struct progress){ report_progress, export });

	/* With no task in it, it would only make a reader believe that the recording tells of them. */
	if (is_replayed && replay.machines->tasks.count) {
		machine_save(replay.machines, &vocabulary->labels, out);
		name_tasks(export->trace, replay.machines, &start, usage);
	}
	replay_free(&replay);
	vocabulary_free(vocabulary);
	return is_replayed;
}

bool cut_add_option(struct export *export, struct span filter, struct usage *usage, struct dat_plan *plan)
{
	const struct dat *dat = plan_source_dat(plan->source);
	SCOPED(text) payload = { 0 };

	text_string(&payload, DAT_CUT_SIGNATURE);
	text_binary(&payload, DAT_CUT_VERSION, 4, DAT_CUT_SWAP);
	text_binary(&payload, dat ? dat->corrections.offset : 0, 8, DAT_CUT_SWAP);
	text_add(&payload, filter);
	text_char(&payload, '\0');
	export_begin_stage(export, 0.6);
	if (!put_starting_state(export, usage, &payload))
		return false;
	plan_add_option(plan, DAT_TRNAV_CUT, text_span(&payload));
	return true;
}
