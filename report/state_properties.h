/* A snapshot in words, for the State view and for `state` alike. */
#pragma once

#include "model/state/snapshot.h"
#include "report/event_links.h"

/*
 * With an @only task, it has that one in full and just the uninterruptible ones of the rest. Durations run up to @now.
 * LINK_EVENT rows have a number in @links.
 */
void snapshot_describe(const struct snapshot *snapshot, int64_t now, const int32_t *only, struct event_links *links,
		       struct property_list *properties);

/* Just that CPU; or with CPU_UNKNOWN just the task, if it has been seen. */
void snapshot_describe_one(const struct snapshot *snapshot, int64_t now, uint16_t cpu, int32_t id,
			   struct event_links *links, struct property_list *properties);
