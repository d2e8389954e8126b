#include "export/cut.h"

#include "base/text/escape.h"
#include "export/cut_pass.h"
#include "export/cut_seams.h"
#include "export/writer.h"
#include "loader/cut_comments.h"
#include "model/coverage/losses.h"
#include "model/order/seek.h"
#include "model/pass/block_pass.h"

/* This many bytes, in base64 and after a prefix, make a line that is short enough for any mail program. */
enum { RECORD_BYTES_PER_LINE = 45 };

void cut_free(struct cut *cut)
{
	text_free(&cut->filter);
	text_free(&cut->record);
	vec_free(cut->tasks);
}

/* Recognises the filters that --since and --until make. They leave out nothing within the cut's time. */
static bool is_time_bound(const struct layer *layer)
{
	struct slice text = slice_of(layer->text);

	return (slice_eat(&text, "TIME >= ") || slice_eat(&text, "TIME <= ")) &&
	       strspn(text.at, "-.0123456789") == text.len;
}

static void add_term(const char *rule, bool is_inverted, size_t count, struct text *out)
{
	text_printf(out, count > 1 || is_inverted ? "%s%s(%s)" : "%s%s%s", out->len ? " && " : "",
		    is_inverted ? "!" : "", rule);
}

/* Joins the filter of an input that is itself a cut, and the active layers, into one expression. */
static void describe_filter(const struct export *export, struct text *out)
{
	const char *inherited = export->trace->recording->sources.at[0]->cut_filter;
	size_t count = inherited != NULL;

	vec_each(layer, export->filters->layers)
		count += !layer->is_off && !is_time_bound(layer);
	if (inherited)
		add_term(inherited, false, count, out);
	vec_each(layer, export->filters->layers)
		if (!layer->is_off && !is_time_bound(layer))
			add_term(layer->text, layer->is_inverted, count, out);
}

static bool drops_context_flags(const struct export *export)
{
	const struct writer *writer = export->options.format;

	return writer->drops_context_flags && writer->drops_context_flags(&export->options);
}

static bool has_context_flags(const struct recording *recording)
{
	vec_each(type, recording->catalog.types)
		if ((*type)->flags)
			return true;
	return false;
}

static bool has_loss_without_cpu(struct trace *trace)
{
	SCOPED(loss_list) losses = loss_list_find(trace, INT64_MAX);

	vec_each(loss, losses.all)
		if (loss->cpu == CPU_UNKNOWN)
			return true;
	return false;
}

bool cut_is_needed(const struct export *export)
{
	const struct recording *recording = export->trace->recording;
	const struct source *source = recording->sources.at[0];

	if (!export_is_whole(export) || recording_has_several(recording) || source->cut_record.len ||
	    source->cut_filter)
		return true;
	if (drops_context_flags(export) && has_context_flags(recording))
		return true;
	if (writer_has(export->options.format, WRITER_MERGES_BUFFERS) && export_has_several_clocks(export))
		return true;
	/* No format has a place among its events for such a loss. */
	return has_loss_without_cpu(export->trace);
}

/* Finds the cut's extent, from its first row to just after its last event. Returns false if it has no event. */
static bool find_extent(const struct export *export, struct gap *extent)
{
	struct selection *selection = filter_stack_top(export->filters);
	SCOPED(merge) back = merge_start(export->trace, selection, export->to, BACKWARD, NO_DEADLINE);
	struct row last = { 0 };

	do {
		if (merge_next(&back, &last) != MERGE_ROW || position_before(&last.position, &export->from))
			return false;
	} while (last.gap_row);
	extent->to = position_after(last.position);
	return merge_first(export->trace, selection, export->from, FORWARD, NO_DEADLINE, &extent->from) == MERGE_ROW;
}

static bool keeps_side_band(const struct export *export, uint16_t type)
{
	const struct writer *writer = export->options.format;

	return writer->keeps_side_band && writer->keeps_side_band(export->trace->recording, type);
}

/*
 * Returns an array, by type number, of whether the filter rules the type out altogether. The side band counts as left
 * out, unless the format gives it back to its reader. The caller frees the array.
 */
static bool *find_types_left_out(const struct export *export)
{
	const struct catalog *catalog = &export->trace->recording->catalog;
	bool *left_out = NEW_ARRAY(bool, catalog->types.count);

	vec_each(type, catalog->types) {
		if ((*type)->is_side_band) {
			left_out[(*type)->number] = !keeps_side_band(export, (*type)->number);
			continue;
		}
		vec_each(layer, export->filters->layers)
			left_out[(*type)->number] |=
				!layer->is_off && filter_evaluate_type(layer->filter, (*type)->number) ==
							  (layer->is_inverted ? MATCH_YES : MATCH_NO);
	}
	return left_out;
}

enum { SOME_KEPT = 1, SOME_LEFT_OUT = 2, MIXED = SOME_KEPT | SOME_LEFT_OUT };

/* Whether events were kept, left out or both, for each pair of a type and a subject, which is a CPU or a task. */
struct outcomes {
	struct idmap keys;
	VEC(uint8_t) bits;
};

static void outcomes_free(struct outcomes *outcomes)
{
	idmap_free(&outcomes->keys);
	vec_free(outcomes->bits);
}

/* Adds @bits to the pair's outcome, and says whether the pair now has both kept events and left-out ones. */
static bool is_mixed_after(struct outcomes *outcomes, uint16_t type, uint32_t subject, unsigned bits)
{
	uint32_t number = idmap_add(&outcomes->keys, (uint64_t)type << 32 | subject);

	if (number == outcomes->bits.count)
		vec_push(outcomes->bits, 0);
	outcomes->bits.at[number] |= bits;
	return outcomes->bits.at[number] == MIXED;
}

struct type_count {
	const struct export *export;
	const struct gap *extent;
	struct cut_type *types; /* by type */
	struct outcomes by_cpu, by_task;
	struct task_set *actors;
};

/* The summary has each row's type, task and CPU as a key, so the block need not be decoded. */
static void count_block(struct type_count *count, struct block *block)
{
	struct trace *trace = count->export->trace;
	const struct summary *summary = block_summary(block);
	const struct row_bitmap *selected = selection_bitmap(filter_stack_top(count->export->filters), block);
	uint8_t *bits = NEW_ARRAY(uint8_t, summary->key_count);
	uint32_t end = seek_row(trace, block, &count->extent->to);

	for (uint32_t row = seek_row(trace, block, &count->extent->from); row < end; row++) {
		uint32_t key = summary_key(summary, row);
		bool is_kept = block->stream->is_side_band
				       ? keeps_side_band(count->export, summary->dictionary[key].type)
				       : row_bitmap_has(selected, row);

		bits[key] |= is_kept ? SOME_KEPT : SOME_LEFT_OUT;
		count->types[summary->dictionary[key].type].events += is_kept;
	}
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct key *key = &summary->dictionary[i];
		struct cut_type *type = &count->types[key->type];

		if (bits[i] & SOME_KEPT)
			task_set_add(count->actors, block_resolve_task(block, key->task));
		type->is_complete &= !(bits[i] & SOME_LEFT_OUT);
		type->is_complete_by_cpu &= !is_mixed_after(&count->by_cpu, key->type, key->cpu, bits[i]);
		type->is_complete_by_task &= !is_mixed_after(&count->by_task, key->type,
							     (uint32_t)block_resolve_task(block, key->task), bits[i]);
	}
	free(bits);
}

static void intersect_completeness(struct cut_type *type, const struct cut_type *by)
{
	type->is_complete &= by->is_complete;
	type->is_complete_by_cpu &= by->is_complete_by_cpu;
	type->is_complete_by_task &= by->is_complete_by_task;
}

/*
 * Adds to @described each type of which the cut holds any events, with their count and how complete they are. If the
 * input is itself a cut, a type is no more complete than it was there.
 */
static void describe_types(const struct export *export, struct cut_pass *pass, struct coverage *described)
{
	struct recording *recording = export->trace->recording;
	struct type_count count = { .export = export,
				    .extent = &pass->extent,
				    .actors = &pass->mentioned,
				    .types = NEW_ARRAY(struct cut_type, recording->catalog.types.count) };

	for (size_t i = 0; i < recording->catalog.types.count; i++)
		count.types[i] = (struct cut_type){ .is_complete = true,
						    .is_complete_by_cpu = true,
						    .is_complete_by_task = true };
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		uint32_t number = 0;

		if (stream->is_side_band && !export->options.format->keeps_side_band)
			continue;
		seek_block(stream, &pass->extent.from, NO_DEADLINE, &number);
		for (; number < stream->block_count &&
		       block_first_order(stream_block(stream, number)) <= pass->extent.to.time;
		     number++)
			count_block(&count, stream_block(stream, number));
	}
	for (size_t i = TYPE_FIRST_EVENT; i < recording->catalog.types.count; i++) {
		const struct event_type *type = recording_type(recording, (uint16_t)i);
		const struct event_rule *rule = event_map_rule(pass->event_map, type);
		const struct cut_type *earlier = coverage_find_type(&pass->event_map->sources[pass->source], type);

		if (!count.types[i].events)
			continue;
		struct cut_type *held = coverage_add_type(described, slice_of(type->plain_name));

		held->events += count.types[i].events;
		held->is_used |= rule && rule != &waking_rule;
		intersect_completeness(held, &count.types[i]);
		if (earlier)
			intersect_completeness(held, earlier);
	}
	free(count.types);
	outcomes_free(&count.by_cpu);
	outcomes_free(&count.by_task);
}

/*
 * Finds the source that has state events. An export is read back as one system, so its record can describe only one;
 * this returns false if there are several.
 */
static bool choose_source(const struct event_map *event_map, uint16_t *chosen)
{
	size_t count = 0;

	vec_each(source, event_map->trace->recording->sources) {
		if (!coverage_has_state_events(&event_map->sources[(*source)->number]))
			continue;
		*chosen = (uint16_t)(*source)->number;
		count++;
	}
	return count <= 1;
}

/*
 * Drops the contradiction gaps that begin and end at the same time. A record stores only times, so such a gap would
 * take in all the events of that time. A cut that has every state event lets its reader find the gap again.
 */
static void drop_instant_gaps(struct coverage *coverage)
{
	vec_each(cpu, coverage->cpus) {
		struct gap_set *set = (struct gap_set *)gaps_of_kind(&cpu->gaps, CONTRADICTED);
		size_t kept = 0;

		vec_each(gap, set->gaps)
			if (gap->from.time != gap->to.time)
				set->gaps.at[kept++] = *gap;
		set->gaps.count = kept;
	}
}

/* Adds each name that the task has within the cut's time, unless it has only one. */
static void add_renames(const struct export *export, const struct cut_pass *pass, int32_t task,
			struct cut_renames *renames)
{
	const struct source *source = export->trace->recording->sources.at[pass->source];
	struct position at = position_of_absent_event(time_just_before(pass->extent.from.time));
	size_t before = renames->count;

	for (;;) {
		struct name_answer answer = names_at(export->trace->names, source, task, &at);

		vec_push(*renames, (struct cut_rename){ .time = at.time, .task = task, .name = answer.name });
		if (answer.before > pass->extent.to.time || answer.before <= at.time)
			break;
		at = position_of_absent_event(answer.before);
	}
	if (renames->count == before + 1)
		renames->count = before;
}

static void write_record(const struct export *export, struct cut_pass *pass, bool is_filtered, struct text *out)
{
	struct coverage *whole = &pass->event_map->sources[pass->source];
	SCOPED(coverage) own = { .is_cut_described = true };
	struct cut_renames renames = { 0 };

	if (recording_has_several(export->trace->recording))
		cut_add_own_ends(export->trace, pass->source, whole);
	describe_types(export, pass, &own);
	/* A filter may leave out the events that rename a task. */
	if (is_filtered && !writer_has(export->options.format, WRITER_NAMES_TASK_ON_EACH_LINE))
		vec_each(task, pass->mentioned.ids)
			add_renames(export, pass, *task, &renames);
	vec_each(hole, pass->holes)
		vec_push(own.holes, *hole);
	coverage_sort(&own);
	struct time_map times = pass->times;

	/* Many events may share a tick, so a gap's times in ticks are marked as no more exact than rounded ones. */
	if (!pass->hides_state_events)
		drop_instant_gaps(whole);
	else if (trace_is_in_ticks(export->trace))
		times.step = 1;
	cut_record_write(whole, &own, &renames, &(struct gap){ .from = pass->earliest, .to = pass->extent.to }, times,
			 out);
	text_add(out, text_slice(&pass->state));
	vec_free(renames);
}

bool cut_make(struct export *export, struct time_map times, double share, struct cut *cut)
{
	SCOPED(cut_pass) pass = { .selection = filter_stack_top(export->filters),
				  .times = times,
				  .drops_flags = drops_context_flags(export) };

	describe_filter(export, &cut->filter);
	cut->has_events = find_extent(export, &pass.extent);
	if (!cut->has_events)
		return true;
	cut->extent = pass.extent;
	bool *left_out = find_types_left_out(export);

	pass.event_map = event_map_new(
		export->trace,
		(struct event_map_scope){ .contexts = ALL_CONTEXTS, .wants_wakings = true, .left_out = left_out });
	vec_each(type, export->trace->recording->catalog.types) {
		const struct event_rule *rule = event_map_rule(pass.event_map, *type);

		if (!rule || left_out[(*type)->number])
			continue;
		pass.keeps_wakings |= rule == &waking_rule;
		if ((*type)->is_side_band)
			pass.kept_side_band |= 1U << rule->kind;
	}
	free(left_out);
	if (!choose_source(pass.event_map, &pass.source)) {
		cut_write_seams(pass.event_map, &pass.extent, times, &cut->record);
		return true;
	}
	export_begin_stage(export, share);
	if (!cut_pass_run(&pass, &export->stage))
		return false;
	write_record(export, &pass, cut->filter.len, &cut->record);
	vec_each(id, pass.tasks) {
		struct name_answer answer =
			names_at(export->trace->names, export->trace->recording->sources.at[pass.source], *id,
				 &pass.extent.from);

		if (answer.is_known)
			vec_push(cut->tasks, (struct named_task){ .id = *id, .name = answer.name });
	}
	return true;
}

void cut_write_filter(const struct cut *cut, const char *prefix, struct text *out)
{
	if (!cut->filter.len)
		return;
	text_printf(out, "%s" CUT_FILTER_LABEL, prefix);
	escape_for_display(out, text_slice(&cut->filter));
	text_char(out, '\n');
}

void cut_write_base64(struct slice bytes, const char *prefix, const char *label, struct text *out)
{
	for (struct slice rest = bytes; rest.len; rest = slice_from(rest, RECORD_BYTES_PER_LINE)) {
		text_printf(out, "%s%s", prefix, label);
		escape_as_base64(out, (struct slice){ rest.at, MIN(rest.len, RECORD_BYTES_PER_LINE) });
		text_char(out, '\n');
	}
}

void cut_write_record(const struct cut *cut, const char *prefix, struct text *out)
{
	cut_write_base64(text_slice(&cut->record), prefix, CUT_RECORD_LABEL, out);
}
