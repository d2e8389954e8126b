/* Gives a task, or a system of events, the same colour in every view. */
#pragma once

#include "loader/event/type.h"
#include "tui/term/style.h"

static inline enum role role_of_task(int32_t task)
{
	return task > 0 ? role_of_identity((uint32_t)task) : ROLE_QUIET;
}

static inline enum role role_of_type(const struct event_type *type)
{
	uint32_t identity = 0;

	for (const char *letter = type_plain_system(type); *letter; letter++)
		identity = identity * 29 + (uint8_t)*letter;
	return role_of_identity(identity);
}
