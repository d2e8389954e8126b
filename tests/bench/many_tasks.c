/*
 * many_tasks OUT [TASKS] writes a trace.dat of a busy machine that starts a great many tasks. Each is forked by
 * "launcher", renames itself to "job-PID", and is woken and run a few times on any CPU before it ends.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/file.h"
#include "tests/support/dat_file.h"
#include "tests/support/random.h"

enum { CPUS = 8, LIVE_TASKS = 512, TURNS = 10, LAUNCHER = 999, PRIORITY = 120, SLEEPING = 1 };

struct task {
	int32_t pid;
	unsigned turns;
	char name[16];
};

struct simulation {
	struct dat_file file;
	struct random random;
	uint64_t time;
	struct task live[LIVE_TASKS];
};

static const struct task idle = { .name = "swapper" }, launcher = { .pid = LAUNCHER, .name = "launcher" };

static void add(struct simulation *sim, uint32_t cpu, enum kernel_event event, int32_t pid, struct data data)
{
	sim->time += 200 + random_below(&sim->random, 2000);
	ring_add(dat_file_ring(&sim->file, "", cpu), sim->time, event, pid, data);
}

static void wake_and_run(struct simulation *sim, uint32_t cpu, const struct task *task)
{
	add(sim, cpu, EV_WAKEUP, 0, DATA(STR(task->name), NUM(task->pid), NUM(PRIORITY), NUM(cpu)));
	add(sim, cpu, EV_SWITCH, 0,
	    DATA(STR(idle.name), NUM(0), NUM(PRIORITY), NUM(0), STR(task->name), NUM(task->pid), NUM(PRIORITY)));
}

static void go_to_sleep(struct simulation *sim, uint32_t cpu, const struct task *task)
{
	add(sim, cpu, EV_SWITCH, task->pid,
	    DATA(STR(task->name), NUM(task->pid), NUM(PRIORITY), NUM(SLEEPING), STR(idle.name), NUM(0), NUM(PRIORITY)));
}

static void launch(struct simulation *sim, uint32_t cpu, struct task *task, int32_t pid)
{
	*task = launcher;
	task->pid = pid;
	task->turns = TURNS;
	wake_and_run(sim, cpu, &launcher);
	add(sim, cpu, EV_FORK, LAUNCHER, DATA(STR(launcher.name), NUM(LAUNCHER), STR(task->name), NUM(pid)));
	go_to_sleep(sim, cpu, &launcher);
}

static void take_turn(struct simulation *sim, uint32_t cpu, struct task *task)
{
	wake_and_run(sim, cpu, task);
	if (task->turns-- == TURNS) {
		snprintf(task->name, sizeof(task->name), "job-%d", task->pid);
		add(sim, cpu, EV_RENAME, task->pid, DATA(NUM(task->pid), STR(launcher.name), STR(task->name)));
	}
	go_to_sleep(sim, cpu, task);
}

static void simulate(struct simulation *sim, int32_t tasks)
{
	for (int32_t launched = 0, ended = 0; ended < tasks;) {
		struct task *task = &RANDOM_OF(&sim->random, sim->live);
		uint32_t cpu = random_below(&sim->random, CPUS);

		if (task->turns) {
			take_turn(sim, cpu, task);
			ended += !task->turns;
		} else if (launched < tasks) {
			launch(sim, cpu, task, LAUNCHER + ++launched);
		}
	}
}

int main(int argc, char **argv)
{
	static struct simulation sim = { .file = { .codec = CODEC_ZSTD }, .time = 1000000000 };
	struct slice count = slice_of(argc == 3 ? argv[2] : "100000");
	SCOPED(text) bytes = { 0 };
	uint64_t tasks;

	if (argc < 2 || argc > 3 || !slice_eat_number(&count, 10, &tasks) || count.len || !tasks || tasks > 4000000) {
		fputs("usage: many_tasks OUT [TASKS]    (1 to 4000000 tasks; 100000 by default)\n", stderr);
		return 2;
	}
	simulate(&sim, (int32_t)tasks);
	dat_file_bytes(&sim.file, &bytes);
	dat_file_free(&sim.file);

	int fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0 || !file_write(fd, text_slice(&bytes)) || close(fd) != 0) {
		perror(argv[1]);
		return 1;
	}
	return 0;
}
