/*
 * Guessed names are task names as a scan meets them, in the order of the file and not of time. They stand in until the
 * index has the real ones, which for a live pipe may be never. Any thread may call these functions.
 */
#pragma once

#include <pthread.h>

#include "base/containers/idmap.h"
#include "base/containers/vec.h"
#include "loader/event/task_fields.h"

struct guessed_names {
	pthread_mutex_t lock;
	struct idmap tasks;
	VEC(uint32_t) latest; /* for each task, its last guess */
	VEC(struct name_guess) guesses;
};

void guessed_names_add(struct guessed_names *names, int32_t task, int64_t time, struct task_name name);

/* Of the task's guesses that are no later than @time, this finds the one that was added last. */
bool guessed_names_find(struct guessed_names *names, int32_t task, int64_t time, struct task_name *found);

void guessed_names_free(struct guessed_names *names);
