/* What to record, to learn more of a delay's cause. */
#pragma once

#include "base/containers/property_list.h"
#include "model/why/path.h"

/* Returns a sentence on the missing events that could best explain this path's main delay, or NULL. */
const char *advice_for_path(struct schedule *schedule, const struct path *path);

/* Adds rows on what the schedule's recording lacks, and then a command that records all of it. */
void advice_describe(const struct schedule_subject *subject, bool has_losses, struct property_list *properties);
