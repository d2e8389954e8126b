/* The names that the kernel's print formats give to values, for recordings that have lost those formats. */
#pragma once

#include "loader/event/type.h"

/* Which bits a switch has for the state of the task that leaves. */
enum task_states { STATES_AS_KERNEL, STATES_RAW, STATES_EITHER, STATES_OF_ANY_KERNEL };

/* None if it has none. @release is as uname has it; if it is NULL, a recent kernel is assumed. */
struct value_names kernel_value_names(const struct event_type *type, const char *field, const char *release,
				      enum task_states states);

/* For a sched_switch whose prev_state has the bits of a kernel before 4.14: a release that has the same. Else NULL. */
const char *kernel_release_of_states(const struct event_type *type);
