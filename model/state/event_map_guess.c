/* Holds a guessed event map against what has become known since. Only what can change a pass is compared. */
#include "model/state/event_map_private.h"

static bool refute(struct event_map *guess)
{
	guess->is_refuted = true;
	return false;
}

static bool set_covers(const struct gap_set *set, const struct gap *wanted)
{
	const struct gap *gap = gap_set_find(set, &wanted->to);

	return gap && !position_before(&wanted->from, &gap->from);
}

static bool sets_cover(const struct gap_sets *sets, unsigned kinds, const struct gap *wanted)
{
	for (; kinds; kinds &= kinds - 1)
		if (!set_covers(gaps_of_kind(sets, kinds), wanted))
			return false;
	return true;
}

static bool knows_loss(const struct event_map *guess, const struct loss *loss)
{
	const struct coverage *coverage = &guess->sources[loss->buffer->source->number];
	unsigned kinds = event_map_losses(guess, loss->buffer) | LOST_ANY;

	if (!sets_cover(&coverage->any_cpu, kinds, &loss->stretch))
		return false;
	if (loss->cpu != CPU_UNKNOWN)
		return sets_cover(coverage_gaps(coverage, loss->cpu), kinds, &loss->stretch);
	for (size_t cpu = 0; cpu < coverage->cpus.count; cpu++)
		if (!sets_cover(&coverage->cpus.at[cpu].gaps, kinds, &loss->stretch))
			return false;
	return true;
}

/* Which gaps get joined in a full set depends on the order in which they came. */
static bool has_coarse_gaps(const struct coverage *coverage, uint16_t cpu)
{
	return gaps_of_kind(coverage_gaps(coverage, cpu), LOST_ANY)->is_coarse ||
	       gaps_of_kind(&coverage->any_cpu, LOST_ANY)->is_coarse;
}

static bool take_loss(struct event_map *guess, const struct loss *loss, const struct position *reached)
{
	if (!knows_loss(guess, loss)) {
		if (position_before(&loss->stretch.from, reached))
			return refute(guess);
		event_map_add_loss(guess, loss);
	}
	/* A recording that grows has no whole to wait for, so there the doubt is simply a little wider. */
	return trace_is_indexed(guess->trace) ||
	       !has_coarse_gaps(&guess->sources[loss->buffer->source->number], loss->cpu) || refute(guess);
}

bool event_map_take_losses(struct event_map *guess, struct block *block, const struct position *reached)
{
	const struct summary *summary = block_summary(block);

	for (uint32_t i = 0; i < summary->gap_row_count; i++) {
		struct loss loss = loss_of_gap_row(guess->trace, block, &summary->gap_rows[i]);

		if (!take_loss(guess, &loss, reached))
			return false;
	}
	return true;
}

static bool rules_agree(const struct event_map *guess, const struct event_map *truth)
{
	for (size_t i = 0; i < truth->trace->recording->catalog.types.count; i++) {
		const struct bound_rule *guessed = &guess->bound_rules[i], *known = &truth->bound_rules[i];

		if (known->occurs && (guessed->rule != known->rule || guessed->needs_duration != known->needs_duration))
			return false;
	}
	return true;
}

static bool buffers_agree(const struct event_map *guess, const struct event_map *truth)
{
	vec_each(buffer, truth->trace->recording->buffers) {
		const struct buffer_use *guessed = &guess->buffers[(*buffer)->number];
		const struct buffer_use *known = &truth->buffers[(*buffer)->number];
		bool has_losses =
			gaps_of_kind(&truth->sources[(*buffer)->source->number].any_cpu, LOST_ANY)->gaps.count;

		if (guessed->is_used != known->is_used || (has_losses && guessed->losses != known->losses))
			return false;
	}
	vec_each(known, truth->busiest) {
		uint32_t number = idmap_find(&guess->busiest_numbers, type_and_cpu_key(known->type, known->cpu));

		if (number == IDMAP_ABSENT ? known->has_rival : guess->busiest.at[number].buffer != known->buffer)
			return false;
	}
	return true;
}

/* A loss that no event followed had no end, until one came. */
static bool has_endless_loss(const struct cpu_coverage *cpu)
{
	return gap_set_find(gaps_of_kind(&cpu->gaps, LOST_ANY), &POSITION_END);
}

static bool coverages_agree(const struct coverage *guess, const struct coverage *truth)
{
	if (guess->has_kind[STATE_SWITCH] != truth->has_kind[STATE_SWITCH] ||
	    guess->has_all_syscalls != truth->has_all_syscalls || guess->wakes_early != truth->wakes_early ||
	    guess->has_wakeups != truth->has_wakeups || guess->has_unrecorded_cpus != truth->has_unrecorded_cpus ||
	    guess->is_of_wakeup_tracer != truth->is_of_wakeup_tracer || guess->lacks_entries != truth->lacks_entries ||
	    (truth->is_of_wakeup_tracer && guess->has_all_switches != truth->has_all_switches) ||
	    guess->cpus.count != truth->cpus.count)
		return false;
	for (size_t cpu = 0; cpu < truth->cpus.count; cpu++)
		if (guess->cpus.at[cpu].has_switches != truth->cpus.at[cpu].has_switches ||
		    has_endless_loss(&guess->cpus.at[cpu]) != has_endless_loss(&truth->cpus.at[cpu]))
			return false;
	return true;
}

bool event_map_confirm(struct event_map *guess, const struct event_map *truth, const struct position *reached)
{
	SCOPED(loss_list) losses = loss_list_find(truth->trace, truth->until);

	if (guess->is_refuted || !rules_agree(guess, truth) || !buffers_agree(guess, truth))
		return refute(guess);
	vec_each(loss, losses.all)
		if (!take_loss(guess, loss, reached))
			return false;
	for (size_t i = 0; i < truth->trace->recording->sources.count; i++)
		if (!coverages_agree(&guess->sources[i], &truth->sources[i]))
			return refute(guess);
	return true;
}

void event_map_copy_learned(struct event_map *truth, struct event_map *guess)
{
	/* The new map has made a few labels of its own, which nothing refers to. */
	labels_free(&truth->labels);
	memset(&truth->labels, 0, sizeof(truth->labels));
	labels_init(&truth->labels);
	vec_each(text, guess->labels.texts.all)
		string_table_add(&truth->labels.texts, *text);
	for (size_t i = 0; i < truth->trace->recording->sources.count; i++)
		coverage_copy_learned(&truth->sources[i], &guess->sources[i]);
}
