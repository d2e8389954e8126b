/* What page.c and clues.c share while a page is being made. */
#pragma once

#include "model/schedule/page.h"

/* The frame that has taken the most time so far, of a turn or of an interrupt. */
struct longest_frame {
	struct activity activity;
	int64_t time, end;
};

struct cpu_builder {
	struct longest_frame in_turn, in_interrupt;
	bool is_interrupted;
	int64_t latest_hardirq;
	uint32_t last_handler;
};

struct page_builder {
	const struct page_maker *maker;
	struct page *page;
	struct replay replay;
	struct system_state *system;
	int64_t begin, now;
	const struct row *row; /* that is being applied */
	struct formatter *formatter;
	uint32_t epoch;
	struct cpu_builder *cpus;
	VEC(int64_t) part_begins; /* by slot: where the latest part of a wait ended, if that was in this page */
	struct idmap timer_labels;
	VEC(uint64_t) timer_subjects; /* by those; 0 for a timer that is not kept by its name */
};

void page_builder_take_clue(struct page_builder *builder, const struct row *row);

/* Returns the system call or the work item that the task is in, whether or not an interrupt has come on top. */
static inline struct activity activity_of(const struct task_state *task, int64_t *since)
{
	const struct context_frame *frame = task->contexts.count ? task->contexts.at : NULL;

	*since = frame ? frame->began.time : NO_TIME;
	if (!frame || frame->is_interrupt)
		return (struct activity){ 0 };
	return (struct activity){ .label = frame->label, .exec_context = frame->exec_context };
}
