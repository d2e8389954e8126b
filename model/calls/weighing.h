/* What a stack weighs in a tree of calls. */
#pragma once

/* Stacks weigh what their events count; or the time off the CPU that follows a switch; or that and the time on it. */
enum weighing { WEIGH_EVENTS, WEIGH_OFF_CPU, WEIGH_WALL, WEIGHING_COUNT };

/* Returns the name of the one profile of a weighing by time. */
static inline const char *weighing_name(enum weighing weighing)
{
	return weighing == WEIGH_OFF_CPU ? "off-cpu" : "wall";
}
