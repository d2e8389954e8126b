#include "model/timeline/bin_builder.h"

struct scale scale_over(int64_t first, int64_t last, size_t count)
{
	return (struct scale){ first, MIN(((uint64_t)last - (uint64_t)first) / count, UINT64_MAX - 1) + 1, count };
}

/* A newcomer takes the place of the lightest; so one that has over half of a bin is always found. */
static void vote(struct bin_builder *bin_builder, int32_t who, double weight)
{
	struct contender *chosen = bin_builder->contenders;

	for (struct contender *contender = chosen; contender < bin_builder->contenders + CONTENDERS; contender++) {
		if (contender->who == who) {
			chosen = contender;
			break;
		}
		if (contender->weight < chosen->weight)
			chosen = contender;
	}
	*chosen = (struct contender){ who, chosen->weight + weight };
}

static uint8_t share_of(double sum, uint64_t step)
{
	double share = sum / (double)step;

	return (uint8_t)(sum <= 0 ? 0 : CLAMP(share + 0.5, 1, BIN_FULL));
}

static void close_bin(struct bin_builder *bin_builder)
{
	const struct contender *winner = bin_builder->contenders;
	uint64_t step = bin_builder->scale.step;

	for (size_t i = 1; i < CONTENDERS; i++)
		if (bin_builder->contenders[i].weight > winner->weight)
			winner = &bin_builder->contenders[i];
	bin_builder->bins[bin_builder->index] = (struct bin){ .who = winner->who,
							      .known = share_of(bin_builder->known, step),
							      .busy = share_of(bin_builder->busy, step),
							      .marked = share_of(bin_builder->marked, step) };
	*bin_builder = (struct bin_builder){ .scale = bin_builder->scale,
					     .bins = bin_builder->bins,
					     .bin_value = bin_builder->bin_value,
					     .index = bin_builder->index + 1 };
}

static void paint(struct bin_builder *bin_builder, uint64_t length)
{
	const struct bin *bin_value = &bin_builder->bin_value;

	bin_builder->filled += length;
	bin_builder->known += (double)length * bin_value->known;
	bin_builder->busy += (double)length * bin_value->busy;
	bin_builder->marked += (double)length * bin_value->marked;
	if (bin_value->who && length)
		vote(bin_builder, bin_value->who,
		     (double)length * (bin_value->who < 0 ? bin_value->known : bin_value->busy));
}

void bin_builder_change(struct bin_builder *bin_builder, int64_t time, struct bin bin_value)
{
	const struct scale *scale = &bin_builder->scale;
	uint64_t passed = time < scale->start ? 0 : (uint64_t)time - (uint64_t)scale->start;
	uint64_t painted = bin_builder->index * scale->step + bin_builder->filled;

	for (uint64_t left = passed - MIN(passed, painted); left && bin_builder->index < scale->count;) {
		uint64_t length = MIN(left, scale->step - bin_builder->filled);

		left -= length;
		if (length == scale->step) {
			bin_builder->bins[bin_builder->index++] = bin_builder->bin_value;
			continue;
		}
		paint(bin_builder, length);
		if (bin_builder->filled == scale->step)
			close_bin(bin_builder);
	}
	bin_builder->bin_value = bin_value;
}

void bin_builder_finish(struct bin_builder *bin_builder, int64_t time)
{
	bin_builder_change(bin_builder, time, (struct bin){ 0 });
	if (bin_builder->filled)
		close_bin(bin_builder);
}

struct bin bin_value_of_task(struct system_state *system, int32_t id)
{
	uint32_t slot = idmap_find(&system->slots, (uint32_t)id);
	struct task_state *task = slot == IDMAP_ABSENT ? NULL : &system->tasks.at[slot];

	if (!task || (system_state_renew(system, task), task->status == STATUS_UNKNOWN))
		return (struct bin){ 0 };
	return (struct bin){ .who = -task->status,
			     .known = BIN_FULL,
			     .busy = task->status == STATUS_RUNNING ? BIN_FULL : 0,
			     .marked = task->status == STATUS_RUNNABLE ? BIN_FULL : 0 };
}
