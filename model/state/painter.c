#include "model/state/painter.h"

struct scale scale_over(int64_t first, int64_t last, size_t count)
{
	return (struct scale){ first, MIN(((uint64_t)last - (uint64_t)first) / count, UINT64_MAX - 1) + 1, count };
}

/* A newcomer takes the place of the lightest; so one that has over half of a cell is always found. */
static void vote(struct painter *painter, int32_t who, double weight)
{
	struct contender *chosen = painter->contenders;

	for (struct contender *contender = chosen; contender < painter->contenders + CONTENDERS; contender++) {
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

	return (uint8_t)(sum <= 0 ? 0 : CLAMP(share + 0.5, 1, CELL_FULL));
}

static void close_cell(struct painter *painter)
{
	const struct contender *winner = painter->contenders;
	uint64_t step = painter->scale.step;

	for (size_t i = 1; i < CONTENDERS; i++)
		if (painter->contenders[i].weight > winner->weight)
			winner = &painter->contenders[i];
	painter->cells[painter->index] =
		(struct cell){ winner->who, share_of(painter->known, step), share_of(painter->busy, step),
			       share_of(painter->marked, step) };
	*painter = (struct painter){ painter->scale, painter->cells, painter->brush, painter->index + 1 };
}

static void paint(struct painter *painter, uint64_t length)
{
	const struct cell *brush = &painter->brush;

	painter->filled += length;
	painter->known += (double)length * brush->known;
	painter->busy += (double)length * brush->busy;
	painter->marked += (double)length * brush->marked;
	if (brush->who && length)
		vote(painter, brush->who, (double)length * (brush->who < 0 ? brush->known : brush->busy));
}

void painter_change(struct painter *painter, int64_t time, struct cell brush)
{
	const struct scale *scale = &painter->scale;
	uint64_t passed = time < scale->start ? 0 : (uint64_t)time - (uint64_t)scale->start;
	uint64_t painted = painter->index * scale->step + painter->filled;

	for (uint64_t left = passed - MIN(passed, painted); left && painter->index < scale->count;) {
		uint64_t length = MIN(left, scale->step - painter->filled);

		left -= length;
		if (length == scale->step) {
			painter->cells[painter->index++] = painter->brush;
			continue;
		}
		paint(painter, length);
		if (painter->filled == scale->step)
			close_cell(painter);
	}
	painter->brush = brush;
}

void painter_finish(struct painter *painter, int64_t time)
{
	painter_change(painter, time, (struct cell){ 0 });
	if (painter->filled)
		close_cell(painter);
}

struct cell brush_of_task(struct machine_state *machine, int32_t id)
{
	uint32_t slot = idmap_find(&machine->slots, (uint32_t)id);
	struct task_state *task = slot == IDMAP_ABSENT ? NULL : &machine->tasks.at[slot];

	if (!task || (machine_renew(machine, task), task->status == STATUS_UNKNOWN))
		return (struct cell){ 0 };
	return (struct cell){ -task->status, CELL_FULL, task->status == STATUS_RUNNING ? CELL_FULL : 0,
			      task->status == STATUS_RUNNABLE ? CELL_FULL : 0 };
}
