#include "model/timeline/cpu_bins.h"

/* Between half and all of the bins are in use. */
enum { LEAST_BINS = 2048, MOST_BINS = 1 << 17, ROWS_PER_BIN = 16 };

static void use_scale(struct cpu_bins *bins, struct scale scale)
{
	uint64_t length;

	bins->scale = scale;
	if (__builtin_mul_overflow(scale.step, scale.count, &length) ||
	    __builtin_add_overflow(scale.start, length - 1, &bins->last_time))
		bins->last_time = INT64_MAX;
}

void cpu_bins_update_all(struct source_bins *own, const struct system_state *system, int64_t time)
{
	for (size_t cpu = 0; cpu < own->cpus.count; cpu++)
		bin_builder_use(&own->cpus.at[cpu], time, bin_value_of_cpu(system, cpu));
	own->epoch = system->epoch;
}

void cpu_bins_start(struct cpu_bins *bins, const struct state_history *history, const struct system_state *systems)
{
	use_scale(bins, (struct scale){ .start = history->first_time, .step = 1, .count = LEAST_BINS });
	vec_each(source, history->event_map->trace->recording->sources) {
		const struct system_state *system = &systems[(*source)->number];
		struct source_bins own = { 0 };

		for (size_t cpu = 0; cpu < system->cpus.count; cpu++) {
			/*
			 * A cut by time may be too short for a switch on each CPU; a filter may have ruled the CPU out.
			 */
			bool has_lane = coverage_has_switches(system->coverage, cpu) ||
					(system->cpus.at[cpu].is_recorded && !(*source)->cut_filter);
			struct bin_builder builder = { .scale.step = 1 };

			if (has_lane)
				builder = (struct bin_builder){ .scale = bins->scale,
								.bins = NEW_ARRAY(struct bin, LEAST_BINS) };
			bins->lane_count += has_lane;
			vec_push(own.cpus, builder);
		}
		vec_push(bins->sources, own);
	}
	/* Only a cut knows anything before its first event. */
	for (size_t i = 0; i < bins->sources.count; i++) {
		if (history->event_map->cut_records[i].state.len)
			cpu_bins_cover(bins, history->sources[i].first_time, 0);
		cpu_bins_update_all(&bins->sources.at[i], &systems[i], history->sources[i].first_time);
	}
}

void cpu_bins_cover(struct cpu_bins *bins, int64_t time, uint64_t rows)
{
	while (time > bins->last_time) {
		size_t most = MIN(rows / ROWS_PER_BIN / (bins->lane_count + 1), MOST_BINS);
		struct scale larger = bins->scale;

		if (2 * larger.count <= most)
			larger.count *= 2;
		else
			larger.step *= 2;
		vec_each(own, bins->sources)
			vec_each(builder, own->cpus)
				if (builder->bins)
					bin_builder_enlarge(builder, &larger);
		use_scale(bins, larger);
	}
}

void cpu_bins_copy(struct cpu_bins *bins, const struct cpu_bins *from)
{
	*bins = (struct cpu_bins){ .scale = from->scale, .last_time = from->last_time, .lane_count = from->lane_count };
	vec_each(other, from->sources) {
		struct source_bins own = { .epoch = other->epoch };

		vec_copy(own.cpus, other->cpus);
		vec_each(builder, own.cpus)
			if (builder->bins)
				builder->bins = memory_copy(builder->bins, from->scale.count, sizeof(struct bin));
		vec_push(bins->sources, own);
	}
}

void cpu_bins_finish(struct cpu_bins *bins, struct state_history *history, uint64_t rows)
{
	cpu_bins_cover(bins, history->last_time, rows);
	history->scale = bins->scale;
	history->scale.count = MIN(scale_index(&bins->scale, history->last_time) + 1, bins->scale.count);
	for (size_t i = 0; i < bins->sources.count; i++) {
		vec_each(builder, bins->sources.at[i].cpus) {
			bin_builder_finish(builder, history->sources[i].last_time);
			/* Up to half of the bins lie beyond the end. */
			if (builder->bins)
				builder->bins = memory_resize(builder->bins, history->scale.count, sizeof(struct bin));
			vec_push(history->sources[i].bins, builder->bins);
			builder->bins = NULL;
		}
	}
}

void cpu_bins_free(struct cpu_bins *bins)
{
	vec_each(own, bins->sources) {
		vec_each(builder, own->cpus)
			free(builder->bins);
		vec_free(own->cpus);
	}
	vec_free(bins->sources);
}
