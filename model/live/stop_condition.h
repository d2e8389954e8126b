/*
 * What a trace that grows is watched for: an event that a filter matches, or a span of some kind and length. It is
 * looked for on a thread of its own, which waits for more rows where they end.
 */
#pragma once

#include "model/order/position.h"
#include "model/task_choice.h"

struct stop_condition;

/* @text is a filter, or a span such as "wakeup>5ms", which @tasks narrows. It borrows both. Returns NULL on failure. */
struct stop_condition *stop_condition_new(struct trace *trace, const char *text, const struct task_choice *tasks,
					  struct error *err);
void stop_condition_free(struct stop_condition *condition);

/* Returns what is doubtful about the filter as it was first read, such as a name that no event has so far; or NULL. */
const char *stop_condition_warning(const struct stop_condition *condition);

/* Returns why the filter can match nothing, if new kinds of event have shown it to be faulty; or NULL. */
const char *stop_condition_fault(const struct stop_condition *condition);

/* Begins to look, or goes on after a pause. That thread calls @tell when it has found a match, or seen all rows. */
void stop_condition_run(struct stop_condition *condition, void (*tell)(void *context), void *context);

/* Call the first before a declaration, and the second after a publication. */
void stop_condition_pause(struct stop_condition *condition);
void stop_condition_wake(struct stop_condition *condition);

/* Returns the matching event, or the one that ends the span; or NULL so far. Any thread may call these two. */
const struct position *stop_condition_match(const struct stop_condition *condition);
bool stop_condition_has_ended(const struct stop_condition *condition);
