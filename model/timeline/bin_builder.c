#include "model/timeline/bin_builder.h"

struct scale scale_over(int64_t first, int64_t last, size_t count)
{
	return (struct scale){ .start = first,
			       .step = MIN(((uint64_t)last - (uint64_t)first) / count, UINT64_MAX - 1) + 1,
			       .count = count };
}

/*
 * This is the Space-Saving algorithm: a newcomer takes the place and the weight of the lightest candidate. So a task
 * that has over half of a bin is always found.
 */
static void vote(struct bin_builder *builder, int32_t who, double weight)
{
	struct bin_candidate *chosen = builder->candidates;

	for (struct bin_candidate *candidate = chosen; candidate < builder->candidates + BIN_CANDIDATES; candidate++) {
		if (candidate->who == who) {
			chosen = candidate;
			break;
		}
		if (candidate->weight < chosen->weight)
			chosen = candidate;
	}
	*chosen = (struct bin_candidate){ .who = who, .weight = chosen->weight + weight };
}

static uint8_t share_of(double sum, uint64_t step)
{
	double share = sum / (double)step;

	return (uint8_t)(sum <= 0 ? 0 : CLAMP(share + 0.5, 1, BIN_FULL));
}

static void close_bin(struct bin_builder *builder)
{
	const struct bin_candidate *winner = builder->candidates;
	uint64_t step = builder->scale.step;

	for (size_t i = 1; i < BIN_CANDIDATES; i++)
		if (builder->candidates[i].weight > winner->weight)
			winner = &builder->candidates[i];
	builder->bins[builder->index] = (struct bin){ .who = winner->who,
						      .known = share_of(builder->known, step),
						      .busy = share_of(builder->busy, step),
						      .marked = share_of(builder->marked, step) };
	*builder = (struct bin_builder){
		.scale = builder->scale, .bins = builder->bins, .value = builder->value, .index = builder->index + 1
	};
}

static void add_to_bin(struct bin_builder *builder, uint64_t length)
{
	const struct bin *value = &builder->value;

	builder->filled += length;
	builder->known += (double)length * value->known;
	builder->busy += (double)length * value->busy;
	builder->marked += (double)length * value->marked;
	if (value->who && length)
		vote(builder, value->who, (double)length * (value->who < 0 ? value->known : value->busy));
}

void bin_builder_change(struct bin_builder *builder, int64_t time, struct bin value)
{
	const struct scale *scale = &builder->scale;
	uint64_t passed = time < scale->start ? 0 : (uint64_t)time - (uint64_t)scale->start;
	uint64_t done = builder->index * scale->step + builder->filled;

	for (uint64_t left = passed - MIN(passed, done); left && builder->index < scale->count;) {
		uint64_t length = MIN(left, scale->step - builder->filled);

		left -= length;
		if (length == scale->step) {
			builder->bins[builder->index++] = builder->value;
			continue;
		}
		add_to_bin(builder, length);
		if (builder->filled == scale->step)
			close_bin(builder);
	}
	builder->value = value;
}

/* The mean is rounded up, as a share is 0 only for none at all. */
static uint8_t mean_share(uint8_t one, uint8_t other)
{
	return (uint8_t)((one + other + 1) / 2);
}

static struct bin join_pair(const struct bin *pair)
{
	return (struct bin){ .who = pair[pair[1].busy > pair[0].busy].who,
			     .known = mean_share(pair[0].known, pair[1].known),
			     .busy = mean_share(pair[0].busy, pair[1].busy),
			     .marked = mean_share(pair[0].marked, pair[1].marked) };
}

void bin_builder_enlarge(struct bin_builder *builder, const struct scale *larger)
{
	size_t count = builder->scale.count;

	if (larger->count > count) {
		builder->bins = memory_resize(builder->bins, larger->count, sizeof(struct bin));
		memset(builder->bins + count, 0, count * sizeof(struct bin));
	} else {
		bin_builder_change(builder, scale_time(&builder->scale, count), builder->value);
		builder->index = count / 2;
		for (size_t i = 0; i < builder->index; i++)
			builder->bins[i] = join_pair(&builder->bins[2 * i]);
		memset(builder->bins + builder->index, 0, builder->index * sizeof(struct bin));
	}
	builder->scale = *larger;
}

void bin_builder_finish(struct bin_builder *builder, int64_t time)
{
	bin_builder_change(builder, time, (struct bin){ 0 });
	if (builder->filled)
		close_bin(builder);
}

struct bin bin_value_of_task(struct system_state *system, int32_t id)
{
	uint32_t slot = idmap_find(&system->slots, (uint32_t)id);
	struct task_state *task = slot == IDMAP_ABSENT ? NULL : &system->tasks.at[slot];

	if (task)
		system_state_renew(system, task);
	if (!task || task->status == STATUS_UNKNOWN)
		return (struct bin){ 0 };
	return (struct bin){ .who = -task->status,
			     .known = BIN_FULL,
			     .busy = task->status == STATUS_RUNNING ? BIN_FULL : 0,
			     .marked = task->status == STATUS_RUNNABLE ? BIN_FULL : 0 };
}
