/* The perf.data writer. It copies the records of a perf.data, so no other input will do. */
#include "export/notes.h"
#include "export/perf/container.h"

struct writing {
	struct export *export;
	const struct source *source;
	struct perf *perf;
	struct perf_facts facts;
	struct cut cut;
	struct needs needs;
	struct written_data data;
	struct mapping_doubt *doubts;
	size_t doubt_count;
};

static void writing_free(struct writing *writing)
{
	cut_free(&writing->cut);
	needs_free(&writing->needs);
	written_data_free(&writing->data);
	free(writing->doubts);
}

/* The records keep their recorded times. */
static struct time_map recorded_times(const struct writing *writing)
{
	return (struct time_map){ .shift = time_difference(0, writing->source->added_time) };
}

/* Finds the stretches in which mappings may be missing. Those that begin after the cut's end are left out. */
static void find_doubts(struct writing *writing)
{
	size_t count;
	int64_t end = time_mapped(recorded_times(writing), writing->needs.end.time);

	writing->doubts = perf_doubts(writing->perf, &count);
	for (size_t i = 0; i < count; i++)
		if (writing->doubts[i].from < end)
			writing->doubts[writing->doubt_count++] = writing->doubts[i];
}

static void ask_for_moments(struct writing *writing)
{
	struct moments *moments = &writing->data.moments;

	vec_each(note, writing->export->notes)
		moments_ask(moments, moment_of(writing->export, &note->position) - !writing->facts.has_time);
	for (size_t i = 0; !writing->facts.has_time && i < writing->doubt_count; i++) {
		moments_ask(moments, writing->doubts[i].from);
		moments_ask(moments, writing->doubts[i].to - 1);
	}
}

/* In a recording with no times, returns the number of the first record that was written from @original on. */
static int64_t number_from(const struct writing *writing, int64_t original)
{
	return moments_answer(&writing->data.moments, original - 1) + 1;
}

static void move_note(const struct writing *writing, struct offered_note *note)
{
	SCOPED(held_row) held = trace_row(writing->export->trace, &note->position);
	int64_t original = moment_of(writing->export, &note->position);

	if (!writing->facts.has_time)
		note->shift = number_from(writing, original) - original;
	else if (held.row.event->time == NO_TIME)
		note->shift = moments_answer(&writing->data.moments, original) - original;
}

static void move_moments(struct writing *writing)
{
	vec_each(note, writing->export->notes)
		move_note(writing, note);
	for (size_t i = 0; !writing->facts.has_time && i < writing->doubt_count; i++) {
		struct mapping_doubt *doubt = &writing->doubts[i];

		*doubt = (struct mapping_doubt){ .from = moments_answer(&writing->data.moments, doubt->from),
						 .to = number_from(writing, doubt->to) };
	}
}

static void write_own_section(struct writing *writing, struct text *out)
{
	const struct source *source = writing->source;
	SCOPED(text) notes = { 0 };
	SCOPED(text) damage = { 0 };

	move_moments(writing);
	export_write_notes(writing->export, recorded_times(writing), &notes);
	export_describe_damage(writing->export, "", &damage);
	struct cut_contents contents = { .filter = text_slice(&writing->cut.filter),
					 .record = text_slice(&writing->cut.record),
					 .notes = text_slice(&notes),
					 .damage = text_slice(&damage),
					 .doubts = writing->doubts,
					 .doubt_count = writing->doubt_count,
					 .paths = &writing->data.paths };

	/* A whole copy has all the rows of its input, so what that says of being a cut still holds. */
	if (export_is_whole(writing->export)) {
		contents.filter = slice_of(source->cut_filter ? source->cut_filter : "");
		contents.record = source->cut_record;
	}
	perf_write_cut_section(writing->perf, &contents, out);
}

static void count_omissions(const struct writing *writing)
{
	struct export *export = writing->export;

	export->omissions.counts[OMITTED_UNREAD_RECORD] += writing->facts.skipped_records;
	export->omissions.counts[OMITTED_KALLSYMS] += writing->facts.has_other_kallsyms;
	if (writing->source->added_time && writing->facts.has_time)
		export->omissions.counts[OMITTED_TIME_OFFSET] += export->events;
}

static bool write_perf(struct export *export)
{
	const struct source *source = export->trace->recording->sources.at[0];
	struct perf *perf = perf_of(source);
	SCOPED(writing) writing = { .export = export, .source = source, .perf = perf, .facts = perf_facts(perf) };
	struct container container = { .export = export, .perf = perf };
	bool is_cut = !export_is_whole(export);
	SCOPED(text) own = { 0 };

	if ((is_cut && !cut_make(export, recorded_times(&writing), 0.4, &writing.cut)) ||
	    !needs_find(&writing.needs, export, perf, is_cut ? &writing.cut : NULL))
		return false;
	find_doubts(&writing);
	ask_for_moments(&writing);
	if (!container_begin(&container) || !data_write(export, perf, &writing.needs, &writing.data))
		return false;
	write_own_section(&writing, &own);
	count_omissions(&writing);
	return container_end(&container, &writing.data, text_slice(&own));
}

static bool check_perf(struct export *export)
{
	const struct recording *recording = export->trace->recording;
	struct perf *perf = perf_of(recording->sources.at[0]);

	if (recording_has_several(recording))
		return error_set(&export->fault, NO_OFFSET,
				 "a perf.data has one recording's events; export each file by itself, or use ctf");
	if (!perf)
		return error_set(
			&export->fault, NO_OFFSET,
			"%s is not a perf.data, and only that can be written as one; use dat, perfetto, ctf or ftrace",
			recording->name);
	return perf_facts(perf).attr_count ||
	       error_set(&export->fault, NO_OFFSET, "%s describes no event, so there is nothing to export",
			 recording->name);
}

/*
 * A name that ends in .dat asks for a trace.dat, which KernelShark reads. If the recording cannot become one, a
 * perf.data is still the best.
 */
static enum writer_fit fit_for_cut(const struct recording *recording, const char *path)
{
	const char *suffix = strrchr(path, '.');

	if (recording_has_several(recording) || !perf_of(recording->sources.at[0]))
		return FIT_NONE;
	return suffix && strcmp(suffix, ".dat") == 0 && dat_writer.fit_for_cut(recording, path) ? FIT_NONE : FIT_BEST;
}

/* The records of names, forks and exits also come from before the cut, so a replay of it must not use those. */
static bool keeps_side_band(const struct recording *recording, uint16_t type)
{
	return perf_type_is_switch(perf_of(recording->sources.at[0]), type);
}

const struct writer perf_writer = {
	.name = "perf",
	.traits = WRITER_KEEPS_CLOCKS,
	.keeps_side_band = keeps_side_band,
	.fit_for_cut = fit_for_cut,
	.check = check_perf,
	.write = write_perf,
};
