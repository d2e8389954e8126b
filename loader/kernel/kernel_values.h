/* This module has the names that the kernel's print formats give to values, for recordings that lack those formats. */
#pragma once

#include "loader/event/type.h"

/* This says how sched_switch's prev_state is encoded, which depends on the tracer and the kernel. */
enum task_states { STATES_AS_KERNEL, STATES_RAW, STATES_EITHER, STATES_OF_ANY_KERNEL };

/* The result is empty if the field has no names. @release is as in `uname -r`; NULL means a recent kernel. */
struct value_names kernel_value_names(const struct event_type *type, const char *field, const char *release,
				      enum task_states states);

/* Does the release begin with two numbers? And is it also one that reports states as Linux 4.14 does? */
bool kernel_release_is_readable(const char *release);
bool kernel_release_reports_states(const char *release);

/*
 * If @type is a sched_switch whose prev_state has the bits of a kernel before 4.14, this returns a release that uses
 * the same bits. Otherwise it returns NULL.
 */
const char *kernel_release_of_states(const struct event_type *type);
