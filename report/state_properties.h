/* A snapshot in words, for the State view and for `state` alike. */
#pragma once

#include "model/state/snapshot.h"
#include "report/event_links.h"

/*
 * Describes every CPU and task. With an @only task, it lists that one, and of the others just those that are
 * uninterruptible. Durations run up to @now. LINK_EVENT rows have a number in @links. That is NULL for the subcommand,
 * which has no links, and the kernel's numbers for priorities.
 */
void snapshot_describe(const struct snapshot *snapshot, int64_t now, const int32_t *only, struct event_links *links,
		       struct property_list *properties);

/* Describes just @cpu. If that is CPU_UNKNOWN, it describes just the task @id, provided that it has been seen. */
void snapshot_describe_one(const struct snapshot *snapshot, int64_t now, uint16_t cpu, int32_t id,
			   struct event_links *links, struct property_list *properties);
