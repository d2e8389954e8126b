#include "tests/support/world.h"

#include <stdlib.h>

enum { FEW_TASKS = 6, MANY_TASKS = 300 };

static const char *const names[] = { "bash", "cat", "kworker/0:1", "sleep" };

struct author {
	struct world *world;
	uint32_t stream, task_count;
	int64_t time;
	int32_t running;
};

static int32_t any_task(struct author *author)
{
	return (int32_t)random_below(&author->world->random, author->task_count);
}

/* Mostly the task's usual name, so that there are long runs for another stream to interrupt. */
static struct datum name_for(struct author *author, int32_t task)
{
	struct random *random = &author->world->random;
	const char *name = random_one_in(random, 12) ? RANDOM_OF(random, names) : names[(size_t)task % COUNT_OF(names)];

	return STR(name);
}

static void add(struct author *author, enum kernel_event event, struct data data)
{
	fake_add(&author->world->fake, author->stream, author->time, event, author->running, data);
}

static void add_naming(struct author *author)
{
	struct random *random = &author->world->random;
	int32_t self = MAX(author->running, 0), other = any_task(author);

	other += other == self;
	switch (random_below(random, 12)) {
	case 0:
		add(author, EV_FORK, DATA(name_for(author, self), NUM(self), name_for(author, self), NUM(other)));
		break;
	case 1:
		add(author, EV_RENAME, DATA(NUM(other), name_for(author, other), name_for(author, self)));
		break;
	case 2:
		add(author, EV_EXEC, DATA(STR("/bin/sleep"), NUM(other), NUM(other)));
		break;
	case 3 ... 6:
		add(author, EV_WAKEUP, DATA(name_for(author, other), NUM(other), NUM(120), NUM(author->stream)));
		break;
	default:
		add(author, EV_SWITCH,
		    DATA(name_for(author, self), NUM(self), NUM(120), NUM(random_below(random, 3)),
			 name_for(author, other), NUM(other), NUM(100 + other)));
		author->running = other;
	}
}

static void add_row(struct author *author)
{
	struct random *random = &author->world->random;
	uint64_t function = AT_SCHEDULE + UINT64_C(0x100) * random_below(random, 3);
	int small = (int)random_below(random, 7) - 3;

	switch (random_below(random, 20)) {
	case 0:
		fake_add_loss(&author->world->fake, author->stream, author->time);
		break;
	case 1 ... 3:
		fake_add_stack(&author->world->fake, author->stream, author->time, author->running,
			       (uint64_t[]){ function, 0 });
		break;
	case 4 ... 6:
		add(author, EV_SOFTIRQ, DATA(NUM(small + 3)));
		break;
	case 7 ... 8:
		add(author, EV_OPENED, DATA(NUM(small)));
		break;
	case 9:
		add(author, EV_KMALLOC, DATA(NUM(function), NUM(64), NUM(small + 3)));
		break;
	case 10:
		add(author, EV_IDLE, DATA(NUM(small), NUM(small + 3)));
		break;
	default:
		add_naming(author);
	}
}

static void write_stream(struct world *world, uint32_t number, unsigned hazards, uint32_t task_count)
{
	static const uint32_t block_sizes[] = { 2, 10, 40, 1000 };
	struct random *random = &world->random;
	struct fake_stream *stream = &world->fake.streams[number];
	struct author author = { .world = world,
				 .stream = number,
				 .task_count = task_count,
				 .time = 1000 + random_below(random, 200),
				 .running = TASK_UNKNOWN };
	uint32_t block_size = RANDOM_OF(random, block_sizes);
	uint32_t rows = random_one_in(random, 8) ? 0 : random_below(random, task_count == MANY_TASKS ? 900 : 200);
	bool steps_back = (hazards & STEPS_BACK) && random_one_in(random, 2);

	stream->is_instance = random_one_in(random, 4);
	stream->carries_tasks = (hazards & CARRIED_TASKS) && random_one_in(random, 2);
	stream->arrives_late =
		(hazards & LATE_STREAMS) && number && (stream[-1].arrives_late || random_one_in(random, 3));
	if (!stream->carries_tasks)
		author.running = any_task(&author);
	while (rows--) {
		author.time += random_one_in(random, 2) ? 0 : random_below(random, 8);
		if (steps_back && random_one_in(random, 25))
			author.time -= random_below(random, 60);
		add_row(&author);
		while (random_one_in(random, block_size))
			fake_end_block(&world->fake, number);
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct true_row *a = left, *b = right;

	return position_before(&b->position, &a->position) - position_before(&a->position, &b->position);
}

static void list_rows(struct world *world, uint32_t number)
{
	const struct fake_stream *stream = &world->fake.streams[number];
	struct position at = { .time = INT64_MIN, .stream = number };

	for (size_t i = 0; i < stream->rows.count; i++, at.row++) {
		const struct fake_row *made = &stream->rows.at[i];

		for (; at.block < stream->block_ends.count && stream->block_ends.at[at.block] == i; at.block++)
			at.row = 0;
		at.time = MAX(at.time, made->time);
		vec_push(
			world->order,
			(struct true_row){
				at, made, { slice_from(text_slice(&stream->payloads), made->offset).at, made->size } });
	}
}

void world_open(struct world *world, uint64_t seed, unsigned hazards)
{
	*world = (struct world){ .seed = seed,
				 .random = { seed },
				 .fake = { .saved_names = "1 saved\n2 saved\n5 cat\n" } };
	uint32_t task_count = random_one_in(&world->random, 10) ? MANY_TASKS : FEW_TASKS;

	world->fake.stream_count = 1 + random_below(&world->random, 6);
	for (uint32_t number = 0; number < world->fake.stream_count; number++) {
		write_stream(world, number, hazards, task_count);
		list_rows(world, number);
	}
	if (world->order.count)
		qsort(world->order.at, world->order.count, sizeof(struct true_row), compare_rows);
	world->trace = fake_open(&world->fake, 1 + seed % 4);
}

void world_free(struct world *world)
{
	trace_close(world->trace);
	fake_free(&world->fake);
	vec_free(world->order);
}

struct position world_random_position(struct world *world)
{
	struct random *random = &world->random;
	unsigned kind = random_below(random, 10);

	if (kind < 2 || !world->order.count)
		return kind ? POSITION_END : POSITION_START;
	struct position row = world->order.at[random_below(random, world->order.count)].position;

	if (kind < 4)
		return position_at_time(row.time + random_below(random, 3));
	return kind < 6 ? position_after(row) : row;
}

/* In each, # is a small number, @ a time, and ? a comparison. */
static const char *const rules[] = {
	"sched",
	"irq,kmem",
	"sched_switch",
	"kernel_stack",
	"*",
	"CPU ? #",
	"cpu ? #",
	"CPU & CPUS{0,2-3}",
	"PID ? #",
	"pid ? #",
	"PID % 2",
	"PID ? CPU",
	"TASK ? #",
	"TASK == #",
	"TASK != #",
	"TASK ? next_pid",
	"TASK == CPU + 1",
	"TASK & CPUS{1-2}",
	"TASK == cat",
	"TASK != \"bash\"",
	"TASK !~ \"^k\"",
	"COMM == bash",
	"COMM != \"<...>\"",
	"COMM ~ \"s*\"",
	"comm ? \"cat\"",
	"COMM == next_comm",
	"TIME ? @",
	"@ ? TIME",
	"TIME - @ ? 0",
	"TIME % 2 == 0",
	"BUFFER == other",
	"ret ? -#",
	"ret + CPU ? #",
	"6 / ret ? #",
	"vec == TIMER",
	"flags & GFP_IO",
	"state ? -1",
	"prev_state == \"D\"",
	"next_pid ? prev_pid",
	"call_site == \"vfs_read\"",
	"TEXT =~ \"pid=#\"",
	"TEXT ~ \"*vfs*\"",
	"STACK == schedule",
	"STACK != schedule",
	"(sched: pid ? # || CPU == 1)",
	"(CPU == #) + (PID > #) == 1",
};

static void write_term(struct world *world, struct text *out)
{
	static const char *const comparisons[] = { "==", "!=", "<", "<=", ">", ">=" };
	struct random *random = &world->random;

	for (const char *at = RANDOM_OF(random, rules); *at; at++) {
		if (*at == '#')
			text_printf(out, "%u", random_below(random, FEW_TASKS));
		else if (*at == '@')
			text_printf(out, "%uns", 1000 + random_below(random, 400));
		else if (*at == '?')
			text_string(out, RANDOM_OF(random, comparisons));
		else
			text_char(out, *at);
	}
}

static void write_expression(struct world *world, unsigned depth, struct text *out)
{
	unsigned kind = depth ? random_below(&world->random, 4) : 0;

	if (!kind) {
		write_term(world, out);
		return;
	}
	text_string(out, kind == 1 ? "!(" : "(");
	write_expression(world, depth - 1, out);
	if (kind > 1) {
		text_string(out, kind == 2 ? " && " : " || ");
		write_expression(world, depth - 1, out);
	}
	text_char(out, ')');
}

void world_random_filter(struct world *world, struct text *out)
{
	out->len = 0;
	write_expression(world, random_below(&world->random, 4), out);
}

uint64_t seed_count(uint64_t usual)
{
	const char *effort = getenv("TEST_EFFORT");

	return effort ? usual * strtoul(effort, NULL, 10) : usual;
}
