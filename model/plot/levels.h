/* The levels that trnav knows by name: values that hold from one event to the next, and are drawn as steps. */
#pragma once

#include "model/plot/spec.h"

enum level { LEVEL_COUNTERS, LEVEL_FREQUENCY, LEVEL_IDLE, LEVEL_QUEUE, LEVEL_NONE };

extern const char *const level_names[LEVEL_NONE];

enum level level_named(struct slice name);

/* Returns the events that the level needs, in words that can follow "record". */
const char *level_events(enum level level);

/* Could events of this type tell the level? A marker may still be no counter. */
bool level_may_be_in(enum level level, const struct event_type *type);

/* Makes @spec a plot of the level. Returns false if the recording has no type that could tell it. */
bool level_specify(enum level level, struct trace *trace, struct plot_spec *spec);

/* Does the same for the counters of one name. */
bool level_specify_counter(struct slice name, struct trace *trace, struct plot_spec *spec);

/* Makes @spec a plot of the level that this field of the row tells. Returns false if it tells none. */
bool level_specify_field(struct formatter *formatter, const struct row *row, const char *field, struct plot_spec *spec);
