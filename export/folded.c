/* Lines of "task;outermost;...;innermost weight" for flame graph tools, from stacks or from a function graph. */
#include "base/text/number.h"
#include "export/writer.h"
#include "model/calls/outline.h"
#include "report/outlines.h"

struct folding {
	struct export *export;
	bool names_profiles;
	struct text lines;
	struct text path; /* of the latest branch, with a semicolon after each frame */
	VEC(size_t) ends; /* of each of those frames */
};

static void folding_free(struct folding *folding)
{
	text_free(&folding->lines);
	text_free(&folding->path);
	vec_free(folding->ends);
}

/* A semicolon in a name becomes a colon, so that the name is not taken for two frames. */
static void add_frame(const struct branch *branch, struct text *out)
{
	size_t start = out->len;

	branch_print_name(branch, out);
	for (char *at = out->at + start; (at = memchr(at, ';', (size_t)(out->at + out->len - at)));)
		*at = ':';
	/* A line that ends in two numbers is read as the weights of two profiles. */
	size_t digits = out->len;

	while (digits > start && strchr("0123456789.", out->at[digits - 1]))
		digits--;
	if (digits > start && digits < out->len && out->at[digits - 1] == ' ')
		out->at[digits - 1] = '_';
	text_char(out, ';');
}

static bool add_line(void *context, const struct outline *outline, const struct branch *branch,
		     const struct slice *path)
{
	struct folding *folding = context;

	(void)path;
	folding->ends.count = branch->depth - 1;
	folding->path.len = folding->ends.count ? *vec_last(folding->ends) : 0;
	add_frame(branch, &folding->path);
	vec_push(folding->ends, folding->path.len);
	if (!branch->sums.count)
		return true;
	if (folding->names_profiles)
		add_frame(&outline->branches.at[OUTLINE_ROOT], &folding->lines);
	text_add(&folding->lines, (struct slice){ folding->path.at, folding->path.len - 1 });
	text_char(&folding->lines, ' ');
	text_unsigned(&folding->lines, branch->sums.self);
	text_char(&folding->lines, '\n');
	return folding->lines.len < EXPORT_PENDING_BYTES ||
	       (export_flush(folding->export, &folding->lines) && progress_report(&folding->export->stage, 1));
}

/*
 * Weights of different kinds must not be added up. So a function graph is folded alone, and if there are stacks of
 * several perf events, each line begins with its event's name.
 */
static bool fold(struct export *export, const struct calls *calls)
{
	bool is_graph = calls->profiles.at[0].kind == PROFILE_GRAPH;
	SCOPED(folding) folding = { .export = export, .names_profiles = !is_graph && calls->profiles.count > 1 };

	vec_each(profile, calls->profiles) {
		if (is_graph && profile->kind != PROFILE_GRAPH) {
			export->omissions.counts[OMITTED_OTHER_STACK] += profile->count;
			continue;
		}
		SCOPED(outline) outline = outline_of(calls, profile, (struct outline_style){ .shows_tasks = true });

		export->events += profile->count;
		if (!outline_walk_once(&outline, (struct pruning){ .deepest = UINT32_MAX }, add_line, &folding))
			return false;
	}
	return export_flush(export, &folding.lines);
}

static bool write_folded(struct export *export)
{
	export_begin_stage(export, 1);
	struct event_range range = export_range(export);
	struct calls *calls = calls_gather(&range, export->options.weighing, &export->stage);

	if (!calls)
		return false;
	export->omissions.counts[OMITTED_NO_STACK] += calls->stackless_events;
	export->omissions.counts[OMITTED_PARTIAL_CALL] += calls->partial_calls;
	export->omissions.counts[OMITTED_LOSS] += calls->losses;
	export->omissions.counts[OMITTED_TIME_OFF_CPU] += calls->unknown_times + calls->unsampled_switches;
	const char *advice = calls->weighing == WEIGH_EVENTS ? WITHOUT_CALLS : calls_advice_for_time(calls);
	bool is_done = calls->profiles.count ? fold(export, calls)
					     : error_set(&export->fault, NO_OFFSET, "%s: nothing to fold; %s",
							 export->trace->recording->name, advice);

	calls_free(calls);
	return is_done;
}

const struct writer folded_writer = {
	.name = "folded",
	.traits = WRITER_IS_TEXT | WRITER_TAKES_NO_NOTES | WRITER_WEIGHS_STACKS,
	.write = write_folded,
};
